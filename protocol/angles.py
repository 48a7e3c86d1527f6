"""Trigonometry in degrees from plain arithmetic, so that every machine gets the same bits."""

import math

from bkstealth.protocol.compiled import rule

_RADIANS_PER_DEGREE = math.pi / 180
_TAYLOR_RATIOS = tuple((1 / (n * (n + 1)), 1 / (n * (n - 1))) for n in range(14, 0, -2))


@rule
def wrap_degrees(angle: float) -> float:
    """The same direction within -180 (included) to 180."""
    return angle - 360.0 * math.floor(angle / 360.0 + 0.5)


@rule
def sin_cos(degrees: float) -> tuple[float, float]:
    """Sine and cosine, exact at right angles."""
    quarter_turns = math.floor(degrees / 90.0 + 0.5)
    x = (degrees - 90.0 * quarter_turns) * _RADIANS_PER_DEGREE
    sine = cosine = 1.0
    for sine_ratio, cosine_ratio in _TAYLOR_RATIOS:
        sine = 1.0 - sine * x * x * sine_ratio
        cosine = 1.0 - cosine * x * x * cosine_ratio
    sine *= x
    if quarter_turns & 1:
        sine, cosine = cosine, -sine
    return (-sine, -cosine) if quarter_turns & 2 else (sine, cosine)


@rule
def atan2_degrees(y: float, x: float) -> float:
    """The angle of the point (x, y), within 1e-9 degrees."""
    larger = max(abs(x), abs(y))
    if larger == 0.0:
        return 0.0
    ratio = min(abs(x), abs(y)) / larger
    # Past tan(22.5°), measure from 45° instead, so that the series converges quickly.
    from_diagonal = ratio > 0.4142
    t = (ratio - 1.0) / (ratio + 1.0) if from_diagonal else ratio
    series = 0.0
    for n in range(25, 0, -2):
        series = 1.0 / n - t * t * series
    angle = t * series / _RADIANS_PER_DEGREE + (45.0 if from_diagonal else 0.0)
    if abs(y) > abs(x):
        angle = 90.0 - angle
    if x < 0.0:
        angle = 180.0 - angle
    return -angle if y < 0.0 else angle


@rule
def yaw_towards(dx: float, dz: float) -> float:
    """The yaw that faces along (dx, dz): 0 is +z and 90 is -x."""
    return atan2_degrees(-dx, dz)


@rule
def pitch_towards(dx: float, dy: float, dz: float) -> float:
    """The pitch that looks along (dx, dy, dz): 90 is straight down."""
    return atan2_degrees(-dy, math.sqrt(dx * dx + dz * dz))
