"""Builds saved from Minecraft: Sponge schematics, litematics and structure files."""

import gzip
import io
import math
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_MAP_CELLS, MAX_PALETTE_STATES
from bkstealth.protocol.terrain.blocks import block_text
from bkstealth.protocol.terrain.grid import AIR, Cells
from bkstealth.protocol.terrain.palette import Palette
from bkstealth.protocol.terrain.terrain import Terrain, check_size
from bkstealth.scenarios.maps.block_list import BlockList, read_block_list
from bkstealth.scenarios.maps.nbt import Array, Compound, field, read_nbt, triple

_GZIP_MAGIC = b"\x1f\x8b"
_BUFFER_BYTES = 1 << 16
_MAX_VARINT_BYTES = 3
_MAX_PALETTE_NUMBER = (1 << 7 * _MAX_VARINT_BYTES) - 1
_MAX_REGIONS = 4096
_NOT_IN_PALETTE = 0xFFFF


def read_schematic(path: Path, palette: Palette) -> Terrain:
    """Read any of the formats. The content says which it is, whatever the file is called."""
    try:
        with io.BufferedReader(io.FileIO(path), _BUFFER_BYTES) as raw:
            zipped = raw.peek(2).startswith(_GZIP_MAGIC)
            file = io.BufferedReader(gzip.GzipFile(fileobj=raw), _BUFFER_BYTES) if zipped else raw
            root = read_nbt(file, {"blocks": read_block_list})
            return Terrain.from_cells(_read_cells(root, palette), palette)
    except EOFError:
        raise InputError("It is cut short. Copy or save it again.") from None
    except (gzip.BadGzipFile, zlib.error):
        raise InputError("It is damaged: it does not decompress.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None


def _read_cells(root: Compound, palette: Palette) -> Cells:
    if "Schematic" in root:
        root = field(root, "Schematic", dict)
    if "Regions" in root:
        return _read_litematic(root, palette)
    if "Materials" in root or isinstance(root.get("Blocks"), Array):
        raise InputError(
            "It is an MCEdit schematic, from before Minecraft 1.13. "
            "Load it in WorldEdit and save it as .schem."
        )
    if "Width" in root:
        return _read_sponge(root, palette)
    if "size" in root:
        return _read_structure(root, palette)
    raise InputError("It is NBT, but not a Sponge schematic, a litematic or a structure.")


def _read_sponge(root: Compound, palette: Palette) -> Cells:
    size = check_size([field(root, key, int) & 0xFFFF for key in ("Width", "Height", "Length")])
    cells = np.zeros(size, np.uint16)
    if field(root, "Version", int) < 3:
        holder, data = root, field(root, "BlockData", Array)
    elif "Blocks" in root:
        holder = field(root, "Blocks", dict)
        data = field(holder, "Data", Array)
    else:
        return cells

    numbers = field(holder, "Palette", dict)
    _check_palette_length(len(numbers))
    if not all(0 <= field(numbers, text, int) <= _MAX_PALETTE_NUMBER for text in numbers):
        raise InputError("It is damaged: a palette number is out of range.")
    indices = np.full(max(numbers.values(), default=0) + 1, _NOT_IN_PALETTE, np.uint16)
    for text, number in numbers.items():
        indices[number] = palette.index(text)

    if not cells.size <= data.byte_count <= cells.size * _MAX_VARINT_BYTES:
        raise _wrong_length()
    rest = np.frombuffer(data.read(), np.uint8)
    for y in range(size[1]):
        layer, rest = _take_varints(rest, size[0] * size[2])
        cells[:, y] = _look_up(indices, layer).reshape(size[2], size[0]).T
    if len(rest):
        raise _wrong_length()
    return cells


def _take_varints(data: NDArray[np.uint8], count: int) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """The first `count` numbers, and the bytes after them."""
    if len(data) >= count and data[:count].max() < 0x80:
        return data[:count], data[count:]
    ends = np.flatnonzero(data[: count * _MAX_VARINT_BYTES] < 0x80)[:count]
    lengths = np.diff(ends, prepend=-1)
    if len(ends) < count or lengths.max() > _MAX_VARINT_BYTES:
        raise _wrong_length()
    numbers = data[ends].astype(np.int32)
    for back in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 7 | data[ends[longer] - back] & 0x7F
    return numbers, data[ends[-1] + 1 :]


def _read_litematic(root: Compound, palette: Palette) -> Cells:
    named = field(root, "Regions", dict)
    if not 0 < len(named) <= _MAX_REGIONS:
        raise InputError(f"It has {len(named):,} regions, and must have 1 to {_MAX_REGIONS:,}.")
    regions = [field(named, name, dict) for name in named]
    lows, sizes = [], []
    for region in regions:
        position, extent = (_vector(field(region, key, dict)) for key in ("Position", "Size"))
        # A negative size means that the position is the region's far corner.
        lows.append([at + min(length + 1, 0) for at, length in zip(position, extent, strict=True)])
        sizes.append(check_size([abs(length) for length in extent]))
    if sum(map(math.prod, sizes)) > MAX_MAP_CELLS:
        raise InputError(f"Its regions hold more than the limit of {MAX_MAP_CELLS:,} blocks.")
    corners = np.array(lows) - np.min(lows, axis=0)
    cells = np.zeros(check_size((corners + sizes).max(axis=0).tolist()), np.uint16)
    for region, (x, y, z), (width, height, length) in zip(regions, corners, sizes, strict=True):
        _read_region(region, palette, cells[x : x + width, y : y + height, z : z + length])
    return cells


def _read_region(region: Compound, palette: Palette, part: Cells) -> None:
    indices = _read_states(field(region, "BlockStatePalette", list), palette)
    bits = max(2, (len(indices) - 1).bit_length())
    data = field(region, "BlockStates", Array)
    if data.byte_count != math.ceil(part.size * bits / 64) * 8:
        raise _wrong_length()
    # In little-endian order the entries form one stream of bits, and any four bytes can be read.
    stream = np.append(np.frombuffer(data.read(), ">u8"), np.uint64(0)).astype("<u8", copy=False)
    windows = np.ndarray((data.byte_count,), "<u4", stream, strides=(1,))
    width, height, length = part.shape
    first_bits = np.arange(width * length) * bits
    for y in range(height):
        starts = first_bits + y * width * length * bits
        numbers = windows[starts >> 3] >> (starts & 7) & (1 << bits) - 1
        layer = _look_up(indices, numbers).reshape(length, width).T
        np.copyto(part[:, y], layer, where=layer != AIR)


def _read_structure(root: Compound, palette: Palette) -> Cells:
    cells = np.zeros(check_size(triple(root, "size")), np.uint16)
    if "palette" not in root and field(root, "palettes", list):
        root = root | {"palette": root["palettes"][0]}
    indices = _read_states(field(root, "palette", list), palette)
    if root.get("blocks") == []:
        return cells
    blocks = field(root, "blocks", BlockList)
    if any(blocks.places[:, axis].max() >= side for axis, side in enumerate(cells.shape)):
        raise InputError("It is damaged: a block lies outside its size.")
    cells[tuple(blocks.places.T)] = _look_up(indices, blocks.states)
    return cells


def _read_states(entries: list[Any], palette: Palette) -> Cells:
    _check_palette_length(len(entries))
    texts = [
        block_text(
            field(entry, "Name", str),
            field(entry, "Properties", dict) if "Properties" in entry else {},
        )
        for entry in entries
    ]
    return np.array([palette.index(text) for text in texts], np.uint16)


def _check_palette_length(length: int) -> None:
    if length > MAX_PALETTE_STATES:
        raise InputError(f"Its palette is longer than the limit of {MAX_PALETTE_STATES:,}.")


def _look_up(indices: Cells, numbers: NDArray[Any]) -> Cells:
    if not numbers.size or 0 <= numbers.min() <= numbers.max() < len(indices):
        found: Cells = indices.take(numbers)
        if _NOT_IN_PALETTE not in found:
            return found
    raise InputError("It is damaged: a block is not in its palette.")


def _wrong_length() -> InputError:
    return InputError("It is damaged: its block data does not match its size.")


def _vector(compound: Compound) -> list[int]:
    return [field(compound, axis, int) for axis in "xyz"]
