"""The terminal client's CPU while walking, and the time from a key to its effect on screen.

    python bench/terminal.py [--seconds 10] [--colors truecolor|256]

It plays the sandbox at 120x40 on a pseudo-terminal, against a server on loopback.
"""

import argparse
import fcntl
import os
import pty
import random
import select
import statistics
import struct
import subprocess
import sys
import termios
import time

import psutil

COLUMNS, ROWS = 120, 40
REPEAT_SECONDS = 1 / 30
LEG_SECONDS = 4.0
FRAME_GAP_SECONDS = 0.01
LATENCY_SAMPLES = 40
START_SECONDS = 120


class Client:
    def __init__(self, colors: str) -> None:
        self.pty, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": colors}
        main = "from bkstealth.cli.main import main; main()"
        command = [sys.executable, "-P", "-c", main, "play", "sandbox", "--mute"]
        self.process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=environment
        )
        self.frames = self.bytes = 0
        self._last_read = 0.0

    def send(self, keys: str) -> None:
        os.write(self.pty, keys.encode())

    def read(self, seconds: float, until: str | None = None) -> None:
        """Read for that long, or until some text appears. A burst of output is one frame."""
        deadline, seen = time.perf_counter() + seconds, b""
        while select.select([self.pty], [], [], max(deadline - time.perf_counter(), 0))[0]:
            data = os.read(self.pty, 1 << 16)
            now = time.perf_counter()
            self.frames += now - self._last_read > FRAME_GAP_SECONDS
            self.bytes, self._last_read, seen = self.bytes + len(data), now, seen[-64:] + data
            if until is not None and until.encode() in seen:
                return
        if until is not None:
            raise SystemExit(f"Never saw {until!r}.")


def walk(client: Client, seconds: float) -> None:
    """Up and down the road with the cones on, so that the map scrolls and sight changes."""
    process = psutil.Process(client.process.pid)
    client.frames = client.bytes = 0
    start, cpu_before = time.perf_counter(), sum(process.cpu_times()[:2])
    while (elapsed := time.perf_counter() - start) < seconds:
        client.send("sw"[int(elapsed / LEG_SECONDS + 0.5) % 2])
        client.read(REPEAT_SECONDS)
    cpu = sum(process.cpu_times()[:2]) - cpu_before
    print(
        f"walking: {cpu / elapsed:.1%} of a core, {client.frames / elapsed:.1f} frames/s, ", end=""
    )
    print(f"{client.bytes / elapsed / 1024:.0f} KiB/s")


def turn(client: Client) -> None:
    """The @ turns only when the server says that it has, so this is the whole round trip."""
    milliseconds = []
    for sample in range(LATENCY_SAMPLES):
        key, glyph = (("D", "@→"), ("A", "@←"))[sample % 2]
        client.read(random.uniform(0.1, 0.15))
        start = time.perf_counter()
        client.send(key)
        client.read(2.0, until=glyph)
        milliseconds.append((time.perf_counter() - start) * 1000)
    median, worst = statistics.median(milliseconds), max(milliseconds)
    print(f"key to effect: median {median:.0f} ms, worst {worst:.0f} ms of {LATENCY_SAMPLES}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--colors", choices=("truecolor", "256"), default="truecolor")
    options = parser.parse_args()
    client = Client(options.colors)
    try:
        client.read(START_SECONDS, until="Exposed")
        client.send("v")
        turn(client)
        walk(client, options.seconds)
    finally:
        client.process.terminate()
        while client.process.poll() is None:
            client.read(0.1)


if __name__ == "__main__":
    main()
