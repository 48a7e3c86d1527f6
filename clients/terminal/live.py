"""A running server as a source of views."""

from bkstealth.clients.connection import Connection
from bkstealth.clients.terminal import warmup
from bkstealth.clients.terminal.source import Listener, Message, Source, Unavailable
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.wire import TICKS_PER_SECOND


class LiveSource(Source):
    """Someone else's server. Its clock answers only to operators."""

    def __init__(self, connection: Connection | None) -> None:
        super().__init__()
        self._connection = connection
        self._unreported_commands: set[int] = set()

    async def run(self, listener: Listener) -> None:
        self.notice = warmup.NOTICE
        await warmup.finished()
        self.notice = "Connecting."
        async with self._link() as connection:
            async for message in connection:
                self.picture.apply(message)
                if self._is_news(message):
                    listener(message)

    def _is_news(self, message: Message) -> bool:
        """Keep up with the link itself. False for the answers to our own clock commands."""
        if message["type"] == "welcome":
            self.notice = ""
            if self.picture.terrain is None:
                self._link().request_terrain()
        elif message["type"] == "disconnected":
            self.notice = f"{message['reason']} Reconnecting."
        elif message["type"] == "reply" and message["id"] in self._unreported_commands:
            self._unreported_commands.remove(message["id"])
            return not message["ok"]
        return True

    def send(self, controls: Input) -> None:
        self._link().send_input(controls)

    def command(self, text: str) -> None:
        self._link().send_command(text)

    def pause(self, paused: bool) -> None:
        self._run_clock("freeze" if paused else "unfreeze")
        self.paused = paused

    def skip(self, ticks: int) -> None:
        if ticks < 0:
            raise Unavailable("Only a replay goes back.")
        self._run_clock(f"{'step' if self.paused else 'sprint'} {ticks}")

    def set_speed(self, speed: float) -> None:
        self._run_clock(f"rate {speed * TICKS_PER_SECOND:g}")
        self.speed = speed

    def next_viewer(self) -> None:
        raise Unavailable("Only a replay can show what one player knew.")

    def _run_clock(self, order: str) -> None:
        if not self.picture.welcome.operator:
            raise Unavailable("Only an operator can stop or change this server's clock.")
        self._unreported_commands.add(self._link().send_command(f"/tick {order}"))

    def _link(self) -> Connection:
        if self._connection is None:
            raise Unavailable("The server has not started yet.")
        return self._connection
