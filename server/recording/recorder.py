"""Records a world as it runs."""

import functools
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import msgpack

from bkstealth.server.recording.blocks import Kind
from bkstealth.server.recording.entries import Entry, Plain, store_actions, store_setup
from bkstealth.server.recording.knowledge import Knowledge
from bkstealth.server.recording.version import rules_version
from bkstealth.server.recording.writer import Writer
from bkstealth.server.views.views import Viewer, Views
from bkstealth.server.views.welcome import welcome
from bkstealth.server.world.actions import Action
from bkstealth.server.world.report import state_hash
from bkstealth.server.world.world import World

KEYFRAME_TICKS = 200
HASH_TICKS = 20


class Recorder:
    """Make it before the world's first step. An older recording at `path` is kept unless `replace`.

    It opens a viewer of its own, whose frames it picks out of those that it is given.
    """

    def __init__(self, path: Path, world: World, views: Views, *, replace: bool = False) -> None:
        header = {
            "release": metadata.version("bkstealth"),
            "rules_version": rules_version(),
            "setup": store_setup(world.setup),
            "welcome": welcome(world, None, False),
        }
        self._writer = Writer(Path(path), msgpack.packb(header), replace=replace)
        self._world = world
        self._views = views
        self._viewer = views.open(None)
        self._pack = msgpack.Packer().pack
        self._players: dict[str, Knowledge] = {}
        self._named: set[str] = set()
        self._keyframe_due = True
        self._keyframe_tick = 0
        self._closed = False

    def record(self, actions: Sequence[Action], frames: Sequence[tuple[Viewer, bytes]]) -> None:
        """Add a step or an intervention. `frames` is all that `Views.frames` gave for it."""
        tick = self._world.tick
        truth = next((frame for viewer, frame in frames if viewer is self._viewer), None)
        is_keyframe = self._keyframe_due and truth is not None
        known = {} if truth is None else self._known(frames, is_keyframe)
        digest = state_hash(self._world) if tick % HASH_TICKS == 0 else None
        entry = Entry(tick, store_actions(actions), truth, known, digest)
        self._writer.add(Kind.KEYFRAME if is_keyframe else Kind.MORE, tick, self._pack(entry))
        if is_keyframe:
            self._keyframe_due, self._keyframe_tick = False, tick
        elif not self._keyframe_due and tick + 1 - self._keyframe_tick >= KEYFRAME_TICKS:
            self._keyframe_due = True
            self._views.reset(self._viewer)

    def close(self) -> None:
        """Finish the file. Raises InputError if the disk failed at any point."""
        if not self._closed:
            self._closed = True
            self._views.close(self._viewer)
            self._writer.add(Kind.END, self._world.tick, self._pack(state_hash(self._world)))
            self._writer.close()

    def _known(self, frames: Sequence[tuple[Viewer, bytes]], whole: bool) -> dict[str, Plain]:
        known = {}
        present = {}
        for viewer, frame in frames:
            name = viewer.name
            if name is None or viewer.truth or name in present:
                continue
            knowledge = self._players.get(name) or self._meet(name)
            present[name] = knowledge
            visible = functools.partial(self._views.visible, viewer)
            part = knowledge.reduce(msgpack.unpackb(frame), visible)
            if whole or part:
                known[name] = knowledge.whole(part) if whole else part
        for name in self._players:
            if name not in present:
                known[name] = {"reset": True}
        self._players = present
        return known

    def _meet(self, name: str) -> Knowledge:
        if name not in self._named:
            self._named.add(name)
            self._writer.add(Kind.NAMES, self._world.tick, self._pack([name]))
        return Knowledge()
