"""The rows under the map: why the meter moves, the stealth bar and the hotbar."""

import math

from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, StealthInfo
from bkstealth.clients.terminal import colors, words
from bkstealth.clients.terminal.canvas import BOLD, REVERSE, Canvas, Line, Span, line_width
from bkstealth.clients.terminal.journal import Journal
from bkstealth.clients.terminal.source import Source

ROWS = 3

_LABEL_COLUMNS = 10
_READING_COLUMNS = 14
_MAX_BAR_COLUMNS = 50
_BEAT_SHOWN_TICKS = 5
_TERSE_LETTERS = 3
_TREND_ARROWS = {"rising": "▲", "falling": "▼"}


def paint_hud(canvas: Canvas, journal: Journal, followed: Entity | None) -> None:
    """A spectator is shown the bar of whom they follow."""
    picture = journal.picture
    stealth, hud = picture.welcome.stealth, picture.hud
    canvas.clear(colors.PANEL)
    bar_row = canvas.area(0, 1, canvas.width, 1)
    has_meter = picture.welcome.rules != "cloak"
    if not picture.status.spectator:
        canvas.centre(0, _reason(journal, canvas.width) if has_meter else [])
        if has_meter:
            _paint_bar(bar_row, stealth, hud.meter, hud.tier, hud.watched)
        canvas.centre(2, _hotbar(picture, canvas.width))
    elif followed is None:
        canvas.centre(1, [Span("Free camera", colors.MUTED)])
    else:
        canvas.centre(0, [Span("Following ", colors.MUTED), Span(words.title(followed))])
        if followed.type == "player" and has_meter:
            _paint_bar(bar_row, stealth, followed.meter, followed.tier, followed.watched)


def _reason(journal: Journal, width: int) -> Line:
    picture = journal.picture
    hud = picture.hud
    color = {"rising": colors.BLUE, "falling": colors.ORANGE}.get(hud.trend, colors.MUTED)
    reason = f"{_TREND_ARROWS.get(hud.trend, '')} {words.meter_reason(hud)}".strip()
    line = [Span(reason, colors.RED if hud.watched else color)]
    if hud.heartbeat != "none":
        beating = picture.tick - journal.beat_tick < _BEAT_SHOWN_TICKS
        line.append(Span("  ♥" if beating else "  ♡", colors.RED, BOLD * beating))
        spelt = f" {hud.heartbeat} heartbeat"
        fits = line_width(line) + len(spelt) <= width
        line.append(Span(spelt if fits else f" {hud.heartbeat}", colors.RED))
    return line


def _paint_bar(row: Canvas, stealth: StealthInfo, meter: float, tier: int, watched: bool) -> None:
    width = min(row.width - _LABEL_COLUMNS - _READING_COLUMNS, _MAX_BAR_COLUMNS)
    left = (row.width - width - _LABEL_COLUMNS - _READING_COLUMNS) // 2 + _LABEL_COLUMNS
    label = words.tier_label(tier).rjust(_LABEL_COLUMNS - 1)
    row.write(left - _LABEL_COLUMNS, 0, label, colors.TIER_TEXTS[tier], BOLD)
    bar = row.area(left, 0, width, 1)
    bar.bar(meter / stealth.meter_max, colors.BLOOD if watched else colors.TIER_BARS[tier])
    for number, (enter, _) in enumerate(stealth.tiers, 1):
        column = max(math.ceil(enter / stealth.meter_max * width) - 1, 0)
        reached = number <= tier
        flags = (BOLD if row.shaded else BOLD | REVERSE) * reached
        bar.write(column, 0, str(number), colors.WHITE if reached else colors.TEXT, flags)
    column = row.write(left + width + 1, 0, f"{meter:4.1f} ")
    if watched:
        row.write(column, 0, "WATCHED", colors.RED, BOLD | REVERSE)


def _hotbar(picture: Picture, width: int) -> Line:
    """Items by name, and all but the held one by fewer letters where they would not fit."""
    status, held = picture.status, picture.me.slot
    line: Line = []
    for letters in (12, 5, _TERSE_LETTERS, 0):
        line = []
        for slot, item in enumerate(status.hotbar):
            if item is None and slot != held:
                continue
            name = words.item_name(item or "fist")
            name = name if slot == held else name[:letters]
            roomy = slot == held or letters > _TERSE_LETTERS
            if item and words.is_bow(item) and roomy:
                name += f" {status.arrows}"
            if slot == held:
                line.append(Span(f" {slot + 1} {name} ", colors.TEXT, BOLD | REVERSE))
            else:
                line += [Span(f" {slot + 1}", colors.GOLD), Span(f" {name} " if roomy else name)]
        if line_width(line) <= width:
            break
    return line


def paint_transport(row: Canvas, source: Source) -> tuple[int, int]:
    """A replay's clock and timeline. Returns the timeline's first column and its width."""
    assert source.progress is not None
    done, total = source.progress
    picture = source.picture
    row.clear(colors.RAISED)
    viewer = "the truth" if picture.status.spectator else f"what {picture.welcome.name} knew"
    state = "paused" if source.paused else f"x{source.speed:g}"
    row.write(1, 0, f"{'‖' if source.paused else '►'} {state}", colors.GOLD, BOLD)
    times = f"{words.clock(done)}/{words.clock(total)}"
    left = row.write(11, 0, f"{times} tick {picture.tick:<{len(str(total))}} ") + 1
    width = max(row.width - left - len(viewer) - 3, 1)
    played = round(done / max(total, 1) * (width - 1))
    row.write(left, 0, "─" * width, colors.FAINT)
    row.write(left, 0, "━" * played + "●", colors.GOLD)
    row.write(left + width + 2, 0, viewer, colors.CYAN, BOLD)
    return left, width
