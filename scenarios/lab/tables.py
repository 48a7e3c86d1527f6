"""A batch's figures as rows of text, for the terminal and for the HTML report alike."""

from collections import Counter

import attrs
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from bkstealth.protocol.text import printable
from bkstealth.protocol.wire import TICKS_PER_SECOND
from bkstealth.scenarios.lab.intervals import Estimate
from bkstealth.scenarios.lab.summary import Result, Standing, Summary

_WIDEST_COLUMNS = 1000


@attrs.frozen
class Table:
    """The first `labels` columns hold names, and the rest figures."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    labels: int = 1
    note: str = ""


def subtitle(summary: Summary) -> str:
    job = summary.job
    seeds = f"seed {job.seeds[0]}"
    if len(job.seeds) > 1:
        seeds = f"seeds {job.seeds[0]} to {job.seeds[-1]}"
    games = "1 game" if len(summary.games) == 1 else f"{len(summary.games):,} games"
    return f"{job.fixtures[0].setup.title}, {games}, {seeds}"


def tables(summary: Summary) -> list[Table]:
    if summary.job.kind == "sweep":
        return [_sweep(summary)]
    if summary.job.kind == "tournament":
        return [_standings(summary, ""), _pairs(summary)]
    return [_standings(summary, _endings(summary.results[0]))]


def print_tables(summary: Summary) -> None:
    # Wider than any table, so that no figure is ever cut to fit.
    console = Console(width=_WIDEST_COLUMNS, highlight=False)
    console.print(_text(subtitle(summary)), style="bold")
    for table in tables(summary):
        drawn = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for number, column in enumerate(table.columns):
            drawn.add_column(_text(column), justify="left" if number < table.labels else "right")
        for row in table.rows:
            drawn.add_row(*map(_text, row))
        console.print()
        console.print(drawn)
        if table.note:
            console.print()
            console.print(_text(table.note), style="dim")


def duration(ticks: float) -> str:
    return f"{ticks / TICKS_PER_SECOND:.1f} s"


def _text(words: str) -> Text:
    return Text(printable(words))


def _standings(summary: Summary, note: str) -> Table:
    forfeits = any(standing.forfeits for standing in summary.standings)
    rated = summary.job.kind == "tournament"
    columns = ["Bot", *["Rating"] * rated, "Won", "Lost", "Drawn", *["Forfeits"] * forfeits]
    rows = []
    for one in summary.standings:
        rating = [f"{one.rating[0]:.1f} ± {one.rating[1]:.1f}"] if one.rating else []
        counts = [one.wins, one.losses, one.draws, *[one.forfeits] * forfeits]
        rows.append([one.name, *rating, *map(str, counts), *_rate(one), f"{one.damage:.1f}"])
    return Table("Standings", [*columns, "Win rate", "95% interval", "Damage"], rows, note=note)


def _pairs(summary: Summary) -> Table:
    names = [standing.name for standing in summary.standings]
    cells = {}
    for result in summary.results:
        for one in result.standings:
            for other in result.standings:
                if one is not other:
                    cells[one.name, other.name] = f"{one.wins}-{one.losses}-{one.draws}"
    rows = [[name, *(cells.get((name, other), "") for other in names)] for name in names]
    return Table("Head to head", ["", *names], rows, note="Won-lost-drawn, for the row's bot.")


def _sweep(summary: Summary) -> Table:
    rows = []
    for result in summary.results:
        for number, one in enumerate(result.standings):
            label = "" if number else result.fixture.label
            record = f"{one.wins}-{one.losses}-{one.draws}"
            rows.append([label, one.name, record, *_rate(one), _change(one.change)])
    columns = [summary.job.varied, "Bot", "W-L-D", "Win rate", "Interval", "Change"]
    note = (
        f"Change is in points against {summary.job.fixtures[0].label}, on the same seeds.\n"
        "Intervals are 95%, and * marks a change whose interval leaves out 0."
    )
    return Table("Win rates", columns, rows, labels=2, note=note)


def _rate(standing: Standing) -> list[str]:
    rate = standing.win_rate
    return [f"{rate.value:.1%}", f"{100 * rate.low:.0f} to {rate.high:.0%}"]


def _change(change: Estimate | None) -> str:
    if change is None:
        return ""
    value, low, high = (100 * figure for figure in change)
    return f"{'* ' if low > 0 or high < 0 else ''}{value:+.1f} ({low:+.0f} to {high:+.0f})"


def _endings(result: Result) -> str:
    endings = ", ".join(f"{count} by {reason}" for reason, count in result.endings.items())
    note = f"Ended: {endings}. Median length {duration(result.median_ticks)}."
    # Bots take turns on each team, so the standings would hide a team's own advantage.
    if any(side not in game.sides.values() for game in result.games for side in game.sides):
        wins = Counter(game.winner for game in result.games)
        teams = sorted({side for game in result.games for side in game.sides})
        note += f" Won as {', as '.join(f'{team}: {wins[team]}' for team in teams)}."
    return note
