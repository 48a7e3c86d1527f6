"""A strict reader of Minecraft's NBT, for files that may be cut short or built to exhaust us.

nbtlib reads zeros past the end of a file and believes any declared length, so it will not do.
"""

import struct
from typing import IO, Any

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_MAP_INFLATED_BYTES, MAX_MAP_TAGS, MAX_TAG_DEPTH, MIB

_END, _STRING, _LIST, _COMPOUND = 0, 8, 9, 10
_NUMBERS = {tag: struct.Struct(f">{code}") for tag, code in enumerate("bhiqfd", 1)}
_ARRAY_ITEM_BYTES = {7: 1, 11: 4, 12: 8}
_INT = _NUMBERS[3]
_MAX_TEXT_BYTES = 64 * MIB
_SHORT_ARRAY_BYTES = 16


@attrs.frozen
class Array:
    """An array left in the file, to be read once its length is known to be reasonable."""

    _file: IO[bytes]
    _offset: int
    byte_count: int
    _content: bytes | None = None

    def read(self) -> bytes:
        if self._content is not None:
            return self._content
        self._file.seek(self._offset)
        return self._file.read(self.byte_count)


def read_nbt(file: IO[bytes]) -> dict[str, Any]:
    """The root compound, as dicts, lists, numbers, strings and `Array`s. EOFError if cut short."""
    reader = _Reader(file)
    if reader.take(1)[0] != _COMPOUND:
        raise InputError("It is not a schematic: the content is not NBT.")
    reader.string()
    root: dict[str, Any] = reader.value(_COMPOUND, 0)
    # Reading to the end is what makes gzip compare its checksum.
    if len(file.read(MIB)) == MIB:
        raise InputError("It is damaged: there is a mass of data after its end.")
    return root


class _Reader:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._tags = 0
        self._text_bytes = 0

    def take(self, count: int) -> bytes:
        data = self._file.read(count)
        if len(data) < count:
            raise EOFError
        return data

    def string(self) -> str:
        length = int.from_bytes(self.take(2))
        self._text_bytes += length
        if self._text_bytes > _MAX_TEXT_BYTES:
            raise InputError(f"Its text inflates past the limit of {_MAX_TEXT_BYTES // MIB} MiB.")
        return self.take(length).decode("utf-8", "replace")

    def value(self, tag: int, depth: int) -> Any:
        if number := _NUMBERS.get(tag):
            return number.unpack(self.take(number.size))[0]
        if tag == _STRING:
            return self.string()
        if tag in _ARRAY_ITEM_BYTES:
            return self._array(self._length() * _ARRAY_ITEM_BYTES[tag])
        if depth > MAX_TAG_DEPTH:
            raise InputError(f"It is nested more than {MAX_TAG_DEPTH} deep.")
        if tag == _LIST:
            item_tag, length = self.take(1)[0], self._length()
            self._count(length)
            if number := _NUMBERS.get(item_tag):
                layout = f">{length}{number.format[1]}"
                return list(struct.unpack(layout, self.take(length * number.size)))
            return [self.value(item_tag, depth + 1) for _ in range(length)]
        if tag != _COMPOUND:
            raise InputError(f"It is damaged: there is no NBT tag of type {tag}.")
        fields = {}
        while (field_tag := self.take(1)[0]) != _END:
            self._count(1)
            name = self.string()
            fields[name] = self.value(field_tag, depth + 1)
        return fields

    def _length(self) -> int:
        length: int = _INT.unpack(self.take(_INT.size))[0]
        if length < 0:
            raise InputError("It is damaged: a length is negative.")
        return length

    def _count(self, tags: int) -> None:
        self._tags += tags
        if self._tags > MAX_MAP_TAGS:
            raise InputError(f"It holds more than the limit of {MAX_MAP_TAGS:,} NBT tags.")

    def _array(self, byte_count: int) -> Array:
        offset = self._file.tell()
        if offset + byte_count > MAX_MAP_INFLATED_BYTES:
            raise InputError(f"It inflates past the limit of {MAX_MAP_INFLATED_BYTES // MIB} MiB.")
        if byte_count <= _SHORT_ARRAY_BYTES:
            return Array(self._file, offset, byte_count, self.take(byte_count))
        self._file.seek(offset + byte_count)
        return Array(self._file, offset, byte_count)
