import json

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain.blocks import (
    BlockDefinition,
    block_names,
    check_block,
    check_definitions,
    resolve_block,
)


def test_default_states_match_the_reference_table(shared_data):
    rows = json.loads((shared_data / "blocks.json").read_text())["rows"]
    assert block_names() == [row[0] for row in rows]
    for name, _, _, emission, opacity, top, full_cube in rows:
        block = resolve_block(name)
        # The reference's lichen has no faces, a state that no real map holds.
        emission = 7 if name == "glow_lichen" else emission
        got = (block.emission, block.opacity, block.top, block.full_cube)
        assert got == (emission, opacity, top, full_cube), name


@pytest.mark.parametrize(
    ("text", "emission"),
    [
        ("furnace", 0),
        ("furnace[lit=true]", 13),
        ("redstone_lamp[lit=true]", 15),
        ("deepslate_redstone_ore[lit=true]", 9),
        ("redstone_torch[lit=false]", 0),
        ("campfire[lit=false]", 0),
        ("soul_campfire", 10),
        ("red_candle[candles=3,lit=true]", 9),
        ("candle[candles=4]", 0),
        ("cave_vines[berries=true]", 14),
        ("light[level=4]", 4),
    ],
)
def test_emission_follows_the_state(text, emission):
    assert resolve_block(text).emission == emission


def test_shape_and_opacity_follow_the_state():
    assert resolve_block("stone_slab[type=top]").boxes == ((0, 0.5, 0, 1, 1, 1),)
    assert resolve_block("stone_slab[type=double]").opacity == 15
    assert resolve_block("stone_slab[waterlogged=true]").opacity == 1
    assert resolve_block("oak_fence_gate[open=true]").boxes == ()
    assert resolve_block("ladder[facing=north]").boxes == ((0, 0, 13 / 16, 1, 1, 1),)


@pytest.mark.parametrize(
    ("spelling", "canonical"),
    [
        (" Minecraft:Stone_Slab[ waterlogged=false , TYPE = Top ] ", "stone_slab[type=top]"),
        ("stone[]", "stone"),
        ("short_grass", "grass"),
        ("minecraft:grass_path", "dirt_path"),
        ("cave_air", "air"),
        ("cauldron[level=0]", "cauldron"),
        (
            "cobblestone_wall[north=true]",
            "cobblestone_wall[east=none,north=low,south=none,west=none]",
        ),
    ],
)
def test_spellings_of_one_block_agree(spelling, canonical):
    assert resolve_block(spelling).text == canonical


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stoen", "Did you mean 'stone'"),
        ("stone_slab[half=top]", "It has: type, waterlogged"),
        ("stone_slab[type=up]", "It can be: top, bottom, double"),
        ("stone[", "is not a block like"),
        ("", "is not a block like"),
    ],
)
def test_typos_are_named(text, message):
    with pytest.raises(InputError, match=message):
        check_block(text)


def test_a_modded_block_is_solid_until_defined():
    assert resolve_block("mod:ledge[type=top]").full_cube
    defined = resolve_block("mod:ledge[type=top,glow=yes]", BlockDefinition("oak_slab", light=9))
    assert (defined.boxes, defined.emission) == (((0, 0.5, 0, 1, 1, 1),), 9)


@pytest.mark.parametrize(
    "definitions",
    [
        {"stone": BlockDefinition("glass")},
        {"mod:a": BlockDefinition("glas")},
        {"mod:a": BlockDefinition("mod:b")},
        {"mod:a": BlockDefinition(light=16)},
        {"mod:a[lit=true]": BlockDefinition()},
    ],
)
def test_senseless_definitions_are_refused(definitions):
    with pytest.raises(InputError):
        check_definitions(definitions)
