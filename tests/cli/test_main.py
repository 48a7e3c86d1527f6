import os
import subprocess
import sys
from pathlib import Path

import pytest

# One for each way of printing: Typer, Rich and `print`.
COMMANDS = ["config dump", "match idle brawler", "map warehouse --json"]


def run(command, stdout):
    program = [sys.executable, "-P", "-c", "from bkstealth.cli.main import main; main()"]
    result = subprocess.run(
        [*program, *command.split()],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
        timeout=120,
    )
    return result.returncode, result.stderr


@pytest.fixture(autouse=True)
def own_batches(tmp_path, monkeypatch):
    monkeypatch.setenv("BKSTEALTH_BATCHES", str(tmp_path))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_reader_that_leaves_is_neither_an_error_nor_a_failed_check(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        status, notes = run(command, pipe)
    assert (status, "Error" in notes) == (141, False)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("command", COMMANDS)
def test_output_to_a_full_disk_is_one_message(command):
    with Path("/dev/full").open("wb") as full:
        status, notes = run(command, full)
    assert (status, notes.splitlines()[-1]) == (2, "error: No space left on device.")
    assert "Traceback" not in notes
