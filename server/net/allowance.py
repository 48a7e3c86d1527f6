"""Rate limits."""

_TIDY_SECONDS = 10.0


class Allowance:
    """Allows `per_second` units on average and `burst` at once: a token bucket in one number."""

    __slots__ = ("_burst_seconds", "_paid_until", "_unit_seconds")

    def __init__(self, per_second: float, burst: float) -> None:
        self._unit_seconds = 1 / per_second
        # The half unit keeps rounding from refusing the last of a burst.
        self._burst_seconds = (burst + 0.5) / per_second
        self._paid_until = float("-inf")

    def take(self, now: float, units: int = 1) -> bool:
        """Spend `units` if they are there."""
        paid_until = self._paid_until
        paid_until = (paid_until if paid_until > now else now) + units * self._unit_seconds
        if paid_until - now > self._burst_seconds:
            return False
        self._paid_until = paid_until
        return True

    def is_spent(self, now: float) -> bool:
        return self._paid_until + self._unit_seconds - now > self._burst_seconds

    def is_full(self, now: float) -> bool:
        return self._paid_until <= now


class Allowances:
    """An allowance for each address, or other key. Those that have refilled are forgotten."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._limit = (per_second, burst)
        self._by_address: dict[str, Allowance] = {}
        self._tidied_at = 0.0

    def take(self, address: str, now: float) -> bool:
        if now - self._tidied_at > _TIDY_SECONDS:
            self._tidied_at = now
            kept = self._by_address.items()
            self._by_address = {key: left for key, left in kept if not left.is_full(now)}
        return self._by_address.setdefault(address, Allowance(*self._limit)).take(now)

    def is_spent(self, address: str, now: float) -> bool:
        return address in self._by_address and self._by_address[address].is_spent(now)
