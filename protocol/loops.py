"""The event loop of a process that holds thousands of sockets."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_WANTED_OPEN_FILES = 16_384


def new_fast_loop() -> asyncio.AbstractEventLoop:
    """uvloop's, where there is one."""
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def run_fast(main: Callable[[], Coroutine[Any, Any, _Result]]) -> _Result:
    """Run `main` on that loop, with leave to open as many files as it may need."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = min(limit for limit in (_WANTED_OPEN_FILES, hard) if limit > 0)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    with asyncio.Runner(loop_factory=new_fast_loop) as runner:
        return runner.run(main())
