"""Taking a target and losing one: scans, luck, revenge, tiers and sounds."""

import math

from bkstealth.protocol.angles import pitch_towards, yaw_towards
from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.limits import MAX_PLAYERS
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.server.awareness.detection import draw_profile, escape_chance, size_up
from bkstealth.server.awareness.states import UNAWARE, awareness_of
from bkstealth.server.awareness.traits import DEAF, LAZY, SKEPTICAL, WARY
from bkstealth.server.mobs.mind import (
    CHECKING,
    DUMMY,
    FIGHTING,
    FLEEING,
    LEAVING,
    LISTENING,
    PASSIVE,
    SEARCHING,
    Mind,
    Minds,
    begin,
    is_roused,
    put,
)
from bkstealth.server.stealth.meter import is_blinded
from bkstealth.server.world.space import SLACK, distance_squared, face, gather_from
from bkstealth.server.world.state import (
    DISABLED,
    EFFECT_BITS,
    MOB,
    NOBODY,
    NOTHING,
    Body,
    Sim,
    roll,
)

TAKES_NO_TARGET = DISABLED | EFFECT_BITS["confusion"]

# What a scan makes of one player, weakest first.
_MISSED, _SUSPECTED, _CHECKED, _FOUND = range(4)
_STARTLED_TICKS = 20


@hot_rule
def is_fooled_by(sim: Sim, mob: Body, slot: int) -> bool:
    return slot < MAX_PLAYERS and is_blinded(mob, sim.hiders[slot].tier)


@rule
def take_target(sim: Sim, mob: Body, mind: Mind, slot: int, leash: float) -> None:
    target = sim.bodies[slot]
    begin(mob, mind, FIGHTING, sim.tick)
    mob.target, mind.seen_tick, mind.leash = slot, sim.tick, leash
    mind.avenging, mind.owes_revenge, mind.suspect = slot == mind.attacker, False, NOBODY
    mind.glance_tick = mind.plan_tick = mind.thwarted_until_tick = 0
    put(mind.spot, target.x, target.y, target.z)
    put(mind.goal, target.x, target.y, target.z)


@rule
def drop_target(sim: Sim, mob: Body, mind: Mind, mode: int) -> None:
    """Stop fighting. `mode` is what it does about the place where it last saw its target."""
    mob.target, mob.using, mind.draw_ticks = NOBODY, NOTHING, 0
    begin(mob, mind, mode, sim.tick)


@hot_rule
def forget_attacker(mind: Mind) -> None:
    mind.attacker, mind.owes_revenge = NOBODY, False


@hot_rule
def refresh_awareness(sim: Sim, grid: Grid, mob: Body, mind: Mind) -> None:
    mob.awareness = awareness_of(grid, mob, mind.senses, is_roused(mob, mind, sim.tick))


@hot_rule
def _judge_out_of_view(sim: Sim, mob: Body, traits: int, player: Body) -> int:
    chance = 0.0 if traits & WARY else escape_chance(sim.config.detection, mob, player)
    # The player's own stream, or a lurker would shift where the mob wanders.
    if chance > 0.0 and roll(player) < chance:
        return _SUSPECTED if traits & LAZY else _CHECKED
    return _CHECKED if traits & SKEPTICAL else _FOUND


@hot_rule
def scan(sim: Sim, grid: Grid, minds: Minds, slot: int) -> None:
    """Look for a player: is the mob blinded by their tier? are they in range? in view, or lucky?"""
    mob, mind, seen = sim.bodies[slot], minds.of[slot], minds.sighting
    detection, senses = sim.config.detection, mind.senses
    suspect, mind.suspect = mind.suspect, NOBODY
    if suspect != NOBODY and mind.mode == CHECKING:
        # However slowly it turns, it has turned by now.
        dx, dy, dz = mind.spot.x - mob.x, mind.spot.y - mob.y - mob.eye, mind.spot.z - mob.z
        face(mob, yaw_towards(dx, dz), pitch_towards(dx, dy, dz))
    reach = max(senses.follow_range * minds.scan_reach, detection.least_range)
    reach = detection.warden_range if senses.by_nearness else reach
    best, best_verdict, best_distance, best_range = NOBODY, _MISSED, 0.0, 0.0
    for index in range(gather_from(sim, sim.player_buckets, mob.x, mob.z, reach, 0)):
        other = sim.nearby[index]
        player, profile = sim.bodies[other], minds.profiles[other]
        if not player.alive or is_fooled_by(sim, mob, other):
            continue
        if mind.spares_gold and player.wears_gold:
            continue
        if profile.tick != sim.tick:
            draw_profile(sim, grid, other, profile)
        distance = math.sqrt(distance_squared(mob, player))
        if not size_up(sim, grid, mob, senses, player, profile, seen, distance):
            continue
        if seen.in_view:
            verdict = _FOUND
        elif other == suspect:
            continue
        else:
            verdict = _judge_out_of_view(sim, mob, senses.traits, player)
        if verdict > best_verdict or (verdict == best_verdict and distance < best_distance):
            best, best_verdict, best_distance, best_range = other, verdict, distance, seen.range
    if best_verdict == _FOUND:
        # A sprinter can be noticed from beyond the follow range, and must not be lost at once.
        take_target(sim, mob, mind, best, max(senses.follow_range, best_range))
        return
    mind.suspect = best
    if best_verdict == _CHECKED:
        player = sim.bodies[best]
        begin(mob, mind, CHECKING, sim.tick + sim.config.behavior.linger_ticks)
        put(mind.spot, player.x, player.y + player.eye, player.z)


@hot_rule
def take_revenge(sim: Sim, mob: Body, mind: Mind) -> None:
    """Turn on the attacker as soon as it can, unless they have hidden since."""
    if mob.effects & TAKES_NO_TARGET == 0:
        mind.owes_revenge = False
        if not is_fooled_by(sim, mob, mind.attacker):
            take_target(sim, mob, mind, mind.attacker, mind.senses.follow_range)


@hot_rule
def _start_searching(sim: Sim, mob: Body, mind: Mind, mode: int) -> None:
    forget_attacker(mind)
    drop_target(sim, mob, mind, mode)
    mind.searching_until_tick = sim.tick + sim.config.pursuit.search_ticks


def react_to_blow(sim: Sim, mob: Body, mind: Mind, attacker_slot: int) -> None:
    attacker = sim.bodies[attacker_slot]
    if is_fooled_by(sim, mob, attacker_slot):
        _start_searching(sim, mob, mind, SEARCHING)
        mind.until_tick = sim.tick + _STARTLED_TICKS
    else:
        mind.attacker, mind.attacked_tick = attacker_slot, sim.tick
        mind.avenging |= mob.target == attacker_slot
        if mind.ai != DUMMY and mind.attitude != PASSIVE and mob.target != attacker_slot:
            mind.owes_revenge = True
            take_revenge(sim, mob, mind)
    if mind.attitude == PASSIVE:
        begin(mob, mind, FLEEING, sim.tick + sim.config.behavior.flee_ticks)
    if mob.target in (NOBODY, attacker_slot):
        put(mind.spot, attacker.x, attacker.y, attacker.z)


@kernel
def lose_pursuers(sim: Sim, grid: Grid, minds: Minds) -> None:
    radius = sim.config.pursuit.radius
    for slot in range(MAX_PLAYERS, MAX_PLAYERS + sim.other_count):
        mob = sim.bodies[slot]
        if (
            mob.target != NOBODY
            and mob.kind == MOB
            and is_fooled_by(sim, mob, mob.target)
            and distance_squared(mob, sim.bodies[mob.target]) <= radius * radius + SLACK
        ):
            _start_searching(sim, mob, minds.of[slot], LEAVING)
            refresh_awareness(sim, grid, mob, minds.of[slot])


@kernel
def forget(sim: Sim, grid: Grid, minds: Minds, gone: int) -> None:
    """Clear a slot from every mind, before somebody else takes it."""
    for slot in range(MAX_PLAYERS, MAX_PLAYERS + sim.other_count):
        mob, mind = sim.bodies[slot], minds.of[slot]
        if gone in (mob.target, mind.attacker, mind.suspect) and mob.kind == MOB and mob.alive:
            if mob.target == gone:
                drop_target(sim, mob, mind, LEAVING)
            if mind.attacker == gone:
                forget_attacker(mind)
            if mind.suspect == gone:
                mind.suspect = NOBODY
            refresh_awareness(sim, grid, mob, mind)


@kernel
def hear(sim: Sim, minds: Minds) -> None:
    """Unaware mobs stop for the last sound that reached them. A warden does unless it fights."""
    for number in range(sim.sound_count):
        sound = sim.sounds[number]
        if not sound.lures:
            continue
        for index in range(gather_from(sim, sim.other_buckets, sound.x, sound.z, sound.radius, 0)):
            slot = sim.nearby[index]
            mob, mind = sim.bodies[slot], minds.of[slot]
            if mob.kind != MOB or not mob.alive or slot == sound.source or mind.ai == DUMMY:
                continue
            heeds = sim.cloak and mob.awareness == UNAWARE
            heeds = mob.target == NOBODY if mind.senses.by_nearness else heeds
            dx, dy, dz = sound.x - mob.x, sound.y - mob.y, sound.z - mob.z
            if (
                heeds
                and mind.senses.traits & DEAF == 0
                and mob.effects & DISABLED == 0
                and dx * dx + dy * dy + dz * dz <= sound.radius * sound.radius + SLACK
            ):
                begin(mob, mind, LISTENING, sim.tick + sim.config.behavior.hesitate_ticks)
                put(mind.spot, sound.x, sound.y, sound.z)
