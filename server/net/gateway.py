"""The listening socket, and the limits on connections that have yet to become players."""

import asyncio
import re
import socket
import ssl
from collections import Counter, deque
from collections.abc import Callable, Sequence

from websockets.http11 import Request, Response
from websockets.typing import Origin

from bkstealth.protocol import limits
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.messages import WireError
from bkstealth.server.net.access import is_loopback
from bkstealth.server.net.allowance import Allowances
from bkstealth.server.net.host import Host
from bkstealth.server.net.lag import Lag, Lagged
from bkstealth.server.net.listening import ACCEPT_BACKLOG
from bkstealth.server.net.peer import Peer

_LOCAL_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^\s/*?#]+|null")
# A request takes a fraction of a millisecond, so a tick is never far behind this many.
_REQUESTS_PER_TURN = 8
_CLOSE_WAIT_SECONDS = 1.0


def read_origin(text: str) -> Origin:
    """An origin as a browser would send it. One that could match nothing is an InputError."""
    origin = text.strip().lower().rstrip("/")
    if not _ORIGIN.fullmatch(origin):
        raise InputError(f"{text!r} is not a web origin like https://example.com:8080.")
    scheme = origin.partition(":")[0]
    return Origin(origin.removesuffix({"http": ":80", "https": ":443"}.get(scheme, "")))


class Gateway:
    """Accepts connections for a host. `page` answers the requests that are not for a websocket."""

    def __init__(
        self,
        host: Host,
        page: Callable[[Request], Response | None],
        *,
        origins: Sequence[str] = (),
        lag: Lag | None = None,
    ) -> None:
        self.host = host
        self.page = page
        # None lets in programs, which send no Origin.
        self.origins = [None, _LOCAL_ORIGIN, *map(Origin, origins)]
        self.peers: set[Peer] = set()
        self._lag = lag
        self._server: asyncio.Server | None = None
        self._strangers: dict[Peer, None] = {}
        self._requests: deque[Peer] = deque()
        self._per_address: Counter[str] = Counter()
        self._connects = Allowances(
            limits.CONNECTIONS_PER_ADDRESS_PER_SECOND, limits.MAX_CONNECTIONS_PER_ADDRESS
        )
        self._pinged_at_seconds: dict[Peer, float] = {}
        self._emptied = asyncio.Event()

    async def start(self, listener: socket.socket, tls: ssl.SSLContext | None = None) -> None:
        self._server = await asyncio.get_running_loop().create_server(
            self._new_peer,
            sock=listener,
            backlog=ACCEPT_BACKLOG,
            ssl=tls,
            ssl_handshake_timeout=limits.HELLO_TIMEOUT_SECONDS if tls else None,
        )

    async def close(self, error: WireError) -> None:
        """Stop listening, tell everyone why, and give the words a moment to get out."""
        if self._server is not None:
            self._server.close()
        for peer in list(self.peers):
            peer.dismiss(error)
        if self.peers:
            self._emptied.clear()
            lag_seconds = self._lag.longest_seconds if self._lag else 0
            try:
                await asyncio.wait_for(self._emptied.wait(), _CLOSE_WAIT_SECONDS + lag_seconds)
            except TimeoutError:
                for peer in list(self.peers):
                    peer.abort()
                await asyncio.sleep(0)

    def connected(self, peer: Peer) -> None:
        self.peers.add(peer)
        self._per_address[peer.address] += 1
        if not is_loopback(peer.address) and (
            self._per_address[peer.address] > limits.MAX_CONNECTIONS_PER_ADDRESS
            or not self._connects.take(peer.address, self.host.seconds)
        ):
            self._turn_away(peer, WireError("server_full", "Too many connections from you."))
            return
        self._strangers[peer] = None
        if len(self._strangers) > limits.MAX_PENDING_CONNECTIONS:
            # The oldest goes, not the newest, or a flood of idle sockets would shut players out.
            oldest = next(iter(self._strangers))
            del self._strangers[oldest]
            if not _has_said_hello(oldest):
                self._turn_away(oldest, WireError("hello_timeout", "Too many others are waiting."))

    def disconnected(self, peer: Peer) -> None:
        self.peers.discard(peer)
        self._strangers.pop(peer, None)
        self._pinged_at_seconds.pop(peer, None)
        self._per_address[peer.address] -= 1
        if self._per_address[peer.address] <= 0:
            del self._per_address[peer.address]
        if not self.peers:
            self._emptied.set()

    def queue_request(self, peer: Peer) -> None:
        """Requests are answered a few at a time, so that a crowd arriving cannot delay a tick."""
        if not self._requests:
            asyncio.get_running_loop().call_soon(self._answer_requests)
        self._requests.append(peer)

    def sweep(self) -> None:
        """Enforce the time limits. Call it about once a second."""
        now = self.host.seconds
        for peer in list(self._strangers):
            if _has_said_hello(peer):
                del self._strangers[peer]
            elif now - peer.opened_at_seconds > limits.HELLO_TIMEOUT_SECONDS:
                text = f"No hello came within {limits.HELLO_TIMEOUT_SECONDS:g} s."
                peer.dismiss(WireError("hello_timeout", text))
        # In lockstep a silent client is taken to be at a breakpoint.
        if not self.host.pace.lockstep:
            for peer in list(self.peers):
                if peer.congested_at_seconds is not None or (
                    now - peer.heard_at_seconds > limits.IDLE_PING_SECONDS
                ):
                    self._check_alive(peer, now)

    def _check_alive(self, peer: Peer, now: float) -> None:
        congested_at = peer.congested_at_seconds
        if congested_at is not None and now - congested_at > limits.STALLED_READER_SECONDS:
            peer.dismiss(WireError("too_slow", "The client does not read what it is sent."))
        elif now - peer.heard_at_seconds > limits.SILENCE_TIMEOUT_SECONDS:
            peer.dismiss(WireError("timed_out", "The client stopped answering pings."))
        elif now - self._pinged_at_seconds.get(peer, 0) > limits.IDLE_PING_SECONDS:
            self._pinged_at_seconds[peer] = now
            peer.ping()

    def _new_peer(self) -> asyncio.Protocol:
        return Lagged(Peer(self), self._lag) if self._lag else Peer(self)

    def _turn_away(self, peer: Peer, error: WireError) -> None:
        peer.dismiss(error)
        # No lingering: the point is to get the socket back.
        peer.abort()

    def _answer_requests(self) -> None:
        turn = [
            self._requests.popleft() for _ in range(min(len(self._requests), _REQUESTS_PER_TURN))
        ]
        if self._requests:
            asyncio.get_running_loop().call_soon(self._answer_requests)
        for peer in turn:
            peer.answer_request()


def _has_said_hello(peer: Peer) -> bool:
    return peer.session is not None and peer.session.hello is not None
