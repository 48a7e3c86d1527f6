"""The distinct blocks of one map, and the rows that kernels read for them."""

import copy
import functools
import hashlib
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_PALETTE_STATES
from bkstealth.protocol.terrain.blocks import (
    Block,
    BlockDefinition,
    check_block,
    check_definitions,
    resolve_block,
    split_block,
)
from bkstealth.protocol.terrain.grid import BlockState, Box, Cells

# With np.record, uncompiled rules read fields as attributes too.
_STATE = np.dtype((np.record, np.dtype(BlockState)))
_BOX = np.dtype((np.record, np.dtype(Box)))

_USUAL_SLIP = 0.6
_SLIP = {
    "slime_block": 0.8,
    "ice": 0.98,
    "packed_ice": 0.98,
    "frosted_ice": 0.98,
    "blue_ice": 0.989,
}
_SPEED_FACTOR = {"soul_sand": 0.4, "honey_block": 0.4}
_WATER = {"water", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass"}
_CLIMBABLE = {"ladder", "vine", "scaffolding"} | {
    f"{kind}_vines{part}" for kind in ("weeping", "twisting", "cave") for part in ("", "_plant")
}
_HARMFUL = {"lava", "fire", "soul_fire", "cactus", "sweet_berry_bush", "powder_snow"}
# Partial blocks whose faces stop light. Doors, trapdoors and glass let it through.
_SHADING = ("_slab", "_stairs", "farmland", "dirt_path", "piston", "snow")


class Palette:
    """Entry 0 is air. Entries are only ever added, so an index stays good."""

    def __init__(self, definitions: Mapping[str, BlockDefinition] | None = None) -> None:
        self.definitions = check_definitions(definitions or {})
        self.blocks: list[Block] = []
        self.texts: list[str] = []
        self._indices: dict[str, int] = {}
        self._first_boxes: dict[tuple[tuple[float, ...], ...], int] = {}
        self._states = np.zeros(0, _STATE)
        self._boxes = np.zeros(0, _BOX)
        self._keys = np.zeros(0, np.uint64)
        self.index("air")

    def resolve(self, text: str) -> Block:
        if text in self._indices:
            return self.blocks[self._indices[text]]
        return resolve_block(text, self.definitions.get(split_block(text)[0]))

    def resolve_typed(self, text: str) -> Block:
        """Like `resolve`, for text that a person typed and so may have misspelt."""
        block = self.resolve(text)
        # A newer version's block is no typo if the map brought it or the user defined it.
        if block.name == block.like or not (block.known or block.text in self._indices):
            check_block(text)
        return block

    def index(self, text: str) -> int:
        """The entry for a block in any spelling, added if it is new."""
        block = self.resolve(text)
        if block.text not in self._indices:
            if len(self.blocks) == MAX_PALETTE_STATES:
                raise InputError(f"A map holds at most {MAX_PALETTE_STATES:,} kinds of block.")
            self._indices[block.text] = len(self.blocks)
            self.blocks.append(block)
            self.texts.append(block.text)
        return self._indices[block.text]

    def translate(self, texts: Iterable[str], cells: NDArray[Any]) -> Cells:
        """Turn indices into `texts` into indices into this palette."""
        translated: Cells = np.array([self.index(text) for text in texts], np.uint16)[cells]
        return translated

    def copy(self) -> "Palette":
        self._catch_up()
        twin = copy.copy(self)
        twin.blocks, twin.texts = self.blocks.copy(), self.texts.copy()
        twin._indices, twin._first_boxes = self._indices.copy(), self._first_boxes.copy()
        return twin

    @property
    def states(self) -> NDArray[Any]:
        self._catch_up()
        return self._states

    @property
    def boxes(self) -> NDArray[Any]:
        self._catch_up()
        return self._boxes

    @property
    def keys(self) -> NDArray[np.uint64]:
        """A hash of each entry's text."""
        self._catch_up()
        return self._keys

    def _catch_up(self) -> None:
        new_blocks = self.blocks[len(self._states) :]
        if not new_blocks:
            return
        boxes: list[tuple[float, ...]] = []
        for block in new_blocks:
            if block.boxes not in self._first_boxes:
                self._first_boxes[block.boxes] = len(self._boxes) + len(boxes)
                boxes += block.boxes
        rows = [_state_row(block, self._first_boxes[block.boxes]) for block in new_blocks]
        keys = b"".join(hashlib.shake_128(block.text.encode()).digest(8) for block in new_blocks)
        self._states = _extended(self._states, rows, _STATE)
        self._boxes = _extended(self._boxes, boxes, _BOX)
        self._keys = np.concatenate([self._keys, np.frombuffer(keys, "<u8")])


def _extended(rows: NDArray[Any], more: list[tuple[Any, ...]], dtype: Any) -> NDArray[Any]:
    # np.concatenate would pack the fields, and so change the type that kernels were compiled for.
    joined = np.zeros(len(rows) + len(more), dtype)
    joined[: len(rows)] = rows
    joined[len(rows) :] = np.array(more, dtype)
    return joined


def _state_row(block: Block, first_box: int) -> tuple[Any, ...]:
    like, properties = block.like, block.properties
    fields = {
        "first_box": first_box,
        "box_count": len(block.boxes),
        "full_cube": block.full_cube,
        "water": like in _WATER or properties.get("waterlogged") == "true",
        "cobweb": like == "cobweb",
        "climbable": like in _CLIMBABLE,
        "slip": _SLIP.get(like, _USUAL_SLIP),
        "speed_factor": _SPEED_FACTOR.get(like, 1.0),
        "top": block.top,
        "openable": block.openable,
        "shut_door": block.openable and properties["open"] == "false" and "trapdoor" not in like,
        "harmful": like in _HARMFUL,
        "joins": block.joins,
        "emission": block.emission,
        "opacity": block.opacity,
        "shading_faces": covered_faces(block.boxes) if like.endswith(_SHADING) else 0,
    }
    return tuple(fields[name] for name in BlockState.__annotations__)


@functools.cache
def covered_faces(boxes: tuple[tuple[float, ...], ...]) -> int:
    """Which quarters of each face the boxes cover: four bits each for -x, +x, -y, +y, -z, +z."""
    bits = 0
    places = itertools.product(range(3), (0.0, 1.0), (0.25, 0.75), (0.25, 0.75))
    for bit, (axis, depth, *point) in enumerate(places):
        point.insert(axis, depth)
        if any(all(box[i] <= point[i] <= box[i + 3] for i in range(3)) for box in boxes):
            bits |= 1 << bit
    return bits
