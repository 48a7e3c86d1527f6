"""Interrupts a bot that keeps its turn for too long."""

import ctypes
import signal
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any

from bkstealth.clients.failures import BotHung
from bkstealth.clients.programs import MODULE_NAME
from bkstealth.protocol import limits

_LOOKS_PER_LIMIT = 10
# Imports are slow, so loading a file may take this many times as long as a turn.
_LOADING_ALLOWANCE = 6
_DEBUGGERS = ("bdb", "pydevd", "_pydevd_bundle", "debugpy")
# A signal also ends blocking calls. This one does nothing by default, so a late one is harmless.
_SIGNAL: signal.Signals | None = getattr(signal, "SIGURG", None)

_overdue: tuple["Watchdog", int] | None = None


class Watchdog:
    """Watches the thread that made it. Wrap each turn in `begin` and `end`, and `close` it."""

    def __init__(self) -> None:
        self._limit_seconds = limits.BOT_TURN_TIMEOUT_SECONDS
        self._turns = 0
        self._turn = 0
        self._allowance = 1
        self._tracer: Any = None
        self._tracing = False
        self._thread_id = threading.get_ident()
        self._signal = _SIGNAL if threading.current_thread() is threading.main_thread() else None
        if self._signal is not None:
            signal.signal(self._signal, _on_signal)
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="bot watchdog", daemon=True).start()

    def begin(self, loading: bool = False) -> None:
        self._allowance = _LOADING_ALLOWANCE if loading else 1
        self._turn = self._turns = self._turns + 1

    def end(self) -> None:
        self._turn = 0
        if self._tracing:
            self._tracing = False
            sys.settrace(self._tracer)

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        # Counting looks, not seconds, keeps a suspended process from seeming hung.
        seen = looks = 0
        while not self._closed.wait(self._limit_seconds / _LOOKS_PER_LIMIT):
            turn = self._turn
            looks = looks + 1 if turn and turn == seen else 0
            seen = turn
            if looks >= _LOOKS_PER_LIMIT * self._allowance:
                if self._in_debugger():
                    looks = 0
                else:
                    self._interrupt(turn)

    def _in_debugger(self) -> bool:
        stack = _stack(sys._current_frames().get(self._thread_id))
        return any(str(frame.f_globals.get("__name__")).startswith(_DEBUGGERS) for frame in stack)

    def _interrupt(self, turn: int) -> None:
        global _overdue
        if self._signal is not None:
            _overdue = self, turn
            signal.pthread_kill(self._thread_id, self._signal)
        elif self._turn == turn:
            thread_id = ctypes.c_ulong(self._thread_id)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(BotHung))

    def _raise_in(self, turn: int, frame: FrameType | None) -> None:
        if self._turn != turn:
            return

        # A bare `except` in a loop would swallow the error, so its next line raises it again.
        def raise_again(_frame: FrameType, event: str, _argument: object) -> Any:
            if event == "line" and self._turn == turn:
                raise BotHung from None
            return raise_again

        if not self._tracing:
            self._tracer, self._tracing = sys.gettrace(), True
        for running in _stack(frame):
            if running.f_globals.get("__name__") == MODULE_NAME:
                running.f_trace = raise_again
        sys.settrace(lambda *_: None)
        raise BotHung


def _on_signal(_: int, frame: FrameType | None) -> None:
    if _overdue is not None:
        watchdog, turn = _overdue
        watchdog._raise_in(turn, frame)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back
