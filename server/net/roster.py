"""Whose name is whose: seats, resume tokens and the grace period after a drop."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import attrs

from bkstealth.protocol import limits
from bkstealth.protocol.messages import Hello, WireError
from bkstealth.protocol.wire import TICKS_PER_SECOND, Key
from bkstealth.server.net.access import matches, new_secret

if TYPE_CHECKING:
    from bkstealth.server.net.session import Session

_GRACE_SECONDS = limits.RESUME_GRACE_TICKS / TICKS_PER_SECOND
# A client that vanishes this soon, without a word, may never have read its token.
_TOKEN_IN_FLIGHT_SECONDS = 0.25


@attrs.define(eq=False)
class Seat:
    """A player's claim on a body. It outlasts the session by the grace period."""

    name: str
    operator: bool
    taken_at_seconds: float
    token: str = attrs.field(factory=new_secret, repr=False)
    session: "Session | None" = None
    held: tuple[Key, ...] = ()
    spoke: bool = False
    leave_tick: int = 0


class Roster:
    """The seats of a server. Names match in any letter case.

    After a drop the name is kept for the token's holder. After a deliberate quit it is free at
    once, and whoever joins under it gets the body as it stands.
    """

    def __init__(self, max_players: int, bot_names: Collection[str] = ()) -> None:
        self.max_players = max_players
        self._bot_names = {name.lower() for name in bot_names}
        self._seats: dict[str, Seat] = {}
        # Both are in order of departure, so the first entry is always the next to run out.
        self._absent: dict[Seat, None] = {}
        self._reserved_until: dict[Seat, float] = {}

    @property
    def connected(self) -> int:
        return len(self._seats) - len(self._absent)

    def find(self, name: str) -> Seat | None:
        return self._seats.get(name.lower())

    def resumable(self, hello: Hello) -> Seat | None:
        """The seat that this hello's token opens. A stale token opens none, and is no error."""
        seat = self.find(hello.name)
        return seat if seat is not None and matches(hello.token, seat.token) else None

    def claim(self, hello: Hello, operator: bool, now: float) -> Seat:
        """Make a new seat, or raise WireError. An earlier holder's token and rights end here."""
        self._lapse_reservations(now)
        key = hello.name.lower()
        earlier = self._seats.get(key)
        if key in self._bot_names:
            raise WireError("name_taken", f"{hello.name} is one of the scenario's bots.")
        if earlier is not None and earlier.session is not None:
            raise WireError("name_taken", f"{earlier.name} is already connected.")
        if earlier is not None and earlier in self._reserved_until and not operator:
            wait = math.ceil(self._reserved_until[earlier] - now)
            text = f"{earlier.name} lost their connection. The name is kept for {wait} s more."
            raise WireError("name_taken", text)
        if self.connected + len(self._reserved_until) >= self.max_players and not operator:
            raise WireError("server_full", f"The server is full ({self.max_players} players).")
        if earlier is not None:
            self.forget(earlier)
        seat = self._seats[key] = Seat(hello.name, operator, now)
        return seat

    def occupy(self, seat: Seat, session: "Session") -> None:
        seat.session = session
        self._absent.pop(seat, None)
        self._reserved_until.pop(seat, None)

    def vacate(self, seat: Seat, tick: int, now: float, *, reserve: bool) -> None:
        seat.session = None
        seat.leave_tick = tick + limits.RESUME_GRACE_TICKS
        self._absent[seat] = None
        if reserve and (seat.spoke or now - seat.taken_at_seconds > _TOKEN_IN_FLIGHT_SECONDS):
            # In real time, so that a frozen clock keeps no name for ever.
            self._reserved_until[seat] = now + _GRACE_SECONDS

    def expire(self, tick: int, at_least: int = 0) -> list[Seat]:
        """Forget the seats whose grace is over, and more of the oldest to reach `at_least`."""
        expired: list[Seat] = []
        for seat in self._absent:
            if seat.leave_tick > tick and len(expired) >= at_least:
                break
            expired.append(seat)
        for seat in expired:
            self.forget(seat)
        return expired

    def forget(self, seat: Seat) -> None:
        del self._seats[seat.name.lower()]
        self._absent.pop(seat, None)
        self._reserved_until.pop(seat, None)

    def _lapse_reservations(self, now: float) -> None:
        while self._reserved_until:
            seat, until = next(iter(self._reserved_until.items()))
            if until > now:
                return
            del self._reserved_until[seat]
