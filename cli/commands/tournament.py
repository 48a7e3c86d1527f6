"""`bkstealth tournament`."""

from typing import Annotated

import typer

from bkstealth.cli import batch_options as options
from bkstealth.cli.batch_start import starting_up


def register(app: typer.Typer) -> None:
    app.command()(tournament)


def tournament(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT]...", help="Names or .py files; by default the built-ins."),
    ] = None,
    scenario: options.Scenario = None,
    seed: options.Seed = None,
    games: Annotated[int, typer.Option(metavar="N", min=1, help="Games for each pair.")] = 20,
    config: options.Config = None,
    settings: options.Settings = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
    csv: options.Csv = None,
    html: options.Html = None,
) -> None:
    """Play every pair of bots, and rate them."""
    with starting_up():
        from bkstealth.cli.batch_run import run_and_report
        from bkstealth.scenarios.lab.plans import Request, plan_tournament

        request = Request(tuple(bots or ()), scenario, seed, games, config, tuple(settings or ()))
        job = plan_tournament(request)
    run_and_report(job, workers, cluster, json, csv, html)
