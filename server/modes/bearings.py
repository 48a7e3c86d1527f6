"""Giving away where rivals are, so that hiders cannot stall for ever."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bkstealth.protocol.angles import wrap_degrees, yaw_towards
from bkstealth.server.modes.sides import side_of

if TYPE_CHECKING:
    from bkstealth.server.world.entities import Player

_BEARING_STEP_DEGREES = 15
_DISTANCE_STEP_BLOCKS = 4
_COMPASS = (
    *("south", "south-west", "west", "north-west"),
    *("north", "north-east", "east", "south-east"),
)


def nearest_rivals(
    seekers: Sequence[Player], living: Sequence[Player]
) -> Iterator[tuple[Player, dict[str, Any]]]:
    """A `reveal` event for each of `seekers` who has a rival among the `living`."""
    numbers: dict[str, int] = {}
    sides = np.array([numbers.setdefault(side_of(player), len(numbers)) for player in living])
    x = np.array([player.body.x for player in living])
    z = np.array([player.body.z for player in living])
    for seeker in seekers if len(numbers) > 1 else ():
        dx, dz = x - seeker.body.x, z - seeker.body.z
        squared = np.where(sides == numbers[side_of(seeker)], np.inf, dx * dx + dz * dz)
        nearest = int(squared.argmin())
        yaw = yaw_towards(float(dx[nearest]), float(dz[nearest]))
        bearing = int(wrap_degrees(_in_steps(yaw, _BEARING_STEP_DEGREES)))
        distance = _in_steps(math.sqrt(squared[nearest]), _DISTANCE_STEP_BLOCKS)
        name, way = living[nearest].name, _COMPASS[round(bearing / 45) % len(_COMPASS)]
        where = f"about {distance} blocks {way}" if distance else f"very near, to the {way}"
        fields = {"name": name, "bearing": bearing, "distance": distance}
        yield seeker, {"type": "reveal", **fields, "text": f"All is quiet. {name} is {where}."}


def _in_steps(value: float, step: int) -> int:
    return round(value / step) * step
