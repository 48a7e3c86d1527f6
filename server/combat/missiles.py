"""Arrows and spell bolts: launching them, and what they do on arrival."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bkstealth.protocol.errors import InputError
from bkstealth.server.combat import effects, hits
from bkstealth.server.combat.items import Spell
from bkstealth.server.combat.rays import fly_missiles
from bkstealth.server.world.entities import Actor, Missile, Player
from bkstealth.server.world.sounds import make_cue
from bkstealth.server.world.state import DISABLED, EFFECT_BITS, MISSILE, roll

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

Vector = tuple[float, float, float]

_SIZE_BLOCKS = 0.5
BELOW_EYE_BLOCKS = 0.1
_SPREAD_PER_INACCURACY = 0.0172275
_ARROW_GRAVITY = 0.05
_ARROW_DAMAGE_PER_SPEED = 2.0
_ARROW_LIFE_TICKS = 1200
_BOLT_SPEED = 1.5
_BOLT_LIFE_TICKS = 22


def shoot_arrow(
    world: World,
    shooter: Actor,
    aim: Vector,
    speed: float,
    inaccuracy: float,
    fully_drawn: bool = False,
) -> None:
    """Shoot along `aim`, which may have any length."""
    body, spread = shooter.body, _SPREAD_PER_INACCURACY * inaccuracy
    length = _length(aim) or 1.0
    vx, vy, vz = (speed * (part / length + spread * (roll(body) - roll(body))) for part in aim)
    if isinstance(shooter, Player):
        vx, vy, vz = vx + body.vx, vy + (0.0 if body.grounded else body.vy), vz + body.vz
    body.revealed_tick = world.tick
    make_cue(world, "bow", "entity.arrow.shoot", shooter.pos, shooter)
    if arrow := _launch(world, shooter, "arrow", (vx, vy, vz), _ARROW_LIFE_TICKS):
        arrow.damage_per_speed = damage_per_speed(shooter.gear.power)
        arrow.body.gravity, arrow.fully_drawn = _ARROW_GRAVITY, fully_drawn


def damage_per_speed(power_level: int) -> float:
    return _ARROW_DAMAGE_PER_SPEED + (0.5 * power_level + 0.5 if power_level else 0.0)


def arrow_damages(speed: float, per_speed: float, fully_drawn: bool) -> range:
    """What an arrow may deal, each as likely as the others."""
    least = math.ceil(speed * per_speed)
    return range(least, least + (least // 2 + 2 if fully_drawn else 1))


def cast_bolt(world: World, caster: Actor, item: str, spell: Spell) -> None:
    body = caster.body
    velocity = _BOLT_SPEED * body.look_x, _BOLT_SPEED * body.look_y, _BOLT_SPEED * body.look_z
    if bolt := _launch(world, caster, item, velocity, _BOLT_LIFE_TICKS):
        bolt.spell = spell


def fly(world: World) -> None:
    fly_missiles(world.sim, world.terrain.grid)


def land(world: World, missile: Missile) -> None:
    """A missile has met a block."""
    _report_miss(world, missile)
    if missile.spell:
        remove(world, missile)
        return
    world.flying_missiles -= 1
    missile.body.anchored = True
    make_cue(world, "arrow", "entity.arrow.hit", missile.pos, None)
    world.set_timer(missile, "life", _ARROW_LIFE_TICKS, lambda: remove(world, missile))


def strike(world: World, impacts: Sequence[tuple[Missile, Actor]]) -> None:
    """Missiles have met bodies, all in the same instant."""
    dealt = [_hit_of(world, missile, victim) for missile, victim in impacts]
    hits.deal(world, dealt)
    for (missile, victim), hit in zip(impacts, dealt, strict=True):
        spell = missile.spell
        if spell and spell.effect and hit.outcome == "hit" and victim.body.health > 0:
            ticks = spell.effect_ticks
            if isinstance(victim, Player) and EFFECT_BITS[spell.effect] & DISABLED:
                ticks = min(ticks, world.config.spells.player_disable_ticks)
            effects.give(world, victim, spell.effect, ticks)
        remove(world, missile)


def remove(world: World, missile: Missile) -> None:
    world.flying_missiles -= not missile.body.anchored
    world.remove(missile)


def _launch(
    world: World, owner: Actor, type_id: str, velocity: Vector, life_ticks: int
) -> Missile | None:
    try:
        slot, body = world.claim_slot(MISSILE)
    except InputError as error:
        world.refuse(owner, "use", str(error))
        return None
    body.x, body.y, body.z = owner.pos
    body.y += owner.body.eye - BELOW_EYE_BLOCKS
    body.vx, body.vy, body.vz = velocity
    body.width = body.height = _SIZE_BLOCKS
    body.visible, body.owner, body.placed_tick = True, owner.body.uid, world.tick
    missile = world.entities[slot] = Missile(slot=slot, type=type_id, body=body, owner=owner)
    world.flying_missiles += 1
    world.sim.layout += 1
    world.restyle(missile)

    def expire() -> None:
        _report_miss(world, missile)
        remove(world, missile)

    world.set_timer(missile, "life", life_ticks, expire)
    return missile


def _hit_of(world: World, missile: Missile, victim: Actor) -> hits.Hit:
    body, spell = missile.body, missile.spell
    # It pushes, and meets a shield, along its flight rather than from where the shooter is now.
    origin = victim.body.x - body.vx, victim.body.z - body.vz
    if spell:
        cause = hits.PIERCING_SPELL if spell.pierces else hits.SPELL
        damage = spell.damage * world.config.spells.damage_multiplier
        return hits.Hit(victim, missile.owner, cause, damage, origin=origin)
    speed = _length((body.vx, body.vy, body.vz))
    damages = arrow_damages(speed, missile.damage_per_speed, missile.fully_drawn)
    luck = int(roll(missile.owner.body) * len(damages)) if missile.fully_drawn else 0
    return hits.Hit(victim, missile.owner, hits.ARROW, damages[luck], origin=origin)


def _report_miss(world: World, missile: Missile) -> None:
    cause = "spell" if missile.spell else "arrow"
    world.tell(missile.owner, {"type": "strike", "cause": cause, "result": "miss"})


def _length(vector: Vector) -> float:
    x, y, z = vector
    return math.sqrt(x * x + y * y + z * z)
