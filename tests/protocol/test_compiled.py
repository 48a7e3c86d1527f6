import os
import subprocess
import sys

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


def run_caller(folder, value, cache):
    (folder / "probe_callee.py").write_text(CALLEE.format(value=value))
    (folder / "probe_caller.py").write_text(CALLER)
    return subprocess.run(
        [sys.executable, "-B", "-c", MAIN, str(folder)],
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
