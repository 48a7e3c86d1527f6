"""The terrain as kernels read it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.compiled import hot_rule
from bkstealth.protocol.records import Record, Rows, record

AIR = 0
STRIP_STEP = 32

Cell = tuple[int, int, int]
Point = tuple[float, float, float]
Region = tuple[slice, slice, slice]
Cells = NDArray[np.uint16]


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
    top: float  # of the highest box; 0 if there is none
    openable: bool  # a door, trapdoor or gate that a hand can work
    shut_door: bool  # an openable door or gate that is shut
    harmful: bool  # lava, fire and the like, which paths avoid
    joins: bool  # a fence, wall or pane
    emission: int
    opacity: int
    shading_faces: int  # four bits a face, one for each quarter that stops light


class Grid(NamedTuple):
    cells: Cells  # [x, y, z]: an index into `states`
    light: NDArray[np.uint8]  # [x, y, z]: sky light * 16 + block light
    states: Rows[BlockState]
    boxes: Rows[Box]
    # [y, n, x]: bit b is set where a collision box reaches into the cell at z = 32 * n + b, so
    # neighbours overlap by half. It has a layer more than the map, for the tops of fences, and
    # 32 more values of x, so that a ray can always read that many.
    strips: NDArray[np.int64]


@hot_rule
def state_at(grid: Grid, x: int, y: int, z: int) -> BlockState:
    """The block in a cell. Everything outside the map is air."""
    size_x, size_y, size_z = grid.cells.shape
    inside = 0 <= x < size_x and 0 <= y < size_y and 0 <= z < size_z
    return grid.states[grid.cells[x, y, z] if inside else AIR]


def region_between(low: Cell, high: Cell, size: Cell, margin: int = 0) -> Region:
    """The cells from `low` to `high`, both included, grown by `margin` and cut to the map."""
    x, y, z = (
        slice(max(first - margin, 0), max(min(last + margin + 1, length), 0))
        for first, last, length in zip(low, high, size, strict=True)
    )
    return x, y, z
