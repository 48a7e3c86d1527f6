"""Things that happen later, in order of (tick, sequence)."""

import heapq
import itertools
from collections.abc import Callable

import attrs


@attrs.define(eq=False)
class Timer:
    tick: int
    action: Callable[[], None] | None

    def cancel(self) -> None:
        self.action = None


class Schedule:
    def __init__(self) -> None:
        self._queue: list[tuple[int, int, Timer]] = []
        self._sequence = itertools.count()

    def at(self, tick: int, action: Callable[[], None]) -> Timer:
        """Run `action` at the start of `tick`, or of the next tick if that one has begun."""
        timer = Timer(tick, action)
        heapq.heappush(self._queue, (tick, next(self._sequence), timer))
        return timer

    def run_due(self, tick: int) -> None:
        queue = self._queue
        while queue and queue[0][0] <= tick:
            if action := heapq.heappop(queue)[2].action:
                action()
