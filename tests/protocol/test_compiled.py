import os
import subprocess
import sys

import pytest

CALLEE = """
from bkstealth.protocol.compiled import rule
@rule
def callee():
    return {value}
"""
CALLER = """
from bkstealth.protocol.compiled import kernel
from bkstealth.probe_callee import callee
@kernel
def caller():
    return callee()
"""
MAIN = """
import sys, bkstealth
bkstealth.__path__ = [*bkstealth.__path__, sys.argv[1]]
from bkstealth.probe_caller import caller
print(caller())
"""


def run_caller(folder, value, cache, first=""):
    (folder / "probe_callee.py").write_text(CALLEE.format(value=value))
    (folder / "probe_caller.py").write_text(CALLER)
    return subprocess.run(
        [sys.executable, "-B", "-c", first + MAIN, str(folder)],
        env={**os.environ, "NUMBA_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
        check=True,
    )


def test_a_kernel_is_cached_until_a_rule_in_another_file_changes(tmp_path):
    runs = [run_caller(tmp_path, value, tmp_path / "cache") for value in (11, 11, 52)]
    assert [run.stdout.strip() for run in runs] == ["11", "11", "52"]
    assert ["compiling" in run.stderr for run in runs] == [True, False, True]


def test_it_runs_without_a_place_for_the_cache(tmp_path):
    (tmp_path / "file").touch()
    run = run_caller(tmp_path, 7, tmp_path / "file" / "cache")
    assert run.stdout.strip() == "7"
    assert "NUMBA_CACHE_DIR" in run.stderr


def test_it_runs_when_the_cache_cannot_grow(tmp_path):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    run = run_caller(tmp_path, 7, tmp_path / "cache", first=no_room)
    assert run.stdout.strip() == "7"
    assert "NUMBA_CACHE_DIR" in run.stderr


@pytest.mark.parametrize(("pattern", "kept_bytes"), [("*.nbc", 0), ("*.nbi", 40)])
def test_a_cache_that_a_power_cut_truncated_is_made_again(tmp_path, pattern, kept_bytes):
    run_caller(tmp_path, 7, tmp_path / "cache")
    for file in (tmp_path / "cache").rglob(pattern):
        os.truncate(file, kept_bytes)
    runs = [run_caller(tmp_path, 7, tmp_path / "cache") for _ in range(2)]
    assert [run.stdout.strip() for run in runs] == ["7", "7"]
    assert ["compiling" in run.stderr for run in runs] == [True, False]
