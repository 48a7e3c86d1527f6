"""Lays a game out on the terminal, and knows what is under the mouse."""

import re

from textual.geometry import Region

from bkstealth.clients.terminal import colors, hud, news, orders
from bkstealth.clients.terminal.canvas import BOLD, REVERSE, Canvas, Line, Span, line_width
from bkstealth.clients.terminal.commandline import completions, matching_usages
from bkstealth.clients.terminal.game import Game
from bkstealth.clients.terminal.mapview import MapView
from bkstealth.clients.terminal.panels import Menu, paint_box, wrap
from bkstealth.clients.terminal.sidebar import Sidebar
from bkstealth.clients.terminal.title import paint_waiting
from bkstealth.clients.terminal.tutorial import LESSONS, Hint

MIN_COLUMNS, MIN_ROWS = 60, 18

_ROOMY_COLUMNS, _ROOMY_ROWS = 100, 32
_STALLED_SECONDS = 1.5
_PLAYING_HINTS = (
    ("help", "keys"),
    ("crouch", "crouch"),
    ("attack", "attack"),
    ("cones", "cones"),
    ("examine", "examine"),
    ("next_target", "target"),
    ("menu", "menu"),
    ("command", "command"),
    ("sprint", "sprint"),
    ("jump", "jump"),
    ("block", "shield"),
)
_EXAMINING_HINTS = (
    ("north west south east", "move"),
    ("next_target", "next creature"),
    ("go", "go there"),
    ("attack", "shoot there"),
    ("examine", "done"),
)
_WATCHING_HINTS = (
    ("help", "keys"),
    ("play", "pause"),
    ("step_back step_on", "step"),
    ("seek_back seek_on", "seek"),
    ("slower faster", "speed"),
    ("next_viewer", "viewer"),
    ("leave", "quit"),
    ("next_target", "follow"),
    ("cones", "cones"),
    ("examine", "examine"),
)


class GameScreen:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._map_view = MapView(game.attention)
        self._map = self._timeline = Region()
        self._canvas = Canvas.blank(0, 0)
        self._tick, self._tick_seconds = -1, 0.0

    def press(self, key: str, character: str | None, seconds: float) -> None:
        orders.press(self.game, key, character, seconds)

    def paste(self, text: str) -> None:
        if self.game.line.active:
            self.game.line.insert(text)

    def hover(self, column: int, row: int) -> None:
        attention = self.game.attention
        if not attention.examining:
            block = self._block_at(column, row)
            on_creature = block and attention.creature_at(self.game.picture, *block)
            attention.cursor = block if on_creature else None

    def click(self, column: int, row: int, attacks: bool) -> None:
        game, progress = self.game, self.game.source.progress
        if isinstance(game.panel, Menu):
            game.panel.click(self._canvas.row_text(row) if row < self._canvas.height else "")
        elif game.panel is not None:
            game.close_panel()
        elif progress and self._timeline.contains(column, row):
            share = (column - self._timeline.x) / max(self._timeline.width - 1, 1)
            game.source.skip(round(share * progress.total) - progress.done)
        elif block := self._block_at(column, row):
            orders.click(game, block, attacks)

    def _block_at(self, column: int, row: int) -> tuple[int, int] | None:
        if not self._map.contains(column, row):
            return None
        return self.game.attention.window.to_block(column - self._map.x, row - self._map.y)

    def paint(self, canvas: Canvas, seconds: float) -> None:
        game = self.game
        self._canvas, self._map = canvas, Region()
        if game.picture.tick != self._tick or game.source.paused or not game.ready:
            self._tick, self._tick_seconds = game.picture.tick, seconds
        if canvas.width < MIN_COLUMNS or canvas.height < MIN_ROWS:
            plea = Span(f"Make the window at least {MIN_COLUMNS}x{MIN_ROWS}.")
            for row, line in enumerate(wrap(plea, canvas.width)):
                canvas.write_line(0, row, line)
            return
        if game.ready:
            self._paint_game(canvas, stalled=seconds - self._tick_seconds > _STALLED_SECONDS)
            if not game.started:
                game.start()
        else:
            paint_waiting(canvas, game.source.notice or "Fetching the map.", seconds)
        if isinstance(game.panel, Menu):
            self._paint_menu(canvas, game.panel)
        elif game.panel is not None:
            game.panel.paint(canvas)

    def _paint_game(self, canvas: Canvas, stalled: bool) -> None:
        game = self.game
        side = 28 if canvas.width >= _ROOMY_COLUMNS else 22
        width, bottom = canvas.width - side, canvas.height - 1
        if game.source.progress is not None:
            bottom -= 1
            left, length = hud.paint_transport(canvas.area(0, bottom, canvas.width, 1), game.source)
            self._timeline = Region(left, bottom, length, 1)
        top = _paint_hint(canvas, game, game.coach.hint) if game.coach and game.coach.hint else 0
        log_rows = 4 if canvas.height >= _ROOMY_ROWS else 2
        self._map = Region(side, top + log_rows, width, bottom - hud.ROWS - top - log_rows)

        area, target = canvas.area(*self._map), game.target
        self._map_view.paint(area, game.journal, target, game.pilot.destination)
        logged = news.paint_log(canvas.area(side, top, width, bottom - top), game, log_rows)
        hud.paint_hud(canvas.area(side, bottom - hud.ROWS, width, hud.ROWS), game.journal, target)
        sidebar = Sidebar(canvas.area(0, top, side, bottom - top), game.journal, game.attention)
        sidebar.paint(game.pilot, target)
        news.paint_news(area.area(0, logged - log_rows, width, area.height), game, stalled)
        if game.line.active:
            _paint_command_line(canvas, game)
        else:
            _paint_key_hints(canvas.area(0, canvas.height - 1, canvas.width, 1), game)

    def _paint_menu(self, canvas: Canvas, menu: Menu) -> None:
        source = self.game.source
        lines: list[Line] = [[], *menu.lines(), []]
        for text in source.invitation:
            is_command = not text[:1].isupper()
            lines += wrap(Span(text, colors.CYAN if is_command else colors.MUTED), canvas.width - 4)
        paint_box(canvas, "Paused" if source.paused else "Menu: the game goes on", lines)


def _paint_hint(canvas: Canvas, game: Game, hint: Hint) -> int:
    """The tutorial's band across the top. Returns its height."""
    band = canvas.area(0, 0, canvas.width, 3 if canvas.width >= 80 else 4)
    band.clear(colors.RAISED)
    steps: Line = []
    now = LESSONS.index(hint.lesson) if hint.lesson in LESSONS else len(LESSONS)
    for number, lesson in enumerate(LESSONS):
        if number == now:
            steps.append(
                Span(f" {number + 1}/{len(LESSONS)} {lesson} ", colors.GOLD, BOLD | REVERSE)
            )
        else:
            steps.append(
                Span(
                    f" {'✓ ' * (number < now)}{lesson} ",
                    colors.GREEN if number < now else colors.FAINT,
                )
            )
    if now == len(LESSONS):
        steps = [Span(f" ✓ {hint.lesson} ", colors.GREEN, BOLD | REVERSE)]
    band.write_line(1, 0, steps)
    column, row = 1, 1
    for word in re.findall(r"`[^`]*`|\S+", hint.text):
        text = game.keymap.spell_out(word.strip("`"))
        if column + len(text) >= band.width:
            column, row = 1, row + 1
        stressed = text != word or "◆" in word
        column = 1 + band.write(
            column, row, text, colors.GOLD if stressed else colors.WHITE, BOLD * stressed
        )
    return band.height


def _paint_key_hints(row: Canvas, game: Game) -> None:
    row.clear(colors.BLACK)
    hints: tuple[tuple[str, str], ...] = _WATCHING_HINTS
    if game.role == "playing":
        hints = _EXAMINING_HINTS if game.attention.examining else _PLAYING_HINTS
    elif game.source.progress is None:
        hints = tuple(hint for hint in hints if hint[1] not in ("seek", "viewer"))
    column = 1
    for actions, meaning in hints:
        keys = " ".join(map(game.keymap.label, actions.split()))
        line = [Span(keys, colors.GOLD, BOLD), Span(f" {meaning}  ", colors.MUTED)]
        if column + line_width(line) - 2 > row.width:
            break
        column = row.write_line(column, 0, line)


def _paint_command_line(canvas: Canvas, game: Game) -> None:
    line, commands = game.line, game.picture.welcome.commands
    row = canvas.area(0, canvas.height - 1, canvas.width, 1)
    row.clear(colors.RAISED)
    prompt = "> " if line.text.startswith("/") else "say> "
    before = [Span(prompt, colors.GOLD, BOLD), Span(line.text[: line.caret], colors.WHITE)]
    column = row.write_line(min(row.width - 2 - line_width(before), 0), 0, before)
    column = row.write(column, 0, line.text[line.caret :][:1] or " ", colors.WHITE, REVERSE)
    row.write(column, 0, line.text[line.caret + 1 :], colors.WHITE)
    if line.text.startswith("/"):
        words = completions(line.text, commands, game.known_names())
        usages = matching_usages(line.text, commands) if " " in line.text else []
        helps = [*usages[:3], *(["Tab: " + "  ".join(words)] if words else [])]
        for above, text in enumerate(reversed(helps), 2):
            shelf = canvas.area(0, canvas.height - above, canvas.width, 1)
            shelf.clear(colors.RAISED)
            shelf.write(2, 0, text, colors.MUTED)
