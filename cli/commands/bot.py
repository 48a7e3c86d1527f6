"""`bkstealth bot`: run a bot against a live server."""

import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from bkstealth.protocol import limits
from bkstealth.protocol.text import check_name, printable

EXIT_BOT_FAILED = 1


def register(app: typer.Typer) -> None:
    app.command()(bot)


def bot(
    bot: Annotated[str, typer.Argument(help="A built-in bot's name, or a .py file.")],
    connect: Annotated[
        str, typer.Option(metavar="URL", help="The server.")
    ] = "ws://127.0.0.1:8765",
    name: Annotated[
        str | None, typer.Option(help="The player's name; by default the bot's, numbered if taken.")
    ] = None,
    count: Annotated[
        int, typer.Option(min=1, max=limits.MAX_PLAYERS, help="Copies: NAME, NAME_2 and so on.")
    ] = 1,
    team: Annotated[str | None, typer.Option(help="The team to join.")] = None,
    seed: Annotated[int, typer.Option(help="Seeds bot.random, with the name.")] = 0,
    password: Annotated[
        str | None, typer.Option(envvar="BKSTEALTH_PASSWORD", help="The server's password.")
    ] = None,
    operator_token: Annotated[
        str | None, typer.Option(envvar="BKSTEALTH_OPERATOR_TOKEN", help="For operator commands.")
    ] = None,
    ca_file: Annotated[Path | None, typer.Option(help="A certificate to trust for wss://.")] = None,
) -> None:
    """Run a bot against a live or lockstep server, until it returns or you press Ctrl-C."""
    import asyncio

    from bkstealth.clients.programs import load_bot
    from bkstealth.scenarios.lab.seating import numbered_names

    program = load_bot(bot)
    names = numbered_names(program.name if name is None else check_name(name))

    from bkstealth.clients.connection import Connection, ConnectionFailed
    from bkstealth.clients.live import BotFailed, run_bots
    from bkstealth.clients.renaming import RenamingConnection

    failures: list[Exception] = []

    def joined(connection: Connection) -> None:
        print(f"{printable(connection.welcome['name'])} joined.", file=sys.stderr, flush=True)

    def ended(name: str, error: Exception | None) -> None:
        if error is None:
            print(f"{name} finished.", file=sys.stderr, flush=True)
        elif isinstance(error, ConnectionFailed) and error.code == "shutdown":
            print(f"{name} left: {error}", file=sys.stderr, flush=True)
        else:
            failures.append(error)
            if isinstance(error, BotFailed):
                print(f"{name} failed.\n{error}", file=sys.stderr, flush=True)
            elif count > 1:
                print(f"{name} left: {error}", file=sys.stderr, flush=True)

    options: dict[str, Any] = {
        "password": password,
        "operator_token": operator_token,
        "team": team,
        "ca_file": ca_file,
    }
    connections = [
        Connection(connect, next(names), **options)
        if name
        else RenamingConnection(connect, names, **options)
        for _ in range(count)
    ]
    # Otherwise the server would see a drop, and keep the names for a resume that never comes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        asyncio.run(run_bots(program, connections, seed, joined, ended))
    except KeyboardInterrupt:
        return
    for failure in failures:
        if not isinstance(failure, BotFailed):
            raise failure
    if failures:
        raise typer.Exit(EXIT_BOT_FAILED)
