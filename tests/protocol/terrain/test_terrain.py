import json
import pickle
import random

import msgpack
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import KIB, MAX_PALETTE_STATES
from bkstealth.protocol.terrain.blocks import SIDES, BlockDefinition
from bkstealth.protocol.terrain.chunks import Assembler, chunk_messages
from bkstealth.protocol.terrain.palette import Palette
from bkstealth.protocol.terrain.terrain import Terrain
from support import naive_terrain as naive


def joined_sides(terrain, *cell):
    properties = terrain.block(*cell).properties
    return {side for side in SIDES if properties[side] not in ("false", "none")}


def assemble(messages):
    assembler = Assembler()
    *earlier, last = [assembler.add(message) for message in messages]
    assert not any(earlier)
    return last


def test_fill_takes_corners_in_any_order_and_reports_what_changed():
    terrain = Terrain((4, 4, 4))
    terrain.fill("glass", (1, 1, 1), (1, 1, 1))
    assert terrain.fill("stone", (2, 1, 1), (1, 1, 1)).replaced() == {
        (1, 1, 1): "glass",
        (2, 1, 1): "air",
    }
    assert terrain.fill("stone", (0, 0, 0), (3, 3, 3)).count == 62
    assert terrain.block_at(-1, 0, 0) == "air"


@pytest.mark.parametrize(
    ("block", "corner", "message"),
    [
        ("stone", (4, 0, 0), "outside the world"),
        ("stone", (0, -1, 0), "outside the world"),
        ("stoen", (0, 0, 0), "Did you mean 'stone'"),
        ("oak_door", (0, 2, 0), "no room above"),
    ],
)
def test_a_bad_fill_changes_nothing(block, corner, message):
    terrain = Terrain((4, 3, 4))
    with pytest.raises(InputError, match=message):
        terrain.fill(block, (0, 0, 0), corner)
    assert terrain.palette == ["air"]


@pytest.mark.parametrize("size", [(0, 1, 1), (1025, 1, 1), (1, 385, 1), (1024, 129, 1024)])
def test_sizes_past_the_limits_are_refused(size):
    with pytest.raises(InputError, match="A map of"):
        Terrain(size)


def test_fences_join_what_is_there_and_what_comes_later():
    terrain = Terrain((5, 2, 5))
    terrain.fill("oak_fence", (1, 0, 2), (2, 0, 2))
    assert joined_sides(terrain, 2, 0, 2) == {"west"}
    terrain.fill("stone", (3, 0, 2), (3, 0, 2))
    terrain.fill("oak_fence_gate[facing=east]", (2, 0, 1), (2, 0, 1))
    terrain.fill("glass_pane", (2, 0, 3), (2, 0, 3))
    assert joined_sides(terrain, 2, 0, 2) == {"west", "east", "north"}
    terrain.fill("air", (1, 0, 2), (1, 0, 2))
    assert joined_sides(terrain, 2, 0, 2) == {"east", "north"}
    terrain.fill("cobblestone_wall", (3, 0, 3), (3, 0, 3))
    assert joined_sides(terrain, 3, 0, 3) == {"north", "west"}


def test_sides_that_are_spelt_out_are_kept():
    terrain = Terrain((3, 1, 3))
    terrain.fill("oak_fence[north=true]", (0, 0, 1), (2, 0, 1))
    assert joined_sides(terrain, 1, 0, 1) == {"north"}


@pytest.mark.parametrize("top", [0, 1])
def test_a_door_comes_whole_and_opens_whole(top):
    terrain = Terrain((1, 3, 1))
    terrain.fill("oak_door", (0, 0, 0), (0, top, 0))
    shut = terrain.digest()
    assert terrain.toggled(0, 1, 0) == [
        ((0, 0, 0), "oak_door[half=lower,open=true]"),
        ((0, 1, 0), "oak_door[half=upper,open=true]"),
    ]
    terrain.set_blocks(terrain.toggled(0, 1, 0))
    assert terrain.digest() != shut
    terrain.set_blocks(terrain.toggled(0, 0, 0))
    assert terrain.digest() == shut


def test_iron_doors_and_plain_blocks_do_not_toggle():
    terrain = Terrain((1, 3, 1))
    terrain.fill("iron_door", (0, 0, 0), (0, 0, 0))
    assert terrain.toggled(0, 0, 0) == terrain.toggled(0, 2, 0) == []


def test_the_digest_follows_the_blocks_and_not_their_history():
    dice, terrain = random.Random(1), Terrain((9, 5, 7))
    seen = {terrain.digest()}
    for _ in range(40):
        if naive.random_fill(terrain, dice, naive.ASSORTED[7:]).count:
            assert terrain.digest() not in seen
        seen.add(terrain.digest())
    rebuilt = Terrain(terrain.size)
    rebuilt.set_blocks((cell, terrain.block_at(*cell)) for cell in np.ndindex(terrain.size))
    assert rebuilt.digest() == terrain.digest()


@pytest.mark.parametrize("size", [(40, 8, 40), (200, 32, 200)], ids=["outright", "by the page"])
def test_copies_go_their_own_ways(size):
    original = Terrain(size)
    original.fill("stone", (0, 6, 0), (size[0] - 1, 6, size[2] - 1))
    first = original.copy()
    first.fill("torch", (20, 1, 20), (20, 1, 20))
    second = first.copy()
    second.fill("glowstone", (39, 1, 20), (39, 1, 20))
    original.fill("soul_torch", (0, 1, 0), (0, 1, 0))
    levels = [
        [terrain.light_at(*cell) for cell in ((10, 1, 20), (39, 1, 20), (0, 1, 0))]
        for terrain in (original, first, second)
    ]
    assert levels == [[0, 0, 10], [4, 0, 0], [4, 15, 0]]
    assert [each.block_at(20, 1, 20) for each in (original, second)] == ["air", "torch"]
    assert "glowstone" not in first.palette


@pytest.mark.parametrize("seed", range(3))
def test_standable_places_are_those_where_a_player_rests(seed):
    dry = [block for block in naive.ASSORTED if block != "water"]
    terrain = naive.random_world(seed, (8, 7, 8), fills=60, blocks=dry)
    assert len(terrain.standable())
    terrain.fill("stone", (2, 1, 2), (5, 1, 5))
    boxes = naive.all_boxes(terrain)
    resting = {
        pos
        for x, y, z in np.ndindex(terrain.size)
        for box in terrain.block(x, y, z).boxes
        if box[4] <= 1
        and terrain.contains(*(pos := (x + 0.5, y + box[4], z + 0.5)))
        and not naive.overlaps(boxes, pos)
        and naive.overlaps(np.array([np.add(box, (x, y, z) * 2)]), np.subtract(pos, (0, 0.01, 0)))
    }
    assert set(map(tuple, terrain.standable().tolist())) == resting


def test_nobody_is_put_down_in_water_or_fire():
    terrain = Terrain((3, 4, 1))
    terrain.fill("stone", (0, 0, 0), (2, 0, 0))
    terrain.set_blocks([((0, 1, 0), "water"), ((1, 1, 0), "lava")])
    assert terrain.standable().tolist() == [[2.5, 1, 0.5]]


@pytest.mark.parametrize(
    "carry",
    [
        lambda terrain: Terrain.from_bytes(terrain.to_bytes()),
        lambda terrain: pickle.loads(pickle.dumps(terrain)),
        lambda terrain: assemble(json.loads(json.dumps(list(chunk_messages(terrain, {}))))),
    ],
    ids=["bytes", "pickle", "chunks"],
)
def test_blocks_and_definitions_survive_a_journey(carry):
    definitions = {"mod:lamp": BlockDefinition("glass", 12), "mod:later": BlockDefinition("torch")}
    terrain = Terrain((60, 30, 50), definitions)
    dice = random.Random(2)
    for _ in range(200):
        naive.random_fill(terrain, dice, [*naive.ASSORTED, "mod:lamp", "mod:odd[a=b]"], 20)
    arrived = carry(terrain)
    assert arrived == terrain
    assert_array_equal(arrived.grid.light, terrain.grid.light)
    arrived.fill("mod:later", (0, 0, 0), (0, 0, 0))
    assert arrived.block(0, 0, 0).emission == 14


def test_damaged_bytes_are_refused():
    data = naive.random_world(0, (8, 8, 8), fills=20).to_bytes()
    version, _, *rest = msgpack.unpackb(data)
    for damaged in (b"", data[:-9], msgpack.packb([version, [9, 9, 9], *rest])):
        with pytest.raises(InputError, match="damaged"):
            Terrain.from_bytes(damaged)


def test_chunks_follow_changes_made_while_they_stream():
    terrain, overrides = Terrain((4, 256, 256)), {}
    stream = chunk_messages(terrain, lambda: overrides)
    messages = [next(stream) for _ in range(3)]
    terrain.set_blocks([((3, 0, 0), "glass"), ((3, 1, 1), "oak_trapdoor[open=true]")])
    overrides[3, 1, 1] = "oak_trapdoor"
    arrived = assemble([*messages, *stream])
    assert [arrived.block_at(3, 0, 0), arrived.block_at(3, 1, 1)] == ["glass", "oak_trapdoor"]


def test_the_worst_chunks_are_small():
    palette = Palette()
    for number in range(1, 2000):
        palette.index(f"mod:{'n' * 55}{number}[{'p' * 180}=1]")
    cells = np.random.default_rng(0).integers(0, 2000, (64, 32, 64), np.uint16)
    messages = chunk_messages(Terrain.from_cells(cells, palette), {})
    assert max(len(json.dumps(message)) for message in messages) < 200 * KIB


def test_the_palette_has_a_limit():
    terrain = Terrain((1, 1, 1))
    with pytest.raises(InputError, match="kinds of block"):
        terrain.set_blocks(((0, 0, 0), f"mod:b{n}") for n in range(MAX_PALETTE_STATES))
    assert terrain.block_at(0, 0, 0) == "air"
