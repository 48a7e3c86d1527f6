"""The longest that single events hold up a live server's loop. Loopback only; stops by itself.

    python bench/events.py [--mobs 10000] [WORKLOAD ...]

Prints one JSON line for each event. `stall_ms` is the longest time for which the server's loop did
not come round, an ordinary tick's work included, and `stall_cpu_ms` is the same in the loop's own
CPU time, which a busy machine disturbs less. A tick lasts 50 ms.
"""

import argparse
import asyncio
import itertools
import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

import nbtlib
import numpy as np
from choosing import parse_workloads

from bkstealth.cli import main as cli
from bkstealth.clients.connection import Connection
from bkstealth.clients.dialing import Endpoint
from bkstealth.protocol import limits, loops
from bkstealth.protocol.messages import Hello
from bkstealth.scenarios.loadtest.child import ChildServer, child_server
from bkstealth.scenarios.loadtest.walker import Walker

TOKEN = "bench"
PROBE_SECONDS = 0.001
# Long enough for what an event puts off, such as the removal of corpses.
AFTERMATH_SECONDS = 1.5
STEERING_PHASES = 50
BIG_MAP = (512, 128, 512)
FILLS = {
    "fill a 32-block cube of stone": "100 70 100 131 101 131 stone",
    "fill a 32-block cube of glowstone": "200 20 200 231 51 231 glowstone",
    "fill a 32-block cube of fences": "300 70 300 331 101 331 oak_fence",
    "fill a 32-block cube of stairs": "400 70 400 431 101 431 oak_stairs",
    "fill a 256 x 128 wall": "256 0 0 256 127 255 stone",
    "fill a 181 x 181 roof at the top": "20 127 300 200 127 480 stone",
    "fill a 512 x 64 roof at the top": "0 127 16 511 127 79 stone",
    "clear that roof": "0 127 16 511 127 79 air",
    "fill a hollow 512 x 3 x 21 box at the top": "0 125 200 511 127 220 stone hollow",
}


class StallProbe:
    """Runs inside the server. On SIGUSR1 it prints the longest gaps since the last one."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._last = self._longest = np.zeros(2)
        loop.call_soon(loop.add_signal_handler, signal.SIGUSR1, self._report)
        loop.call_soon(self._look)

    def _look(self) -> None:
        now = np.array([time.perf_counter(), time.thread_time()])
        self._longest, self._last = np.maximum(self._longest, now - self._last), now
        self._loop.call_later(PROBE_SECONDS, self._look)

    def _report(self) -> None:
        print(*(1000 * self._longest).round(1), flush=True)
        self._longest = np.zeros(2)


def serve_with_probe() -> None:
    """Be the `bkstealth` command, with a probe on its loop."""
    new_loop = loops.new_fast_loop

    def new_probed_loop() -> asyncio.AbstractEventLoop:
        loop = new_loop()
        StallProbe(loop)
        return loop

    loops.new_fast_loop = new_probed_loop
    cli.main()


class Stage:
    """One server, its operator and its crowd."""

    def __init__(self, server: ChildServer, operator: Connection) -> None:
        self._server = server
        self._operator = operator
        self.walkers: list[Walker] = []

    async def measure(self, event: str, happening: Awaitable[object]) -> None:
        await self._take_stall()
        started = time.perf_counter()
        await happening
        seconds = round(time.perf_counter() - started, 2)
        await asyncio.sleep(AFTERMATH_SECONDS)
        print(json.dumps({"event": event, **await self._take_stall(), "seconds": seconds}))

    async def run(self, *commands: str) -> None:
        """Send an operator's commands, all at once."""
        for reply in await asyncio.gather(*map(self._operator.command, commands)):
            if not reply["ok"]:
                sys.exit(reply["text"])

    async def join(self, count: int) -> None:
        endpoint, loop = Endpoint.parse(self._server.url), asyncio.get_running_loop()

        async def join_one(number: int) -> None:
            walker = Walker(endpoint.url, Hello(f"walker_{number}"), False, number)
            await loop.create_connection(lambda: walker, endpoint.host, endpoint.port)
            self.walkers.append(walker)
            if failure := await walker.joined:
                sys.exit(failure)

        await asyncio.gather(*map(join_one, range(len(self.walkers), len(self.walkers) + count)))

    async def steer(self) -> None:
        """Have each walker send two inputs a second."""
        for phase in itertools.cycle(range(STEERING_PHASES)):
            await asyncio.sleep(0.5 / STEERING_PHASES)
            for walker in self.walkers[phase::STEERING_PHASES]:
                walker.steer()

    async def leave(self) -> None:
        """Everyone quits, and the clock runs on until their bodies are removed."""
        while self.walkers:
            self.walkers.pop().close()
        await asyncio.sleep(0.5)
        await self.run(f"/tick sprint {limits.RESUME_GRACE_TICKS}")
        while len((await self._operator.command("/list"))["data"]) > 1:  # noqa: ASYNC110
            await asyncio.sleep(0.2)

    async def as_players(self, count: int, act: Callable[[Connection], Awaitable[object]]) -> None:
        async def play(number: int) -> None:
            async with Connection(self._server.url, f"player_{number}") as connection:
                await act(connection)

        await asyncio.gather(*map(play, range(count)))

    async def _take_stall(self) -> dict[str, float]:
        os.kill(self._server.process.pid, signal.SIGUSR1)
        assert self._server.process.stdout is not None
        wall_ms, cpu_ms = (await asyncio.to_thread(self._server.process.stdout.readline)).split()
        return {"stall_ms": float(wall_ms), "stall_cpu_ms": float(cpu_ms)}


@asynccontextmanager
async def staged(scenario: Path, loading: str | None = None) -> AsyncIterator[Stage]:
    """Serve `scenario`. With `loading`, print the time to get ready under that name."""
    options = [str(scenario), "--ephemeral", "--operator-token", TOKEN]
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as log,
        child_server(options, log, program=(sys.executable, __file__)) as server,
    ):
        if loading:
            # No loop runs yet, so there is no stall.
            seconds = round(time.perf_counter() - started, 2)
            print(json.dumps({"event": loading, "stall_ms": None, "seconds": seconds}))
        async with Connection(server.url, "operator", operator_token=TOKEN) as operator:
            stage = Stage(server, operator)
            steering = asyncio.create_task(stage.steer())
            try:
                yield stage
            finally:
                steering.cancel()
                for walker in stage.walkers:
                    walker.close()


async def download(connection: Connection) -> None:
    connection.request_terrain()
    async for message in connection:
        if message["type"] == "terrain" and message["last"]:
            return


async def list_often(connection: Connection) -> None:
    await asyncio.gather(*(connection.command("/list") for _ in range(limits.COMMAND_BURST)))


def write_plain(folder: Path, side: int, mobs: Iterable[tuple[float, float]] = ()) -> Path:
    floor = f'{{ block = "stone", from = [0, 0, 0], to = [{side - 1}, 0, {side - 1}] }}'
    tables = (f'[[mob]]\ntype = "zombie"\npos = [{x:.1f}, 1, {z:.1f}]\n' for x, z in mobs)
    path = folder / "plain.toml"
    path.write_text(f"[world]\nsize = [{side}, 8, {side}]\nfill = [{floor}]\n{''.join(tables)}")
    return path


def write_landscape(folder: Path) -> Path:
    """Hills with caves, ore, lamps and scattered leaves, as a Sponge schematic."""
    y, z, x = np.ogrid[: BIG_MAP[1], : BIG_MAP[2], : BIG_MAP[0]]
    ground = (40 + 12 * np.sin(x / 37) * np.cos(z / 29) + 4 * np.sin((x + z) / 11)).astype(int)
    dice = np.random.default_rng(1).integers(0, 250, (BIG_MAP[1], BIG_MAP[2], BIG_MAP[0]), np.uint8)
    hollow = np.float32(np.sin(x / 9) + np.sin(z / 7)) + np.float32(np.sin(y / 4)) > 1.6
    solid = (y <= ground) & ~(hollow & (y > 0))
    layers = {
        "stone": solid,
        "coal_ore": solid & (dice < 5),
        "glowstone": solid & (dice == 5),
        "grass_block": solid & (y == ground),
        "oak_leaves": (y == ground + 5) & (dice < 25),
    }
    cells = np.zeros(dice.shape, np.int8)
    for number, where in enumerate(layers.values(), 1):
        cells[where] = number
    palette = {name: nbtlib.Int(number) for number, name in enumerate(("air", *layers))}
    root = {
        **dict(zip(("Width", "Height", "Length"), map(nbtlib.Short, BIG_MAP), strict=True)),
        "Version": nbtlib.Int(2),
        "Palette": nbtlib.Compound(palette),
        "BlockData": nbtlib.ByteArray(cells.ravel()),
    }
    raw = folder / "landscape.schem"
    nbtlib.File(root, root_name="Schematic").save(raw)
    return raw


async def crowd(folder: Path, mobs: int) -> None:
    async with staged(write_plain(folder, 274)) as stage:
        await stage.measure("500 joins at once", stage.join(500))
        await stage.measure("nothing, with 500 players", asyncio.sleep(0))
        await stage.measure("10 players send 100 /list each", stage.as_players(10, list_often))
        await stage.measure("/kill 500 players", stage.run("/kill @a"))
        await stage.measure("500 leave at once", stage.leave())


async def big_map(folder: Path, mobs: int) -> None:
    size = " x ".join(map(str, BIG_MAP))
    async with staged(write_landscape(folder), f"load and light a {size} map") as stage:
        await stage.measure("100 join it", stage.join(100))
        await stage.measure("one downloads it", stage.as_players(1, download))
        await stage.measure("the first /setblock", stage.run("/setblock 9 100 9 torch"))
        for event, arguments in FILLS.items():
            await stage.measure(event, stage.run(f"/fill {arguments}"))
        await stage.measure("10 download the edited map", stage.as_players(10, download))
        await stage.measure("a /setblock after that", stage.run("/setblock 9 100 9 air"))
        blocks = (f"/setblock {2 * n} 120 {2 * n} glowstone" for n in range(200))
        await stage.measure("200 /setblock at once", stage.run(*blocks))
        cubes = (f"/fill {n} 70 150 {n + 31} 101 181 stone" for n in range(0, 480, 32))
        await stage.measure("15 /fill at once", stage.run(*cubes))


async def horde(folder: Path, mobs: int) -> None:
    places = np.random.default_rng(1).uniform(1, 511, (mobs + 1000, 2)).tolist()
    async with staged(write_plain(folder, 512, places[:mobs])) as stage:
        await stage.join(100)
        await stage.measure(f"nothing, with {mobs:,} mobs and 100 players", asyncio.sleep(0))
        await stage.measure("/reload", stage.run("/reload"))
        summons = (f"/summon zombie {x:.1f} 1 {z:.1f}" for x, z in places[mobs:])
        await stage.measure("1,000 /summon at once", stage.run(*summons))
        await stage.measure("/effect for all", stage.run("/effect give @e blindness 1"))
        await stage.measure("/give to all", stage.run("/give @e iron_helmet"))
        await stage.measure("/tp all mobs to one spot", stage.run("/tp @e[type=!player] 9 1 9"))
        await stage.measure("/kill all mobs", stage.run("/kill @e[type=!player]"))


GROUPS = {"crowd": crowd, "map": big_map, "horde": horde}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mobs", type=int, default=10_000)
    options = parse_workloads(parser, GROUPS)
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.workloads:
        with tempfile.TemporaryDirectory() as folder:
            loops.run_fast(lambda: GROUPS[name](Path(folder), options.mobs))  # noqa: B023


if __name__ == "__main__":
    serve_with_probe() if sys.argv[1:2] == ["serve"] else main()
