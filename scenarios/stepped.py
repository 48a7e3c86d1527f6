"""A real server and real clients for tests, with a clock that the test steps."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from bkstealth.clients.connection import Connection
from bkstealth.clients.picture import Picture
from bkstealth.protocol import codec
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.messages import Message, input_message, parse
from bkstealth.protocol.wire import TICKS_PER_SECOND, Key
from bkstealth.scenarios.hosting import Hosting, serving
from bkstealth.server.net.access import new_secret
from bkstealth.server.net.server import Server
from bkstealth.server.world.actions import Command, Reply
from bkstealth.server.world.report import trace_line

# Few enough that no client falls so far behind as to miss ticks.
_TICKS_BETWEEN_READS = 10


class SteppedClient(Picture):
    """A connected player, and all that it has been told: `me`, `hud`, `entities` and so on.

    `messages` has every message so far, and `all_events` the events of every tick.
    """

    def __init__(self, server: "SteppedServer", connection: Connection) -> None:
        super().__init__()
        self.connection = connection
        self.name: str = connection.welcome["name"]
        self.messages: list[Message] = []
        self.all_events: list[dict[str, Any]] = []
        self._server = server

    def hold(self, *keys: Key) -> None:
        """Replace what is held, from the next tick."""
        self.input(hold=keys)

    def input(self, **controls: Any) -> None:
        """Send the fields of an `input` message, such as `yaw=90, attack=True`."""
        given = Input(**controls)
        # The server would only answer with an `error`, and the test would fail far from the cause.
        parse(codec.decode(codec.encode(input_message(given))))
        self.connection.send_input(given)

    async def command(self, text: str) -> Message:
        """Run a command or chat at once, without a tick, and return its `reply`."""
        reply = await self.connection.command(text)
        await self._server.settle()
        return reply

    def sees(self, name: str) -> bool:
        return any(entity.name == name for entity in self.entities.values())

    async def close(self) -> None:
        await self.connection.close()

    async def catch_up(self) -> None:
        await self.connection.flush()
        while self.connection.unread:
            message = await self.connection.receive()
            self.messages.append(message)
            self.all_events += message.get("events", ())
            self.apply(message)


class SteppedServer:
    """Each method returns only when every client has been told of what it did."""

    def __init__(self, server: Server, hosting: Hosting) -> None:
        self.url = server.url
        self.world = server.host.world
        self.operator_token = hosting.operator_token
        self.clients: list[SteppedClient] = []
        self.live = server
        self._password = hosting.password

    @property
    def tick(self) -> int:
        return self.world.tick

    async def connect(self, name: str, *, operator: bool = False, **options: Any) -> SteppedClient:
        """Join a player. `options` are those of `Connection`, such as `team` and `spectate`."""
        secrets: dict[str, Any] = {"password": self._password}
        if operator or options.get("spectate"):
            secrets["operator_token"] = self.operator_token
        connection = await Connection(self.url, name, **secrets | options).open()
        self.clients.append(client := SteppedClient(self, connection))
        await self.settle()
        return client

    async def step(self, ticks: int = 1) -> None:
        """Run ticks. Whatever the clients sent before this call acts in the first."""
        await self.settle()
        for count in range(1, ticks + 1):
            self.live.host.tick()
            if count % _TICKS_BETWEEN_READS == 0 or count == ticks:
                await self.settle()

    async def command(self, text: str) -> Message:
        """Run a command at the server's console, without a tick, and return its `reply`."""
        asker = _Asker()
        self.live.host.submit(Command(None, 0, text, operator=True), asker)
        endings: list[asyncio.Future[Any]] = [asker.reply, self.live.clock.stopped]
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        await self.settle()
        return asker.reply.result().message()

    def truth(self, name: str) -> dict[str, Any]:
        """An actor's fields in the trace: `pos`, `health`, `meter`, `tier` and so on."""
        actors: dict[str, dict[str, Any]] = trace_line(self.world)["actors"]
        if name not in actors:
            raise KeyError(f"Nobody is called {name!r}. The actors are {list(actors)}.")
        return actors[name]

    async def settle(self) -> None:
        """Wait until nothing is in flight between the server and the clients of `connect`."""
        if self.live.clock.stopped.done():
            self.live.clock.stopped.result()
        # The pings below are ours, and must not use up a client's allowance.
        self.live.host.rate_seconds += 1 / TICKS_PER_SECOND
        await asyncio.gather(*(client.catch_up() for client in self.clients))


class _Asker:
    def __init__(self) -> None:
        self.reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()

    def answer(self, reply: Reply) -> None:
        self.reply.set_result(reply)


@asynccontextmanager
async def stepped_server(**options: Any) -> AsyncIterator[SteppedServer]:
    """Serve with a frozen clock. `options` are the fields of `Hosting`."""
    defaults: dict[str, Any] = {"frozen": True, "operator_token": new_secret()}
    hosting = Hosting(**defaults | options)
    async with serving(hosting) as live:
        server = SteppedServer(live, hosting)
        try:
            yield server
        finally:
            await asyncio.gather(*(client.close() for client in server.clients))
