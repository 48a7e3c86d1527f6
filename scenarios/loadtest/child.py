"""`bkstealth serve` as a child process, and reading a server's figures over HTTP."""

import asyncio
import http.client
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import IO

import attrs
from prometheus_client.parser import text_string_to_metric_families

from bkstealth.clients.dialing import Endpoint
from bkstealth.protocol.errors import InputError

# -P keeps the working folder off the path, where a user's own modules could shadow ours.
COMMAND = (sys.executable, "-P", "-c", "from bkstealth.cli.main import main; main()")

_LISTENING = re.compile(r"listening on (wss?://\S+)")
_STOP_SECONDS = 30.0
_HTTP_SECONDS = 30.0


@attrs.frozen
class ChildServer:
    url: str
    process: "subprocess.Popen[str]"
    greeting: str


@contextmanager
def child_server(
    arguments: Sequence[str],
    log: IO[str],
    environment: Mapping[str, str] | None = None,
    program: Sequence[str] = COMMAND,
) -> Iterator[ChildServer]:
    """Start a server on a free port. It ends with the block, or with this process if that dies."""
    command = [*program, "serve", "--port", "0", "--until-stdin-closes", *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=log, text=True, env=environment
    ) as process:
        try:
            greeting = ""
            for line in process.stdout or ():
                greeting += line
                if listening := _LISTENING.search(line):
                    yield ChildServer(listening[1], process, greeting)
                    return
            log.seek(0)
            raise InputError(f"The server did not start: {log.read().strip()}")
        finally:
            process.terminate()
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


@attrs.frozen
class Metrics:
    """One reading of /metrics. Samples with labels are summed, apart from the tick histogram's."""

    values: Mapping[str, float]
    ticks_within_seconds: Mapping[float, float]

    @classmethod
    async def read(cls, endpoint: Endpoint) -> "Metrics":
        values: dict[str, float] = {}
        buckets = {}
        for family in text_string_to_metric_families(await asyncio.to_thread(_get, endpoint)):
            for sample in family.samples:
                if "le" in sample.labels:
                    buckets[float(sample.labels["le"])] = sample.value
                else:
                    name = sample.name.removeprefix("bkstealth_")
                    values[name] = values.get(name, 0.0) + sample.value
        return cls(values, buckets)

    def since(self, earlier: "Metrics", name: str) -> float:
        return self.values.get(name, 0.0) - earlier.values.get(name, 0.0)

    def tick_ms(self, earlier: "Metrics", quantile: float) -> float | None:
        """The time that this share of ticks kept within: the upper edge of its bucket."""
        ticks = self.since(earlier, "tick_seconds_count")
        for edge_seconds, count in sorted(self.ticks_within_seconds.items())[:-1]:
            if ticks and count - earlier.ticks_within_seconds[edge_seconds] >= quantile * ticks:
                return round(edge_seconds * 1000, 1)
        return None


def _get(endpoint: Endpoint) -> str:
    try:
        with closing(
            http.client.HTTPConnection(endpoint.host, endpoint.port, _HTTP_SECONDS)
        ) as web:
            web.request("GET", "/metrics")
            return web.getresponse().read().decode()
    except (OSError, http.client.HTTPException) as error:
        raise InputError(f"Cannot read the metrics of {endpoint}: {error}") from None
