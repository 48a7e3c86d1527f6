"""The server's own terminal: a log that never holds up a tick, and operator commands on stdin."""

import asyncio
import errno
import logging
import os
import queue
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from bkstealth.protocol import limits
from bkstealth.protocol.text import printable
from bkstealth.server.net.allowance import Allowances
from bkstealth.server.net.host import Host
from bkstealth.server.world.actions import Command, Reply

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_MAX_WAITING_LINES = 10_000
_FLUSH_SECONDS = 2.0
_BACKGROUND_RETRY_SECONDS = 0.5
_LONGEST_LINE_BYTES = 64 * limits.KIB


class Printer(logging.Handler):
    """Writes on a thread, since a pipe that nobody reads or a paused terminal blocks its writer."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S"))
        self._lines: queue.Queue[tuple[int, str] | None] = queue.Queue()
        # One for each logger, so that chat cannot crowd out who came and went.
        rate = limits.MAX_LOG_LINES_PER_SECOND
        self._allowances = Allowances(rate, 10 * rate)
        self._left_out = 0
        self._thread = threading.Thread(target=self._run, name="printer", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING and not self._allowances.take(
            record.name, time.monotonic()
        ):
            self._left_out += 1
            return
        if self._left_out:
            self._put(_STDERR, f"({self._left_out} lines left out)")
            self._left_out = 0
        self._put(_STDERR, self.format(record))

    def say(self, text: str) -> None:
        """Print a result on standard output."""
        self._put(_STDOUT, text)

    def close(self) -> None:
        self._lines.put(None)
        self._thread.join(_FLUSH_SECONDS)
        super().close()

    def _put(self, descriptor: int, text: str) -> None:
        if self._lines.qsize() < _MAX_WAITING_LINES:
            self._lines.put((descriptor, text))

    def _run(self) -> None:
        while item := self._lines.get():
            descriptor, text = item
            data = "".join(f"{printable(line)}\n" for line in text.split("\n")).encode()
            with suppress(OSError):
                while data:
                    data = data[os.write(descriptor, data) :]


class Console:
    """Runs each line of stdin as an operator's command. The slash is optional."""

    def __init__(self, host: Host, printer: Printer, at_end: Callable[[], object]) -> None:
        self._host = host
        self._printer = printer
        self._at_end = at_end
        self._loop = asyncio.get_running_loop()
        self._free_slots = threading.Semaphore(limits.MAX_COMMANDS_PER_TICK)
        self._count = 0

    def start(self) -> None:
        if hasattr(signal, "SIGTTIN"):
            # Otherwise `bkstealth serve &` would be stopped for reading the terminal.
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        threading.Thread(target=self._read, name="console", daemon=True).start()

    def answer(self, reply: Reply) -> None:
        self._free_slots.release()
        if reply.text:
            self._printer.say(reply.text if reply.ok else f"error: {reply.text}")

    def _read(self) -> None:
        # RuntimeError: the loop has closed.
        with suppress(RuntimeError):
            with suppress(OSError), open(_STDIN, "rb", buffering=0, closefd=False) as stdin:
                while line := _next_line(stdin.readline):
                    if text := line.decode("utf-8-sig", "replace").strip():
                        self._free_slots.acquire()
                        self._loop.call_soon_threadsafe(self._submit, text)
            self._loop.call_soon_threadsafe(self._at_end)

    def _submit(self, text: str) -> None:
        self._count += 1
        command = Command(None, self._count, f"/{text.removeprefix('/')}", operator=True)
        if len(command.text) > limits.MAX_COMMAND_CHARS:
            self.answer(
                Reply(command, False, f"The limit is {limits.MAX_COMMAND_CHARS} characters.")
            )
        else:
            self._host.submit(command, self)


def _next_line(readline: Callable[[int], bytes]) -> bytes:
    while True:
        try:
            return readline(_LONGEST_LINE_BYTES)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            # A job in the background gets its terminal back when it is brought to the front.
            time.sleep(_BACKGROUND_RETRY_SECONDS)
