"""The small world in which a question is acted out."""

from collections.abc import Iterable
from typing import Any

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.protocol.text import short_id
from bkstealth.protocol.wire import Key
from bkstealth.scenarios.gear import Gear
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.plain import structure
from bkstealth.server.config.root import Config
from bkstealth.server.mobs.catalog import mob_type
from bkstealth.server.stealth.meter import tier_settings
from bkstealth.server.world.actions import Steer
from bkstealth.server.world.physics import PLAYER_WIDTH_BLOCKS
from bkstealth.server.world.setup import Kit, MobSetup, PlayerSetup, Position, Rules, Setup
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World

YOU, OTHER = "you", "other"
_SIDE_BLOCKS = 48
_CENTRE = _SIDE_BLOCKS / 2
FACING_YOU = 180.0


@attrs.frozen
class Answer:
    """The same answer as data and as text."""

    data: dict[str, Any]
    lines: list[str]


def kit_of(**keys: object) -> Kit:
    """A kit from a scenario's keys, such as weapon and armor. A None is left out."""
    return structure(keys, Gear, "").kit(Kit())


def stage(
    config: Config,
    rules: Rules,
    light: int,
    you: PlayerSetup,
    others: Iterable[PlayerSetup | MobSetup],
    wall: bool = False,
) -> World:
    """You, in the middle of a bare floor. The others stand south of you, behind `wall` if any."""
    last = _SIDE_BLOCKS - 1
    terrain = Terrain((_SIDE_BLOCKS, _SIDE_BLOCKS // 2, _SIDE_BLOCKS + 16))
    terrain.fill("stone", (0, 0, 0), (last, 0, last + 16))
    if wall:
        terrain.fill("stone", (0, 1, int(_CENTRE) + 2), (last, last // 2, int(_CENTRE) + 2))
    actors = [attrs.evolve(you, pos=(_CENTRE, 1.0, _CENTRE)), *others]
    players = tuple(actor for actor in actors if isinstance(actor, PlayerSetup))
    mobs = tuple(actor for actor in actors if isinstance(actor, MobSetup))
    return World(
        Setup(terrain=terrain, config=config, rules=rules, light=light, players=players, mobs=mobs)
    )


def facing_you(config: Config, type_id: str, gap_blocks: float) -> PlayerSetup | MobSetup:
    """A mob or a player who faces you, with its near side `gap_blocks` from your centre."""
    is_player = short_id(type_id) == "player"
    width = PLAYER_WIDTH_BLOCKS if is_player else mob_type(type_id, config).width
    pos: Position = (_CENTRE, 1.0, _CENTRE + gap_blocks + width / 2)
    if is_player:
        return PlayerSetup(name=OTHER, pos=pos, yaw=FACING_YOU)
    return MobSetup(name=OTHER, type=type_id, pos=pos, yaw=FACING_YOU, ai="dummy")


def hold_keys(world: World, keys: tuple[Key, ...], ticks: int) -> None:
    for _ in range(ticks):
        step(world, [Steer(YOU, Input(keys))])


def meter_at(config: Config, tier: int) -> float:
    return tier_settings(config, tier).enter if tier else 0.0


def meter_for(config: Config, rules: Rules, tier: int) -> float:
    """The meter of a player who is asked about at this tier."""
    meter = meter_at(config, tier)
    if tier and rules == "cloak":
        raise InputError("There are no tiers under --rules cloak.")
    if meter > config.meter.max:
        raise InputError(f"Tier {tier} is never reached: tier{tier}.enter is above meter.max.")
    return meter


def without_meter_updates(config: Config) -> Config:
    """So that the tier asked about still holds when the answer is read."""
    return with_overrides(config, {"meter.update_ticks": 1000})
