"""Compresses and writes a recording on its own thread, so that no tick waits for the disk."""

import itertools
import logging
import threading
import zlib
from collections import deque
from pathlib import Path

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_RECORDING_BACKLOG_BYTES
from bkstealth.server.recording.blocks import SIGNATURE, Kind, opening, pack_block

FLUSH_SECONDS = 0.25

_log = logging.getLogger(__name__)


class Writer:
    """One recording file. If the disk fails, recording stops and `close` says why."""

    def __init__(self, path: Path, header: bytes, *, replace: bool) -> None:
        self._path = path
        try:
            _make_way(path, replace)
            self._file = path.open("wb")
            self._file.write(opening() + pack_block(Kind.HEADER, 0, zlib.compress(header)))
            self._file.flush()
        except OSError as error:
            raise InputError(f"{path}: cannot record there ({error.strerror}).") from None
        self._queue: deque[tuple[Kind, int, bytes]] = deque()
        # Each thread has a counter of its own, so neither needs a lock.
        self._queued_bytes = self._taken_bytes = 0
        self._deflate = zlib.compressobj()
        self._failure: str | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recording", daemon=True)
        self._thread.start()

    def add(self, kind: Kind, tick: int, data: bytes) -> None:
        """Queue an entry (KEYFRAME or MORE), or the payload of a block of another kind."""
        if self._failure is not None:
            return
        if self._queued_bytes - self._taken_bytes > MAX_RECORDING_BACKLOG_BYTES:
            self._fail("the disk cannot keep up")
            return
        self._queued_bytes += len(data)
        self._queue.append((kind, tick, data))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        if self._failure is not None:
            raise InputError(self._failure)

    def _fail(self, cause: str) -> None:
        self._failure = f"{self._path}: recording stopped early ({cause})."
        _log.error("%s", self._failure)

    def _run(self) -> None:
        try:
            with self._file:
                while not self._closing.wait(FLUSH_SECONDS):
                    self._drain()
                self._drain()
        except OSError as error:
            self._fail(str(error.strerror))

    def _drain(self) -> None:
        items = [self._queue.popleft() for _ in range(len(self._queue))]
        blocks = []
        for kind, group in itertools.groupby(items, key=lambda item: item[0]):
            run = list(group)
            if kind is Kind.MORE:
                run = [(kind, run[-1][1], b"".join(data for _, _, data in run))]
            blocks += [self._block(*item) for item in run]
        # One write, since each call that lets go of the interpreter lock waits to get it back.
        self._file.write(b"".join(blocks))
        self._file.flush()

    def _block(self, kind: Kind, tick: int, data: bytes) -> bytes:
        self._taken_bytes += len(data)
        if kind is Kind.KEYFRAME:
            self._deflate = zlib.compressobj()
        if kind in (Kind.KEYFRAME, Kind.MORE):
            data = self._deflate.compress(data) + self._deflate.flush(zlib.Z_SYNC_FLUSH)
        return pack_block(kind, tick, data)


def _make_way(path: Path, replace: bool) -> None:
    """Never write over another kind of file, and keep an older recording unless told not to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.is_file() or path.stat().st_size == 0:
        return
    with path.open("rb") as file:
        if file.read(len(SIGNATURE)) != SIGNATURE:
            raise InputError(f"{path}: this exists and is not a recording. Choose another name.")
    if not replace:
        names = (path.with_stem(f"{path.stem}.{number}") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        _log.warning("Kept the earlier %s as %s.", path, kept)
