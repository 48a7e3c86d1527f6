"""`bkstealth sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from bkstealth.cli import batch_options as options
from bkstealth.cli.batch_start import starting_up


def register(app: typer.Typer) -> None:
    app.command()(sweep)


def sweep(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT]...", help="Names or .py files; by default assassin brawler."),
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=FROM:TO:STEP",
            help="A config key or world.light, and its values; or KEY=A,B,C. Repeat for a grid.",
        ),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Compare this config with --config, or the defaults."),
    ] = None,
    scenario: options.Scenario = None,
    seed: options.Seed = None,
    games: Annotated[int, typer.Option(metavar="N", min=1, help="Games for each value.")] = 50,
    config: options.Config = None,
    settings: options.Settings = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
    csv: options.Csv = None,
    html: options.Html = None,
) -> None:
    """Measure what a config change does, on the same seeds."""
    with starting_up():
        from bkstealth.cli.batch_run import run_and_report
        from bkstealth.scenarios.lab.plans import Request, plan_sweep

        request = Request(tuple(bots or ()), scenario, seed, games, config, tuple(settings or ()))
        job = plan_sweep(request, vary or (), against)
    run_and_report(job, workers, cluster, json, csv, html)
