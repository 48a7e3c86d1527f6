import pytest

from bkstealth.server.world.actions import Join, Leave
from support.worlds import Game, player


@pytest.fixture
def game():
    """Alice and Bob crouch five blocks apart, each staring at the other."""
    game = Game(player("alice", 8.5, 4.5), player("Bob", 8.5, 9.5, yaw=180))
    return game.hold("alice", "sneak").hold("Bob", "sneak").run(8)


def say(game, text):
    return game.command("alice", f"/bkstealth {text}", operator=False)


def watched(game):
    game.run(4)
    return [name for name, hider in game.world.players.items() if hider.hider.pressured_updates]


def test_a_list_is_one_way_and_in_any_letter_case(game):
    assert watched(game) == ["alice", "Bob"]
    assert say(game, "add BOB").ok
    assert watched(game) == ["Bob"]
    assert say(game, "list").data == ["Bob"]
    assert say(game, "remove bob").ok
    assert watched(game) == ["alice", "Bob"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("add Alice", "yourself"), ("add carol", "never seen"), ("add", "Usage"), ("lsit", "'list'")],
)
def test_mistakes_are_errors(game, text, complaint):
    reply = say(game, text)
    assert not reply.ok
    assert complaint in reply.text


def test_adding_twice_or_removing_a_stranger_says_so_and_changes_nothing(game):
    say(game, "add bob")
    assert "already" in say(game, "add bob").text
    assert "not on your list" in say(game, "remove carol").text
    assert say(game, "list").data == ["Bob"]


def test_a_list_outlives_the_absence_of_either_player(game):
    here = say(game, "add bob").text
    game.queued += [Leave("Bob"), Join("carol"), Join("BOB"), Leave("alice"), Join("alice")]
    game.run()
    game.command(None, "/tp alice 8.5 1 4.5 0 0")
    game.command(None, "/tp carol 40 1 40")
    game.command(None, "/tp bob 8.5 1 9.5 180 0")
    assert watched(game) == ["BOB"]
    # Carol has Bob's old slot, but not the trust that went with it.
    game.command(None, "/tp carol 8.5 1 8.5 180 0")
    assert "alice" in watched(game)
    assert here == "Bob no longer breaks your stealth."


def test_stored_lists_are_in_force_and_changes_are_reported_for_storing():
    stored = {"Alice": ("bob",), "bob": (), "Dora": ()}
    game = Game(player("alice", 8.5, 4.5), player("bob", 8.5, 9.5, yaw=180), allies=stored)
    assert watched(game) == ["bob"]
    assert say(game, "add dora").ok
    assert game.world.events == [{"type": "allies", "name": "alice", "allies": ["bob", "Dora"]}]
