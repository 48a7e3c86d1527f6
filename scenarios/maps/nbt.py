"""A strict reader of Minecraft's NBT, for files that may be cut short or built to exhaust us.

nbtlib reads zeros past the end of a file and believes any declared length, so it will not do.
"""

import io
import struct
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import IO, Any, TypeVar

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_MAP_INFLATED_BYTES, MAX_MAP_TAGS, MAX_TAG_DEPTH, MIB

T = TypeVar("T")
Compound = dict[str, Any]
# Reads a list of compounds, given its length and the fields that came before it.
ListReader = Callable[["Reader", int, Compound], object]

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


def read_nbt(file: "io.BufferedReader[Any]", list_readers: Mapping[str, ListReader]) -> Compound:
    """The root compound, as dicts, lists, numbers, strings and `Array`s. EOFError if cut short.

    A list of compounds in the root is left to the one of `list_readers` that has its name.
    """
    reader = Reader(file)
    if reader.take(1)[0] != _COMPOUND:
        raise InputError("It is not a schematic: the content is not NBT.")
    reader.string()
    root = reader.compound(0, list_readers)
    # Reading to the end is what makes gzip compare its checksum.
    if len(file.read(MIB)) == MIB:
        raise InputError("It is damaged: there is a mass of data after its end.")
    return root


def field(compound: Any, key: str, kind: type[T]) -> T:
    value = compound.get(key) if isinstance(compound, dict) else None
    if not isinstance(value, kind):
        raise InputError(f"It is damaged: {key[:80]!r} is missing or of the wrong type.")
    return value


def triple(compound: Any, key: str) -> list[int]:
    numbers = compound.get(key) if isinstance(compound, dict) else None
    # Some editors write an array of ints where the game writes a list.
    if isinstance(numbers, Array) and numbers.byte_count == 12:
        numbers = list(struct.unpack(">3i", numbers.read()))
    if not isinstance(numbers, list) or [type(number) for number in numbers] != [int] * 3:
        raise InputError(f"It is damaged: {key!r} is not three whole numbers.")
    return numbers


class Reader:
    def __init__(self, file: "io.BufferedReader[Any]") -> None:
        self._file = file
        self._tags = 0
        self._text_bytes = 0
        self._array_bytes = 0

    def peek(self) -> bytes:
        """Some of the bytes that come next."""
        return self._file.peek()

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
            return self._list(self.take(1)[0], self._length(), depth)
        if tag != _COMPOUND:
            raise InputError(f"It is damaged: there is no NBT tag of type {tag}.")
        return self.compound(depth)

    def compound(
        self, depth: int = 0, list_readers: Mapping[str, ListReader] = MappingProxyType({})
    ) -> Compound:
        fields: Compound = {}
        while (tag := self.take(1)[0]) != _END:
            self._count(1)
            name = self.string()
            if tag != _LIST or name not in list_readers:
                fields[name] = self.value(tag, depth + 1)
            elif name in fields:
                raise InputError(f"It is damaged: {name!r} is there twice.")
            else:
                item_tag, length = self.take(1)[0], self._length()
                if item_tag == _COMPOUND and length:
                    fields[name] = list_readers[name](self, length, fields)
                else:
                    fields[name] = self._list(item_tag, length, depth + 1)
        return fields

    def _list(self, item_tag: int, length: int, depth: int) -> list[Any]:
        self._count(length)
        if number := _NUMBERS.get(item_tag):
            layout = f">{length}{number.format[1]}"
            return list(struct.unpack(layout, self.take(length * number.size)))
        return [self.value(item_tag, depth + 1) for _ in range(length)]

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
        self._array_bytes += byte_count
        if self._array_bytes > MAX_MAP_INFLATED_BYTES:
            raise InputError(f"It inflates past the limit of {MAX_MAP_INFLATED_BYTES // MIB} MiB.")
        if byte_count <= _SHORT_ARRAY_BYTES:
            return Array(self._file, offset, byte_count, self.take(byte_count))
        self._file.seek(offset + byte_count)
        return Array(self._file, offset, byte_count)
