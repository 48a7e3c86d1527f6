"""Arenas made from a seed. Each looks the same from both spawns, turned half a circle."""

import random
import re
from collections.abc import Callable

import numpy as np

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain.grid import AIR, Cells
from bkstealth.protocol.terrain.palette import Palette
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.scenarios.maps.loaded import LoadedMap
from bkstealth.server.world.setup import SpawnPoint

_OPTIONS = re.compile(r"\s*([0-9]{0,20})\s*(?::\s*([0-9]{1,4})\s*)?")
_USUAL_SIDE, _MIN_SIDE, _MAX_SIDE = 40, 24, 512
_HEIGHT = 8
_WALL_TOP = 6
# The floor is cut into plots. A plot's piece leaves its rim free, so lanes always join up.
_PLOT = 8
_PIECE = _PLOT - 2
_TEAMS = ("red", "blue")


class _Plot:
    """Draws inside one plot. y = 1 is on the floor."""

    def __init__(self, cells: Cells, palette: Palette, dice: random.Random) -> None:
        self._cells, self._palette, self._dice = cells, palette, dice

    def roll(self, low: int, high: int) -> int:
        # Of Python's generator, only `random` is promised to stay the same between versions.
        return low + int(self._dice.random() * (high + 1 - low))

    def box(self, block: str, x: int, z: int, width: int, length: int, y: int, top: int) -> None:
        self._cells[x : x + width, y : top + 1, z : z + length] = self._palette.index(block)

    def put(self, block: str, x: int, y: int, z: int) -> None:
        self.box(block, x, z, 1, 1, y, y)


def _hut(plot: _Plot) -> None:
    plot.box("deepslate_bricks", 0, 0, _PIECE, _PIECE, 1, 4)
    plot.box("air", 1, 1, _PIECE - 2, _PIECE - 2, 1, 3)
    plot.box("air", plot.roll(1, 3), 0, 2, 1, 1, 2)
    plot.box("air", _PIECE - 1, plot.roll(1, 4), 1, 1, 1, 2)


def _crates(plot: _Plot) -> None:
    for x, z in ((0, 0), (4, 1), (1, 4)):
        plot.box("barrel", x, z, plot.roll(1, 2), 2, 1, plot.roll(2, 3))
    plot.put("barrel", 5, 1, 5)


def _corner(plot: _Plot) -> None:
    plot.box("cobblestone", 0, 0, plot.roll(4, _PIECE), 1, 1, 3)
    plot.box("cobblestone", 0, 0, 1, plot.roll(3, _PIECE), 1, 3)
    plot.box("oak_leaves", 3, 3, 2, 2, 1, 2)


def _platform(plot: _Plot) -> None:
    plot.box("spruce_planks", 1, 3, 4, 3, 1, 2)
    plot.box("spruce_planks", 2, 1, 2, 2, 1, 1)
    plot.box("spruce_slab", 2, 0, 2, 1, 1, 1)
    plot.box("spruce_slab", 2, 2, 2, 1, 2, 2)


def _colonnade(plot: _Plot) -> None:
    for x in (0, _PIECE - 1):
        for z in (0, _PIECE - 1):
            plot.box("spruce_log", x, z, 1, 1, 1, 3)
    plot.box("spruce_slab", 0, 0, _PIECE, _PIECE, 4, 4)
    plot.box("hay_block", plot.roll(1, 3), plot.roll(1, 3), 2, 2, 1, 2)


def _lamp(plot: _Plot) -> None:
    x, z = plot.roll(2, 3), plot.roll(2, 3)
    plot.box("spruce_log", x, z, 1, 1, 1, 2)
    plot.put("lantern", x, 3, z)


def _base(plot: _Plot) -> None:
    """Walls between the spawn points, which are behind them, and the rest of the arena."""
    plot.box("stone_bricks", 1, _PIECE - 1, _PIECE - 1, 1, 1, 4)
    plot.box("stone_bricks", _PIECE - 1, 1, 1, _PIECE - 1, 1, 4)


_PIECES: tuple[Callable[[_Plot], None], ...] = (_hut, _crates, _corner, _platform, _colonnade)
_PLOTS_PER_LAMP = 5
_SPAWN_CELLS = ((3, 3), (1, 3), (3, 1), (1, 1))


def generate_arena(options: str, palette: Palette) -> LoadedMap:
    """`options` is `SEED` or `SEED:SIDE`. The side is rounded down to whole plots."""
    parts = _OPTIONS.fullmatch(options)
    if not parts or not _MIN_SIDE <= int(parts[2] or _USUAL_SIDE) <= _MAX_SIDE:
        raise InputError(
            "A generated map is generated:SEED or generated:SEED:SIDE, with a whole number for "
            f"the seed and a side of {_MIN_SIDE} to {_MAX_SIDE} blocks."
        )
    dice = random.Random(int(parts[1] or 0))
    plots = int(parts[2] or _USUAL_SIDE) // _PLOT
    side = plots * _PLOT + 2
    cells = np.full((side, _HEIGHT, side), AIR, np.uint16)
    cells[:, : _WALL_TOP + 1] = palette.index("stone_bricks")
    cells[1:-1, 1:, 1:-1] = AIR
    cells[:, 0] = palette.index("stone")

    # Only blocks with no facing are used, so turning the cells turns the build.
    turned = cells[::-1, :, ::-1]
    numbers = sorted(range(1, plots * plots // 2), key=lambda _: dice.random())
    pieces = {0: _base} | {
        number: _lamp if rank % _PLOTS_PER_LAMP == 0 else _PIECES[int(dice.random() * len(_PIECES))]
        for rank, number in enumerate(numbers)
    }
    for number, draw in pieces.items():
        piece = np.zeros((_PIECE, _HEIGHT, _PIECE), np.uint16)
        draw(_Plot(piece, palette, dice))
        piece = np.rot90(piece, int(dice.random() * 4) if number else 0, axes=(0, 2))
        x, z = (2 + index * _PLOT for index in divmod(number, plots))
        for half in (cells, turned):
            half[x : x + _PIECE, 1:, z : z + _PIECE] = piece[:, 1:]
    if plots % 2:
        middle = slice(side // 2 - 1, side // 2 + 1)
        cells[middle, 1:3, middle] = palette.index("chiseled_stone_bricks")
        cells[middle, 3, middle] = palette.index("lantern")

    spawns = []
    for x, z in _SPAWN_CELLS:
        spawns.append(SpawnPoint((x + 2.5, 1.0, z + 2.5), -45.0, _TEAMS[0]))
        spawns.append(SpawnPoint((side - x - 2.5, 1.0, side - z - 2.5), 135.0, _TEAMS[1]))
    return LoadedMap(Terrain.from_cells(cells, palette), tuple(spawns))
