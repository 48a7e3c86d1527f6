"""Opening one socket to a server and saying hello, with errors that a person can act on."""

import asyncio
import ipaddress
import ssl
from pathlib import Path

import attrs
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus, InvalidURI
from websockets.uri import parse_uri

from bkstealth.protocol import codec, limits
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.messages import CLOSE_TRY_AGAIN, Hello, Message, WireError
from bkstealth.protocol.text import check_name, printable

_JOIN_TIMEOUT_SECONDS = 30.0
_CLOSE_TIMEOUT_SECONDS = 2.0
_PING_SECONDS = 10.0
_SERVICE_UNAVAILABLE = 503
# OpenSSL's codes for a self-signed certificate and for an unknown issuer.
_UNTRUSTED_CODES = range(18, 22)
_PASSING_CODES = ("server_full", "hello_timeout")


class ConnectionFailed(InputError):
    """The connection could not be made, or is over.

    `code` is the server's error code, or `unreachable`, `busy`, `tls`, `not_a_server`, `lost` or
    `closed`. `passing` says that another try may work.
    """

    def __init__(self, code: str, text: str, passing: bool = False) -> None:
        super().__init__(printable(text))
        self.code = code
        self.passing = passing


@attrs.frozen
class Endpoint:
    """Where a server is."""

    url: str
    host: str
    port: int
    tls: ssl.SSLContext | None

    @classmethod
    def parse(cls, url: str, ca_file: Path | None = None) -> "Endpoint":
        """Read `ws://host:port`, `wss://…` or a bare `host:port`."""
        url = url.strip()
        if "://" not in url:
            url = f"ws://{url}"
        try:
            uri = parse_uri(url)
        except (InvalidURI, ValueError):
            raise InputError(f"{url!r} is not a server address like ws://127.0.0.1:8765.") from None
        if ca_file is not None and not uri.secure:
            raise InputError(f"A certificate was given, but {url} is not a wss:// address.")
        try:
            tls = ssl.create_default_context(cafile=ca_file) if uri.secure else None
        except OSError as error:
            raise InputError(f"{ca_file}: not a readable PEM certificate ({error}).") from None
        return cls(url, uri.host, uri.port, tls)

    @property
    def local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'wss' if self.tls else 'ws'}://{host}:{self.port}"


async def dial(endpoint: Endpoint, hello: Hello) -> tuple[ClientConnection, Message]:
    """Return an open socket and its `welcome`, or raise ConnectionFailed."""
    check_name(hello.name)
    try:
        async with asyncio.timeout(_JOIN_TIMEOUT_SECONDS):
            socket = await connect(
                endpoint.url,
                ssl=endpoint.tls,
                proxy=None if endpoint.local else True,
                compression=None,
                open_timeout=None,
                close_timeout=_CLOSE_TIMEOUT_SECONDS,
                ping_interval=_PING_SECONDS,
                ping_timeout=2 * _PING_SECONDS,
                max_size=limits.MAX_SERVER_MESSAGE_BYTES,
            )
            try:
                return socket, await _greet(socket, hello)
            except BaseException:
                socket.transport.abort()
                raise
    except ConnectionClosed as closed:
        raise describe_close(closed, {}) from None
    except ssl.SSLError as error:
        cause = error.reason
        if isinstance(error, ssl.SSLCertVerificationError):
            cause = error.verify_message.rstrip(".")
            cause += ". Trust it with --ca-file" * (error.verify_code in _UNTRUSTED_CODES)
        raise ConnectionFailed("tls", f"TLS with {endpoint} failed: {cause}.") from None
    except OSError as error:
        text = f"Cannot reach {endpoint}: {_cause(error)}."
        raise ConnectionFailed("unreachable", text, passing=True) from None
    except (InvalidHandshake, WireError) as error:
        if isinstance(error, InvalidStatus) and error.response.status_code == _SERVICE_UNAVAILABLE:
            raise ConnectionFailed("busy", f"{endpoint} is busy.", passing=True) from None
        if isinstance(error.__cause__, EOFError):
            text = (
                f"{endpoint} hung up. It may be busy{'' if endpoint.tls else ', or need wss://'}."
            )
            raise ConnectionFailed("not_a_server", text, passing=True) from None
        text = f"{endpoint} did not answer as a bkstealth server does: {error}"
        raise ConnectionFailed("not_a_server", text, passing=True) from None


def describe_close(closed: ConnectionClosed, last_message: Message) -> ConnectionFailed:
    """Why a socket closed. The server explains a close in the message just before it."""
    if closed.rcvd is None:
        return ConnectionFailed("lost", "The connection dropped.", passing=True)
    passing = closed.rcvd.code == CLOSE_TRY_AGAIN or not closed.rcvd_then_sent
    if last_message.get("type") == "error":
        return ConnectionFailed(last_message["code"], last_message["message"], passing)
    return ConnectionFailed("lost", f"The server closed the connection: {closed.rcvd}.", passing)


async def _greet(socket: ClientConnection, hello: Hello) -> Message:
    await socket.send(codec.encode(hello.message()))
    payload = await socket.recv()
    answer: Message = codec.decode(payload, isinstance(payload, str))
    kind = answer.get("type") if isinstance(answer, dict) else None
    if kind == "error":
        code = str(answer.get("code"))
        raise ConnectionFailed(code, str(answer.get("message")), passing=code in _PASSING_CODES)
    if kind != "welcome":
        raise WireError("bad_message", "it sent no welcome.")
    if answer.get("lockstep"):
        # Time spent at a breakpoint must not look like a dead server.
        socket.ping_timeout = None
    return answer


def _cause(error: OSError) -> str:
    if isinstance(error, ConnectionRefusedError):
        return "no server is listening there"
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    return error.strerror or str(error) or type(error).__name__
