import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from bkstealth.cli.main import app
from bkstealth.protocol.errors import InputError

SCENARIO = """
title = "Hide <&> \\u001b[2J"
ticks = 4
world.light = 0
player = [{ name = "alice", pos = [8.5, 1, 4.5] }]
at = [{ tick = 1, who = "alice", hold = ["sneak"], command = "/bkstealth list" }]
expect = [{ tick = 4, who = "alice", meter = METER }]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.toml").write_text(SCENARIO.replace("METER", "2"))
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "bad.toml").write_text(SCENARIO.replace("METER", "3"))
    (tmp_path / "config.toml").write_text("meter.fill_dark = 1.5")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, ["test", *arguments], catch_exceptions=False)


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_folder_runs_its_scenarios_and_reports_in_junit(folder):
    result = run(".", "--junit", "out/junit.xml")
    assert result.exit_code == 1
    assert "meter: wanted 3, got 2" in result.stdout
    assert "1 passed, 1 failed" in result.stdout
    assert "\x1b" not in result.stdout
    suite = ElementTree.parse(folder / "out" / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "wanted 3, got 2" in suite.find("testcase/failure").text


def test_a_config_changes_the_result():
    assert run("deep/bad.toml", "--config", "config.toml").exit_code == 0


def test_trace_and_tap(folder):
    assert run("good.toml", "--trace", "trace.jsonl", "--tap", "Alice=tap.jsonl").exit_code == 0
    trace, tap = json_lines(folder / "trace.jsonl"), json_lines(folder / "tap.jsonl")
    meters = [(line["tick"], line["actors"]["alice"]["meter"]) for line in trace]
    assert meters == [(1, 0), (2, 0), (3, 0), (4, 2)]
    assert [message["type"] for message in tap] == ["welcome", "reply", *["tick"] * 4]
    assert tap[-1]["hud"]["meter"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([".", "--trace", "t"], "take one scenario"),
        (["good.toml", "--tap", "alice"], "not like NAME=FILE"),
        (["good.toml", "--tap", "alise=t"], "Did you mean 'alice'"),
        (["good.toml", "--trace", "deep"], "deep: cannot write it"),
        (["good.toml", "--trace", "t", "--junit", "t"], "would overwrite"),
        (["--trace", "config.toml", "good.toml"], "would overwrite"),
        (["gone.toml"], "no such file"),
    ],
)
def test_bad_arguments(folder, arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)
    assert (folder / "config.toml").read_text() == "meter.fill_dark = 1.5"


def test_an_empty_folder_is_no_pass(folder):
    (folder / "empty").mkdir()
    with pytest.raises(InputError, match="no scenario files"):
        run("empty")
