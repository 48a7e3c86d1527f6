import tomllib
from pathlib import Path

import attrs

from bkstealth.server.config.dump import dump_config, reference_tables
from bkstealth.server.config.load import load_config, with_overrides
from bkstealth.server.config.root import Config


def reloaded(config, tmp_path):
    (tmp_path / "dump.toml").write_text(dump_config(config), "utf-8")
    return load_config(tmp_path / "dump.toml")


def test_loading_the_dump_changes_nothing(tmp_path):
    assert reloaded(Config(), tmp_path) == Config()


def test_a_changed_config_survives_its_dump(tmp_path):
    changes = {
        "mobs.mod:owl.health": 5,
        "awareness.weapons.mod:dirk.unaware": 3,
        "perception.tags.keen": ["mod:owl"],
        "perception.overrides": ["cow=none"],
        "detection.traits.zombie": [],
    }
    config = with_overrides(Config(), changes)
    assert reloaded(config, tmp_path) == config


def test_the_dump_has_every_key():
    dumped = tomllib.loads(dump_config(Config()))
    assert dumped.pop("include") == dumped.pop("datapacks") == []
    assert dumped == attrs.asdict(Config(), value_serializer=lambda _, __, v: _listed(v))


def _listed(value):
    return list(value) if isinstance(value, tuple) else value


def test_the_dump_tells_the_mods_values_from_ours():
    text = dump_config(Config())
    assert "[factor, 0 or more; BK's Stealth]\nkeen_factor = 2.0" in text
    assert "[factor, 0 or more; ours]\nplayer_factor = 1.0" in text


def test_the_reference_page_is_current():
    page = (Path(__file__).parents[3] / "docs" / "config.md").read_text("utf-8")
    assert page.endswith(reference_tables()), "Run: python tools/config_reference.py"
