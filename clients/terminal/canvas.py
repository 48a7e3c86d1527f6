"""A grid of character cells that a frame is painted on.

All text reaches the screen through `Canvas.write`, which knows no markup and lets no control
character through.
"""

import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from bkstealth.clients.terminal.colors import BLACK, RAISED, TEXT, Rgb
from bkstealth.protocol.text import printable

Depth = Literal["truecolor", "256", "16", "none"]

BOLD, DIM, REVERSE, UNDERLINE = 1, 2, 4, 8
SPACE = ord(" ")
WIDE_TAIL = 0  # the second cell of a double-width character

_FAINTEST_TINT = 0.2
_EIGHTHS = " ▏▎▍▌▋▊▉"


class Span(NamedTuple):
    """A run of text in one style."""

    text: str
    color: Rgb = TEXT
    flags: int = 0


Line = list[Span]


def line_width(line: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in line)


def _cell_codes(text: str) -> list[int]:
    if text.isascii() and text.isprintable():
        return list(text.encode())
    codes = []
    for char in printable(unicodedata.normalize("NFC", text)):
        codes += [ord(char), WIDE_TAIL][: cell_len(char)]
    return codes


class Canvas:
    """Cells indexed [row, column]. `shaded` is false where backgrounds cannot be shown."""

    def __init__(
        self,
        chars: NDArray[np.uint32],
        fore: NDArray[np.uint8],
        back: NDArray[np.uint8],
        flags: NDArray[np.uint8],
        depth: Depth,
    ) -> None:
        self.chars, self.fore, self.back, self.flags = chars, fore, back, flags
        self.depth: Depth = depth
        self.shaded = depth in ("truecolor", "256")
        self.height: int = chars.shape[0]
        self.width: int = chars.shape[1]

    @classmethod
    def blank(cls, width: int, height: int, depth: Depth = "truecolor") -> "Canvas":
        back = np.tile(np.array(BLACK, np.uint8), (height, width, 1))
        chars = np.full((height, width), SPACE, np.uint32)
        return cls(chars, np.zeros_like(back), back, np.zeros((height, width), np.uint8), depth)

    def area(self, left: int, top: int, width: int, height: int) -> "Canvas":
        """A window onto the same cells, which clips whatever is painted through it."""
        cut = np.s_[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        return Canvas(self.chars[cut], self.fore[cut], self.back[cut], self.flags[cut], self.depth)

    def paste(self, other: "Canvas") -> None:
        """Copy a canvas of the same size."""
        self.chars[:], self.flags[:] = other.chars, other.flags
        self.fore[:], self.back[:] = other.fore, other.back

    def clear(self, back: Rgb) -> None:
        self.chars[:], self.flags[:], self.fore[:], self.back[:] = SPACE, 0, 0, back

    def write(
        self,
        column: int,
        row: int,
        text: str,
        color: Rgb = TEXT,
        flags: int = 0,
        back: Rgb | None = None,
    ) -> int:
        """Paint `text`, and return the column after it."""
        codes = _cell_codes(text)
        start, end = max(column, 0), min(column + len(codes), self.width)
        if 0 <= row < self.height and start < end:
            self.chars[row, start:end] = codes[start - column : end - column]
            self.fore[row, start:end] = color
            self.flags[row, start:end] = flags
            if back is not None:
                self.back[row, start:end] = back
        return column + len(codes)

    def write_line(self, column: int, row: int, line: Iterable[Span]) -> int:
        for span in line:
            column = self.write(column, row, *span)
        return column

    def centre(self, row: int, line: Line) -> None:
        self.write_line(max(0, (self.width - line_width(line)) // 2), row, line)

    def bar(self, share: float, color: Rgb) -> None:
        """Fill this one-row canvas from the left, to an eighth of a cell."""
        whole, eighths = divmod(round(min(max(share, 0.0), 1.0) * self.width * 8), 8)
        if not self.shaded:
            self.write(
                0, 0, ("█" * whole + _EIGHTHS[eighths].strip()).ljust(self.width, "·"), color
            )
            return
        self.clear(RAISED)
        self.back[:, :whole] = color
        self.write(whole, 0, _EIGHTHS[eighths], color)

    def tint(self, color: Rgb, share: NDArray[np.floating] | float) -> None:
        """Blend the backgrounds towards `color`, by one share or by one for each cell."""
        shares = np.asarray(share)[..., None]
        if self.depth == "256":
            # That palette has no subtle tints, and a blend would come out grey or mottled.
            solid = np.array(color) * (0.4 + 0.6 * shares)
            self.back[:] = np.where(shares > _FAINTEST_TINT, solid, self.back)
        else:
            self.back[:] = self.back + (np.array(color, np.float64) - self.back) * shares

    def row_text(self, row: int) -> str:
        """One character a cell, wide tails included."""
        return str(self.chars[row].astype("<u4").tobytes(), "utf-32-le")

    def __str__(self) -> str:
        return "\n".join(map(self.row_text, range(self.height))).replace(chr(WIDE_TAIL), "")
