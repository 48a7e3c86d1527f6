"""The part of a Bot that presses keys. Each call returns at once, and acts in the next tick."""

import math

from bkstealth.clients import aim
from bkstealth.clients.senses import Senses
from bkstealth.clients.state import Entity, Target
from bkstealth.protocol.errors import suggestion
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.wire import HOTBAR_SLOTS, KEYS, Key

_KNOWN_KEYS = frozenset(KEYS)


class Controls(Senses):
    """Keys, look and clicks."""

    held: frozenset[Key] = frozenset()
    """The keys that are down."""
    _input: Input | None = None
    _last_look: tuple[float, float] | None = None
    _last_slot: int | None = None

    def hold(self, *keys: Key) -> None:
        """Hold exactly these keys: forward, back, left, right, jump, sneak, sprint and use."""
        self._set_held(_checked(keys))

    def press(self, *keys: Key) -> None:
        """Hold these keys as well."""
        if not self.held.issuperset(keys):
            self._set_held(self.held | _checked(keys))

    def release(self, *keys: Key) -> None:
        """Let go of these keys."""
        self._set_held(self.held - _checked(keys))

    def look(self, yaw: float | Target, pitch: float = 0.0) -> None:
        """Face a yaw and pitch in degrees; or, given an entity or a point, face that."""
        if isinstance(yaw, (Entity, tuple, list)):
            self.look_at(yaw)
        elif math.isfinite(yaw) and math.isfinite(pitch):
            wrapped = (float(yaw) + 180.0) % 360.0 - 180.0
            self._set_look(wrapped, min(max(float(pitch), -90.0), 90.0))
        else:
            raise ValueError(f"look needs finite angles, not yaw {yaw} and pitch {pitch}")

    def look_at(self, target: Target) -> None:
        """Face an entity or a point."""
        self._set_look(*aim.aim_at(self.me, self._as_target(target)))

    def turn(self, degrees: float) -> None:
        """Turn right, or left if negative."""
        self.look(self.me.yaw + degrees, self.me.pitch)

    def select(self, item: int | str) -> bool:
        """Take up a hotbar slot (0 to 8), or the first item named so, such as "bow" or "sword".

        Returns False if you have no such item. Changing the item restarts the attack charge.
        """
        slot = self.slot_of(item) if isinstance(item, str) else item
        if slot is None:
            return False
        if slot not in range(HOTBAR_SLOTS):
            raise ValueError(f"a hotbar slot is 0 to {HOTBAR_SLOTS - 1}, not {slot!r}")
        if slot != self.me.slot or self._last_slot not in (None, slot):
            self._last_slot = self._pending().slot = int(slot)
        return True

    def attack(self) -> None:
        """Swing along your look, whatever the charge. `strike` aims and waits for you."""
        self._pending().attack = True

    def interact(self) -> None:
        """Open or shut the door, trapdoor or gate that you look at."""
        self._pending().interact = True

    def shout(self) -> None:
        """Make a sound that draws mobs."""
        self._pending().shout = True

    def _pending(self) -> Input:
        if self._input is None:
            self._input = Input()
        return self._input

    def _set_held(self, keys: frozenset[Key]) -> None:
        if keys != self.held:
            self.held = keys
            self._pending().hold = tuple(sorted(keys))

    def _set_look(self, yaw: float, pitch: float) -> None:
        # Under lag `me` is behind what was sent, and a teleport turns you, so both must agree.
        if (yaw, pitch) != self._last_look or abs(yaw - self.me.yaw) > 0.01:
            self._last_look = yaw, pitch
            pending = self._pending()
            pending.yaw, pending.pitch = yaw, pitch


def _checked(keys: tuple[Key, ...]) -> frozenset[Key]:
    for key in keys:
        if not isinstance(key, str) or key not in _KNOWN_KEYS:
            hint = suggestion(str(key), KEYS)
            raise ValueError(f"{key!r} is not a key.{hint} The keys are {', '.join(KEYS)}.")
    return frozenset(keys)
