import tomllib

import pytest
from typer.testing import CliRunner

from bkstealth.cli.main import app
from bkstealth.protocol.errors import InputError


def run(*arguments):
    return CliRunner().invoke(app, ["config", *map(str, arguments)], catch_exceptions=False)


def test_the_dump_passes_the_check(tmp_path):
    (tmp_path / "dump.toml").write_text(run("dump").stdout, "utf-8")
    assert "a valid config" in run("check", tmp_path / "dump.toml").stdout


def test_check_takes_scenarios_too(tmp_path):
    path = tmp_path / "s.toml"
    path.write_text("ticks = 5\nexpect = [{ tick = 5, event.type = 'hit' }]")
    assert "a valid scenario" in run("check", path).stdout
    path.write_text("ticks = 4\nexpect = [{ tick = 5, event.type = 'hit' }]")
    with pytest.raises(InputError, match=r"s.toml: expect\[1\]: tick 5 never comes"):
        run("check", path)


def test_import_prints_settings_and_notes_apart(tmp_path):
    (tmp_path / "sound.toml").write_text('"shout cue radius" = 9\n"sound calculation cap" = 100')
    result = run("import", tmp_path)
    assert tomllib.loads(result.stdout) == {"sound": {"shout_radius": 9}}
    assert "sound calculation cap" in result.stderr


def test_check_takes_a_datapack(tmp_path):
    tag = tmp_path / "pack/data/bkoverhaul/tags/entity_types/perception/keen.json"
    tag.parent.mkdir(parents=True)
    tag.write_text('{"values": ["cow"]}')
    assert "a valid datapack" in run("check", tmp_path / "pack").stdout
    with pytest.raises(InputError, match="this is a datapack"):
        run("dump", "--config", tmp_path / "pack")
    tag.write_text('{"values": ["cow",]}')
    with pytest.raises(InputError, match="Leave out the last comma"):
        run("check", tmp_path / "pack")


def test_import_prints_a_mobs_traits_on_one_line(tmp_path):
    (tmp_path / "mob.toml").write_text('"mob detection rules" = ["minecraft:zombie, dl"]')
    assert '\nzombie = ["deaf", "lazy"]\n' in run("import", tmp_path).stdout
