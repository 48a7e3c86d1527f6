"""Random comings, goings and deaths under every mode."""

import random

import pytest

from bkstealth.server.modes.settings import Goal, ModeSettings
from bkstealth.server.recording.reader import Recording
from bkstealth.server.recording.verify import first_difference
from bkstealth.server.world.actions import Command, Join, Leave
from bkstealth.server.world.step import intervene
from support.recordings import Session
from support.worlds import dummy, floor, player

MODES = [
    {"type": "duel"},
    {"type": "duel", "kills_to_win": 2},
    {"type": "teams", "teams": ("x", "y", "z")},
    {"type": "free_for_all", "min_players": 3},
    {"type": "hide_and_seek", "head_start_ticks": 8},
    {"type": "heist", "goals": (Goal("the gold", (9.5, 1, 9.5)),)},
]


def random_action(dice):
    name = dice.choice("abcde")
    commands = "/kill {}", "/kill {}", "/tp {} 9.5 1 9.5", "/gamemode spectator {}", "/kill mob"
    return dice.choice(
        [
            Join(name, dice.choice([None, "x", "hiders"])),
            Join(name),
            Leave(name),
            Command(None, 0, dice.choice(commands).format(name), operator=True),
        ]
    )


@pytest.mark.parametrize("fields", MODES, ids=lambda fields: fields["type"])
def test_games_keep_starting_and_ending_and_the_session_verifies(fields, tmp_path):
    mode = ModeSettings(rounds=2, break_ticks=4, quiet_ticks=9, open_seats=True, **fields)
    actors = player("a", 2.5, 2.5), player("b", 5.5, 5.5), dummy("mob", 7.5, 2.5)
    session = Session(tmp_path / "r", *actors, terrain=floor((12, 6, 12)), mode=mode, ticks=25)
    world, dice, events = session.world, random.Random(3), []
    for _ in range(1200):
        actions = [random_action(dice) for _ in range(3) if dice.random() < 0.1]
        if dice.random() < 0.1:
            session.advance(actions, intervene)
            events += world.events
            continue
        session.advance(actions)
        events += world.events
        living = {one for one in world.players.values() if one.body.alive}
        assert living <= set(world.mode.lobby.members) <= set(world.players.values())
        assert mode.type != "duel" or len(living) <= 2
        if world.mode.phase == "waiting":
            assert all(one in living or "respawn" in one.timers for one in world.mode.lobby.members)
    session.recorder.close()
    rounds = [event["type"] for event in events if event["type"].startswith("round_")]
    assert rounds == (["round_start", "round_end"] * len(rounds))[: len(rounds)]
    assert sum(event["type"] == "game_end" for event in events) > 8
    assert first_difference(Recording(tmp_path / "r")) is None
