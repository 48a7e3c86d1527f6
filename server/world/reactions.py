"""Acting on what the kernels noticed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.server.combat import missiles
from bkstealth.server.combat.hits import DROWNING, FALL, VOID, Hit, deal
from bkstealth.server.world import signals
from bkstealth.server.world.entities import Actor, Missile, Mob, Player
from bkstealth.server.world.sounds import make_cue

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

_DROWNING_DAMAGE = 2.0
_VOID_DAMAGE = 4.0
_BIG_FALL_DAMAGE = 4.0


def take_signals(world: World) -> list[tuple[int, int, int, float]]:
    """Empty `sim.signals` into (kind, subject, other, amount), in the subjects' spawn order.

    Slot order would depend on who else has come and gone.
    """
    sim = world.sim
    rows = (sim.signals[index] for index in range(sim.signal_count))
    taken = [(row.kind, row.subject, row.other, row.amount) for row in rows]
    sim.signal_count = 0
    return sorted(taken, key=lambda row: sim.bodies[row[1]].uid)


def react(world: World) -> None:
    impacts = []
    for kind, slot, other, amount in take_signals(world):
        subject = world.entities[slot]
        if isinstance(subject, Missile):
            victim = world.entities.get(other)
            if isinstance(victim, Actor):
                impacts.append((subject, victim))
            else:
                missiles.land(world, subject)
        elif isinstance(subject, Actor):
            _react_to_actor(world, subject, kind, other, amount)
    if impacts:
        missiles.strike(world, impacts)


def _react_to_actor(world: World, actor: Actor, kind: int, other: int, amount: float) -> None:
    if kind == signals.TIER_CHANGED:
        cue = "tier_up" if other > amount else "tier_down" if other else "break"
        world.tell(actor, {"type": "cue", "cue": cue, "tier": other})
        world.emit({"type": "tier", "who": actor.name, "tier": other})
    elif kind == signals.DROWNED:
        deal(world, [Hit(actor, None, DROWNING, _DROWNING_DAMAGE)])
    elif kind == signals.IN_VOID:
        deal(world, [Hit(actor, None, VOID, _VOID_DAMAGE)])
    elif kind == signals.FELL and (not isinstance(actor, Mob) or actor.kind.falls):
        deal(world, [Hit(actor, None, FALL, amount)])
        faller = "player" if isinstance(actor, Player) else "generic"
        size = "big" if amount > _BIG_FALL_DAMAGE else "small"
        make_cue(world, "fall", f"entity.{faller}.{size}_fall", actor.pos, actor)
