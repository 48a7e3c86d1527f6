"""The tables and keys of a scenario file. docs/scenarios.md describes them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_COMMAND_CHARS, MAX_ID_CHARS
from bkstealth.protocol.terrain.blocks import BlockDefinition
from bkstealth.protocol.text import check_name
from bkstealth.protocol.wire import HOTBAR_SLOTS, Effect, Key
from bkstealth.scenarios.gear import Gear
from bkstealth.server.config.cloak import Trait
from bkstealth.server.config.plain import Between, Id
from bkstealth.server.modes.settings import ModeSettings
from bkstealth.server.world.setup import MIDNIGHT_TICK, NOON_TICK, MobAi, Rules

DAY_TICKS = {"day": 1000, "noon": NOON_TICK, "night": 13000, "midnight": MIDNIGHT_TICK}


def _label(text: str) -> str:
    if not (0 < len(text) <= MAX_ID_CHARS and text.isprintable()):
        raise InputError(f"a name is 1 to {MAX_ID_CHARS} printable characters.")
    return text


def _command(text: str) -> str:
    if not 0 < len(text) <= MAX_COMMAND_CHARS:
        raise InputError(f"a command is 1 to {MAX_COMMAND_CHARS} characters.")
    return text


Name = Annotated[str, check_name]
Label = Annotated[str, _label]
Tick = Annotated[int, Between(1, 2**31 - 1)]
Yaw = Annotated[float, Between(-1_000_000, 1_000_000)]
Pitch = Annotated[float, Between(-90, 90)]
Points = Annotated[float, Between(-1024, 1024)]
Position = Annotated[tuple[float, float, float], Between(-1_000_000, 1_000_000)]
Cell = Annotated[tuple[int, int, int], Between(-1_000_000, 1_000_000)]


@attrs.frozen
class FillTable:
    """A box of one block. Without `to` it is a single cell."""

    block: str
    from_: Cell
    to: Cell | None = None


@attrs.frozen
class WorldTable:
    size: Cell | None = None
    map: str | None = None
    time: Literal["day", "noon", "night", "midnight"] | Annotated[int, Between(0, 2**31 - 1)] = (
        "noon"
    )
    daylight_cycle: bool = False
    light: Annotated[int, Between(0, 15)] | None = None
    fill: tuple[FillTable, ...] = ()
    blocks: Mapping[Id, str | BlockDefinition] = attrs.field(factory=dict)

    def __attrs_post_init__(self) -> None:
        if self.size is not None and self.map is not None:
            raise InputError("give `size` or `map`, not both.")


@attrs.frozen(kw_only=True)
class ActorTable(Gear):
    """The keys that players and mobs share."""

    yaw: Yaw = 0.0
    pitch: Pitch = 0.0
    health: Annotated[float, Between(0.001, 1_000_000)] | None = None
    luck: Points = 0.0
    effects: tuple[Effect, ...] = ()
    crit_chance: Annotated[float, Between(0, 1)] | None = None
    crit_damage: Annotated[float, Between(0, 1_000_000)] | None = None
    stealth: Points = 0.0


@attrs.frozen(kw_only=True)
class PlayerTable(ActorTable):
    name: Name
    pos: Position | None = None
    team: Label | None = None
    bot: str | None = None
    meter: Annotated[float, Between(0, 100)] = 0.0
    allies: tuple[Name, ...] = ()


@attrs.frozen(kw_only=True)
class MobTable(ActorTable):
    type: Id
    pos: Position
    name: Label | None = None
    ai: MobAi = "full"
    traits: tuple[Trait, ...] | None = None
    route: tuple[Position, ...] = ()


@attrs.frozen
class SpawnTable:
    pos: Position
    yaw: Yaw = 0.0
    team: Label | None = None


@attrs.frozen
class AtTable:
    tick: Tick
    who: str | None = None
    command: Annotated[str, _command] | None = None
    hold: tuple[Key, ...] | None = None
    yaw: Yaw | None = None
    pitch: Pitch | None = None
    slot: Annotated[int, Between(0, HOTBAR_SLOTS - 1)] | None = None
    attack: bool = False
    interact: bool = False
    shout: bool = False
    every: Tick | None = None
    until: Tick | None = None

    def ticks(self, last_tick: int | None) -> range:
        if self.every is None and self.until is None:
            return range(self.tick, self.tick + 1)
        until = self.until or last_tick
        if until is None:
            raise InputError("`every` needs `until`, or the scenario's `ticks`.")
        if until < self.tick:
            raise InputError("`until` is before `tick`.")
        return range(self.tick, until + 1, self.every or 1)


@attrs.frozen
class ModeTable(ModeSettings):
    kits: Mapping[Label, Gear] = attrs.field(factory=dict)

    def settings(self) -> ModeSettings:
        return ModeSettings(**{f.name: getattr(self, f.name) for f in attrs.fields(ModeSettings)})


@attrs.frozen
class ScenarioFile:
    title: str = ""
    seed: int = 0
    ticks: Tick | None = None
    rules: Rules = "both"
    datapacks: tuple[str, ...] = ()
    world: WorldTable = WorldTable()
    config: Mapping[str, Any] = attrs.field(factory=dict)
    mode: ModeTable | None = None
    kit: Gear = Gear()
    spawn: tuple[SpawnTable, ...] = ()
    player: tuple[PlayerTable, ...] = ()
    mob: tuple[MobTable, ...] = ()
    at: tuple[AtTable, ...] = ()
    expect: tuple[Mapping[str, Any], ...] = ()
