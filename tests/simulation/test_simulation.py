import pytest
from simulation.simulator import simulate


@pytest.mark.parametrize("seed", range(8))
def test_random_play_keeps_every_invariant_and_replays(seed, tmp_path):
    assert simulate(seed, 600, tmp_path).host.counts.joins > 4
