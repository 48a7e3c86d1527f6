"""Bots that play inside the server's process, on the same messages that a client is sent."""

import sys
from collections.abc import Callable, Iterable, Mapping
from signal import SIG_IGN, SIGINT, getsignal

import attrs
import msgpack

from bkstealth.clients.failures import describe_failure
from bkstealth.clients.headless import HeadlessBot
from bkstealth.clients.picture import Picture
from bkstealth.clients.programs import BotProgram, load_bot
from bkstealth.clients.route import compile_routing
from bkstealth.clients.watchdog import Watchdog
from bkstealth.server.views.views import Viewer, Views
from bkstealth.server.views.welcome import terrain_chunks, welcome
from bkstealth.server.world.actions import Action, Command, Leave, Steer
from bkstealth.server.world.world import World


@attrs.frozen
class Forfeit:
    """A bot raised or hung after seeing `tick`. `traceback` holds only its author's frames."""

    name: str
    tick: int
    traceback: str

    def __str__(self) -> str:
        return f"{self.name} forfeits at tick {self.tick}.\n{self.traceback}"


class BotSeats:
    """Runs each of the scenario's players that has a `bot`, or a program in `programs`.

    Add `actions()` to each step, and `deliver` the frames after it. A bot that raises or hangs
    is noted in `forfeits` and leaves the world. `before_turn` is told whose code runs next.
    """

    def __init__(
        self,
        world: World,
        views: Views,
        programs: Mapping[str, BotProgram] = {},
        before_turn: Callable[[str | None], None] | None = None,
    ) -> None:
        self.forfeits: list[Forfeit] = []
        self._world = world
        self._views = views
        self._before_turn = before_turn
        self._actions: list[Action] = []
        self._commands_sent = 0
        self._tick = world.tick
        self._seats: dict[str, tuple[Viewer, HeadlessBot]] = {}
        for player in world.setup.players:
            program = programs.get(player.name) or (player.bot and load_bot(player.bot))
            if program:
                bot = HeadlessBot(program, self._welcomed(player.name), world.setup.seed)
                self._seats[player.name] = views.open(player.name), bot
        if self._seats:
            compile_routing()
        self._watchdog = Watchdog()

    @property
    def names(self) -> list[str]:
        """The players that bots still hold."""
        return list(self._seats)

    def actions(self) -> list[Action]:
        """What the bots did since this was last called."""
        actions, self._actions = self._actions, []
        return actions

    def deliver(self, frames: Iterable[tuple[Viewer, bytes]]) -> None:
        """Give each bot its frame, and its turn if time moved on. Others' frames are ignored."""
        for reply in self._world.replies:
            if reply.command.name in self._seats:
                self._seats[reply.command.name][1].bot.receive_reply(reply.message())
        frame_of = dict(frames)
        failures = len(self.forfeits)
        moved_on, self._tick = self._world.tick != self._tick, self._world.tick
        # Standard output is for results.
        stdout, sys.stdout = sys.stdout, sys.stderr
        try:
            for name, (viewer, seat) in self._seats.items():
                seat.picture.apply(msgpack.unpackb(frame_of[viewer]))
                if not moved_on:
                    seat.picture.keep_news()
                    continue
                loaded = seat.loaded or self._run(name, seat.load, loading=True)
                if loaded and self._run(name, seat.take_turn):
                    self._collect(name, seat)
            for forfeit in self.forfeits[failures:]:
                self._unseat(forfeit.name)
                self._actions.append(Leave(forfeit.name))
        finally:
            sys.stdout = stdout
        if self._before_turn is not None:
            self._before_turn(None)

    def close(self) -> None:
        """Stop the bots. What they raise now changes nothing."""
        stdout, sys.stdout = sys.stdout, sys.stderr
        try:
            for name in self.names:
                self._unseat(name)
        finally:
            sys.stdout = stdout
            self._watchdog.close()

    def _welcomed(self, name: str) -> Picture:
        picture = Picture()
        picture.apply(welcome(self._world, name, False))
        if picture.terrain is None:
            for chunk in terrain_chunks(self._world):
                picture.apply(chunk)
            _latest_terrain[:] = [picture.terrain]
        return picture

    def _run(self, name: str, turn: Callable[[], None], loading: bool = False) -> bool:
        try:
            try:
                self._watchdog.begin(loading)
                if self._before_turn is not None:
                    self._before_turn(name)
                turn()
            finally:
                self._watchdog.end()
        except BaseException as error:
            # Where Ctrl-C is ignored, as in a worker, only the bot can have raised it.
            if isinstance(error, KeyboardInterrupt) and getsignal(SIGINT) is not SIG_IGN:
                raise
            text = describe_failure(error, headless=True)
            self.forfeits.append(Forfeit(name, self._world.tick, text))
            return False
        return True

    def _collect(self, name: str, seat: HeadlessBot) -> None:
        if (controls := seat.bot.take_input()) is not None:
            self._actions.append(Steer(name, controls))
        for command in seat.bot.take_commands():
            self._commands_sent = command.id = self._commands_sent + 1
            self._actions.append(Command(name, command.id, command.text))

    def _unseat(self, name: str) -> None:
        viewer, seat = self._seats.pop(name)
        self._views.close(viewer)
        failures = len(self.forfeits)
        self._run(name, seat.stop)
        del self.forfeits[failures:]


# Held between games, so that a batch on one map decodes it once.
_latest_terrain: list[object] = []
