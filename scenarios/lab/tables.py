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
from bkstealth.scenarios.lab.job import Game
from bkstealth.scenarios.lab.summary import Standing, Summary

_WIDEST_COLUMNS = 1000


@attrs.frozen
class Table:
    """The first `labels` columns hold names, and the rest figures."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    labels: int = 1
    notes: tuple[str, ...] = ()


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
        return [_standings(summary), _pairs(summary), *_teams(summary)]
    return [_standings(summary, _endings(summary)), *_teams(summary)]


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
        if table.notes:
            console.print()
        for note in table.notes:
            console.print(_text(note), style="dim")


def duration(ticks: float) -> str:
    return f"{ticks / TICKS_PER_SECOND:.1f} s"


def outcome(game: Game) -> str:
    role = "" if game.winner == game.won_by else f" as {game.winner}"
    return f"{game.won_by or 'Nobody'} won{role} after {duration(game.ticks)} ({game.reason})"


def _text(words: str) -> Text:
    return Text(printable(words))


def _standings(summary: Summary, *notes: str) -> Table:
    forfeits = any(standing.forfeits for standing in summary.standings)
    rated = summary.job.kind == "tournament"
    columns = ["Bot", *["Rating"] * rated, "Won", "Lost", "Drawn", *["Forfeits"] * forfeits]
    rows = []
    for one in summary.standings:
        rating = [f"{one.rating[0]:.1f} ± {one.rating[1]:.1f}"] if one.rating else []
        counts = [one.wins, one.losses, one.draws, *[one.forfeits] * forfeits]
        rows.append([one.name, *rating, *map(str, counts), *_rate(one), f"{one.damage:.1f}"])
    return Table("Standings", [*columns, "Win rate", "95% interval", "Damage"], rows, notes=notes)


def _pairs(summary: Summary) -> Table:
    names = [standing.name for standing in summary.standings]
    cells = {}
    for result in summary.results:
        for one in result.standings:
            for other in result.standings:
                if one is not other:
                    cells[one.name, other.name] = f"{one.wins}-{one.losses}-{one.draws}"
    rows = [[name, *(cells.get((name, other), "") for other in names)] for name in names]
    return Table("Head to head", ["", *names], rows, notes=("Won-lost-drawn, for the row's bot.",))


def _teams(summary: Summary) -> list[Table]:
    """Bots take turns on each team, so the standings would hide who is good in which role."""
    played = Counter(pair for game in summary.games for pair in game.sides.items())
    if all(side == name for side, name in played) or len(summary.games) == 1:
        return []
    won = Counter((game.winner, game.won_by) for game in summary.games)
    teams = sorted({side for side, _ in played})
    rows = [
        [name, *(f"{won[t, name]} of {played[t, name]}" if played[t, name] else "" for t in teams)]
        for name in (standing.name for standing in summary.standings)
    ]
    return [Table("Wins by team", ["Bot", *(f"Won as {team}" for team in teams)], rows)]


def _sweep(summary: Summary) -> Table:
    rows = []
    for result in summary.results:
        for number, one in enumerate(result.standings):
            label = "" if number else result.fixture.label
            record = f"{one.wins}-{one.losses}-{one.draws}"
            rows.append([label, one.name, record, *_rate(one), _change(one.change)])
    columns = [summary.job.varied, "Bot", "W-L-D", "Win rate", "Interval", "Change"]
    notes = (
        f"Change is in points against {summary.job.fixtures[0].label}, on the same seeds.",
        "Intervals are 95%, and * marks a change whose interval leaves out 0.",
    )
    return Table("Win rates", columns, rows, labels=2, notes=notes)


def _rate(standing: Standing) -> list[str]:
    rate = standing.win_rate
    return [f"{rate.value:.1%}", f"{100 * rate.low:.0f} to {rate.high:.0%}"]


def _change(change: Estimate | None) -> str:
    if change is None:
        return ""
    value, low, high = (100 * figure for figure in change)
    return f"{'* ' if low > 0 or high < 0 else ''}{value:+.1f} ({low:+.0f} to {high:+.0f})"


def _endings(summary: Summary) -> str:
    if len(summary.games) == 1:
        return f"{outcome(summary.games[0])}."
    result = summary.results[0]
    endings = ", ".join(f"{count} by {reason}" for reason, count in result.endings.items())
    return f"Ended: {endings}. Median length {duration(result.median_ticks)}."
