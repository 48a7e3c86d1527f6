"""How each block state of a terrain looks from above."""

import functools
import tomllib
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.terrain.blocks import Block
from bkstealth.protocol.terrain.terrain import Terrain

TILE = np.dtype(
    [
        ("mass", np.bool_),  # part of the ground or a wall, rather than a thing standing on it
        ("top", np.float64),
        ("material", np.uint8, 3),
        ("feature", np.bool_),
        ("glyph", np.uint32, 2),
        ("color", np.uint8, 3),
        ("glows", np.bool_),
        ("floods", np.bool_),
    ]
)

_MASS_FOOTPRINT = 0.7
_UNSEEN_BLOCKS = ("air", "cave_air", "void_air", "light", "structure_void")


@functools.cache
def _looks() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("tiles.toml").read_text("utf-8"))


def _match(table: str, block_id: str) -> dict[str, Any]:
    entries: list[dict[str, Any]] = _looks()[table]
    return next(entry for entry in entries if any(word in block_id for word in entry["words"]))


def _tile(block: Block) -> tuple[object, ...]:
    footprint = sum((box[3] - box[0]) * (box[5] - box[2]) for box in block.boxes)
    mass = footprint >= _MASS_FOOTPRINT and block.like != "scaffolding"
    look = _match("features", "torch" if mass and block.emission > 7 else block.like)
    glyph = look.get("open" if block.properties.get("open") == "true" else "glyph", look["glyph"])
    glows = block.emission > 0
    return (
        mass,
        block.top,
        _match("materials", block.like)["color"],
        block.emission > 7 or block.openable if mass else block.like not in _UNSEEN_BLOCKS,
        [ord(char) for char in glyph],
        look["color"],
        glows,
        look.get("floods", False),
    )


class TileSet:
    """A `TILE` for each palette entry, worked out again only when the palette changes."""

    def __init__(self) -> None:
        self._palette: list[str] = []
        self._tiles = np.zeros(0, TILE)

    def of(self, terrain: Terrain) -> NDArray[np.void]:
        if terrain.palette != self._palette:
            self._palette = list(terrain.palette)
            self._tiles = np.array([_tile(block) for block in terrain.blocks], TILE)
        return self._tiles
