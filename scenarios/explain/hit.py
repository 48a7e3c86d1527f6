"""What an attack deals."""

from collections.abc import Sequence
from itertools import product

import attrs

from bkstealth.protocol.angles import pitch_towards
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.text import short_id
from bkstealth.protocol.wire import Awareness, Key
from bkstealth.scenarios.explain.staging import (
    OTHER,
    YOU,
    Answer,
    facing_you,
    hold_keys,
    meter_for,
    stage,
    without_meter_updates,
)
from bkstealth.scenarios.gear import undescribed, within_levels
from bkstealth.server.combat import effects
from bkstealth.server.combat.crits import crit_stats
from bkstealth.server.combat.hands import FULL_DRAW_SPEED
from bkstealth.server.combat.hits import ARROW, Hit, deal
from bkstealth.server.combat.items import BOWS, SPELLS
from bkstealth.server.combat.missiles import arrow_damages, damage_per_speed
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.root import Config
from bkstealth.server.stealth.meter import TOP_TIER
from bkstealth.server.world.actions import Steer
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.setup import Kit, PlayerSetup, Rules
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World

_FACTORS = ("base", "bonus", "crit", "awareness_bonus", "stealth_penalty", "armor_factor", "damage")
_FALLING_TICKS = 8  # Into a jump.
_FLIGHT_TICKS = 20
_NEVER_DIES = 1e6


@attrs.frozen(kw_only=True)
class HitQuestion:
    tier: int
    kit: Kit
    jump: bool
    victim: str
    victim_kit: Kit
    victim_tier: int
    awareness: Awareness | None


def explain_hit(config: Config, rules: Rules, question: HitQuestion) -> Answer:
    """One fully charged attack, with the chance of each way that it can land."""
    within_levels(question.kit, config)
    _check(rules, question)
    world = _duel(config, rules, question, None)
    chance = min(1.0, crit_stats(config, world.players[YOU]).chance) if world.sim.bk else 0.0
    no_tier_crits = {f"tier{n}.crit_chance": 0 for n in range(1, TOP_TIER + 1)}
    forced = with_overrides(config, {**no_tier_crits, "crit.keen_per_level": 0})
    arrows = _arrows(question.kit)
    odds: dict[str, float] = {}
    hits: dict[str, Hit] = {}
    for (crit_chance, share), arrow in product(((0.0, 1 - chance), (1.0, chance)), arrows):
        if share:
            hit = _strike(_duel(forced, rules, question, crit_chance), question, arrow)
            hits[hit.arithmetic()] = hit
            odds[hit.arithmetic()] = odds.get(hit.arithmetic(), 0.0) + share / len(arrows)
    outcomes = [
        {"chance": odds[text], **{key: getattr(hit, key) for key in _FACTORS}, "arithmetic": text}
        for text, hit in hits.items()
    ]
    mean = sum(odds[text] * hit.damage for text, hit in hits.items())
    likeliest = max(outcomes, key=lambda outcome: outcome["chance"])
    usual = [one["damage"] for one in outcomes if one["chance"] == likeliest["chance"]]
    span = " to ".join(dict.fromkeys(f"{end(usual):.4g}" for end in (min, max)))
    weapon, victim = question.kit.weapon or "fist", short_id(question.victim)
    lines = [f"Tier {question.tier}, {weapon}, against {victim}: {span} damage"]
    lines += [f"{odds[text]:>7.1%}  {text}" for text in hits]
    if len(hits) > 1:
        lines.append(f"{'mean':>7}  {mean:.6g}")
    lines += undescribed(question.kit, config)
    lines += _awareness_note(next(iter(hits.values())), world, question)
    return Answer({**likeliest, "crit_chance": chance, "mean": mean, "outcomes": outcomes}, lines)


def _check(rules: Rules, question: HitQuestion) -> None:
    is_player = short_id(question.victim) == "player"
    if question.victim_tier and not is_player:
        raise InputError("--victim-tier: only a player has a tier.")
    if question.awareness and is_player:
        raise InputError("--awareness: only a mob has it. Name one with --victim.")
    if question.awareness and rules == "bk":
        raise InputError("--awareness: there is none under --rules bk.")
    if question.jump and question.kit.weapon in (*BOWS, *SPELLS):
        raise InputError("--jump: only a swing can be a jump attack.")


def _arrows(kit: Kit) -> Sequence[int | None]:
    """The damages that a full draw may roll at close range, or one None for another weapon."""
    if kit.weapon not in BOWS:
        return [None]
    return arrow_damages(FULL_DRAW_SPEED, damage_per_speed(kit.power), fully_drawn=True)


def _awareness_note(hit: Hit, world: World, question: HitQuestion) -> list[str]:
    """Say so when a mob's nature keeps it from being as the question has it."""
    mob, asked = world.actors[OTHER], question.awareness or "unaware"
    if not isinstance(mob, Mob) or not world.sim.cloak or not hit.cause.physical:
        return []
    if mob.kind.family == "Warden" and asked != "alert":
        return ["A warden is always alert."]
    if "vigilant" in mob.kind.traits and asked == "unaware":
        return [f"{mob.type} is vigilant, so it is not unaware when idle."]
    return []


def _duel(config: Config, rules: Rules, question: HitQuestion, crit_chance: float | None) -> World:
    frozen = without_meter_updates(config)
    meter = meter_for(config, rules, question.tier)
    you = PlayerSetup(name=YOU, meter=meter, kit=question.kit, crit_chance=crit_chance)
    victim = facing_you(config, question.victim, gap_blocks=0.8)
    victim = attrs.evolve(victim, kit=question.victim_kit, health=_NEVER_DIES)
    if isinstance(victim, PlayerSetup):
        victim = attrs.evolve(victim, meter=meter_for(config, rules, question.victim_tier))
    return stage(frozen, rules, 0, you, [victim])


def _strike(world: World, question: HitQuestion, arrow_damage: int | None) -> Hit:
    you, victim = world.players[YOU], world.actors[OTHER]
    if question.jump:
        hold_keys(world, ("jump",), _FALLING_TICKS)
    if isinstance(victim, Mob) and question.awareness in ("distracted", "alert"):
        world.herd.on_hurt(victim, you)
        if question.awareness == "distracted":
            effects.give(world, victim, "distraction", None)
    if arrow_damage is not None:
        deal(world, [hit := Hit(victim, you, ARROW, arrow_damage)])
        return hit
    casts = question.kit.weapon in SPELLS
    hold: tuple[Key, ...] = ("use",) if casts else ()
    step(world, [Steer(YOU, Input(hold, pitch=_pitch_at(you, victim), attack=not casts))])
    for _ in range(_FLIGHT_TICKS):
        if victim.last_hit is not None and victim.last_hit.attacker is you:
            return victim.last_hit
        hold_keys(world, (), 1)
    raise InputError(f"{question.kit.weapon or 'The fist'} deals no direct damage here.")


def _pitch_at(you: Player, victim: Actor) -> float:
    rise = victim.body.y + victim.body.height / 2 - you.body.y - you.body.eye
    return pitch_towards(0.0, rise, victim.body.z - you.body.z)
