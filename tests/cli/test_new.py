import pytest
from typer.testing import CliRunner

from bkstealth.cli.main import app
from bkstealth.clients.programs import load_bot
from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.game import play_game
from bkstealth.scenarios.load import load_scenario


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


def test_the_starter_bot_wins_a_game_as_written(run):
    assert run("new", "bot").stdout == "my_bot.py\n"
    entrants = {"you": load_bot("my_bot.py"), "rival": load_bot("idle")}
    assert play_game(load_scenario("duel").setup, entrants).winner == "you"


def test_the_starter_scenario_passes_as_written(run):
    run("new", "scenario", "checks/opener")
    assert run("test", "checks/opener.toml").exit_code == 0


def test_a_built_in_can_be_the_start(run):
    run("new", "mine.py", "--like", "archer")
    run("new", "mine.toml", "--like", "duel")
    assert load_bot("mine.py").source == load_bot("archer").source
    assert load_scenario("mine.toml").setup == load_scenario("duel").setup


def test_a_file_is_never_replaced(run, tmp_path):
    (tmp_path / "my_bot.py").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        run("new", "bot")
    assert (tmp_path / "my_bot.py").read_text() == "mine"


def test_a_misspelt_kind_gets_a_suggestion(run):
    with pytest.raises(InputError, match="Did you mean 'scenario'"):
        run("new", "senario")
