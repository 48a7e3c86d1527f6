"""What a body of a given size can do among real collision shapes."""

import math

import numpy as np

from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.records import Record, record
from bkstealth.protocol.terrain.grid import AIR, Grid
from bkstealth.protocol.terrain.light import light_at

STEP_BLOCKS = 0.6
JUMP_BLOCKS = 1.25
NOTHING = -math.inf
# What `probe` can meet besides solid boxes.
WATER, COBWEB, HARM, DOOR = 1, 2, 4, 8
# Positions come rounded off the wire, so a body that touches a wall may seem to be just inside it.
ROUNDING_BLOCKS = 0.01

_TOUCH_BLOCKS = 1e-6
_SHORT_STRIDE_BLOCKS = 0.25
_FOOTHOLD_BLOCKS = 0.05

Area = tuple[float, float, float, float]  # min x, min z, max x, max z


@record
class Walker(Record):
    """A body and what it is willing to do. `dark_cost` is the extra cost of a block at light 15."""

    width: float
    height: float
    max_drop: float
    dark_cost: float
    darkening: int
    opens_doors: bool
    climbs: bool
    swims: bool


@hot_rule
def can_walk(
    grid: Grid, walker: Walker, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float
) -> bool:
    """Whether holding forward gets there, with no jump, drop, swim, web or door on the way."""
    start, end = (float(x0), float(y0), float(z0)), (float(x1), float(y1), float(z1))
    return straight_cost(grid, walker, start, end) < math.inf


@kernel
def straight_cost(
    grid: Grid, walker: Walker, start: tuple[float, float, float], end: tuple[float, float, float]
) -> float:
    """The cost of walking a straight line, or infinity if that cannot be done."""
    x, y, z = start
    left = math.sqrt((end[0] - x) * (end[0] - x) + (end[2] - z) * (end[2] - z))
    if not left + abs(y) < 2.0 * (grid.cells.shape[0] + grid.cells.shape[1] + grid.cells.shape[2]):
        return math.inf
    along_x, along_z = (end[0] - x) / max(left, 1e-9), (end[2] - z) / max(left, 1e-9)
    half, cost = walker.width / 2 - ROUNDING_BLOCKS, 0.0
    while left > 0.0:
        stride = min(left, 1.0)
        area = swept(x, z, x + along_x * stride, z + along_z * stride, half)
        if not _plain_area(grid, walker, area, y):
            stride = min(left, _SHORT_STRIDE_BLOCKS)
            y = _shuffle(grid, walker, x, y, z, x + along_x * stride, z + along_z * stride)
            if y == NOTHING:
                return math.inf
        x, z, left = x + along_x * stride, z + along_z * stride, left - stride
        cost += stride * cost_per_block(grid, walker, x, y, z)
    return cost if abs(y - end[1]) <= STEP_BLOCKS else math.inf


@hot_rule
def _shuffle(
    grid: Grid, walker: Walker, x: float, y: float, z: float, to_x: float, to_z: float
) -> float:
    """The height of the feet after a short stride, or NOTHING."""
    half = walker.width / 2 - ROUNDING_BLOCKS
    lift, met = clearance(grid, walker, swept(x, z, to_x, to_z, half), y, STEP_BLOCKS)
    if lift == NOTHING or met != 0:
        return NOTHING
    # A toe on a ledge would hold, but nobody steers that finely: ask for floor under the middle.
    middle = swept(to_x, to_z, to_x, to_z, _FOOTHOLD_BLOCKS)
    foothold, met = probe(grid, walker, middle, lift - STEP_BLOCKS, lift)
    if foothold == NOTHING or met & HARM:
        return NOTHING
    return probe(grid, walker, swept(to_x, to_z, to_x, to_z, half), lift - STEP_BLOCKS, lift)[0]


@hot_rule
def cost_per_block(grid: Grid, walker: Walker, x: float, y: float, z: float) -> float:
    if walker.dark_cost == 0.0:
        return 1.0
    return 1.0 + walker.dark_cost * light_at(grid, int(x), int(y), int(z), walker.darkening) / 15


@hot_rule
def swept(x0: float, z0: float, x1: float, z1: float, half_width: float) -> Area:
    """The rectangle around a body at both ends of a move."""
    reach = half_width - _TOUCH_BLOCKS
    return min(x0, x1) - reach, min(z0, z1) - reach, max(x0, x1) + reach, max(z0, z1) + reach


@rule
def clearance(
    grid: Grid, walker: Walker, area: Area, y: float, max_rise: float
) -> tuple[float, int]:
    """The lowest feet height from `y` up at which the body is free all over `area`, or NOTHING."""
    lift = y
    while lift - y <= max_rise:
        top, met = probe(grid, walker, area, lift + _TOUCH_BLOCKS, lift + walker.height)
        if top == NOTHING:
            return lift, met
        lift = top
    return NOTHING, 0


@rule
def probe(grid: Grid, walker: Walker, area: Area, low: float, high: float) -> tuple[float, int]:
    """The highest top among the boxes in a volume, or NOTHING; and what else is there.

    The world's sides are endlessly high. A shut door that the walker can open is not solid.
    """
    min_x, min_z, max_x, max_z = area
    size_x, size_y, size_z = grid.cells.shape
    if not (min_x >= 0 and min_z >= 0 and max_x < size_x and max_z < size_z):
        return math.inf, 0
    high -= _TOUCH_BLOCKS
    top, met = NOTHING, 0
    for x in range(int(min_x), int(max_x) + 1):
        for z in range(int(min_z), int(max_z) + 1):
            for y in range(max(int(low - 0.5), 0), min(math.floor(high) + 1, size_y)):
                index = grid.cells[np.uint64(x), np.uint64(y), np.uint64(z)]
                if index == AIR:
                    continue
                state = grid.states[index]
                if y + 1 > low:
                    met |= state.water * WATER | state.cobweb * COBWEB | state.harmful * HARM
                for number in range(state.first_box, state.first_box + state.box_count):
                    box = grid.boxes[number]
                    across = (x + box.min_x < max_x) & (x + box.max_x > min_x)
                    along = (z + box.min_z < max_z) & (z + box.max_z > min_z)
                    if across & along & (y + box.min_y < high) & (y + box.max_y > low):
                        if state.shut_door & walker.opens_doors:
                            met |= DOOR
                        else:
                            top = max(top, y + box.max_y)
    return top, met


@hot_rule
def plain_column(grid: Grid, x: int, y: int, z: int, layers: int) -> bool:
    """Whether there is nothing but air here, on a whole block. Most of most maps is like that."""
    size_x, size_y, size_z = grid.cells.shape
    if not ((x >= 0) & (x < size_x) & (z >= 0) & (z < size_z) & (y > 0) & (y <= size_y)):
        return False
    at_x, at_z = np.uint64(x), np.uint64(z)
    top = min(y + layers, size_y) - 1
    while top >= y:
        if grid.cells[at_x, np.uint64(top), at_z] != AIR:
            return False
        top -= 1
    return grid.states[grid.cells[at_x, np.uint64(y - 1), at_z]].full_cube


@hot_rule
def _plain_area(grid: Grid, walker: Walker, area: Area, y: float) -> bool:
    if y != int(y):
        return False
    for x in range(math.floor(area[0]), math.floor(area[2]) + 1):
        for z in range(math.floor(area[1]), math.floor(area[3]) + 1):
            if not plain_column(grid, x, int(y), z, math.ceil(walker.height)):
                return False
    return True
