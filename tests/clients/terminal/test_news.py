"""What the screen says of replies, pauses and endings."""

import attrs
import pytest

from bkstealth.scenarios.load import load_scenario
from bkstealth.server.world.actions import Command
from support.worlds import player


@pytest.fixture
def alone(sit):
    return sit(player("you", 20.5, 20.5), player("bob", 40.5, 40.5))


@pytest.fixture
def duel(sit_at):
    return sit_at(load_scenario("duel").setup).run(2)


def test_a_long_reply_opens_at_its_first_line_and_scrolls(alone):
    alone.type("/help").run(1)
    assert "/bkstealth add <player>" in alone.text
    assert "/tick rate" not in alone.text
    assert "/tick rate" in alone.press("pagedown", "pagedown").text


def test_the_log_grows_for_a_long_message_while_it_is_fresh(alone):
    alone.source.queued.append(Command("bob", 1, "first " + "word " * 40 + "last", False))
    alone.run(1)
    assert "<bob> first" in alone.text
    assert "last" in alone.text
    assert "<bob> first" not in alone.run(120).text


@pytest.mark.parametrize("key", ["space", "w", "down", "f"])
def test_any_key_closes_a_panel_that_says_so(alone, key):
    assert "any key closes" in alone.press("l").text
    assert "any key closes" not in alone.press(key).text


def test_a_guest_is_told_when_the_ticks_stop(alone):
    assert "paused or slow" not in alone.text
    alone.clock_seconds += 2
    assert "paused or slow" in alone.text
    assert "paused or slow" not in alone.run(1).text


def test_waiting_for_players_is_shown_only_while_it_is_true(duel):
    def tell(tick, phase, text):
        score = duel.game.journal.score | {"phase": phase, "text": text}
        duel.source.tell({"type": "tick", "tick": tick, "events": [score]})
        return duel.text

    assert "Waiting" not in tell(0, "waiting", "Waiting for players.")
    assert "Waiting" in tell(1, "waiting", "Waiting for players.")
    assert "Waiting" not in tell(2, "playing", "Last one standing wins.")


def test_a_solo_game_waits_at_its_end_until_enter(duel):
    duel.type("/kill rival").until(lambda: duel.told("game_end"))
    assert duel.source.paused
    assert all(words in duel.text for words in ("You win", "by elimination", "Enter plays again"))
    duel.press("enter").run(1)
    assert not duel.source.paused
    assert "You win" not in duel.text
    assert duel.game.journal.score["phase"] == "playing"


def test_a_shared_game_goes_on_at_its_end(duel):
    duel.source.solo = False
    duel.type("/kill you").until(lambda: duel.told("game_end"))
    assert not duel.source.paused
    assert "You died" in duel.text
    assert "plays again" not in duel.text


@pytest.fixture
def heist_with_bob(sit_at):
    heist = load_scenario("heist").setup
    bob = attrs.evolve(heist.players[0], name="bob", pos=(2.5, 16, 28.5))
    return sit_at(attrs.evolve(heist, players=(*heist.players, bob)), size=(120, 40)).run(2)


def test_partners_in_a_heist_are_told_to_list_each_other(heist_with_bob):
    assert "/bkstealth add bob" in heist_with_bob.text


def test_a_partner_in_a_heist_is_no_foe_and_is_not_aimed_at(heist_with_bob):
    assert "partner" in heist_with_bob.text
    assert "foe" not in heist_with_bob.text
    assert heist_with_bob.game.target.name == "doorman"


def test_a_named_mob_goes_by_one_name_until_it_kills_you(heist_with_bob):
    seat = heist_with_bob
    assert "V «doorman»" in seat.text
    seat.type("/tp you 4.5 16 20.5").until(lambda: seat.told("death"))
    log = seat.press("l").text
    assert "(doorman, melee)" in log
    assert "slain by doorman" in log
    assert "vindicator" not in log


def test_the_tutorial_skips_a_lesson_whose_mob_is_already_dead(sit_at):
    seat = sit_at(load_scenario("tutorial").setup, coached=True)
    for place, victim in (("16.5 1 11.5", "zombie"), ("22.5 1 2.5", "husk")):
        seat.type(f"/tp you {place}").run(3).type(f"/kill @e[type={victim}]").run(30)
    seat.type("/tp you 4.5 1 3.5").run(3).press("c")
    for _ in range(100):
        seat.press("enter").run(20)
        if seat.game.coach.hint.lesson == "Add an ally":
            break
    assert "5/5 Add an ally" in seat.text
