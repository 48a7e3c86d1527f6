"""The single moves that paths are made of."""

import math

from bkstealth.protocol.compiled import hot_rule, rule
from bkstealth.protocol.terrain.grid import Grid, state_at
from bkstealth.protocol.terrain.walking import (
    COBWEB,
    DOOR,
    HARM,
    JUMP_BLOCKS,
    NOTHING,
    STEP_BLOCKS,
    WATER,
    Walker,
    clearance,
    probe,
    swept,
)

# How a waypoint is reached from the one before.
WALK, JUMP, DROP, CLIMB, SWIM, OPEN = range(6)
# What holds a body up.
GROUND, LADDER, AFLOAT = range(3)

MAX_FALL_BLOCKS = 64.0
# Stepping up needs ground under the feet, so from a ladder only a carpet's height is possible.
_OFF_LADDER_BLOCKS = 0.1

# Extra costs, in blocks of level walking.
_JUMP_COST = 1.0
_DOOR_COST = 2.0
_CLIMB_COST = 1.5
_WATER_COST = 1.5
_DIVE_COST = 3.0
_COBWEB_COST = 12.0
_HARM_COST = 50.0

Move = tuple[float, int, int, float]  # the feet's new height or NOTHING, action, hold, extra cost
_NO_MOVE = (NOTHING, WALK, GROUND, 0.0)


@rule
def sideways(
    grid: Grid,
    walker: Walker,
    start: tuple[float, float, float],
    hold: int,
    to_x: float,
    to_z: float,
    half_width: float,
    diagonal: bool,
) -> Move:
    """Go to a neighbouring column: up over whatever is between, then down onto what is there."""
    x, y, z = start
    max_rise = _OFF_LADDER_BLOCKS if hold == LADDER else STEP_BLOCKS if diagonal else JUMP_BLOCKS
    lift, met = clearance(grid, walker, swept(x, z, to_x, to_z, half_width), y, max_rise)
    if lift == NOTHING:
        return _NO_MOVE
    here = swept(x, z, x, z, half_width)
    if lift > y and probe(grid, walker, here, y + walker.height, lift + walker.height)[0] > y:
        return _NO_MOVE
    to_y, to_hold, met_falling = landing(grid, walker, to_x, lift, to_z, walker.width / 2)
    met |= met_falling
    fall = lift - to_y
    # Someone who is already in the fire must be let out of it.
    burns = met & HARM and not probe(grid, walker, here, y - 0.1, y + walker.height)[1] & HARM
    too_far = fall > walker.max_drop and not met_falling & WATER
    awkward = diagonal and (fall > STEP_BLOCKS or met & DOOR or to_hold == LADDER)
    head_under = state_at(grid, int(to_x), int(max(to_y, 0) + walker.height), int(to_z)).water
    drowns = (head_under or to_hold == AFLOAT) and not walker.swims and hold != AFLOAT
    if to_y == NOTHING or burns or too_far or awkward or drowns:
        return _NO_MOVE

    action, cost = WALK, 0.0
    if met & DOOR:
        if lift - y > STEP_BLOCKS:
            cost += _JUMP_COST
        action, cost = OPEN, cost + _DOOR_COST
    elif hold == AFLOAT or (to_hold == AFLOAT and fall <= JUMP_BLOCKS):
        action = SWIM
    elif to_hold == LADDER:
        action, cost = CLIMB, _CLIMB_COST
    elif lift - y > STEP_BLOCKS or fall > STEP_BLOCKS:
        # Stairs look like a whole block from centre to centre, but have a step half way.
        mid_x, mid_z = (x + to_x) / 2, (z + to_z) / 2
        low, high = min(y, to_y), max(y, to_y)
        middle = swept(mid_x, mid_z, mid_x, mid_z, min(half_width, 0.4))
        step = probe(grid, walker, middle, low, lift)[0]
        if not (lift == high and high - STEP_BLOCKS <= step <= low + STEP_BLOCKS):
            action, cost = (JUMP, _JUMP_COST) if lift - y > STEP_BLOCKS else (DROP, 0.0)
    return to_y, action, to_hold, cost + _toll(met) + head_under * _DIVE_COST


@rule
def vertical(
    grid: Grid, walker: Walker, start: tuple[float, float, float], hold: int, upward: bool
) -> Move:
    """Go a cell up or down a ladder, or through water."""
    x, y, z = start
    to_y = math.floor(y) + 1.0 if upward else math.ceil(y) - 1.0
    here, there = state_at(grid, int(x), int(y), int(z)), state_at(grid, int(x), int(to_y), int(z))
    # One can climb to just above a ladder's top, and jump to one that starts a block up.
    climbing = walker.climbs and (there.climbable or here.climbable)
    swimming = there.water and here.water and (walker.swims or upward)
    if not (climbing or swimming) or to_y < 0 or (hold == GROUND and not upward):
        return _NO_MOVE
    area = swept(x, z, x, z, walker.width / 2)
    top, met = probe(grid, walker, area, min(y, to_y) + 1e-6, max(y, to_y) + walker.height)
    if met & (HARM | DOOR) or top >= y:
        return _NO_MOVE
    to_y = max(to_y, top)
    supported = probe(grid, walker, area, to_y - 1e-6, to_y + 1e-3)[0] != NOTHING
    if not (supported or upward or there.climbable or there.water):
        return _NO_MOVE
    if climbing:
        return to_y, CLIMB, GROUND if supported else LADDER, _CLIMB_COST + _toll(met)
    return to_y, SWIM, GROUND if supported else AFLOAT, _toll(met) + (not upward) * _DIVE_COST


@rule
def landing(
    grid: Grid, walker: Walker, x: float, y: float, z: float, half_width: float
) -> tuple[float, int, int]:
    """Where a body let go here comes to rest or NOTHING, what holds it, and what it met."""
    area = swept(x, z, x, z, half_width)
    met = 0
    for layer in range(math.floor(y), max(math.floor(y - MAX_FALL_BLOCKS), 0) - 1, -1):
        ceiling = min(y, layer + 1.0) + 1e-3
        top, met_here = probe(grid, walker, area, layer + 1e-6, ceiling)
        met |= met_here
        if top != NOTHING:
            return top if top <= y + 1e-3 else NOTHING, GROUND, met
        if met_here & DOOR and layer + 1 <= y:
            break
        state = state_at(grid, int(x), layer, int(z))
        if state.water or (state.climbable and walker.climbs):
            if probe(grid, walker, area, layer - 1e-6, layer + 1e-3)[0] != NOTHING:
                return float(layer), GROUND, met
            return float(layer), AFLOAT if state.water else LADDER, met
    return NOTHING, GROUND, met


@hot_rule
def _toll(met: int) -> float:
    wet, webbed, harmed = met & WATER != 0, met & COBWEB != 0, met & HARM != 0
    return wet * _WATER_COST + webbed * _COBWEB_COST + harmed * _HARM_COST
