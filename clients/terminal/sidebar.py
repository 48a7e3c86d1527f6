"""The column beside the map: you, the score, and whoever is in view."""

import math
import textwrap
from typing import Any

from bkstealth.clients.aim import bearing, in_reach
from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Point
from bkstealth.clients.terminal import colors, words
from bkstealth.clients.terminal.attention import Attention
from bkstealth.clients.terminal.canvas import BOLD, Canvas, Line, Span
from bkstealth.clients.terminal.colors import Rgb
from bkstealth.clients.terminal.journal import IDLE_PHASES, Journal
from bkstealth.clients.terminal.pilot import Pilot
from bkstealth.clients.terminal.striking import STRONG_CHARGE
from bkstealth.protocol.wire import TICKS_PER_SECOND

_FULL_AIR_TICKS = 300
_HEALTH: Rgb = (140, 36, 44)
_CHARGE: Rgb = (110, 96, 36)
_SIDES_SHOWN = 4
_ROWS_PER_CREATURE = 3


class Sidebar:
    """Writes downwards, one row after another."""

    def __init__(self, canvas: Canvas, journal: Journal, attention: Attention) -> None:
        canvas.clear(colors.PANEL)
        self._canvas = canvas.area(1, 0, canvas.width - 2, canvas.height)
        if not canvas.shaded:
            canvas.chars[:, -1] = ord("│")
        self._journal, self._picture, self._attention = journal, journal.picture, attention
        self._row = 0

    def paint(self, pilot: Pilot, target: Entity | None) -> None:
        picture, attention = self._picture, self._attention
        if picture.status.spectator:
            self._line([Span("Spectating", colors.WHITE, BOLD)], f"y {attention.window.level}")
        else:
            self._me(pilot)
        if self._journal.score is not None:
            self._score(self._journal.score)
        if attention.beacon is not None:
            self._row += 1
            name, pos = attention.beacon
            self._line([Span("◆ ", colors.GOLD, BOLD), Span(name, colors.GOLD)], self._way_to(pos))
        if attention.cursor is not None:
            self._examine(*attention.cursor)
        else:
            self._creatures(attention.creatures(picture), target)

    def _line(self, line: Line, right: str = "", right_color: Rgb = colors.MUTED) -> None:
        canvas = self._canvas
        canvas.write_line(0, self._row, line)
        if right:
            canvas.write(canvas.width - len(right) - 1, self._row, f" {right}", right_color)
        self._row += 1

    def _paragraph(self, span: Span) -> None:
        for text in textwrap.wrap(span.text, self._canvas.width):
            self._line([span._replace(text=text)])

    def _gauge(self, label: str, reading: str, share: float, color: Rgb) -> None:
        canvas = self._canvas
        row = canvas.area(0, self._row, canvas.width, 1)
        if canvas.shaded:
            row.clear(colors.RAISED)
            row.back[:, : math.ceil(min(max(share, 0), 1) * row.width)] = color
            self._line([Span(f" {label}", colors.WHITE)], f"{reading} ", colors.WHITE)
        else:
            row.area(7, 0, row.width - 13, 1).bar(share, colors.TEXT)
            self._line([Span(label)], reading, colors.TEXT)

    def _way_to(self, pos: Point) -> str:
        centre = self._attention.centre(self._picture)
        dx, dy, dz = (there - here for there, here in zip(pos, centre, strict=True))
        height = f"{'▲' if dy > 0 else '▼'}{abs(dy):.0f} " if abs(dy) > 1.3 else ""
        blocks = math.hypot(dx, dz)
        return f"{height}{words.arrow(bearing(dx, dz))} {blocks:.0f}" if blocks > 0.5 else height

    def _me(self, pilot: Pilot) -> None:
        picture = self._picture
        me, status = picture.me, picture.status
        name = Span(f"@ {picture.welcome.name}", colors.WHITE, BOLD)
        self._line([name], status.team or "", colors.CYAN)
        self._gauge("Health", f"{me.health:.1f}", me.health / 20, _HEALTH)
        if words.is_spell(pilot.held_item):
            wait = f"{me.cooldown / TICKS_PER_SECOND:.1f}s" if me.cooldown else "ready"
            self._gauge("Spell", wait, 1 - me.cooldown / 200, _CHARGE)
        elif words.is_bow(pilot.held_item):
            self._gauge("Draw", f"{me.draw:.0%}", me.draw, _CHARGE)
        else:
            self._gauge("Swing", "ready" if me.charge > STRONG_CHARGE else "", me.charge, _CHARGE)
        if me.alive and me.air < _FULL_AIR_TICKS:
            self._gauge("Breath", "", me.air / _FULL_AIR_TICKS, colors.TIER_BARS[2])
        stance = Span("standing", colors.MUTED)
        if pilot.crouch or me.crouching:
            stance = Span("crouching", colors.BLUE, BOLD)
        elif pilot.sprint or me.sprinting:
            stance = Span("sprinting", colors.ORANGE, BOLD)
        self._line([stance], f"☼ {picture.hud.light}", colors.GOLD)
        states = ["shield up"] * (pilot.shield or me.blocking) + list(
            map(words.plain, status.effects)
        )
        self._paragraph(Span(", ".join(states), colors.CYAN))
        if self._canvas.height >= 30:
            self._line([Span(f"x {me.x:.1f}  y {me.y:.1f}  z {me.z:.1f}", colors.FAINT)])

    def _score(self, score: dict[str, Any]) -> None:
        self._row += 1
        heading = words.plain(score["mode"]).capitalize()
        if score["rounds"] > 1:
            heading = f"Round {score['round']} of {score['rounds']}"
        left = "" if score["ends"] is None else words.clock(score["ends"] - self._picture.tick)
        self._line([Span(heading, colors.GOLD, BOLD)], left, colors.TEXT)
        # A solo game is "waiting" too, until its clock first runs.
        if score["phase"] in IDLE_PHASES and self._picture.tick:
            self._paragraph(Span(score["text"], colors.MUTED))
        if len(score["sides"]) > 1:
            for side in score["sides"][:_SIDES_SHOWN]:
                tally = f"{side['kills']} kills" if score["kills_to_win"] else f"{side['wins']} won"
                self._line(
                    [Span(side["name"], colors.TEXT if side["alive"] else colors.FAINT)], tally
                )

    def _creatures(self, creatures: list[Entity], target: Entity | None) -> None:
        self._row += 1
        room = self._canvas.height - self._row
        roomy = len(creatures) * (_ROWS_PER_CREATURE + 1) <= room + 1
        fitting = len(creatures) if roomy else max((room - 1) // 2, 0)
        if target in creatures[fitting:]:
            creatures = sorted(creatures, key=lambda entity: entity is not target)
        for entity in creatures[:fitting]:
            self._creature(entity, entity is target, roomy)
            self._row += roomy
        if len(creatures) > fitting:
            self._line([Span(f"and {len(creatures) - fitting} more", colors.FAINT)])
        elif not creatures:
            self._line([Span("Nobody in sight.", colors.FAINT)])

    def _creature(self, entity: Entity, targeted: bool, with_health: bool) -> None:
        picture = self._picture
        color = words.color_of(picture, entity)
        name = Span(words.title(entity), colors.WHITE if targeted else colors.TEXT, BOLD * targeted)
        heading = [Span(f"{words.glyph(entity)} ", color, BOLD), name]
        if targeted:
            heading[1:] = [Span("«", colors.WHITE), name, Span("»", colors.WHITE)]
        self._line(heading, self._way_to(entity.pos))
        if with_health:
            full = self._journal.full_health.get(entity.type, 1.0)
            self._gauge("Health", f"{entity.health:.1f}", entity.health / full, _HEALTH)
        state = words.state_of(picture, entity)
        note, note_color = _note(picture, entity, targeted)
        spare = self._canvas.width - len(state.text) - len(note) - 1
        indent = Span(" " * min(spare, 2) if spare >= 0 else "  ")
        self._line([indent, state], note if spare >= 0 else "", note_color)

    def _examine(self, x: int, z: int) -> None:
        self._row += 1
        picture, attention = self._picture, self._attention
        if (entity := attention.creature_at(picture, x, z)) is not None:
            self._creature(entity, False, True)
            self._paragraph(words.blinding(picture, entity))
            for sentence in _facts(picture, entity):
                self._paragraph(Span(sentence, colors.MUTED))
            self._row += 1
        ground = attention.ground
        if ground is None or (cell := ground.cell(x, z)) is None:
            self._paragraph(Span("Beyond the map.", colors.MUTED))
            return
        blocks = ground.terrain.blocks
        names = [
            blocks[index].name for index in (ground.feature[cell], ground.surface[cell]) if index
        ]
        self._paragraph(Span(" on ".join(dict.fromkeys(map(words.plain, names))) or "a long drop"))
        if not ground.floor[cell]:
            height = ground.wall_blocks[cell]
            self._line([Span(f"A wall, {height} high." if height else "A wall.", colors.MUTED)])
        else:
            self._line(
                [Span(f"light {ground.light[cell]}", colors.GOLD)],
                f"height {ground.rise[cell]:+.2g}",
            )
        self._line([Span(f"x {x}  y {ground.floor_y(cell):g}  z {z}", colors.FAINT)])


def _note(picture: Picture, entity: Entity, targeted: bool) -> tuple[str, Rgb]:
    if not entity.alive:
        return "", colors.MUTED
    if picture.status.spectator:
        return ("watched", colors.RED) if entity.watched else (entity.team or "", colors.MUTED)
    if targeted and in_reach(picture.me, entity):
        return "in reach", colors.GOLD
    if words.is_blinded(entity, picture.hud.tier):
        return "blinded", colors.BLUE
    if picture.welcome.rules == "cloak" or entity.type == "player":
        return "", colors.FAINT
    return (f"needs {entity.rank}", colors.FAINT) if entity.rank else ("never blind", colors.ORANGE)


def _facts(picture: Picture, entity: Entity) -> list[str]:
    kind = "A player"
    if entity.type != "player":
        kind = f"A {entity.attitude} {words.plain(entity.type)}"
    facts = [f"{kind}, facing {words.wind(entity.yaw)}."]
    if not picture.status.spectator and picture.welcome.rules != "cloak":
        facts.append("Drains your meter." if words.drains(picture, entity) else "Never drains you.")
    if entity.gear and entity.gear.get("held"):
        facts.append(f"Holds: {words.plain(entity.gear['held'])}.")
    if entity.opacity < 1:
        facts.append(f"Opacity {entity.opacity:.0%}.")
    return facts
