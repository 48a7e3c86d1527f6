"""Healing and death."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.server.stealth.meter import restart_meter
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Actor, Player
from bkstealth.server.world.space import light_of
from bkstealth.server.world.state import NOBODY, NOTHING

if TYPE_CHECKING:
    from bkstealth.server.combat.hits import Hit
    from bkstealth.server.world.world import World

_CORPSE_TICKS = 20


def start_healing(world: World, actor: Actor) -> None:
    """Let a hurt player heal, unless they already are."""

    def heal() -> None:
        actor.body.health = min(actor.body.health + 1, actor.max_health)
        start_healing(world, actor)

    heal_ticks = world.config.life.heal_ticks
    hurt = isinstance(actor, Player) and 0 < actor.body.health < actor.max_health
    if hurt and heal_ticks and "heal" not in actor.timers:
        world.set_timer(actor, "heal", heal_ticks, heal)


def suspend(world: World, actor: Actor) -> None:
    """Take an actor out of play and out of sight. `spawning.enter` brings a player back."""
    body = actor.body
    was_alive = body.alive
    body.alive = body.visible = body.sprinting = False
    world.sim.layout += 1
    body.effects, body.using, body.target = 0, NOTHING, NOBODY
    actor.effects.clear()
    actor.cancel_all()
    if isinstance(actor, Player):
        restart_meter(world.sim, actor.slot, 0.0)
    if was_alive:
        world.herd.forget(actor)
    world.restyle(actor)


def resolve_deaths(world: World) -> None:
    """All who lost their last health in this tick die together."""
    dying, world.dying = world.dying, []
    fatal_hits = [actor.last_hit for actor in dying if actor.body.alive and actor.last_hit]
    for hit in fatal_hits:
        _die(world, hit)
    for hit in fatal_hits:
        if isinstance(hit.victim, Player):
            world.mode.on_death(hit.victim, hit.attacker)


def _die(world: World, hit: Hit) -> None:
    victim, killer = hit.victim, hit.attacker
    suspend(world, victim)
    victim.body.visible = True

    def vanish() -> None:
        if isinstance(victim, Player):
            victim.body.visible = False
            world.sim.layout += 1
        else:
            spawning.remove_actor(world, victim)

    world.set_timer(victim, "corpse", _CORPSE_TICKS, vanish)
    cause = hit.cause.name
    by = None if killer is None else killer.name
    world.emit({"type": "death", "victim": victim.name, "killer": by, "cause": cause})
    if not isinstance(victim, Player):
        return
    known_as = None if killer is None else killer.public_name or killer.type
    text = f"You {hit.cause.fate}" + (f" by {known_as}.{_exposure(world, hit)}" if killer else ".")
    world.tell(victim, {"type": "death", "cause": cause, "killer": known_as, "text": text}, killer)


def _exposure(world: World, hit: Hit) -> str:
    """Why the victim could be found."""
    if not world.sim.bk or hit.attacker is None:
        return ""
    state = f"at Stealth {hit.victim_tier}" if hit.victim_tier else "Exposed"
    light = light_of(world.sim, world.terrain.grid, hit.victim.body)
    if isinstance(hit.attacker, Player):
        eyes = "players see a hider who is near enough"
    elif rank := hit.attacker.body.rank:
        eyes = f"Stealth {rank} blinds it"
    else:
        eyes = "no tier fools it"
    return f" You were {state} in light {light}; {eyes}."
