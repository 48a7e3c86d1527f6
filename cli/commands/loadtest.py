"""`bkstealth loadtest`."""

import json
from typing import Annotated

import typer
from typer import Argument, Option

from bkstealth.protocol import limits
from bkstealth.protocol.errors import InputError

_LONGEST_SECONDS = 3600
_LABELS = {
    "connected": "clients still connected",
    "join_seconds": "seconds for all to join",
    "tps": "ticks a second",
    "cpu_ms_per_tick": "server CPU per tick, ms",
    "tick_ms_p50": "half of ticks within, ms",
    "tick_ms_p99": "99% of ticks within, ms",
    "bytes_per_client_second": "bytes a second per client",
    "inputs_per_client_second": "inputs a second per client",
    "moving_in_view": "others moving in view",
    "resyncs": "resyncs",
    "rss_mb": "server memory, MiB",
    "generator_cpu_percent": "generator CPU, % of a core",
}


def register(app: typer.Typer) -> None:
    app.command()(loadtest)


def loadtest(
    scenario: Annotated[
        str | None,
        Argument(help="What to serve. By default, a plain on which each sees about 20 others."),
    ] = None,
    clients: Annotated[int, Option(min=1, max=limits.MAX_PLAYERS, help="How many walk.")] = 1000,
    seconds: Annotated[
        int, Option(min=1, max=_LONGEST_SECONDS, help="How long to measure for.")
    ] = 10,
    warm_up: Annotated[int, Option(min=0, max=60, help="Seconds of walking before that.")] = 4,
    inputs: Annotated[int, Option(min=0, max=100, help="Inputs a second from each.")] = 2,
    json_clients: Annotated[
        bool, Option("--json-clients", help="Clients speak JSON, not msgpack.")
    ] = False,
    connect: Annotated[
        str | None, Option(metavar="URL", help="Load this server of yours instead of a new one.")
    ] = None,
    password: Annotated[str | None, Option(envvar="BKSTEALTH_PASSWORD")] = None,
    pin: Annotated[
        bool, Option("--pin", help="Give the server one core and the clients another.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure a server under a crowd of walking clients. Exits 1 if any was dropped."""
    if connect is not None and (scenario is not None or pin):
        raise InputError("SCENARIO and --pin are for a server of its own, not with --connect.")

    import attrs

    from bkstealth.scenarios.loadtest.run import LoadTest, run_load_test

    test = LoadTest(
        clients=clients,
        seconds=seconds,
        warm_up_seconds=warm_up,
        inputs_per_second=inputs,
        text=json_clients,
        url=connect,
        password=password,
        scenario=scenario,
        pin=pin,
    )
    figures = attrs.asdict(run_load_test(test, lambda text: typer.echo(text, err=True)))
    if as_json:
        typer.echo(json.dumps(figures))
    else:
        for key, label in _LABELS.items():
            typer.echo(f"{label:<28}{'-' if figures[key] is None else figures[key]:>8}")
    if figures["connected"] < clients:
        raise typer.Exit(1)
