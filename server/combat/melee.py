"""The melee phase. Every swing of a tick reads the same state, so double kills happen."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from bkstealth.server.combat import effects, gear
from bkstealth.server.combat.hits import MELEE, SWEEP, Hit, deal, knock_back
from bkstealth.server.combat.items import FIST, WEAPONS
from bkstealth.server.combat.rays import aimed_at, near
from bkstealth.server.combat.timing import STRONG_CHARGE, swing_charge
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.space import distance_squared
from bkstealth.server.world.state import DISABLED, NOTHING, Body, roll

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

_SPRINT_KNOCKBACK = 0.5
_SPRINT_HIT_SLOWDOWN = 0.6
_SWEEP_DAMAGE = 1.0
_SWEEP_RANGE_BLOCKS = 3.0


@attrs.frozen
class Swing:
    attacker: Actor
    hit: Hit
    shoves: bool = False
    sweeps: bool = False


def resolve(world: World) -> None:
    aimed, world.swings = sorted(world.swings, key=lambda actor: actor.body.uid), []
    blows, world.blows = world.blows, []
    swings = [swing for actor in aimed if (swing := _aim(world, actor))]
    swings += [mob_swing(world, mob, victim) for mob, victim in blows if victim.body.alive]
    deal(world, [swing.hit for swing in swings])
    landed = [swing for swing in swings if swing.hit.outcome == "hit"]
    # All shovers slow before any is shoved, or the later swing of a trade would push less.
    shoves = [swing for swing in landed if swing.shoves]
    for swing in shoves:
        body = swing.attacker.body
        body.vx, body.vz = _SPRINT_HIT_SLOWDOWN * body.vx, _SPRINT_HIT_SLOWDOWN * body.vz
        body.sprinting = False
    for swing in shoves:
        body = swing.attacker.body
        knock_back(swing.hit.victim, _SPRINT_KNOCKBACK, -body.sin_yaw, body.cos_yaw)
    swept = [hit for swing in landed if swing.sweeps for hit in _sweep(world, swing)]
    deal(world, swept, charge_attackers=False)
    for swing in landed:
        mob, victim = swing.attacker, swing.hit.victim
        if isinstance(mob, Mob) and mob.kind.poison_ticks and victim.body.health > 0:
            effects.give(world, victim, "poison", mob.kind.poison_ticks)


def _aim(world: World, attacker: Actor) -> Swing | None:
    body = attacker.body
    if not body.alive or body.effects & DISABLED:
        return None
    if body.using != NOTHING:
        world.refuse(attacker, "attack", "Your hands are busy: let go of use first.")
        return None
    victim = world.entities.get(aimed_at(world.sim, world.terrain.grid, attacker.slot))
    swing = None
    if not isinstance(victim, Actor):
        world.tell(attacker, {"type": "strike", "cause": "melee", "result": "miss"})
    elif isinstance(attacker, Player):
        swing = player_swing(world, attacker, victim)
    elif isinstance(attacker, Mob):
        swing = mob_swing(world, attacker, victim)
    body.swing_tick = world.tick
    if isinstance(attacker, Player):
        attacker.controls.charge_tick = world.tick
    return swing


def player_swing(world: World, player: Player, victim: Actor) -> Swing:
    body, item = player.body, gear.held_item(player) or ""
    charge = swing_charge(player.controls, world.tick)
    strong = charge > STRONG_CHARGE
    hindered = body.sprinting or body.climbing or body.in_water or "blindness" in player.effects
    jump = strong and body.fall_blocks > 0 and not body.grounded and not hindered
    weapon = gear.held_weapon(world, player)
    base = weapon.damage * (0.2 + 0.8 * charge * charge)
    level = player.gear.sharpness if weapon != FIST else 0
    bonus = (0.5 * level + 0.5) * charge if level else 0.0
    planted = body.grounded and not body.sprinting and 0.6 * body.moved < body.speed
    return Swing(
        player,
        Hit(victim, player, MELEE, base, bonus, jump),
        shoves=strong and body.sprinting,
        sweeps=strong and planted and item.endswith("_sword"),
    )


def mob_swing(world: World, mob: Mob, victim: Actor) -> Swing:
    mob.body.swing_tick = world.tick
    # A type's damage includes its usual weapon, so only a different weapon changes it.
    usual = WEAPONS.get(mob.kind.weapon or "", FIST)
    damage = mob.kind.damage + gear.held_weapon(world, mob).damage - usual.damage
    if mob.kind.damage_spread:
        damage += int(roll(mob.body) * (mob.kind.damage_spread + 1))
    return Swing(mob, Hit(victim, mob, MELEE, max(damage, 0.0)))


def actors_near(world: World, body: Body, radius: float) -> list[Actor]:
    """The living within a horizontal radius, in spawn order."""
    count = near(world.sim, body.x, body.z, float(radius))
    around = (world.entities[world.sim.nearby[index]] for index in range(count))
    living = (other for other in around if isinstance(other, Actor) and other.body.alive)
    return sorted(living, key=lambda actor: actor.body.uid)


def _sweep(world: World, swing: Swing) -> list[Hit]:
    attacker, target = swing.attacker, swing.hit.victim.body
    hits = []
    for other in actors_near(world, attacker.body, _SWEEP_RANGE_BLOCKS):
        body = other.body
        reach = (target.width + body.width) / 2 + 1
        if (
            other not in (attacker, swing.hit.victim)
            and max(abs(body.x - target.x), abs(body.z - target.z)) < reach
            and -body.height - 0.25 < body.y - target.y < target.height + 0.25
            and distance_squared(attacker.body, body) < _SWEEP_RANGE_BLOCKS**2
            and not world.roster.spares(attacker, other)
        ):
            hits.append(Hit(other, attacker, SWEEP, _SWEEP_DAMAGE))
    return hits
