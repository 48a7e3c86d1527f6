"""A map: its blocks, and the light and indexes that follow from them."""

import functools
import hashlib
import math
import mmap
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import attrs
import msgpack
import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol import limits
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain import joining, light, lighting, sight
from bkstealth.protocol.terrain.blocks import Block, BlockDefinition, split_block
from bkstealth.protocol.terrain.grid import AIR, Cell, Cells, Grid, Region, region_between
from bkstealth.protocol.terrain.outline import first_outline
from bkstealth.protocol.terrain.palette import Palette
from bkstealth.protocol.terrain.snapshot import Snapshot
from bkstealth.protocol.terrain.standing import standing_places

__all__ = ["Cell", "Edit", "Terrain", "check_size"]

_FORMAT_VERSION = 1
_BATCH_SIDE_BLOCKS = 32
_SUMMED_CELLS = 1 << 16
# A map with more cells than this takes over a millisecond to copy outright.
_SHARED_FROM_CELLS = 1 << 20


def check_size(size: Sequence[int]) -> Cell:
    """Return `size` if a map may be that big."""
    x, y, z = (int(length) for length in size)
    side, height = limits.MAX_MAP_SIDE_BLOCKS, limits.MAX_MAP_HEIGHT_BLOCKS
    if min(x, y, z) < 1:
        raise InputError(f"A map of {x} x {y} x {z} blocks is empty.")
    if max(x, z) > side or y > height or x * y * z > limits.MAX_MAP_CELLS:
        raise InputError(
            f"A map of {x} x {y} x {z} blocks is too big. The limit is {side} a side, "
            f"{height} high and {limits.MAX_MAP_CELLS:,} in all."
        )
    return x, y, z


@attrs.frozen(eq=False)
class Edit:
    """What a `fill` changed, which may include fences beside it and the top of a door."""

    box: tuple[Cell, Cell]
    """The lowest and highest cells that were filled, doors' tops included."""
    _region: Region
    _before: Cells
    _changed: NDArray[np.bool_]
    _texts: list[str]

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self._changed))

    def replaced(self) -> dict[Cell, str]:
        """Each changed cell, with the block that it held before."""
        axes = zip(self._changed.nonzero(), self._region, strict=True)
        x, y, z = ((index + span.start).tolist() for index, span in axes)
        texts = map(self._texts.__getitem__, self._before[self._changed].tolist())
        return dict(zip(zip(x, y, z, strict=True), texts, strict=True))


class Terrain:
    """A box of blocks, all air at first. It is lit when `grid` is first read."""

    def __init__(
        self, size: Sequence[int], definitions: Mapping[str, BlockDefinition] | None = None
    ) -> None:
        self.size = check_size(size)
        self.cells: Cells = np.zeros(self.size, np.uint16)  # read only: indices into `palette`
        self._palette = Palette(definitions)
        self._grid: Grid | None = None
        self._snapshots: tuple[Snapshot, Snapshot] | None = None  # cells and light, as first lit
        self._edited_xs = np.zeros(self.size[0], np.bool_)  # where they differ from the snapshots
        self._light_waits = False
        self._workspace: lighting.Bytes | None = None
        self._checksum: int | None = None
        self._places_by_x: dict[int, NDArray[np.float64]] = {}
        self._places: NDArray[np.float64] | None = None

    @classmethod
    def from_cells(cls, cells: Cells, palette: Palette) -> "Terrain":
        """Take over an array of indices into `palette`."""
        terrain = cls(cells.shape)
        terrain.cells, terrain._palette = np.ascontiguousarray(cells, np.uint16), palette
        return terrain

    @property
    def palette(self) -> list[str]:
        return self._palette.texts

    @property
    def blocks(self) -> list[Block]:
        """The entries of `palette`, with their names, properties, shapes and light."""
        return self._palette.blocks

    @property
    def definitions(self) -> Mapping[str, BlockDefinition]:
        return self._palette.definitions

    @property
    def grid(self) -> Grid:
        """The terrain for kernels. Read it again after an edit, which may make a new one."""
        if self._grid is None:
            states, everything = self._palette.states, self._region((0, 0, 0), self.size)
            levels = np.zeros(self.size, np.uint8)
            strips = np.zeros(sight.strips_shape(self.size), np.int64)
            lighting.relight(self.cells, levels, states, everything)
            sight.mark_strips(strips, self.cells, states, everything)
            if self.cells.size > _SHARED_FROM_CELLS:
                self._snapshots = Snapshot(self.cells), Snapshot(levels)
                self.cells, levels = (snapshot.copy() for snapshot in self._snapshots)
            self._grid = Grid(self.cells, levels, states, self._palette.boxes, strips)
        return self._grid

    def contains(self, x: float, y: float, z: float) -> bool:
        return 0 <= x < self.size[0] and 0 <= y < self.size[1] and 0 <= z < self.size[2]

    def block(self, x: int, y: int, z: int) -> Block:
        """The block in a cell. Everything outside the map is air."""
        return self._palette.blocks[self.cells.item(x, y, z) if self.contains(x, y, z) else AIR]

    def block_at(self, x: int, y: int, z: int) -> str:
        return self.block(x, y, z).text

    def light_at(self, x: int, y: int, z: int, darkening: int = 0) -> int:
        return light.light_at(self.grid, x, y, z, darkening)

    def corners(self, corner: Sequence[int], other: Sequence[int]) -> tuple[Cell, Cell]:
        """The lowest and highest cells of a box. Raises InputError if it leaves the map."""
        self._check_inside(corner)
        self._check_inside(other)
        x, y, z = (sorted(ends) for ends in zip(corner, other, strict=True))
        return (x[0], y[0], z[0]), (x[1], y[1], z[1])

    def fill(self, block: str, corner: Sequence[int], other: Sequence[int]) -> Edit:
        """Fill a box, corners included, as a builder would: fences join up and doors are whole."""
        placed = self._palette.resolve_typed(block)
        low, high = self.corners(corner, other)
        halves = placed.two_high and "half" not in split_block(block)[1]
        if halves and (high[1] - low[1]) % 2 == 0:
            high = (high[0], high[1] + 1, high[2])
            if high[1] == self.size[1]:
                raise InputError(f"There is no room above y = {high[1] - 1} for a {placed.name}.")
        region, around = self._region(low, high), self._region(low, high, margin=1)
        before = self.cells[around].copy()
        try:
            self.cells[region] = self._palette.index(block)
            if halves:
                self.cells[region][:, 1::2] = self._palette.index(placed.changed(half="upper"))
            if joining.sides_unsaid(block, placed):
                joining.join_within(self.cells, self._palette, region)
            joining.join_around(self.cells, self._palette, region)
        except InputError:
            self.cells[around] = before
            raise
        self._settle(around, before)
        return Edit((low, high), around, before, before != self.cells[around], self.palette)

    def reserve_memory(self) -> None:
        """Take the memory that a large relight writes now, not page by page as it runs."""
        self.grid.light.reshape(-1)[:: mmap.PAGESIZE] |= 0
        self._workspace = lighting.workspace_for(self.size)

    @contextmanager
    def lit_once(self, low: Cell, high: Cell) -> Iterator[None]:
        """Relight after several fills within a box, and not after each."""
        self._light_waits = True
        try:
            yield
        finally:
            self._light_waits = False
            self._relight(self._region(low, high, margin=1))

    def set_blocks(self, changes: Iterable[tuple[Cell, str]]) -> None:
        """Set cells to exactly these blocks, such as `toggled` gives or a server reports."""
        batches: dict[Cell, dict[Cell, int]] = {}
        side = _BATCH_SIDE_BLOCKS
        for (x, y, z), text in changes:
            self._check_inside((x, y, z))
            batch = batches.setdefault((x // side, 0, z // side), {})
            batch[x, y, z] = self._palette.index(text)
        for batch in batches.values():
            where = np.array(list(batch))
            region = self._region(where.min(axis=0).tolist(), where.max(axis=0).tolist())
            before = self.cells[region].copy()
            self.cells[tuple(where.T)] = list(batch.values())
            self._settle(region, before)

    def toggled(self, x: int, y: int, z: int) -> list[tuple[Cell, str]]:
        """The blocks that opening or shutting a door, trapdoor or gate here would set."""
        block = self.block(x, y, z)
        if not block.openable:
            return []
        parts = [(x, y, z)]
        if block.two_high:
            other_y = y + 1 if block.properties["half"] == "lower" else y - 1
            other = self.block(x, other_y, z)
            if other.name == block.name and other.properties["half"] != block.properties["half"]:
                parts.append((x, other_y, z))
        now_open = "true" if block.properties["open"] == "false" else "false"
        return [
            (cell, self._palette.resolve(self.block(*cell).changed(open=now_open)).text)
            for cell in sorted(parts)
        ]

    def outline_hit(
        self, origin: Sequence[float], direction: Sequence[float], reach: float
    ) -> Cell | None:
        """The block looked at within `reach`: the first with a collision shape, or an open gate."""
        return first_outline(self.block, origin, direction, reach)

    def standable(self) -> NDArray[np.float64]:
        """Feet positions, one a row, at cell centres where a player fits on dry, safe ground."""
        if self._places is None:
            xs = range(self.size[0])
            missing = [x for x in xs if x not in self._places_by_x]
            found = standing_places(self.cells, self._palette, missing)
            self._places_by_x.update(zip(missing, found, strict=True))
            self._places = np.concatenate([self._places_by_x[x] for x in xs])
            self._places.flags.writeable = False
        return self._places

    def copy(self) -> "Terrain":
        """A terrain to edit without changing this one. The light is worked out once for both."""
        grid = self.grid
        if self._snapshots:
            cells, levels = (snapshot.copy() for snapshot in self._snapshots)
            edited = self._edited_xs
            cells[edited], levels[edited] = grid.cells[edited], grid.light[edited]
        else:
            cells, levels = grid.cells.copy(), grid.light.copy()
        twin = Terrain.from_cells(cells, self._palette.copy())
        twin._grid = grid._replace(cells=twin.cells, light=levels, strips=grid.strips.copy())
        twin._snapshots, twin._edited_xs = self._snapshots, self._edited_xs.copy()
        twin._checksum = self._checksum
        twin._places, twin._places_by_x = self._places, self._places_by_x.copy()
        return twin

    def digest(self) -> str:
        """Equal for equal blocks, however they were put there. It is cheap after an edit too."""
        if self._checksum is None:
            self._checksum = self._sum(self.cells, self._region((0, 0, 0), self.size))
        summary = (self.size, self._checksum % 2**64, self._plain_definitions())
        return hashlib.sha256(msgpack.packb(summary)).hexdigest()[:16]

    def to_bytes(self) -> bytes:
        cells = zlib.compress(self.cells.astype("<u2", copy=False).data, 1)
        fields = (_FORMAT_VERSION, self.size, self._plain_definitions(), self.palette, cells)
        return bytes(msgpack.packb(fields))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Terrain":
        try:
            version, size, definitions, texts, packed = msgpack.unpackb(data)
            if version != _FORMAT_VERSION:
                raise InputError("The stored map is from another version of bkstealth.")
            palette = Palette({name: BlockDefinition(*rest) for name, *rest in definitions})
            raw = zlib.decompressobj().decompress(packed, 2 * math.prod(check_size(size)))
            cells = np.frombuffer(raw, "<u2").reshape(size)
            return cls.from_cells(palette.translate(texts, cells), palette)
        except (ValueError, TypeError, IndexError, AttributeError, zlib.error) as error:
            raise InputError("The stored map is damaged.") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return Terrain.from_bytes, (self.to_bytes(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Terrain) and self.digest() == other.digest()

    def __repr__(self) -> str:
        return f"Terrain(size={self.size})"

    def _plain_definitions(self) -> list[tuple[str, str, int | None]]:
        return [(name, said.like, said.light) for name, said in sorted(self.definitions.items())]

    def _region(self, low: Any, high: Any, margin: int = 0) -> Region:
        return region_between(low, high, self.size, margin)

    def _check_inside(self, cell: Sequence[int]) -> None:
        if len(cell) != 3 or not self.contains(*cell):
            last = [length - 1 for length in self.size]
            raise InputError(f"{list(cell)} is outside the world, which is [0, 0, 0] to {last}.")

    def _settle(self, region: Region, before: Cells) -> None:
        """Bring all that is derived from the cells up to date, after `region` was written."""
        after = self.cells[region]
        if self._checksum is not None:
            self._checksum += self._sum(after, region) - self._sum(before, region)
        self._places = None
        for x in range(region[0].start, region[0].stop):
            self._places_by_x.pop(x, None)
        if self._grid is not None:
            states = self._palette.states
            grid = self._grid = self._grid._replace(states=states, boxes=self._palette.boxes)
            self._edited_xs[region[0]] = True
            sight.mark_strips(grid.strips, self.cells, states, region)
            traits = lighting.light_traits(states)
            if not self._light_waits and (traits[before] != traits[after]).any():
                self._relight(region)

    def _relight(self, edited: Region) -> None:
        levels, states = self.grid.light, self._palette.states
        reach = lighting.reach_of_edit(self.cells, levels, states, edited)
        lighting.relight(self.cells, levels, states, reach, self._workspace)
        self._edited_xs[reach[0]] = True

    def _sum(self, part: Cells, region: Region) -> int:
        """Each block's hash times a weight for its place, so that an edit can be subtracted."""
        keys = self._palette.keys
        by_x, by_y, by_z = (_weights(axis)[span] for axis, span in zip("xyz", region, strict=True))
        slabs = np.array_split(part, 1 + part.size // _SUMMED_CELLS)
        return int(np.concatenate([keys.take(slab) @ by_z @ by_y for slab in slabs]) @ by_x)


@functools.cache
def _weights(axis: str) -> NDArray[np.uint64]:
    noise = hashlib.shake_128(axis.encode()).digest(8 * limits.MAX_MAP_SIDE_BLOCKS)
    odd: NDArray[np.uint64] = np.frombuffer(noise, "<u8") | np.uint64(1)
    return odd
