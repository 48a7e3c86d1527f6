"""The parts of a tick message that Python adds to the kernel's frame."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import msgpack

_PACKER = msgpack.Packer()
_STATUS_KEY, _EVENTS_KEY = _PACKER.pack("status"), _PACKER.pack("events")


class PackedEvents(NamedTuple):
    """Events packed once, however many viewers get them."""

    length: int
    payload: bytes


def pack_events(events: Sequence[dict[str, Any]]) -> PackedEvents:
    return PackedEvents(len(events), b"".join(map(_PACKER.pack, events)))


@attrs.define
class Extras:
    status: dict[str, Any] | None = None
    events: list[PackedEvents] = attrs.field(factory=list)

    def add_to(self, frame: bytes) -> bytes:
        # A frame has under 16 keys, so its first byte is a header that holds their count.
        header, parts = frame[0], [frame[1:]]
        if self.status is not None:
            header += 1
            parts += _STATUS_KEY, _PACKER.pack(self.status)
        if length := sum([run.length for run in self.events]):
            header += 1
            parts += _EVENTS_KEY, _PACKER.pack_array_header(length)
            parts += [run.payload for run in self.events]
        return b"%c%b" % (header, b"".join(parts))
