"""One game's whole state. `step.step` advances it."""

import hashlib
import heapq
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_ENTITIES, MAX_PLAYERS
from bkstealth.protocol.records import allocate, clear, copy_settings
from bkstealth.server.config.root import Config
from bkstealth.server.mobs.herd import Herd
from bkstealth.server.modes.select import mode_for
from bkstealth.server.stealth.allies import Roster
from bkstealth.server.stealth.ranks import Ranks
from bkstealth.server.world import daylight, script, spawning
from bkstealth.server.world.actions import Reply
from bkstealth.server.world.edits import MapEdits
from bkstealth.server.world.entities import Actor, Entity, Mob, Player
from bkstealth.server.world.schedule import Schedule
from bkstealth.server.world.setup import Setup
from bkstealth.server.world.state import LONG_AGO, NOBODY, PLAYER, Body, Sim

Event = dict[str, Any]


class Tell(NamedTuple):
    """An event for one player. Views add the id of `about` if that player can see it."""

    player: Player
    event: Event
    about: Entity | None


class Announcement(NamedTuple):
    """An event for spectators, and for every player too if it is `public`."""

    event: Event
    public: bool


# A bare entity means that its name, gear or status may have changed.
News = Tell | Announcement | Entity


class World:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.terrain = setup.terrain
        self.sim = sim = allocate(Sim)
        sim.bk, sim.cloak = setup.rules != "cloak", setup.rules != "bk"
        sim.fixed_light = -1 if setup.light is None else setup.light
        sim.size_x, _, sim.size_z = setup.terrain.size
        sim.other_buckets.first_slot = MAX_PLAYERS
        self.tick = 0
        self.day_tick = setup.day_tick
        self.schedule = Schedule()

        self.entities: dict[int, Entity] = {}
        self.players: dict[str, Player] = {}
        # By lower-case name. A mob that the scenario named stays here after its death.
        self.actors: dict[str, Actor] = {}
        self.spawn_counts: dict[str, int] = {}
        self.flying_missiles = 0
        self._last_uid = 0
        self._free_player_slots: list[int] = []
        self._free_other_slots: list[int] = []

        # What the phases of one tick hand to later ones.
        self.swings: list[Actor] = []
        self.blows: list[tuple[Mob, Actor]] = []
        self.dying: list[Actor] = []
        # The rest of a command on a crowd, one share for each tick.
        self.unfinished: deque[Callable[[], None]] = deque()

        # What the last step or intervention gave. Views read `news`, which spans a whole tick.
        self.events: list[Event] = []
        self.replies: list[Reply] = []
        self.news: list[News] = []
        self.news_dropped = 0
        self.begun = self.tick_finished = False

        self.adopt(setup.config)
        # On a big map each takes a tenth of a second once, which no live tick should pay.
        setup.terrain.digest()
        if not setup.spawns:
            setup.terrain.standable()
        self.edits = MapEdits(self)
        self.roster = Roster(self)
        self.herd = Herd(self)
        self.mode = mode_for(self)
        daylight.set_time(self, setup.day_tick)
        spawning.populate(self)
        script.check(self)
        self.script = script.by_tick(setup.script)
        self.mode.start()

    def adopt(self, config: Config) -> None:
        self.ranks = Ranks(config)
        self.config = config
        copy_settings(config, self.sim.config)
        self.sim.sight_only = config.visibility == "sight"

    def find(self, name: str) -> Actor | None:
        """The player or mob of that name, in any letter case."""
        return self.actors.get(name.lower())

    def living(self) -> Iterator[Actor]:
        return (actor for actor in list(self.actors.values()) if actor.body.alive)

    def set_timer(self, entity: Entity, name: str, ticks: int, action: Callable[[], None]) -> None:
        """Run `action` in `ticks`, instead of the entity's timer of that name. Death cancels it."""

        def fire() -> None:
            del entity.timers[name]
            action()

        entity.cancel(name)
        entity.timers[name] = self.schedule.at(self.tick + ticks, fire)

    def emit(self, event: Event, *, public: bool = False) -> None:
        """Put an event in the trace and tell spectators; if `public`, every player too."""
        self.events.append(event)
        self.news.append(Announcement(event, public))

    def tell(self, actor: Actor | None, event: Event, about: Entity | None = None) -> None:
        """Send a private event, if `actor` is a player."""
        if isinstance(actor, Player):
            self.news.append(Tell(actor, event, about))

    def refuse(self, actor: Actor, action: str, reason: str) -> None:
        self.tell(actor, {"type": "refused", "action": action, "reason": reason})

    def restyle(self, entity: Entity) -> None:
        """Note that what clients are told of the entity's gear or status may have changed."""
        self.news.append(entity)

    def seed_for(self, key: str) -> int:
        """The seed of a random stream that nothing but `key` and the game's seed affects."""
        digest = hashlib.blake2b(f"{self.setup.seed} {key}".encode(), digest_size=8).digest()
        return int.from_bytes(digest) >> 2

    def claim_slot(self, kind: int) -> tuple[int, Body]:
        """A fresh body, not yet alive or visible."""
        sim = self.sim
        if free := self._free_player_slots if kind == PLAYER else self._free_other_slots:
            slot = heapq.heappop(free)
        elif kind == PLAYER and sim.player_count < MAX_PLAYERS:
            slot = sim.player_count
            sim.player_count += 1
        elif kind != PLAYER and sim.other_count < MAX_ENTITIES - MAX_PLAYERS:
            slot = MAX_PLAYERS + sim.other_count
            sim.other_count += 1
        else:
            raise InputError("The world is full.")
        self._last_uid += 1
        body = sim.bodies[slot]
        body.kind, body.uid, body.target = kind, self._last_uid, NOBODY
        body.swing_tick = body.hurt_tick = body.revealed_tick = LONG_AGO
        return slot, body

    def remove(self, entity: Entity) -> None:
        """Free an entity's slot. Whoever still holds the entity keeps a copy of its last state."""
        entity.cancel_all()
        entity.removed = True
        body = entity.body
        body.alive = body.visible = False
        self.sim.layout += 1
        entity.body = _copy(body)
        clear(body)
        del self.entities[entity.slot]
        if isinstance(entity, Player):
            entity.hider, entity.controls = _copy(entity.hider), _copy(entity.controls)
            heapq.heappush(self._free_player_slots, entity.slot)
        else:
            heapq.heappush(self._free_other_slots, entity.slot)


def _copy(record: Any) -> Any:
    return type(record).from_buffer_copy(record)
