"""How users describe a mob type of their own."""

from typing import Literal

import attrs

from bkstealth.server.config.setting import OURS, setting

Attitude = Literal["hostile", "neutral", "passive"]
Attack = Literal["melee", "bow", "spell", "blast"]


@attrs.frozen
class MobSettings:
    """A mob type's numbers. What is left out comes from the built-in type, or a generic hostile."""

    health: float | None = setting(None, "health points", "Full health.", OURS, 0.01)
    damage: float | None = setting(
        None,
        "health points",
        "A blow or spell on normal difficulty. Arrows and blasts ignore it.",
        OURS,
    )
    armor: float | None = setting(None, "armour points", "Natural armour.", OURS, 0, 30)
    speed: float | None = setting(None, "attribute", "A zombie has 0.23.", OURS, 0, 1)
    follow_range: float | None = setting(None, "blocks", "How far it can notice.", OURS, 0, 128)
    width: float | None = setting(None, "blocks", "Its box's side.", OURS, 0.1, 16)
    height: float | None = setting(None, "blocks", "Its box's height.", OURS, 0.1, 16)
    eye: float | None = setting(None, "blocks", "Its eyes' height.", OURS, 0, 16)
    knockback_resistance: float | None = setting(None, "share", "1 is immovable.", OURS, 0, 1)
    attitude: Attitude | None = setting(None, "choice", "Whom it fights.", OURS)
    attack: Attack | None = setting(None, "choice", "How it fights.", OURS)
    drowns: bool | None = setting(None, "switch", "It needs air.", OURS)
    falls: bool | None = setting(None, "switch", "It takes fall damage.", OURS)
