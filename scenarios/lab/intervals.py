"""95% confidence intervals for win rates."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def win_rate(wins: int, games: int) -> Estimate:
    """Wilson's score interval, which stays honest near 0 and 1 and for few games."""
    spread = _Z * math.sqrt(wins * (games - wins) / games + _Z**2 / 4)
    low, high = ((wins + _Z**2 / 2 + side * spread) / (games + _Z**2) for side in (-1, 1))
    return Estimate(wins / games, low if wins else 0.0, high if wins < games else 1.0)


def paired_change(before: Sequence[bool], after: Sequence[bool]) -> Estimate:
    """The change in win rate between two runs on the same seeds, by Newcombe's method 10."""
    games, won_before, won_after = len(before), sum(before), sum(after)
    old, new = win_rate(won_before, games), win_rate(won_after, games)
    both = sum(a and b for a, b in zip(before, after, strict=True))
    agreement: float = both * games - won_before * won_after
    if agreement > 0:
        agreement = max(agreement - games / 2, 0)
    margins = won_before * (games - won_before) * won_after * (games - won_after)
    correlation = agreement / math.sqrt(margins) if margins else 0.0

    def reach(one: float, other: float) -> float:
        return math.sqrt(one**2 - 2 * correlation * one * other + other**2)

    change = new.value - old.value
    return Estimate(
        change,
        change - reach(new.value - new.low, old.high - old.value),
        change + reach(new.high - new.value, old.value - old.low),
    )
