"""Paths for Python callers: planned, straightened, and with the doors named."""

import functools
import math
import threading
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bkstealth.protocol.compiled import kernel
from bkstealth.protocol.records import allocate, as_array
from bkstealth.protocol.terrain.grid import Cell, Grid, Point
from bkstealth.protocol.terrain.paths import OPEN, WALK, PathSearch, find_path
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.protocol.terrain.walking import Walker, straight_cost

Action = Literal["walk", "jump", "drop", "climb", "swim", "open"]

_ACTIONS: tuple[Action, ...] = ("walk", "jump", "drop", "climb", "swim", "open")
_PLAYER_WIDTH, _PLAYER_HEIGHT, _HARMLESS_DROP = 0.6, 1.8, 3.0
_LONGEST_LEG_POINTS = 48
# A straight line samples the light at other spots than the path that it replaces.
_COST_TOLERANCE = 1.02


class Waypoint(NamedTuple):
    """A feet position and how to get to it. For "open", toggle `door` and then walk."""

    pos: Point
    action: Action
    door: Cell | None = None


class Route(NamedTuple):
    """If the goal was not `reached`, the waypoints lead to the nearest place that was found."""

    reached: bool
    waypoints: list[Waypoint]


def plan_route(
    terrain: Terrain,
    start: Sequence[float],
    goal: Sequence[float],
    *,
    within: float = 0.0,
    dark_cost: float = 0.0,
    darkening: int = 0,
    max_nodes: int = 20_000,
    width: float = _PLAYER_WIDTH,
    height: float = _PLAYER_HEIGHT,
    max_drop: float = _HARMLESS_DROP,
    opens_doors: bool = True,
    smooth: bool = True,
) -> Route:
    """Plan from `start` to `goal`, both feet positions.

    A block at light 15 costs `dark_cost` blocks more than a dark one. `smooth` merges walks into
    straight legs wherever that costs no more.
    """
    grid, search = terrain.grid, _workspace(threading.get_ident())
    walker = _walker(width, height, max_drop, dark_cost, darkening, opens_doors)
    last, end = _point(start), _point(goal)
    reached = find_path(grid, search, walker, *last, *end, within, max_nodes)
    if smooth and search.count > 1:
        _straighten(grid, search, walker)
    waypoints: list[Waypoint] = []
    opened = None
    for x, y, z, _, action in as_array(search.points)[: search.count].tolist():
        door = _door_between(terrain, last, (x, y, z), width) if action == OPEN else None
        # A gate stands mid-cell, so it is in the way both coming in and going out.
        if action == OPEN and door in (None, opened):
            waypoints.append(Waypoint((x, y, z), "walk"))
        else:
            waypoints.append(Waypoint((x, y, z), _ACTIONS[action], door))
        last, opened = (x, y, z), door
    short_of_goal = reached and math.dist(last, end) > max(within, 1e-6)
    if short_of_goal and straight_cost(grid, walker, last, end) < math.inf:
        waypoints.append(Waypoint(end, "walk"))
    return Route(reached, waypoints)


def walks_straight(terrain: Terrain, start: Sequence[float], goal: Sequence[float]) -> bool:
    """Whether a player gets from `start` to `goal` just by holding forward."""
    walker = _walker(_PLAYER_WIDTH, _PLAYER_HEIGHT, _HARMLESS_DROP, 0.0, 0, False)
    return straight_cost(terrain.grid, walker, _point(start), _point(goal)) < math.inf


@kernel
def _straighten(grid: Grid, search: PathSearch, walker: Walker) -> None:
    """Drop each waypoint that can be walked straight past."""
    first = search.places[0]
    anchor, anchor_cost, skipped = (first.x, first.y, first.z), 0.0, 0
    kept = 0
    for number in range(search.count):
        point = search.points[number]
        if number + 1 < search.count and skipped < _LONGEST_LEG_POINTS:
            after = search.points[number + 1]
            if point.action == WALK and after.action == WALK:
                cost = straight_cost(grid, walker, anchor, (after.x, after.y, after.z))
                if cost <= (after.cost - anchor_cost) * _COST_TOLERANCE:
                    skipped += 1
                    continue
        anchor, anchor_cost, skipped = (point.x, point.y, point.z), point.cost, 0
        target = search.points[kept]
        target.x, target.y, target.z = anchor
        target.cost, target.action = point.cost, point.action
        kept += 1
    search.count = kept


def _door_between(terrain: Terrain, start: Point, end: Point, width: float) -> Cell | None:
    """The shut door or gate whose panel a move crosses."""
    low = [min(a, b) - width / 2 for a, b in zip(start, end, strict=True)]
    high = [max(a, b) + width / 2 for a, b in zip(start, end, strict=True)]
    feet = math.floor(max(start[1], end[1]))
    for y in (feet, feet + 1, feet - 1, feet + 2):
        for x in range(math.floor(low[0]), math.floor(high[0]) + 1):
            for z in range(math.floor(low[2]), math.floor(high[2]) + 1):
                if terrain.contains(x, y, z) and any(
                    x + box[0] < high[0]
                    and x + box[3] > low[0]
                    and z + box[2] < high[2]
                    and z + box[5] > low[2]
                    and terrain.grid.states[terrain.cells.item(x, y, z)].shut_door
                    for box in terrain.block(x, y, z).boxes
                ):
                    return x, y, z
    return None


def _point(position: Sequence[float]) -> Point:
    x, y, z = position
    return float(x), float(y), float(z)


@functools.lru_cache(maxsize=64)
def _walker(
    width: float, height: float, max_drop: float, dark_cost: float, darkening: int, doors: bool
) -> Walker:
    if not (0 < width <= 16 and 0 < height <= 16 and dark_cost >= 0):
        raise ValueError("Width and height must be from 0 to 16, and dark_cost not negative.")
    walker = Walker()
    walker.width, walker.height, walker.max_drop = width, height, max_drop
    walker.dark_cost, walker.darkening = dark_cost, darkening
    walker.opens_doors, walker.climbs, walker.swims = doors, True, True
    return walker


@functools.cache
def _workspace(thread_id: int) -> PathSearch:
    return allocate(PathSearch)
