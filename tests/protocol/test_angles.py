import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bkstealth.protocol.angles import atan2_degrees, sin_cos, wrap_degrees, yaw_towards


@given(st.floats(-1000, 1000))
def test_sin_cos_agrees_with_the_c_library(degrees):
    radians = math.radians(degrees)
    assert sin_cos(degrees) == pytest.approx((math.sin(radians), math.cos(radians)), abs=1e-13)


@given(st.floats(-100, 100), st.floats(-100, 100))
def test_atan2_agrees_with_the_c_library(y, x):
    expected = math.degrees(math.atan2(y + 0.0, x + 0.0))
    assert wrap_degrees(atan2_degrees(y, x) - expected) == pytest.approx(0, abs=1e-9)


def test_right_angles_are_exact():
    assert [sin_cos(90.0 * turn) for turn in range(4)] == [(0, 1), (1, 0), (0, -1), (-1, 0)]


def test_yaw_follows_minecraft():
    assert [yaw_towards(*way) for way in ((0, 1), (-1, 0), (0, -1), (1, 0))] == [0, 90, 180, -90]
