"""`bkstealth serve` and `loadtest` as real processes."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess

import pytest
from typer.testing import CliRunner

from bkstealth.cli.main import app
from bkstealth.clients.connection import Connection, ConnectionFailed
from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.loadtest.child import COMMAND, child_server
from bkstealth.scenarios.loadtest.run import arena_side_blocks
from support.wire import write_scenario


@pytest.fixture
def log(tmp_path):
    with (tmp_path / "log").open("w+") as file:
        yield file


def bkstealth(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


async def next_tick(connection):
    while (message := await connection.receive())["type"] != "tick":
        pass
    return message["tick"]


async def test_an_acknowledged_add_survives_a_kill(tmp_path, log):
    arguments = ["--data", str(tmp_path / "data")]
    with child_server(arguments, log) as server:
        async with Connection(server.url, "Bob"), Connection(server.url, "alice") as alice:
            assert (await alice.command("/bkstealth add bob"))["ok"]
            server.process.kill()
    with child_server(arguments, log) as server:
        async with Connection(server.url, "alice") as alice:
            assert (await alice.command("/bkstealth list"))["data"] == ["Bob"]
        # The server also ends with whoever started it.
        server.process.stdin.close()
        assert await asyncio.to_thread(server.process.wait, 60) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_closes_clients_and_finishes_a_recording_with_no_secrets(
    tmp_path, log, number
):
    recording = tmp_path / "live.bkr"
    arguments = [str(write_scenario(tmp_path)), "--ephemeral", "--record", str(recording)]
    secrets = {"BKSTEALTH_PASSWORD": "hush-password", "BKSTEALTH_OPERATOR_TOKEN": "hush-operator"}
    with child_server(arguments, log, os.environ | secrets) as server:
        with pytest.raises(ConnectionFailed):
            await Connection(server.url, "eve", password="hush-guess").open()
        alice = await Connection(server.url, "alice", operator_token="hush-operator").open()
        for text in (
            "/summon zombie",
            "/reload",
            "/tick freeze",
            "/time set midnight",
            "/tick step",
        ):
            assert (await alice.command(text))["ok"]
        server.process.send_signal(number)
        with pytest.raises(ConnectionFailed, match="shutting down"):
            while True:
                await alice.receive()
        assert await asyncio.to_thread(server.process.wait, 60) == 0
    logged = server.greeting + (tmp_path / "log").read_text()
    assert "alice joined" in logged and "Traceback" not in logged
    assert "hush" not in logged and alice.welcome["token"] not in logged
    assert bkstealth("replay", recording, "--verify").exit_code == 0


async def test_a_public_address_gets_a_password_and_the_console_is_an_operator(log):
    with child_server(["--host", "0.0.0.0", "--ephemeral"], log) as server:
        url = server.url.replace("0.0.0.0", "127.0.0.1")
        with pytest.raises(ConnectionFailed, match="password"):
            await Connection(url, "eve").open()
        password = re.search(r"password: (\w+)", server.greeting)[1]
        async with Connection(url, "alice", password=password):
            print("list\r\n/nonsense\nstop", file=server.process.stdin, flush=True)
            said = await asyncio.to_thread(server.process.stdout.readlines)
        assert "alice" in said[0] and said[1].startswith("error:")
        assert server.process.wait(60) == 0


async def test_it_runs_on_with_no_stdin_and_nobody_reading_its_output(tmp_path):
    process = await asyncio.create_subprocess_exec(
        *(*COMMAND, "serve", write_scenario(tmp_path), "--ephemeral", "--port", "0"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        await process.stdout.readuntil(b"listening on ")
        url = (await process.stdout.readline()).decode()
        process._transport.get_pipe_transport(1).close()
        async with Connection(url, "alice") as alice:
            ticks = [await next_tick(alice) for _ in range(4)]
        assert ticks == list(range(ticks[0], ticks[0] + 4))
    finally:
        process.terminate()
        assert await process.wait() == 0


def test_a_taken_port_is_one_line_and_leaves_no_file(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = ["--port", str(taken.getsockname()[1]), "--record", tmp_path / "never.bkr"]
        result = subprocess.run([*COMMAND, "serve", "--ephemeral", *options], capture_output=True)
    assert result.returncode == 2 and not list(tmp_path.iterdir())
    (line,) = result.stderr.decode().splitlines()
    assert "already in use" in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--data", "x"], "not both"),
        (["--tls-key", "key.pem"], "needs --tls-cert"),
        (["--tls-cert", "missing.pem"], "missing.pem: cannot read"),
        (["--tls-cert", __file__], "not a PEM certificate"),
        (["--password", "same", "--operator-token", "same"], "every player"),
        (["--allow-origin", "example.com"], "not a web origin"),
        (["--allow-origin", "*"], "not a web origin"),
        (["nowhere"], "nowhere"),
    ],
)
def test_bad_options_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        bkstealth("serve", "--ephemeral", "--port", "0", *arguments)


def test_the_load_tests_arena_is_the_peers():
    assert arena_side_blocks(1000) == 387


def test_a_load_test_starts_its_own_server_and_stops():
    result = bkstealth("loadtest", "--clients", 30, "--seconds", 1, "--warm-up", 0, "--json")
    figures = json.loads(result.stdout)
    assert result.exit_code == 0 and figures["connected"] == 30
    assert figures["bytes_per_client_second"] > 0 and figures["moving_in_view"] > 0
