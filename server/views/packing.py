"""Writing msgpack from kernels: numbers, ready-made words, and maps of the fields that changed."""

from typing import Annotated

import numpy as np

from bkstealth.protocol.compiled import hot_rule, rule
from bkstealth.protocol.limits import MIB
from bkstealth.protocol.records import Byte, Record, Rows, record

MAX_FIELDS = 32
MAX_CHOICES = 16
OUTPUT_BYTES = 32 * MIB
WORD_POOL_BYTES = 256 * MIB

# How a field's number is written. A WORD is an offset into the pool; a CHOICE indexes `choices`.
INTEGER, SINGLE, DOUBLE, FLAG, WORD, CHOICE = range(6)

_MAP, _ARRAY = (0x80, 0xDE), (0x90, 0xDC)


@record
class Output(Record):
    """`words` holds packed values, each after its length in two bytes."""

    size: int
    buffer: Annotated[Rows[Byte], OUTPUT_BYTES]
    words: Annotated[Rows[Byte], WORD_POOL_BYTES]


@record
class Field(Record):
    key: int
    encoding: int
    default: float
    choices: Annotated[Rows[int], MAX_CHOICES]


@record
class Table(Record):
    fields: Annotated[Rows[Field], MAX_FIELDS]


@record
class Tracked(Record):
    """The latest values of a table's fields, with a bit for each that the last update changed."""

    changed: int
    values: Annotated[Rows[float], MAX_FIELDS]


@hot_rule
def track(tracked: Tracked, values: tuple[float, ...]) -> None:
    changed = 0
    for index in range(len(values)):
        changed |= (tracked.values[index] != values[index]) << index
        tracked.values[index] = values[index]
    tracked.changed = changed


@hot_rule
def put_byte(out: Output, byte: int) -> None:
    out.buffer[np.uint64(out.size)] = byte & 0xFF  # type: ignore[index]
    out.size += 1


@rule
def _put_tagged(out: Output, tag: int, bits: int, byte_count: int) -> None:
    put_byte(out, tag)
    for index in range(byte_count - 1, -1, -1):
        put_byte(out, bits >> 8 * index)


@hot_rule
def put_int(out: Output, value: int) -> None:
    if -32 <= value < 128:
        put_byte(out, value)
    elif -128 <= value < 256:
        put_byte(out, 0xD0 if value < 0 else 0xCC)
        put_byte(out, value)
    elif 0 <= value < 65536:
        _put_tagged(out, 0xCD, value, 2)
    else:
        _put_tagged(out, 0xD2, value, 4)


@rule
def put_word(out: Output, word: int) -> None:
    for index in range(word + 2, word + 2 + out.words[word] + 256 * out.words[word + 1]):
        put_byte(out, out.words[index])


@rule
def _put_header(out: Output, tags: tuple[int, int], count: int) -> None:
    if count < 16:
        put_byte(out, tags[0] + count)
    else:
        _put_tagged(out, tags[1], count, 2)


@hot_rule
def put_map_header(out: Output, count: int) -> None:
    _put_header(out, _MAP, count)


@hot_rule
def put_array_header(out: Output, count: int) -> None:
    _put_header(out, _ARRAY, count)


@hot_rule
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@rule
def put_fields(out: Output, table: Table, tracked: Tracked, sent: int, shown: int) -> None:
    """Write the key and value of each field in `sent`. Those not `shown` get their default."""
    index = 0
    while sent >> index:
        if sent >> index & 1:
            field = table.fields[index]
            value = tracked.values[index] if shown >> index & 1 else field.default
            put_word(out, field.key)
            if field.encoding == SINGLE:
                _put_tagged(out, 0xCA, int(np.float32(value).view(np.int32)), 4)
            elif field.encoding == DOUBLE:
                _put_tagged(out, 0xCB, int(np.float64(value).view(np.int64)), 8)
            elif field.encoding == FLAG:
                put_byte(out, 0xC3 if value else 0xC2)
            elif field.encoding == INTEGER:
                put_int(out, int(value))
            else:
                put_word(out, int(value) if field.encoding == WORD else field.choices[int(value)])
        index += 1
