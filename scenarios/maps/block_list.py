"""A structure file's list of blocks, which is read in bulk since it has an entry for each cell."""

import math
import re
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_STRUCTURE_BLOCKS
from bkstealth.scenarios.maps.nbt import Compound, Reader, field, triple

_OUT_OF_RANGE = 0xFFFF

# An entry with nothing but its two fields. A dot is a byte of one of the numbers.
_POS = b"\x09\0\x03pos\x03\0\0\0\x03" + b"." * 12
_STATE = b"\x03\0\x05state" + b"." * 4


class _Layout:
    """One order of the two fields."""

    def __init__(self, entry: bytes) -> None:
        self.run = re.compile(b"(?:%s)++" % entry, re.DOTALL)
        offsets = [entry.index(part) + part.index(b".") for part in (_POS, _STATE)]
        fields: Any = {"names": ["pos", "state"], "formats": ["3>u4", ">u4"], "offsets": offsets}
        self.dtype = np.dtype(fields | {"itemsize": len(entry)})


_LAYOUTS = (_Layout(_POS + _STATE + b"\0"), _Layout(_STATE + _POS + b"\0"))


@attrs.frozen(eq=False)
class BlockList:
    """The cells, and their numbers in the palette. A number that does not fit is 0xFFFF."""

    places: NDArray[np.uint16]
    states: NDArray[np.uint16]


def read_block_list(reader: Reader, length: int, root: Compound) -> BlockList:
    """Read `length` entries. `root` has the fields that came before them."""
    if length > MAX_STRUCTURE_BLOCKS:
        raise InputError(f"It lists more than the limit of {MAX_STRUCTURE_BLOCKS:,} blocks.")
    if "size" in root and length > math.prod(triple(root, "size")):
        raise InputError("It is damaged: it lists more blocks than its size holds.")
    places, states = np.zeros((length, 3), np.uint16), np.zeros(length, np.uint16)
    done = 0
    while done < length:
        some_places, some_states = _next_entries(reader, length - done)
        part = slice(done, done + len(some_states))
        places[part] = np.minimum(some_places, _OUT_OF_RANGE)
        states[part] = np.minimum(some_states, _OUT_OF_RANGE)
        done = part.stop
    return BlockList(places, states)


def _next_entries(reader: Reader, most: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """A run of plain entries, or else one that has more to it, such as a chest's."""
    ahead = reader.peek()
    for layout in _LAYOUTS:
        if run := layout.run.match(ahead, 0, most * layout.dtype.itemsize):
            entries = np.frombuffer(reader.take(run.end()), layout.dtype)
            return entries["pos"], entries["state"]
    entry = reader.compound()
    numbers = np.array([[*triple(entry, "pos"), field(entry, "state", int)]]).astype(np.uint64)
    return numbers[:, :3], numbers[:, 3]
