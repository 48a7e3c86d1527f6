"""The one path that all damage takes: crit, awareness, stealth, shield, invulnerability, armour."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import attrs

from bkstealth.protocol.angles import yaw_towards
from bkstealth.server.combat import effects, gear, hands, vitals
from bkstealth.server.combat.crits import VANILLA_JUMP_MULTIPLIER, roll_crit
from bkstealth.server.combat.timing import is_blocking
from bkstealth.server.stealth.meter import change_meter
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.sounds import make_sound

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

Outcome = Literal["hit", "blocked", "immune", "friendly"]

_INVULNERABLE_TICKS = 10
_KNOCKBACK = 0.4
_BEARING_STEP_DEGREES = 45


@attrs.frozen
class Cause:
    """A kind of damage. `physical` damage earns awareness bonuses; `fate` completes "You …"."""

    name: str
    fate: str
    crits: bool = False
    physical: bool = False
    bypasses_armor: bool = False
    pushes: bool = True
    unstoppable: bool = False


MELEE = Cause("melee", "were slain", crits=True, physical=True)
SWEEP = Cause("sweep", "were slain", physical=True)
ARROW = Cause("arrow", "were shot", crits=True, physical=True)
SPELL = Cause("spell", "were killed with a spell", crits=True)
PIERCING_SPELL = Cause("spell", "were pierced with a spell", bypasses_armor=True)
EXPLOSION = Cause("explosion", "were blown up", crits=True, pushes=False)
POISON = Cause("poison", "were poisoned", bypasses_armor=True)
FALL = Cause("fall", "fell too far", bypasses_armor=True)
DROWNING = Cause("drowning", "drowned", bypasses_armor=True)
VOID = Cause("void", "fell out of the world", bypasses_armor=True, unstoppable=True)
KILL = Cause("kill", "were killed by a command", bypasses_armor=True, unstoppable=True)


@attrs.define(eq=False)
class Hit:
    """Damage on its way. `deal` fills in the fields from `tick` down.

    A crit multiplies `base` but not `bonus`. `origin` is the (x, z) that it comes from, by default
    the attacker's. A hit with no damage is a spell's touch: it can be blocked, and costs meter.
    """

    victim: Actor
    attacker: Actor | None
    cause: Cause
    base: float
    bonus: float = 0.0
    jump: bool = False
    origin: tuple[float, float] | None = None

    tick: int = attrs.field(default=0, init=False)
    crit: float = attrs.field(default=1.0, init=False)
    crit_working: str = attrs.field(default="", init=False)
    awareness_bonus: float = attrs.field(default=1.0, init=False)
    stealth_penalty: float = attrs.field(default=1.0, init=False)
    size: float = attrs.field(default=0.0, init=False)
    already_taken: float = attrs.field(default=0.0, init=False)
    armor_factor: float = attrs.field(default=1.0, init=False)
    damage: float = attrs.field(default=0.0, init=False)
    outcome: Outcome = attrs.field(default="hit", init=False)
    victim_tier: int = attrs.field(default=0, init=False)

    def arithmetic(self) -> str:
        text = f"{self.cause.name} {self.base:.6g}"
        if self.crit != 1:
            text += f" x crit {self.crit:.6g}" + (self.crit_working and f" ({self.crit_working})")
        if self.bonus:
            text = f"({text} + enchantment {self.bonus:.6g})"
        if self.awareness_bonus != 1:
            text += f" x awareness {self.awareness_bonus:g}"
        if self.stealth_penalty != 1:
            text += f" x stealthed {self.stealth_penalty:g}"
        if self.already_taken:
            text = f"({text} - {self.already_taken:.6g} just taken)"
        if self.armor_factor != 1:
            text += f" x armour {self.armor_factor:.6g}"
        return f"{text} = {self.damage:.6g}" if self.outcome == "hit" else f"{text}: {self.outcome}"


def deal(world: World, hits: Sequence[Hit], charge_attackers: bool = True) -> None:
    """Land hits that happen at once: all are weighed before any changes the world."""
    for hit in hits:
        _weigh(world, hit)
    # Largest first, so that invulnerability gives the same total in any order.
    for hit in sorted(hits, key=lambda hit: -hit.size):
        _land(world, hit)
        _report(world, hit)
        attacker = hit.attacker
        if attacker and attacker.body.alive and hit.outcome in ("hit", "blocked"):
            attacker.body.revealed_tick = world.tick
            if isinstance(attacker, Player) and charge_attackers:
                change_meter(world.sim, attacker.slot, -world.config.meter.hit_cost)
    for hit in hits:
        if isinstance(hit.victim, Mob) and hit.damage and hit.victim.body.health:
            world.herd.on_hurt(hit.victim, hit.attacker)


def knock_back(actor: Actor, strength: float, dx: float, dz: float) -> None:
    """Push an actor along (dx, dz)."""
    resistance = sum(armor.knockback_resistance for armor in actor.gear.armor.values())
    resistance += actor.kind.knockback_resistance if isinstance(actor, Mob) else 0.0
    strength *= 1 - resistance
    body, length = actor.body, math.sqrt(dx * dx + dz * dz)
    if strength <= 0 or length == 0 or body.anchored or "petrify" in actor.effects:
        return
    body.vx = body.vx / 2 + strength * dx / length
    body.vz = body.vz / 2 + strength * dz / length
    if body.grounded:
        body.vy = min(0.4, body.vy / 2 + strength)


def _weigh(world: World, hit: Hit) -> None:
    config, victim, attacker, cause = world.config, hit.victim, hit.attacker, hit.cause
    hit.tick = world.tick
    if attacker is not None:
        hit.origin = hit.origin or (attacker.body.x, attacker.body.z)
        if isinstance(attacker, Mob) and isinstance(victim, Player):
            by_difficulty = {"easy": min(hit.base, hit.base / 2 + 1), "hard": 1.5 * hit.base}
            hit.base = by_difficulty.get(config.difficulty, hit.base)
        if cause.crits and hit.base and world.sim.bk:
            hit.crit, hit.crit_working = roll_crit(config, attacker, hit.jump)
        elif hit.jump:
            hit.crit = VANILLA_JUMP_MULTIPLIER
        if cause.physical and world.sim.cloak and isinstance(victim, Mob):
            hit.awareness_bonus = world.herd.awareness_bonus(victim, attacker)
    if isinstance(victim, Player) and victim.hider.tier:
        hit.victim_tier = victim.hider.tier
        hit.stealth_penalty = 1 + config.meter.stealthed_damage_bonus
    hit.size = (hit.base * hit.crit + hit.bonus) * hit.awareness_bonus * hit.stealth_penalty

    protected = world.tick <= victim.safe_until_tick and not cause.unstoppable
    if attacker and not config.friendly_fire and world.roster.spares(attacker, victim):
        hit.outcome = "friendly"
    elif protected or (cause is POISON and hit.size >= victim.body.health):
        hit.outcome = "immune"
    elif _is_shielded(world, hit):
        hit.outcome, hit.size = "blocked", 0.0


def _is_shielded(world: World, hit: Hit) -> bool:
    victim, body = hit.victim, hit.victim.body
    if hit.cause.bypasses_armor or hit.origin is None or not isinstance(victim, Player):
        return False
    ahead = (hit.origin[1] - body.z) * body.cos_yaw - (hit.origin[0] - body.x) * body.sin_yaw
    return ahead > 0 and is_blocking(body, victim.controls, world.tick)


def _land(world: World, hit: Hit) -> None:
    victim, attacker, body = hit.victim, hit.attacker, hit.victim.body
    if hit.outcome in ("friendly", "immune") or not hit.base:
        return
    fresh = world.tick - victim.struck_tick >= _INVULNERABLE_TICKS
    if fresh:
        victim.struck_tick, victim.struck_size = world.tick, 0.0
    if hit.outcome == "blocked":
        by_axe = attacker and hit.cause is MELEE and "_axe" in (gear.held_item(attacker) or "")
        if by_axe and isinstance(victim, Player):
            hands.disable_shield(world, victim)
        return
    if hit.size <= victim.struck_size or body.health <= 0:
        hit.outcome = "immune"
        return
    hit.already_taken, victim.struck_size = victim.struck_size, hit.size
    hit.armor_factor = _armor_factor(world, hit)
    hit.damage = (hit.size - hit.already_taken) * hit.armor_factor
    body.health = max(0.0, body.health - hit.damage)
    body.hurt_tick, victim.last_hit = world.tick, hit
    if fresh and hit.origin and hit.cause.pushes:
        knock_back(victim, _KNOCKBACK, body.x - hit.origin[0], body.z - hit.origin[1])
    if attacker and isinstance(victim, Player):
        change_meter(world.sim, victim.slot, -world.config.meter.hurt_cost)
    if attacker:
        world.mode.on_hit(attacker, victim)
    if body.health == 0:
        world.dying.append(victim)
        return
    for effect in effects.DISPELLED_BY_DAMAGE:
        effects.dispel(world, victim, effect)
    vitals.start_healing(world, victim)


def _armor_factor(world: World, hit: Hit) -> float:
    victim, worn = hit.victim, hit.victim.gear
    if hit.cause.unstoppable:
        return 1.0
    factor = 1 - 0.04 * min(20, sum(piece.protection for piece in worn.pieces.values()))
    if hit.cause.bypasses_armor:
        return factor
    points = victim.body.worn_armor + (victim.kind.armor if isinstance(victim, Mob) else 0.0)
    points += world.config.awareness.petrify_armor if "petrify" in victim.effects else 0.0
    toughness = sum(armor.toughness for armor in worn.armor.values())
    damage = hit.size - hit.already_taken
    return factor * (1 - min(20.0, max(points / 5, points - 4 * damage / (toughness + 8))) / 25)


def _report(world: World, hit: Hit) -> None:
    victim, attacker, cause = hit.victim, hit.attacker, hit.cause.name
    connected, blocked = hit.outcome in ("hit", "blocked"), hit.outcome == "blocked"
    amounts = {"crit": hit.crit, "awareness_bonus": hit.awareness_bonus, "damage": hit.damage}
    if attacker is not None:
        parties = {"attacker": attacker.name, "victim": victim.name}
        details = {"cause": cause, "jump": hit.jump, "blocked": blocked}
        kind = "hit" if connected else hit.outcome
        world.emit({"type": kind, **parties, **amounts, **details, "arithmetic": hit.arithmetic()})
        strike = {"type": "strike", "cause": cause, "result": hit.outcome, "jump": hit.jump}
        killed = hit.damage > 0 and victim.body.health == 0
        world.tell(attacker, {**strike, **amounts, "killed": killed}, victim)
    elif connected:
        world.emit({"type": "damage", "victim": victim.name, "cause": cause, "damage": hit.damage})
    if not connected:
        return
    hurt = {"type": "hurt", "cause": cause, "damage": hit.damage, "blocked": blocked}
    world.tell(victim, {**hurt, "bearing": _bearing(hit)}, attacker)
    if hit.cause is MELEE:
        radius = world.config.hearing.blow_radius
        make_sound(world, "crit" if hit.jump else "blow", victim.pos, radius, attacker, lures=False)


def _bearing(hit: Hit) -> int | None:
    if hit.origin is None:
        return None
    yaw = yaw_towards(hit.origin[0] - hit.victim.body.x, hit.origin[1] - hit.victim.body.z)
    return round(yaw / _BEARING_STEP_DEGREES) * _BEARING_STEP_DEGREES
