"""Putting players and mobs into the world, and taking them out."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.records import clear
from bkstealth.protocol.wire import STANDING_EYE_BLOCKS
from bkstealth.server.combat import effects, gear, hands, vitals
from bkstealth.server.mobs.catalog import mob_type
from bkstealth.server.stealth.meter import restart_meter
from bkstealth.server.world import physics, state
from bkstealth.server.world.collision import fits
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.setup import Kit, MobSetup, PlayerSetup, Position, SpawnPoint
from bkstealth.server.world.space import face

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

PLAYER_HEALTH = 20.0
_SUPPORT_PROBE_BLOCKS = -1e-3
_RANDOM_SPAWN_TRIES = 32


class _BadPositionError(InputError):
    """An actor cannot be where a user put it."""


def populate(world: World) -> None:
    """Place the scenario's own actors."""
    for kit in (world.setup.kit, *world.setup.team_kits.values()):
        gear.Gear.from_kit(kit)
    setups: list[PlayerSetup | MobSetup] = [*world.setup.players, *world.setup.mobs]
    for setup in setups:
        try:
            if isinstance(setup, PlayerSetup):
                enter(world, add_player(world, setup), check_position=True)
            else:
                add_mob(world, setup)
        except InputError as error:
            label = "player" if isinstance(setup, PlayerSetup) else "mob"
            name = setup.name or getattr(setup, "type", "")
            key = "pos: " if isinstance(error, _BadPositionError) else ""
            raise InputError(f"{label} {name!r}: {key}{error}") from None


def add_player(world: World, setup: PlayerSetup) -> Player:
    """Make a player who is not yet in play; `enter` places them."""
    _check_name_is_free(world, setup.name)
    worn = gear.Gear.from_kit(setup.kit)
    slot, body = world.claim_slot(state.PLAYER)
    controls, hider = world.sim.controls[slot], world.sim.hiders[slot]
    clear(controls)
    clear(hider)
    body.width, body.speed, body.drowns = physics.PLAYER_WIDTH_BLOCKS, physics.WALK_SPEED, True
    player = Player(
        slot=slot,
        type="player",
        body=body,
        name=setup.name,
        gear=worn,
        max_health=max(PLAYER_HEALTH, setup.health or 0.0),
        team=setup.team,
        setup=setup,
        controls=controls,
        hider=hider,
    )
    world.players[player.name] = player
    _register(world, player)
    world.roster.admit(player)
    return player


def recast(world: World, player: Player, setup: PlayerSetup) -> None:
    """Give a player who is out of play another setup. They keep their name and random stream."""
    player.setup, player.team = setup, setup.team
    player.max_health = max(PLAYER_HEALTH, setup.health or 0.0)
    _take_attributes(player)
    world.roster.refresh(player)
    gear.refresh(world, player)


def enter(
    world: World,
    player: Player,
    point: SpawnPoint | None = None,
    *,
    as_set_up: bool = True,
    protected: bool = False,
    check_position: bool = False,
) -> None:
    """Start a player's life with the kit of `player.setup`, at `point` or their usual place.

    With `as_set_up`, the setup's health, meter and effects apply too.
    """
    setup, body = player.setup, player.body
    vitals.suspend(world, player)
    body.crouching = False
    body.height, body.eye = physics.STANDING_HEIGHT_BLOCKS, STANDING_EYE_BLOCKS
    point = point or _usual_point(world, player)
    player.lives += 1
    face(body, point.yaw, setup.pitch)
    if check_position and setup.pos is not None:
        teleport(world, player, point.pos)
    else:
        place(world, player, point.pos)
        lift_clear(world, player)
    player.gear = gear.Gear.from_kit(setup.kit)
    player.spell_ready_ticks.clear()
    player.shield_ready_tick = 0
    player.controls.charge_tick = player.controls.step_tick = state.LONG_AGO
    protection_ticks = world.config.life.spawn_protection_ticks if protected else 0
    player.safe_until_tick = world.tick + protection_ticks if protection_ticks else state.LONG_AGO
    restart_meter(world.sim, player.slot, setup.meter if as_set_up else 0.0)
    _come_alive(world, player, as_set_up)
    hands.update_use(world, player)


def add_mob(world: World, setup: MobSetup) -> Mob:
    kind = mob_type(setup.type, world.config)
    name = setup.name or _numbered_name(world, kind.id)
    _check_name_is_free(world, name)
    kit = setup.kit or Kit()
    worn = gear.Gear.from_kit(attrs.evolve(kit, weapon=kit.weapon or kind.weapon))
    slot, body = world.claim_slot(state.MOB)
    body.width, body.height, body.eye = kind.width, kind.height, kind.eye
    body.drowns, body.anchored = kind.drowns, setup.ai == "dummy"
    mob = Mob(
        slot=slot,
        type=kind.id,
        body=body,
        name=name,
        gear=worn,
        max_health=max(kind.health, setup.health or 0.0),
        setup=setup,
        kind=kind,
    )
    world.entities[slot] = mob
    try:
        teleport(world, mob, setup.pos)
    except InputError:
        world.remove(mob)
        raise
    face(body, setup.yaw, setup.pitch)
    _register(world, mob)
    body.health = mob.kind.health
    world.herd.admit(mob)
    _come_alive(world, mob, as_set_up=True)
    return mob


def remove_actor(world: World, actor: Actor) -> None:
    vitals.suspend(world, actor)
    if isinstance(actor, Player):
        world.roster.dismiss(actor)
        del world.players[actor.name]
    if isinstance(actor, Player) or actor.public_name is None:
        del world.actors[actor.name.lower()]
    world.remove(actor)


def set_spectator(world: World, player: Player, spectator: bool) -> None:
    if player.spectator == spectator:
        return
    player.spectator = spectator
    if spectator:
        vitals.suspend(world, player)
        world.mode.on_leave(player)
    else:
        world.mode.on_join(player)
    world.restyle(player)


def place(world: World, actor: Actor, pos: Position) -> None:
    """Set an actor down at rest, whatever is there."""
    body = actor.body
    body.x, body.y, body.z = pos
    body.vx = body.vz = body.moved = body.fall_blocks = 0.0
    body.placed_tick = world.tick
    body.grounded = not fits(world.sim, world.terrain.grid, actor.slot, _SUPPORT_PROBE_BLOCKS)
    body.vy = physics.RESTING_VY if body.grounded else 0.0
    world.sim.layout += 1


def teleport(world: World, actor: Actor, pos: Position) -> None:
    """Move an actor to a place that a user chose, or say what is wrong with it."""
    size = world.terrain.size
    where = ", ".join(f"{part:g}" for part in pos)
    if not all(0 <= part <= side for part, side in zip(pos, size, strict=True)):
        sides = " x ".join(map(str, size))
        raise _BadPositionError(f"({where}) is outside the world, which is {sides}.")
    body = actor.body
    half = body.width / 2
    inside = min(max(pos[0], half), size[0] - half), pos[1], min(max(pos[2], half), size[2] - half)
    before = actor.pos
    body.x, body.y, body.z = inside
    if not fits(world.sim, world.terrain.grid, actor.slot, 0.0):
        body.x, body.y, body.z = before
        raise _BadPositionError(f"({where}) is inside a wall.")
    place(world, actor, inside)


def lift_clear(world: World, actor: Actor) -> None:
    """Raise an actor out of any blocks that it overlaps."""
    x, y, z = actor.pos
    if not fits(world.sim, world.terrain.grid, actor.slot, 0.0):
        for free_y in itertools.count(int(y) + 1):
            if fits(world.sim, world.terrain.grid, actor.slot, float(free_y - y)):
                return place(world, actor, (x, free_y, z))
    return None


def _usual_point(world: World, player: Player) -> SpawnPoint:
    """Where a player spawns. It never depends on where others are, which would give them away."""
    setup, body = player.setup, player.body
    if setup.pos is not None:
        return SpawnPoint(setup.pos, setup.yaw)
    spawns = world.setup.spawns
    if points := [point for point in spawns if point.team == player.team] or spawns:
        # First lives take the points in turn, so that a full lobby starts apart.
        key = f"team {player.team if points is not spawns else None}"
        turn = int(state.roll(body) * len(points)) if player.lives else _count(world, key) - 1
        return points[turn % len(points)]
    places = world.setup.terrain.standable()
    if not len(places):
        size_x, size_y, size_z = world.terrain.size
        return SpawnPoint((size_x / 2, size_y, size_z / 2))
    for _ in range(_RANDOM_SPAWN_TRIES):
        body.x, body.y, body.z = places[int(state.roll(body) * len(places))]
        if fits(world.sim, world.terrain.grid, player.slot, 0.0):
            break
    return SpawnPoint(player.pos, setup.yaw)


def _register(world: World, actor: Player | Mob) -> None:
    body = actor.body
    body.seed = world.seed_for(actor.name.lower())
    _take_attributes(actor)
    world.entities[actor.slot] = world.actors[actor.name.lower()] = actor
    world.sim.widest = max(world.sim.widest, body.width)
    world.ranks.apply(actor)
    gear.refresh(world, actor)


def _take_attributes(actor: Player | Mob) -> None:
    setup = actor.setup
    actor.crit_chance, actor.crit_damage = setup.crit_chance, setup.crit_damage
    actor.body.luck, actor.stealth_modifier = setup.luck, setup.stealth


def _come_alive(world: World, actor: Player | Mob, as_set_up: bool) -> None:
    setup, body = actor.setup, actor.body
    body.alive = body.visible = True
    body.air_ticks = state.FULL_AIR_TICKS
    body.hurt_tick = body.revealed_tick = actor.struck_tick = state.LONG_AGO
    body.health = setup.health if as_set_up and setup.health else actor.max_health
    world.sim.layout += 1
    gear.refresh(world, actor)
    vitals.start_healing(world, actor)
    for effect in setup.effects if as_set_up else ():
        effects.give(world, actor, effect, None)


def _count(world: World, key: str) -> int:
    world.spawn_counts[key] = world.spawn_counts.get(key, 0) + 1
    return world.spawn_counts[key]


def _numbered_name(world: World, type_id: str) -> str:
    # No player's name starts with @, so no player can be kept out by one of these.
    return f"@{type_id}_{_count(world, type_id)}"


def _check_name_is_free(world: World, name: str) -> None:
    if world.find(name):
        raise InputError(f"The name {name!r} is taken.")
