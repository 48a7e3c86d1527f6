"""`bkstealth match`."""

from pathlib import Path
from typing import Annotated

import typer

from bkstealth.cli import batch_options as options
from bkstealth.cli.batch_start import starting_up


def register(app: typer.Typer) -> None:
    app.command()(match)


def match(
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT...", help="Built-in bots' names, or .py files.")
    ],
    scenario: options.Scenario = None,
    seed: options.Seed = None,
    games: Annotated[
        int, typer.Option(metavar="N", min=1, help="Games to play. Sides swap between them.")
    ] = 1,
    config: options.Config = None,
    settings: options.Settings = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Record the first game here, and others as FILE-SEED."),
    ] = None,
    json: options.Json = False,
    csv: options.Csv = None,
    html: options.Html = None,
) -> None:
    """Play bots against each other, headless."""
    with starting_up():
        from bkstealth.cli.batch_run import run_and_report
        from bkstealth.scenarios.lab.plans import Request, plan_match

        request = Request(tuple(bots), scenario, seed, games, config, tuple(settings or ()))
        job = plan_match(request, record)
    run_and_report(job, workers, cluster, json, csv, html)
