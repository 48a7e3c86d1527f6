"""A batch's results for other programs: JSON and CSV."""

import csv
import io
from typing import Any

import attrs
import orjson

from bkstealth.protocol.text import printable
from bkstealth.scenarios.lab.job import Game, Job
from bkstealth.scenarios.lab.summary import Standing, Summary


def as_json(summary: Summary) -> str:
    job = summary.job
    document = {
        "games": [
            _row(job, game) | {"sides": game.sides, "forfeits": game.forfeits}
            for game in summary.games
        ],
        "kind": job.kind,
        "scenario": job.fixtures[0].setup.title,
        "varied": job.varied or None,
        "standings": list(map(_standing, summary.standings)),
        "fixtures": [
            {
                "label": result.fixture.label,
                "value": result.fixture.value,
                "rerun": result.fixture.rerun,
                "median_ticks": result.median_ticks,
                "endings": result.endings,
                "standings": list(map(_standing, result.standings)),
            }
            for result in summary.results
        ],
    }
    return orjson.dumps(document, option=orjson.OPT_INDENT_2).decode()


def as_csv(summary: Summary) -> str:
    """One row a game."""
    job = summary.job
    rows = [
        _row(job, game)
        | {"value": job.fixtures[game.fixture].value, "forfeits": " ".join(game.forfeits)}
        for game in summary.games
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue()


def _row(job: Job, game: Game) -> dict[str, Any]:
    return {
        "seed": game.seed,
        "winner": game.winner,
        "ticks": game.ticks,
        "hash": game.hash,
        "reason": game.reason,
        "won_by": game.won_by,
        "fixture": job.fixtures[game.fixture].label,
    }


def _standing(standing: Standing) -> dict[str, Any]:
    fields = attrs.asdict(standing, recurse=False)
    change, rating = standing.change, standing.rating
    return fields | {
        "win_rate": standing.win_rate.value,
        "interval": standing.win_rate[1:],
        "change": change and {"value": change.value, "interval": change[1:]},
        "rating": rating and {"mu": rating[0], "sigma": rating[1]},
    }


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
