"""Each viewer's tick message: the kernel's frame, with the rarer parts added by Python."""

import heapq
from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_MOVED_DOORS
from bkstealth.protocol.records import allocate, as_array
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.server.combat.gear import held_item
from bkstealth.server.views import fields
from bkstealth.server.views.extras import Mailbag, pack_events
from bkstealth.server.views.frames import id_of, pack_frames
from bkstealth.server.views.state import KEYS, MAX_VIEWERS, ViewState
from bkstealth.server.views.words import Words
from bkstealth.server.world.edits import blocks_event
from bkstealth.server.world.entities import Actor, Entity, Mob, Player
from bkstealth.server.world.state import NOBODY
from bkstealth.server.world.world import Announcement, Event, News, Tell, World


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
        self._mail = Mailbag()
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
        state = self._state
        known = as_array(state.known[viewer.index])[: state.viewers[viewer.index].id_count]
        ids = np.flatnonzero(known["shown"])
        slots = known["slot"][ids].tolist()
        return [
            (entity_id, state.faces[slot].uid)
            for entity_id, slot in zip(ids.tolist(), slots, strict=True)
        ]

    def frames(self) -> list[tuple[Viewer, bytes]]:
        """Each open viewer's `tick` message, as msgpack."""
        world, state = self._world, self._state
        news = world.news[max(self._news_read - world.news_dropped, 0) :]
        self._news_read = world.news_dropped + len(world.news)
        if news:
            for entity in dict.fromkeys(item for item in news if isinstance(item, Entity)):
                self._restyle(entity)
        if self._fresh:
            self._start_afresh()
        state.frame += 1
        state.with_sounds, self._last_tick = world.tick != self._last_tick, world.tick
        frames, door_sightings = self._pack()
        if news:
            self._post(news)
        if self._fresh:
            self._greet()
        if door_sightings:
            self._report_doors(door_sightings)
        return self._mail.deliver(frames)

    def _pack(self) -> tuple[list[tuple[Viewer, bytes]], list[int]]:
        world, state = self._world, self._state
        viewers = self._open if self._open is not None else self._list_open()
        frames: list[tuple[Viewer, bytes]] = []
        door_sightings: list[int] = []
        while (first := len(frames)) < len(viewers):
            stop = pack_frames(world.sim, world.terrain.grid, state, first)
            ends: list[int] = state.frame_ends[first:stop]  # type: ignore[index, assignment]
            packed, start = self._output[: ends[-1]].tobytes(), 0
            for viewer, end in zip(viewers[first:stop], ends):  # noqa: B905 (slow in a hot loop)
                frames.append((viewer, packed[start:end]))
                start = end
            if count := state.door_sighting_count:
                door_sightings += as_array(state.door_sightings)[:count].tolist()
        return frames, door_sightings

    def _list_open(self) -> list[Viewer]:
        self._open = list(self._viewers.values())
        self._state.open_count = len(self._open)
        as_array(self._state.open)[: len(self._open)] = list(self._viewers)
        return self._open

    def _post(self, news: list[News]) -> None:
        """Address the tick's events. Public ones in a row are packed and handed out as one."""
        public: list[Event] = []
        for item in news:
            if isinstance(item, Announcement) and item.public:
                public.append(item.event)
            elif isinstance(item, Announcement) and self._spectators:
                self._broadcast(public)
                self._send(self._spectators, [item.event])
            elif isinstance(item, Tell):
                self._broadcast(public)
                for viewer in self._following.get(item.player, ()):
                    self._send([viewer], [self._identified(viewer, item.event, item.about)])
        self._broadcast(public)

    def _broadcast(self, events: list[Event]) -> None:
        if events:
            self._mail.broadcast(pack_events(events))
            events.clear()

    def _send(self, viewers: Iterable[Viewer], events: list[Event]) -> None:
        packed = pack_events(events)
        for viewer in viewers:
            self._mail.of(viewer).events.append(packed)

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
            viewer.status = self._mail.of(viewer).status = status

    def _start_afresh(self) -> None:
        for viewer in self._fresh:
            state = self._state.viewers[viewer.index]
            state.player = NOBODY if viewer.player is None else viewer.player.slot
            state.fresh, state.truth, viewer.status = True, viewer.truth, None
            if viewer.truth:
                self._spectators.add(viewer)
            self._update_status(viewer)
            # Messages may have been dropped, so say again all that they told of the map.
            self._send([viewer], _map_changes(viewer, self._world.edits.fills))

    def _greet(self) -> None:
        self._send(self._fresh, self._world.mode.greeting())
        self._fresh.clear()

    def _report_doors(self, sightings: list[int]) -> None:
        edits = self._world.edits
        seen = [divmod(sighting, MAX_MOVED_DOORS) for sighting in sightings]
        # By place: the order in which doors were first used is not the viewer's to know.
        for viewer_index, door_index in sorted(seen, key=lambda s: min(edits.doors[s[1]].public)):
            viewer = self._viewers[viewer_index]
            for cell in edits.doors[door_index].public:
                event = blocks_event(self._world.terrain.block_at(*cell), cell, cell)
                viewer.doors_told[cell] = len(edits.fills), event
                self._send([viewer], [event])

    def _identified(self, viewer: Viewer, event: Event, about: Entity | None) -> Event:
        if about is None or about.removed:
            return event
        entity_id = id_of(self._state, viewer.index, about.slot)
        if entity_id == NOBODY:
            return event
        name = about.public_name if isinstance(about, Actor) else None
        return {**event, "id": entity_id, **({} if name is None else {"name": name})}


def _map_changes(viewer: Viewer, fills: list[Event]) -> list[Event]:
    """All that the viewer has been told of the map since its welcome, in the order it was told."""
    numbered_fills = list(enumerate(fills[viewer.fills_known :], viewer.fills_known))
    told = [*viewer.doors_told.values(), *numbered_fills]
    return [event for _, event in sorted(told, key=lambda entry: entry[0])]
