"""What the screen draws: a stream of views, and the clock that paces it."""

import abc
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from bkstealth.clients.picture import Picture
from bkstealth.protocol.inputs import Input

Message = dict[str, Any]
Listener = Callable[[Message], None]

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)


class Unavailable(Exception):
    """This source cannot do that. The message is for the player."""


class Progress(NamedTuple):
    """A place in a recording, in ticks."""

    done: int
    total: int


class Tape(Protocol):
    """A recording, as the terminal reads it."""

    @property
    def first_tick(self) -> int: ...

    @property
    def last_tick(self) -> int: ...

    @property
    def names(self) -> Sequence[str]: ...

    def messages(self, name: str | None, tick: int) -> Iterator[Message]:
        """A welcome, the terrain, then every tick from a whole one at or before `tick`.

        They are what the player `name` was sent, or for None the truth.
        """


class Source(abc.ABC):
    """Keeps `picture` up to date.

    `notice` says why nothing new is arriving, while that is so. `invitation` says how to join.
    """

    def __init__(self) -> None:
        self.picture = Picture()
        self.notice = ""
        self.invitation: list[str] = []
        self.paused = False
        self.speed = 1.0
        self.solo = False

    @property
    def progress(self) -> Progress | None:
        """None for a live game."""
        return None

    @abc.abstractmethod
    async def run(self, listener: Listener) -> None:
        """Apply each message, then tell `listener`, until cancelled. InputError if views stop."""

    @abc.abstractmethod
    def send(self, controls: Input) -> None: ...

    @abc.abstractmethod
    def command(self, text: str) -> None: ...

    @abc.abstractmethod
    def pause(self, paused: bool) -> None: ...

    @abc.abstractmethod
    def skip(self, ticks: int) -> None:
        """Move the clock on or back."""

    @abc.abstractmethod
    def set_speed(self, speed: float) -> None: ...

    @abc.abstractmethod
    def next_viewer(self) -> None:
        """Go round the truth and what each player knew."""

    def shift_speed(self, steps: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)])
