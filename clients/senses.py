"""The part of a Bot that only reads: itself, others, the map and what just happened."""

import inspect
import math
import random
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from bkstealth.clients import aim
from bkstealth.clients.clues import Clue, Clues
from bkstealth.clients.events import Event, events_in
from bkstealth.clients.picture import Picture
from bkstealth.clients.places import places_in
from bkstealth.clients.state import Entity, Hud, Point, Status, Target, position_of
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.protocol.wire import STANDING_EYE_BLOCKS

E = TypeVar("E", bound=Event)
Handler = TypeVar("Handler", bound=Callable[[Any], object])


class Senses:
    """What a bot knows, which is just what a person's client is sent."""

    def __init__(self, picture: Picture, seed: int) -> None:
        self.picture = picture
        self.name = picture.welcome.name
        self.me = picture.me
        self.random = random.Random(f"{seed}/{self.name}")
        """Seeded by the game and your name, so that a game repeats."""
        self._terrain = picture.terrain
        self._clues = Clues(picture)
        self._events: list[Event] | None = None
        self._handlers: list[tuple[tuple[type[Event], ...], Callable[[Any], object]]] = []

    @property
    def now(self) -> int:
        """The latest tick that you have seen."""
        return self.picture.tick

    @property
    def hud(self) -> Hud:
        return self.picture.hud

    @property
    def status(self) -> Status:
        return self.picture.status

    @property
    def score(self) -> Mapping[str, Any]:
        """The game mode's latest `score` event; empty without a mode."""
        return self.picture.score

    @property
    def terrain(self) -> Terrain:
        """The map as you know it. Read it; don't change it."""
        # After a reconnection, the old map stands in until the new one has arrived.
        self._terrain = self.picture.terrain or self._terrain
        assert self._terrain is not None, "drivers start a bot only once it has its map"
        return self._terrain

    @property
    def entities(self) -> list[Entity]:
        """Everything in view, nearest first."""
        return sorted(self.picture.entities.values(), key=self.distance_to)

    @property
    def events(self) -> list[Event]:
        """What happened in the latest tick."""
        if self._events is None:
            self._events = events_in(self.picture)
        return self._events

    @property
    def clue(self) -> Clue | None:
        """Where an enemy out of view probably is: last seen, heard, felt or given away."""
        return self._clues.best()

    def events_of(self, *kinds: type[E]) -> list[E]:
        """The latest tick's events of these classes."""
        return [event for event in self.events if isinstance(event, kinds)]

    def on(self, *kinds: type[Event]) -> Callable[[Handler], Handler]:
        """Decorate a function to have it called with each such event, before `play` resumes."""
        if not kinds or not all(inspect.isclass(kind) for kind in kinds):
            raise TypeError("on needs event classes, as in `@bot.on(Hurt)`")

        def register(handler: Handler) -> Handler:
            if inspect.iscoroutinefunction(handler):
                raise TypeError("a handler cannot wait, so write it with `def`, not `async def`")
            self._handlers.append((kinds, handler))
            return handler

        return register

    def nearest_enemy(self) -> Entity | None:
        """The nearest living hostile mob, or player who is neither teammate nor ally, in view."""
        return aim.nearest_enemy(self.picture)

    def enemies(self) -> list[Entity]:
        """All enemies in view, nearest first."""
        return [entity for entity in self.entities if aim.is_enemy(self.picture, entity)]

    def teammates(self) -> list[Entity]:
        """The living players of your team that are in view, nearest first."""
        team = self.picture.status.team
        mates = [e for e in self.picture.entities.values() if team and e.team == team and e.alive]
        return sorted(mates, key=self.distance_to)

    def find(self, name: str) -> Entity | None:
        """The entity in view with that name, or else the nearest of that type."""
        wanted, entities = name.lower(), self.entities
        named = (entity for entity in entities if (entity.name or "").lower() == wanted)
        typed = (entity for entity in entities if entity.type == wanted.removeprefix("minecraft:"))
        return next(named, None) or next(typed, None)

    def distance_to(self, target: Target) -> float:
        """From your feet to an entity's, or to a point."""
        me = self.me
        return math.dist((me.x, me.y, me.z), position_of(target))

    def bearing_to(self, target: Target) -> float:
        """The yaw that faces an entity or a point."""
        x, _, z = position_of(target)
        return aim.bearing(x - self.me.x, z - self.me.z)

    def point_at(self, yaw: float, blocks: float) -> Point:
        """The point that far from your feet along a yaw."""
        return aim.point_towards(self.me, yaw, blocks)

    def in_reach(self, entity: Entity) -> bool:
        """Whether a swing in the next tick would reach, if you both move on as you are."""
        return aim.in_reach(self.me, entity, aim.closing_velocity(self.picture, entity))

    def is_faced_by(self, entity: Entity, degrees: float = 60.0) -> bool:
        """Whether you are within a cone that wide around the way an entity faces."""
        return aim.turn_between(entity.yaw, self.bearing_to(entity) + 180.0) <= degrees / 2

    def can_see(self, target: Target) -> bool:
        """Whether no block is between your eyes and those of someone standing there."""
        me, (x, y, z) = self.me, position_of(target)
        return clear_line(self.terrain.grid, me.x, me.eye_y, me.z, x, y + STANDING_EYE_BLOCKS, z)

    def light_at(self, target: Target) -> int:
        """The light, 0 to 15, that the meter of someone standing there would read."""
        everywhere = self.picture.welcome.map.light
        if everywhere is not None:
            return everywhere
        x, y, z = map(math.floor, position_of(target))
        return self.terrain.light_at(x, y, z, self.hud.darkening)

    def random_spot(self, radius: float = 24.0, near: Target | None = None) -> Point:
        """A place to stand within `radius` of you, or of `near`; failing that, where you are."""
        centre = self.me.pos if near is None else position_of(near)
        places = places_in(self.picture.unedited_terrain or self.terrain)
        return places.pick(self.random, centre, radius, self.me.pos) or self.me.pos

    def dark_spot(self, radius: float = 8.0, near: Target | None = None) -> Point:
        """One of the darkest places within `radius`, and of those one near you."""
        spots = [self.random_spot(radius, near) for _ in range(8)]
        return min(spots, key=lambda spot: (self.light_at(spot), self.distance_to(spot)))

    def has(self, item: str) -> bool:
        """Whether you carry such an item, on the hotbar or in the off hand."""
        return self.slot_of(item) is not None or self.status.offhand == item

    def slot_of(self, item: str) -> int | None:
        """The first hotbar slot with that item. "sword" finds an `iron_sword`."""
        wanted = item.lower().removeprefix("minecraft:")
        for slot, carried in enumerate(self.picture.status.hotbar):
            if carried is not None and (carried == wanted or carried.endswith(f"_{wanted}")):
                return slot
        return None

    def _as_target(self, target: Target) -> Target:
        """A checked point; or the entity, which is a new one if it has vanished and returned."""
        if isinstance(target, Entity):
            return self._as_entity(target)
        try:
            x, y, z = map(float, target)
        except (TypeError, ValueError):
            raise TypeError(f"expected an entity or a point (x, y, z), not {target!r}") from None
        if not math.isfinite(x + y + z):
            raise ValueError(f"a point needs finite numbers, not {target!r}")
        return x, y, z

    def _as_entity(self, entity: Entity) -> Entity:
        if entity.visible or entity.name is None:
            return entity
        in_view = self.picture.entities.values()
        return next((other for other in in_view if other.name == entity.name), entity)

    def _notice(self) -> None:
        self._clues.note()
        for event in self.events if self._handlers else ():
            for kinds, handler in self._handlers:
                if isinstance(event, kinds):
                    handler(event)
