"""Messages to bytes and back. Binary frames are msgpack and text frames are JSON."""

from typing import Any

import msgpack
import orjson

from bkstealth.protocol.messages import Message, WireError


def encode(message: Message, text: bool = False) -> bytes:
    """The payload of one frame: JSON in UTF-8 if `text`, else msgpack."""
    if text:
        return orjson.dumps(message)
    packed: bytes = msgpack.packb(message)
    return packed


def decode(payload: bytes | bytearray | str, text: bool = False) -> Any:
    """Whatever a frame holds, unchecked. Raises WireError if it is not well formed."""
    try:
        return orjson.loads(payload) if text else msgpack.unpackb(payload)
    except (ValueError, OverflowError):
        wanted = "A text frame must be JSON" if text else "A binary frame must be msgpack"
        raise WireError("malformed", f"{wanted}, holding exactly one message.") from None


def msgpack_to_json(packed: bytes) -> bytes:
    """Re-encode one of the server's own messages for a JSON client."""
    return orjson.dumps(msgpack.unpackb(packed, use_list=False))
