"""How a config key is declared. The dump, the checks and the reference page all read this."""

from typing import Any, Literal, TypeVar

import attrs

T = TypeVar("T")

Source = Literal["BK's Stealth", "Cloak and Dagger", "Minecraft", "ours"]
BK: Source = "BK's Stealth"
CLOAK: Source = "Cloak and Dagger"
VANILLA: Source = "Minecraft"
OURS: Source = "ours"


@attrs.frozen
class About:
    """What a key means. `low` and `high` bound a number, or each number of a list."""

    unit: str
    meaning: str
    source: Source
    low: float
    high: float


def setting(
    default: T, unit: str, meaning: str, source: Source, low: float = 0, high: float = 1_000_000
) -> T:
    """Declare a key of a config section."""
    about = About(unit, meaning, source, low, high)
    return attrs.field(default=default, metadata={"about": about})


def about(field: "attrs.Attribute[Any]") -> About | None:
    """The description of a field that was declared with `setting`."""
    return field.metadata.get("about")
