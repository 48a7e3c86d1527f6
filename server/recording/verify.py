"""Plays a recording's inputs again and compares the outcome with the recorded one."""

import itertools

import attrs
import msgpack

from bkstealth.protocol.errors import InputError
from bkstealth.server.recording.entries import restore_actions, restore_setup
from bkstealth.server.recording.reader import Recording
from bkstealth.server.views.views import Views
from bkstealth.server.world.report import state_hash
from bkstealth.server.world.step import intervene, step
from bkstealth.server.world.world import World

_SHOWN_CHARS = 200


@attrs.frozen
class Difference:
    tick: int
    text: str


def first_difference(recording: Recording) -> Difference | None:
    """Compare what a spectator sees in every tick, and the whole state wherever it was hashed."""
    if recording.damage:
        raise InputError(f"{recording.path}: {recording.damage}")
    with recording.reading():
        world = World(restore_setup(recording.header["setup"], "setup"))
    views = Views(world)
    viewer = views.open(None)
    agreed_tick = 0
    for entry, is_keyframe in recording.entries():
        try:
            actions = restore_actions(entry.actions, f"{recording.path}: tick {entry.tick}")
        except (TypeError, LookupError):
            raise InputError(f"{recording.path}: tick {entry.tick} has a bad action.") from None
        if is_keyframe:
            views.reset(viewer)
        (intervene if entry.tick == world.tick else step)(world, actions)
        if entry.truth is not None:
            [(_, frame)] = views.frames()
            if frame != entry.truth and (text := _contrast(entry.truth, frame)):
                return Difference(entry.tick, text)
        if entry.hash is not None:
            if state_hash(world) != entry.hash:
                return _unseen_difference(entry.tick, agreed_tick)
            agreed_tick = entry.tick
    if recording.final_hash not in (None, state_hash(world)):
        return _unseen_difference(world.tick, agreed_tick)
    return None


def _unseen_difference(tick: int, agreed_tick: int) -> Difference:
    return Difference(
        tick,
        f"the state's hash differs. It last agreed at tick {agreed_tick}, and no view differs.",
    )


def _contrast(recorded: bytes, replayed: bytes) -> str | None:
    """Name the first part of two `tick` messages that differs."""
    before, now = msgpack.unpackb(recorded), msgpack.unpackb(replayed)
    # Events come first, since they tend to be the cause.
    for key in ("events", *before, *now):
        old, new = before.get(key, []), now.get(key, [])
        if old != new:
            if key not in ("move", "pose") and isinstance(old, list):
                old, new = next(p for p in itertools.zip_longest(old, new) if p[0] != p[1])
            return f"`{key}` had {_shown(old)}, and now has {_shown(new)}."
    return None


def _shown(part: object) -> str:
    return "nothing" if part in (None, []) else str(part)[:_SHOWN_CHARS]
