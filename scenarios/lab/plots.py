"""The HTML report's plots, as SVG. None grows with the number of games."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from bkstealth.protocol.text import printable
from bkstealth.protocol.wire import TICKS_PER_SECOND
from bkstealth.scenarios.lab.job import Game
from bkstealth.scenarios.lab.summary import Summary
from bkstealth.server.config.root import Config

Colours = Mapping[str, str]

_INK, _FAINT, _PAPER, _WALL = "#aab3c5", "#2b3242", "#171b25", "#4a5266"
_LIGHT = LinearSegmentedColormap.from_list("light", ["#07090f", "#463f2b", "#b8a468"])
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.facecolor": "none",
    "axes.edgecolor": _FAINT,
    "axes.labelcolor": _INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": _FAINT,
    "text.color": _INK,
    "xtick.color": _FAINT,
    "ytick.color": _FAINT,
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
}
_MOST_LABELS = 12


class _Plot:
    axes: Axes
    svg: str


@contextmanager
def _plot(width: float, height: float) -> Iterator[_Plot]:
    plot = _Plot()
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": "bkstealth"})
        # The browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), layout="constrained")
        plot.axes = figure.subplots()
        yield plot
        text = io.StringIO()
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", dpi=130, transparent=True, metadata=metadata)
    plot.svg = "<svg" + text.getvalue().partition("<svg")[2]


def win_rates(summary: Summary, colours: Colours) -> str:
    """Each contestant's win rate and its interval."""
    standings = summary.standings
    with _plot(9.6, 0.55 + 0.36 * len(standings)) as plot:
        axes = plot.axes
        for row, one in enumerate(standings):
            rate, colour = one.win_rate, colours[one.name]
            axes.barh(row, rate.value, 0.62, color=colour, alpha=0.3)
            axes.plot([rate.low, rate.high], [row, row], color=colour, linewidth=2)
            axes.plot(rate.value, row, "o", color=colour, clip_on=False)
        axes.set_yticks(range(len(standings)), [printable(one.name) for one in standings])
        axes.set(xlim=(0, 1), ylim=(len(standings) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x")
    return plot.svg


def sweep(summary: Summary, colours: Colours) -> str:
    """Win rate against the swept value."""
    results = summary.results
    values = [result.fixture.value for result in results]
    numbers = [value for value in values if value is not None]
    is_numeric = len(numbers) == len(values) > 1
    places = np.array(numbers if is_numeric else range(len(values)), float)
    with _plot(9.6, 3.7) as plot:
        axes = plot.axes
        for number, name in enumerate(summary.names):
            points = sorted(
                (place, *one.win_rate)
                for place, result in zip(places, results, strict=True)
                for one in result.standings
                if one.name == name
            )
            x, rate, low, high = np.array(points).T
            colour = colours[name]
            if is_numeric:
                axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
                axes.plot(x, rate, "o-", color=colour, markersize=5, clip_on=False)
            else:
                x += 0.3 * (number + 0.5) / len(summary.names) - 0.15
                axes.errorbar(x, rate, (rate - low, high - rate), fmt="o", color=colour, capsize=4)
                axes.set_xlim(-0.5, len(values) - 0.5)
        every = math.ceil(len(values) / _MOST_LABELS)
        labels = [printable(result.fixture.label) for result in results]
        axes.set_xticks(places[::every], labels[::every])
        axes.set(ylim=(0, 1), xlabel=printable(summary.job.varied), ylabel="Win rate")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    return plot.svg


def lengths(summary: Summary, colours: Colours) -> str:
    """How long games took, stacked by who won."""
    seconds: dict[str | None, list[float]] = {name: [] for name in (*summary.names, None)}
    for game in summary.games:
        seconds[game.won_by].append(game.ticks / TICKS_PER_SECOND)
    longest = max(game.ticks for game in summary.games) / TICKS_PER_SECOND
    edges = np.linspace(0, max(longest, 1), 25)
    with _plot(4.7, 4.0) as plot:
        axes = plot.axes
        below = np.zeros(len(edges) - 1)
        for name, taken in seconds.items():
            above = below + np.histogram(taken, edges)[0]
            colour = _WALL if name is None else colours[name]
            axes.stairs(above, edges, baseline=below, fill=True, color=colour, linewidth=0)
            below = above
        axes.set(xlim=(0, edges[-1]), xlabel="Seconds", ylabel="Games")
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.grid(axis="y")
    return plot.svg


def deaths(light: NDArray[np.floating], games: Sequence[Game], colours: Colours) -> str:
    """Where players fell, in their own colours."""
    fallen = [death for game in games for death in game.deaths]
    crowding = max(len(fallen) / 150, 1)
    with _arena(light, 4.7, 4.0) as plot:
        plot.axes.scatter(
            [death[0] for death in fallen],
            [death[2] for death in fallen],
            s=max(26 / crowding**0.5, 3),
            c=[colours[death[3]] for death in fallen],
            alpha=max(0.85 / crowding**0.2, 0.3),
            linewidths=0,
            rasterized=True,
        )
    return plot.svg


def paths(light: NDArray[np.floating], game: Game, colours: Colours) -> str:
    """Where each player went: a ring at the start, and a cross where they died."""
    with _arena(light, 3.5, 3.1) as plot:
        axes = plot.axes
        for name, track in game.tracks:
            _, x, _, z, _, health = np.array(track).reshape(-1, 6).T
            # The line breaks at a death, or it would leap to the respawn.
            alive = np.concatenate([[True], health[:-1] > 0])[: len(x)]
            axes.plot(np.where(alive, x, np.nan), z, color=colours[name], linewidth=1.3)
            axes.plot(x[:1], z[:1], "o", color=colours[name], markerfacecolor=_PAPER)
        for x_fell, _, z_fell, name in game.deaths:
            axes.plot(x_fell, z_fell, "X", color=colours[name], markersize=10, mec=_PAPER)
    return plot.svg


def meters(game: Game, config: Config, colours: Colours) -> str:
    """Each player's stealth meter over time, against the tiers, and their health."""
    tiers = (config.tier1, config.tier2, config.tier3, config.tier4)
    with _plot(5.9, 3.1) as plot:
        figure = plot.axes.figure
        plot.axes.remove()
        upper, lower = figure.subplots(2, sharex=True, height_ratios=(5, 2))
        for name, track in game.tracks:
            ticks, _, _, _, meter, health = np.array(track).reshape(-1, 6).T
            upper.plot(ticks / TICKS_PER_SECOND, meter, color=colours[name], linewidth=1.5)
            lower.step(ticks / TICKS_PER_SECOND, health, color=colours[name], where="post")
        labels = ["Exposed", *(f"Stealth {number}" for number in range(1, len(tiers) + 1))]
        upper.set_yticks([0, *(tier.enter for tier in tiers)], labels)
        upper.set_ylim(-3, 104)
        upper.grid(axis="y")
        lower.set(xlim=(0, max(game.ticks, 1) / TICKS_PER_SECOND), ylim=(-1, None))
        lower.set(xlabel="Seconds", ylabel="Health")
    return plot.svg


@contextmanager
def _arena(light: NDArray[np.floating], width: float, height: float) -> Iterator[_Plot]:
    """A plot over the light map, north up. `light` is by [x, z], and NaN where nobody can stand."""
    size_x, size_z = light.shape
    with _plot(width, height) as plot:
        shades = _LIGHT.with_extremes(bad=_WALL)
        extent = (0, size_x, size_z, 0)
        plot.axes.imshow(light.T, shades, vmin=0, vmax=15, extent=extent, interpolation="nearest")
        plot.axes.set_axis_off()
        plot.axes.autoscale(False)
        yield plot
