"""The server under crowds of walking clients, each side on a core of its own.

    python bench/wire.py [--seconds 10] [WORKLOAD ...]

Prints one JSON line for each workload. Run it on an otherwise idle machine.
"""

import argparse
import json

import attrs
from choosing import parse_workloads

from bkstealth.scenarios.loadtest.run import LoadTest, arena_side_blocks, run_load_test

WORKLOADS = {
    "calm": LoadTest(clients=1000, inputs_per_second=2),
    "busy": LoadTest(clients=1000, inputs_per_second=20),
    "capacity": LoadTest(clients=2500, inputs_per_second=2),
    "json": LoadTest(clients=1000, inputs_per_second=2, text=True),
    "room": LoadTest(clients=300, inputs_per_second=2, side_blocks=24),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=10)
    options = parse_workloads(parser, WORKLOADS)
    for name in options.workloads:
        test = attrs.evolve(WORKLOADS[name], seconds=options.seconds, pin=True)
        arena = test.side_blocks or arena_side_blocks(test.clients)
        figures = attrs.asdict(run_load_test(test))
        print(json.dumps({"workload": name, "arena": arena, **figures}), flush=True)


if __name__ == "__main__":
    main()
