"""A slow network on demand, between a real socket and its protocol."""

import asyncio
import random
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import attrs

from bkstealth.protocol.limits import RESYNC_BACKLOG_BYTES


@attrs.frozen
class Lag:
    """A round trip takes `latency_seconds` longer, and up to `jitter_seconds` more at random."""

    latency_seconds: float
    jitter_seconds: float = 0.0

    @property
    def longest_seconds(self) -> float:
        return self.latency_seconds + self.jitter_seconds

    def one_way_seconds(self) -> float:
        return (self.latency_seconds + random.uniform(0, self.jitter_seconds)) / 2


class _DelayLine:
    """Makes calls late and, as TCP would, in order."""

    def __init__(self, lag: Lag) -> None:
        self._lag = lag
        self._loop = asyncio.get_running_loop()
        self._calls: deque[tuple[float, Callable[[], object]]] = deque()

    def add(self, call: Callable[[], object]) -> None:
        due = self._loop.time() + self._lag.one_way_seconds()
        if not self._calls:
            self._loop.call_at(due, self._run)
        self._calls.append((due, call))

    def _run(self) -> None:
        # The first is due even if the timer woke a hair early.
        now = max(self._loop.time(), self._calls[0][0])
        while self._calls and self._calls[0][0] <= now:
            self._calls[0][1]()
            self._calls.popleft()
        if self._calls:
            self._loop.call_at(self._calls[0][0], self._run)


class Lagged(asyncio.Protocol):
    """Hands a protocol what its socket receives, late."""

    _transport: asyncio.Transport

    def __init__(self, inner: asyncio.Protocol, lag: Lag) -> None:
        self._inner = inner
        self._lag = lag
        self._line = _DelayLine(lag)
        self._waiting_bytes = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        late = _LaggedTransport(self._transport, self._lag)
        self._inner.connection_made(cast(asyncio.Transport, late))

    def connection_lost(self, exc: Exception | None) -> None:
        self._line.add(partial(self._inner.connection_lost, exc))

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def data_received(self, data: bytes) -> None:
        self._waiting_bytes += len(data)
        if self._waiting_bytes > RESYNC_BACKLOG_BYTES:
            self._transport.pause_reading()
        self._line.add(partial(self._pass_in, data))

    def _pass_in(self, data: bytes) -> None:
        self._waiting_bytes -= len(data)
        if self._waiting_bytes == 0 and not self._transport.is_closing():
            self._transport.resume_reading()
        self._inner.data_received(data)


class _LaggedTransport:
    """Stands in for a transport, and does its writing and closing late."""

    def __init__(self, transport: asyncio.Transport, lag: Lag) -> None:
        self._transport = transport
        self._line = _DelayLine(lag)

    def write(self, data: bytes) -> None:
        self._later(partial(self._transport.write, data))

    def write_eof(self) -> None:
        self._later(self._transport.write_eof)

    def close(self) -> None:
        self._later(self._transport.close)

    def abort(self) -> None:
        self._line.add(self._transport.abort)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _later(self, call: Callable[[], object]) -> None:
        def call_if_open() -> None:
            try:
                if not self._transport.is_closing():
                    call()
            except OSError:
                self._transport.abort()

        self._line.add(call_if_open)
