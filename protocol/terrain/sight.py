"""Rays against collision shapes.

`Grid.tiles` says which cells hold anything, 64 to a word, so a ray over open ground is cleared by
reading a few words. Otherwise the ray is cut into short pieces, and tested exactly against the
boxes of the marked cells around each piece.

A ray that only starts or ends on a surface, or slides along a floor, is clear. One that touches an
edge on its way is stopped, so nothing is seen between blocks that meet at a corner.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.terrain.grid import TILE_SHIFT, TILE_SIDE, Cells, Grid, Region

_PIECE_BLOCKS = 4.0
_SLACK = 1e-9
_MARGIN_BLOCKS = 1e-6
_EACH_ROW = 0x0101010101010101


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
    tiles = grid.tiles
    size_x, size_y, size_z = grid.cells.shape
    low_x, high_x = _cells_between(x0, x1, size_x)
    low_y, high_y = _cells_between(y0, y1, size_y + 1)
    low_z, high_z = _cells_between(z0, z1, size_z)
    marked = 0
    for y in range(low_y, high_y + 1):
        for tile_x in range(low_x >> TILE_SHIFT, (high_x >> TILE_SHIFT) + 1):
            tile_z = low_z >> TILE_SHIFT
            while tile_z <= high_z >> TILE_SHIFT and marked == 0:
                marked = tiles[np.uint64(y), np.uint64(tile_x), np.uint64(tile_z)]
                tile_z += 1
    if marked == 0:
        return 1.0

    dx, dy, dz = x1 - x0, y1 - y0, z1 - z0
    ray = (x0, y0, z0, inverse_of(dx), inverse_of(dy), inverse_of(dz))
    if not abs(dx) + abs(dy) + abs(dz) < 1 / _SLACK:
        return 0.0
    piece = _PIECE_BLOCKS / max(abs(dx), abs(dy), abs(dz), _PIECE_BLOCKS)
    # Only the part of the ray inside the map is walked, however long the rest is.
    begin, finish = _overlap(ray, -1.0, -1.0, -1.0, size_x + 1.0, size_y + 1.0, size_z + 1.0)
    begin, finish = max(begin, 0.0), min(finish, 1.0)
    nearest = 1.0
    while begin < min(finish, nearest):
        end = min(begin + piece, 1.0)
        low_x, high_x = _cells_between(x0 + dx * begin, x0 + dx * end, size_x)
        low_y, high_y = _cells_between(y0 + dy * begin, y0 + dy * end, size_y + 1)
        low_z, high_z = _cells_between(z0 + dz * begin, z0 + dz * end, size_z)
        begin = end
        for tile_x in range(low_x >> TILE_SHIFT, (high_x >> TILE_SHIFT) + 1):
            first_x = tile_x << TILE_SHIFT
            rows = _bit_range((low_x - first_x) * TILE_SIDE, (high_x + 1 - first_x) * TILE_SIDE, 64)
            for tile_z in range(low_z >> TILE_SHIFT, (high_z >> TILE_SHIFT) + 1):
                first_z = tile_z << TILE_SHIFT
                columns = _bit_range(low_z - first_z, high_z + 1 - first_z, TILE_SIDE)
                for y in range(low_y, high_y + 1):
                    marked = tiles[np.uint64(y), np.uint64(tile_x), np.uint64(tile_z)]
                    marked &= rows & columns * _EACH_ROW
                    while marked != 0:
                        bit = trailing_zeros(marked)
                        marked &= marked - 1
                        x, z = first_x + (bit >> TILE_SHIFT), first_z + (bit & TILE_SIDE - 1)
                        nearest = _hit_in_cell(grid, ray, x, y, z, nearest)
    return nearest


@hot_rule
def _cells_between(a: float, b: float, size: int) -> tuple[int, int]:
    """The first and last cell that a range touches, held within the map."""
    low, high = min(a, b) - _MARGIN_BLOCKS, max(a, b) + _MARGIN_BLOCKS
    last = size - 1.0
    # Written so that NaN, which fails every comparison, comes out as 0.
    return int(min(low, last) if low > 0 else 0.0), int(min(high, last) if high > 0 else 0.0)


@hot_rule
def _bit_range(first: int, stop: int, width: int) -> int:
    return -1 << max(first, 0) & ~(-2 << min(stop, width) - 1)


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


def tiles_shape(size: tuple[int, ...]) -> tuple[int, int, int]:
    return size[1] + 1, -(-size[0] // TILE_SIDE), -(-size[2] // TILE_SIDE)


def mark_tiles(
    tiles: NDArray[np.int64], cells: Cells, states: NDArray[Any], region: Region
) -> None:
    """Bring `tiles` up to date for the cells in `region`."""
    xs, ys, zs = region
    tile_zs = slice(zs.start // TILE_SIDE, -(-zs.stop // TILE_SIDE))
    whole_zs = slice(tile_zs.start * TILE_SIDE, tile_zs.stop * TILE_SIDE)
    layers_reached = np.ceil(states["top"]).astype(np.uint8)
    lowest = max(ys.start - 1, 0)
    for tile_x in range(xs.start // TILE_SIDE, -(-xs.stop // TILE_SIDE)):
        part = cells[tile_x * TILE_SIDE : (tile_x + 1) * TILE_SIDE, lowest : ys.stop + 1, whole_zs]
        reached = layers_reached.take(part)
        width, height, length = part.shape
        marked = np.zeros((TILE_SIDE, height + 1, whole_zs.stop - whole_zs.start), np.bool_)
        marked[:width, :-1, :length] = reached > 0
        marked[:width, 1:, :length] |= reached > 1
        rows = np.packbits(marked, axis=2, bitorder="little").transpose(1, 2, 0)
        words = np.ascontiguousarray(rows).view("<i8")[:, :, 0]
        layers = slice(ys.start - lowest, ys.stop + 1 - lowest)
        tiles[ys.start : ys.stop + 1, tile_x, tile_zs] = words[layers]
