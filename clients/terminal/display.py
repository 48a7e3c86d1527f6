"""The widget that puts a canvas on the terminal, in as many colours as it has."""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from bkstealth.clients.terminal.canvas import (
    BOLD,
    DIM,
    REVERSE,
    UNDERLINE,
    WIDE_TAIL,
    Canvas,
    Depth,
)
from bkstealth.clients.terminal.colors import Rgb

_FIRST_FIXED_COLOR = 16  # those below follow the user's theme
_FIXED_COLORS = np.array([Color.from_ansi(n).get_truecolor() for n in range(16, 256)])
_CHANNEL_WEIGHTS = np.array([3, 4, 2])
_DIM_BELOW = 135
_GREY_SPREAD = 70


def _nearest_of_256(rgb: Rgb) -> Color:
    # Rich rounds each channel alone, which turns every dark tint into black or navy.
    distances = (_FIXED_COLORS - rgb) ** 2 @ _CHANNEL_WEIGHTS
    return Color.from_ansi(_FIRST_FIXED_COLOR + int(distances.argmin()))


def _hue_of_16(rgb: Rgb) -> Color | None:
    if max(rgb) - min(rgb) < _GREY_SPREAD:
        return None
    middle = (max(rgb) + min(rgb)) / 2
    return Color.from_ansi(8 + sum(1 << bit for bit in range(3) if rgb[bit] > middle))


@functools.lru_cache(maxsize=16384)
def _style(key: int, depth: Depth) -> Style:
    packed = key.to_bytes(7, "little")
    fore, back = (packed[0], packed[1], packed[2]), (packed[3], packed[4], packed[5])
    flags = packed[6]
    color: Color | None
    if depth == "truecolor":
        color, background = Color.from_rgb(*fore), Color.from_rgb(*back)
    elif depth == "256":
        color, background = _nearest_of_256(fore), _nearest_of_256(back)
    else:
        color, background = _hue_of_16(fore) if depth == "16" else None, None
        flags |= DIM if 0 < max(fore) < _DIM_BELOW else 0
    return Style(
        color=color,
        bgcolor=background,
        bold=bool(flags & BOLD),
        dim=bool(flags & DIM),
        reverse=bool(flags & REVERSE),
        underline=bool(flags & UNDERLINE),
    )


def _style_keys(canvas: Canvas) -> NDArray[np.uint64]:
    packed = np.zeros((canvas.height, canvas.width, 8), np.uint8)
    packed[..., 0:3], packed[..., 6] = canvas.fore, canvas.flags
    if canvas.shaded:
        packed[..., 3:6] = canvas.back
    return packed.view("<u8")[..., 0]


class Display(Widget):
    """Shows canvases, sending only the rows that differ from the last."""

    DEFAULT_CSS = "Display { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self, depth: Depth) -> None:
        super().__init__()
        self._depth = depth
        self._strips: list[Strip] = []
        self._keys = np.zeros((0, 0), np.uint64)
        self.canvas = Canvas.blank(0, 0)

    def new_canvas(self) -> Canvas:
        return Canvas.blank(*self.size, self._depth)

    def show(self, canvas: Canvas) -> None:
        keys = _style_keys(canvas)
        if keys.shape == self._keys.shape:
            changed = ((keys != self._keys) | (canvas.chars != self.canvas.chars)).any(axis=1)
        else:
            changed = np.ones(canvas.height, np.bool_)
            self._strips = [Strip([])] * canvas.height
        self.canvas, self._keys = canvas, keys
        rows = np.flatnonzero(changed).tolist()
        for row in rows:
            self._strips[row] = self._strip(row)
        if rows:
            self.refresh(*(Region(0, row, canvas.width, 1) for row in rows))

    def _strip(self, row: int) -> Strip:
        keys, text, width = self._keys[row], self.canvas.row_text(row), self.canvas.width
        starts = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist()]
        runs = zip(itertools.pairwise([*starts, width]), keys[starts].tolist(), strict=True)
        segments = [
            Segment(text[start:end], _style(key, self._depth)) for (start, end), key in runs
        ]
        if chr(WIDE_TAIL) not in text:
            return Strip(segments, width)
        joined = [Segment(run.text.replace(chr(WIDE_TAIL), ""), run.style) for run in segments]
        return Strip(joined).adjust_cell_length(width)

    def render_lines(self, crop: Region) -> list[Strip]:
        # The strips are final, so Textual's pass for borders, padding and filters is skipped.
        if self._keys.shape != (self.size.height, self.size.width):
            return [Strip.blank(crop.width)] * crop.height
        return [self._strips[row].crop(crop.x, crop.right) for row in crop.line_range]
