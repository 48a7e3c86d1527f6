"""What is said above and over the map: the log, banners, and how a life or a game ended."""

from bkstealth.clients.terminal import colors
from bkstealth.clients.terminal.canvas import BOLD, REVERSE, Canvas, Line, Span
from bkstealth.clients.terminal.game import Game
from bkstealth.clients.terminal.panels import paint_box, wrap

_FRESH_TICKS = 120
_MOST_LOG_ROWS = 6


def paint_log(canvas: Canvas, game: Game, rows: int) -> int:
    """Fill the top `rows`, or a few more while the latest message needs them. Returns how many."""
    lines: list[Line] = []
    latest_rows = 0
    for entry in list(game.journal.log)[-rows:]:
        fresh = game.picture.tick - entry.tick < _FRESH_TICKS
        span = entry.span if fresh else entry.span._replace(color=colors.FAINT)
        wrapped = wrap(span, canvas.width - 1)
        lines += wrapped
        latest_rows = len(wrapped) if fresh else 0
    if rows < latest_rows <= _MOST_LOG_ROWS:
        rows = latest_rows
    canvas.area(0, 0, canvas.width, rows).clear(colors.PANEL)
    for row, line in enumerate(lines[-rows:]):
        canvas.write_line(0, row, line)
    return rows


def paint_news(area: Canvas, game: Game, stalled: bool) -> None:
    """Whatever matters more than the map does. `stalled` means that ticks have stopped coming."""
    journal, source = game.journal, game.source
    if cue := journal.cue:
        _paint_banner(area, area.height - 1, cue.text, cue.color)
    if state := _state(game, stalled):
        _paint_banner(area, 0, state.text, state.color)
    width = min(area.width - 6, 56)
    if source.notice:
        paint_box(area, "Connection lost", wrap(Span(source.notice), width), colors.ORANGE)
    elif journal.outcomes and source.progress is None:
        _paint_outcome(area, game, width)
    elif journal.death:
        paint_box(area, "You died", [[], *wrap(Span(journal.death), width), []], colors.RED)


def _paint_banner(area: Canvas, row: int, text: str, color: colors.Rgb) -> None:
    left = (area.width - len(text) - 2) // 2
    area.write(left, row, f" {text} ", color, BOLD | REVERSE, colors.BLACK)


def _state(game: Game, stalled: bool) -> Span | None:
    """Why the keys do not move you, if nothing else says so."""
    source, picture = game.source, game.picture
    if game.is_over or game.panel is not None or source.notice:
        return None
    if source.paused and source.progress is None:
        return Span(f"PAUSED: {game.keymap.label('pause')} goes on", colors.GOLD)
    if stalled and source.progress is None:
        return Span("The server is paused or slow", colors.GOLD)
    if not (picture.status.spectator or picture.me.alive or game.journal.death):
        return Span("Out of play for now", colors.MUTED)
    return None


def _paint_outcome(area: Canvas, game: Game, width: int) -> None:
    journal, name = game.journal, game.picture.welcome.name
    last = journal.outcomes[-1]
    # The round's end gives the reason, which a death gives better.
    told = [last] if journal.death else journal.outcomes
    lines = wrap(Span(journal.death), width)
    lines += wrap(Span("\n".join(outcome["text"] for outcome in told), colors.GOLD), width)
    title, color = "Game over" if last["type"] == "game_end" else "Round over", colors.GOLD
    if last["winner"] in (name, game.picture.status.team or name):
        title, color = "You win", colors.GREEN
    elif journal.death:
        title, color = "You died", colors.RED
    waits = game.is_over and game.source.paused
    footer = game.keymap.spell_out("{go} plays again, {menu} for the menu") if waits else ""
    paint_box(area, title, [[], *lines, []], color, footer)
