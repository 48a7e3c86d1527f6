"""Rays against collision shapes.

`Grid.strips` says which cells hold anything, 64 along z to a word. A ray is cut into pieces.
Each masks one word for every x and layer, in a loop of fixed length that compiles to vector code,
and is tested exactly against the marked cells that are left.

A ray that only starts or ends on a surface, or slides along a floor, is clear. One that touches an
edge on its way is stopped, so nothing is seen between blocks that meet at a corner.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy.typing import NDArray

from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.terrain.grid import STRIP_STEP, Cells, Grid, Region

# With its margins, a piece of a ray touches at most 32 cells along x and z, and three layers.
_PIECE_BLOCKS = STRIP_STEP - 1.01
_PIECE_RISE_BLOCKS = 1.99
_FRACTION_BITS = 32
_WHOLE = float(1 << _FRACTION_BITS)
_SLACK = 1e-9
_MARGIN_BLOCKS = 1e-6
_MARKED_AT_ONCE = 16  # Values of x, which bounds the memory that marking a large map takes.

# The least and greatest z in the first column, and their step to the next, in fixed point; and the
# first and last bit that count.
_Band = tuple[int, int, int, int, int]


@hot_rule
def ray_hit(grid: Grid, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float) -> float:
    """The fraction of the segment travelled before a collision shape, or 1.0 if there is none."""
    return _cast(grid, float(x0), float(y0), float(z0), float(x1), float(y1), float(z1))


@hot_rule
def clear_line(
    grid: Grid, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float
) -> bool:
    return _cast(grid, float(x0), float(y0), float(z0), float(x1), float(y1), float(z1)) >= 1.0


@rule
def crossing(start: float, inverse: float, low: float, high: float) -> tuple[float, float]:
    """When a ray enters and leaves a range of one axis. `inverse` is from `inverse_of`."""
    if inverse == 0.0:
        return (-math.inf, math.inf) if low <= start < high else (math.inf, -math.inf)
    near, far = (low - start) * inverse, (high - start) * inverse
    return min(near, far), max(near, far)


@rule
def inverse_of(travel: float) -> float:
    return 1.0 / travel if abs(travel) > _SLACK else 0.0


@kernel
def _cast(grid: Grid, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float) -> float:
    size_x, size_y, size_z = grid.cells.shape
    dx, dy, dz = x1 - x0, y1 - y0, z1 - z0
    if not abs(dx) + abs(dy) + abs(dz) < 1 / _SLACK:
        return 0.0
    ray = (x0, y0, z0, inverse_of(dx), inverse_of(dy), inverse_of(dz))
    begin, finish, step = 0.0, 1.0, 1.0
    longest = max(abs(dx), abs(dz), abs(dy) * (_PIECE_BLOCKS / _PIECE_RISE_BLOCKS))
    if longest > _PIECE_BLOCKS:
        # Only the part of the ray inside the map is walked, however long the rest is.
        begin, finish = _overlap(ray, -1.0, -1.0, -1.0, size_x + 1.0, size_y + 1.0, size_z + 1.0)
        begin, finish, step = max(begin, 0.0), min(finish, 1.0), _PIECE_BLOCKS / longest
    nearest = 1.0
    while begin < min(finish, nearest):
        end = min(begin + step, 1.0)
        from_x, from_z = x0 + dx * begin, z0 + dz * begin
        low_x, high_x = _cells_between(from_x, x0 + dx * end, size_x)
        low_y, high_y = _cells_between(y0 + dy * begin, y0 + dy * end, size_y + 1)
        low_z, high_z = _cells_between(from_z, z0 + dz * end, size_z)
        strip, first_z = low_z // STRIP_STEP, low_z & -STRIP_STEP
        band = _band(from_x - low_x, from_z - first_z, dx, dz, low_z - first_z, high_z - first_z)
        columns = _marked_columns(grid, band, low_x, low_y, high_y, strip)
        columns &= (2 << high_x - low_x) - 1
        begin, before = end, nearest
        # Columns are taken in the ray's order, so the first with a hit has the nearest.
        while columns != 0 and nearest == before:
            column = trailing_zeros(columns) if dx > 0.0 else 63 - leading_zeros(columns)
            columns ^= 1 << column
            for y in range(low_y, high_y + 1):
                marked = grid.strips[y, strip, low_x + column] & _bits_in(band, column)
                while marked != 0:
                    z = first_z + trailing_zeros(marked)
                    marked &= marked - 1
                    nearest = _hit_in_cell(grid, ray, low_x + column, y, z, nearest)
    return nearest


@hot_rule
def _marked_columns(grid: Grid, band: _Band, x: int, low_y: int, high_y: int, strip: int) -> int:
    """A bit for each of the 32 columns from `x` on, set where the band meets a marked cell."""
    # Unsigned indices need no test for being negative, which would spoil the vector code.
    bottom, middle, top = np.uint64(low_y), np.uint64((low_y + high_y) >> 1), np.uint64(high_y)
    strips, row, columns = grid.strips, np.uint64(strip), 0
    for column in range(STRIP_STEP):
        at = np.uint64(x + column)
        marked = strips[bottom, row, at] | strips[middle, row, at] | strips[top, row, at]
        columns |= (marked & _bits_in(band, column) != 0) << column
    return columns


@hot_rule
def _band(x: float, z: float, dx: float, dz: float, low: int, high: int) -> _Band:
    """The band around the line through (x, z), cut to the bits from `low` to `high`."""
    if abs(dz) >= 2 * STRIP_STEP * abs(dx):
        return 0, 2 * STRIP_STEP << _FRACTION_BITS, 0, low, high
    slope = dz / dx
    middle, spread = z + slope * (0.5 - x), abs(slope) * (0.5 + _MARGIN_BLOCKS) + _MARGIN_BLOCKS
    first, last = int((middle - spread) * _WHOLE), int((middle + spread) * _WHOLE)
    return first, last, int(slope * _WHOLE), low, high


@hot_rule
def _bits_in(band: _Band, column: int) -> int:
    first, last, slope, low, high = band
    first = min(max(first + slope * column >> _FRACTION_BITS, low), high)
    last = min(max(last + slope * column >> _FRACTION_BITS, low), high)
    return (2 << last) - (1 << first)


@hot_rule
def _held(value: float, low: float, high: float) -> int:
    """Rounded down and held in a range. NaN, which fails every comparison, comes out as `low`."""
    value = value if value > low else low
    return int(value if value < high else high)


@hot_rule
def _cells_between(a: float, b: float, size: int) -> tuple[int, int]:
    """The first and last cell that a range touches, held within the map."""
    low, high = min(a, b) - _MARGIN_BLOCKS, max(a, b) + _MARGIN_BLOCKS
    return _held(low, 0.0, size - 1.0), _held(high, 0.0, size - 1.0)


@hot_rule
def _overlap(
    ray: tuple[float, ...], x0: float, y0: float, z0: float, x1: float, y1: float, z1: float
) -> tuple[float, float]:
    enter_x, leave_x = crossing(ray[0], ray[3], x0, x1)
    enter_y, leave_y = crossing(ray[1], ray[4], y0, y1)
    enter_z, leave_z = crossing(ray[2], ray[5], z0, z1)
    return max(enter_x, enter_y, enter_z), min(leave_x, leave_y, leave_z)


@hot_rule
def _hit_in_cell(
    grid: Grid, ray: tuple[float, ...], x: int, y: int, z: int, nearest: float
) -> float:
    enter, leave = _overlap(ray, float(x), float(y), float(z), x + 1.0, y + 1.0, z + 1.0)
    if enter > leave + _SLACK:
        return nearest
    for owner_y in range(max(y - 1, 0), min(y + 1, grid.cells.shape[1])):
        state = grid.states[grid.cells[x, owner_y, z]]
        if owner_y + state.top > y:
            for index in range(state.first_box, state.first_box + state.box_count):
                box = grid.boxes[index]
                enter, leave = _overlap(
                    ray,
                    x + box.min_x,
                    owner_y + box.min_y,
                    z + box.min_z,
                    x + box.max_x,
                    owner_y + box.max_y,
                    z + box.max_z,
                )
                if enter <= leave + _SLACK and leave > _SLACK and enter < 1.0 - _SLACK:
                    nearest = min(nearest, max(enter, 0.0))
    return nearest


def strips_shape(size: tuple[int, ...]) -> tuple[int, int, int]:
    return size[1] + 1, -(-size[2] // STRIP_STEP), size[0] + STRIP_STEP


def mark_strips(
    strips: NDArray[np.int64], cells: Cells, states: NDArray[Any], region: Region
) -> None:
    """Bring `strips` up to date for the cells in `region`."""
    xs, ys, zs = region
    first, stop = zs.start // STRIP_STEP, -(-zs.stop // STRIP_STEP)
    whole_zs = slice(first * STRIP_STEP, stop * STRIP_STEP)
    layers_reached = np.ceil(states["top"]).astype(np.uint8)
    lowest = max(ys.start - 1, 0)
    halves = strips.view("<u4").reshape(*strips.shape, 2)[ys.start : ys.stop + 1]
    for x in range(xs.start, xs.stop, _MARKED_AT_ONCE):
        some_xs = slice(x, min(x + _MARKED_AT_ONCE, xs.stop))
        reached = layers_reached.take(cells[some_xs, lowest : ys.stop + 1, whole_zs])
        width, height, length = reached.shape
        marked = np.zeros((width, height + 1, whole_zs.stop - whole_zs.start), np.bool_)
        marked[:, :-1, :length] = reached > 0
        marked[:, 1:, :length] |= reached > 1
        words = np.packbits(marked, axis=2, bitorder="little").view("<u4").transpose(1, 2, 0)
        words = words[ys.start - lowest : ys.stop + 1 - lowest]
        halves[:, first:stop, some_xs, 0] = words
        halves[:, max(first - 1, 0) : stop - 1, some_xs, 1] = words[:, (first == 0) :]
