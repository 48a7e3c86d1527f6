"""Bounded A* in three dimensions, with no allocation.

Places are the centres of columns (their corners, for a body that needs two), at whatever height
the feet come to rest. They are found as the search goes, so the workspace is the same for any map.
"""

import math
from typing import Annotated

from bkstealth.protocol.compiled import hot_rule, kernel
from bkstealth.protocol.records import Byte, Record, Rows, record
from bkstealth.protocol.terrain.grid import Grid, Point, state_at
from bkstealth.protocol.terrain.moves import (
    CLIMB,
    DROP,
    GROUND,
    JUMP,
    OPEN,
    SWIM,
    WALK,
    landing,
    sideways,
    vertical,
)
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.protocol.terrain.walking import (
    JUMP_BLOCKS,
    NOTHING,
    ROUNDING_BLOCKS,
    Walker,
    clearance,
    cost_per_block,
    plain_column,
    swept,
)

__all__ = ["CLIMB", "DROP", "JUMP", "OPEN", "SWIM", "WALK", "PathSearch", "Walker", "find_path"]

MAX_PLACES = 1 << 18
_BUCKETS = 1 << 16
# Four straight moves, the four diagonals, the centre of the start's own column, then up and down.
_DX = (1, 0, -1, 0, 1, -1, -1, 1, 0, 0, 0)
_DZ = (0, 1, 0, -1, 1, 1, -1, -1, 0, 0, 0)
_FIRST_DIAGONAL, _OWN_COLUMN, _UP, _MOVES = 4, 8, 9, 11
_HEIGHT_COST = 0.5
# Among equally good places, this takes the one nearest the goal first.
_TIE_BREAK = 1.001
_EYE_SHARE = 0.85


@record
class Waypoint(Record):
    """A feet position, the action that gets there, and the cost of the path up to it."""

    x: float
    y: float
    z: float
    cost: float
    action: int


@record
class _Place(Record):
    x: float
    y: float
    z: float
    cost: float
    key: int
    parent: int
    next_in_bucket: int
    action: Byte
    hold: Byte
    closed: bool


@record
class _Queued(Record):
    estimate: float
    place: int


@record
class PathSearch(Record):
    """A workspace that walkers take turns with. The result is `points[:count]`."""

    count: int
    expanded: int
    place_count: int
    queued: int
    buckets: Annotated[Rows[int], _BUCKETS]
    places: Annotated[Rows[_Place], MAX_PLACES]
    queue: Annotated[Rows[_Queued], MAX_PLACES]
    points: Annotated[Rows[Waypoint], MAX_PLACES]


@hot_rule
def find_path(
    grid: Grid,
    search: PathSearch,
    walker: Walker,
    x0: float,
    y0: float,
    z0: float,
    x1: float,
    y1: float,
    z1: float,
    within: float,
    max_nodes: int,
) -> bool:
    """Plan to the goal's column, or to `within` of the goal with nothing in between.

    If there is no way, or `max_nodes` places have been tried, return False and plan to the
    nearest place found.
    """
    start, goal = (float(x0), float(y0), float(z0)), (float(x1), float(y1), float(z1))
    return _search(grid, search, walker, start, goal, float(within), float(max_nodes))


@kernel
def _search(
    grid: Grid,
    search: PathSearch,
    walker: Walker,
    start: Point,
    goal: Point,
    within: float,
    max_nodes: float,
) -> bool:
    search.count = search.expanded = search.queued = 0
    size_x, size_y, size_z = grid.cells.shape
    if not (0 <= start[0] < size_x and 0 <= start[1] < 2 * size_y + 8 and 0 <= start[2] < size_z):
        return False
    _begin(grid, search, walker, start)
    nearest, nearest_gap = 0, math.inf
    while search.queued > 0:
        index = _dequeue(search)
        place = search.places[index]
        if place.closed:
            continue
        place.closed = True
        dx, dy, dz = goal[0] - place.x, goal[1] - place.y, goal[2] - place.z
        gap = dx * dx + dy * dy + dz * dz
        if gap <= max(within * within, 2.5) and _arrived(grid, walker, place, goal, within):
            _trace_back(search, index)
            return True
        if gap < nearest_gap and place.hold == GROUND:
            nearest, nearest_gap = index, gap
        full = max(search.place_count, search.queued) + _MOVES > MAX_PLACES
        if full or search.expanded >= max_nodes:
            break
        search.expanded += 1
        _expand(grid, search, walker, index, goal)
    _trace_back(search, nearest)
    return False


@hot_rule
def _begin(grid: Grid, search: PathSearch, walker: Walker, start: Point) -> None:
    """Place 0 is the body's true position, let fall if it is in the air."""
    x, y, z = start
    half = walker.width / 2 - ROUNDING_BLOCKS
    y = max(y, clearance(grid, walker, swept(x, z, x, z, half), y, JUMP_BLOCKS)[0])
    rest, hold, _ = landing(grid, walker, x, y, z, half)
    first = search.places[0]
    first.x, first.y, first.z = x, y if rest == NOTHING else rest, z
    first.cost, first.key, first.hold, first.closed = 0.0, -1, hold, False
    search.place_count = search.queued = 1
    search.queue[0].place = 0


@hot_rule
def _arrived(grid: Grid, walker: Walker, place: _Place, goal: Point, within: float) -> bool:
    dx, dy, dz = goal[0] - place.x, goal[1] - place.y, goal[2] - place.z
    # The goal may be someone in mid-jump.
    under_goal = max(abs(dx), abs(dz)) <= 0.5 and -1.0 < dy <= JUMP_BLOCKS + 0.05
    if not (under_goal or dx * dx + dy * dy + dz * dz <= within * within):
        return False
    eye = walker.height * _EYE_SHARE
    if clear_line(grid, place.x, place.y + eye, place.z, goal[0], goal[1] + eye, goal[2]):
        return True
    # A goal inside a wall can never be seen, so being near it is enough.
    return not clear_line(grid, goal[0], goal[1] + eye, goal[2], goal[0], goal[1] + 0.01, goal[2])


@hot_rule
def _expand(grid: Grid, search: PathSearch, walker: Walker, index: int, goal: Point) -> None:
    place = search.places[index]
    here, hold = (place.x, place.y, place.z), int(place.hold)
    offset = 0.5 if math.ceil(walker.width) % 2 else 0.0
    x, y, z = int(place.x + 0.5 - offset), int(place.y), int(place.z + 0.5 - offset)
    layers = math.ceil(walker.height)
    # Between plain columns no shape needs looking at.
    simple = index > 0 and walker.width <= 1.0 and y == place.y
    plain = simple and plain_column(grid, x, y, z, layers)
    half = walker.width / 2 - (ROUNDING_BLOCKS if index == 0 else 0.0)
    plain_sides = walled_sides = 0
    level_only = plain and not state_at(grid, x, y + 1, z).climbable
    for move in range(_OWN_COLUMN if level_only else _MOVES):
        next_x, next_z = x + _DX[move], z + _DZ[move]
        to_x, to_z = next_x + offset, next_z + offset
        diagonal = _FIRST_DIAGONAL <= move < _OWN_COLUMN
        beside = (1 << move % 4 | 1 << (move + 1) % 4) if diagonal else 0
        if walled_sides & beside or (move == _OWN_COLUMN and index > 0):
            continue
        if (
            plain
            and plain_sides & beside == beside
            and plain_column(grid, next_x, y, next_z, layers)
        ):
            plain_sides |= 1 << move
            made = (place.y, WALK, GROUND, 0.0)
        elif simple and move < _OWN_COLUMN and _walled(grid, next_x, y, next_z, layers):
            walled_sides |= 1 << move
            continue
        elif move < _UP:
            made = sideways(grid, walker, here, hold, to_x, to_z, half, diagonal)
        else:
            made = vertical(grid, walker, (to_x, place.y, to_z), hold, move == _UP)
        to_y, action, to_hold, toll = made
        if to_y == NOTHING:
            continue
        length = math.sqrt(
            (to_x - place.x) * (to_x - place.x) + (to_z - place.z) * (to_z - place.z)
        )
        cost = place.cost + toll + abs(to_y - place.y) * _HEIGHT_COST
        cost += length * cost_per_block(grid, walker, to_x, to_y, to_z)
        found = _place_at(search, next_x << 20 | int(to_y) << 11 | next_z)
        reached = search.places[found]
        if cost < reached.cost - 1e-9 and not reached.closed:
            reached.x, reached.y, reached.z, reached.cost = to_x, to_y, to_z, cost
            reached.parent, reached.action, reached.hold = index, action, to_hold
            far_x, far_z = abs(goal[0] - to_x), abs(goal[2] - to_z)
            remaining = max(far_x, far_z) + (math.sqrt(2.0) - 1) * min(far_x, far_z)
            remaining += abs(goal[1] - to_y) * _HEIGHT_COST
            _enqueue(search, found, cost + remaining * _TIE_BREAK)


@hot_rule
def _walled(grid: Grid, x: int, y: int, z: int, layers: int) -> bool:
    """Whether a whole block is too high to jump on and too low to go under."""
    at_head = state_at(grid, x, y + 1, z).full_cube
    return at_head and (layers > 1 or state_at(grid, x, y, z).full_cube)


@hot_rule
def _place_at(search: PathSearch, key: int) -> int:
    """The index of the place with this key, which is made if it is new."""
    bucket = _bucket_of(key)
    head = search.buckets[bucket]
    # Buckets are never cleared: one left by an earlier search fails this test.
    if head >= search.place_count or _bucket_of(search.places[head].key) != bucket:
        head = 0
    index = head
    while index > 0:
        if search.places[index].key == key:
            return index
        index = search.places[index].next_in_bucket
    index = search.buckets[bucket] = search.place_count
    search.place_count += 1
    place = search.places[index]
    place.key, place.next_in_bucket, place.cost, place.closed = key, head, math.inf, False
    return index


@hot_rule
def _bucket_of(key: int) -> int:
    return (key >> 20) * 263 + (key >> 11 & 511) * 20_011 + (key & 2047) & _BUCKETS - 1


@hot_rule
def _enqueue(search: PathSearch, place: int, estimate: float) -> None:
    queue, slot = search.queue, search.queued
    search.queued += 1
    while slot > 0 and queue[slot - 1 >> 1].estimate > estimate:
        above = queue[slot - 1 >> 1]
        queue[slot].estimate, queue[slot].place = above.estimate, above.place
        slot = slot - 1 >> 1
    queue[slot].estimate, queue[slot].place = estimate, place


@hot_rule
def _dequeue(search: PathSearch) -> int:
    queue = search.queue
    best = queue[0].place
    search.queued -= 1
    estimate, place = queue[search.queued].estimate, queue[search.queued].place
    slot, child = 0, 1
    while child < search.queued:
        child += queue[child + 1].estimate < queue[child].estimate
        if queue[child].estimate >= estimate:
            break
        queue[slot].estimate, queue[slot].place = queue[child].estimate, queue[child].place
        slot, child = child, 2 * child + 1
    queue[slot].estimate, queue[slot].place = estimate, place
    return best


@hot_rule
def _trace_back(search: PathSearch, last: int) -> None:
    index = last
    while index > 0:
        search.count += 1
        index = search.places[index].parent
    for number in range(search.count - 1, -1, -1):
        place, point = search.places[last], search.points[number]
        point.x, point.y, point.z = place.x, place.y, place.z
        point.cost, point.action = place.cost, place.action
        last = place.parent
