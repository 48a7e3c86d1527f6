"""`bkstealth replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(
    file: Annotated[Path, typer.Argument(help="A recording made with --record.")],
    verify: Annotated[
        bool, typer.Option("--verify", help="Simulate it again and compare, instead of watching.")
    ] = False,
    viewpoint: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Show only what this player knew.")
    ] = None,
) -> None:
    """Watch a recording, or check that it still plays out the same."""
    from bkstealth.server.recording.reader import Recording

    recording = Recording(file)
    name = None if viewpoint is None else recording.find(viewpoint)
    if recording.final_hash is None and not (verify and recording.damage):
        cause = recording.damage or "the recording was never closed."
        _note(f"{file}: {cause} It plays up to tick {recording.last_tick}.")
    if not verify:
        if not sys.stdout.isatty():
            raise InputError("Watching needs a terminal. To check the recording, add --verify.")
        from bkstealth.cli.commands.play import load_keymap
        from bkstealth.clients.terminal.launch import watch

        watch(recording, name, load_keymap(None))
        return

    from bkstealth.server.recording.verify import first_difference
    from bkstealth.server.recording.version import rules_version

    difference = first_difference(recording)
    if difference is None:
        print(printable(f"{file}: verified, {recording.last_tick} ticks."))
        return
    print(printable(f"{file}: differs at tick {difference.tick}: {difference.text}"))
    if (recorded_rules := recording.header.get("rules_version")) != rules_version():
        _note(
            f"It was recorded by release {recording.header.get('release')} with rules "
            f"{recorded_rules}, and these are rules {rules_version()}. It can still be watched."
        )
    raise typer.Exit(1)


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)
