"""The `bkstealth` command."""

import importlib
import pkgutil
import sys

import typer

from bkstealth.cli import commands
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable

EXIT_BAD_INPUT = 2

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


for module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{module.name}").register(app)


def main() -> None:
    try:
        app()
    except InputError as error:
        print("error:", *map(printable, str(error).splitlines()), file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
