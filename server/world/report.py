"""The truth about a world: trace lines, the state hash, and the arithmetic behind a value."""

import hashlib
from typing import Any

import numpy as np

from bkstealth.protocol.limits import MAX_PLAYERS
from bkstealth.protocol.records import as_array
from bkstealth.protocol.wire import AWARENESS_STATES
from bkstealth.server.stealth.meter import CAUSES
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.space import light_of
from bkstealth.server.world.state import NEVER_BLINDED
from bkstealth.server.world.world import World

# By name, so that the hash survives a change of the records' layout.
_HASHED_BODY_FIELDS = (
    *("uid", "alive", "x", "y", "z", "vx", "vy", "vz", "yaw", "pitch"),
    *("health", "effects", "air_ticks", "awareness", "rolls"),
)
_HASHED_HIDER_FIELDS = ("meter", "tier", "pressured_updates")


def trace_line(world: World) -> dict[str, Any]:
    """The state after the last tick, and its events."""
    actors = {actor.name: actor_state(world, actor) for actor in world.actors.values()}
    return {"tick": world.tick, "actors": actors, "events": world.events}


def actor_state(world: World, actor: Actor) -> dict[str, Any]:
    body = actor.body
    state = {
        "pos": list(actor.pos),
        "yaw": body.yaw,
        "pitch": body.pitch,
        "health": body.health,
        "alive": body.alive,
        "grounded": body.grounded,
        "effects": list(actor.effects),
        "light": light_of(world.sim, world.terrain.grid, body),
    }
    if isinstance(actor, Player):
        hider = actor.hider
        state |= {"meter": hider.meter, "tier": hider.tier, "watched": hider.pressured_updates > 0}
        state |= {"crouching": body.crouching, "aura": hider.aura_diameter, "ramp": hider.ramp}
    elif isinstance(actor, Mob):
        target = world.entities.get(body.target)
        state["rank"] = None if body.rank == NEVER_BLINDED else body.rank
        state["doing"] = world.herd.doing(actor)
        state["awareness"] = AWARENESS_STATES[body.awareness]
        state["target"] = target.name if isinstance(target, Actor) else None
    return state


def state_hash(world: World) -> str:
    sim = world.sim
    digest = hashlib.blake2b(str(world.tick).encode(), digest_size=8)
    slots = np.fromiter(world.entities, np.int64)
    bodies, hiders = as_array(sim.bodies), as_array(sim.hiders)
    for rows, names, chosen in (
        (bodies, _HASHED_BODY_FIELDS, slots),
        (hiders, _HASHED_HIDER_FIELDS, slots[slots < MAX_PLAYERS]),
    ):
        for name in names:
            # Adding 0.0 turns a negative zero into a plain one.
            digest.update((rows[name][chosen] + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()


def arithmetic(world: World, name: str, field: str) -> list[str]:
    """Lines that say how an actor's trace field came to be what it is."""
    actor = world.find(name)
    if actor is None:
        return []
    if field == "health" and actor.last_hit is not None:
        hit = actor.last_hit
        return [f"last hit, in tick {hit.tick}: {hit.arithmetic()}"]
    if field == "rank":
        return [f"rank chosen by: {world.ranks.of(actor).reason}"]
    if isinstance(actor, Mob) and field in ("target", "awareness") and actor.body.alive:
        players = (player for player in world.players.values() if player.body.alive)
        return [
            f"{player.name}: {line}"
            for player in players
            for line in world.herd.range_factors(actor, player).lines()
        ]
    if isinstance(actor, Player) and field in ("meter", "tier", "watched", "ramp", "aura"):
        return meter_arithmetic(world, actor)
    return []


def meter_arithmetic(world: World, player: Player) -> list[str]:
    hider = player.hider
    cause = CAUSES[hider.cause]
    lines = [f"last update: {hider.rate:+.6g} ({cause}, light {hider.light})"]
    if hider.pressured_updates:
        detector = world.entities.get(hider.detector)
        who = detector.name if isinstance(detector, Actor) else "a detector"
        factors = f"{hider.detector_drain:g} x light {hider.light_factor:g} x ramp {hider.ramp:g}"
        lines.append(f"= standing {hider.own_rate:g} - {cause} of {who} {factors}")
    lines.append(f"meter {hider.meter:.6g}, tier {hider.tier}, aura {hider.aura_diameter:g} wide")
    return lines
