"""When ticks are due. It is told the time, and reads no clock."""

import attrs

from bkstealth.protocol.limits import MAX_CATCH_UP_TICKS
from bkstealth.protocol.wire import TICKS_PER_SECOND


@attrs.define
class Pace:
    """The state that `/tick` changes, and a schedule that does not drift."""

    frozen: bool = False
    lockstep: bool = False
    rate: float = TICKS_PER_SECOND
    steps_left: int = 0
    sprint_left: int = 0
    skipped_ticks: int = 0
    _due_seconds: float | None = None

    @property
    def running(self) -> bool:
        return not self.frozen or self.steps_left > 0 or self.sprint_left > 0

    def wait_seconds(self, now: float) -> float:
        """How long until the next tick. Zero or less means that it is due."""
        if self.sprint_left or self._due_seconds is None:
            return 0.0
        return self._due_seconds - now

    def count_tick(self, now: float) -> None:
        """A tick starts now: schedule the next from when this one was due."""
        if self.sprint_left:
            self.sprint_left -= 1
            self._due_seconds = None
            return
        self.steps_left = max(0, self.steps_left - 1)
        due = now if self._due_seconds is None else self._due_seconds
        behind_ticks = int((now - due) * self.rate)
        # After a stall the game loses time, rather than race ahead of its players.
        allowed = 0 if self.lockstep else MAX_CATCH_UP_TICKS * max(1, self.rate / TICKS_PER_SECOND)
        lost_ticks = max(0, behind_ticks - int(allowed))
        if not self.lockstep:
            self.skipped_ticks += lost_ticks
        self._due_seconds = due + (1 + lost_ticks) / self.rate

    def restart(self) -> None:
        """Forget the schedule, so that time spent frozen or at another rate is not caught up."""
        self._due_seconds = None
