"""The figures of a finished batch, from which every kind of report is drawn."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import attrs
from openskill.models import PlackettLuce

from bkstealth.scenarios.lab.intervals import Estimate, paired_change, win_rate
from bkstealth.scenarios.lab.job import Fixture, Game, Job


@attrs.frozen
class Standing:
    """One contestant's record. `damage` is dealt per game.

    In a sweep, `change` is against the first fixture. In a tournament, `rating` is (mu, sigma).
    """

    name: str
    games: int
    wins: int
    losses: int
    draws: int
    forfeits: int
    damage: float
    win_rate: Estimate
    change: Estimate | None = None
    rating: tuple[float, float] | None = None


@attrs.frozen
class Result:
    """How one fixture went. `endings` counts its games by reason."""

    fixture: Fixture
    games: list[Game]
    standings: list[Standing]
    median_ticks: float
    endings: dict[str, int]


@attrs.frozen
class Summary:
    """`standings` covers all games, best first."""

    job: Job
    games: list[Game]
    results: list[Result]
    standings: list[Standing]

    @property
    def names(self) -> list[str]:
        """The contestants in the order in which they were entered."""
        return _contestants(self.games)


def summarise(job: Job, games: list[Game]) -> Summary:
    by_fixture = defaultdict(list)
    for game in games:
        by_fixture[game.fixture].append(game)
    results = []
    for index, fixture in enumerate(job.fixtures):
        played = by_fixture[index]
        standings = _standings(played)
        if job.kind == "sweep" and index > 0:
            standings = [_with_change(one, by_fixture[0], played) for one in standings]
        median_ticks = statistics.median(game.ticks for game in played)
        endings = dict(Counter(game.reason for game in played).most_common())
        results.append(Result(fixture, played, standings, median_ticks, endings))
    overall = sorted(_standings(games), key=lambda standing: -standing.win_rate.value)
    if job.kind == "tournament":
        ratings = _ratings(games)
        rated = [attrs.evolve(standing, rating=ratings[standing.name]) for standing in overall]
        overall = sorted(rated, key=lambda standing: -ratings[standing.name][0])
    return Summary(job, games, results, overall)


def _contestants(games: Iterable[Game]) -> list[str]:
    return list(dict.fromkeys(name for game in games for name in game.sides.values()))


def _standings(games: Sequence[Game]) -> list[Standing]:
    own: defaultdict[str, list[Game]] = defaultdict(list)
    for game in games:
        for name in game.sides.values():
            own[name].append(game)
    return [_standing(name, played) for name, played in own.items()]


def _standing(name: str, games: list[Game]) -> Standing:
    wins = sum(game.won_by == name for game in games)
    # With no rival, as in a heist, a game without a winner is lost.
    draws = sum(game.won_by is None and len(game.sides) > 1 for game in games)
    return Standing(
        name,
        len(games),
        wins,
        len(games) - wins - draws,
        draws,
        forfeits=sum(name in game.forfeited_by for game in games),
        damage=statistics.fmean(game.damage.get(name, 0.0) for game in games),
        win_rate=win_rate(wins, len(games)),
    )


def _with_change(standing: Standing, baseline: list[Game], games: list[Game]) -> Standing:
    pairs = [pair for pair in zip(baseline, games, strict=True) if pair[0].sides and pair[1].sides]
    if not pairs:
        return standing
    before, after = ([pair[run].won_by == standing.name for pair in pairs] for run in (0, 1))
    return attrs.evolve(standing, change=paired_change(before, after))


def _ratings(games: list[Game]) -> dict[str, tuple[float, float]]:
    # A bot's skill does not drift, so old games count as much as new ones.
    model = PlackettLuce(tau=0.0)
    ratings = {name: model.rating() for name in _contestants(games)}
    for game in games:
        names = list(game.sides.values())
        if len(names) > 1:
            ranks = [0.0 if name == game.won_by else 1.0 for name in names]
            rated = model.rate([[ratings[name]] for name in names], ranks=ranks)
            ratings.update(zip(names, (team[0] for team in rated), strict=True))
    return {name: (rating.mu, rating.sigma) for name, rating in ratings.items()}
