"""The terrain as kernels read it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.compiled import hot_rule
from bkstealth.protocol.records import Record, Rows, record

AIR = 0


@record
class Box(Record):
    """A collision box, relative to its cell's minimum corner. A fence's rises to 1.5."""

    min_x: float
    min_y: float
    min_z: float
    max_x: float
    max_y: float
    max_z: float


@record
class BlockState(Record):
    """What the rules need to know of one palette entry."""

    first_box: int
    box_count: int
    full_cube: bool
    water: bool
    cobweb: bool
    climbable: bool
    slip: float
    speed_factor: float


class Grid(NamedTuple):
    cells: NDArray[np.uint16]  # [x, y, z]: an index into `states`
    light: NDArray[np.uint8]  # [x, y, z]: sky light * 16 + block light
    states: Rows[BlockState]
    boxes: Rows[Box]


@hot_rule
def state_at(grid: Grid, x: int, y: int, z: int) -> BlockState:
    """The block in a cell. Everything outside the map is air."""
    size_x, size_y, size_z = grid.cells.shape
    inside = 0 <= x < size_x and 0 <= y < size_y and 0 <= z < size_z
    return grid.states[grid.cells[x, y, z] if inside else AIR]
