"""Drives a host from the event loop: in real time, frozen and stepped, in lockstep or flat out."""

import asyncio
from collections.abc import Callable
from time import perf_counter

from bkstealth.protocol.wire import TICKS_PER_SECOND
from bkstealth.server.net.host import Host

_BEAT_SECONDS = 1 / TICKS_PER_SECOND
_SWEEP_SECONDS = 1.0
# Event loops keep time in whole milliseconds, and may wake this much early.
_EARLY_SECONDS = 0.001
# Even when ticks are overdue, sockets get this share of the time. One turn of the loop is too
# little, since it accepts only one connection.
_SOCKETS_SHARE = 0.1
# A pause of the whole process must not count as every client's silence.
_LONGEST_COUNTED_GAP_SECONDS = 1.0
# A lockstep server that has waited this long lets joiners and operators in between ticks.
_LOCKSTEP_PATIENCE_SECONDS = 0.25


class Clock:
    """Each beat is one callback, so sockets are served between any two ticks, however late."""

    def __init__(
        self, host: Host, sweep: Callable[[], None], timed: Callable[[float], None]
    ) -> None:
        self._host = host
        self._sweep = sweep
        self._timed = timed
        self._loop = asyncio.get_running_loop()
        self._next_beat: asyncio.Handle | None = None
        self._woken = False
        self._beat_at = self._ticked_at = self._swept_at = self._downloaded_at = perf_counter()
        self.stopped: asyncio.Future[None] = self._loop.create_future()
        """Ends with `stop` or `/stop`, or with the exception that a tick raised."""

    def start(self) -> None:
        self._host.wake = self._wake
        self._next_beat = self._loop.call_soon(self._beat)

    def stop(self) -> None:
        if not self.stopped.done():
            self.stopped.set_result(None)

    def _wake(self) -> None:
        """Something has arrived that a held clock should deal with before its next beat."""
        pace = self._host.pace
        if not self._woken and self._next_beat and (pace.lockstep or not pace.running):
            self._woken = True
            self._next_beat.cancel()
            self._next_beat = self._loop.call_soon(self._beat)

    def _beat(self) -> None:
        self._next_beat, self._woken = None, False
        if self.stopped.done():
            return
        try:
            wait_seconds = self._work(perf_counter())
        except Exception as error:
            self.stopped.set_exception(error)
            return
        if self._host.stop_requested:
            self.stop()
        else:
            self._next_beat = self._loop.call_later(max(0.0, wait_seconds), self._beat)

    def _work(self, now: float) -> float:
        """Do what is due, and return the time until the next beat."""
        host, pace = self._host, self._host.pace
        host.pass_time(min(now - self._beat_at, _LONGEST_COUNTED_GAP_SECONDS))
        self._beat_at = now
        host.poll()
        ticking = self._may_tick() and pace.wait_seconds(now) <= _EARLY_SECONDS
        if ticking:
            pace.count_tick(now)
            self._ticked_at = now
            host.tick()
        elif self._is_held(now) and host.wants_intervention:
            host.intervene()
        if not pace.running:
            pace.restart()
        if host.downloads.active and now - self._downloaded_at >= _BEAT_SECONDS / 2:
            self._downloaded_at = now
            host.downloads.send_some()
        if now - self._swept_at >= _SWEEP_SECONDS:
            self._swept_at = now
            self._sweep()
        done = perf_counter()
        if ticking:
            self._timed(done - now)
        if self._may_tick():
            wait_seconds = max(pace.wait_seconds(done), (done - now) * _SOCKETS_SHARE)
            return wait_seconds if wait_seconds < 1.5 * _BEAT_SECONDS else _BEAT_SECONDS
        return 0.0 if self._is_held(done) and host.wants_intervention else _BEAT_SECONDS

    def _may_tick(self) -> bool:
        return self._host.pace.running and not self._host.awaits_clients

    def _is_held(self, now: float) -> bool:
        out_of_patience = now - self._ticked_at > _LOCKSTEP_PATIENCE_SECONDS
        return not self._host.pace.running or (self._host.awaits_clients and out_of_patience)
