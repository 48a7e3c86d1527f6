"""`bkstealth play`: the terminal client."""

import contextlib
import functools
import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import check_name

if TYPE_CHECKING:
    from bkstealth.clients.terminal.keys import Keymap


def register(app: typer.Typer) -> None:
    app.command()(play)


def play(
    scenario: Annotated[
        str | None,
        Argument(metavar="[SCENARIO]", help="A scenario or map to play, instead of the menu."),
    ] = None,
    connect: Annotated[
        str | None, Option(metavar="URL", help="Join this server instead of starting one.")
    ] = None,
    name: Annotated[str | None, Option(help="Your name, or the scenario's player to be.")] = None,
    team: Annotated[str | None, Option(help="The team to join, with --connect.")] = None,
    spectate: Annotated[bool, Option("--spectate", help="Watch everyone. Operators only.")] = False,
    password: Annotated[
        str | None, Option(envvar="BKSTEALTH_PASSWORD", help="The server's password.")
    ] = None,
    operator_token: Annotated[
        str | None, Option(envvar="BKSTEALTH_OPERATOR_TOKEN", help="For operator commands.")
    ] = None,
    ca_file: Annotated[Path | None, Option(help="A certificate to trust for wss://.")] = None,
    host: Annotated[
        str | None, Option(help="Where your own server listens: 0.0.0.0 lets other machines in.")
    ] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="Your own server's port.")] = None,
    seed: Annotated[int | None, Option(help="Replaces the scenario's seed.")] = None,
    config: Annotated[Path | None, Option(help="A config file for your own server.")] = None,
    record: Annotated[Path | None, Option(help="Record the SCENARIO to this file.")] = None,
    keys: Annotated[Path | None, Option(help="A file of key bindings.")] = None,
    print_keys: Annotated[
        bool, Option("--print-keys", help="Print the key bindings as such a file, and stop.")
    ] = False,
    mute: Annotated[bool, Option("--mute", help="Start with the sound off.")] = False,
) -> None:
    """Play in the terminal: alone, against bots, or on someone's server."""
    keymap = load_keymap(keys)
    if print_keys:
        print(f"# Change what you like, and save this as {_users_keys_file()}\n{keymap.to_toml()}")
        return
    served = {"--seed": seed, "--config": config, "--record": record}
    own_server = {"SCENARIO": scenario, "--host": host, "--port": port, **served}
    given = [option for option, value in own_server.items() if value is not None]
    if connect is not None and given:
        raise InputError(f"{given[0]} is for a server of your own, so it can't go with --connect.")
    if record is not None and scenario is None:
        raise InputError("--record needs a SCENARIO, such as: bkstealth play duel --record FILE")
    if team is not None and scenario is not None:
        raise InputError("--team goes with --connect. In a SCENARIO, pick a player with --name.")
    if name is not None:
        check_name(name)

    from bkstealth.clients.connection import Connection
    from bkstealth.clients.terminal.app import Lobby, Sitting
    from bkstealth.clients.terminal.launch import run
    from bkstealth.clients.terminal.live import LiveSource
    from bkstealth.clients.terminal.solo import Hosting, SoloSource
    from bkstealth.clients.terminal.title import GAMES

    def join(url: str, typed_password: str | None = None) -> Sitting:
        connection = functools.partial(
            Connection,
            url,
            name or _login_name(),
            password=typed_password or password,
            operator_token=operator_token,
            team=team,
            spectate=spectate,
            ca_file=ca_file,
        )
        return Sitting(lambda: LiveSource(connection()))

    def start(scenario: str) -> Sitting:
        options = [f"{option}={value}" for option, value in served.items() if value is not None]
        built_in = not Path(scenario).is_file()
        player = name or ("spectator" if spectate else _default_player(scenario, built_in))
        if not spectate:
            options.append(f"--seat={player}")
        hosting = Hosting(host or "127.0.0.1", port or 0, password, tuple(options))
        offer = GAMES.get(scenario.lower()) if built_in and not spectate else None
        return Sitting(
            lambda: SoloSource(scenario, player, hosting, spectate),
            coached=offer is GAMES["tutorial"],
            briefing=offer.briefing if offer else "",
        )

    if connect is not None:
        run(join(connect), keymap, mute)
    else:
        run(Lobby(start, join) if scenario is None else start(scenario), keymap, mute)


def load_keymap(path: Path | None) -> "Keymap":
    """The bindings in `path`, or else in the user's own keys file, if there is one."""
    from bkstealth.clients.terminal.keys import Keymap
    from bkstealth.server.config.files import read_toml

    if path is None and not _users_keys_file().exists():
        return Keymap()
    path = path or _users_keys_file()
    return Keymap(read_toml(path), str(path))


def _users_keys_file() -> Path:
    import platformdirs

    return platformdirs.user_config_path("bkstealth") / "keys.toml"


def _login_name() -> str:
    with contextlib.suppress(InputError, KeyError, OSError):
        return check_name(getpass.getuser())
    return "player"


def _default_player(scenario: str, built_in: bool) -> str:
    """The scenario's first player that no bot plays, or else the user's own name."""
    from bkstealth.scenarios.load import read_scenario

    # Loading it whole would wait on the compiler.
    file, login = read_scenario(scenario)[0], _login_name()
    seat = next((player.name for player in file.player if player.bot is None), login)
    taken = {player.name.lower() for player in file.player}
    taken |= {mob.name.lower() for mob in file.mob if mob.name}
    # A friend would read "you won the game" as news of their own.
    return login if built_in and seat == "you" and login.lower() not in taken else seat
