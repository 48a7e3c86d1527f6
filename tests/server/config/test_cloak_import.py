import json
import tomllib

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.cloak import Stab
from bkstealth.server.config.cloak_import import Import
from bkstealth.server.config.dump import to_toml
from bkstealth.server.config.load import load_config

RELEASE_1_0 = {
    "stealth.toml": {
        "attacking dispels invisibility": True,
        "default mob horizontal FoV": 100,
        "unaware stab multiplier": 2.0,
    },
    "items.toml": {
        "combat items": ["minecraft:iron_sword, 1.25, 3", "mod:club, 4, 1, false"],
        "custom protection attributes": ["minecraft:iron_boots, -4", "mod:hat,  2", "mod:x, lots"],
    },
    "mob.toml": {"mob detection rules": ["minecraft:zombie, d", "mod:owl, NA", "zombie, lk", "x"]},
    "sound.toml": {"sound cue list": ["*arrow, 9", "item.bow*, 4"], "shout cue radius": 20},
    "client.toml": {"enable stealth": False, "stealth x offset": 3},
}


def write_folder(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in files.items():
        lines = [
            f'#Range: > 0\r\n"{key}" = {json.dumps(value)}\r\n' for key, value in table.items()
        ]
        (folder / name).write_bytes(("\ufeff" + "".join(lines)).encode())
    return folder


@pytest.fixture
def imported(tmp_path):
    def imported(*paths):
        result = Import(paths)
        (tmp_path / "ours.toml").write_text(to_toml(result.table), "utf-8")
        return load_config(tmp_path / "ours.toml"), "\n".join(result.notes)

    return imported


def test_every_setting_arrives(tmp_path, imported):
    config, _ = imported(write_folder(tmp_path / "cloak", RELEASE_1_0))
    assert config.detection.horizontal_fov_degrees == 100
    assert config.awareness.unaware_multiplier == 2
    assert config.awareness.weapons == {"iron_sword": Stab(1.25, 3)}
    assert config.detection.armor_stealth == {"iron_boots": -4, "mod:hat": 2}
    assert (config.sound.cues, config.sound.shout_radius) == (("*arrow, 9",), 20)
    assert config.detection.traits["mod:owl"] == ("all_seeing", "nocturnal")
    assert config.detection.traits["zombie"] == ("lazy",), "the last duplicate wins"
    assert config.detection.traits["spider"] == (), "a mob left out of the list has no traits"


@pytest.mark.parametrize(
    "mention",
    [
        '"attacking dispels invisibility" has no meaning here',
        '"enable stealth" has no meaning here',
        '"stealth x offset" has no meaning here',
        "row 'mod:club, 4, 1, false' is left out",
        "row 'mod:x, lots' is left out",
        "row 'x' is left out",
        "row 'item.bow*, 4' is left out",
        "letter 'k' (klutzy) has no meaning here: it is on zombie",
    ],
)
def test_nothing_is_dropped_in_silence(tmp_path, imported, mention):
    assert mention in imported(write_folder(tmp_path / "cloak", RELEASE_1_0))[1]


def test_files_their_folder_and_the_modpack_give_the_same(tmp_path, imported):
    folder = write_folder(tmp_path / "my pack" / "config" / "cloakanddagger", RELEASE_1_0)
    write_folder(folder.parent, {"other-mod.toml": {"speed": 3}})
    expected = imported(*folder.iterdir())[0]
    for path in (folder, folder.parent, folder.parent.parent):
        assert imported(path)[0] == expected


def test_a_datapack_is_written_out(tmp_path, imported):
    folder = tmp_path / "pack" / "data" / "cloakanddagger" / "stab_stats"
    folder.mkdir(parents=True)
    (folder / "a.json").write_text('{"minecraft:bow": {"unaware": 1}}')
    assert imported(tmp_path / "pack")[0].awareness.weapons == {"bow": Stab(None, 1)}


def test_a_misspelt_key_is_pointed_out(tmp_path, imported):
    files = {"sound.toml": {"shout cue radius": 3, "sound cue lists": []}}
    assert "Did you mean 'sound cue list'?" in imported(write_folder(tmp_path / "c", files))[1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.toml": {"default mob vertical FoV": 400}}, 'a.toml: "default mob .* at most 360'),
        ({"a.toml": {"combat items": "none"}}, '"combat items": expected a list'),
        ({"a.toml": {"speed": 3}}, "none of Cloak and Dagger's settings"),
        ({"a.toml": {"shout cue radius": 1}, "b.toml": {"shout cue radius": 2}}, "sets this too"),
    ],
)
def test_bad_files_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        Import([write_folder(tmp_path / "cloak", files)])


def test_a_real_modpack(shared_data, imported):
    folder = shared_data / "cloak_configs" / "arcafirma"
    config, notes = imported(folder)
    detection = config.detection
    assert (detection.horizontal_fov_degrees, detection.vertical_fov_degrees) == (180, 80)
    assert set(detection.traits["spider"]) == {
        "cheliceric",
        "eyeless",
        "nocturnal",
        "quiet",
        "wary",
    }
    rows = tomllib.loads((folder / "sound.toml").read_text("utf-8"))["sound cue list"]
    assert list(config.sound.cues) == [row for row in rows if row != "item.crossbow*, 4"]
    for left_out in ("damage expose time", "luck stealth", "sound calculation cap", "(instant)"):
        assert left_out in notes
