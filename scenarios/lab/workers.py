"""Plays games in child processes, so that nothing a bot does can stop a batch.

A child notes whose turn it is in shared memory. If it dies or sticks there, the game is played
again in a new child, and that bot forfeits at that turn instead of taking it.
"""

import gc
import multiprocessing
import os
import signal
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import attrs

from bkstealth.clients.route import compile_routing
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import BOT_TURN_TIMEOUT_SECONDS
from bkstealth.scenarios.lab.job import Game, Job, Ticket
from bkstealth.scenarios.lab.play import play, seat_game
from bkstealth.server.world.warmup import calm_the_collector, compile_engine

# The game itself interrupts a slow bot. These are for one that cannot be interrupted.
STUCK_BOT_SECONDS = 2 * BOT_TURN_TIMEOUT_SECONDS
STUCK_LOADING_SECONDS = 8 * BOT_TURN_TIMEOUT_SECONDS
STUCK_ENGINE_SECONDS = 300.0
_POLL_SECONDS = 0.25
_ENGINE = -1


class BotCrashError(Exception):
    """Stands in for the turn in which a bot took its process down."""

    # Its author has no use for our module's name.
    __module__ = "builtins"


# These keep their bots alive, whose `finally` blocks would otherwise run when they are collected.
_crashes: list[BotCrashError] = []


@attrs.define
class _Attempt:
    """A game to play. `doomed` has, by player number, the turn at which they forfeit and why."""

    ticket: Ticket
    doomed: dict[int, tuple[int, str]] = attrs.Factory(dict)
    is_retry: bool = False


class _Child:
    def __init__(self, job: Job, context: Any, siblings: Iterable["_Child"]) -> None:
        self.pipe, theirs = context.Pipe()
        # Whose turn it is, how many there have been, and whether all bots have loaded.
        self.turn = context.RawArray("q", [_ENGINE, 0, False])
        self.attempt: _Attempt | None = None
        self.last_turn = 0
        self.stuck_seconds = 0.0
        # A forked child would otherwise hold these open, and outlive a parent that was killed.
        forked = context.get_start_method() == "fork"
        inherited = [self.pipe, *(child.pipe for child in siblings)] if forked else []
        self.process = context.Process(target=_serve, args=(job, theirs, self.turn, inherited))
        self.process.start()
        theirs.close()

    def give(self, attempt: _Attempt) -> None:
        self.attempt, self.stuck_seconds = attempt, 0.0
        with suppress(OSError):  # It has died, which the next look at its pipe shows.
            self.pipe.send(attempt)

    def is_stuck(self, waited_seconds: float) -> bool:
        player, turn, loaded = self.turn
        self.stuck_seconds = self.stuck_seconds + waited_seconds if turn == self.last_turn else 0.0
        self.last_turn = turn
        limit = STUCK_BOT_SECONDS if loaded else STUCK_LOADING_SECONDS
        return self.stuck_seconds > (STUCK_ENGINE_SECONDS if player == _ENGINE else limit)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Workers:
    """Up to `count` child processes for one job. They start when needed; `close` ends them."""

    def __init__(self, job: Job, count: int, start_method: str) -> None:
        self._job = job
        self._count = count
        self._context = multiprocessing.get_context(start_method)
        self._children: list[_Child] = []

    def play(self, tickets: Iterable[Ticket]) -> Iterator[Game]:
        """Yield each game as it finishes."""
        waiting = deque(_Attempt(ticket) for ticket in tickets)
        looked_at = time.monotonic()
        while busy := self._hand_out(waiting):
            ready = wait([child.pipe for child in busy], _POLL_SECONDS)
            # Capped, so that time spent suspended is held against nobody.
            waited = min(time.monotonic() - looked_at, 2 * _POLL_SECONDS)
            looked_at = time.monotonic()
            finished = []
            for child in busy:
                if child.pipe in ready:
                    try:
                        finished.append(child.pipe.recv())
                        child.attempt = None
                    except (EOFError, OSError):
                        finished += self._bury(child, None, waiting)
                elif child.is_stuck(waited):
                    finished += self._bury(child, "hung and could not be interrupted", waiting)
            self._hand_out(waiting)
            for outcome in finished:
                if isinstance(outcome, InputError):
                    raise outcome
                yield outcome

    def close(self) -> None:
        while self._children:
            self._children.pop().stop()

    def _hand_out(self, waiting: deque[_Attempt]) -> list[_Child]:
        for child in self._children:
            if waiting and child.attempt is None:
                child.give(waiting.popleft())
        while waiting and len(self._children) < self._count:
            self._children.append(_Child(self._job, self._context, self._children))
            self._children[-1].give(waiting.popleft())
        return [child for child in self._children if child.attempt is not None]

    def _bury(self, child: _Child, cause: str | None, waiting: deque[_Attempt]) -> list[Game]:
        """Queue a lost child's game again, or give it up if that cannot help."""
        if cause is None:
            child.process.join(1)
            cause = f"ended its process ({_describe_exit(child.process.exitcode)})"
        self._children.remove(child)
        child.stop()
        attempt, (player, turn, _) = child.attempt, child.turn
        assert attempt is not None
        if player != _ENGINE and player not in attempt.doomed:
            attempt.doomed[player] = (turn, f"It {cause}.")
        elif attempt.is_retry:
            return [_failed(attempt.ticket, f"The game {cause}.")]
        else:
            # Perhaps a doomed bot did it again while being closed. This time none is even loaded.
            attempt.doomed = {number: (0, why) for number, (_, why) in attempt.doomed.items()}
            attempt.is_retry = True
        waiting.appendleft(attempt)
        return []


def warm_up() -> None:
    """Load or compile all that a game needs."""
    compile_engine()
    compile_routing()


def _describe_exit(code: int | None) -> str:
    if code is not None and code < 0:
        return signal.strsignal(-code) or f"signal {-code}"
    return f"exit status {code}"


def _failed(ticket: Ticket, text: str) -> Game:
    return Game(*ticket, reason="error", failure=text)


def _serve(job: Job, pipe: Connection, turn: Any, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Standard output is for results, whatever a bot prints.
    os.dup2(2, 1)
    for connection in inherited:
        connection.close()
    os.chdir(job.folder)
    warm_up()
    calm_the_collector()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_play(job, pipe.recv(), turn))
            # A finished world is one large cycle.
            gc.collect()


def _play(job: Job, attempt: _Attempt, turn: Any) -> Game | InputError:
    turn[:] = _ENGINE, 0, False
    try:
        seating = seat_game(job, attempt.ticket)
        names = [player.name for player in seating.setup.players]
        return play(job, attempt.ticket, seating, _turn_keeper(names, turn, attempt))
    except InputError as error:
        return InputError(str(error))
    except Exception:
        return _failed(attempt.ticket, traceback.format_exc())
    finally:
        turn[0] = _ENGINE


def _turn_keeper(names: list[str], turn: Any, attempt: _Attempt) -> Callable[[str | None], None]:
    numbers = {None: _ENGINE} | {name: number for number, name in enumerate(names)}
    doomed = dict(attempt.doomed)

    def before_turn(name: str | None) -> None:
        turn[0] = number = numbers[name]
        turn[1] += 1
        if name is None:
            turn[2] = True
        elif number in doomed and turn[1] >= doomed[number][0]:
            _crashes.append(BotCrashError(doomed.pop(number)[1]))
            raise _crashes[-1]

    return before_turn
