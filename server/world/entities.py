"""The per-event side of each entity. Its per-tick numbers are in its `Body`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from bkstealth.server.world.state import LONG_AGO, Body, Controls, Hider

if TYPE_CHECKING:
    from bkstealth.protocol.wire import Effect
    from bkstealth.server.combat.gear import Gear
    from bkstealth.server.combat.hits import Hit
    from bkstealth.server.combat.items import Spell
    from bkstealth.server.mobs.catalog import MobType
    from bkstealth.server.world.schedule import Timer
    from bkstealth.server.world.setup import MobSetup, PlayerSetup, Position


@attrs.define(eq=False, kw_only=True, repr=False)
class Entity:
    """`body` is the entity's own until it is removed, and a last copy after that."""

    slot: int
    type: str
    body: Body
    removed: bool = False
    timers: dict[str, Timer] = attrs.field(factory=dict)

    @property
    def pos(self) -> Position:
        return self.body.x, self.body.y, self.body.z

    def cancel(self, timer_name: str) -> None:
        if timer := self.timers.pop(timer_name, None):
            timer.cancel()

    def cancel_all(self) -> None:
        for timer_name in list(self.timers):
            self.cancel(timer_name)


@attrs.define(eq=False, kw_only=True, repr=False)
class Actor(Entity):
    """A player or a mob. `crit_chance` and `crit_damage` are None where the config's apply."""

    name: str
    gear: Gear
    max_health: float
    team: str | None = None
    effects: list[Effect] = attrs.field(factory=list)
    crit_chance: float | None = None
    crit_damage: float | None = None
    stealth_modifier: float = 0.0
    safe_until_tick: int = LONG_AGO
    struck_tick: int = LONG_AGO
    struck_size: float = 0.0
    last_hit: Hit | None = None

    @property
    def public_name(self) -> str | None:
        """The name that clients are told."""
        return self.name


@attrs.define(eq=False, kw_only=True, repr=False)
class Player(Actor):
    setup: PlayerSetup
    controls: Controls
    hider: Hider
    spectator: bool = False
    lives: int = 0
    spell_ready_ticks: dict[str, int] = attrs.field(factory=dict)
    shield_ready_tick: int = 0
    shout_ready_tick: int = 0


@attrs.define(eq=False, kw_only=True, repr=False)
class Mob(Actor):
    setup: MobSetup
    kind: MobType

    @property
    def public_name(self) -> str | None:
        # A made-up name is numbered, and would tell a client how many others there are.
        return self.setup.name


@attrs.define(eq=False, kw_only=True, repr=False)
class Missile(Entity):
    """An arrow, or a spell in flight."""

    owner: Actor
    spell: Spell | None = None
    damage_per_speed: float = 0.0
    fully_drawn: bool = False
