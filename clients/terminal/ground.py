"""A window of the 3D terrain flattened to one surface a cell, as seen from one level."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bkstealth.clients.terminal.camera import Window
from bkstealth.clients.terminal.rays import keep_in_sight, read_light
from bkstealth.protocol.terrain.grid import AIR
from bkstealth.protocol.terrain.terrain import Terrain

WALL_BLOCKS = 1.3  # a jump clears 1.25
DROP_BLOCKS = 3.0  # a longer fall hurts

_LAYERS_BELOW = 12
_LAYERS_ABOVE = 5
_HEAD = _LAYERS_BELOW + 1

Mask = NDArray[np.bool_]


def around(cells: NDArray[Any], diagonals: bool = True, itself: bool = False) -> NDArray[Any]:
    """Each cell's neighbours, stacked on a new first axis. Edge cells repeat outwards."""
    rows, columns = cells.shape
    padded = np.pad(cells, 1, mode="edge")
    offsets = [(0, 1), (1, 0), (1, 2), (2, 1)] + [(0, 0), (0, 2), (2, 0), (2, 2)] * diagonals
    offsets += [(1, 1)] * itself
    return np.stack([padded[row : row + rows, col : col + columns] for row, col in offsets])


def _cut(cells: NDArray[Any], window: Window) -> NDArray[Any]:
    """The window's cells as [row, column, layer], with zeros beyond the map."""
    corner = (window.west, window.level - _LAYERS_BELOW, window.north)
    shape = (window.columns, _LAYERS_BELOW + _LAYERS_ABOVE, window.rows)
    source, target = [], []
    for start, span, limit in zip(corner, shape, cells.shape, strict=True):
        low, high = np.clip((start, start + span), 0, limit)
        source.append(slice(low, high))
        target.append(slice(max(low - start, 0), max(high - start, 0)))
    cut = np.zeros(shape, cells.dtype)
    cut[tuple(target)] = cells[tuple(source)]
    return cut.transpose(2, 0, 1)


def _pick(columns: NDArray[Any], layers: NDArray[np.intp]) -> NDArray[Any]:
    return np.take_along_axis(columns, layers[..., None], axis=2)[..., 0]


class Ground:
    """Arrays indexed [row, column].

    `surface` and `feature` are palette indices: what one would stand on or walk into, and what
    stands there. `rise` is the surface's height above the window's level.
    """

    def __init__(
        self,
        terrain: Terrain,
        tiles: NDArray[np.void],
        window: Window,
        darkening: int,
        fixed_light: int | None,
    ) -> None:
        self.terrain, self.tiles, self.window = terrain, tiles, window
        grid = terrain.grid
        self.x = (window.west + np.arange(window.columns) + 0.5)[None, :]
        self.z = (window.north + np.arange(window.rows) + 0.5)[:, None]
        size_x, _, size_z = terrain.size
        self.inside = (self.x > 0) & (self.x < size_x) & (self.z > 0) & (self.z < size_z)

        cells = _cut(grid.cells, window)
        mass = tiles["mass"][cells]
        layer = _HEAD - mass[..., _HEAD::-1].argmax(axis=2)
        self.bottomless = ~mass[..., : _HEAD + 1].any(axis=2)
        layer[self.bottomless] = 0
        self.surface = _pick(cells, layer)
        self.rise = layer - _LAYERS_BELOW + tiles["top"][self.surface]
        self.wall = self.rise >= WALL_BLOCKS

        # A wall's own height, where its top is near enough to matter.
        overhead = mass[..., _HEAD:]
        self.wall_blocks = np.where(self.wall, (~overhead).argmax(axis=2) + 1, 0)
        self.wall_blocks[overhead.all(axis=2)] = 0
        # A ledge is a wall whose top is a floor at least three blocks across.
        inner = (self.wall_blocks > 0) & (around(self.wall_blocks) == self.wall_blocks).all(axis=0)
        self.ledge = inner | around(inner).any(axis=0)
        self.open = self.inside & ~self.wall
        self.floor = self.open | self.ledge
        self.rise = np.where(self.ledge, self.wall_blocks, self.rise)

        layers = np.arange(cells.shape[2])
        features = tiles["feature"][cells] & (layers >= layer[..., None]) & (layers <= _HEAD + 1)
        self.feature = np.where(features.any(axis=2), _pick(cells, features.argmax(axis=2)), AIR)

        self.light = np.full(self.rise.shape, fixed_light or 0, np.int64)
        feet = np.floor(self.rise).astype(np.int64)
        if fixed_light is None:
            layers_y = np.ascontiguousarray(feet + window.level)
            read_light(grid, darkening, window.west, window.north, layers_y, self.light)
        block_light = _pick(_cut(grid.light, window), feet + _LAYERS_BELOW) & 15
        self.lamplit = (block_light >= self.light) & (block_light > 0)

    def cell(self, x: float, z: float) -> tuple[int, int] | None:
        """The index of a position's cell, if that is in both the window and the map."""
        if not self.window.holds(x, z):
            return None
        index = int(z - self.window.north), int(x - self.window.west)
        return index if self.inside[index] else None

    def floor_y(self, index: tuple[int, int]) -> float:
        return float(self.window.level + self.rise[index])

    def distances(self, x: float, z: float) -> NDArray[np.float64]:
        distances: NDArray[np.float64] = np.hypot(self.x - x, self.z - z)
        return distances

    def in_sight(self, eye: tuple[float, float, float], among: Mask, above_floor: float) -> Mask:
        """Those floor cells of `among` that `eye` can see a point above."""
        window = self.window
        seen = np.ascontiguousarray(among & self.floor)
        heights = np.ascontiguousarray(self.rise + (window.level + above_floor))
        origin = float(eye[0]), float(eye[1]), float(eye[2])
        keep_in_sight(self.terrain.grid, origin, window.west, window.north, heights, seen)
        return seen
