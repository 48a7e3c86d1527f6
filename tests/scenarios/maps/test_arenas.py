import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain.routes import plan_route
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.scenarios.maps import builtin_maps, load_map

FAIR = ["warehouse", "generated:1:24", "generated:2:64", *(f"generated:{n}" for n in range(12))]


@pytest.mark.parametrize("name", FAIR)
def test_arenas_are_fair_and_start_the_sides_apart(name):
    loaded = load_map(name)
    terrain = loaded.terrain
    names = np.array([block.name for block in terrain.blocks])[terrain.cells]
    assert_array_equal(names, names[::-1, :, ::-1])
    assert_array_equal(terrain.grid.light, terrain.grid.light[::-1, :, ::-1])

    red, blue = ([s.pos for s in loaded.spawns if s.team == team] for team in ("red", "blue"))
    assert [(terrain.size[0] - x, y, terrain.size[2] - z) for x, y, z in red] == blue
    for one, other in itertools.product(red, blue):
        eyes = np.add([one, other], (0, 1.62, 0))
        assert not clear_line(terrain.grid, *eyes.ravel())

    floor = [pos for pos in terrain.standable().tolist() if pos[1] == 1]
    levels = [terrain.light_at(*map(int, pos), 11) for pos in floor]
    assert min(levels) <= 4 and max(levels) >= 12
    assert all(plan_route(terrain, red[0], pos).reached for pos in [*floor[::9], *blue])


def test_the_seed_alone_decides_a_generated_arena():
    assert load_map("generated:7") == load_map("Generated: 7")
    assert len({load_map(f"generated:{seed}").terrain.digest() for seed in range(20)}) == 20


@pytest.mark.parametrize("name", ["generated:x", "generated:1:8", "generated:1:9999"])
def test_bad_generator_options_are_refused(name):
    with pytest.raises(InputError, match="generated:SEED"):
        load_map(name)


@pytest.mark.parametrize("name", builtin_maps())
def test_built_in_maps_know_all_their_blocks(name):
    assert load_map(name).unknown_blocks == []


def test_players_without_a_team_start_in_the_warehouse_out_of_each_others_sight():
    loaded = load_map("warehouse")
    places = [spawn.pos for spawn in loaded.spawns if spawn.team is None]
    assert len(places) == 4
    for pair in itertools.combinations(places, 2):
        assert not clear_line(loaded.terrain.grid, *np.add(pair, (0, 1.62, 0)).ravel())
