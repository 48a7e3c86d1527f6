"""The HTML report: one file, with no script and nothing to fetch."""

import itertools
import statistics
from pathlib import Path

import jinja2
import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.terrain.light import darkening_at
from bkstealth.scenarios.lab import plots
from bkstealth.scenarios.lab.job import Game
from bkstealth.scenarios.lab.summary import Summary
from bkstealth.scenarios.lab.tables import duration, outcome, subtitle, tables
from bkstealth.server.world.setup import Setup

_COLOURS = ("#56b4e9", "#f2994a", "#3ecf9b", "#e07fb4", "#f0e442", "#a08cf5", "#f26d6d", "#d5dae5")
_FORFEITS_SHOWN = 5


def as_html(summary: Summary) -> str:
    job = summary.job
    colours = dict(zip(summary.names, itertools.cycle(_COLOURS)))
    tracked = [game for game in summary.games if game.tracks]
    heights = [sample[2] for game in tracked for _, track in game.tracks for sample in track]
    level = statistics.median(heights or [0.0])
    setups = {game.fixture: job.fixtures[game.fixture].setup for game in tracked}
    by_light = {setup.light: setup for setup in (job.fixtures[0].setup, *setups.values())}
    maps = {light: _light_map(setup, level) for light, setup in by_light.items()}
    headings = {
        "match": job.fixtures[0].label,
        "tournament": f"A tournament of {len(colours)} bots",
        "sweep": f"{' vs '.join(colours)}, by {job.varied}",
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    decided = sum(game.won_by is not None for game in summary.games)
    return environment.get_template("page.html.jinja").render(
        kind=job.kind,
        heading=headings[job.kind],
        subtitle=subtitle(summary),
        colours=colours,
        figures={
            "Games": f"{len(summary.games):,}",
            "With a winner": f"{decided / len(summary.games):.0%}",
            "Median length": duration(statistics.median(game.ticks for game in summary.games)),
            "Forfeits": f"{sum(len(game.forfeits) for game in summary.games):,}",
        },
        tables=tables(summary),
        rates=(plots.sweep if job.kind == "sweep" else plots.win_rates)(summary, colours),
        lengths=plots.lengths(summary, colours),
        deaths=plots.deaths(maps[job.fixtures[0].setup.light], summary.games, colours),
        games=[
            {
                "title": _title(summary, game),
                "names": game.sides.values(),
                "rerun": job.rerun(game.ticket),
                "paths": plots.paths(maps[setups[game.fixture].light], game, colours),
                "meters": plots.meters(game, setups[game.fixture].config, colours),
            }
            for game in tracked
        ],
        forfeits=_forfeits(summary),
    )


def _title(summary: Summary, game: Game) -> str:
    job = summary.job
    label = job.fixtures[game.fixture].label
    lead = {"match": "", "tournament": f"{label}. ", "sweep": f"{job.varied} = {label}. "}[job.kind]
    return f"{lead}Seed {game.seed}. {outcome(game)}"


def _forfeits(summary: Summary) -> list[dict[str, str]]:
    """The first forfeit of each bot."""
    first: dict[str, dict[str, str]] = {}
    for game in summary.games:
        for name, text in game.forfeits.items():
            if name not in first and len(first) < _FORFEITS_SHOWN:
                first[name] = {"name": name, "text": text, "rerun": summary.job.rerun(game.ticket)}
    return list(first.values())


def _light_map(setup: Setup, level: float) -> NDArray[np.floating]:
    """The light by [x, z] on the floor nearest to `level`, where the games were played."""
    terrain = setup.terrain
    spots = terrain.standable()
    # Farthest first, so that the nearest floor of each column is the one that stays.
    spots = spots[np.argsort(-np.abs(spots[:, 1] - level), kind="stable")]
    x, y, z = np.minimum(spots.astype(int), np.array(terrain.size) - 1).T
    packed = terrain.grid.light[x, y, z].astype(int)
    levels = np.maximum(packed // 16 - darkening_at(setup.day_tick), packed % 16)
    light = np.full((terrain.size[0], terrain.size[2]), np.nan)
    light[x, z] = levels if setup.light is None else setup.light
    return light
