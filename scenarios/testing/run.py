"""Running one scenario headless, as `bkstealth test` does."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from types import MappingProxyType
from typing import Any, BinaryIO

import attrs

from bkstealth.clients.picture import Picture
from bkstealth.protocol.codec import decode, encode
from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.scenarios.load import Scenario
from bkstealth.scenarios.seats import BotSeats
from bkstealth.scenarios.testing.expect import Expectation, read_expectations
from bkstealth.scenarios.testing.judge import Judge
from bkstealth.server.config.plain import located
from bkstealth.server.views.views import Views
from bkstealth.server.views.welcome import welcome
from bkstealth.server.world import report
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World

DEFAULT_TICKS = 200


@attrs.frozen
class Outcome:
    """How a scenario went. `notes` tell of scripted commands that were refused."""

    path: Path
    title: str
    ticks: int
    expectations: int
    failures: list[str]
    notes: list[str]
    seconds: float


class _Client:
    """What one player is sent: kept as a picture, and written to their tap if they have one."""

    def __init__(self, world: World, views: Views, name: str, tap: BinaryIO | None) -> None:
        self.picture = Picture()
        self.viewer = views.open(name)
        self._name = name
        self._tap = tap
        self._receive(welcome(world, name, False))

    def receive_tick(self, world: World, frame: bytes) -> None:
        for event in world.events:
            if event["type"] == "command" and event["who"] == self._name:
                outcome = {key: event[key] for key in ("ok", "text", "data")}
                self._receive({"type": "reply", "id": 0, **outcome})
        for reply in world.replies:
            if reply.command.name == self._name:
                self._receive(reply.message())
        self._receive(decode(frame))

    def _receive(self, message: dict[str, Any]) -> None:
        self.picture.apply(message)
        if self._tap is not None:
            _write_line(self._tap, message)


def run_scenario(
    scenario: Scenario,
    trace: BinaryIO | None = None,
    taps: Mapping[str, BinaryIO] = MappingProxyType({}),
) -> Outcome:
    """Run to the last tick. Raises InputError for an expectation that could never hold."""
    started = time.perf_counter()
    setup = scenario.setup
    with located(scenario.path):
        expectations = read_expectations(scenario.expects, setup.ticks)
        last_mention = [*(e.last for e in expectations), *(entry.tick for entry in setup.script)]
        ticks = setup.ticks or max([*last_mention, 0 if expectations else DEFAULT_TICKS])
        world = World(setup)
        views = Views(world)
        clients = _open_clients(world, views, expectations, taps)
        judge = Judge(world, expectations, {name: c.picture for name, c in clients.items()})
        notes = []
        with closing(BotSeats(world, views)) as seats:
            while world.tick < ticks:
                step(world, seats.actions())
                frames = dict(views.frames())
                for client in clients.values():
                    if client.viewer in frames:
                        client.receive_tick(world, frames[client.viewer])
                if trace is not None:
                    _write_line(trace, report.trace_line(world))
                judge.observe()
                notes += _refusals(world, expectations)
                seats.deliver(frames.items())
        failures = [*judge.verdict(), *map(str, seats.forfeits)]
    seconds = time.perf_counter() - started
    return Outcome(scenario.path, setup.title, ticks, len(expectations), failures, notes, seconds)


def _open_clients(
    world: World, views: Views, expectations: Sequence[Expectation], taps: Mapping[str, BinaryIO]
) -> dict[str, _Client]:
    players = {name.lower(): name for name in world.players}
    wanted = {e.who or "": f"{e.key}: who" for e in expectations if e.needs_client()}
    tap_of = {name.lower(): tap for name, tap in taps.items()}
    clients = {}
    for name, where in (wanted | dict.fromkeys(taps, "--tap")).items():
        if (key := name.lower()) not in players:
            raise InputError(f"{where}: no player is called {name!r}.{suggestion(name, players)}")
        if key not in clients:
            clients[key] = _Client(world, views, players[key], tap_of.get(key))
    return clients


def _refusals(world: World, expectations: Sequence[Expectation]) -> list[str]:
    """Scripted commands that failed in this tick, unless a reply is expected in it."""
    refused = [e for e in world.events if e["type"] == "command" and not e["ok"]]
    if not refused or any(
        e.first <= world.tick <= e.last and e.checks_reply() for e in expectations
    ):
        return []
    return [f"tick {world.tick}: {e['command']} was refused: {e['text']}" for e in refused]


def _write_line(file: BinaryIO, message: dict[str, Any]) -> None:
    file.write(encode(message, text=True) + b"\n")
