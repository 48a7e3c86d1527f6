"""The `bkstealth_server` fixture. pytest loads this in every run, so it imports little."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from bkstealth.scenarios.stepped import SteppedServer


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "bkstealth(scenario, seed=, config_file=, overrides=, record=): what bkstealth_server "
        "serves. Files are looked for beside the test first.",
    )


async def _serve(request: pytest.FixtureRequest) -> AsyncIterator["SteppedServer"]:
    """A real server on a free port, whose clock moves only with `await server.step(n)`."""
    from bkstealth.scenarios.stepped import stepped_server

    marker = request.node.get_closest_marker("bkstealth")
    options = dict(marker.kwargs) if marker else {}
    if marker and marker.args:
        (options["scenario"],) = marker.args
    for key in ("scenario", "config_file"):
        if options.get(key) and (beside := request.path.parent / options[key]).is_file():
            options[key] = beside
    async with stepped_server(**options) as server:
        yield server


def _explain() -> None:
    pytest.fail("bkstealth_server needs pytest-asyncio: pip install pytest-asyncio", pytrace=False)


try:
    import pytest_asyncio
except ImportError:
    _fixture: object = pytest.fixture(name="bkstealth_server")(_explain)
else:
    _fixture = pytest_asyncio.fixture(name="bkstealth_server")(_serve)
