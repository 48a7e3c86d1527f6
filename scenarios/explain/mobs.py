"""A mob's rank and detection range."""

from collections.abc import Mapping
from typing import Literal

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.wire import Effect, Key
from bkstealth.scenarios.explain.staging import (
    FACING_YOU,
    OTHER,
    YOU,
    Answer,
    facing_you,
    hold_keys,
    meter_for,
    stage,
    without_meter_updates,
)
from bkstealth.server.config.root import Config
from bkstealth.server.stealth.meter import is_blinded
from bkstealth.server.world.entities import Mob, Player
from bkstealth.server.world.setup import Kit, PlayerSetup, Rules
from bkstealth.server.world.state import NEVER_BLINDED

Motion = Literal["still", "walk", "sprint"]

_FULL_SPEED_TICKS = 20


def explain_rank(config: Config, mob: str) -> Answer:
    """Which tier blinds a mob, which rule says so, and how hard it drains."""
    world = stage(config, "bk", 0, PlayerSetup(name=YOU), [facing_you(config, mob, gap_blocks=4)])
    actor = world.actors[OTHER]
    rank, drain = world.ranks.of(actor), actor.body.drain_factor
    never = rank.tier == NEVER_BLINDED
    attitude = actor.kind.attitude if isinstance(actor, Mob) else None
    verdict = "no tier blinds it" if never else f"rank {rank.tier}, blinded from tier {rank.tier}"
    lines = [
        f"{actor.type}: {verdict}",
        f"chosen by: {rank.reason}",
        f"its aura and look drain x {drain:g}" if drain else "it never drains the meter",
    ]
    data = {"mob": actor.type, "rank": None if never else rank.tier, "rule": rank.reason}
    return Answer({**data, "attitude": attitude, "drain_factor": drain}, lines)


@attrs.frozen(kw_only=True)
class RangeQuestion:
    mob: str
    light: int
    mob_light: int
    kit: Kit
    stealth: float
    tier: int
    motion: Motion
    crouch: bool
    invisible: bool
    behind: bool
    cover: bool
    blind: bool


def explain_range(config: Config, rules: Rules, question: RangeQuestion) -> Answer:
    """How far away a mob notices a player, factor by factor."""
    if question.crouch and question.motion == "sprint":
        raise InputError("--crouch: a crouching player cannot sprint.")
    you = PlayerSetup(
        name=YOU,
        yaw=FACING_YOU,
        kit=question.kit,
        stealth=question.stealth,
        meter=meter_for(config, rules, question.tier),
        effects=_effect("invisibility", question.invisible),
    )
    other = facing_you(config, question.mob, gap_blocks=12)
    other = attrs.evolve(other, effects=_effect("blindness", question.blind))
    if question.behind:
        other = attrs.evolve(other, yaw=0.0)
    frozen = without_meter_updates(config)
    world = stage(frozen, rules, question.light, you, [other], wall=question.cover)
    mob, player = world.actors[OTHER], world.players[YOU]
    if not isinstance(mob, Mob):
        raise InputError("Players have no detection range: see the `vision` settings.")
    keys: Mapping[Motion, tuple[Key, ...]] = {"walk": ("forward",), "sprint": ("forward", "sprint")}
    sneak: tuple[Key, ...] = ("sneak",) if question.crouch else ()
    hold_keys(world, (*keys.get(question.motion, ()), *sneak), _FULL_SPEED_TICKS)
    world.herd.minds.of[mob.slot].senses.adapted_light = question.mob_light
    factors = world.herd.range_factors(mob, player)
    blinded = is_blinded(mob.body, player.hider.tier)
    truce = _truce(mob, player, question.mob_light)
    data = {"mob": mob.type, **attrs.asdict(factors), "blinded": blinded, "hunts": not truce}
    if blinded:
        verdict = f"blinded by tier {player.hider.tier}, so it cannot find you. Otherwise:"
    elif truce:
        verdict = f"{truce}. Otherwise:"
    else:
        verdict = f"notices you within {factors.range:.4g} blocks"
    return Answer(data, [f"{mob.type}: {verdict}", *factors.lines()])


def _truce(mob: Mob, player: Player, mob_light: int) -> str:
    """Why the mob leaves the player alone at any range, or nothing if it does not."""
    kind = mob.kind
    if kind.attitude != "hostile":
        return f"{kind.attitude}, so it never hunts you unprovoked"
    if mob_light > kind.brightest_hunting_light:
        return f"hunts only at light {kind.brightest_hunting_light} or less"
    if kind.spares_gold and player.body.wears_gold:
        return "leaves you alone, since you wear gold"
    return ""


def _effect(effect: Effect, wanted: bool) -> tuple[Effect, ...]:
    return (effect,) if wanted else ()
