"""Spreading sky light and block light through a part of the map.

The part is copied into flat arrays with a border of fixed values around it. Each cell then takes
its brightest neighbour's level less one until nothing changes, a run of cells at a time, which the
processor does in a few vector instructions.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.compiled import hot_rule, kernel
from bkstealth.protocol.terrain.grid import AIR, Cell, Cells, Region, region_between

Bytes = NDArray[np.uint8]

_FULL = 15
_RUN_CELLS = 256
_ARRAYS = 3
# All that a roof of the largest fill can shade, on a map 128 blocks high.
_WORKSPACE_CELLS = 1 << 23
# A cell's `ways` has a bit for each face that lets light in.
_WEST, _EAST, _BELOW, _ABOVE, _NORTH, _SOUTH = (1 << face for face in range(6))
_EVERY_FACE = 63
_CLEAR = 64  # sunlight falls through undimmed


def light_traits(states: NDArray[Any]) -> NDArray[np.int64]:
    """A number for each state, equal where swapping one for another leaves the light as it is."""
    faces: NDArray[np.int64] = states["shading_faces"].astype(np.int64)
    return faces << 8 | states["opacity"] << 4 | states["emission"]  # type: ignore[no-any-return]


def reach_of_edit(cells: Cells, light: Bytes, states: NDArray[Any], edited: Region) -> Region:
    """All the cells whose light an edit can change. `light` is as it was before."""
    xs, ys, zs = edited
    size: Any = cells.shape
    lowest = ys.start
    clear = states["opacity"] == 0
    # Sunlight that comes down on the edit may now fall, or no longer fall, far below it.
    sunlit = light[xs, ys.stop, zs] >> 4 == _FULL if ys.stop < size[1] else np.True_
    while lowest > 0 and sunlit.any():
        layer = cells[xs, lowest - 1, zs]
        if layer.any():
            sunlit = sunlit & clear.take(layer)
        lowest -= 1
    high = (xs.stop - 1, ys.stop - 1, zs.stop - 1)
    return region_between((xs.start, lowest, zs.start), high, size, margin=_FULL)


def workspace_for(size: Cell) -> Bytes:
    """Memory for `relight`, already in use: taking fresh pages would double a large edit's time."""
    cells = min(math.prod(length + 2 for length in size), _WORKSPACE_CELLS)
    return np.ones(_ARRAYS * (cells + _RUN_CELLS), np.uint8)


def relight(
    cells: Cells, light: Bytes, states: NDArray[Any], region: Region, workspace: Bytes | None = None
) -> None:
    """Work out the light in `region` afresh, trusting the light around it."""
    shape: Any = tuple(part.stop - part.start + 2 for part in region)
    count = shape[0] * shape[1] * shape[2]
    needed = _ARRAYS * (count + _RUN_CELLS)
    if workspace is None or len(workspace) < needed:
        workspace = np.empty(needed, np.uint8)
    workspace[:needed] = 0
    flat_ways, flat_sky, flat_glow = workspace[:needed].reshape(_ARRAYS, -1)
    ways, sky, glow = (flat[:count].reshape(shape) for flat in (flat_ways, flat_sky, flat_glow))
    _copy_border(light, region, sky, glow)

    opacity, faces = states["opacity"], np.ascontiguousarray(states["shading_faces"])
    usual_ways = (opacity < _FULL) * _EVERY_FACE + (opacity == 0) * _CLEAR
    sources = (usual_ways | states["emission"] << 8).astype(np.uint16)
    low = (region[0].start, region[1].start, region[2].start)
    _seed(cells, low, sources, faces, ways, sky, glow)

    run = np.empty(_RUN_CELLS, np.uint8)
    for levels in (flat_sky, flat_glow):
        if levels.any():
            stale = np.ones(count // _RUN_CELLS + 3, np.bool_)
            _spread(levels, flat_ways, shape[1] * shape[2], shape[2], count, stale, run)
    sky *= 16
    np.add(sky[1:-1, 1:-1, 1:-1], glow[1:-1, 1:-1, 1:-1], out=light[region])


def _copy_border(light: Bytes, region: Region, sky: Bytes, glow: Bytes) -> None:
    sky[:, -1, :] = _FULL
    for axis, part in enumerate(region):
        for outside, border in ((part.start - 1, 0), (part.stop, -1)):
            if 0 <= outside < light.shape[axis]:
                source: list[Any] = list(region)
                target: list[Any] = [slice(1, -1)] * 3
                source[axis], target[axis] = outside, border
                sky[tuple(target)] = light[tuple(source)] >> 4
                glow[tuple(target)] = light[tuple(source)] & _FULL


@kernel
def _seed(
    cells: Cells,
    low: Cell,
    sources: NDArray[np.uint16],
    faces: NDArray[np.int32],
    ways: Bytes,
    sky: Bytes,
    glow: Bytes,
) -> None:
    """Fill in each cell's ways, its own glow, and the sunlight that falls straight on it."""
    size_x, size_y, _ = cells.shape
    length = ways.shape[2] - 2
    for i in range(1, ways.shape[0] - 1):
        for j in range(1, ways.shape[1] - 1):
            row = cells[low[0] + i - 1, low[1] + j - 1, low[2] : low[2] + length]
            row_ways, row_glow = ways[i, j], glow[i, j]
            if _all_air(row):
                for k in range(length):
                    row_ways[k + 1] = _EVERY_FACE | _CLEAR
            else:
                for k in range(length):
                    source = sources[row[k]]
                    row_ways[k + 1], row_glow[k + 1] = source, source >> 8

    # A shaped block just outside the region shades the cells inside, so look at the border too.
    first_z = max(low[2] - 1, 0)
    for x in range(max(low[0] - 1, 0), min(low[0] + ways.shape[0] - 1, size_x)):
        for y in range(max(low[1] - 1, 0), min(low[1] + ways.shape[1] - 1, size_y)):
            row = cells[x, y, first_z : low[2] + length + 1]
            for k in range(0 if _all_air(row) else len(row)):
                if faces[row[k]] != 0:
                    _close_faces(cells, faces, faces[row[k]], x, y, first_z + k, low, ways)

    sunny = np.uint8(_CLEAR | _ABOVE)
    for i in range(1, ways.shape[0] - 1):
        for j in range(ways.shape[1] - 2, 0, -1):
            row_ways, row_sky, row_above = ways[i, j], sky[i, j], sky[i, j + 1]
            for k in range(length):
                lit = (np.uint8(row_ways[k + 1] & sunny) == sunny) & (row_above[k + 1] == _FULL)
                row_sky[k + 1] = _FULL * lit


@hot_rule
def _all_air(row: Cells) -> bool:
    merged = np.uint16(AIR)
    for k in range(len(row)):
        merged = np.uint16(merged | row[k])
    return bool(merged == AIR)


@hot_rule
def _close_faces(
    cells: Cells, faces: NDArray[np.int32], own: int, x: int, y: int, z: int, low: Cell, ways: Bytes
) -> None:
    """Shut the ways through each face that this block and its neighbour cover between them."""
    i, j, k = x - low[0] + 1, y - low[1] + 1, z - low[2] + 1
    for face in range(6):
        step = (face & 1) * 2 - 1
        dx, dy, dz = step * (face >> 1 == 0), step * (face >> 1 == 1), step * (face >> 1 == 2)
        inside = _within(cells, x + dx, y + dy, z + dz)
        other = faces[cells[x + dx, y + dy, z + dz] if inside else AIR]
        if (own >> 4 * face | other >> 4 * (face ^ 1)) & 15 == 15:
            ways[i, j, k] &= 255 - (1 << face)
            if _within(ways, i + dx, j + dy, k + dz):
                ways[i + dx, j + dy, k + dz] &= 255 - (1 << (face ^ 1))


@hot_rule
def _within(array: NDArray[Any], x: int, y: int, z: int) -> bool:
    size_x, size_y, size_z = array.shape
    return bool((x >= 0) & (x < size_x) & (y >= 0) & (y < size_y) & (z >= 0) & (z < size_z))


@kernel
def _spread(
    levels: Bytes,
    ways: Bytes,
    plane: int,
    row: int,
    count: int,
    stale: NDArray[np.bool_],
    run: Bytes,
) -> None:
    """Runs start one plane in, past the border. `stale` marks those that may yet brighten."""
    runs = (count - 2 * plane + _RUN_CELLS - 1) // _RUN_CELLS
    settled = False
    while not settled:
        settled = True
        for number in range(runs):
            if not stale[number]:
                continue
            stale[number] = False
            start = plane + number * _RUN_CELLS
            gained = np.uint8(0)
            for i in range(_RUN_CELLS):
                at, open_ways = start + i, ways[np.uint64(start + i)]
                best = _through(levels, at - plane, open_ways, _WEST, np.uint8(1))
                best = _through(levels, at + plane, open_ways, _EAST, best)
                best = _through(levels, at - row, open_ways, _BELOW, best)
                best = _through(levels, at + row, open_ways, _ABOVE, best)
                best = _through(levels, at - 1, open_ways, _NORTH, best)
                best = _through(levels, at + 1, open_ways, _SOUTH, best)
                level = levels[np.uint64(at)]
                run[i] = max(level, np.uint8(best - 1))
                gained = np.uint8(gained | (run[i] ^ level))
            if gained:
                settled = False
                for i in range(_RUN_CELLS):
                    levels[np.uint64(start + i)] = run[i]
                for offset in (-plane, -row, -1, 1, row, plane):
                    first = number + offset // _RUN_CELLS
                    stale[max(first, 0)] = stale[max(first + 1, 0)] = True


@hot_rule
def _through(levels: Bytes, neighbour: int, ways: int, face: int, best: np.uint8) -> np.uint8:
    # Unsigned indices, and bytes kept as bytes, are what let the loop be vectorised.
    level = levels[np.uint64(neighbour)]
    return max(best, level if np.uint8(ways & face) else np.uint8(0))
