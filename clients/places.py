"""The places of a map where a player can stand, and which of them are joined on foot."""

import math
import random
import weakref
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bkstealth.clients.state import Point

if TYPE_CHECKING:
    from bkstealth.protocol.terrain.terrain import Terrain

_Position = tuple[float, float, float]

_JUMP_BLOCKS = 1.2
_SMALLEST_ISLAND = 12
_TRIES = 64
_NEARBY = sorted(
    ((dx, dz) for dx in range(-4, 5) for dz in range(-4, 5)), key=lambda d: math.hypot(*d)
)

_by_terrain_id: dict[int, "Places"] = {}


def places_in(terrain: "Terrain") -> "Places":
    """The places of a terrain that does not change, worked out once."""
    key = id(terrain)
    if key not in _by_terrain_id:
        _by_terrain_id[key] = Places(terrain)
        weakref.finalize(terrain, _by_terrain_id.pop, key)
    return _by_terrain_id[key]


class Places:
    """Places by column. Each belongs to an island, which keeps roofs and wall tops apart."""

    def __init__(self, terrain: "Terrain") -> None:
        self._size_x, self._size_y, self._size_z = terrain.size
        x, y, z = terrain.standable().T
        # Rows get one spare column, so that the last of one row is no neighbour of the next.
        self._stride = self._size_z + 1
        columns = x.astype(np.int64) * self._stride + z.astype(np.int64)
        order = np.lexsort((y, columns))
        columns, y = columns[order], y[order]
        starts = np.searchsorted(columns, np.arange(self._size_x * self._stride + 1))
        # Indexing a memoryview gives plain numbers, several times faster than numpy does.
        self._starts = starts.data
        self._heights = y.data
        islands = self._label_islands(columns, y)
        self._islands = islands.data
        self._island_sizes = np.bincount(islands).data

    def pick(
        self, chance: random.Random, centre: _Position, radius: float, start: _Position
    ) -> Point | None:
        """A random place within `radius` of `centre` that can be walked to from `start`."""
        island = self._island_at(start)
        low_x, high_x = max(centre[0] - radius, 0.0), min(centre[0] + radius, self._size_x)
        low_z, high_z = max(centre[2] - radius, 0.0), min(centre[2] + radius, self._size_z)
        for _ in range(_TRIES):
            x = int(low_x + (high_x - low_x) * chance.random())
            z = int(low_z + (high_z - low_z) * chance.random())
            if floors := self._floors(x, z, island):
                place = Point(x + 0.5, floors[int(len(floors) * chance.random())], z + 0.5)
                if math.dist(place, centre) <= radius:
                    return place
        return None

    def nearest(self, point: _Position, start: _Position, floor: int) -> Point | None:
        """A place in the nearest column that can be walked to; `floor` chooses among several."""
        island = self._island_at(start)
        x = min(max(int(point[0]), 0), self._size_x - 1)
        z = min(max(int(point[2]), 0), self._size_z - 1)
        for dx, dz in _NEARBY:
            if floors := self._floors(x + dx, z + dz, island):
                return Point(x + dx + 0.5, floors[floor % len(floors)], z + dz + 0.5)
        return None

    def _column(self, x: int, z: int) -> range:
        if not (0 <= x < self._size_x and 0 <= z < self._size_z):
            return range(0)
        column = x * self._stride + z
        return range(self._starts[column], self._starts[column + 1])

    def _floors(self, x: int, z: int, island: int | None) -> list[float]:
        return [self._heights[i] for i in self._column(x, z) if island in (None, self._islands[i])]

    def _island_at(self, feet: _Position) -> int | None:
        """The island underfoot, or None on a ladder, in water, in the air or on a mere perch."""
        for index in self._column(int(feet[0]), int(feet[2])):
            if abs(self._heights[index] - feet[1]) < 0.01:
                island = self._islands[index]
                return island if self._island_sizes[island] >= _SMALLEST_ISLAND else None
        return None

    def _label_islands(
        self, columns: NDArray[np.int64], y: NDArray[np.float64]
    ) -> NDArray[np.intp]:
        tall = self._size_y + 4
        keys = np.append(columns * tall + y, np.inf)
        pairs = []
        for offset in (1, self._stride):
            beside = keys[:-1] + offset * tall
            found = np.searchsorted(keys, beside - _JUMP_BLOCKS)
            joined = keys[found] <= beside + _JUMP_BLOCKS
            pairs.append((joined.nonzero()[0], found[joined]))
        one, other = np.concatenate(pairs, axis=1)

        labels = np.arange(len(y))
        while len(one):
            np.minimum.at(labels, np.maximum(one, other), np.minimum(one, other))
            while not np.array_equal(roots := labels[labels], labels):
                labels = roots
            one, other = labels[one], labels[other]
            apart = one != other
            one, other = one[apart], other[apart]
        return labels
