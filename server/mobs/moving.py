"""Getting a mob to its goal: straight when it can, and otherwise along a searched path."""

import math

from bkstealth.protocol.angles import pitch_towards, wrap_degrees, yaw_towards
from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.limits import MAX_ENTITIES
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.protocol.terrain.paths import CLIMB, JUMP, SWIM, find_path
from bkstealth.protocol.terrain.walking import STEP_BLOCKS, can_walk
from bkstealth.server.mobs.mind import (
    FIGHTING,
    ON_TRAIL,
    STANDING,
    STRAIGHT,
    TRAIL_POINTS,
    UNPLANNED,
    Mind,
    Minds,
    Trail,
    halt,
    put,
)
from bkstealth.server.world.space import face, gather_from
from bkstealth.server.world.state import MOB, Body, Sim

_COS_ALIGNED = 0.9994  # Two degrees.
_SEARCH_PLACES = 2000
_SEARCH_COLUMNS = 8000
_POINT_REACH_BLOCKS = 0.35
_CAREFUL_PACE = 0.1
_CENTRED_BLOCKS = 0.02
_PROGRESS_TICKS = 20
_PROGRESS_BLOCKS = 0.1
_MAX_SETBACKS = 3
_RETRY_TICKS = 100
_SHOVE_SPEED = 0.1


@rule
def turn_to(mob: Body, yaw: float, pitch: float, most_degrees: float) -> bool:
    """Turn part of the way, and say whether that was all of it."""
    turn = wrap_degrees(yaw - mob.yaw)
    done = abs(turn) <= most_degrees
    face(mob, yaw if done else mob.yaw + math.copysign(most_degrees, turn), pitch)
    return done


@hot_rule
def look_along(mob: Body, dx: float, dy: float, dz: float, most_degrees: float) -> None:
    along = dx * mob.look_x + dy * mob.look_y + dz * mob.look_z
    if along < _COS_ALIGNED * math.sqrt(dx * dx + dy * dy + dz * dz):
        pitch = pitch_towards(dx, dy, dz) if dy else 0.0
        turn_to(mob, yaw_towards(dx, dz) if dx or dz else mob.yaw, pitch, most_degrees)


@hot_rule
def set_out(mind: Mind, x: float, y: float, z: float, within: float, pace: float) -> None:
    """Start walking. The course is STANDING again once the mob has arrived or given up."""
    put(mind.goal, x, y, z)
    mind.within, mind.pace, mind.course = within, pace, UNPLANNED
    mind.setbacks = mind.plan_tick = mind.progress_tick = 0


@rule
def is_straight(grid: Grid, trail: Trail, mob: Body, x: float, y: float, z: float) -> bool:
    return can_walk(grid, trail.walker, mob.x, mob.y, mob.z, x, y, z)


@hot_rule
def _has_arrived(mob: Body, mind: Mind) -> bool:
    goal = mind.goal
    dx, dz = goal.x - mob.x, goal.z - mob.z
    # A place need only be near its body, and may be a step down; a blow is from feet to feet.
    up, down = (0.0, 0.0) if mind.mode == FIGHTING else (mob.height, STEP_BLOCKS)
    dy = max(goal.y - mob.y - up, mob.y - goal.y - down, 0.0)
    return dx * dx + dy * dy + dz * dz <= mind.within * mind.within


@rule
def plan(sim: Sim, grid: Grid, minds: Minds, slot: int) -> None:
    """Go straight, or queue for a search and keep to the old trail meanwhile."""
    mob, mind, trail = sim.bodies[slot], minds.of[slot], minds.trails[slot]
    if minds.queued[slot] or not (mob.grounded or mob.in_water or mob.climbing):
        return
    goal = mind.goal
    put(mind.planned_for, goal.x, goal.y, goal.z)
    if mind.setbacks == 0 and is_straight(grid, trail, mob, goal.x, goal.y, goal.z):
        mind.course = STRAIGHT
        return
    mind.course = ON_TRAIL if mind.course == ON_TRAIL else UNPLANNED
    minds.queued[slot] = True
    minds.queue[(minds.queue_start + minds.queue_count) % MAX_ENTITIES] = slot
    minds.queue_count += 1


@kernel
def search_paths(sim: Sim, grid: Grid, minds: Minds) -> None:
    """Serve the queue until the tick's work is spent. An overdraft comes out of the next tick's."""
    search = minds.search
    minds.search_credit = min(minds.search_credit, 0) + sim.config.behavior.path_steps_per_tick
    while minds.queue_count and minds.search_credit > 0:
        slot = minds.queue[minds.queue_start]
        minds.queue_start = (minds.queue_start + 1) % MAX_ENTITIES
        minds.queue_count -= 1
        minds.queued[slot] = False
        mob, mind, trail = sim.bodies[slot], minds.of[slot], minds.trails[slot]
        if mob.kind != MOB or not mob.alive or mind.course in (STANDING, STRAIGHT):
            continue
        x, y, z = mind.goal.x, mind.goal.y, mind.goal.z
        put(mind.planned_for, x, y, z)
        # Each place that a wide body tries costs a look at every column under it.
        columns = math.ceil(mob.width) * math.ceil(mob.width)
        places = min(_SEARCH_PLACES, _SEARCH_COLUMNS // columns)
        reaches = find_path(
            grid, search, trail.walker, mob.x, mob.y, mob.z, x, y, z, mind.within, places
        )
        minds.search_credit -= (search.expanded + 1) * columns
        trail.next, trail.count = 0, min(search.count, TRAIL_POINTS)
        trail.reaches = reaches and trail.count == search.count
        for index in range(trail.count):
            point, found = trail.points[index], search.points[index]
            point.x, point.y, point.z, point.action = found.x, found.y, found.z, found.action
        mind.course = ON_TRAIL
        # A single point is the middle of its own cell, or the next: it is as near as it can get.
        if not reaches and trail.count <= 1:
            halt(mob, mind)
            mind.plan_tick, mind.thwarted_until_tick = (
                sim.tick + _PROGRESS_TICKS,
                sim.tick + _RETRY_TICKS,
            )


@hot_rule
def _check_progress(mob: Body, mind: Mind, tick: int) -> None:
    """Plan again when stuck, and give up when that does not help."""
    last = mind.progress
    risen = abs(mob.y - last.y) if mob.climbing or mob.in_water else 0.0
    stuck = abs(mob.x - last.x) + abs(mob.z - last.z) + risen < _PROGRESS_BLOCKS
    if stuck and tick == mind.progress_tick:
        mind.setbacks += 1
        mind.course = UNPLANNED if mind.setbacks < _MAX_SETBACKS else STANDING
    elif not stuck:
        mind.setbacks = 0
    put(last, mob.x, mob.y, mob.z)
    mind.progress_tick = tick + _PROGRESS_TICKS


@hot_rule
def _follow_trail(mob: Body, mind: Mind, trail: Trail) -> tuple[float, float]:
    """The way to the next point that is not yet reached."""
    while trail.next < trail.count:
        point = trail.points[trail.next]
        dx, dy, dz = point.x - mob.x, point.y - mob.y, point.z - mob.z
        across = math.sqrt(dx * dx + dz * dz)
        reach = max(_POINT_REACH_BLOCKS, mob.moved, mob.width / 2 - 0.25)
        if across > reach or not -1.0 < dy < 0.3:
            if point.action in (CLIMB, SWIM):
                mob.jumping = dy > 0.0
            else:
                mob.jumping = dy > 0.3 and (mob.hit_wall or (point.action == JUMP and across < 1.1))
            return dx, dz
        trail.next += 1
    mind.course = STRAIGHT if trail.reaches else UNPLANNED
    return 0.0, 0.0


@hot_rule
def travel(sim: Sim, grid: Grid, minds: Minds, slot: int, looks_ahead: bool) -> None:
    """Set the body's controls for one tick of the way."""
    mob, mind = sim.bodies[slot], minds.of[slot]
    mob.forward, mob.left, mob.jumping = 0.0, 0.0, False
    if _has_arrived(mob, mind):
        mind.course = STANDING
    elif mind.course == UNPLANNED:
        plan(sim, grid, minds, slot)
    elif sim.tick >= mind.progress_tick:
        _check_progress(mob, mind, sim.tick)
    dx, dz = mind.goal.x - mob.x, mind.goal.z - mob.z
    if mind.course == ON_TRAIL:
        dx, dz = _follow_trail(mob, mind, minds.trails[slot])
    elif mind.course != STRAIGHT:
        return
    across = math.sqrt(dx * dx + dz * dz)
    if across < _CENTRED_BLOCKS:
        return
    if looks_ahead and across > _POINT_REACH_BLOCKS:
        look_along(mob, dx, 0.0, dz, sim.config.behavior.turn_degrees)
    # It slows for its goal, and for a point that it is over: a hole or a ladder may be a tight fit.
    careful = across < (0.5 if mind.course == STRAIGHT else _POINT_REACH_BLOCKS)
    mob.speed = min(mind.pace, _CAREFUL_PACE + across / 2) if careful else mind.pace
    # It sidesteps while it turns, so the turn never takes it off its path.
    mob.forward = mob.speed * (mob.cos_yaw * dz - mob.sin_yaw * dx) / across
    mob.left = mob.speed * (mob.cos_yaw * dx + mob.sin_yaw * dz) / across


@hot_rule
def keep_apart(sim: Sim, minds: Minds, slot: int) -> None:
    """Step out of the mobs that this one overlaps."""
    mob = sim.bodies[slot]
    away_x = away_z = 0.0
    radius = (mob.width + sim.widest) / 2
    near = gather_from(sim, sim.other_buckets, mob.x, mob.z, radius, 0)
    minds.shove_credit -= near
    for index in range(near):
        other_slot = sim.nearby[index]
        other = sim.bodies[other_slot]
        if other_slot == slot or other.kind != MOB or not other.alive:
            continue
        dx, dz = mob.x - other.x, mob.z - other.z
        apart, room = math.sqrt(dx * dx + dz * dz), (mob.width + other.width) / 2
        if apart < room and -mob.height < mob.y - other.y < other.height:
            if apart == 0.0:
                order = minds.of[slot].order
                dx, dz, apart = order % 3 - 1.0, order % 2 - 0.5, 1.0
            away_x += dx / apart
            away_z += dz / apart
    if away_x or away_z:
        scale = _SHOVE_SPEED / math.sqrt(away_x * away_x + away_z * away_z)
        mob.vx += scale * away_x
        mob.vz += scale * away_z
