import itertools
import math
import random

import numpy as np
import pytest

from bkstealth.protocol.records import allocate
from bkstealth.protocol.terrain.paths import PathSearch, Walker, find_path
from bkstealth.protocol.terrain.routes import plan_route, walks_straight
from bkstealth.protocol.terrain.terrain import Terrain
from support import naive_terrain as naive

START, GOAL = (0.5, 1, 0.5), (9.5, 1, 0.5)


def corridor(*fills, width=1, height=10):
    """Ten blocks long. A fill is a block, its first x and y, and perhaps its last."""
    terrain = Terrain((10, height, width))
    terrain.fill("stone", (0, 0, 0), (9, 0, width - 1))
    for block, x, y, *last in fills:
        terrain.fill(block, (x, y, 0), (*(last or (x, y)), width - 1))
    return terrain


def actions(terrain, start=START, goal=GOAL, **options):
    """The kinds of action on the way, or None if there is no way."""
    route = plan_route(terrain, start, goal, **options)
    kinds = [waypoint.action for waypoint in route.waypoints]
    return [kind for kind, _ in itertools.groupby(kinds)] if route.reached else None


def player():
    walker = Walker()
    walker.width, walker.height, walker.max_drop = 0.6, 1.8, 3
    return walker


@pytest.mark.parametrize("seed", range(8))
def test_costs_match_a_naive_dijkstra(seed):
    terrain = naive.random_world(seed, (14, 8, 14), fills=130, blocks=["stone", "stone", "air"])
    terrain.fill("stone", (0, 0, 0), (13, 0, 10))
    terrain.fill("air", (0, 1, 0), (0, 3, 0))
    terrain.fill("air", (7, 1, 7), (7, 3, 7))
    costs = naive.path_costs(terrain, (7, 1, 7))
    search = allocate(PathSearch)
    for x, y, z in terrain.standable().tolist():
        found = find_path(terrain.grid, search, player(), 7.5, 1, 7.5, x, y, z, 0, 5000)
        expected = costs.get((int(x), int(y), int(z)))
        assert found == (expected is not None)
        if expected:
            assert search.points[search.count - 1].cost == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(("width", "height"), [(0.6, 1.8), (1.4, 0.9), (0.4, 0.3), (0.9, 2.9)])
@pytest.mark.parametrize("seed", range(3))
def test_waypoints_among_odd_shapes_are_free_and_held_up(seed, width, height):
    terrain = naive.random_world(seed, (16, 6, 16), fills=160)
    terrain.fill("stone", (0, 0, 0), (15, 0, 15))
    boxes, dice = naive.all_boxes(terrain), random.Random(seed)
    places = [
        p for p in terrain.standable().tolist() if not naive.overlaps(boxes, p, width, height)
    ]
    checked = 0
    for _ in range(25):
        start, goal = dice.sample(places, 2)
        size = {"width": width, "height": height}
        for pos, action, _ in plan_route(terrain, start, goal, opens_doors=False, **size).waypoints:
            assert not naive.overlaps(boxes, pos, width - 0.03, height)
            grounded = naive.overlaps(boxes, np.subtract(pos, (0, 0.01, 0)), width, height)
            wet = terrain.block(*map(int, pos)).name == "water"
            assert grounded or wet or action == "climb"
            checked += 1
    assert checked > 25


@pytest.mark.parametrize("seed", range(3))
def test_a_straight_walk_on_the_flat_touches_nothing(seed):
    tall = ["stone", "oak_fence", "glass_pane", "oak_trapdoor[open=true]"]
    terrain, dice = Terrain((16, 4, 16)), random.Random(seed)
    terrain.fill("stone", (0, 0, 0), (15, 0, 15))
    for _ in range(14):
        cell = (dice.randrange(16), 1, dice.randrange(16))
        terrain.fill(dice.choice(tall), cell, cell)
    boxes = naive.all_boxes(terrain)
    for _ in range(40):
        ends = [(dice.uniform(1, 15), 1, dice.uniform(1, 15)) for _ in range(2)]
        line = np.linspace(*ends, 100)
        if walks_straight(terrain, *ends):
            assert not any(naive.overlaps(boxes, pos, 0.57) for pos in line)
        else:
            assert any(naive.overlaps(boxes, pos, 0.95) for pos in line)


@pytest.mark.parametrize(
    ("fills", "expected"),
    [
        ([], ["walk"]),
        ([("stone_slab", 4, 1)], ["walk"]),
        ([("stone", 4, 1)], ["walk", "jump", "drop", "walk"]),
        ([("oak_stairs[facing=east]", 4, 1), ("oak_stairs[facing=west]", 5, 1)], ["walk"]),
        ([("oak_stairs[facing=west]", 4, 1)], ["walk", "jump", "walk"]),
        ([("stone", 4, 1, 4, 2)], None),
        ([("stone", 4, 1), ("stone", 3, 3)], None),
        ([("oak_fence", 4, 1)], None),
        ([("stone_slab", 3, 1), ("oak_fence", 4, 1)], ["walk", "jump", "drop", "walk"]),
        ([("stone_slab[type=top]", 4, 2), ("stone", 4, 3)], None),
        ([("air", 4, 0)], None),
        ([("lava", 4, 1)], None),
        ([("cobweb", 4, 1)], ["walk"]),
        ([("oak_door[facing=east]", 4, 1)], ["walk", "open", "walk"]),
        ([("oak_door[facing=west]", 4, 1)], ["walk", "open", "walk"]),
        ([("oak_door[facing=east,open=true]", 4, 1)], ["walk"]),
        ([("iron_door[facing=east]", 4, 1)], None),
        ([("oak_fence_gate[facing=east]", 4, 1)], ["walk", "open", "walk"]),
        (
            [("stone", 4, 1, 4, 3), ("ladder[facing=west]", 3, 1, 3, 3)],
            ["walk", "climb", "walk", "drop", "walk"],
        ),
        ([("stone", 4, 1, 4, 2), ("stone_slab", 4, 3), ("ladder[facing=west]", 3, 1, 3, 2)], None),
        ([("stone", 4, 1, 4, 4), ("ladder[facing=west]", 3, 1, 3, 4)], None),
        (
            [("stone", 4, 1, 4, 6), ("vine", 3, 2, 3, 6), ("ladder[facing=east]", 5, 1, 5, 6)],
            ["walk", "climb", "walk", "climb", "drop", "walk"],
        ),
    ],
)
def test_what_each_obstacle_takes(fills, expected):
    assert actions(corridor(*fills)) == expected


def test_an_open_names_its_door_once():
    for door in ("oak_door[facing=east]", "oak_door[facing=west]", "oak_fence_gate[facing=east]"):
        terrain = corridor((door, 4, 1))
        doors = [point.door for point in plan_route(terrain, START, GOAL).waypoints if point.door]
        assert doors == [(4, 1, 0)]
        assert actions(terrain, opens_doors=False) is None


def test_deep_water_is_swum_and_breaks_a_fall():
    pool = corridor(("stone", 0, 1, 9, 3), ("water", 3, 1, 6, 3))
    assert actions(pool, (0.5, 4, 0.5), (9.5, 4, 0.5)) == ["walk", "swim", "walk"]
    assert not find_path(pool.grid, allocate(PathSearch), player(), 0.5, 4, 0.5, 9.5, 4, 0.5, 0, 99)
    assert actions(corridor(("stone", 0, 1, 0, 7)), (0.5, 8, 0.5)) is None
    assert actions(corridor(("stone", 0, 1, 0, 7), ("water", 1, 1)), (0.5, 8, 0.5))


def test_size_decides_who_fits():
    low = corridor(("stone", 4, 2, 4, 9), width=2)
    assert actions(low) is None
    assert actions(low, (1, 1, 1), (9, 1, 1), width=1.4, height=0.9) == ["walk"]
    low.fill("stone", (4, 1, 0), (4, 1, 0))
    assert actions(low, (1, 1, 1), (9, 1, 1), width=1.4, height=0.9) is None


def test_corners_are_not_cut():
    terrain = corridor(width=2)
    terrain.fill("stone", (4, 1, 0), (4, 2, 0))
    terrain.fill("stone", (5, 1, 1), (5, 2, 1))
    assert actions(terrain) is None


def test_no_way_leads_to_the_nearest_place():
    route = plan_route(corridor(("stone", 6, 1, 6, 5)), START, GOAL)
    assert (route.reached, route.waypoints[-1].pos) == (False, (5.5, 1, 0.5))
    assert plan_route(corridor(), START, GOAL, max_nodes=3).waypoints[-1].pos == (3.5, 1, 0.5)


def test_within_stops_short_but_not_behind_a_wall():
    assert plan_route(corridor(), START, GOAL, within=3).waypoints[-1].pos == (6.5, 1, 0.5)
    walled = corridor(("stone", 8, 1, 8, 5))
    assert actions(walled, within=3) is None
    assert actions(walled, goal=(8.5, 1, 0.5), within=1.5) == ["walk"]


def test_ends_may_be_off_centre_or_in_the_air():
    assert plan_route(corridor(), (0.3, 2.2, 0.3), (7.2, 1, 0.6)).waypoints[-1].pos == (7.2, 1, 0.6)
    assert actions(corridor(), goal=(7.5, 2.25, 0.5)) == ["walk"]


def test_darkness_is_worth_a_detour():
    terrain = Terrain((41, 4, 16))
    terrain.fill("stone", (0, 0, 0), (40, 3, 15))
    terrain.fill("air", (0, 1, 0), (40, 2, 15))
    terrain.fill("torch", (20, 1, 0), (20, 1, 0))
    ends = (0.5, 1, 0.5), (40.5, 1, 0.5)
    assert len(plan_route(terrain, *ends).waypoints) == 1
    corners = [ends[0], *(point.pos for point in plan_route(terrain, *ends, dark_cost=8).waypoints)]
    walked = [pos for leg in itertools.pairwise(corners) for pos in np.linspace(*leg, 30)]
    assert max(terrain.light_at(*map(int, pos)) for pos in walked) <= 2


def test_a_huge_hopeless_search_stops_when_the_workspace_is_full():
    terrain = Terrain((600, 2, 600))
    terrain.fill("stone", (0, 0, 0), (599, 0, 599))
    route = plan_route(terrain, START, (20.5, 50, 20.5), max_nodes=10**9)
    assert (route.reached, route.waypoints[-1].pos) == (False, (20.5, 1, 20.5))


@pytest.mark.parametrize("wild", [math.nan, math.inf, -1e18, 1e18])
def test_wild_coordinates_find_no_way(wild):
    for index in range(6):
        ends = [*START, *GOAL]
        ends[index] = wild
        assert not plan_route(corridor(), ends[:3], ends[3:]).reached
        assert not walks_straight(corridor(), ends[:3], ends[3:])
