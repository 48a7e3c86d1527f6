"""One tick of a mob with no target: resting, roaming, and following up what it noticed."""

import math

from bkstealth.protocol.compiled import hot_rule, rule
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.server.mobs.mind import (
    CHECKING,
    FLEEING,
    FULL,
    INVESTIGATING,
    LEAVING,
    LINGERING,
    LISTENING,
    NEVER,
    RESTING,
    RETURNING,
    ROAMING,
    SEARCHING,
    STRAIGHT,
    Mind,
    Minds,
    begin,
)
from bkstealth.server.mobs.moving import is_straight, look_along, set_out, turn_to
from bkstealth.server.world.state import Body, Sim, roll

_ON_THE_SPOT_BLOCKS = 0.15
_NEARBY_BLOCKS = 0.5
_STROLL_RETRY_TICKS = 20
_SEARCH_RANGE_BLOCKS = 3.0
_SEARCH_TURN_TICKS = 25
_FLEE_BLOCKS = 8.0
_LEAVE_BLOCKS = 6.0


@rule
def rest(sim: Sim, mob: Body, mind: Mind) -> None:
    behavior = sim.config.behavior
    until_tick = NEVER
    if mind.route_count:
        until_tick = sim.tick + behavior.patrol_pause_ticks
    elif mind.ai == FULL:
        until_tick = sim.tick + int((0.5 + roll(mob)) * behavior.wander_pause_ticks)
    begin(mob, mind, RESTING, until_tick)


@rule
def _stroll(sim: Sim, grid: Grid, minds: Minds, slot: int, radius: float, away: float) -> bool:
    """Try for a random place in a straight line, centred `away` blocks from the mob's spot.

    Idle feet are not worth a path search, and a mob that never jumps never strolls out of its pen.
    """
    mob, mind = sim.bodies[slot], minds.of[slot]
    dx, dz = mob.x - mind.spot.x, mob.z - mind.spot.z
    scale = away / max(math.sqrt(dx * dx + dz * dz), _NEARBY_BLOCKS)
    # Near places are the likelier, so that it finds one in a small room.
    radius *= 0.2 + 0.8 * roll(mob)
    x = mob.x + scale * dx + radius * (2.0 * roll(mob) - 1.0)
    z = mob.z + scale * dz + radius * (2.0 * roll(mob) - 1.0)
    if not is_straight(grid, minds.trails[slot], mob, x, mob.y, z):
        return False
    pace = mind.rush_pace if mind.mode == FLEEING else mind.stroll_pace
    set_out(mind, x, mob.y, z, _NEARBY_BLOCKS, pace)
    mind.course = STRAIGHT
    return True


@hot_rule
def _roam(sim: Sim, grid: Grid, minds: Minds, slot: int) -> None:
    mind = minds.of[slot]
    if mind.route_count:
        point = minds.route_points[mind.route_first + mind.route_next]
        set_out(mind, point.x, point.y, point.z, _NEARBY_BLOCKS, mind.stroll_pace)
        mind.mode = ROAMING
    elif _stroll(sim, grid, minds, slot, sim.config.behavior.wander_range, 0.0):
        mind.mode = ROAMING
    else:
        mind.until_tick = sim.tick + _STROLL_RETRY_TICKS


@rule
def _go_back(sim: Sim, mob: Body, mind: Mind) -> None:
    if mind.route_count:
        begin(mob, mind, RESTING, sim.tick)
    else:
        begin(mob, mind, RETURNING, sim.tick)
        post = mind.post
        set_out(mind, post.x, post.y, post.z, _ON_THE_SPOT_BLOCKS, mind.stroll_pace)


@hot_rule
def carry_on(sim: Sim, grid: Grid, minds: Minds, slot: int) -> None:
    """Take the next step of the mode, for a mob that is not on its way anywhere."""
    mob, mind, behavior = sim.bodies[slot], minds.of[slot], sim.config.behavior
    mode, spot, due = mind.mode, mind.spot, sim.tick >= mind.until_tick
    wanders = mind.ai == FULL and mind.route_count == 0
    if mode == RESTING:
        if due:
            _roam(sim, grid, minds, slot)
    elif mode == ROAMING:
        mind.route_next = (mind.route_next + 1) % max(mind.route_count, 1)
        rest(sim, mob, mind)
    elif mode == RETURNING:
        if turn_to(mob, mind.post_yaw, mind.post_pitch, behavior.turn_degrees):
            rest(sim, mob, mind)
    elif mode == INVESTIGATING:
        begin(mob, mind, LINGERING, sim.tick + behavior.linger_ticks - 1)
    elif mode == LEAVING:
        if wanders and _stroll(sim, grid, minds, slot, _LEAVE_BLOCKS / 2, _LEAVE_BLOCKS):
            mind.mode = ROAMING
        elif wanders:
            begin(mob, mind, RESTING, sim.tick)
        else:
            _go_back(sim, mob, mind)
    elif mode == FLEEING:
        if due:
            mind.mode = LEAVING
        else:
            # Cornered, it bolts any way that it can.
            _stroll(sim, grid, minds, slot, _FLEE_BLOCKS / 2, _FLEE_BLOCKS * roll(mob))
    elif not due:
        # Only a check looks up or down: a mob that stared at its feet would see nobody.
        dy = spot.y - mob.y - mob.eye if mode == CHECKING else 0.0
        look_along(mob, spot.x - mob.x, dy, spot.z - mob.z, behavior.turn_degrees)
    elif mode == LISTENING:
        mind.mode = INVESTIGATING
        set_out(mind, spot.x, spot.y, spot.z, behavior.investigate_range, mind.stroll_pace)
    elif mode == SEARCHING and sim.tick < mind.searching_until_tick:
        mind.until_tick = sim.tick + _SEARCH_TURN_TICKS
        _stroll(sim, grid, minds, slot, _SEARCH_RANGE_BLOCKS, 0.0)
        spot.x, spot.z = mob.x + 8.0 * roll(mob) - 4.0, mob.z + 8.0 * roll(mob) - 4.0
    else:
        _go_back(sim, mob, mind)
