"""The same screen over a real recording."""

import pytest

from bkstealth.clients.terminal.replay import ReplaySource
from bkstealth.protocol.inputs import Input
from bkstealth.server.recording.reader import Recording
from bkstealth.server.recording.recorder import Recorder
from bkstealth.server.world.actions import Steer
from bkstealth.server.world.step import step
from support.worlds import Game, player

TICKS = 500


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Ann creeps south at 0.065 blocks a tick, behind a wall from Bob."""
    path = tmp_path_factory.mktemp("replay") / "game.rec"
    wall = [("stone", (10, 1, 0), (10, 5, 47))]
    game = Game(player("ann", 5.5, 5.5), player("bob", 15.5, 5.5), fills=wall)
    game.watch("ann")
    game.watch("bob")
    recorder = Recorder(path, game.world, game.views)
    for tick in range(TICKS):
        actions = [] if tick else [Steer("ann", Input(hold=("sneak", "forward")))]
        step(game.world, actions)
        recorder.record(actions, game.views.frames())
    recorder.close()
    return Recording(path)


@pytest.fixture
def seat(recording, seat_class):
    seat = seat_class(ReplaySource(recording, None), size=(100, 30))
    seat.source.start(seat.game.receive)
    return seat


def play(seat, frames):
    before = seat.source.picture.tick
    for _ in range(frames):
        seat.source.advance_frame()
    return seat.source.picture.tick - before


def test_speed_pause_and_step(seat):
    assert play(seat, 20) == 20
    assert play(seat.press("+"), 20) == 40
    assert play(seat.press("-", "-", "-"), 20) == 5
    assert play(seat.press("space"), 20) == 0
    tick = seat.source.picture.tick
    assert seat.press(".", ".", ",").source.picture.tick == tick + 1
    assert f"tick {tick + 1}" in seat.text


def test_seeking_back_shows_what_playing_showed(seat):
    def shown():
        entities = seat.source.picture.entities.values()
        return sorted(entity.pos for entity in entities), seat.text.splitlines()[-5:]

    play(seat, 250)
    seat.press("space")
    played = shown()
    seat.press("]", "]")
    assert shown() != played
    seat.press("[", "[")
    assert shown() == played


def test_a_players_view_has_only_what_they_knew(seat):
    play(seat, 100)
    assert all(word in seat.text for word in ("the truth", "@ «ann»", "@ bob"))
    assert "what ann knew" in seat.press("n").text
    assert "rising: light 0, moving" in seat.text
    assert "bob" not in seat.text
    assert "ann" not in seat.press("n").text
    assert "the truth" in seat.press("n").text


def test_it_stops_at_the_end_and_plays_again_from_the_start(seat):
    seat.press("}")
    assert (seat.source.picture.tick, seat.source.paused) == (TICKS, True)
    assert seat.press("space").source.picture.tick <= 1


def test_a_click_on_the_timeline_seeks(seat):
    column, row = seat.find("●")
    width = seat.text.splitlines()[row].count("─")
    seat.screen.click(column + width // 2, row, attacks=False)
    assert seat.source.picture.tick == pytest.approx(TICKS / 2, abs=10)


def test_it_takes_no_commands(seat):
    assert "takes no commands" in seat.type("/kill").text
