"""Each viewer's tick message: the kernel's frame, with the rarer parts added by Python."""

import heapq
from collections import defaultdict
from typing import Any

import attrs
import msgpack
import numpy as np

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_MOVED_DOORS
from bkstealth.protocol.records import allocate, as_array
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.server.combat.gear import held_item
from bkstealth.server.views import fields
from bkstealth.server.views.frames import pack_frames
from bkstealth.server.views.state import KEYS, MAX_VIEWERS, ViewState
from bkstealth.server.views.words import Words
from bkstealth.server.world.edits import blocks_event
from bkstealth.server.world.entities import Actor, Entity, Mob, Player
from bkstealth.server.world.state import NOBODY
from bkstealth.server.world.world import Announcement, Event, Tell, World


@attrs.define(eq=False)
class Viewer:
    """One stream of tick messages. It follows `player`, or has the truth if there is none."""

    index: int
    player: Player | None
    fills_known: int
    # For each door cell, the last event about it and how many fills there had been by then.
    doors_told: dict[Cell, tuple[int, Event]] = attrs.field(factory=dict)
    status: dict[str, Any] | None = None

    @property
    def name(self) -> str | None:
        return None if self.player is None else self.player.name

    @property
    def truth(self) -> bool:
        return self.player is None or self.player.spectator


@attrs.define
class _Extras:
    """The parts of one message that are not the kernel's."""

    status: dict[str, Any] | None = None
    events: list[tuple[Event, Entity | None]] = attrs.field(factory=list)


class Views:
    """Call `frames` after every step. It may also be called between steps."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._state = state = allocate(ViewState)
        self._words = words = Words(state.out)
        self._output = memoryview(state.out.buffer).cast("B")  # type: ignore[arg-type]
        self._viewers: dict[int, Viewer] = {}
        self._open: list[Viewer] | None = None
        self._following: dict[Player | None, list[Viewer]] = {}
        self._spectators: set[Viewer] = set()
        self._fresh: set[Viewer] = set()
        self._free_indices: list[int] = []
        self._extras: defaultdict[Viewer, _Extras] = defaultdict(_Extras)
        self._news_read = world.news_dropped + len(world.news) if world.begun else 0
        self._last_tick = -1
        for index, key in enumerate(KEYS):
            state.keys[index] = words.of(key)
        words.describe(state.me, fields.Me)
        words.describe(state.hud, fields.Hud)
        words.describe(state.seen, fields.Seen)
        words.describe(state.heard, fields.Heard)
        for entity in world.entities.values():
            self._label(entity)

    def open(self, name: str | None) -> Viewer:
        """Start a stream of what the player of that name knows, or with None, of the truth."""
        player = None if name is None else self._world.find(name)
        if name is not None and not isinstance(player, Player):
            raise InputError(f"There is no player called {name!r}.")
        if len(self._viewers) == MAX_VIEWERS:
            raise InputError("There are too many viewers.")
        index = heapq.heappop(self._free_indices) if self._free_indices else len(self._viewers)
        followed = player if isinstance(player, Player) else None
        viewer = self._viewers[index] = Viewer(index, followed, len(self._world.edits.fills))
        self._following.setdefault(followed, []).append(viewer)
        self._open = None
        self.reset(viewer)
        return viewer

    def close(self, viewer: Viewer) -> None:
        """End a stream. One whose player has left ends by itself."""
        if self._viewers.get(viewer.index) is not viewer:
            return
        del self._viewers[viewer.index]
        heapq.heappush(self._free_indices, viewer.index)
        self._following[viewer.player].remove(viewer)
        if not self._following[viewer.player]:
            del self._following[viewer.player]
        self._spectators.discard(viewer)
        self._fresh.discard(viewer)
        self._open = None
        as_array(self._state.doors[viewer.index])[: self._world.sim.door_count] = False

    def reset(self, viewer: Viewer) -> None:
        """Make the viewer's next message whole, so that those before it are not needed."""
        if self._viewers.get(viewer.index) is viewer:
            self._fresh.add(viewer)

    def visible(self, viewer: Viewer) -> list[tuple[int, int]]:
        """(id, uid) of each entity in the viewer's last frame."""
        known, faces = self._known(viewer), self._state.faces
        ids = np.flatnonzero(known["shown"])
        slots = known["slot"][ids].tolist()
        return [
            (entity_id, faces[slot].uid)
            for entity_id, slot in zip(ids.tolist(), slots, strict=True)
        ]

    def frames(self) -> list[tuple[Viewer, bytes]]:
        """Each open viewer's `tick` message, as msgpack."""
        world, state = self._world, self._state
        if self._news_read != world.news_dropped + len(world.news):
            self._read_news()
        if self._fresh:
            self._start_afresh()
        viewers = self._open if self._open is not None else self._list_open()
        state.frame += 1
        state.with_sounds, self._last_tick = world.tick != self._last_tick, world.tick
        frames: list[tuple[Viewer, bytes]] = []
        while (first := len(frames)) < len(viewers):
            stop = pack_frames(world.sim, world.terrain.grid, state, first)
            ends: list[int] = state.frame_ends[first:stop]  # type: ignore[index, assignment]
            packed, start = self._output[: ends[-1]].tobytes(), 0
            for viewer, end in zip(viewers[first:stop], ends):  # noqa: B905 (slow in a hot loop)
                frames.append((viewer, packed[start:end]))
                start = end
            if state.door_sighting_count:
                self._report_doors()
        if self._extras:
            extras, self._extras = self._extras, defaultdict(_Extras)
            for position, (viewer, frame) in enumerate(frames):
                if viewer in extras:
                    frames[position] = viewer, self._extend(viewer, frame, extras[viewer])
        return frames

    def _list_open(self) -> list[Viewer]:
        self._open = list(self._viewers.values())
        self._state.open_count = len(self._open)
        as_array(self._state.open)[: len(self._open)] = list(self._viewers)
        return self._open

    def _read_news(self) -> None:
        world = self._world
        unread = world.news[max(self._news_read - world.news_dropped, 0) :]
        self._news_read = world.news_dropped + len(world.news)
        for entity in dict.fromkeys(item for item in unread if isinstance(item, Entity)):
            self._restyle(entity)
        for item in unread:
            if isinstance(item, Tell):
                for viewer in self._following.get(item.player, ()):
                    self._extras[viewer].events.append((item.event, item.about))
            elif isinstance(item, Announcement):
                for viewer in self._viewers.values() if item.public else self._truth_viewers():
                    self._extras[viewer].events.append((item.event, None))

    def _truth_viewers(self) -> set[Viewer]:
        return self._spectators | {viewer for viewer in self._fresh if viewer.truth}

    def _restyle(self, entity: Entity) -> None:
        viewers = self._following.get(entity, ()) if isinstance(entity, Player) else ()
        for viewer in list(viewers):
            if entity.removed:
                self.close(viewer)
            elif viewer.truth != (viewer in self._spectators):
                self._spectators.discard(viewer)
                self.reset(viewer)
            else:
                self._update_status(viewer)
        if not entity.removed:
            self._label(entity)

    def _label(self, entity: Entity) -> None:
        labels, word = self._state.faces[entity.slot].labels, self._words.of
        labels.type = word(entity.type)
        labels.name = labels.team = labels.gear = 0
        labels.attitude = word(entity.kind.attitude) if isinstance(entity, Mob) else 0
        if isinstance(entity, Actor):
            gear = entity.gear
            labels.name, labels.team = word(entity.public_name), word(entity.team)
            carried = {"held": held_item(entity), "offhand": gear.offhand}
            labels.gear = word({**carried, "armor": gear.worn_items()})

    def _update_status(self, viewer: Viewer) -> None:
        if (player := viewer.player) is None:
            return
        status = {
            "hotbar": list(player.gear.hotbar),
            "offhand": player.gear.offhand,
            "armor": player.gear.worn_items(),
            "armor_points": player.body.worn_armor,
            "arrows": player.gear.arrows,
            "effects": list(player.effects),
            "allies": self._world.roster.in_force(player),
            "team": player.team,
            "spectator": player.spectator,
        }
        if status != viewer.status:
            viewer.status = self._extras[viewer].status = status

    def _start_afresh(self) -> None:
        world = self._world
        greeting = world.mode.greeting()
        for viewer in self._fresh:
            state = self._state.viewers[viewer.index]
            state.player = NOBODY if viewer.player is None else viewer.player.slot
            state.fresh, state.truth, viewer.status = True, viewer.truth, None
            if viewer.truth:
                self._spectators.add(viewer)
            self._update_status(viewer)
            # Messages may have been dropped, so say again all that they told of the map.
            missed = _map_changes(viewer, world.edits.fills)
            events = self._extras[viewer].events
            events[:0] = [(event, None) for event in missed]
            events += [(event, None) for event in greeting]
        self._fresh.clear()

    def _report_doors(self) -> None:
        state, edits = self._state, self._world.edits
        sightings = as_array(state.door_sightings)[: state.door_sighting_count].tolist()
        seen = [divmod(sighting, MAX_MOVED_DOORS) for sighting in sightings]
        # By place: the order in which doors were first used is not the viewer's to know.
        for viewer_index, door_index in sorted(seen, key=lambda s: min(edits.doors[s[1]].public)):
            viewer = self._viewers[viewer_index]
            for cell in edits.doors[door_index].public:
                event = blocks_event(self._world.terrain.block_at(*cell), cell, cell)
                viewer.doors_told[cell] = len(edits.fills), event
                self._extras[viewer].events.append((event, None))

    def _known(self, viewer: Viewer) -> Any:
        id_count = self._state.viewers[viewer.index].id_count
        return as_array(self._state.known[viewer.index])[:id_count]

    def _extend(self, viewer: Viewer, frame: bytes, extras: _Extras) -> bytes:
        parts: dict[str, Any] = {} if extras.status is None else {"status": extras.status}
        if extras.events:
            parts["events"] = [self._identified(viewer, *item) for item in extras.events]
        # Both maps have under 16 keys, so each header is one byte that holds the count.
        return b"%c%b%b" % (frame[0] + len(parts), frame[1:], msgpack.packb(parts)[1:])

    def _identified(self, viewer: Viewer, event: Event, about: Entity | None) -> Event:
        if about is None or about.removed:
            return event
        known = self._known(viewer)
        ids = np.flatnonzero((known["slot"] == about.slot) & (known["shown"] != 0))
        if not len(ids):
            return event
        name = about.public_name if isinstance(about, Actor) else None
        return {**event, "id": int(ids[0]), **({} if name is None else {"name": name})}


def _map_changes(viewer: Viewer, fills: list[Event]) -> list[Event]:
    """All that the viewer has been told of the map since its welcome, in the order it was told."""
    numbered_fills = list(enumerate(fills[viewer.fills_known :], viewer.fills_known))
    told = [*viewer.doors_told.values(), *numbered_fills]
    return [event for _, event in sorted(told, key=lambda entry: entry[0])]
