"""Runs a job to the end: here or on a cluster, from the start or from where it was stopped."""

import gc
import os
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from bkstealth.scenarios.lab.cluster import play_on_cluster
from bkstealth.scenarios.lab.job import Game, Job, Ticket
from bkstealth.scenarios.lab.journal import Journal
from bkstealth.scenarios.lab.workers import Workers, warm_up


def run_batch(
    job: Job,
    journal: Journal,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    on_game: Callable[[Game], None] = lambda game: None,
) -> list[Game]:
    """All games in the job's order. `on_game` gets each new one as it finishes."""
    games = {game.ticket: game for game in journal.games()}
    left = [ticket for ticket in job.tickets() if ticket not in games]
    if left:
        source = play_on_cluster(job, left, cluster) if cluster else _play_here(job, left, workers)
        with closing(source):
            for game in source:
                journal.add(game)
                games[game.ticket] = game
                on_game(game)
    return [games[ticket] for ticket in job.tickets()]


def _play_here(
    job: Job, tickets: Sequence[Ticket], count: int | None
) -> Generator[Game, None, None]:
    # Compiled once, here: forked children start with it loaded, and spawned ones find it cached.
    warm_up()
    if sys.platform == "linux":
        method, cores = "fork", len(os.sched_getaffinity(0))
    else:
        method, cores = "spawn", os.cpu_count() or 1
    # The children's collectors would otherwise walk, and so copy, all that they inherit.
    gc.freeze()
    try:
        with closing(Workers(job, count or cores, method)) as workers:
            yield from workers.play(tickets)
    finally:
        gc.unfreeze()
