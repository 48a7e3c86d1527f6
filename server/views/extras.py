"""The parts of a tick message that Python adds to the kernel's frame."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import attrs
import msgpack

V = TypeVar("V")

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

    def ending(self) -> "Ending":
        keys, parts = 0, list[bytes]()
        if self.status is not None:
            keys += 1
            parts += _STATUS_KEY, _PACKER.pack(self.status)
        if length := sum([run.length for run in self.events]):
            keys += 1
            parts += _EVENTS_KEY, _PACKER.pack_array_header(length)
            parts += [run.payload for run in self.events]
        return Ending(keys, b"".join(parts))


class Ending(NamedTuple):
    """Extras that are ready to go on any frame."""

    keys: int
    payload: bytes

    def add_to(self, frame: bytes) -> bytes:
        # A frame has under 16 keys, so its first byte is a header that holds their count.
        return b"%c%b%b" % (frame[0] + self.keys, frame[1:], self.payload)


class Mailbag:
    """One tick's extras. Viewers who get only public events share one ending."""

    def __init__(self) -> None:
        self._public = Extras()
        self._private: dict[object, Extras] = {}

    def of(self, viewer: object) -> Extras:
        if viewer not in self._private:
            self._private[viewer] = Extras(events=self._public.events.copy())
        return self._private[viewer]

    def broadcast(self, events: PackedEvents) -> None:
        for extras in (self._public, *self._private.values()):
            extras.events.append(events)

    def deliver(self, frames: list[tuple[V, bytes]]) -> list[tuple[V, bytes]]:
        """Add the extras to the frames, and empty the bag."""
        if not (self._private or self._public.events):
            return frames
        common = self._public.ending()
        own = {viewer: extras.ending() for viewer, extras in self._private.items()}
        self._public, self._private = Extras(), {}
        if not common.keys:
            return [(v, own[v].add_to(frame) if v in own else frame) for v, frame in frames]
        return [(v, own.get(v, common).add_to(frame)) for v, frame in frames]
