"""The types of mob: Minecraft's own from a data file, and those of the config."""

import functools
import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.text import short_id
from bkstealth.server.awareness.traits import TRAITS
from bkstealth.server.config.mobs import Attack, Attitude
from bkstealth.server.config.plain import choose
from bkstealth.server.config.root import Config

_EYE_SHARE_OF_HEIGHT = 0.85


def canonical_traits(spellings: Iterable[str]) -> tuple[str, ...]:
    """Check traits as a user wrote them: "All-Seeing" is `all_seeing`."""
    return tuple(sorted({choose(spelling, TRAITS, "trait") for spelling in spellings}))


@attrs.frozen(kw_only=True)
class MobType:
    """What all mobs of one id share. The defaults are the generic hostile modded mob."""

    id: str
    attitude: Attitude = "hostile"
    family: str | None = None  # The Minecraft class that decides its rank.
    health: float = attrs.field(default=20.0, converter=float)
    damage: float = attrs.field(default=3.0, converter=float)  # With its usual weapon.
    damage_spread: int = 0  # A blow adds a whole number up to this.
    poison_ticks: int = 0
    armor: float = attrs.field(default=0.0, converter=float)
    knockback_resistance: float = attrs.field(default=0.0, converter=float)
    speed: float = 0.25
    stroll: float = 1.0  # The factors of `speed` when calm, and when chasing or fleeing.
    rush: float = 1.0
    follow_range: float = attrs.field(default=16.0, converter=float)
    width: float = 0.6
    height: float = 1.95
    eye: float = attrs.Factory(lambda self: _EYE_SHARE_OF_HEIGHT * self.height, takes_self=True)
    drowns: bool = True
    falls: bool = True
    weapon: str | None = None
    attack: Attack = "melee"
    brightest_hunting_light: int = 15
    spares_gold: bool = False  # It leaves alone a player who wears any gold.
    traits: tuple[str, ...] = attrs.field(default=(), converter=canonical_traits)


@functools.cache
def vanilla_mobs() -> Mapping[str, MobType]:
    text = resources.files("bkstealth.server.mobs").joinpath("vanilla.toml").read_text("utf-8")
    return {mob: MobType(id=mob, **row) for mob, row in tomllib.loads(text).items()}


def unknown_mob(id: str) -> str:
    hint = suggestion(id, vanilla_mobs())
    return f"Minecraft 1.20.1 has no mob {id!r}.{hint} A modded mob is spelt 'modid:name'."


def mob_type(id: str, config: Config) -> MobType:
    """The type of that id, with the config's changes."""
    id = short_id(id)
    found = vanilla_mobs().get(id)
    if found is None:
        if ":" not in id and id not in config.mobs:
            raise InputError(unknown_mob(id))
        found = MobType(id=id)
    if id in config.mobs:
        changes = attrs.asdict(config.mobs[id], filter=lambda _, value: value is not None)
        if "height" in changes:
            changes.setdefault("eye", _EYE_SHARE_OF_HEIGHT * changes["height"])
        found = attrs.evolve(found, **changes)
    traits = config.detection.traits.get(id, found.traits)
    return attrs.evolve(found, traits=(*traits, *config.detection.extra_traits.get(id, ())))
