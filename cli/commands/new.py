"""`bkstealth new`: write a starter bot or scenario."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from bkstealth.protocol.text import printable

_NEXT_STEPS = {
    "bot": ["match {} brawler --games 20", "bot {} --connect ws://127.0.0.1:8765"],
    "scenario": ["test {}", "play {}"],
}


def register(app: typer.Typer) -> None:
    app.command()(new)


def new(
    what: Annotated[str, typer.Argument(metavar="bot|scenario", help="What to write.")],
    file: Annotated[
        Path | None, typer.Argument(help="Where; by default my_bot.py or my_scenario.toml.")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start from a copy of this built-in.")
    ] = None,
) -> None:
    """Write a starter bot or scenario that runs as it is."""
    from bkstealth.scenarios.starters.writing import choose_file, write_starter

    kind, path = choose_file(what, file)
    write_starter(kind, path, like)
    shown = printable(str(path))
    print(shown, flush=True)
    print("Try:", file=sys.stderr)
    for step in _NEXT_STEPS[kind]:
        print("  bkstealth", step.format(shlex.quote(shown)), file=sys.stderr)
