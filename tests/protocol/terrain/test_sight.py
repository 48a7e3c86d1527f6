import math
import random

import pytest

from bkstealth.protocol.terrain.sight import clear_line, ray_hit
from bkstealth.protocol.terrain.terrain import Terrain
from support import naive_terrain as naive


def world(*blocks):
    terrain = Terrain((12, 4, 12))
    terrain.fill("stone", (0, 0, 0), (11, 0, 11))
    for block, cell in blocks:
        terrain.fill(block, cell, cell)
    return terrain


@pytest.mark.parametrize("size", [(27, 5, 19), (9, 5, 110)])
@pytest.mark.parametrize("seed", range(6))
def test_rays_match_exact_arithmetic(seed, size):
    dice = random.Random(seed)
    terrain = naive.random_world(seed, size, fills=20 + 25 * seed)
    boxes = naive.all_boxes(terrain)
    hits = 0
    for number in range(300):
        ends = [dice.uniform(-2, length + 2) for length in terrain.size * 2]
        if number % 2:  # on a coarse lattice, where rays graze faces, edges and corners
            ends = [round(at * 2) / 2 for at in ends]
        expected = naive.ray_hit(boxes, ends[:3], ends[3:])
        assert ray_hit(terrain.grid, *ends) == pytest.approx(expected, abs=1e-9), ends
        hits += expected < 1
    assert 10 < hits < 290


@pytest.mark.parametrize(
    ("block", "y", "clear"),
    [
        ("oak_fence", 2.4, False),
        ("oak_fence", 2.6, True),
        ("stone_slab", 1.4, False),
        ("stone_slab", 1.6, True),
        ("glass", 1.5, False),
        ("oak_leaves", 1.5, False),
        ("water", 1.5, True),
        ("cobweb", 1.5, True),
        ("tall_grass", 1.5, True),
    ],
)
def test_collision_shapes_decide(block, y, clear):
    assert clear_line(world((block, (5, 1, 5))).grid, 1, y, 5.5, 10, y, 5.5) == clear


def test_nothing_is_seen_through_a_diagonal_seam():
    grid = world(("stone", (4, 1, 5)), ("stone", (5, 1, 4))).grid
    for lean in (0.1, 0.3, 0.7, 1.0, 1.1):
        assert not clear_line(grid, 5 - 3 * lean, 1.5, 2, 5 + 3 * lean, 1.5, 8)


def test_touching_the_floor_is_not_hitting_it():
    grid = world().grid
    assert clear_line(grid, 1, 1, 1, 9, 1, 7)
    assert clear_line(grid, 1.1, 1, 1, 9, 2.3, 7)
    assert clear_line(grid, 9, 2.3, 7, 1.1, 1, 1)
    assert ray_hit(grid, 1, 3, 1, 1, -1, 1) == 0.5


@pytest.mark.parametrize("wild", [math.nan, math.inf, -math.inf, 1e300, -1e18, 1e12])
def test_wild_coordinates_give_an_answer(wild):
    grid = world().grid
    for index in range(6):
        ends = [1.0, 0.5, 1.0, 9.0, 2.0, 9.0]
        ends[index] = wild
        assert 0 <= ray_hit(grid, *ends) <= 1


def test_looking_finds_doors_and_open_gates_but_not_through_walls():
    terrain = world(("oak_fence_gate[open=true]", (5, 1, 5)), ("oak_door", (7, 1, 5)))
    assert terrain.outline_hit((5.5, 1.5, 2), (0, 0, 1), 4.5) == (5, 1, 5)
    assert terrain.outline_hit((5.5, 2.2, 2), (0, 0, 1), 4.5) is None
    assert terrain.outline_hit((7.5, 2.6, 2), (0, 0, 2), 4.5) == (7, 2, 5)
    assert terrain.outline_hit((7.5, 2.6, 1), (0, 0, 1), 4.5) is None
    terrain.fill("stone", (7, 2, 3), (7, 2, 3))
    assert terrain.outline_hit((7.5, 2.6, 2), (0, 0, 1), 4.5) == (7, 2, 3)
