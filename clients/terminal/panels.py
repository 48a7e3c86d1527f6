"""Boxes that open over the map: menus, the keys, the log and announcements."""

import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bkstealth.clients.terminal import colors
from bkstealth.clients.terminal.canvas import BOLD, REVERSE, Canvas, Line, Span, line_width
from bkstealth.clients.terminal.colors import Rgb
from bkstealth.clients.terminal.keys import ACTIONS, COMPASS, Keymap, Role

_SCROLL_ROWS = {"up": -1, "w": -1, "down": 1, "s": 1, "pageup": -10, "pagedown": 10, "space": 10}
_HELP_COLUMNS = 36
_LEGEND = (
    (Span("@→", colors.WHITE, REVERSE), "you, and your facing"),
    (Span("Z←", colors.GREEN), "an unaware mob"),
    (Span("? !", colors.GOLD), "above: distracted, alert"),
    (Span("zZ xx", colors.BLUE), "asleep; cannot see"),
    (Span("« »", colors.WHITE), "your target"),
    (Span("?", colors.MUTED), "where one was last seen"),
    (Span("(steps)", colors.CYAN), "a sound from that way"),
    (Span("◆", colors.GOLD), "your goal"),
    (Span("Z… ◆…", colors.GOLD), "beyond the map's edge"),
    (Span("· ☼", colors.GOLD), "floor in sight; a light"),
    (Span("▲ ▼ ≡≡", colors.TEXT), "a step up, down; half up"),
    (Span("+3 ▼▼", colors.TEXT), "a high floor; a bad fall"),
    (Span("## ==", colors.TEXT), "a wall; a wall's top"),
    (Span("++ ╞╡", colors.ORANGE), "a door; a ladder"),
    (Span("! -", colors.RED), "cones: drains; may notice"),
    (Span("' °", colors.BLUE), "a blinded cone; your aura"),
)


def wrap(span: Span, width: int) -> list[Line]:
    paragraphs = (textwrap.wrap(text, max(width, 1)) for text in span.text.splitlines())
    return [[span._replace(text=text)] for paragraph in paragraphs for text in paragraph]


def paint_box(
    canvas: Canvas, title: str, lines: Sequence[Line], color: Rgb = colors.MUTED, footer: str = ""
) -> Canvas:
    """A frame in the middle of `canvas`, just big enough. Returns its inside."""
    widest = max(len(title) + 4, len(footer) + 4, *map(line_width, lines))
    width, height = min(widest + 4, canvas.width), min(len(lines) + 2, canvas.height)
    box = canvas.area((canvas.width - width) // 2, (canvas.height - height) // 2, width, height)
    box.clear(colors.PANEL)
    for row in range(height):
        left, fill, right = "╭─╮" if row == 0 else "╰─╯" if row == height - 1 else "│ │"
        box.write(0, row, left + fill * (width - 2) + right, color)
    box.centre(0, [Span(f" {title} ", colors.WHITE, BOLD)])
    if footer:
        box.centre(height - 1, [Span(f" {footer} ", colors.MUTED)])
    inside = box.area(2, 1, width - 4, height - 2)
    for row, line in enumerate(lines):
        inside.write_line(0, row, line)
    return inside


class Choice(NamedTuple):
    name: str
    blurb: str
    act: Callable[[], None]


class Menu:
    """Choices picked by arrow keys and Enter, by number, or by a click on the row."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self.choices = choices
        self._selected = 0

    def press(self, key: str) -> None:
        numbers = [str(number) for number in range(1, len(self.choices) + 1)]
        if key in ("up", "w", "shift+tab", "down", "s", "tab"):
            step = 1 if key in ("down", "s", "tab") else -1
            self._selected = (self._selected + step) % len(self.choices)
        elif key in (*numbers, "enter", "space"):
            self._selected = numbers.index(key) if key in numbers else self._selected
            self.choices[self._selected].act()

    def click(self, row_text: str) -> None:
        for number, choice in enumerate(self.choices, 1):
            if f" {number}  {choice.name}" in row_text:
                self.press(str(number))

    def lines(self) -> list[Line]:
        width = max(len(choice.name) for choice in self.choices)
        lines = []
        for index, choice in enumerate(self.choices):
            chosen = index == self._selected
            label = f" {index + 1}  {choice.name:{width}} "
            name = Span(label, colors.GOLD, BOLD | REVERSE) if chosen else Span(label)
            lines.append([name, Span(f"  {choice.blurb}", colors.TEXT if chosen else colors.MUTED)])
        return lines


class Pager:
    """Lines that scroll when the screen is too short. `make_lines` is given the width."""

    def __init__(self, title: str, make_lines: Callable[[int], list[Line]], at_end: bool) -> None:
        self._title, self._make_lines = title, make_lines
        self._first: int | None = None if at_end else 0
        self._scrolls = False

    def scroll(self, key: str) -> bool:
        """False if the key is not one that scrolls, or all the lines are showing."""
        self._first = (self._first or 0) + _SCROLL_ROWS.get(key, 0)
        return self._scrolls and key in _SCROLL_ROWS

    def paint(self, canvas: Canvas) -> None:
        lines, rows = self._make_lines(canvas.width - 4), canvas.height - 2
        last_start = max(len(lines) - rows, 0)
        first = self._first = (
            last_start if self._first is None else min(max(self._first, 0), last_start)
        )
        self._scrolls = last_start > 0
        footer = "↑ ↓ scroll, any other key closes" if self._scrolls else "any key closes"
        # The widest of all the lines sets the box, so that it keeps still while they scroll.
        widest = max(map(line_width, lines), default=0)
        shown = [[*line, Span(" " * (widest - line_width(line)))] for line in lines[first:][:rows]]
        paint_box(canvas, self._title, shown, footer=footer)


def _key_rows(keymap: Keymap, role: Role) -> list[tuple[Span, str]]:
    def labels(prefix: str, actions: Sequence[str]) -> str:
        return " ".join(keymap.label(prefix + action) for action in actions)

    winds, playing = list(COMPASS), role == "playing"
    rows = [
        (labels("", winds[:4]), "tap: a step; hold: walk" if playing else "move the camera"),
        (labels("", winds[4:6]), "north-west, north-east"),
        (labels("", winds[6:]), "south-west, south-east"),
    ]
    if playing:
        rows.append((labels("face_", winds[:4]), "face without stepping"))
        rows.append((f"{keymap.label('slot_1')} to {keymap.label('slot_9')}", "hotbar"))
    for name, action in ACTIONS.items():
        if action.role in (role, None) and not name.startswith((*winds, "face_", "slot_")):
            rows.append((keymap.label(name), action.meaning))
    if playing:
        rows += [("click", "walk there, or close in"), ("R-click", "strike or shoot there")]
    return [(Span(keys, colors.GOLD), meaning) for keys, meaning in [*rows, ("Ctrl+C", "quit")]]


def _in_columns(rows: Sequence[tuple[Span, str]], width: int) -> list[Line]:
    count = min(max(width // _HELP_COLUMNS, 1), 3)
    height = -(-len(rows) // count)
    lines: list[Line] = [[] for _ in range(height)]
    for index, (key, meaning) in enumerate(rows):
        gap = " " * max(10 - len(key.text), 1)
        lines[index % height] += [key, Span((gap + meaning).ljust(_HELP_COLUMNS - len(key.text)))]
    return lines


def help_lines(keymap: Keymap, role: Role, width: int) -> list[Line]:
    keys, legend = _in_columns(_key_rows(keymap, role), width), _in_columns(_LEGEND, width)
    return [*keys, [], [Span("On the map", colors.WHITE, BOLD)], *legend]
