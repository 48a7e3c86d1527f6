"""How users describe a mob type of their own."""

from typing import Literal

import attrs


@attrs.frozen
class MobSettings:
    """A mob type's numbers. What is left out comes from the built-in type, or a generic hostile."""

    health: float | None = None
    damage: float | None = None
    armor: float | None = None
    speed: float | None = None
    follow_range: float | None = None
    width: float | None = None
    height: float | None = None
    attitude: Literal["hostile", "neutral", "passive"] | None = None
