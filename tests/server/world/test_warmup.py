import subprocess
import sys
from pathlib import Path

# In a process of its own, since other tests would have loaded the kernels already.
PROGRAM = """
import gc, sys, numba
sys.path.insert(0, sys.argv[1])
from bkstealth.server.world.warmup import compile_engine
from simulation.simulator import simulate

def loaded():
    kernels = (k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher)
    return {(k.__name__, n) for k in kernels for n in range(len(k.overloads))}

compile_engine()
before = loaded()
for seed in range(3):
    simulate(seed, 400, sys.argv[2])
print(len(before), sorted(loaded() - before))
"""


def test_no_tick_of_random_play_waits_for_the_compiler(tmp_path):
    arguments = [sys.executable, "-P", "-c", PROGRAM, Path(__file__).parents[2], tmp_path]
    count, late = subprocess.check_output(arguments, text=True).strip().split(" ", 1)
    assert int(count) > 10
    assert late == "[]"
