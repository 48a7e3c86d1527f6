import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bkstealth.cli.main import app
from bkstealth.scenarios.load import load_scenario
from bkstealth.scenarios.testing.run import run_scenario

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = re.findall(r"\$ bkstealth (.*)\n([^$`]*)", (DOCS / "explain.md").read_text("utf-8"))


@pytest.mark.parametrize(("command", "output"), EXAMPLES, ids=[pair[0] for pair in EXAMPLES])
def test_explain_prints_what_its_page_shows(command, output):
    assert CliRunner().invoke(app, command.split()).stdout == output


def test_the_first_scenario_in_the_manual_passes(tmp_path):
    text = re.search(r"```toml\n(.*?)```", (DOCS / "scenarios.md").read_text("utf-8"), re.S)[1]
    (tmp_path / "opener.toml").write_text(text)
    outcome = run_scenario(load_scenario(tmp_path / "opener.toml"))
    assert (outcome.expectations, outcome.failures) == (1, [])
