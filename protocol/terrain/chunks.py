"""A map as a stream of small messages. docs/maps.md describes them."""

import base64
import math
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bkstealth.protocol.terrain.blocks import BlockDefinition
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.protocol.terrain.palette import Palette
from bkstealth.protocol.terrain.terrain import Terrain

CHUNK_CELLS = 65_536
CHUNK_NAMES = 512


def chunk_messages(terrain: Terrain, overrides: Mapping[Cell, str]) -> Iterator[dict[str, Any]]:
    """The messages for `terrain` with `overrides` laid over it. Each is built when asked for.

    `overrides` is read at the first message. `terrain` must not change until the last.
    """
    texts = terrain.palette.copy()
    texts += sorted(set(overrides.values()) - set(texts))
    indices = {text: index for index, text in enumerate(texts)}
    places = np.ravel_multi_index(np.array(list(overrides), int).reshape(-1, 3).T, terrain.size)
    values = np.array([indices[text] for text in overrides.values()], np.uint16)

    common = {"type": "terrain", "last": False}
    yield common | {"size": list(terrain.size)}
    definitions = [[name, said.like, said.light] for name, said in terrain.definitions.items()]
    for field, entries in (("definitions", definitions), ("palette", texts)):
        for start in range(0, len(entries), CHUNK_NAMES):
            yield common | {field: entries[start : start + CHUNK_NAMES]}

    cells = terrain.cells.reshape(-1)
    for start in range(0, len(cells), CHUNK_CELLS):
        stop = start + CHUNK_CELLS
        part = cells[start:stop].astype("<u2")
        here = (places >= start) & (places < stop)
        part[places[here] - start] = values[here]
        packed = base64.b64encode(zlib.compress(part.data, 1)).decode()
        yield common | {"start": start, "cells": packed, "last": stop >= len(cells)}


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
