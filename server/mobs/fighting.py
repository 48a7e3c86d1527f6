"""One tick of a mob that has a target: keeping it, closing in and attacking."""

import math

from bkstealth.protocol.compiled import hot_rule
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.server.mobs.mind import (
    BLAST,
    BOW,
    EXPLODE,
    HISS,
    LISTENING,
    MELEE,
    SHOOT,
    STANDING,
    STRIKE,
    Minds,
    add_deed,
    halt,
    put,
)
from bkstealth.server.mobs.moving import look_along, plan, set_out
from bkstealth.server.mobs.noticing import drop_target
from bkstealth.server.world import state
from bkstealth.server.world.space import SLACK, distance_squared, has_line_of_sight, in_sector
from bkstealth.server.world.state import DISABLED, NOBODY, Sim

_REPLAN_TICKS = 5
_GLANCE_TICKS = 4
_COS_ROUGHLY_AHEAD = 0.94  # 20 degrees.
_CLOSING_SHARE = 0.75
_JUMP_BLOCKS = 1.3


@hot_rule
def fight(sim: Sim, grid: Grid, minds: Minds, slot: int) -> bool:
    """Return whether the mob is looking at its target rather than where it goes."""
    mob, mind, behavior = sim.bodies[slot], minds.of[slot], sim.config.behavior
    target = sim.bodies[mob.target]
    distance = math.sqrt(distance_squared(mob, target))
    able = mob.effects & DISABLED == 0
    reach = math.sqrt(4.0 * mob.width * mob.width + target.width)
    blow_due = mind.attack == MELEE and distance <= reach and sim.tick >= mind.ready_tick
    # Rays are the dearest part of a chase, so between blows it makes do with its last glance.
    glances = blow_due or sim.tick >= mind.glance_tick
    if glances:
        mind.glance_tick = sim.tick + _GLANCE_TICKS
        mind.sees = has_line_of_sight(grid, mob, target)
    sees = able and mind.sees
    senses_it = mind.senses.by_nearness and distance <= sim.config.detection.warden_range
    if (sees and glances) or senses_it:
        mind.seen_tick = sim.tick
        put(mind.spot, target.x, target.y, target.z)
    memory = behavior.forget_unseen_ticks
    memory = behavior.forget_attacker_unseen_ticks if mind.avenging else memory
    # It may have been in sight until just before the glance that missed it.
    unseen_ticks = sim.tick - mind.seen_tick - _GLANCE_TICKS // 2
    if distance > mind.leash + SLACK or unseen_ticks >= memory:
        drop_target(sim, mob, mind, LISTENING)
        return False
    if not able:
        mind.draw_ticks, mob.using = 0, state.NOTHING
        return False

    stands = False
    if mind.attack == MELEE:
        if sees and blow_due:
            mind.ready_tick = sim.tick + behavior.melee_interval_ticks
            add_deed(minds, STRIKE, slot, mob.target)
    elif mind.attack == BLAST:
        limit = behavior.fuse_stop_range if mind.fuse_ticks else behavior.fuse_start_range
        stands = sees and distance <= limit
        burn_fuse(sim, minds, slot, stands)
    else:
        stands = sees and distance <= behavior.shooting_range
        _draw(sim, minds, slot, sees)
    if stands:
        halt(mob, mind)
    else:
        _close_in(sim, grid, minds, slot, _CLOSING_SHARE * reach if sees else 0.0, distance)
    if sees and (glances or not in_sector(mob, target.x, target.z, _COS_ROUGHLY_AHEAD)):
        dy = target.y + target.eye - mob.y - mob.eye
        look_along(mob, target.x - mob.x, dy, target.z - mob.z, behavior.turn_degrees)
    return sees


@hot_rule
def _close_in(sim: Sim, grid: Grid, minds: Minds, slot: int, within: float, away: float) -> None:
    mob, mind = sim.bodies[slot], minds.of[slot]
    target = sim.bodies[mob.target]
    # Nobody can walk to a place in mid-air, so a jump is not followed.
    airborne = not (target.grounded or target.climbing or target.in_water)
    y = mind.goal.y if airborne and abs(target.y - mind.goal.y) <= _JUMP_BLOCKS else target.y
    put(mind.goal, target.x, y, target.z)
    mind.within = within
    if sim.tick < mind.plan_tick:
        return
    # From far off, the way to a target hardly changes when it moves a little.
    old = mind.planned_for
    moved = abs(target.x - old.x) + abs(y - old.y) + abs(target.z - old.z) > 0.5 + away / 4
    if mind.course == STANDING:
        if moved or sim.tick >= mind.thwarted_until_tick:
            set_out(mind, target.x, y, target.z, within, mind.rush_pace)
    elif moved:
        mind.plan_tick = sim.tick + _REPLAN_TICKS + int(away)
        plan(sim, grid, minds, slot)


@hot_rule
def _draw(sim: Sim, minds: Minds, slot: int, sees: bool) -> None:
    mob, mind, behavior = sim.bodies[slot], minds.of[slot], sim.config.behavior
    if sim.tick < mind.ready_tick or not (sees or mind.draw_ticks):
        return
    mind.draw_ticks += 1
    if sees and mind.draw_ticks > behavior.draw_ticks:
        mind.draw_ticks = 0
        mind.ready_tick = sim.tick + behavior.reload_ticks // (2 if minds.hard else 1)
        add_deed(minds, SHOOT, slot, mob.target)
    mob.using = state.BOW if mind.draw_ticks and mind.attack == BOW else state.NOTHING


@hot_rule
def burn_fuse(sim: Sim, minds: Minds, slot: int, forwards: bool) -> None:
    mob, mind = sim.bodies[slot], minds.of[slot]
    if forwards and mind.fuse_ticks == 0:
        add_deed(minds, HISS, slot, NOBODY)
    mind.fuse_ticks = max(mind.fuse_ticks + (1 if forwards else -1), 0)
    mob.using = state.FUSE if mind.fuse_ticks else state.NOTHING
    if mind.fuse_ticks >= sim.config.behavior.fuse_ticks:
        add_deed(minds, EXPLODE, slot, NOBODY)
