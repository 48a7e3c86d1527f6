"""The operator commands that act on the server and not the world: /tick, /reload, /kick, /stop."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_TICK_RATE
from bkstealth.protocol.messages import WireError
from bkstealth.server.commands.dispatch import usage
from bkstealth.server.commands.words import ticks_in
from bkstealth.server.config.root import Config
from bkstealth.server.net.desk import Answer
from bkstealth.server.world.actions import Command, Reconfigure, Reply

if TYPE_CHECKING:
    from bkstealth.server.net.host import Host

ConfigReader = Callable[[], "Future[Config]"]

_log = logging.getLogger(__name__)


def is_control(command: Command) -> bool:
    words = command.text.lower().split(maxsplit=1)
    return bool(words) and words[0] in ("/tick", "/reload", "/kick", "/stop")


class Controls:
    """Runs those commands for a host."""

    def __init__(self, host: "Host", read_config: ConfigReader | None) -> None:
        self._host = host
        self._read_config = read_config
        self._reading: Future[Config] | None = None
        self._reloads: list[Future[None]] = []

    def run(self, command: Command) -> Answer:
        name, *words = command.text.split()
        pace, work, data = self._host.pace, None, None
        try:
            match [name.lower(), *map(str.lower, words)]:
                case ["/tick", *arguments]:
                    text = self._tick(arguments)
                    data = {"tick": self._host.world.tick, "rate": pace.rate, "frozen": pace.frozen}
                case ["/reload"]:
                    text, work = "Reloaded the config.", self._reload()
                case ["/kick", _, *_]:
                    text = self._kick(words[0], " ".join(words[1:]))
                case ["/stop"]:
                    text, self._host.stop_requested = "Stopping the server.", True
                case [other, *_]:
                    raise InputError(usage(other[1:]))
        except InputError as error:
            return Answer(Reply(command, False, str(error)))
        return Answer(Reply(command, True, text, data), work)

    @property
    def has_config(self) -> bool:
        """A reload has finished reading, and waits for the world."""
        return self._reading is not None and self._reading.done()

    def take_config(self) -> list[Reconfigure]:
        """The action of a finished reload, if it read well. Its reply goes out after the step."""
        if self._reading is None or not self._reading.done():
            return []
        reading, waiting = self._reading, self._reloads
        self._reading, self._reloads = None, []
        error = reading.exception()
        if error is not None and not isinstance(error, InputError):
            _log.error("Reading the config failed.", exc_info=error)
        for reload in waiting:
            if error is None:
                reload.set_result(None)
            else:
                reload.set_exception(InputError(f"Kept the old config. {error}"))
        return [] if error else [Reconfigure(reading.result())]

    def _reload(self) -> "Future[None]":
        if self._read_config is None:
            raise InputError("This server was not started from files, so it has none to reload.")
        # The files may have changed since an unfinished read began, so the newest read counts.
        if self._reading is not None:
            self._reading.cancel()
        self._reading = self._read_config()
        self._reloads.append(Future())
        return self._reloads[-1]

    def _kick(self, name: str, reason: str) -> str:
        seat = self._host.roster.find(name)
        if seat is None or seat.session is None:
            raise InputError("No player of that name is connected.")
        seat.session.close(WireError("kicked", f"Kicked by an operator. {reason}".strip()))
        return f"Kicked {seat.name}."

    def _tick(self, arguments: list[str]) -> str:
        pace = self._host.pace
        match arguments:
            case ["query"]:
                state = "sprinting" if pace.sprint_left else "frozen" if pace.frozen else "running"
                return f"The game is {state} at tick {self._host.world.tick}, rate {pace.rate:g}."
            case ["freeze" | "unfreeze" as word]:
                pace.frozen = word == "freeze"
                pace.steps_left = pace.sprint_left = 0
                return "The game is frozen." if pace.frozen else "The game is running."
            case ["step", "stop"]:
                pace.steps_left = 0
                return "Stopped stepping."
            case ["step", *time] if len(time) <= 1:
                if not pace.frozen:
                    raise InputError("The game must be frozen first: /tick freeze.")
                ticks = _ticks(time[0]) if time else 1
                pace.steps_left += ticks
                return f"Stepping {ticks} tick{'s' * (ticks != 1)}."
            case ["sprint", "stop"]:
                pace.sprint_left = 0
                return "Stopped sprinting."
            case ["sprint", word]:
                pace.sprint_left = ticks = _ticks(word)
                return f"Sprinting {ticks} tick{'s' * (ticks != 1)}."
            case ["rate", word]:
                pace.rate = _rate(word)
                pace.restart()
                return f"The rate is now {pace.rate:g} ticks a second."
        raise InputError(usage("tick"))


def _ticks(word: str) -> int:
    if (ticks := ticks_in(word)) < 1:
        raise InputError("A time is at least one tick.")
    return ticks


def _rate(word: str) -> float:
    with suppress(ValueError):
        if 1 <= (rate := float(word)) <= MAX_TICK_RATE:
            return rate
    raise InputError(f"The rate is a number from 1 to {MAX_TICK_RATE}.")
