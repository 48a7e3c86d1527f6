"""A host, its gateway and its clock, running together on an event loop."""

import socket
import ssl
from collections.abc import Sequence
from typing import Self

from bkstealth.protocol.messages import WireError
from bkstealth.server.net.clock import Clock
from bkstealth.server.net.gateway import Gateway
from bkstealth.server.net.host import Host
from bkstealth.server.net.lag import Lag
from bkstealth.server.net.monitor import Monitor


class Server:
    """Serves while it is entered with `async with`. Await `clock.stopped` to run until told."""

    def __init__(
        self,
        host: Host,
        listener: socket.socket,
        *,
        tls: ssl.SSLContext | None = None,
        origins: Sequence[str] = (),
        lag: Lag | None = None,
    ) -> None:
        self.host = host
        self.monitor = Monitor(host)
        self.gateway = Gateway(host, self.monitor.page, origins=origins, lag=lag)
        self.clock = Clock(host, self.gateway.sweep, self.monitor.time_tick)
        self._listener = listener
        self._tls = tls
        address, port = listener.getsockname()[:2]
        address = f"[{address}]" if ":" in address else address
        self.url = f"{'wss' if tls else 'ws'}://{address}:{port}"

    async def __aenter__(self) -> Self:
        await self.gateway.start(self._listener, self._tls)
        self.clock.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.clock.stop()
        stopped = self.clock.stopped
        if not stopped.cancelled() and stopped.exception() is not None:
            reason = WireError("internal", "The server stopped on an internal error.")
        else:
            reason = WireError("shutdown", "The server is shutting down.")
        await self.gateway.close(reason)
