"""All that a game starts from, as plain data. With the inputs, it fixes every later bit."""

from collections.abc import Mapping
from typing import Literal

import attrs

from bkstealth.protocol.inputs import Input
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.protocol.wire import Effect
from bkstealth.server.config.root import Config
from bkstealth.server.modes.settings import ModeSettings

Position = tuple[float, float, float]
Rules = Literal["both", "bk", "cloak"]
ArmorSlot = Literal["head", "chest", "legs", "feet"]
MobAi = Literal["full", "guard", "dummy"]

NOON_TICK = 6000
MIDNIGHT_TICK = 18000


@attrs.frozen
class ArmorPiece:
    """A worn piece. `points` and `toughness` replace the item's own, as modded armour needs."""

    item: str
    keen: int = 0
    vicious: int = 0
    protection: int = 0
    points: float | None = None
    toughness: float | None = None


@attrs.frozen
class Kit:
    """What an actor spawns with. `weapon` is hotbar slot 0 and `hotbar` the slots after it."""

    weapon: str | None = None
    hotbar: tuple[str, ...] = ()
    offhand: str | None = None
    arrows: int = 64
    sharpness: int = 0
    power: int = 0
    armor: Mapping[ArmorSlot, ArmorPiece] = attrs.field(factory=dict)


@attrs.frozen(kw_only=True)
class ActorSetup:
    """What players and mobs share. A None takes the type's or the config's own value."""

    yaw: float = 0.0
    pitch: float = 0.0
    health: float | None = None
    luck: float = 0.0
    effects: tuple[Effect, ...] = ()
    crit_chance: float | None = None
    crit_damage: float | None = None
    stealth: float = 0.0


@attrs.frozen(kw_only=True)
class PlayerSetup(ActorSetup):
    """A player who is there from the start. Without `pos` they are placed as a joiner is."""

    name: str
    pos: Position | None = None
    team: str | None = None
    bot: str | None = None
    meter: float = 0.0
    kit: Kit = Kit()


@attrs.frozen(kw_only=True)
class MobSetup(ActorSetup):
    """A mob. `traits` replaces the type's own, and `route` is a patrol that loops."""

    type: str
    pos: Position
    name: str | None = None
    ai: MobAi = "full"
    traits: tuple[str, ...] | None = None
    route: tuple[Position, ...] = ()
    kit: Kit | None = None


@attrs.frozen
class SpawnPoint:
    pos: Position
    yaw: float = 0.0
    team: str | None = None


@attrs.frozen
class Scripted:
    """Something that happens in a given tick. Commands run with operator rights.

    `who` is None for the console. A mob takes only the yaw, pitch and attack of `input`.
    """

    tick: int
    who: str | None = None
    input: Input | None = None
    command: str | None = None


@attrs.frozen(kw_only=True)
class Setup:
    """A game before its first tick. `kit` is for players who join later.

    `allies` has the stored list of every name that the server has seen, as its owner spells it.
    """

    terrain: Terrain
    title: str = ""
    seed: int = 0
    ticks: int | None = None
    rules: Rules = "both"
    day_tick: int = NOON_TICK
    daylight_cycle: bool = False
    light: int | None = None
    config: Config = Config()
    players: tuple[PlayerSetup, ...] = ()
    mobs: tuple[MobSetup, ...] = ()
    spawns: tuple[SpawnPoint, ...] = ()
    kit: Kit = Kit()
    team_kits: Mapping[str, Kit] = attrs.field(factory=dict)
    script: tuple[Scripted, ...] = ()
    mode: ModeSettings | None = None
    allies: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
