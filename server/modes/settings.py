"""The `[mode]` table of a scenario."""

from typing import Literal

import attrs


@attrs.frozen
class ModeSettings:
    """How a game is scored."""

    type: Literal["duel", "teams", "free_for_all", "hide_and_seek"]
