"""Running a server as the whole of a process: its loop, signals, log and console."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, closing

from bkstealth.protocol.loops import run_fast
from bkstealth.server.net.console import Console, Printer
from bkstealth.server.net.server import Server
from bkstealth.server.world.warmup import calm_the_collector

_LAST_STANDARD_DESCRIPTOR = 2

_log = logging.getLogger(__name__)


def run_until_stopped(
    serving: AbstractAsyncContextManager[Server],
    greeting: Callable[[Server], Sequence[str]],
    *,
    until_stdin_closes: bool = False,
) -> None:
    """Serve until SIGINT, SIGTERM, SIGHUP or `/stop`. `greeting` is printed once it is ready."""
    _fill_standard_streams()
    root, ours = logging.getLogger(), logging.getLogger("bkstealth")
    earlier = root.handlers, ours.level
    with closing(Printer()) as printer:
        root.handlers = [printer]
        ours.setLevel(logging.INFO)
        try:
            run_fast(lambda: _serve(serving, greeting, printer, until_stdin_closes))
        finally:
            root.handlers = earlier[0]
            ours.setLevel(earlier[1])


async def _serve(
    serving: AbstractAsyncContextManager[Server],
    greeting: Callable[[Server], Sequence[str]],
    printer: Printer,
    until_stdin_closes: bool,
) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        # asyncio's own handler would put off a Ctrl-C until the compiler had finished.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    async with serving as server:
        _stop_on_signals(server.clock.stop)
        at_end = server.clock.stop if until_stdin_closes else lambda: None
        Console(server.host, printer, at_end).start()
        calm_the_collector()
        printer.say("\n".join(greeting(server)))
        await server.clock.stopped
        _log.info("Stopping at tick %d.", server.host.world.tick)


def _fill_standard_streams() -> None:
    """If one was closed, a socket would take its number, and the console would use that."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _LAST_STANDARD_DESCRIPTOR:
        pass
    os.close(descriptor)


def _stop_on_signals(stop: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # Under nohup, a hangup is meant to be ignored.
        if number is None or (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            continue
        try:
            loop.add_signal_handler(number, stop)
        except NotImplementedError:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
