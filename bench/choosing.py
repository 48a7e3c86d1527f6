"""The argument that picks which of a benchmark's workloads to run."""

import argparse
from collections.abc import Collection


def parse_workloads(parser: argparse.ArgumentParser, known: Collection[str]) -> argparse.Namespace:
    """Parse the command line. Its `workloads` are the ones named, or else all of them."""
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(known))
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(known):
        parser.error(f"no workload is called {unknown.pop()}")
    options.workloads = options.workloads or list(known)
    return options
