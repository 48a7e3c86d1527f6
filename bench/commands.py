"""Whole commands, start-up included, as a user runs them.

    python bench/commands.py [WORKLOAD ...]

Prints one JSON line for each workload. Run it on an otherwise idle machine.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from choosing import parse_workloads

BKSTEALTH = str(Path(sys.executable).with_name("bkstealth"))
CROWD_BOTS = ("assassin", "brawler", "archer", "wanderer") * 32
CROWD_SCENARIO = """
ticks = 3000
[world]
map = "generated:1:160"
time = "midnight"
[mode]
type = "free_for_all"
kills_to_win = 1000
[config]
life.respawn_ticks = 1
[kit]
weapon = "iron_sword"
hotbar = ["bow"]
armor = "iron"
"""


def run(*arguments: object) -> tuple[str, float, float]:
    """A command's output, its wall seconds, and the CPU seconds of it and its workers."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [BKSTEALTH, *map(str, arguments)]
    output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def match(*arguments: object) -> tuple[int, float, float]:
    output, wall, cpu = run("match", *arguments, "--json")
    return sum(game["ticks"] for game in json.loads(output)["games"]), wall, cpu


def duel() -> dict[str, object]:
    ticks, _, cpu = match("assassin", "brawler", "--games", 200, "--workers", 1)
    return {"ticks": ticks, "ticks_per_cpu_s": round(ticks / cpu)}


def crowd() -> dict[str, object]:
    """Start-up is taken off, by way of a game of one tick, since the peer's figure has none."""
    with tempfile.TemporaryDirectory() as folder:
        scenario, runs = Path(folder, "crowd.toml"), []
        for text in (CROWD_SCENARIO.replace("ticks = 3000", "ticks = 1"), CROWD_SCENARIO):
            scenario.write_text(text)
            runs.append(match(*CROWD_BOTS, "--scenario", scenario, "--workers", 1))
    (_, _, startup_cpu), (ticks, _, cpu) = runs
    return {
        "ticks": ticks,
        "startup_cpu_s": round(startup_cpu, 2),
        "agent_steps_per_cpu_s": round(len(CROWD_BOTS) * (ticks - 1) / (cpu - startup_cpu)),
    }


def workers() -> dict[str, object]:
    games = 1000
    one, two = (match("assassin", "brawler", "--games", games, "--workers", n)[1] for n in (1, 2))
    return {
        "games_per_s": [round(games / one, 1), round(games / two, 1)],
        "ratio": round(one / two, 2),
    }


def seconds_until_listening(**environment: str) -> float:
    started = time.perf_counter()
    with subprocess.Popen(
        [BKSTEALTH, "serve", "--port", "0", "--ephemeral", "--until-stdin-closes"],
        env=os.environ | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        next(line for line in server.stdout if "listening on" in line)
        seconds = time.perf_counter() - started
        server.communicate()
    return seconds


def startup() -> dict[str, object]:
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (seconds_until_listening(NUMBA_CACHE_DIR=cache) for _ in range(6))
    return {
        "help_s": round(statistics.median(run("--help")[1] for _ in range(5)), 3),
        "first_serve_s": round(first, 1),
        "serve_s": round(statistics.median(later), 2),
    }


WORKLOADS = {workload.__name__: workload for workload in (duel, crowd, workers, startup)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    chosen = parse_workloads(parser, WORKLOADS).workloads
    match("idle", "wanderer")  # So that no workload pays for the first compile.
    for name in chosen:
        print(json.dumps({"workload": name, **WORKLOADS[name]()}), flush=True)
