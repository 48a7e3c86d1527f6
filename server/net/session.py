"""One client's side of the conversation, with no socket: payloads in, payloads out."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from bkstealth.protocol import limits
from bkstealth.protocol.codec import decode, encode, msgpack_to_json
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.messages import (
    Ack,
    ClientMessage,
    CommandRequest,
    Hello,
    Message,
    Resync,
    TerrainRequest,
    WireError,
    parse,
)
from bkstealth.server.net.allowance import Allowance
from bkstealth.server.net.roster import Seat
from bkstealth.server.world.actions import Command, Reply, Steer

if TYPE_CHECKING:
    from bkstealth.server.net.host import Host

# A large message takes longer to decode, so it counts as several.
_BYTES_PER_MESSAGE = 256
# A whole view or map is dearer than a command, and honest clients seldom need either.
_COMMANDS_PER_RESEND = 10


class Link(Protocol):
    """Whatever carries a session's frames. No method may block or raise."""

    def send_binary(self, payload: bytes) -> None: ...

    def send_text(self, payload: bytes) -> None: ...

    def backlog_bytes(self) -> int:
        """How much has been sent here and not yet taken by the network."""

    def close(self, code: int, reason: str) -> None: ...


class Session:
    """Checks and limits what one client sends, and queues it with the host.

    Its link calls `receive` for each message, `congested` and `drained` as its buffer fills and
    empties, and `lost` when the other end has gone.
    """

    def __init__(self, host: "Host", link: Link, address: str = "127.0.0.1") -> None:
        self.address = address
        self.hello: Hello | None = None
        self.seat: Seat | None = None
        self.closed = False
        self.is_congested = False
        self.send_frame: Callable[[bytes], None] = link.send_binary
        """Sends a finished msgpack `tick`. For most clients this is the link's own method."""
        self._host = host
        self._link = link
        self._text = False
        self._skipped_frames = False
        self._early: list[ClientMessage] = []
        self._messages = Allowance(limits.MAX_MESSAGES_PER_SECOND, limits.MESSAGE_BURST)
        self._commands = Allowance(limits.MAX_COMMANDS_PER_SECOND, limits.COMMAND_BURST)
        self._chat = Allowance(limits.MAX_CHAT_PER_SECOND, limits.CHAT_BURST)
        self._mistakes = Allowance(1, limits.MAX_BAD_MESSAGES)

    def receive(self, payload: bytes | bytearray, text: bool = False) -> None:
        """Take one whole message: JSON if `text`, else msgpack."""
        if not self.count_frame(len(payload)):
            return
        if self.hello is None:
            self._text = text
        try:
            message = parse(decode(payload, text))
            seat = self.seat
            if seat is None:
                self._before_welcome(message)
            else:
                self._handle(message, seat)
        except WireError as error:
            self._complain(error)

    def count_frame(self, size_bytes: int) -> bool:
        """Charge any frame to the client. False if the session is closed, by this or before."""
        if self.closed:
            return False
        if self._messages.take(self._host.rate_seconds, 1 + size_bytes // _BYTES_PER_MESSAGE):
            return True
        rate = limits.MAX_MESSAGES_PER_SECOND
        self.close(WireError("rate_limited", f"More than {rate} messages a second."))
        return False

    def welcome(self, seat: Seat, message: Message) -> None:
        """Start play, and take up whatever the client sent without waiting for this."""
        self.seat = seat
        self._choose_frame_route()
        self.send(message)
        early, self._early = self._early, []
        for waiting in early:
            try:
                if not self.closed:
                    self._handle(waiting, seat)
            except WireError as error:
                self._complain(error)

    def send(self, message: Message) -> int:
        """Send anything but a tick, and return its size in bytes."""
        if self.closed:
            return 0
        payload = self._send(message)
        if self.is_congested and self._link.backlog_bytes() > limits.MAX_BACKLOG_BYTES:
            self.close(WireError("too_slow", "The client does not read what it is sent."))
        return len(payload)

    def answer(self, reply: Reply) -> None:
        self.send(reply.message())

    def congested(self) -> None:
        self.is_congested = True
        self._choose_frame_route()

    def drained(self) -> None:
        self.is_congested = False
        self._choose_frame_route()
        if self._skipped_frames and not self.closed:
            self._skipped_frames = False
            self._host.resync(self)

    def close(self, error: WireError) -> None:
        """End the session from this side, saying why."""
        if not self.closed:
            self.closed = True
            self._host.counts.errors[error.code] += 1
            self._send(error.message())
            self._link.close(error.close_code, error.text)
            self._depart(error.code)

    def lost(self, reason: str = "dropped") -> None:
        """The link has ended. `reason` is `quit` if the client closed it on purpose."""
        if not self.closed:
            self.closed = True
            self._depart(reason)

    def _depart(self, reason: str) -> None:
        self.send_frame = _send_nothing
        self._host.depart(self, reason)

    def _before_welcome(self, message: ClientMessage) -> None:
        if len(self._early) == limits.MAX_MESSAGES_BEFORE_WELCOME:
            raise WireError("rate_limited", "Wait for the `welcome` before sending more.")
        if self.hello is not None:
            self._early.append(message)
        elif isinstance(message, Hello):
            self._host.arrive(self, message)
            self.hello = message
        else:
            raise WireError("hello_required", "The first message must be a `hello`.")

    def _handle(self, message: ClientMessage, seat: Seat) -> None:
        seat.spoke = True
        if type(message) is Input:
            if message.hold is not None:
                seat.held = message.hold
            steers = self._host.steers
            if seat.name in steers:
                steers[seat.name].input.merge(message)
            else:
                steers[seat.name] = Steer(seat.name, message)
        elif isinstance(message, Ack):
            self._host.acknowledge(self, message.tick)
        elif isinstance(message, CommandRequest):
            self._command(Command(seat.name, message.id, message.text, seat.operator))
        elif isinstance(message, TerrainRequest):
            self._charge_resend()
            self._host.downloads.start(self)
        elif isinstance(message, Resync):
            self._charge_resend()
            self._host.resync(self)
        else:
            raise WireError("bad_message", "A connection has only one `hello`.")

    def _command(self, command: Command) -> None:
        try:
            self._charge_command(command)
        except WireError as error:
            # Whoever waits on this id gets an answer, and whoever watches for errors gets a code.
            self._complain(error)
            self.answer(Reply(command, False, error.text))
        else:
            self._host.submit(command, self)

    def _charge_command(self, command: Command) -> None:
        if len(command.text) > limits.MAX_COMMAND_CHARS:
            text = f"`text` is over the limit of {limits.MAX_COMMAND_CHARS} characters."
            raise WireError("bad_message", text)
        if command.operator:
            return
        host, text = self._host, command.text.lstrip().lower()
        if text.startswith("/") and not text.startswith("/say"):
            if not self._commands.take(host.rate_seconds):
                raise _too_fast(f"{limits.MAX_COMMANDS_PER_SECOND} commands")
        elif not self._chat.take(host.rate_seconds):
            raise _too_fast(f"{limits.MAX_CHAT_PER_SECOND} lines of chat")
        elif not host.chat_deliveries.take(host.rate_seconds, host.roster.connected):
            raise WireError("rate_limited", "Too many are talking at once. Try again.")

    def _charge_resend(self) -> None:
        if not self._commands.take(self._host.rate_seconds, _COMMANDS_PER_RESEND):
            raise _too_fast("one map or resync")

    def _complain(self, error: WireError) -> None:
        if self.hello is not None and self._mistakes.take(self._host.rate_seconds):
            self._host.counts.errors[error.code] += 1
            self.send(error.message())
        else:
            self.close(error)

    def _send(self, message: Message) -> bytes:
        payload = encode(message, self._text)
        (self._link.send_text if self._text else self._link.send_binary)(payload)
        return payload

    def _choose_frame_route(self) -> None:
        if self.closed:
            return
        # A lockstep server waits for its clients, so no backlog of ticks can build up there.
        if self.is_congested and not self._host.pace.lockstep:
            self.send_frame = self._send_or_skip_frame
        else:
            self.send_frame = self._send_json_frame if self._text else self._link.send_binary

    def _send_json_frame(self, frame: bytes) -> None:
        self._link.send_text(msgpack_to_json(frame))

    def _send_or_skip_frame(self, frame: bytes) -> None:
        if self._skipped_frames or self._link.backlog_bytes() > limits.RESYNC_BACKLOG_BYTES:
            self._skipped_frames = True
        elif self._text:
            self._send_json_frame(frame)
        else:
            self._link.send_binary(frame)


def _send_nothing(frame: bytes) -> None:
    """The route of a closed session. Unlike the others, it ties no cycle to the session."""


def _too_fast(limit: str) -> WireError:
    return WireError("rate_limited", f"Slow down: the limit is {limit} a second.")
