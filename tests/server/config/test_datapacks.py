import json
import zipfile

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.cloak import Stab
from bkstealth.server.config.load import load_config

KEEN = "data/bkoverhaul/tags/entity_types/perception/keen.json"


def tag(path):
    return f"data/pack/tags/entity_types/{path}.json"


def values(*entries, **more):
    return {"values": list(entries), **more}


def encoded(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def write_pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, encoded(content))
        return
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(encoded(content))


@pytest.fixture(params=["", ".zip"], ids=["folder", "zip"])
def load(request, tmp_path):
    def load(*packs, config=""):
        names = [f"paquet é {number}{request.param}" for number in range(len(packs))]
        for name, files in zip(names, packs, strict=True):
            write_pack(tmp_path / name, files)
        (tmp_path / "config.toml").write_text(f"datapacks = {names}\n{config}", "utf-8")
        return load_config(tmp_path / "config.toml")

    return load


def keen(config):
    return set(config.perception.tags.get("keen", ()))


def test_packs_join_in_order_and_replace_discards_lower_ones(load):
    packs = [values("zombie"), values("husk", replace=True), values("mod:owl", replace=False)]
    assert keen(load(*({KEEN: pack} for pack in packs))) == {"husk", "mod:owl"}


def test_nested_tags_are_resolved_after_merging(load):
    low = {KEEN: values("#pack:birds", "#minecraft:skeletons"), tag("birds"): values("parrot")}
    high = {"data/pack/tags/entity_type/birds.json": values("chicken", replace=True)}
    assert keen(load(low, high)) == {"chicken", "skeleton", "stray", "wither_skeleton"}


def test_missing_optional_entries_are_skipped(load):
    optional = [{"id": name, "required": False} for name in ("#mod:absent", "breeze", "cow")]
    assert keen(load({KEEN: values(*optional)})) == {"cow"}


def test_forges_remove_list(load):
    pack = {KEEN: values("#skeletons", remove=["stray"])}
    assert keen(load(pack)) == {"skeleton", "wither_skeleton"}


def test_an_untidy_tag_file_reads_as_a_clean_one(load):
    text = '\ufeff{\r\n"_comment": "hi",\r\n"values": ["Minecraft:Zombie", "MOD:Owl"]\r\n}\r\n'
    assert keen(load({KEEN.replace("keen", "Keen"): text.encode()})) == {"zombie", "mod:owl"}


def test_tags_join_the_configs_own(load):
    config = load({KEEN: values("husk")}, config="perception.tags.keen = ['cow']")
    assert keen(config) == {"cow", "husk"}


def test_loading_again_reads_the_pack_again(load):
    assert keen(load({KEEN: values("husk")})) == {"husk"}
    assert keen(load({KEEN: values("cow")})) == {"cow"}


def test_trait_tags_add_traits(load, caplog):
    folder = "data/cloakanddagger/tags/entity_types"
    names = ("ignore_fov", "ignore_sound", "skip_search", "ignore_lights")
    config = load({f"{folder}/{name}.json": values("zombie") for name in names})
    assert config.detection.extra_traits == {"zombie": ("all_seeing", "deaf")}
    assert "#cloakanddagger:skip_search has no meaning here" in caplog.text
    assert "Did you mean 'cloakanddagger:ignore_light'?" in caplog.text


def test_stab_stats_go_by_config_then_item_then_tag(load, caplog):
    stats = {
        "minecraft:iron_sword": {"unaware": 3},
        "#minecraft:swords": {"distracted": 1.25, "unaware": 2},
        "#dagger": {"distracted": 2, "defend": 0.8},
        "#whip": {"unaware": 9},
    }
    pack = {
        "data/any/stab_stats/weapons.json": stats,
        "data/cloakanddagger/tags/items/dagger.json": values("mod:dirk"),
    }
    weapons = load(pack, config="awareness.weapons.stone_sword.unaware = 7").awareness.weapons
    assert weapons["diamond_sword"] == Stab(1.25, 2)
    assert weapons["iron_sword"] == Stab(None, 3)
    assert weapons["stone_sword"] == Stab(None, 7)
    assert weapons["mod:dirk"] == Stab(2, None)
    assert "the key 'defend', the undefined tag #cloakanddagger:whip" in caplog.text


def test_attributizer_files_set_armor_stealth(load, caplog):
    def modifier(modify, attribute="footwork:stealth", operation="ADDITION"):
        return {"attribute": attribute, "operation": operation, "modify": modify}

    armor = {
        "minecraft:iron_helmet": [modifier("-3.5"), modifier(1), modifier(2, "generic.luck")],
        "mod:hood": [modifier(0.5, operation="MULTIPLY_BASE")],
    }
    config = load({"data/cloakanddagger/attributizer/armor/minecraft.json": armor})
    assert config.detection.armor_stealth == {"iron_helmet": -2.5}
    assert "the attribute generic.luck, the operation MULTIPLY_BASE" in caplog.text


@pytest.mark.parametrize("slip", [("entity_types", "entities"), ("bkoverhaul", "bkstealth")])
def test_a_pack_with_nothing_for_us_gets_a_note(load, caplog, slip):
    assert keen(load({KEEN.replace(*slip): values("cow")})) == set()
    assert "nothing in it is used" in caplog.text


def test_minecrafts_own_tags_can_be_nested(load, caplog):
    assert keen(load({KEEN: values("#minecraft:frog_food")})) == {"slime", "magma_cube"}
    assert not caplog.text


def test_an_unrelated_broken_tag_does_not_matter(load):
    assert keen(load({KEEN: values("cow"), tag("other"): b"{"})) == {"cow"}


def test_shared_tags_are_resolved_once(load):
    ladder = {
        tag(f"{side}{depth}"): values(f"#pack:a{depth + 1}", f"#pack:b{depth + 1}")
        for depth in range(50)
        for side in "ab"
    }
    ends = {KEEN: values("#pack:a0"), tag("a50"): values("cow"), tag("b50"): values("pig")}
    assert keen(load(ladder | ends)) == {"cow", "pig"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({KEEN: values("zombi")}, "keen.json: .* no mob 'zombi'. Did you mean 'zombie'"),
        ({KEEN: values("#mod:absent")}, "keen.json: no datapack defines the tag #mod:absent"),
        ({KEEN: {"value": []}}, "keen.json: value: unknown key .* 'values'"),
        ({KEEN: values(3)}, r"keen.json: values\[1\]: expected text in quotes or a table"),
        ({KEEN: b'{"values": ["zom'}, "keen.json: not valid JSON"),
        ({KEEN: b"[" * 100_000}, "keen.json: nested too deeply"),
        (
            {KEEN: values("#pack:a"), tag("a"): values("#pack:b"), tag("b"): values("#pack:a")},
            "b.json: tags form a cycle: #pack:a -> #pack:b -> #pack:a",
        ),
        (
            {KEEN: values("#pack:0")} | {tag(n): values(f"#pack:{n + 1}") for n in range(99)},
            "tags nest deeper than the limit of 64",
        ),
        (
            {"data/a/stab_stats/b.json": {"bow": {"unaware": -1}}},
            "b.json: bow: unaware: expected at least 0",
        ),
        ({"readme.txt": b""}, "not a datapack"),
    ],
)
def test_bad_packs_are_refused_with_the_cause(load, files, message):
    with pytest.raises(InputError, match=message):
        load(files)


def load_path(tmp_path, name):
    (tmp_path / "config.toml").write_text(f"datapacks = ['{name}']")
    return load_config(tmp_path / "config.toml")


def test_a_zip_of_the_packs_folder_works(tmp_path):
    write_pack(tmp_path / "p.zip", {f"pack/{KEEN}": values("cow"), f"__MACOSX/{KEEN}": b"\0"})
    assert keen(load_path(tmp_path, "p.zip")) == {"cow"}


def test_a_folder_of_packs_is_read_in_name_order(tmp_path):
    write_pack(tmp_path / "datapacks" / "b", {KEEN: values("pig", replace=True)})
    write_pack(tmp_path / "datapacks" / "a.zip", {KEEN: values("cow")})
    assert keen(load_path(tmp_path, "datapacks")) == {"pig"}


def test_a_zip_that_inflates_hugely_is_refused(tmp_path):
    write_pack(tmp_path / "p.zip", {KEEN: b" " * (64 * 2**20 + 1)})
    with pytest.raises(InputError, match=r"p\.zip: .* limit of 64 MiB"):
        load_path(tmp_path, "p.zip")


def test_a_truncated_zip_is_refused(tmp_path):
    write_pack(tmp_path / "p.zip", {KEEN: values("cow")})
    (tmp_path / "p.zip").write_bytes((tmp_path / "p.zip").read_bytes()[:-30])
    with pytest.raises(InputError, match=r"p\.zip: not a readable zip"):
        load_path(tmp_path, "p.zip")


def test_a_missing_pack_names_the_config(tmp_path):
    with pytest.raises(InputError, match=r"config\.toml: datapacks: there is no .*gone"):
        load_path(tmp_path, "gone")
