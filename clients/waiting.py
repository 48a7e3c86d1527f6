"""The part of a Bot that waits, in ticks, and behaves alike under every clock."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import Any, Protocol, TypeVar

from bkstealth.clients.events import Event
from bkstealth.clients.failures import NotABotMethod
from bkstealth.clients.senses import Senses

T = TypeVar("T")
E = TypeVar("E", bound=Event)

_MAX_INSTANT_RETURNS_PER_TICK = 16


class Clock(Protocol):
    """What a driver gives a bot to wait on."""

    def next_tick(self) -> Awaitable[None]: ...


class HeadlessClock:
    """A wait yields the clock itself to the driver, which resumes the bot after the next step."""

    def next_tick(self) -> Awaitable[None]:
        return self

    def __await__(self) -> Generator[Any, None, None]:
        yield self


class Waiting(Senses):
    """Waits. While one lasts, the keys stay held."""

    _clock: Clock
    _instant_returns = (0, 0)

    async def tick(self, count: int = 1) -> None:
        """Wait for `count` ticks, and for one at least. There are 20 in a second."""
        await self._clock.next_tick()
        if count > 1:
            for _ in range(int(count) - 1):
                await self._clock.next_tick()

    async def until(self, condition: Callable[[], T], timeout: int | None = None) -> T | None:
        """Wait until `condition()` is true and return its value; or None after `timeout` ticks."""
        if not callable(condition):
            raise TypeError("until needs a function, such as `lambda: bot.hud.tier == 4`")
        if value := condition():
            await self._never_spin()
            return value
        waited = 0
        while True:
            await self._clock.next_tick()
            if value := condition():
                return value
            waited += 1
            if timeout is not None and waited >= timeout:
                return None

    async def next_event(self, *kinds: type[E], timeout: int | None = None) -> E | None:
        """Wait for a later event of one of these classes; or None after `timeout` ticks."""
        start = self.now
        found = await self.until(lambda: self.now > start and self.events_of(*kinds), timeout)
        return found[0] if isinstance(found, list) else None

    async def race(self, *actions: Awaitable[Any]) -> tuple[int, Any]:
        """Run actions side by side until one ends, and stop the rest. Returns its place and result.

        In a tie the first listed wins.
        """
        if not actions or not all(map(inspect.isawaitable, actions)):
            raise TypeError("race needs actions, such as `bot.race(bot.goto(spot), bot.tick(40))`")
        runners = [_Runner(action, self._clock) for action in actions]
        try:
            while True:
                for place, runner in enumerate(runners):
                    try:
                        runner.advance()
                    except StopIteration as finish:
                        return place, finish.value
                await self._clock.next_tick()
        finally:
            for runner in runners:
                runner.stop()

    async def timeout(self, ticks: int, action: Awaitable[T]) -> T | None:
        """Run `action` for at most `ticks`. Returns its result, or None if time ran out."""
        place, result = await self.race(action, self.tick(ticks))
        return result if place == 0 else None

    async def _never_spin(self) -> None:
        """Precede a return that took no time, so that a loop around it still lets time pass."""
        tick, count = self._instant_returns
        count = count + 1 if tick == self.now else 1
        self._instant_returns = self.now, count
        if count > _MAX_INSTANT_RETURNS_PER_TICK:
            await self._clock.next_tick()


class _Runner:
    """One side of a race. Stepping it by hand keeps the order of turns the same on every clock."""

    def __init__(self, action: Awaitable[Any], clock: Clock) -> None:
        self._steps: Coroutine[Any, Any, Any] | Generator[Any, Any, Any] = (
            action if isinstance(action, Coroutine) else action.__await__()
        )
        self._headless = clock if isinstance(clock, HeadlessClock) else None
        self._awaited: asyncio.Future[Any] | None = None

    def advance(self) -> None:
        if self._awaited is not None and not self._awaited.done():
            return
        awaited = self._steps.send(None)
        if self._headless is not None:
            while awaited is not self._headless:
                awaited = self._steps.throw(NotABotMethod())
        else:
            self._awaited = awaited
            if awaited is not None:
                # What a Task does on taking charge of a future, so that others can await it too.
                awaited._asyncio_future_blocking = False

    def stop(self) -> None:
        if self._awaited is not None:
            self._awaited.cancel()
        self._steps.close()
