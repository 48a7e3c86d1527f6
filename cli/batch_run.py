"""Runs a batch for a command: progress and forfeits to standard error, results to the output."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import typer
from rich import progress
from rich.console import Console

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable
from bkstealth.scenarios.lab.batch import run_batch
from bkstealth.scenarios.lab.exports import as_csv, as_json
from bkstealth.scenarios.lab.job import Game, Job
from bkstealth.scenarios.lab.journal import Journal
from bkstealth.scenarios.lab.summary import summarise
from bkstealth.scenarios.lab.tables import print_tables

EXIT_INTERRUPTED = 130
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 5.0
_MOST_TRACEBACKS = 10


def run_and_report(
    job: Job,
    workers: int | None,
    cluster: str | None,
    json: bool,
    csv: Path | None,
    html: Path | None,
) -> None:
    if cluster and (workers or job.record):
        raise InputError("--cluster goes with neither --workers nor --record.")
    outputs = [path.resolve() for path in (csv, html, job.record) if path]
    if len(set(outputs)) < len(outputs):
        raise InputError("--csv, --html and --record each need a file of their own.")
    if csv:
        _make_way(csv, ".csv", b"seed,winner,")
    if html:
        _make_way(html, ".html", b"<!doctype html>")
    journal = Journal(job)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    total = len(job.tickets())
    try:
        with _progress(job, len(journal.games()), total) as on_game:
            games = run_batch(job, journal, workers=workers, cluster=cluster, on_game=on_game)
    except KeyboardInterrupt:
        kept = f"{len(journal.games())} of {total} games are kept"
        print(f"Stopped. {kept}: run the same command to go on.", file=sys.stderr)
        raise typer.Exit(EXIT_INTERRUPTED) from None

    summary = summarise(job, games)
    if json:
        print(as_json(summary))
    else:
        print_tables(summary)
    if csv:
        with _writing(csv):
            csv.write_text(as_csv(summary), encoding="utf-8", newline="")
    if html:
        from bkstealth.scenarios.lab.page import as_html

        with _writing(html):
            html.write_text(as_html(summary), encoding="utf-8")
    if failures := sum(game.failure is not None for game in games):
        print(f"{failures} games broke down, and are left out of the figures.", file=sys.stderr)
        raise typer.Exit(1)
    journal.discard()


def _make_way(path: Path, suffix: str, opening: bytes) -> None:
    """Refuse before any game is played. `--csv mine.py`, taken for a switch, must not erase it."""
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{path}: cannot write a report there.")
        if path.suffix.lower() != suffix and path.is_file():
            with path.open("rb") as file:
                if file.read(len(opening)) not in (b"", opening):
                    raise InputError(
                        f"{path}: this exists and is not a report. "
                        f"--{suffix[1:]} takes the file to write, such as games{suffix}."
                    )


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write a report there ({error.strerror}).") from None


@contextmanager
def _progress(job: Job, kept: int, total: int) -> Iterator[Callable[[Game], None]]:
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    # No thread draws it and no stream is redirected, since workers are forked from here.
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("games"),
        progress.TimeRemainingColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    )
    task = bar.add_task("", total=total, completed=kept)
    pause = _REDRAW_SECONDS if console.is_terminal else _LOG_SECONDS
    done, drawn_at = kept, time.monotonic()
    told: set[tuple[str, str]] = set()

    def on_game(game: Game) -> None:
        nonlocal done, drawn_at
        done += 1
        troubles = dict(game.forfeits) | ({"": game.failure} if game.failure else {})
        for name, text in troubles.items():
            # A bot that fails in one game tends to fail in all of them.
            kind = name, text.strip().rpartition("\n")[2].partition(":")[0] if "\n" in text else ""
            if kind not in told and sum(who == name for who, _ in told) < _MOST_TRACEBACKS:
                told.add(kind)
                lines = [*text.splitlines(), f"To see it again: {job.rerun(game.ticket)}"]
                console.print("\n".join(map(printable, lines)))
        bar.update(task, completed=done)
        if time.monotonic() - drawn_at >= pause or (done == total > 1):
            drawn_at = time.monotonic()
            if console.is_terminal:
                bar.refresh()
            else:
                console.print(f"{done}/{total} games")

    if kept:
        console.print(f"Resuming: {kept} of {total} games are already played.")
    with bar if console.is_terminal else nullcontext():
        yield on_game
