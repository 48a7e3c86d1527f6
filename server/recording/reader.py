"""Opens a recording and plays it back, without simulating."""

import bisect
import functools
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import msgpack

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.limits import MAX_RECORDING_SEGMENT_BYTES, MIB
from bkstealth.protocol.terrain.chunks import chunk_messages
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.server.config.plain import located
from bkstealth.server.recording.blocks import Block, DamageError, Kind, scan_blocks
from bkstealth.server.recording.entries import Entry, Plain
from bkstealth.server.recording.knowledge import Viewpoint

_NONSENSE = (zlib.error, struct.error, msgpack.UnpackException, ValueError, TypeError, LookupError)


class Recording:
    """A recording on disk, which may have been cut short or damaged part of the way through.

    `final_hash` is None unless it was closed properly. `damage` says where its good part ends.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: list[str] = []
        self.header: Plain = {}
        self.final_hash: str | None = None
        self.damage: str | None = None
        self.first_tick = self.last_tick = 0
        self._blocks: list[Block] = []
        self._keyframes: list[int] = []
        with self.reading() as file:
            blocks: list[Block] = []
            try:
                blocks.extend(scan_blocks(file))
            except DamageError as error:
                self.damage = str(error)
            for block in blocks:
                self._index(block, file)
            if not self.header or not self._keyframes:
                raise InputError(self.damage or "the recording ends before its first tick.")
        self.first_tick = self._blocks[self._keyframes[0]].tick
        self.last_tick = self._blocks[-1].tick

    @contextmanager
    def reading(self) -> Iterator[BinaryIO]:
        """Open the file, and report whatever goes wrong in reading it as bad input."""
        with located(self.path):
            try:
                with self.path.open("rb") as file:
                    yield file
            except OSError as error:
                raise InputError(f"cannot read it ({error.strerror}).") from None
            except _NONSENSE:
                raise InputError("the recording is damaged: its contents make no sense.") from None

    def find(self, name: str) -> str:
        """The recorded player of that name, in any letter case."""
        for known in self.names:
            if known.lower() == name.lower():
                return known
        hint = suggestion(name, self.names) or f" It has {', '.join(self.names[:20]) or 'nobody'}."
        raise InputError(f"{self.path}: the recording has no player called {name!r}.{hint}")

    def entries(self, tick: int | None = None) -> Iterator[tuple[Entry, bool]]:
        """Each entry, and whether it is a keyframe: all, or from the last keyframe by `tick`."""
        start = 0
        if tick is not None:
            after = bisect.bisect_right(self._keyframes, tick, key=lambda at: self._blocks[at].tick)
            start = self._keyframes[max(after - 1, 0)]
        inflate = zlib.decompressobj()
        unpacker = msgpack.Unpacker(max_buffer_size=MAX_RECORDING_SEGMENT_BYTES)
        with self.reading() as file:
            for block in self._blocks[start:]:
                is_keyframe = block.kind == Kind.KEYFRAME
                if is_keyframe:
                    inflate = zlib.decompressobj()
                for piece in _inflated(inflate, _payload(file, block)):
                    unpacker.feed(piece)
                    for row in unpacker:
                        yield Entry(*row), is_keyframe

    def messages(self, name: str | None, tick: int) -> Iterator[Plain]:
        """What `name`, or a spectator, was sent: welcome, terrain, and ticks from a keyframe."""
        with self.reading():
            yield self.header["welcome"] | ({} if name is None else {"name": name})
            yield from self._chunks
        viewpoint = None if name is None else Viewpoint(name)
        is_first = True
        for entry, _ in self.entries(tick):
            if entry.truth is None:
                continue
            message, past = msgpack.unpackb(entry.truth), []
            if name is not None and viewpoint is not None:
                part = entry.known.get(name, {})
                message, past = viewpoint.message(message, part), part.get("past", [])
            if is_first and past:
                events = message.get("events", [])
                message["events"] = [event for event in past if event not in events] + events
            is_first = False
            yield message

    @functools.cached_property
    def _chunks(self) -> list[Plain]:
        return list(chunk_messages(Terrain.from_bytes(self.header["setup"]["terrain"]), {}))

    def _index(self, block: Block, file: BinaryIO) -> None:
        if block.kind == Kind.HEADER:
            unpacker = msgpack.Unpacker(max_buffer_size=MAX_RECORDING_SEGMENT_BYTES)
            for piece in _inflated(zlib.decompressobj(), _payload(file, block)):
                unpacker.feed(piece)
            self.header = dict(unpacker.unpack())
        elif block.kind == Kind.NAMES:
            self.names += msgpack.unpackb(_payload(file, block))
        elif block.kind == Kind.END:
            self.final_hash = msgpack.unpackb(_payload(file, block))
        elif block.kind in (Kind.KEYFRAME, Kind.MORE):
            if block.kind == Kind.KEYFRAME:
                self._keyframes.append(len(self._blocks))
            self._blocks.append(block)


def _payload(file: BinaryIO, block: Block) -> bytes:
    file.seek(block.offset)
    return file.read(block.size)


def _inflated(inflate: Any, data: bytes) -> Iterator[bytes]:
    """Inflate a piece at a time, so that a small block cannot take much memory at once."""
    while piece := inflate.decompress(data, MIB):
        yield piece
        data = inflate.unconsumed_tail
