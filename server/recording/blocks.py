"""The container of a recording: a signature, then checksummed blocks."""

import enum
import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from bkstealth.protocol.errors import InputError

FORMAT_VERSION = 1
SIGNATURE = b"bkstealth recording\n"

_VERSION = struct.Struct("<H")
_FIELDS = struct.Struct("<cIII")
_CHECKSUM = struct.Struct("<I")
_HEAD_BYTES = _FIELDS.size + _CHECKSUM.size


class Kind(bytes, enum.Enum):
    HEADER = b"H"
    NAMES = b"N"
    KEYFRAME = b"K"
    MORE = b"M"
    END = b"E"


class Block(NamedTuple):
    """Where a block's payload lies. `tick` is a keyframe's own, and otherwise the latest so far."""

    kind: bytes
    tick: int
    offset: int
    size: int


class DamageError(InputError):
    """A recording is not as it was written."""


def opening() -> bytes:
    """What every recording starts with."""
    return SIGNATURE + _VERSION.pack(FORMAT_VERSION)


def pack_block(kind: Kind, tick: int, payload: bytes) -> bytes:
    # The head has its own checksum, or a damaged length would pass for a file cut short.
    fields = _FIELDS.pack(kind.value, tick, len(payload), zlib.crc32(payload))
    return fields + _CHECKSUM.pack(zlib.crc32(fields)) + payload


def scan_blocks(file: BinaryIO) -> Iterator[Block]:
    """Check and locate each whole block. A last one that was cut short is passed over."""
    start = file.read(len(opening()))
    if len(start) < len(opening()) or not start.startswith(SIGNATURE):
        raise InputError("this is not a bkstealth recording.")
    (version,) = _VERSION.unpack_from(start, len(SIGNATURE))
    if version != FORMAT_VERSION:
        raise InputError(
            f"this recording has format {version}, and this release reads format "
            f"{FORMAT_VERSION}. A newer bkstealth may open it."
        )
    file_size = file.seek(0, 2)
    offset = file.seek(len(start))
    while len(head := file.read(_HEAD_BYTES)) == _HEAD_BYTES:
        kind, tick, size, checksum = _FIELDS.unpack_from(head)
        damage = f"the recording is damaged at byte {offset}."
        if head[_FIELDS.size :] != _CHECKSUM.pack(zlib.crc32(head[: _FIELDS.size])):
            raise DamageError(damage)
        offset += _HEAD_BYTES
        if offset + size > file_size:
            return
        if zlib.crc32(file.read(size)) != checksum:
            raise DamageError(damage)
        yield Block(kind, tick, offset, size)
        offset += size
