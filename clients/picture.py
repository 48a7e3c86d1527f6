"""A client's picture of the world: messages in, typed state out. It has no socket or clock."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bkstealth.clients.state import (
    Entity,
    Hud,
    MapInfo,
    Me,
    Sound,
    Status,
    StealthInfo,
    Welcome,
    from_wire,
)
from bkstealth.protocol.block_log import BlockLog
from bkstealth.protocol.wire import (
    MOVE_ROW_LENGTH,
    POSES,
    POSITION_STEPS_PER_BLOCK,
    YAW_STEPS_PER_TURN,
)

if TYPE_CHECKING:
    from bkstealth.protocol.terrain.chunks import Assembler
    from bkstealth.protocol.terrain.terrain import Terrain

_BLOCKS_PER_STEP = 1 / POSITION_STEPS_PER_BLOCK
# Indexed by the wire's yaw, of either sign. Sharing these spares a new float for each move.
_DEGREES = tuple(
    step * 360 / YAW_STEPS_PER_TURN
    for step in (*range(YAW_STEPS_PER_TURN), *range(-YAW_STEPS_PER_TURN, 0))
)
_FASTEST_BLOCKS_PER_TICK = 4.0

_shared_terrains: "weakref.WeakValueDictionary[str, Terrain]" = weakref.WeakValueDictionary()


def share_terrain(terrain: "Terrain") -> "Terrain":
    """Offer `terrain` to every picture whose welcome names its digest. Don't change it afterwards.

    Returns the shared copy, which stays on offer for as long as anyone holds it.
    """
    return _shared_terrains.setdefault(terrain.digest(), terrain)


class Picture:
    """All that one client has been told.

    `appeared`, `vanished`, `sounds` and `events` are those of the latest tick alone.
    `events` are maps, as on the wire. `terrain_version` changes whenever `terrain` does.
    """

    def __init__(self) -> None:
        self.welcome = Welcome()
        self.tick = 0
        self.me = Me()
        self.status = Status()
        self.hud = Hud()
        self.entities: dict[int, Entity] = {}
        self.appeared: Sequence[Entity] = ()
        self.vanished: Sequence[Entity] = ()
        self.sounds: Sequence[Sound] = ()
        self.events: Sequence[dict[str, Any]] = ()
        self.terrain_version = 0
        self.score: Mapping[str, Any] = {}
        self._keeping = False
        self._my_last_step = 0, 0.0, 0.0
        self._last_moves: tuple[int, Sequence[int]] = 0, ()
        self._shared: Terrain | None = None
        self._edited: Terrain | None = None
        self._edits = BlockLog()
        self._download: Assembler | None = None

    @property
    def terrain(self) -> "Terrain | None":
        """The map as this client knows it, to be read only. If None, ask the server for it."""
        if self._shared is None:
            self._shared = _shared_terrains.get(self.welcome.map.digest)
            if self._shared is None:
                return None
            self.terrain_version += 1
        if self._edits:
            # A download may already hold some of these. Repeating them in order is harmless.
            if self._edited is None:
                self._edited = self._shared.copy()
            for event in self._edits:
                block, corner, other = event["block"], tuple(event["from"]), tuple(event["to"])
                if corner == other:
                    self._edited.set_blocks([(corner, block)])
                else:
                    self._edited.fill(block, corner, other)
            self._edits = BlockLog()
        return self._shared if self._edited is None else self._edited

    @property
    def unedited_terrain(self) -> "Terrain | None":
        """The map as it was handed over, shared with other pictures."""
        return self.terrain and self._shared

    @property
    def cooperative(self) -> bool:
        """Whether the game is a heist, in which all players are partners."""
        return self.score.get("mode") == "heist"

    def velocity(self, entity: Entity | None = None) -> tuple[float, float]:
        """How far an entity, or else you, moved along x and z in the latest tick."""
        tick, dx, dz = self._my_last_step if entity is None else self._last_step_of(entity)
        teleported = dx * dx + dz * dz > _FASTEST_BLOCKS_PER_TICK**2
        return (dx, dz) if tick == self.tick and not teleported else (0.0, 0.0)

    def apply(self, message: Mapping[str, Any]) -> None:
        """Take in one decoded message. Types that say nothing of the world are ignored."""
        kind = message["type"]
        if kind == "tick":
            if self._keeping:
                self._apply_keeping_news(message)
            else:
                self._apply_tick(message)
        elif kind == "welcome":
            self._apply_welcome(message)
        elif kind == "terrain":
            self._apply_chunk(message)

    def keep_news(self) -> None:
        """Carry this tick's events, sounds, comings and goings, all unread, into the next."""
        self._keeping = bool(self.appeared or self.vanished or self.sounds or self.events)

    def _last_step_of(self, entity: Entity) -> tuple[int, float, float]:
        # Looked up when asked for: noting it on every entity would double the cost of a move.
        tick, rows = self._last_moves
        ids = rows[::MOVE_ROW_LENGTH]
        if not entity.visible or entity.id not in ids:
            return tick, 0.0, 0.0
        row = ids.index(entity.id) * MOVE_ROW_LENGTH
        return tick, rows[row + 1] * _BLOCKS_PER_STEP, rows[row + 3] * _BLOCKS_PER_STEP

    def _apply_keeping_news(self, message: Mapping[str, Any]) -> None:
        self._keeping = False
        kept = self.appeared, self.vanished, self.sounds, self.events
        self._apply_tick(message)
        self.appeared = [*kept[0], *self.appeared]
        self.vanished = [*kept[1], *self.vanished]
        self.sounds = [*kept[2], *self.sounds]
        self.events = [*kept[3], *self.events]

    def _apply_welcome(self, message: Mapping[str, Any]) -> None:
        parts = {
            "map": from_wire(MapInfo, message["map"]),
            "stealth": from_wire(StealthInfo, message["stealth"]),
        }
        self.welcome = from_wire(Welcome, {**message, **parts})
        self.tick, self.score = self.welcome.tick, {}
        self._shared = _shared_terrains.get(self.welcome.map.digest)
        self._edited = self._download = None
        self._edits = BlockLog()
        self.terrain_version += 1

    def _apply_chunk(self, message: Mapping[str, Any]) -> None:
        if self._shared is not None:
            self._download = None
            return
        # Terrain brings in numba, which a client that never asks for the map can do without.
        from bkstealth.protocol.terrain.chunks import Assembler

        if self._download is None:
            self._download = Assembler()
        terrain = self._download.add(dict(message))
        if terrain is not None:
            self._download = None
            self._shared = share_terrain(terrain)
            self.terrain_version += 1

    def _apply_tick(self, message: Mapping[str, Any]) -> None:
        tick = self.tick = message["tick"]
        self.appeared = self.vanished = self.sounds = self.events = ()
        if "me" in message:
            me = self.me
            x, z = me.x, me.z
            _update(me, message["me"])
            self._my_last_step = tick, me.x - x, me.z - z
        if "status" in message:
            self.status = from_wire(Status, message["status"])
        if "hud" in message:
            self.hud = from_wire(Hud, message["hud"])

        entities = self.entities
        if "vanish" in message or "reset" in message:
            gone = list(entities) if message.get("reset") else message.get("vanish", ())
            self.vanished = [entities.pop(entity_id) for entity_id in gone]
            for entity in self.vanished:
                entity.visible = False
        if "appear" in message:
            self.appeared = [from_wire(Entity, fields) for fields in message["appear"]]
            for entity in self.appeared:
                entities[entity.id] = entity
        if "move" in message:
            self._last_moves = tick, message["move"]
            row = iter(message["move"])
            # Passing `strict` takes zip off its fast path, and this runs per bot per tick.
            for entity_id, dx, dy, dz, yaw in zip(row, row, row, row, row):  # noqa: B905
                entity = entities[entity_id]
                entity.x += dx * _BLOCKS_PER_STEP
                entity.z += dz * _BLOCKS_PER_STEP
                if dy:
                    entity.y += dy * _BLOCKS_PER_STEP
                entity.yaw = _DEGREES[yaw]
        if "pose" in message:
            row = iter(message["pose"])
            for entity_id, pitch, flags in zip(row, row, row):  # noqa: B905
                e = entities[entity_id]
                e.pitch = pitch
                e.crouching, e.sprinting, e.blocking, e.drawing, e.swinging, e.hurt = POSES[flags]
        if "change" in message:
            for fields in message["change"]:
                _update(entities[fields["id"]], fields)

        if "sounds" in message:
            heard = message["sounds"]
            self.sounds = [Sound(one["kind"], one["bearing"], one["loudness"]) for one in heard]
        if "events" in message:
            self.events = message["events"]
            for event in self.events:
                if event["type"] == "blocks":
                    self._edits.note(event)
                    self.terrain_version += 1
                elif event["type"] == "score":
                    self.score = event


def _update(target: Me | Entity, fields: Mapping[str, Any]) -> None:
    try:
        for name, value in fields.items():
            setattr(target, name, value)
    except AttributeError:
        # A newer server sent a field that we don't know.
        for name, value in fields.items():
            with suppress(AttributeError):
                setattr(target, name, value)
