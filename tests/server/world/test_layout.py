import ctypes

import pytest

from bkstealth.server.mobs.mind import Mind, Minds
from bkstealth.server.views.state import Face, ViewState
from bkstealth.server.world.state import Body, Sim


@pytest.mark.parametrize(
    ("row", "rows"), [(Body, Sim.bodies), (Mind, Minds.of), (Face, ViewState.faces)]
)
def test_each_row_of_a_crowd_starts_a_cache_line(row, rows):
    assert (rows.offset % 64, ctypes.sizeof(row) % 64) == (0, 0)
