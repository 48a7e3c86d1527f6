"""A plan as terminal text and as a PNG."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rich.color import Color
from rich.style import Style
from rich.text import Text

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain.blocks import MAX_LIGHT
from bkstealth.scenarios.maps import plan as plans
from bkstealth.scenarios.maps.plan import Colours, Plan
from bkstealth.server.world.setup import SpawnPoint

# Two characters make a square cell: with colour, then without.
_GLYPHS = {
    plans.VOID: ("  ", "  "),
    plans.WALL: ("  ", "##"),
    plans.FENCE: ("++", "++"),
    plans.DOOR: ("[]", "[]"),
    plans.WATER: ("~~", "~~"),
}
_NAMES = {
    plans.WALL: "wall",
    plans.FENCE: "fence or pane",
    plans.DOOR: "door",
    plans.WATER: "water",
}
_LEVELS = np.arange(MAX_LIGHT + 1)
_PAPER, _INK = "#0b0d14", "#d5d9e2"
_LONG_SIDE_INCHES = 9.0
_MARGIN_CHARS = 5
_RULER_SQUARES = 5


def plan_text(plan: Plan, spawns: Sequence[SpawnPoint], columns: int, coloured: bool) -> Text:
    """Without colour, the floor shows its light level as a hexadecimal digit."""
    length, width = plan.kinds.shape
    step = math.ceil(width / max((columns - _MARGIN_CHARS) // 2, 1))
    colours, light = plan.colours(), plan.light
    teams = {(int(s.pos[2]) // step, int(s.pos[0]) // step): s.team for s in spawns}
    lamps = {(z // step, x // step) for z, x in np.argwhere(plan.lamps).tolist()}
    text = Text(no_wrap=True)
    marks = (f"{x:<{2 * _RULER_SQUARES}}" for x in range(0, width, _RULER_SQUARES * step))
    text.append(("z\\x".center(_MARGIN_CHARS) + "".join(marks))[:columns].rstrip() + "\n", "dim")
    for row, z in enumerate(range(0, length, step)):
        text.append(f"{'' if row % _RULER_SQUARES else z:>{_MARGIN_CHARS - 1}} ", "dim")
        for column, x in enumerate(range(0, width, step)):
            floor = ("  ", f"{light[z, x]:x} ")
            glyph, ink = _GLYPHS.get(int(plan.kinds[z, x]), floor)[not coloured], _INK
            if (row, column) in teams:
                glyph, ink = "@ ", plans.team_colour(teams[row, column])
            elif (row, column) in lamps:
                glyph, ink = "* ", "#ffffff"
            mean = colours[z : z + step, x : x + step].mean(axis=(0, 1)) if step > 1 else None
            text.append(glyph, _style(colours[z, x] if mean is None else mean, ink))
        text.append("\n")

    text.append("light 0 " if coloured else "light 0 to f (15)")
    if coloured:
        for colour in plans.shade(_LEVELS * 0, _LEVELS):
            text.append(" ", _style(colour))
        text.append(" 15")
    for kind in _kinds_shown(plan):
        text.append("  ")
        text.append(_GLYPHS[kind][not coloured], _style(np.array(plans.KIND_COLOURS[kind])))
        text.append(f" {_NAMES[kind]}")
    text.append("  * lamp" * bool(lamps) + "  @ spawn" * bool(spawns))
    if step > 1:
        text.append(f"\nEach square is {step} x {step} blocks. --png draws them all.")
    return text


def write_png(plan: Plan, spawns: Sequence[SpawnPoint], title: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    length, width = plan.kinds.shape
    inches_per_block = _LONG_SIDE_INCHES / max(length, width)
    marker_points = min(max(inches_per_block * 72 * 0.7, 3), 16)
    inked = ("text.color", "axes.labelcolor", "xtick.color", "ytick.color", "axes.edgecolor")
    settings: Any = {**dict.fromkeys(inked, _INK), "text.parse_math": False}
    with rc_context(settings):
        size = (max(width * inches_per_block, 6) + 2, max(length * inches_per_block, 3) + 1.6)
        figure = Figure(size, facecolor=_PAPER, layout="compressed")
        axes = figure.add_subplot(xlabel="x (east)", ylabel="z (south)", title=title)
        axes.imshow(_with_relief(plan), extent=(0, width, length, 0), interpolation="nearest")

        z, x = plan.lamps.nonzero()
        style: Any = {"ls": "", "ms": marker_points, "mec": "black", "mew": marker_points / 20}
        if len(x):
            axes.plot(x + 0.5, z + 0.5, marker="*", color="white", label="lamp", **style)
        for team in dict.fromkeys(spawn.team for spawn in spawns):
            x, _, z = np.array([spawn.pos for spawn in spawns if spawn.team == team]).T
            label = f"spawn ({team})" if team else "spawn"
            axes.plot(x, z, marker="o", color=plans.team_colour(team), label=label, **style)
        keys = [Patch(color=plans.KIND_COLOURS[k], label=_NAMES[k]) for k in _kinds_shown(plan)]
        if handles := [*keys, *axes.lines]:
            figure.legend(handles=handles, loc="outside lower center", ncols=7, frameon=False)

        scale = axes.inset_axes((1.03, 0.1, 0.06, 0.8), ylabel="light level")
        bars = [plans.shade(_LEVELS * 0, _LEVELS), plans.shade(_LEVELS, _LEVELS * 0)]
        scale.imshow(np.stack(bars, axis=1), origin="lower", aspect="auto")
        scale.set_xticks([0, 1], ["lamps", "sky"], rotation=90)
        scale.set_yticks([0, 5, 10, 15])
        scale.yaxis.tick_right()
        scale.yaxis.set_label_position("right")
        try:
            figure.savefig(path, format="png", dpi=max(110, 1.2 / inches_per_block))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None


def _with_relief(plan: Plan) -> Colours:
    """The plan's colours, enlarged, with a line wherever the ground changes height or kind."""
    zoom = max(min(1000 // max(plan.kinds.shape), 12), 1)
    colours = plan.colours().repeat(zoom, 0).repeat(zoom, 1)
    if zoom >= 4:
        heights = np.where(plan.kinds == plans.FLOOR, plan.feet, -1.0 - plan.kinds)
        heights = heights.repeat(zoom, 0).repeat(zoom, 1)
        edges = np.zeros(heights.shape, np.bool_)
        edges[1:] |= heights[1:] != heights[:-1]
        edges[:, 1:] |= heights[:, 1:] != heights[:, :-1]
        colours[edges] = colours[edges] * 0.4 + 0.3
    return colours


def _kinds_shown(plan: Plan) -> list[int]:
    return [kind for kind in _NAMES if kind in plan.kinds]


def _style(paper: Colours, ink: str = _INK) -> Style:
    return Style(color=ink, bgcolor=Color.from_rgb(*(paper * 255).tolist()))
