"""Which mode a world plays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.server.modes.mode import Mode
from bkstealth.server.modes.scored import ScoredMode
from bkstealth.server.modes.variants import Duel, Heist, HideAndSeek

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

_VARIANTS: dict[str, type[ScoredMode]] = {
    "duel": Duel,
    "hide_and_seek": HideAndSeek,
    "heist": Heist,
}


def mode_for(world: World) -> Mode:
    settings = world.setup.mode
    if settings is None:
        return Mode(world)
    return _VARIANTS.get(settings.type, ScoredMode)(world, settings)
