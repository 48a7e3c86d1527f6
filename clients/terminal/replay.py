"""A recording as a source of views."""

import asyncio
from collections.abc import Iterator

from bkstealth.clients.picture import Picture
from bkstealth.clients.terminal import warmup
from bkstealth.clients.terminal.source import (
    Listener,
    Message,
    Progress,
    Source,
    Tape,
    Unavailable,
)
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.wire import TICKS_PER_SECOND


class ReplaySource(Source):
    """Plays a tape. Each seek or change of viewer starts a new `picture`."""

    def __init__(self, tape: Tape, viewer: str | None) -> None:
        super().__init__()
        self.notice = warmup.NOTICE
        self._tape = tape
        self._viewer = viewer
        self._tick = tape.first_tick
        self._ticks_due = 0.0
        self._messages: Iterator[Message] = iter(())
        self._upcoming: Message | None = None
        self._listener: Listener = lambda message: None

    @property
    def progress(self) -> Progress:
        first = self._tape.first_tick
        return Progress(self._tick - first, self._tape.last_tick - first)

    async def run(self, listener: Listener) -> None:
        await warmup.finished()
        self.start(listener)
        clock = asyncio.get_running_loop().time
        next_frame = clock()
        while True:
            next_frame = max(next_frame + 1 / TICKS_PER_SECOND, clock())
            await asyncio.sleep(next_frame - clock())
            self.advance_frame()

    def start(self, listener: Listener) -> None:
        self._listener = listener
        self.notice = ""
        self._rewind_to(self._tick)

    def advance_frame(self) -> None:
        """Play what falls in a twentieth of a second at the present speed."""
        if not self.paused:
            ticks, self._ticks_due = divmod(self._ticks_due + self.speed, 1)
            self._play_to(self._tick + int(ticks))

    def pause(self, paused: bool) -> None:
        if not paused and self._tick >= self._tape.last_tick:
            self._rewind_to(self._tape.first_tick)
        self.paused = paused

    def skip(self, ticks: int) -> None:
        if 0 <= ticks <= 5 * TICKS_PER_SECOND:
            self._play_to(self._tick + ticks)
        else:
            self._rewind_to(self._tick + ticks)

    def set_speed(self, speed: float) -> None:
        self.speed = speed

    def next_viewer(self) -> None:
        viewers = [None, *self._tape.names]
        after = viewers.index(self._viewer) + 1 if self._viewer in viewers else 0
        self._viewer = viewers[after % len(viewers)]
        self._rewind_to(self._tick)

    def send(self, controls: Input) -> None:
        raise Unavailable("A replay cannot be changed.")

    def command(self, text: str) -> None:
        raise Unavailable("A replay takes no commands or chat.")

    def _rewind_to(self, tick: int) -> None:
        tick = min(max(tick, self._tape.first_tick), self._tape.last_tick)
        # While the old picture lasts, the new one shares its map and need not decode it again.
        old, self.picture = self.picture, Picture()
        # The truth has no body, and so no status of its own.
        self.picture.status.spectator = self._viewer is None
        self._messages = self._tape.messages(self._viewer, tick)
        self._upcoming = next(self._messages, None)
        self._play_to(tick)
        del old

    def _play_to(self, tick: int) -> None:
        self._tick = min(tick, self._tape.last_tick)
        while (message := self._upcoming) is not None:
            if message["type"] == "tick" and message["tick"] > self._tick:
                break
            self.picture.apply(message)
            self._listener(message)
            self._upcoming = next(self._messages, None)
        self.paused |= self._tick == self._tape.last_tick
