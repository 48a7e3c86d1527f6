"""Sight and light for a whole window of the map at once, by the server's own rules."""

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.compiled import kernel
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.protocol.terrain.light import light_at
from bkstealth.protocol.terrain.sight import clear_line


@kernel
def keep_in_sight(
    grid: Grid,
    eye: tuple[float, float, float],
    west: int,
    north: int,
    heights: NDArray[np.float64],
    wanted: NDArray[np.bool_],
) -> None:
    """Clear each `wanted` [row, column] whose centre, at its height, is hidden from `eye`."""
    x, y, z = eye
    for row in range(wanted.shape[0]):
        for column in range(wanted.shape[1]):
            if wanted[row, column]:
                wanted[row, column] = clear_line(
                    grid, x, y, z, west + column + 0.5, heights[row, column], north + row + 0.5
                )


@kernel
def read_light(
    grid: Grid,
    darkening: int,
    west: int,
    north: int,
    layers: NDArray[np.int64],
    levels: NDArray[np.int64],
) -> None:
    """Fill `levels` [row, column] with the light in each cell's layer."""
    for row in range(levels.shape[0]):
        for column in range(levels.shape[1]):
            levels[row, column] = light_at(
                grid, west + column, layers[row, column], north + row, darkening
            )
