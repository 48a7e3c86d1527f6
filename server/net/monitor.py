"""/status and /metrics. They give totals only: no name, position, meter or list."""

from collections import deque
from collections.abc import Iterator
from http import HTTPStatus
from time import perf_counter
from typing import Any

import orjson
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_LATEST
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from bkstealth.protocol.wire import VERSION
from bkstealth.server.net.host import Host

_RATE_WINDOW_SECONDS = 5.0
_TICK_BUCKETS_MS = (0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 75, 100, 250)


class Monitor:
    """Watches a host, and answers the HTTP requests about it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._started_at = perf_counter()
        self._tick_times: deque[float] = deque()
        self._registry = CollectorRegistry()
        self._tick_seconds = Histogram(
            "bkstealth_tick_seconds",
            "Time to run a tick and send its frames.",
            buckets=[milliseconds / 1000 for milliseconds in _TICK_BUCKETS_MS],
            registry=self._registry,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def time_tick(self, seconds: float) -> None:
        self._tick_seconds.observe(seconds)
        now = perf_counter()
        self._tick_times.append(now - seconds)
        while self._tick_times[0] < now - _RATE_WINDOW_SECONDS - seconds:
            self._tick_times.popleft()

    def status(self) -> dict[str, Any]:
        host = self._host
        return {
            "tick": host.world.tick,
            "players": host.roster.connected,
            "tps": round(self._ticks_per_second(), 2),
            "max_players": host.roster.max_players,
            "rate": host.pace.rate,
            "frozen": host.pace.frozen,
            "lockstep": host.pace.lockstep,
            "title": host.world.setup.title,
            "version": VERSION,
            "uptime_seconds": round(perf_counter() - self._started_at, 1),
        }

    def page(self, request: Request) -> Response | None:
        """The answer to a plain request, or None if it is for the websocket."""
        path = request.path.partition("?")[0].rstrip("/")
        if path not in ("/status", "/metrics"):
            if "Upgrade" in request.headers or not path:
                return None
            return _response(HTTPStatus.NOT_FOUND, b"Try /status or /metrics.\n")
        if request.method not in ("GET", "HEAD"):
            response = _response(HTTPStatus.METHOD_NOT_ALLOWED, b"Use GET.\n")
            response.headers["Allow"] = "GET, HEAD"
        elif path == "/status":
            response = _response(HTTPStatus.OK, orjson.dumps(self.status()), "application/json")
        else:
            response = _response(
                HTTPStatus.OK, generate_latest(self._registry), CONTENT_TYPE_LATEST
            )
        if request.method == "HEAD":
            response.body = b""
        return response

    def collect(self) -> Iterator[Metric]:
        host, counts = self._host, self._host.counts
        for name, text, value in (
            ("clients", "Connected players.", host.roster.connected),
            ("tps", "Ticks a second, lately.", self._ticks_per_second()),
        ):
            yield GaugeMetricFamily(f"bkstealth_{name}", text, value)
        for name, text, value in (
            ("ticks", "Ticks run.", host.world.tick),
            ("skipped_ticks", "Ticks given up after stalls.", host.pace.skipped_ticks),
            ("sent_bytes", "Bytes sent, before any TLS.", counts.bytes_sent),
            ("received_bytes", "Bytes received, after any TLS.", counts.bytes_received),
            ("joins", "Players let in.", counts.joins),
            ("resumes", "Players who came back by token.", counts.resumes),
            ("resyncs", "Whole views sent to clients that fell behind or asked.", counts.resyncs),
        ):
            yield CounterMetricFamily(f"bkstealth_{name}", text, value)
        for name, text, label, values in (
            ("drops", "Players' connections that ended.", "reason", counts.drops),
            ("errors", "Errors that clients were sent.", "code", counts.errors),
        ):
            family = CounterMetricFamily(f"bkstealth_{name}", text, labels=[label])
            for key, count in sorted(values.items()):
                family.add_metric([key], count)
            yield family

    def _ticks_per_second(self) -> float:
        """The rate over the last few seconds, which falls as soon as a tick is overdue."""
        times, pace = self._tick_times, self._host.pace
        if not pace.running or not times:
            return 0.0
        span_seconds = max(times[-1], perf_counter() - 1 / pace.rate) - times[0]
        return (len(times) - 1) / span_seconds if span_seconds > 0 else pace.rate


def _response(status: HTTPStatus, body: bytes, kind: str = "text/plain; charset=utf-8") -> Response:
    headers = {"Connection": "close", "Content-Type": kind, "Content-Length": str(len(body))}
    return Response(status.value, status.phrase, Headers(headers), body)
