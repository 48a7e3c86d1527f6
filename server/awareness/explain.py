"""A mob's detection range, for people to read."""

import attrs

from bkstealth.protocol.terrain.grid import Grid
from bkstealth.server.awareness.detection import (
    FACTOR_NAMES,
    Profile,
    Senses,
    Sighting,
    draw_profile,
    size_up,
)
from bkstealth.server.world.state import Body, Sim


@attrs.frozen
class RangeFactors:
    """`range` is `follow_range` times all the `factors`, and at least `least_range`."""

    range: float
    follow_range: float
    least_range: float
    factors: dict[str, float]
    in_view: bool
    stealth: float
    light: int
    adapted_light: int

    def lines(self) -> list[str]:
        product = "".join(f" x {name} {value:.4g}" for name, value in self.factors.items())
        floor = f" (never under {self.least_range:g})" if self.range == self.least_range else ""
        return [
            f"follow range {self.follow_range:g}{product} = {self.range:.4g} blocks{floor}",
            f"stealth {self.stealth:g}, light {self.light}, eyes adapted to {self.adapted_light}, "
            + ("in view" if self.in_view else "out of view"),
        ]


def range_factors(sim: Sim, grid: Grid, mob: Body, senses: Senses, slot: int) -> RangeFactors:
    """What a scan would make of the player in `slot` now."""
    profile, seen, player = Profile(), Sighting(), sim.bodies[slot]
    draw_profile(sim, grid, slot, profile)
    size_up(sim, grid, mob, senses, player, profile, seen, 0.0)
    return RangeFactors(
        range=seen.range,
        follow_range=seen.range if senses.by_nearness else senses.follow_range,
        least_range=sim.config.detection.least_range,
        factors={name: getattr(seen, name) for name in FACTOR_NAMES},
        in_view=seen.in_view,
        stealth=player.stealth,
        light=profile.light,
        adapted_light=senses.adapted_light,
    )
