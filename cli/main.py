"""The `bkstealth` command."""

import importlib
import sys

import typer

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable

EXIT_BAD_INPUT = 2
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
        app()
    except InputError as error:
        print("error:", *map(printable, str(error).splitlines()), file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
