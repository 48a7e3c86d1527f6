"""The options that `match`, `tournament` and `sweep` share."""

from pathlib import Path
from typing import Annotated

import typer

MAX_WORKERS = 256

Scenario = Annotated[
    str | None,
    typer.Option(
        "--scenario",
        metavar="NAME|FILE",
        help="A scenario or a map. By default duel, or free_for_all for three or more bots.",
    ),
]
Seed = Annotated[
    int | None,
    typer.Option(
        "--seed", metavar="N", help="The first game's seed; by default the scenario's. Each adds 1."
    ),
]
Config = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A config file.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Set a config key or world.light. Repeatable."),
]
Workers = Annotated[
    int | None,
    typer.Option(
        "--workers", metavar="N", min=1, max=MAX_WORKERS, help="Processes; by default one a core."
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Csv = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write a row a game.")]
Html = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Write a report with plots.")
]
