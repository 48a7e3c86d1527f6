"""`bkstealth serve`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bkstealth.protocol import limits
from bkstealth.protocol.errors import InputError

DEFAULT_PORT = 8765


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    scenario: Annotated[
        str, Argument(help="A scenario or map: a built-in's name or a file.")
    ] = "warehouse",
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback needs a password.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = DEFAULT_PORT,
    seed: Annotated[int | None, Option(help="Replaces the scenario's seed.")] = None,
    config: Annotated[Path | None, Option(help="A config file. /reload reads it again.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one config key.")
    ] = None,
    data: Annotated[
        Path | None, Option(help="The folder for ally lists. [default: your user data folder]")
    ] = None,
    ephemeral: Annotated[bool, Option("--ephemeral", help="Store nothing.")] = False,
    record: Annotated[Path | None, Option(help="Write a recording to this file.")] = None,
    max_players: Annotated[
        int, Option(min=1, max=limits.MAX_PLAYERS, help="The most players at once.")
    ] = limits.DEFAULT_MAX_PLAYERS,
    password: Annotated[
        str | None, Option(envvar="BKSTEALTH_PASSWORD", help="What players must give to join.")
    ] = None,
    operator_token: Annotated[
        str | None,
        Option(
            envvar="BKSTEALTH_OPERATOR_TOKEN", help="Grants operator rights. Generated if unset."
        ),
    ] = None,
    tls_cert: Annotated[Path | None, Option(help="A PEM certificate, to serve wss://.")] = None,
    tls_key: Annotated[Path | None, Option(help="Its private key, if in another file.")] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="ORIGIN", help="A web origin whose pages may connect.")
    ] = None,
    lockstep: Annotated[
        bool, Option("--lockstep", help="Wait for every client after each tick.")
    ] = False,
    frozen: Annotated[bool, Option("--frozen", help="Start with the clock frozen.")] = False,
    latency: Annotated[
        int, Option(min=0, max=limits.MAX_LAG_MS, metavar="MS", help="Added to each round trip.")
    ] = 0,
    jitter: Annotated[
        int, Option(min=0, max=limits.MAX_LAG_MS, metavar="MS", help="Up to this more, at random.")
    ] = 0,
    seat: Annotated[
        str | None, Option(metavar="NAME", help='Rename the scenario\'s player called "you".')
    ] = None,
    until_stdin_closes: Annotated[
        bool, Option("--until-stdin-closes", help="Stop when standard input ends.")
    ] = False,
) -> None:
    """Run a 20 TPS server. Lines on standard input are operator commands."""
    if data is not None and ephemeral:
        raise InputError("Give --data or --ephemeral, not both.")

    import platformdirs

    from bkstealth.scenarios.hosting import Hosting, serving
    from bkstealth.server.config.load import parse_override
    from bkstealth.server.net.access import new_secret
    from bkstealth.server.net.lag import Lag
    from bkstealth.server.net.listening import is_local_only
    from bkstealth.server.net.process import run_until_stopped

    generated = []
    if not password and not is_local_only(host):
        password = new_secret()
        generated.append(f"password: {password}")
    if not operator_token:
        operator_token = new_secret()
        generated.append(f"operator token: {operator_token}")
    if password == operator_token:
        raise InputError("The password is also the operator token, so every player would have it.")
    hosting = Hosting(
        scenario=scenario,
        seed=seed,
        config_file=config,
        overrides=dict(map(parse_override, settings or ())),
        address=host,
        port=port,
        data=None if ephemeral else data or platformdirs.user_data_path("bkstealth"),
        record=record,
        max_players=max_players,
        password=password,
        operator_token=operator_token,
        tls_certificate=tls_cert,
        tls_key=tls_key,
        origins=tuple(allow_origin or ()),
        lag=Lag(latency / 1000, jitter / 1000) if latency or jitter else None,
        frozen=frozen,
        lockstep=lockstep,
        seat=seat,
    )
    run_until_stopped(
        serving(hosting),
        lambda server: [*generated, f"listening on {server.url}"],
        until_stdin_closes=until_stdin_closes,
    )
