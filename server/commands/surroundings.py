"""Operators' commands on blocks and time."""

import math

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_FILL_BLOCKS
from bkstealth.protocol.text import short_id
from bkstealth.server.commands.anyone import Answer
from bkstealth.server.commands.words import Words, ticks_in
from bkstealth.server.world import daylight
from bkstealth.server.world.setup import MIDNIGHT_TICK, NOON_TICK
from bkstealth.server.world.sounds import make_sound

_TIMES = {"day": 1000, "noon": NOON_TICK, "night": 13_000, "midnight": MIDNIGHT_TICK}
_FILL_MODES = ("replace", "destroy", "hollow", "outline")


def setblock(words: Words) -> Answer:
    cell, block = words.cell(), words.block()
    words.skip("replace", "destroy")
    words.end()
    words.world.edits.fill(block, cell, cell)
    return Answer(f"Set the block at {', '.join(map(str, cell))}.")


def fill(words: Words) -> Answer:
    corner, other, block = words.cell(), words.cell(), words.block()
    mode = words.choice("a way to fill", _FILL_MODES) if words else "replace"
    words.end()
    volume = math.prod(abs(a - b) + 1 for a, b in zip(corner, other, strict=True))
    if volume > MAX_FILL_BLOCKS:
        raise InputError(f"That is {volume:,} blocks, and the most is {MAX_FILL_BLOCKS:,}.")
    edits = words.world.edits
    if mode in ("hollow", "outline"):
        changed = edits.fill_shell(block, corner, other, emptied=mode == "hollow")
    else:
        changed = edits.fill(block, corner, other)
    return Answer(f"Changed {changed:,} block{'s' * (changed != 1)}.", changed)


def playsound(words: Words) -> Answer:
    sound_id = short_id(words.next("a sound's id"))
    pos = words.position() if words else words.here()
    words.end()
    radius = words.world.herd.cue_radius(sound_id)
    if not radius:
        raise InputError(f"{sound_id} is not in the config's sound.cues, so nobody would hear it.")
    make_sound(words.world, "other", pos, radius, None, lures=True)
    return Answer(f"Played {sound_id}, which carries {radius:g} blocks.", radius)


def time(words: Words) -> Answer:
    world, verb = words.world, words.choice("set, add or query", ("set", "add", "query"))
    day_tick = world.day_tick
    if verb == "query":
        words.skip("daytime")
    elif verb == "set" and not words.at_digit():
        day_tick = _TIMES[words.choice("a time", _TIMES)]
    else:
        day_tick = ticks_in(words.next("a time")) + (verb == "add") * day_tick
    words.end()
    daylight.set_time(world, day_tick)
    return Answer(f"The time is {world.day_tick}.", world.day_tick)
