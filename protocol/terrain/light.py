"""How bright a cell is."""

import math

from bkstealth.protocol.compiled import hot_rule
from bkstealth.protocol.terrain.grid import Grid

DAY_TICKS = 24_000
NIGHT_DARKENING = 11


@hot_rule
def light_at(grid: Grid, x: int, y: int, z: int, darkening: int) -> int:
    """The effective light, 0 to 15. Above the map is open sky; beside it, the nearest cell."""
    size_x, size_y, size_z = grid.light.shape
    if y >= size_y:
        return 15 - darkening
    packed = int(grid.light[min(max(x, 0), size_x - 1), max(y, 0), min(max(z, 0), size_z - 1)])
    return max(packed & 15, (packed >> 4) - darkening)


def darkening_at(day_tick: int) -> int:
    """How many levels the sky has lost: 0 at noon, 11 at midnight."""
    since_noon = (day_tick / DAY_TICKS - 0.25) % 1.0
    sun_angle = math.tau * (2 * since_noon + (1 - math.cos(math.pi * since_noon)) / 2) / 3
    brightness = min(max(0.5 + 2 * math.cos(sun_angle), 0.0), 1.0)
    return math.floor(NIGHT_DARKENING * (1 - brightness))
