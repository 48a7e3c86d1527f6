"""The `bkstealth` command."""

import importlib
import os
import sys
from typing import NoReturn

import typer

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable

EXIT_BAD_INPUT = 2
EXIT_READER_LEFT = 141  # What a shell reports of any program that SIGPIPE ends.
_STDOUT = 1
# In the order that --help lists them.
COMMANDS = "play serve bot new match tournament sweep replay test explain map loadtest config"

app = typer.Typer(
    help="A server emulator of the Minecraft mods BK's Stealth and Cloak and Dagger.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    pass


for name in COMMANDS.split():
    importlib.import_module(f"bkstealth.cli.commands.{name}").register(app)


def main() -> None:
    try:
        try:
            app()
        finally:
            # Left to Python's exit, a failure to write would print an internal error.
            print(end="", flush=True)
    except InputError as error:
        _refuse(str(error))
    except SystemExit as stop:
        # Typer and Rich answer a closed pipe with 1, which here means that a check failed.
        if isinstance(stop.__context__, BrokenPipeError):
            sys.exit(EXIT_READER_LEFT)
        raise
    except OSError as error:
        # What is still buffered would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), _STDOUT)
        if isinstance(error, BrokenPipeError):
            sys.exit(EXIT_READER_LEFT)
        cause = error.strerror or error
        _refuse(f"{error.filename}: {cause}." if error.filename else f"{cause}.")


def _refuse(message: str) -> NoReturn:
    print("error:", *map(printable, message.splitlines()), file=sys.stderr)
    sys.exit(EXIT_BAD_INPUT)
