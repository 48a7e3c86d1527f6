"""Status effects and their timers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.protocol.wire import Effect
from bkstealth.server.combat import hands, hits
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.state import EFFECT_BITS

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

DISPELLED_BY_DAMAGE: tuple[Effect, ...] = ("sleep", "distraction")
_POISON_TICKS = 25
_POISON_DAMAGE = 1.0


def give(world: World, actor: Actor, effect: Effect, ticks: int | None) -> None:
    """Give an effect for `ticks`, or until it is dispelled. One that lasts longer already stays."""
    ending = actor.timers.get(effect)
    if ticks is None:
        actor.cancel(effect)
    elif effect not in actor.effects or (ending and ending.tick < world.tick + ticks):
        world.set_timer(actor, effect, ticks, lambda: dispel(world, actor, effect))
    if effect not in actor.effects:
        actor.effects.append(effect)
        if effect == "poison":
            _await_poison(world, actor)
        _changed(world, actor)


def dispel(world: World, actor: Actor, effect: Effect) -> None:
    if effect in actor.effects:
        actor.effects.remove(effect)
        actor.cancel(effect)
        if effect == "poison":
            actor.cancel("poison damage")
        _changed(world, actor)


def _changed(world: World, actor: Actor) -> None:
    actor.body.effects = sum(EFFECT_BITS[effect] for effect in actor.effects)
    world.restyle(actor)
    if isinstance(actor, Mob):
        world.herd.on_effects_changed(actor)
    elif isinstance(actor, Player):
        hands.update_use(world, actor)


def _await_poison(world: World, actor: Actor) -> None:
    def bite() -> None:
        _await_poison(world, actor)
        hits.deal(world, [hits.Hit(actor, None, hits.POISON, _POISON_DAMAGE)])

    world.set_timer(actor, "poison damage", _POISON_TICKS, bite)
