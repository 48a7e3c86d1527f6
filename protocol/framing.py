"""The headers of plain websocket frames (RFC 6455, section 5.2).

websockets does the handshake and every unusual frame. Its parser costs several microseconds a
frame, though, which is most of a busy tick, so whole and plain frames are cut out here.
"""

import struct

from websockets import frames

# The library's C routine, or its Python one where that was not built.
apply_mask = frames.apply_mask  # type: ignore[attr-defined]

TEXT_FRAME = 0x81
BINARY_FRAME = 0x82
MASK_BIT = 0x80
MASK_BYTES = 4

_SIZE_BITS = 0x7F
_SHORT_LIMIT = 126
_MEDIUM_LIMIT = 1 << 16
_medium_header = struct.Struct("!BBH").pack
_long_header = struct.Struct("!BBQ").pack
_short_header = struct.Struct("!BB").pack


def header(first_byte: int, size: int) -> bytes:
    """The header of an unmasked frame with `size` bytes of payload."""
    if size < _SHORT_LIMIT:
        return _short_header(first_byte, size)
    if size < _MEDIUM_LIMIT:
        return _medium_header(first_byte, 126, size)
    return _long_header(first_byte, 127, size)


def payload_span(data: bytes, start: int) -> tuple[int, int] | None:
    """Where the payload of the frame at `start` begins and ends, or None if its header is cut off.

    The end may lie beyond the data.
    """
    begin, available = start + 2, len(data)
    if begin > available:
        return None
    second_byte = data[start + 1]
    size = second_byte & _SIZE_BITS
    if size >= _SHORT_LIMIT:
        begin += 2 if size == _SHORT_LIMIT else 8
        size = int.from_bytes(data[start + 2 : begin])
    if second_byte & MASK_BIT:
        begin += MASK_BYTES
    return (begin, begin + size) if begin <= available else None
