import random

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.maps import load_map
from bkstealth.server.world.setup import SpawnPoint

HUT = """\
# A hut.
[legend]
# = cobblestone   # instead of the usual bricks
T = wall_torch
D = oak_door
f = oak_fence
_ = stone_slab
x = air
1 = spawn yaw=-90 team=red
2 = spawn

[layer 0] fill stone
[layers 1-2]
####...
#  #...
####...

# the furniture
[layer 1]
.x..ff.
.1.D.._
.......

[layer 2]
.......
..T...2
.......
[layer 4] fill air
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "hut.map").write_bytes(text.encode())
        return load_map("hut.map", tmp_path)

    return load


def test_layers_stack_and_overlay(load):
    terrain = load(HUT).terrain
    assert terrain.size == (7, 5, 3)
    cells = [(6, 0, 2), (0, 2, 1), (1, 1, 0), (1, 2, 0), (1, 1, 1)]
    expected = ["stone", "cobblestone", "air", "cobblestone", "air"]
    assert [terrain.block_at(*cell) for cell in cells] == expected


def test_blocks_fit_their_neighbours(load):
    terrain = load(HUT).terrain
    assert terrain.block_at(3, 1, 1) == "oak_door[facing=east,half=lower]"
    assert terrain.block_at(3, 2, 1) == "oak_door[facing=east,half=upper]"
    assert terrain.block_at(4, 1, 0) == "oak_fence[east=true,north=false,south=false,west=true]"
    assert terrain.block(2, 2, 1).properties["facing"] in ("north", "south")


def test_a_door_drawn_in_both_layers_is_one_door(load):
    terrain = load("D = oak_door\n[layers 0-1]\n#D#\n[layer 2]\n###").terrain
    assert [terrain.block_at(1, y, 0) for y in range(3)] == [
        "oak_door[half=lower]",
        "oak_door[half=upper]",
        "stone_bricks",
    ]


def test_spawns_stand_on_the_floor_and_face_the_centre_unless_told(load):
    assert load(HUT).spawns == (
        SpawnPoint((1.5, 1, 1.5), -90, "red"),
        SpawnPoint((6.5, 1.5, 1.5), 90),
    )


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\n\n    "),
        lambda text: text.replace(" = ", "=").replace("[layer", "[ Layer").rstrip(),
        lambda text: text.replace("oak_door", "Minecraft:OAK_DOOR").replace("1-2", "1 - 2"),
        lambda text: text.replace("oak_door", '"oak_door"'),
    ],
)
def test_files_as_people_save_them_read_the_same(load, retype):
    assert load(retype(HUT)) == load(HUT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("oak_fence", "oak_fense", "hut.map: line 6: .*Did you mean 'oak_fence'"),
        (".1.D.._", ".1.Q.._", "line 21: 'Q' in column 4 is not in the legend"),
        (".1.D.._", ".1.D._", "line 21: This row is 6 wide"),
        (".1.D.._\n", "", "line 19: This layer has 2 rows"),
        ("x = air", "T = air", "line 8: 'T' already has a meaning"),
        ("yaw=-90", "yaw=east", "line 9: A spawn takes"),
        ("[layer 2]", "[layer two]", "line 24: A heading is"),
        ("[layer 4]", "[layer 400]", "too big"),
        ("fill stone", "fill stone\n#######", "line 13: Expected a heading"),
        ("fill stone", "fill air", "has no floor under it"),
        (HUT, "", "Nothing is drawn"),
    ],
    ids=lambda value: value[:12],
)
def test_mistakes_name_their_line(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(HUT.replace(old, new))


def test_mangled_text_loads_or_is_refused(load):
    dice, refused = random.Random(0), 0
    for _ in range(600):
        letters = list(HUT)
        for _ in range(dice.randint(1, 3)):
            letters[dice.randrange(len(letters))] = dice.choice(["", *"#.[]=-\n 019DTf:,é\0"])
        try:
            load("".join(letters))
        except InputError:
            refused += 1
    assert 200 < refused < 600


def test_a_missing_map_says_what_there_is(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'warehouse'"):
        load_map("warehuose", tmp_path)
    with pytest.raises(InputError, match=r"keep\.schem: No such file"):
        load_map("keep.schem", tmp_path)
