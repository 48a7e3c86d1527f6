"""A world and its sessions, with no socket and no clock: it runs a tick when told."""

import logging
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Protocol

from bkstealth.protocol import limits
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.messages import Hello, WireError
from bkstealth.protocol.text import printable
from bkstealth.protocol.wire import TICKS_PER_SECOND
from bkstealth.server.commands.costs import cost_of
from bkstealth.server.net.access import Access
from bkstealth.server.net.allowance import Allowance
from bkstealth.server.net.controls import ConfigReader, Controls, is_control
from bkstealth.server.net.counts import Counts
from bkstealth.server.net.desk import Answer, Asker, Desk
from bkstealth.server.net.downloads import Downloads
from bkstealth.server.net.keeping import keep_lists
from bkstealth.server.net.pace import Pace
from bkstealth.server.net.roster import Roster, Seat
from bkstealth.server.net.session import Session
from bkstealth.server.storage import AllyStore
from bkstealth.server.views.views import Viewer, Views
from bkstealth.server.views.welcome import welcome
from bkstealth.server.world.actions import Action, Command, Join, Leave, Steer
from bkstealth.server.world.entities import Player
from bkstealth.server.world.step import intervene, step
from bkstealth.server.world.world import World

Frames = list[tuple[Viewer, bytes]]

# The first byte of a msgpack map of two entries: a frame with only its type and its tick.
_EMPTY_FRAME_MARK = 0x82
# The endings after which a client tries to resume.
_ACCIDENTS = ("dropped", "too_slow", "timed_out")

_log = logging.getLogger(__name__)
_chat_log = _log.getChild("chat")


class Bots(Protocol):
    """Players that are played inside the server's process."""

    @property
    def names(self) -> Collection[str]: ...

    def actions(self) -> Sequence[Action]: ...

    def deliver(self, frames: Frames) -> None: ...


class Recording(Protocol):
    def record(self, actions: Sequence[Action], frames: Frames) -> None: ...


class Host:
    """Queues what sessions send, and turns it into the actions of each step.

    Make a `Session(host, link)` for each client. Then call `pass_time` as real time goes by,
    `poll` before deciding anything, and `tick`, or `intervene` while the clock is held.
    """

    def __init__(
        self,
        world: World,
        views: Views,
        *,
        access: Access | None = None,
        pace: Pace | None = None,
        max_players: int = limits.DEFAULT_MAX_PLAYERS,
        store: AllyStore | None = None,
        read_config: ConfigReader | None = None,
        bots: Bots | None = None,
        recording: Recording | None = None,
    ) -> None:
        self.world = world
        self.pace = pace or Pace()
        self.roster = Roster(max_players, bots.names if bots else ())
        self.desk = Desk(partial(cost_of, world))
        self.downloads = Downloads(world)
        self.counts = Counts()
        self.chat_deliveries = Allowance(
            limits.MAX_CHAT_DELIVERIES_PER_SECOND, limits.CHAT_DELIVERY_BURST
        )
        self.steers: dict[str, Steer] = {}
        self.stop_requested = False
        self.wake: Callable[[], None] = lambda: None
        """Called when something arrives that a waiting clock would want to know of."""
        self.seconds = 0.0
        self.rate_seconds = 0.0
        """Real time, or game time where that runs faster. Rate limits are measured in it."""
        self._last_tick_rate_seconds = 0.0
        self._views = views
        self._access = access or Access()
        self._controls = Controls(self, read_config)
        self._store = store
        self._bots = bots
        self._recording = recording
        self._cast = {name.lower() for name in world.players}
        self._arrivals: dict[Session, Hello] = {}
        self._sessions: dict[Viewer, Session] = {}
        self._viewers: dict[Session, Viewer] = {}
        self._unacknowledged: set[Session] = set()
        self._resync_due = False

    def pass_time(self, seconds: float) -> None:
        self.seconds += seconds
        self.rate_seconds += seconds

    def poll(self) -> None:
        """Do what needs no step: the server's own commands, and replies that were held."""
        self.desk.run_own(is_control, self._controls.run)
        self.desk.release()

    def tick(self) -> None:
        """Run one tick and tell everyone."""
        tick_later = self._last_tick_rate_seconds + 1 / TICKS_PER_SECOND
        self._last_tick_rate_seconds = self.rate_seconds = max(self.rate_seconds, tick_later)
        self._advance(stepping=True)
        if self.pace.lockstep:
            self._unacknowledged = set(self._viewers)

    def intervene(self) -> None:
        """Let in joins and commands between ticks. Inputs wait for the next tick."""
        self._advance(stepping=False)

    @property
    def wants_intervention(self) -> bool:
        waiting = self.desk.has_waiting(operators_only=self._players_wait_for_tick)
        return bool(waiting or self._arrivals or self._resync_due or self._controls.has_config)

    @property
    def awaits_clients(self) -> bool:
        """In lockstep: someone has yet to acknowledge the last tick, or nobody is there."""
        if not self.pace.lockstep:
            return False
        asked_for = self.pace.steps_left or self.pace.sprint_left
        return bool(self._unacknowledged) or not (self._viewers or self._arrivals or asked_for)

    def arrive(self, session: Session, hello: Hello) -> None:
        """Queue a hello for the next step, or raise WireError."""
        if len(self._arrivals) >= limits.MAX_PLAYERS:
            raise WireError("server_full", "Too many players are joining. Try again.")
        # A token stands for the secrets that it was given for.
        if self.roster.resumable(hello) is None:
            self._access.check(hello, session.address, self.seconds)
        self._arrivals[session] = hello
        self.wake()

    def submit(self, command: Command, asker: Asker) -> None:
        if command.operator and command.name and command.text.lstrip().startswith("/"):
            _log.info("%s ran %s", command.name, printable(command.text))
        self.desk.submit(command, asker)
        self.wake()

    def acknowledge(self, session: Session, tick: int) -> None:
        if tick >= self.world.tick and session in self._unacknowledged:
            self._unacknowledged.remove(session)
            if not self._unacknowledged:
                self.wake()

    def resync(self, session: Session) -> None:
        if session in self._viewers:
            self.counts.resyncs += 1
            self._views.reset(self._viewers[session])
            self._resync_due = True

    def depart(self, session: Session, reason: str) -> None:
        """A session has closed. Its body stays for the grace period, and stands still."""
        self._arrivals.pop(session, None)
        self._unacknowledged.discard(session)
        self.downloads.cancel(session)
        seat = session.seat
        if seat is None:
            if reason not in ("quit", "dropped", "shutdown"):
                _log.info("Refused a client at %s: %s.", session.address, reason)
            return
        self.counts.drops[reason] += 1
        viewer = self._viewers.pop(session)
        del self._sessions[viewer]
        self._views.close(viewer)
        if reason == "replaced":
            return
        # Restarting a bot that was killed at a breakpoint must not have to wait.
        reserve = reason in _ACCIDENTS and not self.pace.lockstep
        self.roster.vacate(seat, self.world.tick, self.seconds, reserve=reserve)
        # Sneak stays held, so that a short drop costs no meter.
        seat.held = ("sneak",) if "sneak" in seat.held else ()
        self._steer(seat.name, Input(hold=seat.held))
        if reason != "shutdown":
            _log.info("%s left (%s).", seat.name, reason)

    @property
    def _players_wait_for_tick(self) -> bool:
        # In lockstep a bot's command acts in the next tick, however long another bot takes.
        return self.pace.lockstep and self.pace.running

    def _advance(self, stepping: bool) -> None:
        self.poll()
        world = self.world
        actions: list[Action] = [*self._controls.take_config(), *self._expire_bodies()]
        admitted = self._admit(actions)
        if stepping:
            actions += self.steers.values()
            self.steers.clear()
            actions += self._bots.actions() if self._bots else ()
        actions += self.desk.take(is_control, not stepping and self._players_wait_for_tick)
        (step if stepping else intervene)(world, actions)

        for session, seat, resumed in admitted:
            self._welcome(session, seat, resumed, world.tick - stepping)
        self._resync_due = False
        frames = self._views.frames()
        if self._recording:
            self._recording.record(actions, frames)
        if self._bots:
            self._bots.deliver(frames)
        self._answer_commands()
        session_of = self._sessions.get
        for viewer, frame in frames:
            receiver = session_of(viewer)
            if receiver is not None and (stepping or frame[0] != _EMPTY_FRAME_MARK):
                receiver.send_frame(frame)
        self.poll()

    def _answer_commands(self) -> None:
        world, store = self.world, self._store
        answers = keep_lists(world, self.roster, store) if store else map(Answer, world.replies)
        self.desk.deliver(answers)
        self.desk.release()
        for event in world.events if world.replies else ():
            if event["type"] == "chat":
                _chat_log.info("<%s> %s", event["from"] or "@console", event["text"])

    def _steer(self, name: str, controls: Input) -> None:
        self.steers.setdefault(name, Steer(name, Input())).input.merge(controls)

    def _expire_bodies(self) -> list[Leave]:
        joining = min(len(self._arrivals), limits.MAX_JOINS_PER_TICK)
        excess = len(self.world.players) + joining - limits.MAX_PLAYERS
        expired = self.roster.expire(self.world.tick, at_least=excess)
        # The scenario's own players go back to standing there, as before anyone came.
        leaving = [seat.name for seat in expired if seat.name.lower() not in self._cast]
        for name in leaving:
            self.steers.pop(name, None)
        return [Leave(name) for name in leaving]

    def _admit(self, actions: list[Action]) -> list[tuple[Session, Seat, bool]]:
        """Seat the next few arrivals, and add the joins that they need to `actions`."""
        admitted: dict[Seat, tuple[Session, Seat, bool]] = {}
        leaving = sum(isinstance(action, Leave) for action in actions)
        room = limits.MAX_PLAYERS - len(self.world.players) + leaving
        for _ in range(min(len(self._arrivals), limits.MAX_JOINS_PER_TICK)):
            session = next(iter(self._arrivals))
            hello = self._arrivals.pop(session)
            seat = self.roster.resumable(hello)
            resumed = seat is not None
            if seat is None:
                try:
                    seat = self._claim(session, hello, room)
                except WireError as error:
                    session.close(error)
                    continue
                room -= 1
                actions.append(Join(hello.name, hello.team, hello.spectate))
            elif seat.session is not None:
                seat.session.close(WireError("replaced", "You resumed on another connection."))
            self.roster.occupy(seat, session)
            admitted[seat] = (session, seat, resumed)
        return list(admitted.values())

    def _claim(self, session: Session, hello: Hello, room: int) -> Seat:
        # Checked again, since the token that let it queue may have ended while it waited.
        operator = self._access.check(hello, session.address, self.seconds)
        body = self.world.find(hello.name)
        if body is not None and not isinstance(body, Player):
            raise WireError("name_taken", f"{hello.name} is the name of a mob.")
        if room <= 0:
            raise WireError("server_full", "The world has no room for another player.")
        return self.roster.claim(hello, operator, self.seconds)

    def _welcome(self, session: Session, seat: Seat, resumed: bool, tick: int) -> None:
        viewer = self._viewers[session] = self._views.open(seat.name)
        self._sessions[viewer] = session
        # A body that was there already keeps its own spelling.
        seat.name = viewer.name or seat.name
        if resumed:
            self.counts.resumes += 1
        else:
            self.counts.joins += 1
            self._steer(seat.name, Input(hold=()))
            if self._store:
                self._store.remember(seat.name)
        rights = " as an operator" * seat.operator
        verb = "resumed" if resumed else "joined"
        _log.info("%s %s from %s%s.", seat.name, verb, session.address, rights)
        ours = {"tick": tick, "token": seat.token, "resumed": resumed}
        message = welcome(self.world, seat.name, seat.operator) | ours
        session.welcome(seat, message | {"lockstep": self.pace.lockstep})
