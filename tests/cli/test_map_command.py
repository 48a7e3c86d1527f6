import json
import re
from pathlib import Path

import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

from bkstealth.cli.main import app
from bkstealth.protocol.errors import InputError

ROOM = """\
T = torch
g = mod:gear
1 = spawn
[layer 0] fill stone
[layers 1-2]
#....g
[layer 1]
.T..1.
[layer 3] fill stone
"""


@pytest.fixture
def show(tmp_path):
    def show(*options, text=ROOM, name="$room$ [b].map"):
        (tmp_path / name).write_text(text)
        arguments = ["map", str(tmp_path / name), *map(str, options)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return show


def test_json_has_the_figures_and_notes_stay_out_of_it(show, caplog):
    result = show("--json")
    figures = json.loads(result.stdout)
    assert (figures["size"], figures["non_air"], figures["emitters"]) == ([6, 4, 1], 17, 1)
    assert caplog.text.count("mod:gear") == 1


def test_without_colour_the_floor_shows_its_light(show):
    lines = show().stdout.splitlines()
    assert lines[0].startswith("$room$ [b].map: 6 x 4 x 1")
    assert lines[2:4] == [" z\\x 0         5", "   0 ##* d c @ ##"]


def test_time_decides_the_sky(show):
    yard = "[layer 0]\n##\n[layer 2] fill air"
    assert " 0 4 4 \n" in show(text=yard).stdout
    assert " 0 f f \n" in show("--time", "noon", text=yard).stdout


def test_png_is_written(show, tmp_path):
    show("--png", tmp_path / "room.png")
    assert imread(tmp_path / "room.png").shape[1] > 600


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--y", 9], "above the map"),
        (["--time", "tea"], "--time is"),
        (["--png", "."], "directory"),
    ],
)
def test_bad_options_are_refused(show, options, message):
    with pytest.raises(InputError, match=message):
        show(*options)


def test_the_manuals_example_is_a_map(show):
    manual = (Path(__file__).parents[2] / "docs" / "maps.md").read_text(encoding="utf-8")
    example = re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1]
    assert len(json.loads(show("--json", text=example).stdout)["spawns"]) == 2


def test_a_scenario_is_shown_with_its_fixed_light_and_players(show):
    scenario = 'world.light = 3\nplayer = [{ name = "a", pos = [1.5, 1, 0.5] }]'
    lines = show(text=scenario, name="s.toml").stdout.splitlines()
    assert "fixed at 3" in lines[1]
    assert lines[3].startswith("   0 3 @ 3 3 ")


def test_a_built_in_scenario_is_shown_by_name():
    def digest(name):
        return json.loads(CliRunner().invoke(app, ["map", name, "--json"]).stdout)["digest"]

    assert digest("heist") == digest("fort")
