"""A game with a server of its own, which is a `bkstealth serve` subprocess."""

import asyncio
import contextlib
import os
import re
import secrets
import socket
import sys
from collections.abc import AsyncIterator

import attrs

from bkstealth.clients.connection import Connection, ConnectionFailed
from bkstealth.clients.dialing import Endpoint
from bkstealth.clients.terminal.live import LiveSource
from bkstealth.clients.terminal.source import Listener
from bkstealth.protocol.errors import InputError

# -P keeps the working folder off the path, where a user's `random.py` would break the server.
_PYTHON_OPTIONS = ("-P", "-c", "from bkstealth.cli.main import main; main()")
_LISTENING = re.compile(r"listening on ws://\S+:(\d+)")
_LOOPBACK = "127.0.0.1"
_EVERY_ADDRESS = {"0.0.0.0": _LOOPBACK, "::": "::1"}
_STOP_SECONDS = 5.0
_CHUNK_BYTES = 65536


@attrs.frozen
class Hosting:
    """How to start a solo game's server. `options` go to `serve` as they are."""

    host: str = _LOOPBACK
    port: int = 0
    password: str | None = None
    options: tuple[str, ...] = ()


def _url(host: str, port: int) -> str:
    return f"ws://[{host}]:{port}" if ":" in host else f"ws://{host}:{port}"


class SoloSource(LiveSource):
    """Starts a server with its clock frozen, and joins it as an operator."""

    def __init__(self, scenario: str, name: str, hosting: Hosting, spectate: bool = False) -> None:
        super().__init__(None)
        self.notice = "Starting the server."
        self.solo = self.paused = True
        self._scenario, self._name, self._spectate = scenario, name, spectate
        self._hosting = hosting
        self._own_host = _EVERY_ADDRESS.get(hosting.host, hosting.host)
        self._local = Endpoint.parse(_url(hosting.host, 1)).local
        self._password = hosting.password or (None if self._local else secrets.token_hex(6))
        self._operator_token = secrets.token_urlsafe()

    async def run(self, listener: Listener) -> None:
        async with self._server() as port:
            self._invite(port)
            self._connection = Connection(
                _url(self._own_host, port),
                self._name,
                password=self._password,
                operator_token=self._operator_token,
                spectate=self._spectate,
                reconnect_seconds=_STOP_SECONDS,
            )
            try:
                await super().run(listener)
            except ConnectionFailed as failure:
                if failure.code != "lost":
                    raise
                raise InputError("The game's server stopped.") from None

    def _invite(self, port: int) -> None:
        host = self._hosting.host
        url = _url(socket.gethostname() if host in _EVERY_ADDRESS else host, port)
        self.invitation = [
            "A friend on this machine joins with:" if self._local else "A friend joins with:",
            f"bkstealth play --connect {url} --name NAME",
        ]
        if self._password:
            self.invitation.append(f"  --password {self._password}")
        if self._local:
            self.invitation.append("For other machines, start with: play --host 0.0.0.0")

    @contextlib.asynccontextmanager
    async def _server(self) -> AsyncIterator[int]:
        # Secrets go by environment, since other users of the machine can read a command line.
        environment = os.environ | {"BKSTEALTH_OPERATOR_TOKEN": self._operator_token}
        if self._password:
            environment["BKSTEALTH_PASSWORD"] = self._password
        hosting = self._hosting
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, *_PYTHON_OPTIONS, "serve"),
            *("--ephemeral", "--frozen", "--until-stdin-closes"),
            *("--host", hosting.host, "--port", str(hosting.port), *hosting.options),
            *("--", self._scenario),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            env=environment,
            start_new_session=True,
        )
        assert process.stdout is not None
        draining = None
        try:
            port = await self._await_port(process.stdout)
            draining = asyncio.create_task(_discard(process.stdout))
            yield port
        finally:
            await _stop(process)
            if draining is not None:
                draining.cancel()

    async def _await_port(self, output: asyncio.StreamReader) -> int:
        said = []
        async for raw in output:
            line = raw.decode(errors="replace").strip()
            if listening := _LISTENING.search(line):
                return int(listening[1])
            said.append(line)
            self.notice = line or self.notice
        cause = "\n".join(said).rpartition("error: ")[2]
        raise InputError(cause or "The game's server did not start.")


async def _discard(output: asyncio.StreamReader) -> None:
    """A server whose log nobody reads would block on it."""
    while await output.read(_CHUNK_BYTES):
        pass


async def _stop(process: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), _STOP_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()
