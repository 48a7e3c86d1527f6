"""A client's connection to a server, which outlives dropped sockets."""

import asyncio
import random
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Self

import attrs
from websockets.asyncio.client import ClientConnection
from websockets.asyncio.connection import broadcast
from websockets.exceptions import ConnectionClosed

from bkstealth.clients.dialing import ConnectionFailed, Endpoint, describe_close, dial
from bkstealth.protocol import codec, limits
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.messages import Hello, Message, input_message

__all__ = ["Connection", "ConnectionFailed"]

_FIRST_RETRY_SECONDS = 0.1
_LONGEST_RETRY_SECONDS = 2.0


class Connection:
    """One player's link to a server.

        async with Connection("ws://127.0.0.1:8765", "alice") as connection:
            connection.send_input(Input(hold=("sneak",)))
            async for message in connection:
                ...

    Messages arrive as dicts, the `welcome` first. After a drop there is a `disconnected` with a
    `reason`, and once the connection has resumed by itself, a new `welcome`. Sending never waits.
    A lockstep server is told that a tick is dealt with when you come back for the next message.
    """

    def __init__(
        self,
        url: str,
        name: str,
        *,
        password: str | None = None,
        operator_token: str | None = None,
        token: str | None = None,
        team: str | None = None,
        spectate: bool = False,
        ca_file: Path | None = None,
        reconnect_seconds: float = 30.0,
    ) -> None:
        self.welcome: Message = {}
        self.tick = 0
        """The newest tick that has arrived, read or not."""
        self._endpoint = Endpoint.parse(url, ca_file)
        self._hello = Hello(name, password, operator_token, token, team, spectate)
        self._reconnect_seconds = reconnect_seconds
        self._socket: ClientConnection | None = None
        self._reader: asyncio.Task[None] | None = None
        self._unread: deque[Message] = deque()
        self._arrival = asyncio.Event()
        self._failure: ConnectionFailed | None = None
        self._controls = Input()
        self._last_command_id = 0
        self._unanswered: dict[int, asyncio.Future[Message] | None] = {}
        self._unacknowledged_tick: int | None = None
        self._awaiting_reset = False

    @property
    def connected(self) -> bool:
        return self._socket is not None

    async def open(self) -> Self:
        """Join the server, or raise ConnectionFailed saying why not."""
        try:
            self._begin(*await dial(self._endpoint, self._hello))
        except ConnectionFailed as failure:
            # A server that a crowd is joining sheds those who were slowest to say hello.
            if failure.code not in ("busy", "hello_timeout") or self._reconnect_seconds <= 0:
                raise
            self._begin(*await self._redial())
        self._reader = asyncio.create_task(self._read_and_resume())
        return self

    async def close(self) -> None:
        """Quit. The body stays in the world for the server's grace period."""
        socket = self._socket
        self._end(ConnectionFailed("closed", "The connection is closed."))
        if self._reader is not None:
            self._reader.cancel()
            await asyncio.wait([self._reader])
        if socket is not None:
            await socket.close()

    async def __aenter__(self) -> Self:
        return await self.open()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def send(self, message: Message) -> None:
        """Send any message. It is dropped while the connection is down."""
        if self._socket is None:
            return
        if self._socket.transport.get_write_buffer_size() > limits.MAX_BACKLOG_BYTES:
            self._socket.transport.abort()
        else:
            broadcast([self._socket], codec.encode(message))

    def send_input(self, controls: Input) -> None:
        """Change the controls. Held keys and the slot are restored after a drop."""
        self._controls.merge(controls)
        self.send(input_message(controls))

    def send_command(self, text: str) -> int:
        """Send a command or chat, and return the id of its one `reply`, which always comes."""
        self._last_command_id += 1
        command_id = self._last_command_id
        self._unanswered[command_id] = None
        if len(text) > limits.MAX_COMMAND_CHARS:
            self._refuse(command_id, f"The limit is {limits.MAX_COMMAND_CHARS} characters.")
        elif self._socket is None:
            self._refuse(command_id, "Not connected.")
        else:
            self.send({"type": "command", "id": command_id, "text": text})
        return command_id

    async def command(self, text: str) -> Message:
        """Send a command and return its `reply`, which `receive` then leaves out."""
        command_id = self.send_command(text)
        if command_id not in self._unanswered:
            return self._unread.pop()
        reply: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self._unanswered[command_id] = reply
        self._acknowledge(self.tick)
        return await reply

    def request_terrain(self) -> None:
        """Ask for the map. Ask again after each `welcome`: it may have changed meanwhile."""
        self.send({"type": "terrain"})

    async def flush(self) -> None:
        """Wait until the server has read all that was sent, and all that it sent has arrived."""
        if self._socket is not None:
            with suppress(ConnectionClosed):
                await (await self._socket.ping())

    async def receive(self) -> Message:
        """The next message. Raises ConnectionFailed once all are read and no more will come."""
        if self._unacknowledged_tick is not None:
            self._acknowledge(self._unacknowledged_tick)
        while not self._unread:
            if self._failure is not None:
                raise self._failure
            self._arrival.clear()
            await self._arrival.wait()
        message = self._unread.popleft()
        if message["type"] == "tick":
            self._unacknowledged_tick = message["tick"]
        return message

    @property
    def unread(self) -> int:
        """How many messages `receive` would return without waiting."""
        return len(self._unread)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message:
        try:
            return await self.receive()
        except ConnectionFailed as failure:
            if failure.code == "closed":
                raise StopAsyncIteration from None
            raise

    def _acknowledge(self, tick: int) -> None:
        self._unacknowledged_tick = None
        if self.welcome.get("lockstep"):
            self.send({"type": "ack", "tick": tick})

    def _begin(self, socket: ClientConnection, welcome: Message) -> None:
        self._socket, self.welcome, self.tick = socket, welcome, welcome["tick"]
        self._hello = attrs.evolve(self._hello, token=welcome["token"])
        self._unacknowledged_tick = None
        self._store(welcome)
        held = Input(hold=self._controls.hold, slot=self._controls.slot)
        if held != Input():
            self.send(input_message(held))

    def _end(self, failure: ConnectionFailed) -> None:
        self._socket = None
        self._failure = self._failure or failure
        self._refuse_unanswered()
        self._arrival.set()

    async def _read_and_resume(self) -> None:
        try:
            while self._socket is not None:
                failure = await self._read(self._socket)
                if not failure.passing or self._reconnect_seconds <= 0:
                    raise failure
                self._socket = None
                self._refuse_unanswered()
                self._store({"type": "disconnected", "reason": str(failure)})
                self._begin(*await self._redial())
        except ConnectionFailed as failure:
            self._end(failure)
        except Exception as error:
            # Whoever waits in `receive` must hear of it, or they would wait for ever.
            if self._socket is not None:
                self._socket.transport.abort()
            self._end(ConnectionFailed("not_a_server", f"The server made no sense: {error!r}"))

    async def _read(self, socket: ClientConnection) -> ConnectionFailed:
        message: Message = {}
        try:
            while True:
                payload = await socket.recv()
                message = codec.decode(payload, isinstance(payload, str))
                self._accept(message)
        except ConnectionClosed as closed:
            return describe_close(closed, message)

    async def _redial(self) -> tuple[ClientConnection, Message]:
        pause_seconds = _FIRST_RETRY_SECONDS
        with suppress(TimeoutError):
            async with asyncio.timeout(self._reconnect_seconds):
                while True:
                    # Spread out, so that a crowd dropped together does not return together.
                    await asyncio.sleep(pause_seconds * random.uniform(0.5, 1.0))
                    try:
                        return await dial(self._endpoint, self._hello)
                    except ConnectionFailed as failure:
                        if not failure.passing:
                            raise
                    pause_seconds = min(2 * pause_seconds, _LONGEST_RETRY_SECONDS)
        waited = f"{self._reconnect_seconds:g} s"
        raise ConnectionFailed("lost", f"Lost {self._endpoint}; it did not return in {waited}.")

    def _accept(self, message: Message) -> None:
        kind = message["type"]
        if kind == "tick":
            self.tick = message["tick"]
            if self._unanswered and any(self._unanswered.values()):
                self._acknowledge(self.tick)
            if self._awaiting_reset and not message.get("reset"):
                self._acknowledge(self.tick)
                return
            self._awaiting_reset = False
        elif kind == "reply" and (waiter := self._unanswered.pop(message["id"], None)):
            if not waiter.done():
                waiter.set_result(message)
            return
        self._store(message)

    def _store(self, message: Message) -> None:
        self._unread.append(message)
        if len(self._unread) > limits.MAX_UNREAD_MESSAGES:
            # Nobody is reading. Deltas make sense only in a row, so start again from a whole view.
            kept = [unread for unread in self._unread if unread["type"] != "tick"]
            self._unread = deque(kept[-limits.MAX_UNREAD_MESSAGES // 2 :])
            self._awaiting_reset = True
            self.send({"type": "resync"})
        self._arrival.set()

    def _refuse(self, command_id: int, text: str) -> None:
        self._accept({"type": "reply", "id": command_id, "ok": False, "text": text, "data": None})

    def _refuse_unanswered(self) -> None:
        for command_id in list(self._unanswered):
            self._refuse(command_id, "The connection ended before the answer came.")
