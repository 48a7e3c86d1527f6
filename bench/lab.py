"""The match lab's large inputs: long or wide recordings, 10,000-game reports and hopeless paths.

    python bench/lab.py [WORKLOAD ...]

Prints one JSON line for each workload. Times are CPU seconds, or milliseconds where named.
"""

import argparse
import io
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import attrs
from choosing import parse_workloads
from commands import CROWD_BOTS, CROWD_SCENARIO, match, run

from bkstealth.clients.terminal.replay import ReplaySource
from bkstealth.protocol.terrain.routes import plan_route
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.scenarios.lab.batch import run_batch
from bkstealth.scenarios.lab.exports import as_csv, as_json
from bkstealth.scenarios.lab.journal import Journal
from bkstealth.scenarios.lab.page import as_html
from bkstealth.scenarios.lab.plans import Request, plan_tournament
from bkstealth.scenarios.lab.summary import summarise
from bkstealth.scenarios.lab.tables import print_tables
from bkstealth.server.recording.reader import Recording

HOUR_TICKS = 72_000
HOUR_BOTS = CROWD_BOTS[:16]
BIG_MAP_SCENARIO = """
ticks = 2400
player = [{ name = "a", pos = [100.5, 61, 100.5] }, { name = "b", pos = [120.5, 61, 100.5] }]
[world]
size = [512, 128, 512]
fill = [{ block = "stone", from = [0, 0, 0], to = [511, 60, 511] }]
"""
SEEKS = 40
REPORT_BOTS = ("assassin", "brawler", "archer", "squad", "sentry")
REPORT_GAMES_A_PAIR = 1000
PLAYED_GAMES_A_PAIR = 10


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def recorded_seeks(scenario_text: str, bots: tuple[str, ...]) -> dict[str, object]:
    """The seeks are the terminal's own, less the drawing."""
    with tempfile.TemporaryDirectory() as folder:
        scenario, path = Path(folder, "game.toml"), Path(folder, "game.rec")
        scenario.write_text(scenario_text)
        ticks, _, _ = match(*bots, "--scenario", scenario, "--record", path)
        figures: dict[str, object] = {"ticks": ticks, "mb": round(path.stat().st_size / 1e6, 1)}
        figures["open_ms"] = round(1000 * cpu_seconds(partial(Recording, path)))
        for label, viewer in (("truth", None), ("player", bots[0])):
            source = ReplaySource(Recording(path), viewer)
            source.start(lambda message: None)
            seeks_ms = [
                1000 * cpu_seconds(partial(source.skip, goal - source.progress.done))
                for goal in random.Random(0).sample(range(ticks), SEEKS)
            ]
            figures[f"{label}_seek_ms"] = {
                "median": round(statistics.median(seeks_ms), 1),
                "most": round(max(seeks_ms), 1),
            }
        return figures | {"verify_s": round(run("replay", path, "--verify")[2], 1)}


def replay() -> dict[str, object]:
    """Sixteen bots fight for an hour."""
    hour = CROWD_SCENARIO.replace("ticks = 3000", f"ticks = {HOUR_TICKS}")
    return recorded_seeks(hour, HOUR_BOTS)


def big_map_replay() -> dict[str, object]:
    return recorded_seeks(BIG_MAP_SCENARIO, ("wanderer", "idle"))


def report() -> dict[str, object]:
    """A tournament's 100 real games, repeated under further seeds until there are 10,000."""
    job = plan_tournament(Request(REPORT_BOTS, games=PLAYED_GAMES_A_PAIR))
    journal = Journal(job)
    played = run_batch(job, journal)
    journal.discard()
    job = attrs.evolve(job, seeds=range(REPORT_GAMES_A_PAIR))
    games = played + [
        attrs.evolve(game, seed=game.seed + offset, tracks=[])
        for offset in job.seeds[PLAYED_GAMES_A_PAIR::PLAYED_GAMES_A_PAIR]
        for game in played
    ]
    summary = summarise(job, games)
    with redirect_stdout(io.StringIO()):
        seconds = {
            "summary_s": cpu_seconds(partial(summarise, job, games)),
            "table_s": cpu_seconds(partial(print_tables, summary)),
            "json_s": cpu_seconds(partial(as_json, summary)),
            "csv_s": cpu_seconds(partial(as_csv, summary)),
            "html_s": cpu_seconds(partial(as_html, summary)),
        }
    figures = {name: round(value, 2) for name, value in seconds.items()}
    return {"games": len(games), **figures, "html_kb": len(as_html(summary)) // 1000}


def unreachable() -> dict[str, object]:
    """A bot's search for a goal that is walled in, on a wide plain."""
    terrain = Terrain((512, 8, 512))
    terrain.fill("stone", (0, 0, 0), (511, 0, 511))
    terrain.fill("stone", (300, 1, 300), (310, 5, 310))
    terrain.fill("air", (301, 1, 301), (309, 4, 309))
    search = partial(plan_route, terrain, (250.5, 1, 250.5), (305.5, 1, 305.5))
    search()
    return {"search_ms": round(1000 * cpu_seconds(search), 1)}


WORKLOADS = {
    workload.__name__: workload for workload in (replay, big_map_replay, report, unreachable)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in parse_workloads(parser, WORKLOADS).workloads:
        print(json.dumps({"workload": name, **WORKLOADS[name]()}), flush=True)
