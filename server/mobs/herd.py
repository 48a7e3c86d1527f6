"""All of a world's mobs: what the step and the damage pipeline ask of them."""

from __future__ import annotations

import contextlib
import functools
from typing import TYPE_CHECKING, get_args

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_PLAYERS, MAX_ROUTE_POINTS
from bkstealth.protocol.records import allocate, clear
from bkstealth.server.awareness.cues import cue_radius
from bkstealth.server.awareness.explain import RangeFactors, range_factors
from bkstealth.server.awareness.states import ALERT, UNAWARE, awareness_towards
from bkstealth.server.awareness.traits import EYELESS, QUIET, TRAIT_BITS
from bkstealth.server.combat import gear
from bkstealth.server.combat.items import BOWS
from bkstealth.server.combat.melee import actors_near
from bkstealth.server.config.cloak import Stab
from bkstealth.server.config.mobs import Attack, Attitude
from bkstealth.server.mobs import attacks, noticing, routine
from bkstealth.server.mobs.catalog import canonical_traits, mob_type
from bkstealth.server.mobs.decide import decide
from bkstealth.server.mobs.mind import DUMMY, LEAVING, MODES, Minds, put
from bkstealth.server.mobs.moving import search_paths
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.setup import MobAi, Position
from bkstealth.server.world.sounds import make_sound
from bkstealth.server.world.space import light_of
from bkstealth.server.world.state import BLINDNESS, FULL_AIR_TICKS, NOBODY

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

_SAFE_DROP_BLOCKS = 3.0
_ZOMBIE_ALARM_HEIGHT_BLOCKS = 10.0


class Herd:
    def __init__(self, world: World) -> None:
        self._world = world
        self._mobs: dict[int, Mob] = {}
        self._spawned = 0
        self._routes: dict[tuple[Position, ...], int] = {}
        self._route_points = 0
        self._blinded: set[int] = set()
        # Only players, and mobs that have hurt another, can be on a mob's mind.
        self._aggressors: set[int] = set()

    @functools.cached_property
    def minds(self) -> Minds:
        return allocate(Minds)

    def load_kernels(self) -> None:
        """Reach the kernels that a short game with a mob in it might not."""
        sim, grid = self._world.sim, self._world.terrain.grid
        search_paths(sim, grid, self.minds)
        noticing.forget(sim, grid, self.minds, MAX_PLAYERS - 1)

    def admit(self, mob: Mob) -> None:
        world, body, mind = self._world, mob.body, self.minds.of[mob.slot]
        clear(mind)
        mind.ai, mind.order = get_args(MobAi).index(mob.setup.ai), self._spawned
        mind.attacker = mind.suspect = NOBODY
        mind.scan_tick = (
            world.tick + 1 + (mind.order - world.tick - 1) % world.config.detection.scan_ticks
        )
        mind.senses.adapted_light = light_of(world.sim, world.terrain.grid, body)
        mind.route_first, mind.route_count = self._store(mob.setup.route), len(mob.setup.route)
        put(mind.post, *mob.pos)
        self._configure(mob)
        self._spawned += 1
        self._mobs[mob.slot] = mob
        routine.rest(world.sim, body, mind)
        if mind.route_count:
            mind.until_tick = world.tick
        body.air_ticks = FULL_AIR_TICKS
        self._refresh(mob)

    def forget(self, actor: Actor) -> None:
        """An actor has died or gone."""
        slot = actor.slot
        self._mobs.pop(slot, None)
        self._blinded.discard(slot)
        if self._mobs and (isinstance(actor, Player) or slot in self._aggressors):
            noticing.forget(self._world.sim, self._world.terrain.grid, self.minds, slot)
        self._aggressors.discard(slot)

    def reconfigure(self) -> None:
        """Give the living their types' new numbers and traits. They keep their size and health."""
        world, changed = self._world, {}
        if self._mobs:
            self.minds.hard = world.config.difficulty == "hard"
        for type_id, kind in {mob.type: mob.kind for mob in self._mobs.values()}.items():
            # A type that only the old config knew stays as it was.
            with contextlib.suppress(InputError):
                if (new_kind := mob_type(type_id, world.config)) != kind:
                    changed[type_id] = new_kind
        for mob in self._mobs.values():
            if mob.type in changed:
                mob.kind = changed[mob.type]
                self._configure(mob)
                world.restyle(mob)

    def decide(self) -> None:
        if not self._mobs:
            return
        world, minds = self._world, self.minds
        decide(world.sim, world.terrain.grid, minds)
        if minds.queue_count or minds.search_credit < 0:
            search_paths(world.sim, world.terrain.grid, minds)
        rows = (minds.deeds[index] for index in range(minds.deed_count))
        deeds = [(self._mobs[row.mob], row.kind, world.entities.get(row.victim)) for row in rows]
        for mob, deed, victim in sorted(deeds, key=lambda entry: entry[0].body.uid):
            # An earlier blast may have killed it.
            if mob.body.health > 0:
                attacks.carry_out(world, deed, mob, victim if isinstance(victim, Actor) else None)

    def lose_pursuers(self) -> None:
        if self._mobs:
            noticing.lose_pursuers(self._world.sim, self._world.terrain.grid, self.minds)

    def hear(self) -> None:
        if self._mobs:
            noticing.hear(self._world.sim, self.minds)

    def on_hurt(self, mob: Mob, attacker: Actor | None) -> None:
        """A mob has survived damage."""
        world, mind = self._world, self.minds.of[mob.slot]
        if attacker is not None and attacker is not mob and attacker.body.alive:
            self._aggressors.add(attacker.slot)
            noticing.react_to_blow(world.sim, mob.body, mind, attacker.slot)
            if not world.sim.cloak and mob.kind.family == "Zombie":
                self._raise_the_horde(mob, attacker)
        self._refresh(mob)
        if world.sim.cloak and not mind.senses.traits & QUIET and "silence" not in mob.effects:
            make_sound(world, "cry", mob.pos, world.config.sound.shout_radius, mob, lures=True)

    def on_effects_changed(self, mob: Mob) -> None:
        sim, body, mind = self._world.sim, mob.body, self.minds.of[mob.slot]
        if sim.cloak and mind.senses.traits & EYELESS:
            body.effects &= ~BLINDNESS
        if not body.effects & BLINDNESS:
            self._blinded.discard(mob.slot)
        elif sim.cloak and mob.slot not in self._blinded:
            self._blinded.add(mob.slot)
            noticing.forget_attacker(mind)
            if body.target != NOBODY:
                noticing.drop_target(sim, body, mind, LEAVING)
        self._refresh(mob)

    def on_gear_changed(self, mob: Mob) -> None:
        self._configure(mob)

    def awareness_bonus(self, victim: Mob, attacker: Actor) -> float:
        """What the victim's awareness multiplies this attacker's physical damage by."""
        body, mind = victim.body, self.minds.of[victim.slot]
        self._refresh(victim)
        searching = self._world.tick < mind.searching_until_tick
        expected = searching or attacker.slot in (body.target, mind.attacker)
        awareness = awareness_towards(body.awareness, mind.senses, attacker.body, expected)
        if awareness == ALERT:
            return 1.0
        settings = self._world.config.awareness
        stab = settings.weapons.get(gear.held_item(attacker) or "", Stab())
        if awareness == UNAWARE:
            return settings.unaware_multiplier if stab.unaware is None else stab.unaware
        return settings.distracted_multiplier if stab.distracted is None else stab.distracted

    def cue_radius(self, sound_id: str) -> float:
        return cue_radius(self._world.config.sound.cues, sound_id)

    def range_factors(self, mob: Mob, player: Player) -> RangeFactors:
        """How far away the mob would notice the player now, and why."""
        world, senses = self._world, self.minds.of[mob.slot].senses
        return range_factors(world.sim, world.terrain.grid, mob.body, senses, player.slot)

    def doing(self, mob: Mob) -> str:
        """One of mind.MODES."""
        mind = self.minds.of[mob.slot]
        return MODES[0 if mind.ai == DUMMY or not mob.body.alive else mind.mode]

    def _refresh(self, mob: Mob) -> None:
        world = self._world
        noticing.refresh_awareness(world.sim, world.terrain.grid, mob.body, self.minds.of[mob.slot])

    def _configure(self, mob: Mob) -> None:
        kind, own_traits, mind = mob.kind, mob.setup.traits, self.minds.of[mob.slot]
        self.minds.hard = self._world.config.difficulty == "hard"
        traits = kind.traits if own_traits is None else canonical_traits(own_traits)
        mind.senses.traits = sum(TRAIT_BITS[trait] for trait in traits)
        mind.senses.follow_range = kind.follow_range
        mind.senses.by_nearness = kind.family == "Warden"
        mind.attitude = get_args(Attitude).index(kind.attitude)
        mind.attack = get_args(Attack).index(_attack_of(mob))
        mind.brightest_hunting_light = kind.brightest_hunting_light
        mind.spares_gold = kind.spares_gold
        mind.stroll_pace, mind.rush_pace = kind.speed * kind.stroll, kind.speed * kind.rush
        walker = self.minds.trails[mob.slot].walker
        walker.width, walker.height = mob.body.width, mob.body.height
        walker.max_drop, walker.climbs, walker.swims = _SAFE_DROP_BLOCKS, True, True

    def _store(self, route: tuple[Position, ...]) -> int:
        """Where a route's points start among all routes'. Mobs on one route share them."""
        if route not in self._routes:
            if self._route_points + len(route) > MAX_ROUTE_POINTS:
                raise InputError(f"All routes together may have {MAX_ROUTE_POINTS} points.")
            size = self._world.terrain.size
            for index, point in enumerate(route):
                if not all(0 <= part <= side for part, side in zip(point, size, strict=True)):
                    raise InputError(f"route[{index + 1}] is outside the world.")
                put(self.minds.route_points[self._route_points + index], *point)
            self._routes[route] = self._route_points
            self._route_points += len(route)
        return self._routes[route]

    def _raise_the_horde(self, hurt: Mob, attacker: Actor) -> None:
        """Minecraft's own call for help, which Cloak and Dagger replaces with a cry."""
        sim = self._world.sim
        if hurt.body.target != attacker.slot:
            return
        for other in actors_near(self._world, hurt.body, hurt.kind.follow_range):
            body, mind = other.body, self.minds.of[other.slot]
            if (
                other.type == hurt.type != attacker.type
                and body.target == NOBODY
                and mind.ai != DUMMY
                and not body.effects & noticing.TAKES_NO_TARGET
                and abs(body.y - hurt.body.y) <= _ZOMBIE_ALARM_HEIGHT_BLOCKS
            ):
                noticing.take_target(sim, body, mind, attacker.slot, hurt.kind.follow_range)


def _attack_of(mob: Mob) -> Attack:
    """An archer who is handed a sword uses it, and so does a swordsman handed a bow."""
    held = gear.held_item(mob)
    if mob.kind.attack not in ("melee", "bow") or held == mob.kind.weapon:
        return mob.kind.attack
    return "bow" if held in BOWS else "melee"
