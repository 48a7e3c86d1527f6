"""How far away a mob notices a player, factor by factor."""

import math

from bkstealth.protocol.angles import pitch_towards, sin_cos
from bkstealth.protocol.compiled import hot_rule, rule
from bkstealth.protocol.records import Record, record
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.server.awareness.traits import ALL_SEEING, HEAT_SEEKING, NOCTURNAL, PERCEPTIVE
from bkstealth.server.config.cloak import Detection
from bkstealth.server.world.space import SLACK, has_line_of_sight, light_on
from bkstealth.server.world.state import BLINDNESS, EFFECT_BITS, INVISIBILITY, KEY_BITS, Body, Sim

FACTOR_NAMES = ("crouch", "invisibility", "facing", "light", "motion", "cover", "blindness")

_NIGHT_VISION = EFFECT_BITS["night_vision"]
_SNEAK = KEY_BITS["sneak"]
_ARMOR_PIECES = 4
_FULL_LIGHT = 15
_EXPONENT_BITS = 40


@record
class Senses(Record):
    """A mob's side of the range."""

    traits: int
    adapted_light: int
    follow_range: float
    by_nearness: bool  # A warden: no factor applies.


@record
class Profile(Record):
    """A player's side of the range, the same for every mob that looks in one tick."""

    tick: int
    light: int
    crouch: float
    invisibility: float
    motion: float
    gap_share: float  # What positive stealth leaves of the gap to a factor's best value.
    strength: float  # What negative stealth leaves of a factor's effect.


@record
class Sighting(Record):
    """One mob's look at one player."""

    crouch: float
    invisibility: float
    facing: float
    light: float
    motion: float
    cover: float
    blindness: float
    range: float
    in_view: bool


@rule
def power(base: float, exponent: float) -> float:
    """`base ** exponent` from products and roots, so that every machine gets the same bits."""
    whole = int(exponent)
    rest = exponent - whole
    result, square, root = 1.0, base, base
    while whole:
        result *= square if whole & 1 else 1.0
        square *= square
        whole >>= 1
    for _ in range(_EXPONENT_BITS if rest else 0):
        root, rest = math.sqrt(root), 2.0 * rest
        if rest >= 1.0:
            result, rest = result * root, rest - 1.0
    return result


@hot_rule
def _weakened(profile: Profile, factor: float) -> float:
    return 1.0 - (1.0 - factor) * profile.strength


@hot_rule
def _graded(profile: Profile, factor: float, best: float) -> float:
    return _weakened(profile, best + (factor - best) * profile.gap_share)


@hot_rule
def motion_factor(detection: Detection, blocks_moved: float) -> float:
    return detection.still_factor + detection.motion_factor * blocks_moved


@rule
def draw_profile(sim: Sim, grid: Grid, slot: int, profile: Profile) -> None:
    detection, player = sim.config.detection, sim.bodies[slot]
    stealth = player.stealth
    profile.tick, profile.light = sim.tick, light_on(sim, grid, player)
    profile.gap_share = power(detection.positive_stealth_factor, max(stealth, 0.0))
    profile.strength = max(0.0, 1.0 + min(stealth, 0.0) * detection.negative_stealth_share)
    profile.motion = _graded(
        profile, motion_factor(detection, player.moved), detection.still_factor
    )
    # Mobs decide before bodies move, and a crouch counts from the tick of its key.
    crouching = player.crouching or sim.controls[slot].keys & _SNEAK != 0
    profile.crouch = detection.crouch_factor if crouching else 1.0
    profile.invisibility = 1.0
    if player.effects & INVISIBILITY:
        showing = player.worn_pieces / _ARMOR_PIECES
        if sim.cloak:
            showing = min(1.0, -stealth / detection.invisible_worst_stealth)
        showing = max(detection.invisible_least_share, showing)
        profile.invisibility = detection.invisible_factor * showing


@hot_rule
def _light_factor(detection: Detection, profile: Profile, adapted_light: int) -> float:
    contrast = 1.0 + (profile.light - adapted_light) / _FULL_LIGHT
    factor = contrast * (profile.light + 3) / _FULL_LIGHT
    best = detection.darkest_factor
    return _graded(profile, min(max(factor, best), 1.0), best)


@hot_rule
def _in_front(detection: Detection, mob: Body, player: Body) -> bool:
    """Whether any part of the player, as an upright cylinder, is in the frontal sector."""
    dx, dz = player.x - mob.x, player.z - mob.z
    across, radius = math.sqrt(dx * dx + dz * dz), player.width / 2
    ahead = mob.cos_yaw * dz - mob.sin_yaw * dx
    aside = abs(mob.cos_yaw * dx + mob.sin_yaw * dz)
    sin_edge, cos_edge = sin_cos(detection.horizontal_fov_degrees / 2)
    if ahead < cos_edge * across - SLACK and across > radius:
        along_edge = ahead * cos_edge + aside * sin_edge
        if along_edge < 0.0 or aside * cos_edge - ahead * sin_edge > radius:
            return False
    half_height = detection.vertical_fov_degrees / 2 + SLACK
    feet = player.y - mob.y - mob.eye
    if mob.pitch == 0.0 and feet <= 0.0 <= feet + player.height:
        return True
    return (
        pitch_towards(across, feet + player.height, 0.0) <= mob.pitch + half_height
        and pitch_towards(across, feet, 0.0) >= mob.pitch - half_height
    )


@hot_rule
def _covers(detection: Detection, senses: Senses, seen: Sighting, distance: float) -> bool:
    visibility = seen.crouch * seen.invisibility * seen.facing * seen.light * seen.motion
    seen.range = max(
        detection.least_range, senses.follow_range * visibility * seen.cover * seen.blindness
    )
    return distance <= seen.range + SLACK


@hot_rule
def size_up(
    sim: Sim,
    grid: Grid,
    mob: Body,
    senses: Senses,
    player: Body,
    profile: Profile,
    seen: Sighting,
    distance: float,
) -> bool:
    """Fill in `seen`, and say whether `distance` is within its range.

    The dear factors are left at 1 once the answer is no, so pass 0 to learn them all.
    """
    detection, traits = sim.config.detection, senses.traits
    seen.crouch = seen.invisibility = seen.facing = seen.light = 1.0
    seen.motion = seen.cover = seen.blindness = 1.0
    seen.in_view = True
    if senses.by_nearness:
        seen.range = detection.warden_range
        return distance <= seen.range + SLACK
    seen.crouch, seen.invisibility = profile.crouch, profile.invisibility
    if sim.cloak:
        if traits & NOCTURNAL == 0 and mob.effects & _NIGHT_VISION == 0:
            seen.light = _light_factor(detection, profile, senses.adapted_light)
        if traits & PERCEPTIVE == 0:
            seen.motion = profile.motion
        if mob.effects & BLINDNESS:
            seen.blindness = _weakened(profile, detection.blindness_factor)
    if not _covers(detection, senses, seen, distance):
        return False
    if sim.cloak and traits & ALL_SEEING == 0 and not _in_front(detection, mob, player):
        seen.facing, seen.in_view = _weakened(profile, detection.outside_fov_factor), False
        if not _covers(detection, senses, seen, distance):
            return False
    if (sim.cloak and traits & HEAT_SEEKING != 0) or has_line_of_sight(grid, mob, player):
        return True
    seen.in_view = False
    if not sim.cloak:
        seen.cover = seen.range = 0.0
        return False
    seen.cover = _weakened(profile, detection.cover_factor)
    return _covers(detection, senses, seen, distance)


@hot_rule
def adapt_eyes(sim: Sim, grid: Grid, mob: Body, senses: Senses) -> None:
    light = light_on(sim, grid, mob)
    senses.adapted_light += (light > senses.adapted_light) - (light < senses.adapted_light)


@hot_rule
def escape_chance(detection: Detection, mob: Body, player: Body) -> float:
    """The chance that luck saves a player who is found from out of view."""
    lead = player.luck - mob.luck
    return lead / (detection.luck_for_even_odds + lead) if lead > 0.0 else 0.0
