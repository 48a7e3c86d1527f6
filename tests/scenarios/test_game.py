"""Whole games between the built-in bots, and the tutorial's."""

import re
from collections import Counter
from pathlib import Path

import attrs
import pytest

from bkstealth.clients.programs import builtin_bots, load_bot
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.scenarios.game import play_game
from bkstealth.scenarios.load import load_scenario
from bkstealth.server.world.actions import Command
from support.bots import run_bots
from support.worlds import Game, dummy, player

DOCS = Path(__file__).parents[2] / "docs"


def duel(you, rival, seed=0, scenario="duel"):
    setup = attrs.evolve(load_scenario(scenario).setup, seed=seed)
    return play_game(setup, {"you": load_bot(you), "rival": load_bot(rival)})


def winners(you, rival, games, scenario="duel"):
    results = [duel(you, rival, seed, scenario) for seed in range(games)]
    assert not [result.forfeits for result in results if result.forfeits]
    return Counter(result.winner for result in results)


def listing(page, number, folder):
    code = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)
    (folder / "mine.py").write_text(code[number], encoding="utf-8")
    return folder / "mine.py"


def test_a_seed_fixes_the_game():
    first, again, other = (duel("brawler", "brawler", seed) for seed in (1, 1, 2))
    assert first == again
    assert first.hash != other.hash


def test_the_random_module_repeats_too(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import random\nasync def play(bot):\n    bot.look(random.uniform(0, 360))"
    )
    assert duel(tmp_path / "mine.py", "brawler") == duel(tmp_path / "mine.py", "brawler")


def test_a_bot_that_raises_loses_by_forfeit(tmp_path):
    (tmp_path / "mine.py").write_text("async def play(bot):\n    await bot.tick(5)\n    1 / 0")
    result = duel(tmp_path / "mine.py", "idle")
    assert (result.winner, result.reason, result.ticks) == ("rival", "forfeit", 7)
    assert "ZeroDivisionError" in result.forfeits["you"]


def test_stealth_pays_in_the_dark_and_less_in_the_light():
    dark = winners("assassin", "brawler", 40)["you"]
    assert dark >= 0.65 * 40
    assert winners("assassin", "brawler", 40, "duel_lit")["you"] <= dark - 4


@pytest.mark.parametrize("name", ["assassin", "brawler", "archer", "squad"])
def test_each_fighter_finds_and_kills_an_idle_rival(name):
    assert duel(name, "idle").winner == "you"


def test_most_mirror_games_have_a_winner():
    assert winners("brawler", "brawler", 20)[None] < 10


@pytest.mark.parametrize("scenario", ["duel", "duel_lit", "teams", "free_for_all"])
def test_rivals_start_out_of_sight_in_equal_kits(scenario):
    setup = load_scenario(scenario).setup
    assert all(one.kit == setup.kit for one in setup.players)
    eyes = {one.name: (one.pos[0], one.pos[1] + 1.62, one.pos[2]) for one in setup.players}
    for one in setup.players:
        for other in setup.players:
            if (one.team or one.name) != (other.team or other.name):
                assert not clear_line(setup.terrain.grid, *eyes[one.name], *eyes[other.name])


@pytest.mark.parametrize("scenario", ["teams", "free_for_all", "hide_and_seek"])
def test_each_scenario_plays_to_an_end(scenario):
    setup = load_scenario(scenario).setup
    result = play_game(setup, {"you": load_bot(setup.players[1].bot)})
    assert not result.forfeits
    assert result.reason == "elimination" or result.winner == "hiders"


def test_a_squad_lists_its_teammates_and_hides_together():
    game = Game(player("a", 8.5, 8.5, team="red"), player("b", 9.5, 8.5, team="red", yaw=90))
    assert not run_bots(game, {name: load_bot("squad") for name in "ab"}, 210)
    assert game.command("a", "/bkstealth list").data == ["b"]
    assert [game[name].hider.tier for name in "ab"] == [4, 4]


@pytest.mark.parametrize("name", builtin_bots())
def test_a_built_in_carries_on_among_mobs_and_after_death(name):
    game = Game(player("alice", 8.5, 8.5), dummy("z", 14.5, 8.5, ai="full"))
    game.world.schedule.at(100, lambda: game.queued.append(Command(None, 1, "/kill alice", True)))
    assert not run_bots(game, {"alice": load_bot(name)}, 400)
    assert "death" in [event["type"] for event in game.events]
    assert game["alice"].body.alive


def test_the_tutorials_first_bot_prints_what_the_page_says(tmp_path, capsys):
    assert duel(listing("bot-tutorial.md", 0, tmp_path), "idle").winner is None
    assert f"`{capsys.readouterr().err.strip()}`" in (DOCS / "bot-tutorial.md").read_text("utf-8")


def test_the_tutorials_second_bot_beats_idle_but_not_the_brawler(tmp_path):
    mine = listing("bot-tutorial.md", 1, tmp_path)
    assert duel(mine, "idle").winner == "you"
    assert winners(mine, "brawler", 10)["rival"] >= 8


@pytest.mark.parametrize("number", [2, 3])
def test_the_tutorials_last_bots_beat_the_brawler(tmp_path, number):
    assert winners(listing("bot-tutorial.md", number, tmp_path), "brawler", 20)["you"] > 10


def test_the_tutorials_hunter_finds_an_idle_rival(tmp_path):
    assert duel(listing("bot-tutorial.md", 3, tmp_path), "idle").winner == "you"


def test_the_references_example_fights(tmp_path):
    game = Game(player("alice", 8.5, 8.5, weapon="iron_sword"), dummy("z", 8.5, 18.5))
    assert not run_bots(game, {"alice": load_bot(listing("bots.md", 0, tmp_path))}, 500)
    assert game.hits()[0]["crit"] == pytest.approx(2.8)
