import asyncio

import pytest

from bkstealth.protocol.loops import new_fast_loop


@pytest.hookimpl(optionalhook=True)
def pytest_asyncio_loop_factories(config, item):
    """`serve` runs on uvloop, and the pytest fixture on the standard loop."""
    return {"standard": asyncio.new_event_loop, "fast": new_fast_loop}
