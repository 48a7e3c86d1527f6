import random

import pytest
from numpy.testing import assert_array_equal

from bkstealth.protocol.terrain.light import darkening_at
from bkstealth.protocol.terrain.terrain import Terrain
from support import naive_terrain as naive


@pytest.mark.parametrize("seed", range(6))
def test_light_matches_a_naive_flood(seed):
    terrain = naive.random_world(seed, (13, 7, 10), fills=150, longest=9)
    assert_array_equal(terrain.grid.light, naive.light(terrain))


@pytest.mark.parametrize("seed", range(4))
def test_edits_leave_the_same_light_and_strips_as_starting_afresh(seed):
    dice = random.Random(seed)
    terrain = naive.random_world(seed, (45, 50, 41), fills=200, longest=45)
    terrain.fill(["stone", "oak_slab"][seed % 2], (0, 44, 0), (44, 44, 40))
    assert terrain.grid.light.any()
    if seed >= 2:
        terrain.reserve_memory()
    for turn in range(60):
        if turn % 3:
            naive.random_fill(terrain, dice, longest=30)
        else:
            hole = (dice.randrange(45), 44, dice.randrange(41))
            terrain.set_blocks([(hole, dice.choice(["air", "water", "glass"]))])
        afresh = Terrain.from_bytes(terrain.to_bytes())
        assert_array_equal(terrain.grid.light, afresh.grid.light)
        assert_array_equal(terrain.grid.strips, afresh.grid.strips)


def test_a_torch_fades_by_one_a_block():
    terrain = Terrain((20, 3, 3))
    terrain.fill("stone", (0, 2, 0), (19, 2, 2))
    terrain.fill("torch", (0, 0, 0), (0, 0, 0))
    assert [terrain.light_at(x, 0, 0, 0) for x in (0, 1, 13, 14)] == [14, 13, 1, 0]
    assert terrain.light_at(2, 1, 2, 0) == 9


@pytest.mark.parametrize(
    ("roof", "level"),
    [("glass", 15), ("oak_leaves", 12), ("tinted_glass", 0), ("oak_slab", 0), ("oak_stairs", 0)],
)
def test_what_a_roof_lets_through(roof, level):
    terrain = Terrain((3, 4, 3))
    terrain.fill(roof, (0, 2, 0), (2, 2, 2))
    assert terrain.light_at(1, 0, 1, 0) == level


def test_the_night_sky_gives_four():
    terrain = Terrain((1, 1, 1))
    assert {terrain.light_at(x, y, 0, darkening_at(18_000)) for x in (-5, 0) for y in (0, 9)} == {4}


def test_darkening_through_the_day():
    ticks = (0, 6000, 12_039, 12_542, 13_671, 22_329, 23_461, 23_961, 42_000)
    assert [darkening_at(tick) for tick in ticks] == [0, 0, 0, 4, 11, 11, 3, 0, 11]
