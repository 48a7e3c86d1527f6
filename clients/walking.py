"""The part of a Bot that goes places."""

from collections.abc import Callable

import attrs

from bkstealth.clients.controls import Controls
from bkstealth.clients.route import Route
from bkstealth.clients.state import Entity, Target
from bkstealth.clients.waiting import Waiting
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.wire import Key

STEERING_KEYS: frozenset[Key] = frozenset(("forward", "back", "left", "right", "jump"))


@attrs.frozen
class Outcome:
    """True if an action did what was asked. If not, `reason` says why."""

    ok: bool
    reason: str = ""

    def __bool__(self) -> bool:
        return self.ok


DONE = Outcome(True)


class Walking(Controls, Waiting):
    """Following routes."""

    async def goto(
        self,
        target: Target,
        within: float = 0.5,
        *,
        prefer_dark: bool = False,
        until: Callable[[], object] | None = None,
    ) -> Outcome:
        """Walk to a point or after an entity, and stop early if `until()` turns true.

        It keeps your sneak, sprint and use keys. If the entity vanishes, it goes to where that was.
        """
        route = Route(self.picture, self._as_target(target), within, prefer_dark)
        start, last, stood_up = self.now, None, False
        try:
            while (controls := route.step()) is not None:
                if until is not None and until():
                    break
                if controls is not last:
                    last = controls
                    if route.must_stand != stood_up and (stood_up or "sneak" in self.held):
                        stood_up = route.must_stand
                        (self.release if stood_up else self.press)("sneak")
                    self._steer(controls)
                await self._clock.next_tick()
                if isinstance(route.goal, Entity) and not route.goal.visible:
                    route.goal = self._as_target(route.goal)
        finally:
            self._set_held(self.held - STEERING_KEYS)
            if stood_up:
                self.press("sneak")
        if self.now == start:
            await (self._never_spin() if route.failure is None else self._clock.next_tick())
        if controls is not None:
            return Outcome(False, "interrupted")
        if route.failure is not None:
            return Outcome(False, route.failure)
        if isinstance(route.goal, Entity) and not route.goal.visible:
            return Outcome(False, "it is out of sight")
        return DONE

    def _steer(self, controls: Input) -> None:
        self._set_held((self.held - STEERING_KEYS).union(controls.hold or ()))
        if controls.yaw is not None:
            self._set_look(controls.yaw, controls.pitch or 0.0)
        if controls.interact:
            self.interact()
