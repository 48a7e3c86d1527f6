"""How a round or a game ended."""

from collections.abc import Mapping
from typing import Literal

import attrs

Reason = Literal["elimination", "kills", "goal", "time", "forfeit"]


@attrs.frozen
class Result:
    """`winner` is a side (a team, or a player who has none), or None for a draw.

    `reason` is how the last round ended, and `wins` counts each side's rounds.
    """

    winner: str | None
    reason: Reason
    wins: Mapping[str, int]
