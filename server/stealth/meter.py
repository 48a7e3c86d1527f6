"""The stealth meter: fill, drain, pressure and tiers."""

import math
from typing import get_args

from bkstealth.protocol.angles import sin_cos
from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.protocol.wire import MeterCause
from bkstealth.server.config.root import Config
from bkstealth.server.config.stealth import Aura, Tier
from bkstealth.server.world.signals import TIER_CHANGED
from bkstealth.server.world.space import SLACK, gather, has_line_of_sight, light_on
from bkstealth.server.world.state import (
    BLINDNESS,
    DISABLED,
    NEVER_BLINDED,
    NOBODY,
    PLAYER,
    Body,
    Hider,
    Sim,
    signal,
)

TOP_TIER = 4
FULL_LIGHT = 15
CAUSES: tuple[MeterCause, ...] = get_args(MeterCause)
STANDING, MOVING, STILL, AURA, LOOK = range(len(CAUSES))


@rule
def tier_settings(config: Config, tier: int) -> Tier:
    """The settings of tier 1 to 4."""
    if tier <= 2:
        return config.tier1 if tier == 1 else config.tier2
    return config.tier3 if tier == 3 else config.tier4


@hot_rule
def is_blinded(watcher: Body, tier: int) -> bool:
    """Whether a hider's tier hides them from this watcher's eyes."""
    return watcher.rank != NEVER_BLINDED and tier >= watcher.rank


@rule
def _store(config: Config, hider: Hider, meter: float) -> None:
    meter = min(meter, config.meter.max) if meter > SLACK else 0.0
    hider.meter = meter
    while hider.tier < TOP_TIER and meter >= tier_settings(config, hider.tier + 1).enter - SLACK:
        hider.tier += 1
    while hider.tier > 0 and meter < tier_settings(config, hider.tier).hold - SLACK:
        hider.tier -= 1


@rule
def change_meter(sim: Sim, slot: int, amount: float) -> None:
    """Add to a player's meter, and re-tier at once."""
    hider = sim.hiders[slot]
    tier = hider.tier
    _store(sim.config, hider, hider.meter + amount)
    if hider.tier != tier:
        signal(sim, TIER_CHANGED, slot, hider.tier, float(tier))


def restart_meter(sim: Sim, slot: int, meter: float) -> None:
    """Set a player's meter as if they had climbed to it where they stand, with no cue."""
    hider, body = sim.hiders[slot], sim.bodies[slot]
    hider.tier = hider.pressured_updates = 0
    hider.rate = hider.ramp = 0.0
    hider.cause, hider.losing = STANDING, False
    hider.last_x, hider.last_y, hider.last_z = body.x, body.y, body.z
    _store(sim.config, hider, meter if sim.bk else 0.0)


@rule
def aura_diameter(aura: Aura, armor_points: float, moving: bool, meter: float) -> float:
    diameter = aura.diameters[0]
    for row in range(1, len(aura.armor_points)):
        below, above = aura.armor_points[row - 1], aura.armor_points[row]
        if armor_points >= above:
            diameter = aura.diameters[row]
        elif armor_points > below:
            diameter += (aura.diameters[row] - diameter) * (armor_points - below) / (above - below)
    if moving:
        diameter *= aura.moving_multiplier
    if meter < aura.low_meter_below - SLACK:
        diameter *= aura.low_meter_multiplier
    return diameter


@hot_rule
def _looks_at(sim: Sim, grid: Grid, watcher: Body, body: Body, cos_half_cone: float) -> bool:
    dx, dy, dz = body.x - watcher.x, body.y + body.eye - watcher.y - watcher.eye, body.z - watcher.z
    distance = math.sqrt(dx * dx + dy * dy + dz * dz)
    along = dx * watcher.look_x + dy * watcher.look_y + dz * watcher.look_z
    return (
        distance <= sim.config.sight.radius + SLACK
        and along >= cos_half_cone * distance - SLACK
        and has_line_of_sight(grid, watcher, body)
    )


@hot_rule
def _find_detector(sim: Sim, grid: Grid, slot: int, cos_half_cone: float) -> None:
    """Note the single strongest detector, and whether it is its look or the aura that counts."""
    config, body, hider = sim.config, sim.bodies[slot], sim.hiders[slot]
    aura_radius = hider.aura_diameter / 2
    hider.detector, hider.detector_drain = NOBODY, 0.0
    for index in range(gather(sim, body.x, body.z, max(aura_radius, config.sight.radius))):
        other = sim.nearby[index]
        watcher = sim.bodies[other]
        if other == slot or not watcher.alive or watcher.drain_factor == 0.0:
            continue
        if watcher.kind == PLAYER and sim.trusts[slot][other]:
            continue
        dx, dz = watcher.x - body.x, watcher.z - body.z
        drain = config.pressure.aura_drain * watcher.drain_factor
        if (
            drain > hider.detector_drain
            and dx * dx + dz * dz <= aura_radius * aura_radius + SLACK
            and abs(watcher.y - body.y) <= config.aura.vertical + SLACK
        ):
            hider.detector, hider.detector_drain, hider.cause = other, drain, AURA
        drain = config.pressure.look_drain * watcher.drain_factor
        # A look wins a tie with the aura, so that the cause does not depend on who is met first.
        if (
            (
                drain > hider.detector_drain
                or (drain == hider.detector_drain and hider.cause == AURA)
            )
            and watcher.effects & (DISABLED | BLINDNESS) == 0
            and not is_blinded(watcher, hider.tier)
            and _looks_at(sim, grid, watcher, body, cos_half_cone)
        ):
            hider.detector, hider.detector_drain, hider.cause = other, drain, LOOK


@hot_rule
def _by_light(dark: float, bright: float, light: int) -> float:
    return dark + (bright - dark) * light / FULL_LIGHT


@hot_rule
def _update_meter(sim: Sim, grid: Grid, slot: int, cos_half_cone: float) -> None:
    meter, pressure = sim.config.meter, sim.config.pressure
    body, hider = sim.bodies[slot], sim.hiders[slot]
    still = body.x == hider.last_x and body.y == hider.last_y and body.z == hider.last_z
    hider.last_x, hider.last_y, hider.last_z = body.x, body.y, body.z
    hider.light = light = light_on(sim, grid, body)
    hider.aura_diameter = aura_diameter(sim.config.aura, body.worn_armor, not still, hider.meter)
    hider.cause = (STILL if still else MOVING) if body.crouching else STANDING
    _find_detector(sim, grid, slot, cos_half_cone)

    if not body.crouching:
        hider.own_rate = -(meter.standing_drain + meter.standing_drain_per_light * light)
    elif hider.detector == NOBODY:
        fill = _by_light(meter.fill_dark, meter.fill_bright, light)
        hider.own_rate = fill * (meter.still_multiplier if still else 1.0)
    else:
        hider.own_rate = 0.0

    if hider.detector == NOBODY:
        hider.pressured_updates, hider.ramp = 0, 0.0
    else:
        progress = min(hider.pressured_updates * meter.update_ticks / pressure.ramp_ticks, 1.0)
        hider.ramp = pressure.ramp_start + (1.0 - pressure.ramp_start) * progress
        hider.pressured_updates += 1
    hider.light_factor = _by_light(pressure.dark_factor, pressure.bright_factor, light)
    hider.rate = hider.own_rate - hider.detector_drain * hider.light_factor * hider.ramp
    hider.losing = hider.rate < 0.0 and hider.meter > 0.0
    change_meter(sim, slot, hider.rate)


@kernel
def update_meters(sim: Sim, grid: Grid) -> None:
    _, cos_half_cone = sin_cos(sim.config.sight.cone_degrees / 2)
    for slot in range(sim.player_count):
        if sim.bodies[slot].alive:
            _update_meter(sim, grid, slot, cos_half_cone)
