"""One TCP connection: an HTTP request, and then websocket frames to and from a session."""

import asyncio
import logging
from http import HTTPStatus
from typing import TYPE_CHECKING, cast

from websockets.exceptions import InvalidOrigin
from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from bkstealth.protocol import limits
from bkstealth.protocol.framing import (
    BINARY_FRAME,
    MASK_BIT,
    MASK_BYTES,
    TEXT_FRAME,
    apply_mask,
    header,
    payload_span,
)
from bkstealth.protocol.messages import CLOSE_GOING_AWAY, WireError
from bkstealth.server.net.session import Session

if TYPE_CHECKING:
    from bkstealth.server.net.gateway import Gateway

_COMMON_SIZES = 2048
_BINARY_HEADERS, _TEXT_HEADERS = (
    tuple(header(kind, size) for size in range(_COMMON_SIZES))
    for kind in (BINARY_FRAME, TEXT_FRAME)
)
_MAX_CLOSE_REASON_BYTES = 123
_LOGGED_ORIGIN_CHARS = 100
_QUIT_CODES = (1000, CLOSE_GOING_AWAY, 1005)

# A closing socket goes on reading for a moment: unread bytes would make the system reset the
# connection, and the client could lose the reason that it was just sent.
_LINGER_SECONDS = 2.0
_LINGER_BYTES = 1 * limits.MIB

_log = logging.getLogger(__name__)
_library_log = logging.getLogger("bkstealth.websockets")
_library_log.setLevel(logging.WARNING)


class Peer(asyncio.Protocol):
    """The link of one session. Nothing here waits."""

    _transport: asyncio.Transport

    def __init__(self, gateway: "Gateway") -> None:
        self.address = ""
        self.session: Session | None = None
        self.opened_at_seconds = self.heard_at_seconds = gateway.host.seconds
        self.congested_at_seconds: float | None = None
        self.closing = False
        self._gateway = gateway
        self._host = gateway.host
        self._counts = gateway.host.counts
        self._websocket = ServerProtocol(
            origins=gateway.origins, max_size=limits.MAX_CLIENT_MESSAGE_BYTES, logger=_library_log
        )
        self._unparsed = b""
        self._queued = False
        self._fragments: list[Frame] = []
        self._discarded_bytes = 0
        self._linger: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.address = (transport.get_extra_info("peername") or ("unknown",))[0]
        if transport.get_extra_info("sslcontext") is None:
            # Hear as soon as the system's own buffer is full. uvloop then also writes at once.
            self._transport.set_write_buffer_limits(0)
        self._gateway.connected(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closing = True
        if self._linger is not None:
            self._linger.cancel()
        self._gateway.disconnected(self)
        if self.session is not None:
            self.session.lost()
            self.session = None
        # Collections are rare here, so cycles would pile up: the library's parser makes two.
        self._websocket.parser.close()
        self._websocket.parser_exc = self._websocket.handshake_exc = None

    def eof_received(self) -> None:
        # A tool such as nc stops sending after its request, and the transport closes on that.
        if self._queued:
            self.answer_request()

    def pause_writing(self) -> None:
        self.congested_at_seconds = self._host.seconds
        if self.session is not None:
            self.session.congested()

    def resume_writing(self) -> None:
        self.congested_at_seconds = None
        if self.session is not None:
            self.session.drained()

    def data_received(self, data: bytes) -> None:
        self._counts.bytes_received += len(data)
        self.heard_at_seconds = self._host.seconds
        if self.closing:
            self._discard(data)
        elif self.session is None:
            self._read_request(data)
        else:
            self._read_frames(self._unparsed + data if self._unparsed else data, self.session)

    def send_binary(self, payload: bytes) -> None:
        size = len(payload)
        head = _BINARY_HEADERS[size] if size < _COMMON_SIZES else header(BINARY_FRAME, size)
        frame = head + payload
        # This is `_write`, spelt out because it runs for every client in every tick.
        if not self._transport.is_closing():
            self._counts.bytes_sent += len(frame)
            self._transport.write(frame)

    def send_text(self, payload: bytes) -> None:
        size = len(payload)
        head = _TEXT_HEADERS[size] if size < _COMMON_SIZES else header(TEXT_FRAME, size)
        self._write(head + payload)

    def backlog_bytes(self) -> int:
        return self._transport.get_write_buffer_size()

    def close(self, code: int, reason: str) -> None:
        if not self.closing:
            short = reason.encode()[:_MAX_CLOSE_REASON_BYTES].decode(errors="ignore")
            self._websocket.fail(code, short)
            self._flush()

    def ping(self) -> None:
        if not self.closing and self._websocket.state is State.OPEN:
            self._websocket.send_ping(b"")
            self._flush()

    def dismiss(self, error: WireError) -> None:
        """Send the client away, in whatever terms it can understand by now."""
        if self.session is not None:
            self.session.close(error)
            return
        self._counts.errors[error.code] += not self.closing
        if self._unparsed and not self.closing:
            self._respond(self._websocket.reject(HTTPStatus.SERVICE_UNAVAILABLE, f"{error.text}\n"))
        else:
            # An answer to no request would only confuse the client.
            self._finish()

    def abort(self) -> None:
        self.closing = True
        self._transport.abort()

    def answer_request(self) -> None:
        """Upgrade to a websocket, or answer plain HTTP. The gateway calls this in turn."""
        if self.closing or not self._queued:
            return
        self._queued = False
        head, blank_line, self._unparsed = self._unparsed.partition(b"\r\n\r\n")
        self._websocket.receive_data(head + blank_line)
        requests = self._websocket.events_received()
        if not requests:
            self._flush()
            self._finish()
            return
        request = cast(Request, requests[0])
        self._respond(self._gateway.page(request) or self._websocket.accept(request))
        if isinstance(refusal := self._websocket.handshake_exc, InvalidOrigin):
            self._counts.errors["forbidden"] += 1
            origin = ascii((refusal.value or "")[:_LOGGED_ORIGIN_CHARS])
            _log.info("Refused a web page from %s. --allow-origin would let it in.", origin)
        if self._websocket.state is State.OPEN:
            self.session = Session(self._host, self, self.address)
            self._read_frames(self._unparsed, self.session)

    def _read_request(self, data: bytes) -> None:
        self._unparsed += data
        if len(self._unparsed) > limits.MAX_HTTP_REQUEST_BYTES:
            status = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE
            self._respond(self._websocket.reject(status, "The request is too large.\n"))
        elif not self._unparsed[:1].isalpha():
            # Such as the start of a TLS handshake, which would wait for an answer in vain.
            self._respond(self._websocket.reject(HTTPStatus.BAD_REQUEST, "This is not HTTP.\n"))
        elif not self._queued and b"\r\n\r\n" in self._unparsed:
            self._queued = True
            self._gateway.queue_request(self)

    def _read_frames(self, data: bytes, session: Session) -> None:
        start, size = 0, len(data)
        while start < size and not self.closing and (span := payload_span(data, start)):
            begin, end = span
            if end - begin > limits.MAX_CLIENT_MESSAGE_BYTES:
                # The library refuses it on sight of the header.
                self._read_unusual(data[start:begin], session)
            elif end > size:
                break
            elif (
                TEXT_FRAME <= data[start] <= BINARY_FRAME
                and data[start + 1] & MASK_BIT
                and not self._fragments
            ):
                payload = apply_mask(data[begin:end], data[begin - MASK_BYTES : begin])
                session.receive(payload, data[start] == TEXT_FRAME)
            elif session.count_frame(end - begin):
                self._read_unusual(data[start:end], session)
            start = end
        self._unparsed = b"" if self.closing else data[start:]

    def _read_unusual(self, whole_frame: bytes, session: Session) -> None:
        """Control frames, fragments and frames that break the rules are the library's to judge."""
        websocket = self._websocket
        websocket.receive_data(whole_frame)
        self._flush()
        for frame in cast(list[Frame], websocket.events_received()):
            if frame.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                self._add_fragment(frame, session)
        if websocket.close_rcvd is not None:
            session.lost("quit" if websocket.close_rcvd.code in _QUIT_CODES else "dropped")
        elif websocket.state is not State.OPEN:
            session.lost("bad_frame")
        elif self.backlog_bytes() > limits.MAX_BACKLOG_BYTES:
            session.close(WireError("too_slow", "The client does not read what it is sent."))

    def _add_fragment(self, frame: Frame, session: Session) -> None:
        if frame.data or not self._fragments:
            self._fragments.append(frame)
        if frame.fin:
            fragments, self._fragments = self._fragments, []
            payload = b"".join(fragment.data for fragment in fragments)
            session.receive(payload, fragments[0].opcode is Opcode.TEXT)

    def _respond(self, response: Response) -> None:
        self._websocket.send_response(response)
        self._flush()

    def _flush(self) -> None:
        for data in self._websocket.data_to_send():
            if data:
                self._write(data)
            else:
                self._finish()

    def _write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._counts.bytes_sent += len(data)
            self._transport.write(data)

    def _finish(self) -> None:
        """Say that nothing more will be sent, and give the client a moment to hang up."""
        if self.closing:
            return
        self.closing = True
        self._unparsed = b""
        self._linger = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self.abort)
        if self._transport.is_closing():
            return
        try:
            if self._transport.can_write_eof():
                self._transport.write_eof()
            else:
                self._transport.close()
        except OSError:
            self.abort()

    def _discard(self, data: bytes) -> None:
        self._discarded_bytes += len(data)
        if self._discarded_bytes > _LINGER_BYTES and not self._transport.is_closing():
            self._transport.pause_reading()
