"""The event loop of a process that holds thousands of sockets."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_WANTED_OPEN_FILES = 16_384


def run_fast(main: Callable[[], Coroutine[Any, Any, _Result]]) -> _Result:
    """Run `main` on uvloop where there is one, with leave to open as many files as it may need."""
    new_loop: Callable[[], asyncio.AbstractEventLoop] = asyncio.new_event_loop
    if sys.platform != "win32":
        import resource

        import uvloop

        new_loop = uvloop.new_event_loop
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = min(limit for limit in (_WANTED_OPEN_FILES, hard) if limit > 0)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(main())
