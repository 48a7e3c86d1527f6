"""A host and its clients with no socket between them."""

import asyncio

from bkstealth.clients.picture import Picture
from bkstealth.protocol.codec import decode, encode
from bkstealth.server.net.host import Host
from bkstealth.server.net.session import Session
from support.worlds import Game


def make_host(*actors, game=None, **options):
    """A host for `Game(*actors)`, or for `game`. `options` are the host's."""
    game = game or Game(*actors)
    return Host(game.world, game.views, **options)


class FakeClient(Picture):
    """A session's link. It keeps what it is sent, and the picture that this adds up to."""

    def __init__(self, host, text=False, address="127.0.0.1"):
        super().__init__()
        self.text = text
        self.payloads, self.messages = [], []
        self.backlog = 0
        self.close_code = self.close_reason = None
        self.session = Session(host, self, address)

    def send_binary(self, payload):
        self._take(payload, False)

    def send_text(self, payload):
        self._take(payload, True)

    def backlog_bytes(self):
        return self.backlog

    def close(self, code, reason):
        self.close_code, self.close_reason = code, reason

    def _take(self, payload, text):
        assert text == self.text, "the server must answer in the encoding of the hello"
        assert self.close_code is None, "nothing may follow a close"
        self.payloads.append(payload)
        self.messages.append(decode(payload, text))
        self.apply(self.messages[-1])

    def say(self, type, **fields):
        self.session.receive(encode({"type": type, **fields}, self.text), self.text)
        return self

    def hello(self, name, **fields):
        return self.say("hello", **{"version": 1, "name": name, **fields})

    def command(self, text, id=1):
        return self.say("command", id=id, text=text)

    def got(self, type):
        return [message for message in self.messages if message["type"] == type]

    @property
    def errors(self):
        return [message["code"] for message in self.got("error")]

    @property
    def token(self):
        return self.got("welcome")[-1]["token"]


def join(host, name, text=False, address="127.0.0.1", **fields):
    """Say hello and run the tick that answers it."""
    client = FakeClient(host, text, address).hello(name, **fields)
    host.tick()
    return client


def run(host, ticks):
    """Run ticks as a real-time clock would."""
    for _ in range(ticks):
        host.pass_time(0.05)
        host.tick()


FIELD = """
[world]
size = [32, 12, 32]
light = 0
fill = [{ block = "stone", from = [0, 0, 0], to = [31, 0, 31] }]
"""


def write_scenario(folder, actors=""):
    """A dark, open field with these TOML tables on it."""
    path = folder / "field.toml"
    path.write_text(f"{FIELD}\n[config]\ncrit.base_chance = 0\n{actors}")
    return path


async def until(condition):
    """Let sockets work until `condition()` holds. The limit only keeps a failure from hanging."""
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)
