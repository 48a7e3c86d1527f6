"""One load test: a crowd joins, walks for a while, and the server's figures are read."""

import asyncio
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

from bkstealth.clients.dialing import Endpoint
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_PLAYERS, MIB
from bkstealth.protocol.loops import run_fast
from bkstealth.protocol.messages import Hello
from bkstealth.scenarios.loadtest.child import Metrics, child_server
from bkstealth.scenarios.loadtest.walker import Walker

_VIEW_RADIUS_BLOCKS = 32
_OTHERS_IN_VIEW = 20
_JOINING_AT_ONCE = 200
_JOIN_SECONDS = 60.0
# Inputs go out in small groups all through a tick, as those of real players would.
_PHASE_SECONDS = 0.005
_LONGEST_CATCH_UP_SECONDS = 0.2


@attrs.frozen(kw_only=True)
class LoadTest:
    """With no `url` it starts a loopback server, on `scenario` or on a plain to suit the crowd."""

    clients: int = 1000
    seconds: float = 10.0
    warm_up_seconds: float = 4.0
    inputs_per_second: float = 2.0
    text: bool = False
    url: str | None = None
    password: str | None = attrs.field(default=None, repr=False)
    scenario: str | None = None
    side_blocks: int | None = None
    pin: bool = False


@attrs.frozen(kw_only=True)
class Figures:
    """What was measured. CPU and memory are None where the server's system does not report them."""

    clients: int
    connected: int
    join_seconds: float
    seconds: float
    tps: float
    cpu_ms_per_tick: float | None
    tick_ms_p50: float | None
    tick_ms_p99: float | None
    bytes_per_client_second: float
    inputs_per_client_second: float
    ticks_per_client_second: float
    moving_in_view: float
    resyncs: int
    rss_mb: float | None
    generator_cpu_percent: float


def arena_side_blocks(clients: int) -> int:
    """The side of a square on which each of the evenly spread clients has about 20 in view."""

    def in_view(side: int) -> float:
        # The chance that two points of a unit square lie within q of each other.
        q = _VIEW_RADIUS_BLOCKS / side
        return (clients - 1) * (math.pi * q**2 - 8 / 3 * q**3 + q**4 / 2)

    return min(range(_VIEW_RADIUS_BLOCKS, 1025), key=lambda s: abs(in_view(s) - _OTHERS_IN_VIEW))


def run_load_test(test: LoadTest, note: Callable[[str], None] = lambda _: None) -> Figures:
    """`note` is told of progress."""
    if test.url is not None:
        return run_fast(lambda: _measure(test, Endpoint.parse(test.url or ""), note))
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        side = test.side_blocks or arena_side_blocks(test.clients)
        scenario = test.scenario or _write_plain(Path(folder), side)
        note("Starting a server.")
        options = ["--ephemeral", "--max-players", str(MAX_PLAYERS), "--", scenario]
        with child_server(options, log) as server, _pinned(test.pin, server.process.pid):
            return run_fast(lambda: _measure(test, Endpoint.parse(server.url), note))


def _write_plain(folder: Path, side: int) -> str:
    path = folder / "plain.toml"
    floor = f'{{ block = "stone", from = [0, 0, 0], to = [{side - 1}, 0, {side - 1}] }}'
    path.write_text(f"[world]\nsize = [{side}, 8, {side}]\nfill = [{floor}]\n")
    return str(path)


@contextmanager
def _pinned(pin: bool, server_pid: int) -> Iterator[None]:
    if not pin:
        yield
        return
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    if len(cores) < 2:
        raise InputError("--pin needs Linux and two cores.")
    os.sched_setaffinity(server_pid, cores[:1])
    os.sched_setaffinity(0, cores[1:2])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


async def _measure(test: LoadTest, endpoint: Endpoint, note: Callable[[str], None]) -> Figures:
    if endpoint.tls is not None:
        raise InputError("A load test speaks ws:// only.")
    walkers: list[Walker] = []
    steering = _Steering(walkers, test)
    task = asyncio.create_task(steering.run())
    try:
        note(f"Joining {test.clients} clients.")
        started = time.perf_counter()
        await _join(test, endpoint, walkers)
        join_seconds = time.perf_counter() - started
        note(f"Walking for {test.warm_up_seconds:g} s, then measuring for {test.seconds:g} s.")
        await asyncio.sleep(test.warm_up_seconds)

        before = await Metrics.read(endpoint)
        started, own_cpu_started = time.perf_counter(), time.process_time()
        steering.inputs = 0
        for walker in walkers:
            walker.ticks = walker.looks = walker.moving_in_view = 0
        await asyncio.sleep(test.seconds)
        after = await Metrics.read(endpoint)
        seconds = time.perf_counter() - started
        own_cpu_seconds = time.process_time() - own_cpu_started

        ticks = after.since(before, "ticks_total")
        cpu_seconds = after.since(before, "process_cpu_seconds_total")
        rss_bytes = after.values.get("process_resident_memory_bytes")
        client_seconds = test.clients * seconds
        looks = sum(walker.looks for walker in walkers)
        return Figures(
            clients=test.clients,
            connected=sum(walker.connected for walker in walkers),
            join_seconds=round(join_seconds, 2),
            seconds=round(seconds, 2),
            tps=round(ticks / seconds, 2),
            cpu_ms_per_tick=round(1000 * cpu_seconds / ticks, 2) if rss_bytes and ticks else None,
            tick_ms_p50=after.tick_ms(before, 0.5),
            tick_ms_p99=after.tick_ms(before, 0.99),
            bytes_per_client_second=round(after.since(before, "sent_bytes_total") / client_seconds),
            inputs_per_client_second=round(steering.inputs / client_seconds, 1),
            ticks_per_client_second=round(sum(w.ticks for w in walkers) / client_seconds, 1),
            moving_in_view=round(sum(w.moving_in_view for w in walkers) / max(looks, 1), 1),
            resyncs=round(after.since(before, "resyncs_total")),
            rss_mb=round(rss_bytes / MIB) if rss_bytes else None,
            generator_cpu_percent=round(100 * own_cpu_seconds / seconds),
        )
    finally:
        task.cancel()
        for walker in walkers:
            walker.close()
        await asyncio.sleep(0)


async def _join(test: LoadTest, endpoint: Endpoint, walkers: list[Walker]) -> None:
    numbers = iter(range(test.clients))
    loop = asyncio.get_running_loop()

    async def join_in_turn() -> None:
        for number in numbers:
            hello = Hello(f"walker_{number}", test.password)
            walker = Walker(endpoint.url, hello, test.text, number)
            async with asyncio.timeout(_JOIN_SECONDS):
                await loop.create_connection(lambda: walker, endpoint.host, endpoint.port)  # noqa: B023
                walkers.append(walker)
                if failure := await walker.joined:
                    raise InputError(f"{hello.name} could not join {endpoint}: {failure}")

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_JOINING_AT_ONCE):
                group.create_task(join_in_turn())
    except* InputError as failures:
        raise failures.exceptions[0] from None
    except* OSError as failures:
        cause = str(failures.exceptions[0]) or "it did not answer in time"
        raise InputError(f"Cannot join {endpoint}: {cause}.") from None


class _Steering:
    """Has the walkers steer in turn, on a schedule that does not drift."""

    def __init__(self, walkers: list[Walker], test: LoadTest) -> None:
        self.inputs = 0
        self._walkers = walkers
        self._clients = test.clients
        self._per_second = test.clients * test.inputs_per_second

    async def run(self) -> None:
        started, done = time.perf_counter(), 0
        while True:
            await asyncio.sleep(_PHASE_SECONDS)
            due = int((time.perf_counter() - started) * self._per_second)
            first = max(done, due - math.ceil(_LONGEST_CATCH_UP_SECONDS * self._per_second))
            for turn in range(first, due):
                if (index := turn % self._clients) < len(self._walkers):
                    self._walkers[index].steer()
            self.inputs += due - first
            done = due
