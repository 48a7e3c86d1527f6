"""Which mode a world plays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.server.modes.mode import Mode

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


def mode_for(world: World) -> Mode:
    return Mode(world)
