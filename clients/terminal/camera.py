"""Which part of the world the map shows. A block is two columns wide, so that it looks square."""

import math
from typing import NamedTuple

COLUMNS_PER_BLOCK = 2

_SLACK_SHARE = 0.12


class Window(NamedTuple):
    """A rectangle of blocks, seen by someone who stands at y = `level`."""

    west: int = 0
    north: int = 0
    columns: int = 0
    rows: int = 0
    level: int = 0

    def to_screen(self, x: float, z: float) -> tuple[int, int]:
        return (math.floor(x) - self.west) * COLUMNS_PER_BLOCK, math.floor(z) - self.north

    def to_block(self, column: int, row: int) -> tuple[int, int]:
        return self.west + column // COLUMNS_PER_BLOCK, self.north + row

    def holds(self, x: float, z: float) -> bool:
        return 0 <= x - self.west < self.columns and 0 <= z - self.north < self.rows

    def reaching(self, x: int, z: int) -> "Window":
        """This window, moved just enough to hold a block."""
        inside_x, inside_z = map(int, self.clamp(x, z))
        return self._replace(west=self.west + x - inside_x, north=self.north + z - inside_z)

    def clamp(self, x: float, z: float) -> tuple[float, float]:
        return (
            min(max(x, self.west), self.west + self.columns - 1),
            min(max(z, self.north), self.north + self.rows - 1),
        )


def level_of(y: float) -> int:
    """The level that someone with their feet at `y` stands on. A slab counts as the one above."""
    return math.floor(y + 0.5)


def _scroll(start: int, span: int, focus: float, world_span: int) -> int:
    if world_span <= span:
        return (world_span - span) // 2
    centred, slack = math.floor(focus) - span // 2, int(span * _SLACK_SHARE)
    return min(max(min(max(start, centred - slack), centred + slack), 0), world_span - span)


def follow(
    last: Window, focus: tuple[float, float], level: int, shape: tuple[int, int], size: list[int]
) -> Window:
    """The window of `shape` (columns, rows) that scrolls only once `focus` leaves its middle."""
    columns, rows = shape
    west = _scroll(last.west, columns, focus[0], size[0])
    return Window(west, _scroll(last.north, rows, focus[1], size[2]), columns, rows, level)
