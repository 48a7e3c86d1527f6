"""The mobs' phase of a tick."""

from bkstealth.protocol.compiled import hot_rule, kernel
from bkstealth.protocol.limits import MAX_ENTITIES, MAX_PLAYERS
from bkstealth.protocol.prefetch import ROWS_AHEAD, prefetch
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.server.awareness.detection import adapt_eyes, motion_factor
from bkstealth.server.mobs.fighting import burn_fuse, fight
from bkstealth.server.mobs.mind import DUMMY, GUARD, HOSTILE, RESTING, STANDING, Minds
from bkstealth.server.mobs.moving import keep_apart, travel
from bkstealth.server.mobs.noticing import (
    TAKES_NO_TARGET,
    forget_attacker,
    refresh_awareness,
    scan,
    take_revenge,
)
from bkstealth.server.mobs.routine import carry_on
from bkstealth.server.world.space import light_on
from bkstealth.server.world.state import DISABLED, MOB, NOBODY, Sim

_SHOVE_TICKS = 4
# Thousands on one spot would each meet all the others, so such a heap spreads a part at a time.
_SHOVE_PAIRS_PER_TICK = 500_000
_FULL_LIGHT = 15


@hot_rule
def _keep_watch(sim: Sim, grid: Grid, minds: Minds, slot: int) -> None:
    mob, mind = sim.bodies[slot], minds.of[slot]
    if mind.attacker != NOBODY:
        if sim.tick - mind.attacked_tick >= sim.config.behavior.revenge_ticks:
            forget_attacker(mind)
        elif mind.owes_revenge:
            take_revenge(sim, mob, mind)
    if sim.tick < mind.scan_tick:
        return
    mind.scan_tick = sim.tick + sim.config.detection.scan_ticks
    brightest = mind.brightest_hunting_light
    if (
        mind.ai != DUMMY
        and mind.attitude == HOSTILE
        and mob.target == NOBODY
        and mob.effects & TAKES_NO_TARGET == 0
        and (brightest == _FULL_LIGHT or light_on(sim, grid, mob) <= brightest)
    ):
        scan(sim, grid, minds, slot)


@hot_rule
def _act(sim: Sim, grid: Grid, minds: Minds, slot: int) -> None:
    mob, mind = sim.bodies[slot], minds.of[slot]
    eyes_on_target = mob.target != NOBODY and fight(sim, grid, minds, slot)
    disabled = mob.effects & DISABLED != 0
    if mind.fuse_ticks and (disabled or mob.target == NOBODY):
        burn_fuse(sim, minds, slot, False)
    if disabled:
        return
    if mob.target == NOBODY and mind.course == STANDING:
        carry_on(sim, grid, minds, slot)
    if mind.course != STANDING:
        travel(sim, grid, minds, slot, not eyes_on_target)
    else:
        mob.jumping = False
    if mind.ai == GUARD and mind.mode == RESTING:
        return
    if mob.water_depth > mob.eye and mob.drowns:
        mob.jumping = True
    # All at once, just after a meter update, so that they share its sort of the bodies.
    if sim.tick % _SHOVE_TICKS == 1 and minds.shove_credit > 0:
        keep_apart(sim, minds, slot)


@hot_rule
def _fetch_ahead(sim: Sim, grid: Grid, minds: Minds, slot: int, with_light: bool) -> None:
    prefetch(sim.bodies, (slot + 2 * ROWS_AHEAD,), 2)
    prefetch(minds.of, (slot + 2 * ROWS_AHEAD,), 3)
    soon = min(slot + ROWS_AHEAD, MAX_ENTITIES - 1)
    mob = sim.bodies[soon]
    if mob.moved:
        prefetch(sim.bodies, (soon,), 4)
        prefetch(minds.of, (soon,), 5)
    if with_light:
        prefetch(grid.light, (int(mob.x), int(mob.y), int(mob.z)), 1)


@kernel
def decide(sim: Sim, grid: Grid, minds: Minds) -> None:
    """Set every mob's controls, target and awareness, and list its attacks in `minds.deeds`."""
    detection = sim.config.detection
    minds.deed_count, minds.scan_reach, minds.shove_credit = 0, 1.0, _SHOVE_PAIRS_PER_TICK
    for slot in range(sim.player_count):
        minds.scan_reach = max(minds.scan_reach, motion_factor(detection, sim.bodies[slot].moved))
    eyes_adapt = sim.tick % detection.adapt_ticks == 0
    for slot in range(MAX_PLAYERS, MAX_PLAYERS + sim.other_count):
        _fetch_ahead(sim, grid, minds, slot, eyes_adapt)
        mob, mind = sim.bodies[slot], minds.of[slot]
        if mob.kind != MOB or not mob.alive:
            continue
        if eyes_adapt:
            adapt_eyes(sim, grid, mob, mind.senses)
        _keep_watch(sim, grid, minds, slot)
        if mind.ai != DUMMY:
            _act(sim, grid, minds, slot)
        refresh_awareness(sim, grid, mob, mind)
