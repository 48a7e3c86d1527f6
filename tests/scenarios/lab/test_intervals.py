"""The expected limits are those published in Newcombe's two 1998 papers in Statistics in Medicine
(17:857 for one proportion, and 17:2635, method 10, for paired ones)."""

import pytest

from bkstealth.scenarios.lab.intervals import paired_change, win_rate


@pytest.mark.parametrize(
    ("wins", "games", "low", "high"),
    [
        (81, 263, 0.2553, 0.3662),
        (15, 148, 0.0624, 0.1605),
        (0, 20, 0.0, 0.1611),
        (1, 29, 0.0061, 0.1718),
        (29, 29, 0.8830, 1.0),
    ],
)
def test_win_rates_have_wilsons_interval(wins, games, low, high):
    assert win_rate(wins, games) == pytest.approx((wins / games, low, high), abs=5e-5)


@pytest.mark.parametrize(
    ("both", "gained", "lost", "neither", "low", "high"),
    [
        (36, 12, 2, 0, 0.0569, 0.3404),
        (20, 12, 2, 16, 0.0562, 0.3292),
        (18, 12, 2, 18, 0.0562, 0.3290),
        (36, 14, 0, 0, 0.1528, 0.4167),
        (35, 14, 0, 1, 0.1461, 0.4175),
        (2, 97, 1, 0, 0.8721, 0.9854),
        (54, 0, 0, 0, -0.0664, 0.0664),
    ],
)
def test_paired_changes_have_newcombes_interval(both, gained, lost, neither, low, high):
    before = [True] * both + [False] * gained + [True] * lost + [False] * neither
    after = [True] * (both + gained) + [False] * (lost + neither)
    change = (gained - lost) / len(before)
    assert paired_change(before, after) == pytest.approx((change, low, high), abs=1e-4)
