"""Bots play on a recording server while other clients misbehave. Loopback only; stops by itself.

    python bench/soak.py [--seconds 600] [--bots 200]

Prints the figures as JSON, and exits 1 unless the server held 20 TPS with flat memory, dropped no
bot, stopped cleanly and left a recording that verifies.
"""

import argparse
import asyncio
import itertools
import json
import math
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import msgpack
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException
from websockets.frames import Frame, Opcode

from bkstealth.clients.dialing import Endpoint
from bkstealth.protocol import limits
from bkstealth.protocol.loops import run_fast
from bkstealth.scenarios.loadtest.child import COMMAND, Metrics, child_server

BOTS = ("assassin", "brawler", "wanderer", "archer")
LEAST_TPS = 19.9
MOST_GROWTH_MB = 10
SAMPLES = 20
JOIN_SECONDS = 180

JUNK: list[bytes | str] = [
    b"\xc1",
    b"\x91" * 2000 + b"\x00",
    "{",
    '{"type": "input", "yaw": NaN}',
    *map(
        msgpack.packb,
        [
            {"type": "input", "yaw": math.nan},
            {"type": "input", "pitch": math.inf},
            {"type": "input", "hold": "forward"},
            {"type": "teleport"},
            {"type": "command", "id": 1, "text": "/tp 0 0 0"},
            {"type": "command", "id": [], "text": 5},
            [],
        ],
    ),
]


class Vandals:
    """Each method misbehaves in one way, on the soak's own server."""

    def __init__(self, url: str) -> None:
        self.rounds: Counter[str] = Counter()
        self._endpoint = Endpoint.parse(url)
        self._numbers = itertools.count()
        self._random = random.Random(1)

    async def run(self) -> None:
        pauses_seconds = {
            self.send_junk: 1,
            self.send_too_much: 3,
            self.greet_badly: 1,
            self.say_nothing: 0,
            self.flood_input: 3,
            self.flood_chat: 5,
            self.flood_connections: 10,
            self.stop_reading: 0,
            self.leave_midway: 1,
            self.drop_and_resume: 1,
        }
        async with asyncio.TaskGroup() as group:
            for act, pause_seconds in pauses_seconds.items():
                group.create_task(self._repeat(act, pause_seconds))

    async def send_junk(self) -> None:
        socket, _ = await self._join()
        for junk in JUNK:
            await socket.send(junk)
        await socket.send(self._random.randbytes(200))
        await socket.close()

    async def send_too_much(self) -> None:
        socket, _ = await self._join()
        await socket.send(bytes(limits.MIB))
        await _read_to_end(socket)

    async def greet_badly(self) -> None:
        for hello in ({"version": 0}, {"name": f"{BOTS[0]}_2"}, {"operator_token": "guess"}):
            socket = await self._open()
            await socket.send(msgpack.packb(self._hello() | hello))
            await _read_to_end(socket)

    async def say_nothing(self) -> None:
        await _read_to_end(await self._open())

    async def flood_input(self) -> None:
        await self._flood({"type": "input", "attack": True, "hold": ["forward"]}, 20_000)

    async def flood_chat(self) -> None:
        await self._flood({"type": "command", "id": 1, "text": "spam " * 50}, 500)

    async def flood_connections(self) -> None:
        address = self._endpoint.host, self._endpoint.port
        with ExitStack() as stack:
            for _ in range(limits.MAX_PENDING_CONNECTIONS + 200):
                stack.callback((await asyncio.open_connection(*address))[1].close)
            await asyncio.sleep(2)

    async def stop_reading(self) -> None:
        socket, _ = await self._join()
        socket.transport.pause_reading()
        try:
            for _ in range(2 * int(limits.SILENCE_TIMEOUT_SECONDS)):
                await socket.send(msgpack.packb({"type": "terrain"}))
                for _ in range(5):
                    await socket.send(msgpack.packb({"type": "resync"}))
                await asyncio.sleep(6)
        finally:
            socket.transport.abort()

    async def leave_midway(self) -> None:
        (await self._open()).transport.abort()
        socket = await self._open()
        await socket.send(msgpack.packb(self._hello()))
        socket.transport.abort()

    async def drop_and_resume(self) -> None:
        first, welcome = await self._join()
        second, _ = await self._join(name=welcome.get("name"), token=welcome.get("token"))
        await _read_to_end(first)
        second.transport.abort()

    async def _repeat(self, act: Callable[[], Awaitable[None]], pause_seconds: float) -> None:
        while True:
            self.rounds[act.__name__] += 1
            with suppress(OSError, WebSocketException):
                await act()
            await asyncio.sleep(pause_seconds + 0.1)

    async def _flood(self, message: dict[str, Any], copies: int) -> None:
        socket, _ = await self._join()
        frame = Frame(Opcode.BINARY, msgpack.packb(message)).serialize(mask=True)
        socket.transport.write(frame * copies)
        await _read_to_end(socket)

    def _hello(self) -> dict[str, Any]:
        return {"type": "hello", "version": 1, "name": f"vandal_{next(self._numbers)}"}

    async def _open(self) -> ClientConnection:
        return await connect(self._endpoint.url, proxy=None, ping_interval=None, close_timeout=1)

    async def _join(self, **fields: Any) -> tuple[ClientConnection, dict[str, Any]]:
        socket = await self._open()
        await socket.send(msgpack.packb(self._hello() | fields))
        return socket, msgpack.unpackb(await socket.recv())


async def _read_to_end(socket: ClientConnection) -> None:
    with suppress(WebSocketException):
        async for _ in socket:
            pass


async def watch(url: str, bots: int, seconds: float) -> dict[str, Any]:
    endpoint = Endpoint.parse(url)
    async with asyncio.timeout(JOIN_SECONDS):
        while (await Metrics.read(endpoint)).values["clients"] < bots:  # noqa: ASYNC110
            await asyncio.sleep(0.5)
    vandals = Vandals(url)
    task = asyncio.create_task(vandals.run())
    readings, started = [await Metrics.read(endpoint)], time.perf_counter()
    for _ in range(SAMPLES):
        if (await asyncio.wait([task], timeout=seconds / SAMPLES))[0]:
            task.result()
        readings.append(await Metrics.read(endpoint))
    elapsed = time.perf_counter() - started
    task.cancel()
    first, last = readings[0], readings[-1]
    ticks = last.since(first, "ticks_total")
    rss_mb = [round(r.values["process_resident_memory_bytes"] / limits.MIB) for r in readings]
    return {
        "seconds": round(elapsed),
        "tps": round(ticks / elapsed, 2),
        "skipped_ticks": last.since(first, "skipped_ticks_total"),
        "cpu_ms_per_tick": round(1000 * last.since(first, "process_cpu_seconds_total") / ticks, 2),
        "tick_ms_p99": last.tick_ms(first, 0.99),
        "rss_mb": rss_mb,
        "late_growth_mb": rss_mb[-1] - rss_mb[SAMPLES // 2],
        "errors_sent": last.since(first, "errors_total"),
        "misbehaviour": vandals.rounds,
    }


def soak(folder: Path, scenario: str, bots: int, seconds: float) -> dict[str, Any]:
    recording, log_path = folder / "soak.bkr", folder / "log"
    options = [scenario, "--data", str(folder / "data"), "--record", str(recording)]
    with ExitStack() as stack:
        server = stack.enter_context(
            child_server(options, stack.enter_context(log_path.open("w+")))
        )
        players = []
        for index, bot in enumerate(BOTS):
            count = len(range(index, bots, len(BOTS)))
            command = [*COMMAND, "bot", bot, "--connect", server.url, "--count", str(count)]
            players.append(
                stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            )
            stack.callback(players[-1].terminate)
        figures = run_fast(lambda: watch(server.url, bots, seconds))
        log = log_path.read_text().splitlines()
        figures["bots_dropped"] = sum(" left (" in line and "vandal" not in line for line in log)
        figures["bot_processes_ended"] = sum(player.poll() is not None for player in players)
    figures["server_errors"] = [line for line in log if " ERROR " in line][:5]
    figures["server_exit"] = server.process.returncode
    figures["recording_mb"] = round(recording.stat().st_size / limits.MIB, 1)
    verify = subprocess.run([*COMMAND, "replay", str(recording), "--verify"], stdout=sys.stderr)
    figures["recording_verifies"] = verify.returncode == 0
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--bots", type=int, default=200)
    parser.add_argument("--scenario", default=str(Path(__file__).with_name("soak.toml")))
    options = parser.parse_args()
    if options.bots < 2 * len(BOTS) or not 1 <= options.seconds <= 3600:
        parser.error(f"give at least {2 * len(BOTS)} bots, and 1 to 3600 seconds")
    with tempfile.TemporaryDirectory() as folder:
        figures = soak(Path(folder), options.scenario, options.bots, options.seconds)
    faults = ("bots_dropped", "bot_processes_ended", "server_errors", "server_exit")
    passed = (
        figures["tps"] >= LEAST_TPS
        and figures["late_growth_mb"] <= MOST_GROWTH_MB
        and figures["recording_verifies"]
        and not any(figures[fault] for fault in faults)
    )
    print(json.dumps({**figures, "passed": passed}))
    sys.exit(not passed)


if __name__ == "__main__":
    main()
