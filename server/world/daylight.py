"""The time of day."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.protocol.terrain.light import DAY_TICKS, darkening_at

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


def set_time(world: World, day_tick: int) -> None:
    world.day_tick = day_tick % DAY_TICKS
    world.sim.darkening = darkening_at(world.day_tick)
