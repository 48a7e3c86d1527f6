"""The hooks through which a game mode takes part in the step."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bkstealth.server.modes.result import Result
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Actor, Player

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


class Mode:
    """The open world: no rounds or score, and the dead respawn."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.result: Result | None = None

    def start(self) -> None:
        """The scenario's own actors are in place."""

    def on_join(self, player: Player) -> None:
        """A player has joined or stopped spectating, and is out of play until entered."""
        spawning.enter(self.world, player, as_set_up=False, protected=True)

    def on_leave(self, player: Player) -> None:
        """A player has left or begun spectating."""

    def on_hit(self, attacker: Actor, victim: Actor) -> None:
        """An attacker's damage got through."""

    def on_death(self, player: Player, killer: Actor | None) -> None:
        """Called once all of this tick's dead have fallen."""
        world = self.world

        def respawn() -> None:
            spawning.enter(world, player, as_set_up=False, protected=True)
            world.tell(player, {"type": "respawn"})

        world.set_timer(player, "respawn", world.config.life.respawn_ticks, respawn)

    def end_tick(self) -> None:
        """The last phase of every tick."""

    def refusal_to_list(self, player: Player, name: str) -> str | None:
        """Why `player` may not have `name` as an ally, or None if they may."""
        return None

    def greeting(self) -> list[dict[str, Any]]:
        """Events for a client whose view starts afresh."""
        return []
