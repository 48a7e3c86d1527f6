"""What an attack deals."""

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
    meter_at,
    stage,
    without_meter_updates,
)
from bkstealth.scenarios.gear import within_levels
from bkstealth.server.combat import effects
from bkstealth.server.combat.crits import crit_stats
from bkstealth.server.combat.hits import Hit
from bkstealth.server.combat.items import SPELLS
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.root import Config
from bkstealth.server.stealth.meter import TOP_TIER
from bkstealth.server.world.actions import Steer
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.setup import Kit, PlayerSetup, Rules
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World

_FULL_DRAW_TICKS = 20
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
    awareness: Awareness


def explain_hit(config: Config, rules: Rules, question: HitQuestion) -> Answer:
    """One fully charged attack: as it lands without a rolled crit, with one, or both."""
    if question.victim_tier and short_id(question.victim) != "player":
        raise InputError("--victim-tier: only a player has a tier.")
    within_levels(question.kit, config)
    world = _duel(config, rules, question, None)
    chance = min(1.0, crit_stats(config, world.players[YOU]).chance) if world.sim.bk else 0.0
    no_tier_crits = {f"tier{n}.crit_chance": 0 for n in range(1, TOP_TIER + 1)}
    forced = with_overrides(config, {**no_tier_crits, "crit.keen_per_level": 0})
    odds: dict[str, float] = {}
    hits: dict[str, Hit] = {}
    for crit_chance, share in ((0.0, 1 - chance), (1.0, chance)):
        if share:
            hit = _strike(_duel(forced, rules, question, crit_chance), question)
            hits[hit.arithmetic()] = hit
            odds[hit.arithmetic()] = odds.get(hit.arithmetic(), 0.0) + share
    fields = (
        "base",
        "bonus",
        "crit",
        "awareness_bonus",
        "stealth_penalty",
        "armor_factor",
        "damage",
    )
    outcomes = [
        {"chance": odds[text], **{name: getattr(hit, name) for name in fields}, "arithmetic": text}
        for text, hit in hits.items()
    ]
    mean = sum(odds[text] * hit.damage for text, hit in hits.items())
    likeliest = max(outcomes, key=lambda outcome: outcome["chance"])
    weapon, victim = question.kit.weapon or "fist", short_id(question.victim)
    lines = [f"Tier {question.tier}, {weapon}, against {victim}: {likeliest['damage']:.4g} damage"]
    lines += [f"{odds[text]:>7.1%}  {text}" for text in hits]
    if len(hits) > 1:
        lines.append(f"{'mean':>7}  {mean:.6g}")
    if weapon == "bow":
        lines.append(
            "A full draw adds a random amount to the arrow's own damage; this is one roll."
        )
    return Answer({**likeliest, "crit_chance": chance, "mean": mean, "outcomes": outcomes}, lines)


def _duel(config: Config, rules: Rules, question: HitQuestion, crit_chance: float | None) -> World:
    frozen = without_meter_updates(config)
    meter = meter_at(config, question.tier)
    you = PlayerSetup(name=YOU, meter=meter, kit=question.kit, crit_chance=crit_chance)
    victim = facing_you(config, question.victim, gap_blocks=0.8)
    victim = attrs.evolve(victim, kit=question.victim_kit, health=_NEVER_DIES)
    if isinstance(victim, PlayerSetup):
        victim = attrs.evolve(victim, meter=meter_at(config, question.victim_tier))
    return stage(frozen, rules, 0, you, [victim])


def _strike(world: World, question: HitQuestion) -> Hit:
    you, victim = world.players[YOU], world.actors[OTHER]
    shoots = question.kit.weapon in ("bow", "crossbow", *SPELLS)
    if shoots and question.jump:
        raise InputError("--jump: only a swing can be a jump attack.")
    if question.kit.weapon in ("bow", "crossbow"):
        hold_keys(world, ("use",), _FULL_DRAW_TICKS + 1)
    elif question.jump:
        hold_keys(world, ("jump",), _FALLING_TICKS)
    if isinstance(victim, Mob) and question.awareness != "unaware":
        world.herd.on_hurt(victim, you)
        if question.awareness == "distracted":
            effects.give(world, victim, "distraction", None)
    hold: tuple[Key, ...] = ("use",) if question.kit.weapon in SPELLS else ()
    step(world, [Steer(YOU, Input(hold, pitch=_pitch_at(you, victim), attack=not shoots))])
    for _ in range(_FLIGHT_TICKS):
        if victim.last_hit is not None and victim.last_hit.attacker is you:
            return victim.last_hit
        hold_keys(world, (), 1)
    raise InputError(f"{question.kit.weapon or 'The fist'} deals no direct damage here.")


def _pitch_at(you: Player, victim: Actor) -> float:
    rise = victim.body.y + victim.body.height / 2 - you.body.y - you.body.eye
    return pitch_towards(0.0, rise, victim.body.z - you.body.z)
