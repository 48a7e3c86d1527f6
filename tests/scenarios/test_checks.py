from pathlib import Path

import pytest

from bkstealth.scenarios.load import load_scenario
from bkstealth.scenarios.testing.run import run_scenario
from bkstealth.scenarios.testing.suite import CHECKS_FOLDER, collect

CHECKS = [str(Path(path).relative_to(CHECKS_FOLDER)) for path in collect([str(CHECKS_FOLDER)])]


@pytest.mark.parametrize("check", CHECKS)
def test_shipped_check(check):
    outcome = run_scenario(load_scenario(CHECKS_FOLDER / check))
    assert outcome.expectations
    assert not outcome.failures, "\n".join(outcome.failures)
    assert not outcome.notes
