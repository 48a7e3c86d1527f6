"""Files are written here with nbtlib, and packed by plain loops, apart from our reader."""

import gzip
import io
import json
import random
import struct
import tracemalloc

import numpy as np
import pytest
from nbtlib import ByteArray, Compound, File, Int, List, LongArray, Short, String

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MIB
from bkstealth.protocol.terrain.blocks import BlockDefinition, block_names, split_block
from bkstealth.scenarios.maps import load_map
from bkstealth.scenarios.maps.plan import summary

FEW = ["minecraft:air", "minecraft:stone", "minecraft:oak_slab[type=top]", "mod:gear[axis=x]"]
MANY = ["minecraft:air", *(f"minecraft:{name}" for name in block_names()[1:300])]


def build(size, texts, seed=0):
    return np.random.default_rng(seed).integers(0, len(texts), size)


def in_file_order(numbers):
    return numbers.transpose(1, 2, 0).ravel().tolist()


def states(texts):
    entries = []
    for text in texts:
        name, properties = split_block(text)
        entries.append(Compound(Name=String(name)))
        if properties:
            entries[-1]["Properties"] = Compound({k: String(v) for k, v in properties.items()})
    return List[Compound](entries)


def sponge(numbers, texts, version=2):
    data = bytearray()
    for number in in_file_order(numbers):
        while number >= 128:
            data.append(number % 128 + 128)
            number //= 128
        data.append(number)
    palette = Compound({text: Int(number) for number, text in enumerate(texts)})
    packed = ByteArray(np.frombuffer(data, np.int8))
    root = dict(zip(("Width", "Height", "Length"), map(Short, numbers.shape), strict=True))
    root["Version"] = Int(version)
    if version == 2:
        return root | {"Palette": palette, "BlockData": packed}
    return {"Schematic": Compound(root | {"Blocks": Compound(Palette=palette, Data=packed)})}


def sponge_v3(numbers, texts):
    return sponge(numbers, texts, version=3)


def region(numbers, texts, position=(0, 0, 0), signs=(1, 1, 1)):
    bits = max(2, (len(texts) - 1).bit_length())
    stream = sum(number << bits * i for i, number in enumerate(in_file_order(numbers)))
    words = np.frombuffer(stream.to_bytes(-(-numbers.size * bits // 64) * 8, "little"), "<i8")
    return Compound(
        Position=Compound(zip("xyz", map(Int, position), strict=True)),
        Size=Compound(zip("xyz", map(Int, np.multiply(numbers.shape, signs)), strict=True)),
        BlockStatePalette=states(texts),
        BlockStates=LongArray(words),
    )


def litematic(numbers, texts):
    return {"Regions": Compound(main=region(numbers, texts, (5, -2, 7), (-1, 1, -1)))}


def structure(numbers, texts):
    blocks = [
        Compound(pos=List[Int](cell), state=Int(number))
        for cell, number in np.ndenumerate(numbers)
        if number
    ]
    size = List[Int](numbers.shape)
    return {"size": size, "palette": states(texts), "blocks": List[Compound](blocks)}


FORMATS = [sponge, sponge_v3, litematic, structure]


def nbt_bytes(root):
    file = io.BytesIO()
    File(root).write(file)
    return file.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(content, zipped=True, **options):
        content = content if isinstance(content, bytes) else nbt_bytes(content)
        (tmp_path / "my café.schem").write_bytes(gzip.compress(content, 1) if zipped else content)
        return load_map("my café.schem", tmp_path, **options)

    return load


def test_real_files_give_their_published_figures(shared_data):
    folder = shared_data / "maps"
    for expected in json.loads((folder / "expected.json").read_text()):
        loaded = load_map(expected["file"], folder)
        figures = summary(loaded)
        assert figures["size"] == expected["size"]
        assert figures["non_air"] == expected["non_air"]
        assert figures["emitters"] == expected["emitters_by_state"]
        assert figures["unknown_blocks"] == []
        for *cell, name in expected["sample_blocks"]:
            assert loaded.terrain.block(*cell).name == name


@pytest.mark.parametrize("texts", [FEW, MANY[:5], MANY], ids=["2 bits", "3 bits", "9 bits"])
@pytest.mark.parametrize("write", FORMATS)
def test_every_block_comes_back_where_it_was(load, write, texts):
    numbers = build((7, 4, 9), texts)
    terrain = load(write(numbers, texts)).terrain
    assert terrain.size == (7, 4, 9)
    for cell, number in np.ndenumerate(numbers):
        name, properties = split_block(texts[number])
        assert terrain.block(*cell).name == name
        assert properties.items() <= split_block(terrain.block_at(*cell))[1].items()


def test_an_uncompressed_file_reads_the_same(load):
    root = sponge(build((5, 5, 5), FEW), FEW)
    assert load(root, zipped=False).terrain == load(root).terrain


def test_regions_share_one_box_and_air_hides_nothing(load):
    regions = Compound(
        a=region(np.ones((2, 1, 2), int), ["air", "stone"], (0, 0, 0), (-1, 1, -1)),
        b=region(np.array([[[0]], [[0]], [[1]]]), ["air", "glass"], (0, 0, 0)),
        c=region(np.array([[[1], [0]]]), ["air", "torch"], (2, 3, -1), (1, -1, 1)),
    )
    terrain = load({"Regions": regions}).terrain
    assert terrain.size == (4, 4, 2)
    cells = [(0, 0, 0), (1, 0, 1), (2, 0, 1), (3, 0, 1), (3, 2, 0)]
    assert [terrain.block_at(*c) for c in cells] == ["stone", "stone", "air", "glass", "torch"]


def test_a_structure_with_several_palettes_uses_the_first(load):
    root = structure(np.ones((1, 1, 1), int), FEW)
    root["palettes"] = List[List[Compound]]([root.pop("palette"), states(["air", "glass"])])
    assert load(root).terrain.block_at(0, 0, 0) == "stone"


def test_unknown_blocks_are_solid_listed_once_and_definable(load):
    texts = ["mod:gear[axis=x]", "mod:gear[axis=y]", "minecraft:tuff_slab[type=top]", "short_grass"]
    root = sponge(np.arange(4).reshape(4, 1, 1), texts)
    loaded = load(root)
    assert loaded.unknown_blocks == ["mod:gear", "tuff_slab"]
    assert [loaded.terrain.block(x, 0, 0).full_cube for x in range(4)] == [True, True, True, False]
    defined = load(root, definitions={"Minecraft:Tuff_Slab": BlockDefinition("stone_slab")})
    assert defined.unknown_blocks == ["mod:gear"]
    assert defined.terrain.block(2, 0, 0).boxes == ((0, 0.5, 0, 1, 1, 1),)


@pytest.mark.parametrize("write", FORMATS)
def test_a_file_cut_anywhere_is_refused(load, write):
    content = nbt_bytes(write(build((2, 2, 2), FEW), FEW))
    for whole, zipped in ((content, True), (gzip.compress(content), False)):
        for length in range(2, len(whole), 7):
            with pytest.raises(InputError, match=r"café\.schem: It is cut short"):
                load(whole[:length], zipped)


def named(tag, payload):
    return b"\x0a\0\0" + bytes([tag]) + b"\0\1x" + payload


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<html>", "not NBT"),
        ({"Data": Compound()}, "not a Sponge schematic"),
        ({"Width": Short(1), "Materials": String("Alpha")}, "MCEdit"),
        (dict.fromkeys(("Width", "Height", "Length"), Short(-1)), "65535 x 65535 x 65535"),
        (sponge(np.array([[[9]]]), FEW), "not in its palette"),
        (sponge(np.zeros((2, 2, 2), int), FEW) | {"Width": Short(1)}, "does not match its size"),
        (named(7, struct.pack(">i", 2**31 - 1)), "inflates past the limit"),
        (named(9, b"\x0a" + struct.pack(">i", 2**31 - 1)), "NBT tags"),
        (named(9, b"\x09\0\0\0\1" * 500), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_small_file_that_inflates_hugely_is_never_held_in_memory(load):
    root = sponge(np.zeros((1, 1, 1), int), FEW)
    del root["BlockData"]
    head = nbt_bytes(root)[:-1] + b"\x07\0\x09BlockData" + struct.pack(">i", 64 * MIB)
    bomb = gzip.compress(head) + gzip.compress(bytes(MIB)) * 64 + gzip.compress(b"\0")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="does not match its size"):
            load(bomb, zipped=False)
        assert tracemalloc.get_traced_memory()[1] < 8 * MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("write", FORMATS)
def test_mangled_files_load_or_are_refused(load, write):
    dice = random.Random(write.__name__)
    content = nbt_bytes(write(build((3, 2, 3), FEW), FEW))
    refused = 0
    for _ in range(400):
        mangled = bytearray(content)
        for _ in range(dice.randint(1, 3)):
            byte = dice.choice([0, 255, 128, dice.randrange(13), dice.randrange(256)])
            mangled[dice.randrange(len(mangled))] = byte
        try:
            load(bytes(mangled))
        except InputError:
            refused += 1
    assert 100 < refused < 400


def test_a_structures_entries_may_differ_in_order_and_hold_more(load):
    # Enough entries to span several of the reader's buffers.
    numbers = build((20, 12, 20), FEW)
    root = structure(numbers, FEW)
    expected = load(root).terrain.cells.copy()
    for index, entry in enumerate(root["blocks"]):
        if index % 700 > 400:
            entry["pos"] = entry.pop("pos")
        if index % 97 == 0:
            entry["nbt"] = Compound(id=String("minecraft:chest"))
    assert (load(root).terrain.cells == expected).all()
    assert (load(sponge(numbers, FEW)).terrain.cells != 0).sum() == np.count_nonzero(expected)


@pytest.mark.parametrize("extra", [{}, {"nbt": Compound()}])
@pytest.mark.parametrize(
    ("pos", "state", "message"),
    [
        ((0, -1, 0), 1, "outside its size"),
        ((0, 0, 65536), 1, "outside its size"),
        ((0, 0, 0), 65537, "not in its palette"),
    ],
)
def test_a_structures_numbers_never_wrap_round(load, pos, state, message, extra):
    root = structure(np.ones((1, 1, 1), int), FEW)
    root["blocks"] = List[Compound]([Compound(pos=List[Int](pos), state=Int(state), **extra)])
    with pytest.raises(InputError, match=message):
        load(root)


@pytest.mark.parametrize(("length", "message"), [(2, "than its size holds"), (2**30, "the limit")])
def test_a_structure_that_lists_too_much_is_refused_unread(load, length, message):
    head = nbt_bytes({"size": List[Int]([1, 1, 1])})[:-1]
    with pytest.raises(InputError, match=message):
        load(head + b"\x09\0\x06blocks\x0a" + struct.pack(">i", length))
