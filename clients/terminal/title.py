"""The title screen, and the same picture while a game is starting."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bkstealth.clients.dialing import ConnectionFailed
from bkstealth.clients.terminal import colors
from bkstealth.clients.terminal.canvas import BOLD, REVERSE, Canvas, Span, line_width
from bkstealth.clients.terminal.commandline import CommandLine
from bkstealth.clients.terminal.keys import key_name
from bkstealth.clients.terminal.panels import Choice, Menu, wrap
from bkstealth.protocol.errors import InputError


class Offer(NamedTuple):
    """A built-in scenario on the menu. `{action}` in a briefing stands for that action's key."""

    name: str
    blurb: str
    briefing: str = ""


GAMES = {
    "tutorial": Offer("Tutorial", "Hide, strike and lure, in five minutes"),
    "duel": Offer(
        "Duel",
        "You against a bot, in the dark",
        "Your rival is already hunting you. Get out of the way, crouch ({crouch}) in the dark and "
        "listen for footsteps. Strike first ({attack}) from Stealth 4, for nearly triple damage. "
        "{jump_attack} is a jump attack, and {block} raises your shield.",
    ),
    "heist": Offer(
        "Heist",
        "Rob a guarded fort, and get out alive",
        "Reach each ◆ in turn. Crouch ({crouch}) in shadow, and keep out of the guards' cones "
        "({cones}). No tier fools a vindicator (V): take the bow ({slot_2}), put the cursor "
        "({examine}) well beyond it and shoot ({attack}) to draw it off. Stay out of the ring "
        "round the well, where the warden below can sense you. {pause} pauses, so that you can "
        "look about and plan.",
    ),
    "sandbox": Offer("Sandbox", "Spells, some mobs, and every command"),
}

_LOGO = (
    "█▀▀▄ █ ▄▀   ▄▀▀▀ ▀▀█▀▀ █▀▀▀ ▄▀▀▄ █    ▀▀█▀▀ █  █",
    "█▀▀▄ █▀▄     ▀▀▄   █   █▀▀  █▄▄█ █      █   █▀▀█",
    "█▄▄▀ █  █   ▄▄▄▀   █   █▄▄▄ █  █ █▄▄▄   █   █  █",
)
_LOGO_ROWS = 6
_SPINNER = "↑↗→↘↓↙←↖"
_DEFAULT_URL = "ws://127.0.0.1:8765"


def _paint_logo(canvas: Canvas, rows_below: int) -> int:
    """Letters that fade from lamplight into shadow. Returns the first free row below them."""
    top = max((canvas.height - _LOGO_ROWS - rows_below) // 2, 0)
    width = len(_LOGO[0])
    left = (canvas.width - width) // 2
    rows, columns = np.ogrid[: canvas.height, : canvas.width]
    from_lamp = np.hypot((columns // 2) - (left - 4) // 2, rows - top - 1)
    if canvas.depth == "truecolor":
        canvas.tint((96, 80, 52), (1 - from_lamp.round() / 15).clip(0, 1) ** 2)
    canvas.write(left - 4, top + 1, "☼", colors.GOLD, BOLD)
    for row, text in enumerate(_LOGO):
        for column, char in enumerate(text):
            color = colors.mix((255, 226, 150), colors.TIER_BARS[3], column / width)
            canvas.write(left + column, top + row, char, color)
    canvas.centre(top + 4, [Span("Hide. Strike. Vanish.", colors.MUTED)])
    return top + _LOGO_ROWS


def paint_waiting(canvas: Canvas, notice: str, seconds: float) -> None:
    row = _paint_logo(canvas, 4)
    spinner = Span(f"@{_SPINNER[int(seconds * 4) % len(_SPINNER)]} ", colors.GOLD, BOLD)
    canvas.centre(row + 1, [spinner, Span(f"{seconds:.0f} s", colors.MUTED)])
    for offset, line in enumerate(wrap(Span(notice), canvas.width - 4), 3):
        canvas.centre(row + offset, line)


class TitleScreen:
    """Offers the built-in games, and joining someone else's."""

    def __init__(
        self,
        play: Callable[[str], None],
        join: Callable[[str, str | None], None],
        leave: Callable[[], None],
    ) -> None:
        self._join, self._leave = join, leave
        self._problem, self._url = "", _DEFAULT_URL
        self._line = CommandLine()
        self._wants_password = False
        self._canvas = Canvas.blank(0, 0)
        games = [
            Choice(offer.name, offer.blurb, functools.partial(play, scenario))
            for scenario, offer in GAMES.items()
        ]
        self._menu = Menu(
            [
                *games,
                Choice("Join", "A friend's game", self._ask_address),
                Choice("Quit", "", leave),
            ]
        )

    def report(self, failure: InputError | None) -> None:
        """Say why the last game ended, and ask for the password if that is what it lacked."""
        self._problem = str(failure or "")
        if isinstance(failure, ConnectionFailed) and failure.code == "bad_password":
            self._wants_password = True
            self._line.open()

    def _ask_address(self) -> None:
        self._problem, self._wants_password = "", False
        self._line = CommandLine()  # its history may hold a password
        self._line.open(self._url)

    def _answer(self, text: str) -> None:
        if not self._wants_password:
            self._url = text
        self._join(self._url, text if self._wants_password else None)

    def press(self, key: str, character: str | None, seconds: float) -> None:
        if self._line.active:
            if text := self._line.press(key, character):
                self._answer(text)
        elif key in ("q", "escape"):
            self._leave()
        else:
            self._menu.press(key_name(key, character))

    def paste(self, text: str) -> None:
        if self._line.active:
            if "://" in text:
                self._line.open()
            self._line.insert(text)

    def hover(self, column: int, row: int) -> None:
        pass

    def click(self, column: int, row: int, attacks: bool) -> None:
        self._line.active = False
        self._menu.click(self._canvas.row_text(row) if row < self._canvas.height else "")

    def paint(self, canvas: Canvas, seconds: float) -> None:
        self._canvas = canvas
        lines = self._menu.lines()
        row = _paint_logo(canvas, len(lines) + 5) + 1
        left = max((canvas.width - max(map(line_width, lines))) // 2, 0)
        for offset, line in enumerate(lines):
            canvas.write_line(left, row + offset, line)
        row += len(lines) + 1
        note = "A friend can join any game. Once you are in it, Esc shows how."
        if self._line.active:
            prompt, text, caret = "Address: ", self._line.text, self._line.caret
            if self._wants_password:
                prompt, text = "Password: ", "*" * len(text)
            column = canvas.write(left + 1, row, prompt, colors.GOLD, BOLD)
            canvas.write(column, row, text, colors.WHITE)
            canvas.write(column + caret, row, text[caret:][:1] or " ", colors.WHITE, REVERSE)
            row, note = row + 1, ""
        span = Span(self._problem, colors.ORANGE) if self._problem else Span(note, colors.FAINT)
        for offset, line in enumerate(wrap(span, canvas.width - 4)):
            canvas.centre(row + offset, line)
