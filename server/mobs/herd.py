"""The mobs' part in the step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.server.config.cloak import parse_cue
from bkstealth.server.world.entities import Actor, Mob

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


class Herd:
    """Mobs that stand where they are put."""

    def __init__(self, world: World) -> None:
        self._world = world

    def admit(self, mob: Mob) -> None:
        """A mob is in place. It comes alive, and gets its effects, straight after."""

    def forget(self, actor: Actor) -> None:
        """A player or mob has died, left or begun to spectate."""

    def reconfigure(self) -> None:
        """`world.config` has been replaced."""

    def decide(self) -> None:
        """The phase before movement."""

    def lose_pursuers(self) -> None:
        """The phase after a meter update."""

    def hear(self) -> None:
        """The phase in which `sim.sounds` are heard."""

    def on_hurt(self, mob: Mob, attacker: Actor | None) -> None:
        """Damage got through, and the mob lives."""

    def on_effects_changed(self, mob: Mob) -> None:
        """`mob.effects` and `mob.body.effects` have changed."""

    def awareness_bonus(self, victim: Mob, attacker: Actor) -> float:
        return self._world.config.awareness.unaware_multiplier

    def cue_radius(self, sound_id: str) -> float:
        radii = [
            radius
            for pattern, radius in map(parse_cue, self._world.config.sound.cues)
            if pattern == sound_id or (pattern.startswith("*") and pattern[1:] in sound_id)
        ]
        return radii[-1] if radii else 0.0
