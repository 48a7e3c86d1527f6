"""Two ways to play under test: a world stepped by hand, and the real program in a real pty."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import msgpack
import pyte
import pytest

from bkstealth.clients.terminal.audio import Speaker
from bkstealth.clients.terminal.canvas import Canvas
from bkstealth.clients.terminal.game import Exits, Game
from bkstealth.clients.terminal.keys import Keymap
from bkstealth.clients.terminal.screen import GameScreen
from bkstealth.clients.terminal.source import Source, Unavailable
from bkstealth.protocol.inputs import Input
from bkstealth.scenarios.seats import BotSeats
from bkstealth.server.views.views import Views
from bkstealth.server.views.welcome import terrain_chunks, welcome
from bkstealth.server.world.actions import Command, Steer
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World
from support import worlds

# Only ever reached on failure. It has to outlast a first compile on a busy machine.
PATIENCE_SECONDS = 240


class Ears(Speaker):
    def __init__(self):
        super().__init__()
        self.heard = []

    def play(self, cue):
        self.heard.append(cue)


class Seat:
    """The game's screen and keys over a source. Keys are a fifth of a second apart by default."""

    def __init__(self, source, size=(80, 24), depth="truecolor", keymap=None, coached=False):
        self.source, self.size, self.depth, self.ears = source, size, depth, Ears()
        self.game = Game(source, keymap or Keymap(), self.ears, Exits(lambda: None), coached)
        self.screen = GameScreen(self.game)
        self.seconds = self.clock_seconds = 0.0

    def press(self, *keys, gap=0.2):
        for key in keys:
            self.seconds += gap
            self.screen.press(key, key if len(key) == 1 else None, self.seconds)
        return self

    def type(self, text):
        return self.press(*text, "enter")

    def canvas(self):
        canvas = Canvas.blank(*self.size, self.depth)
        self.screen.paint(canvas, self.clock_seconds)
        return canvas

    @property
    def text(self):
        return str(self.canvas())

    def find(self, text):
        """The column and row where `text` first appears."""
        lines = self.text.splitlines()
        return next((line.index(text), row) for row, line in enumerate(lines) if text in line)


class WorldSource(Source):
    """The real engine and views with no socket, moving only when stepped."""

    def __init__(self, world, name):
        super().__init__()
        self.world, self.name, self.solo = world, name, True
        self.views = Views(world)
        self.bots = BotSeats(world, self.views)
        self.viewer = self.views.open(name)
        self.queued, self.sent = [], []

    def greet(self, listener):
        self.listener = listener
        for message in (welcome(self.world, self.name, True), *terrain_chunks(self.world)):
            self.tell(message)

    def tell(self, message):
        self.picture.apply(message)
        self.listener(message)

    def step(self):
        actions, self.queued = self.queued + self.bots.actions(), []
        step(self.world, actions)
        frames = self.views.frames()
        self.bots.deliver(frames)
        for reply in self.world.replies:
            if reply.command.name == self.name:
                self.tell(reply.message())
        self.tell(msgpack.unpackb(dict(frames)[self.viewer]))

    def send(self, controls):
        self.sent.append(controls)
        self.queued.append(Steer(self.name, controls))

    def command(self, text):
        self.queued.append(Command(self.name, 1, text, True))

    def pause(self, paused):
        self.paused = paused

    def skip(self, ticks):
        for _ in range(ticks):
            self.step()

    def refuse(self, *_):
        raise Unavailable("Not in this test.")

    run = set_speed = next_viewer = refuse


class PlayerSeat(Seat):
    def __init__(self, setup, name, **options):
        super().__init__(WorldSource(World(setup), name), **options)
        self.world, self.picture, self.me = (
            self.source.world,
            self.game.picture,
            self.game.picture.me,
        )
        self.events = []
        self.source.greet(self.game.receive)
        self.run(1).canvas()

    def run(self, ticks):
        for _ in range(ticks):
            self.source.step()
            self.events += self.picture.events
        return self

    def until(self, done, limit=600):
        for _ in range(limit):
            if done():
                return self
            self.run(1)
        pytest.fail(f"It did not happen in {limit} ticks.\n{self.text}")

    def other(self, name, **controls):
        self.source.queued.append(Steer(name, Input(**controls)))
        return self

    def told(self, kind):
        return [event for event in self.events if event["type"] == kind]


@pytest.fixture
def sit_at():
    """Seats a person in a setup, as the player of that name."""
    seats = []

    def sit(setup, name="you", **options):
        seats.append(PlayerSeat(setup, name, **options))
        return seats[-1]

    yield sit
    for seat in seats:
        seat.source.bots.close()


@pytest.fixture
def sit(sit_at):
    """Seats a person as the first of these actors, on a dark floor."""

    def sit(*actors, size=(80, 24), depth="truecolor", keymap=None, **world):
        setup = worlds.Game(*actors, **world).world.setup
        return sit_at(setup, actors[0].name, size=size, depth=depth, keymap=keymap)

    return sit


@pytest.fixture
def seat_class():
    return Seat


class Terminal:
    """`bkstealth` on a pseudo-terminal, and a terminal emulator that reads it."""

    def __init__(self, arguments, environment, size=(80, 24)):
        self.master, self.slave = pty.openpty()
        self.emulator = pyte.Screen(*size)
        self.resize(*size)
        self.stream, self.output = pyte.ByteStream(self.emulator), b""
        self.modes_before = termios.tcgetattr(self.slave)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from bkstealth.cli.main import main; main()", *arguments],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=environment,
            start_new_session=True,
        )

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.emulator.resize(rows, columns)
        if hasattr(self, "process"):
            self.process.send_signal(signal.SIGWINCH)

    @property
    def text(self):
        return "\n".join(self.emulator.display)

    def send(self, keys):
        os.write(self.master, keys.encode())
        return self

    def _read(self, seconds):
        while select.select([self.master], [], [], seconds)[0]:
            data = os.read(self.master, 1 << 16)
            self.output += data
            # pyte would print the tails of the kitty keyboard protocol's sequences.
            self.stream.feed(re.sub(rb"\x1b\[[<>]\d*u", b"", data))
            if seconds:
                return

    def expect(self, pattern):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (match := re.search(pattern, self.text)):
            if time.monotonic() > deadline or self.process.poll() is not None:
                self._read(0)
                pytest.fail(f"Never saw {pattern!r}:\n{self.text}")
            self._read(0.1)
        return match

    def wait(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            self._read(0.1)
        self._read(0)
        return self.process.poll()

    def is_restored(self):
        def ends_with(undo, do):
            return self.output.rfind(undo) > self.output.rfind(do) >= 0

        return (
            termios.tcgetattr(self.slave) == self.modes_before
            and ends_with(b"\x1b[?1049l", b"\x1b[?1049h")  # the alternate screen
            and ends_with(b"\x1b[?25h", b"\x1b[?25l")  # the cursor
            and ends_with(b"\x1b[?1003l", b"\x1b[?1003h")  # mouse reports
        )

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)


@pytest.fixture
def terminal(tmp_path):
    """Starts `bkstealth ARGUMENTS` at 80x24 in 256 colours, with no keys file of the user's."""
    started = []

    def start(*arguments, **variables):
        unwanted = ("COLORTERM", "NO_COLOR", "COLUMNS", "LINES", "BKSTEALTH_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)}
        environment |= {"TERM": "xterm-256color", "XDG_CONFIG_HOME": str(tmp_path)}
        environment |= {"LOGNAME": "rosa", **variables}
        started.append(Terminal(arguments, environment))
        return started[-1]

    yield start
    for each in started:
        each.close()
