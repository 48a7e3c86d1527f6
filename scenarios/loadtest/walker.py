"""A client that only walks, lean enough for thousands to share a core."""

import asyncio
import math
import os
import random
from typing import cast

from websockets.client import ClientProtocol
from websockets.frames import Opcode
from websockets.uri import parse_uri

from bkstealth.protocol.codec import decode, encode
from bkstealth.protocol.framing import (
    BINARY_FRAME,
    MASK_BIT,
    MASK_BYTES,
    TEXT_FRAME,
    apply_mask,
    header,
    payload_span,
)
from bkstealth.protocol.messages import Hello, Message
from bkstealth.protocol.wire import MOVE_ROW_LENGTH

_FINAL_BIT = 0x80
_TURN_DEGREES = 17.0
# One tick in this many is decoded, to turn back from the walls and to count who is in view.
_TICKS_PER_LOOK = 10
_WALL_MARGIN_BLOCKS = 1.5


class Walker(asyncio.Protocol):
    """Joins, holds `forward` and turns a little whenever `steer` is called."""

    _transport: asyncio.Transport

    def __init__(self, url: str, hello: Hello, text: bool, seed: int) -> None:
        self.joined: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        """Ends with None once welcomed, or with what went wrong."""
        self.connected = False
        self.ticks = self.looks = self.moving_in_view = 0
        self._url, self._hello, self._text = url, hello, text
        self._random = random.Random(seed)
        self._yaw = self._random.uniform(-180, 180)
        self._look_phase = seed % _TICKS_PER_LOOK
        self._mask = os.urandom(MASK_BYTES)
        self._upgraded = False
        self._unparsed = b""
        self._size = (0, 0, 0)
        self._x = self._z = math.nan

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(ClientProtocol(parse_uri(self._url)).connect().serialize())

    def connection_lost(self, exc: Exception | None) -> None:
        self.connected = False
        self._end_joining("the server closed the connection")

    def data_received(self, data: bytes) -> None:
        if self._unparsed:
            data = self._unparsed + data
        start = 0 if self._upgraded else self._read_response(data)
        while self._upgraded and (span := payload_span(data, start)) and span[1] <= len(data):
            kind, (begin, end) = data[start], span
            if kind == _FINAL_BIT | Opcode.PING:
                self._send_frame(_FINAL_BIT | Opcode.PONG, data[begin:end])
            elif kind in (BINARY_FRAME, TEXT_FRAME):
                self.ticks += self.connected
                if not self.connected or self.ticks % _TICKS_PER_LOOK == self._look_phase:
                    self._look(decode(data[begin:end], self._text))
            start = end
        self._unparsed = data[start:]

    def steer(self) -> None:
        if self.connected:
            self._yaw += (2 * self._random.random() - 1) * _TURN_DEGREES
            self._send({"type": "input", "yaw": self._yaw})

    def close(self) -> None:
        self._send_frame(_FINAL_BIT | Opcode.CLOSE, b"")
        self._transport.close()

    def _read_response(self, data: bytes) -> int:
        head, blank_line, _ = data.partition(b"\r\n\r\n")
        if not blank_line:
            return 0
        self._upgraded = head.startswith(b"HTTP/1.1 101")
        if self._upgraded:
            self._send(self._hello.message())
        else:
            self._end_joining(head.splitlines()[0].decode(errors="replace"))
        return len(head + blank_line)

    def _look(self, message: Message) -> None:
        if message["type"] == "welcome":
            self.connected, self._size = True, message["map"]["size"]
            self._send({"type": "input", "hold": ["forward"], "yaw": self._yaw})
            self._end_joining(None)
        elif message["type"] == "error":
            self._end_joining(message["message"])
        elif message["type"] == "tick":
            self.looks += 1
            self.moving_in_view += len(message.get("move", ())) // MOVE_ROW_LENGTH
            me = message.get("me", {})
            self._x, self._z = me.get("x", self._x), me.get("z", self._z)
            self._bounce()

    def _bounce(self) -> None:
        """Leave a wall at the angle of arrival, so that the crowd stays evenly spread."""
        east, south = -math.sin(math.radians(self._yaw)), math.cos(math.radians(self._yaw))
        if _faces_wall(self._x, east, self._size[0]):
            self._yaw = -self._yaw
        if _faces_wall(self._z, south, self._size[2]):
            self._yaw = 180 - self._yaw

    def _end_joining(self, failure: str | None) -> None:
        if not self.joined.done():
            self.joined.set_result(failure)

    def _send(self, message: Message) -> None:
        self._send_frame(TEXT_FRAME if self._text else BINARY_FRAME, encode(message, self._text))

    def _send_frame(self, first_byte: int, payload: bytes) -> None:
        head = bytearray(header(first_byte, len(payload)))
        head[1] |= MASK_BIT
        if not self._transport.is_closing():
            self._transport.write(bytes(head) + self._mask + apply_mask(payload, self._mask))


def _faces_wall(position: float, heading: float, side_blocks: int) -> bool:
    room_blocks = side_blocks - position if heading > 0 else position
    return room_blocks < _WALL_MARGIN_BLOCKS
