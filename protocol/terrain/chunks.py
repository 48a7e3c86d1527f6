"""A map as a stream of small messages. docs/maps.md describes them."""

import base64
import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from bkstealth.protocol.terrain.blocks import BlockDefinition
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.protocol.terrain.palette import Palette
from bkstealth.protocol.terrain.terrain import Terrain

CHUNK_CELLS = 65_536
CHUNK_NAMES = 512

Overrides = Mapping[Cell, str]


def chunk_messages(
    terrain: Terrain, overrides: Overrides | Callable[[], Overrides]
) -> Iterator[dict[str, Any]]:
    """The messages for `terrain` with `overrides` laid over it.

    Each is built when asked for, from the blocks as they are then, so both may change meanwhile.
    """
    common = {"type": "terrain", "last": False}
    yield common | {"size": list(terrain.size)}
    definitions = [[name, said.like, said.light] for name, said in terrain.definitions.items()]
    for first in range(0, len(definitions), CHUNK_NAMES):
        yield common | {"definitions": definitions[first : first + CHUNK_NAMES]}

    # The stream's own palette. The terrain's would tell of overridden blocks, such as opened doors.
    numbers = {"air": 0}
    sent = 0
    _, size_y, size_z = terrain.size
    for start in range(0, terrain.cells.size, CHUNK_CELLS):
        cells = terrain.cells.reshape(-1)[start : start + CHUNK_CELLS].astype(np.intp)
        texts = terrain.palette.copy()
        for (x, y, z), text in (overrides() if callable(overrides) else overrides).items():
            if 0 <= (place := (x * size_y + y) * size_z + z - start) < len(cells):
                cells[place] = len(texts)
                texts.append(text)
        renumbered = np.zeros(len(texts), np.uint16)
        for index in sorted(np.bincount(cells).nonzero()[0].tolist(), key=texts.__getitem__):
            renumbered[index] = numbers.setdefault(texts[index], len(numbers))
        part = renumbered.take(cells)
        unsent = list(numbers)[sent:] if len(numbers) > sent else []
        sent = len(numbers)
        for first in range(0, len(unsent), CHUNK_NAMES):
            yield common | {"palette": unsent[first : first + CHUNK_NAMES]}
        packed = base64.b64encode(zlib.compress(part.astype("<u2").data, 1)).decode()
        last = start + CHUNK_CELLS >= terrain.cells.size
        yield common | {"start": start, "cells": packed, "last": last}


class Assembler:
    """Puts a map together again. A message with a `size` starts afresh."""

    def __init__(self) -> None:
        self._start([0, 0, 0])

    def add(self, message: Mapping[str, Any]) -> Terrain | None:
        """Take one `terrain` message, and return the terrain if it was the last."""
        if "size" in message:
            self._start(message["size"])
        if not len(self._cells):
            return None  # the tail of a stream whose start we never saw
        for name, like, light in message.get("definitions", ()):
            self._definitions[name] = BlockDefinition(like, light)
        self._texts += message.get("palette", ())
        if "cells" in message:
            part = np.frombuffer(zlib.decompress(base64.b64decode(message["cells"])), "<u2")
            self._cells[message["start"] : message["start"] + len(part)] = part
        if not message["last"]:
            return None
        palette = Palette(self._definitions)
        terrain = Terrain.from_cells(
            palette.translate(self._texts, self._cells).reshape(self._size), palette
        )
        self._start([0, 0, 0])
        return terrain

    def _start(self, size: list[int]) -> None:
        self._size = size
        self._cells = np.zeros(math.prod(size), np.uint16)
        self._definitions: dict[str, BlockDefinition] = {}
        self._texts: list[str] = []
