"""Small scenarios and bots for batches that take a moment."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from bkstealth.scenarios.lab.batch import run_batch
from bkstealth.scenarios.lab.journal import Journal

# Whoever has the first seat faces the other, and kills with one blow.
RING = """
title = "The ring"
ticks = 30
[world]
size = [12, 6, 12]
fill = [{ block = "stone", from = [0, 0, 0], to = [11, 0, 11] }]
light = 0
[[player]]
name = "first"
pos = [5.5, 1, 4.5]
weapon = "iron_sword"
meter = 99.5
[[player]]
name = "second"
pos = [5.5, 1, 6.5]
health = 12
"""
SWING = "bot.attack()\nawait bot.tick(100)"
DICE = "await bot.tick(bot.random.randrange(1, 40))\nbot.attack()\nawait bot.tick(100)"


def write_bot(name, body, top=""):
    """Write a bot into the current folder, and return its file name."""
    Path(f"{name}.py").write_text(f"{top}\nasync def play(bot):\n{textwrap.indent(body, '    ')}\n")
    return f"{name}.py"


def play(job, **options):
    journal = Journal(job)
    games = run_batch(job, journal, **{"workers": 1} | options)
    journal.discard()
    return games


def outcomes(games):
    return [(game.seed, game.winner, game.ticks, game.hash) for game in games]


def start_command(*words, **options):
    code = "from bkstealth.cli.main import main; main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = os.environ | {"PYTHONHASHSEED": "random"}
    return subprocess.Popen([sys.executable, "-c", code, *words], env=env, **pipes, **options)


def run_command(*words):
    with start_command(*words) as process:
        out, err = process.communicate(timeout=300)
    return process.returncode, out, err
