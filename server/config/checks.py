"""The rules of a config that the types and bounds of single keys cannot state."""

from itertools import pairwise

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import short_id
from bkstealth.server.combat.items import item_id
from bkstealth.server.config.plain import choose, located
from bkstealth.server.config.root import Config
from bkstealth.server.config.vanilla import check_entity_id, check_item_id

PERCEPTION_TAGS = ("mindless", "humanoid", "alert", "keen", "non_visual")
_OVERRIDE_RANKS = ("1", "2", "3", "4", "none")


def checked(config: Config) -> Config:
    """Return `config` in its canonical spelling, or raise an error that names the key."""
    _check_tiers(config)
    if any(low >= high for low, high in pairwise(config.aura.armor_points)):
        raise InputError("aura.armor_points: each row must be above the one before.")
    with located("perception.overrides"):
        overrides = tuple(map(_canonical_override, config.perception.overrides))
    tags: dict[str, tuple[str, ...]] = {}
    with located("perception.tags"):
        for spelling, mobs in config.perception.tags.items():
            tags[choose(spelling, PERCEPTION_TAGS, "tag")] = mobs
    if "player" in config.mobs:
        raise InputError("mobs.player: a player is not a mob. Describe them in a scenario.")
    mentions = {f"perception.tags.{tag}": mobs for tag, mobs in tags.items()}
    mentions["detection.traits"] = tuple(config.detection.traits)
    mentions["detection.extra_traits"] = tuple(config.detection.extra_traits)
    mentions["mobs"] = tuple(config.mobs)
    for key, mobs in mentions.items():
        with located(key):
            for mob in mobs:
                check_entity_id(mob)
    for key, items in (
        ("awareness.weapons", config.awareness.weapons),
        ("detection.armor_stealth", config.detection.armor_stealth),
    ):
        with located(key):
            for item in items:
                check_item_id(item)
    with located("weapons"):
        for item in config.weapons:
            item_id(item)
    perception = attrs.evolve(config.perception, overrides=overrides, tags=tags)
    return attrs.evolve(config, perception=perception)


def _check_tiers(config: Config) -> None:
    tiers = (config.tier1, config.tier2, config.tier3, config.tier4)
    for number, tier in enumerate(tiers, 1):
        if tier.hold > tier.enter:
            raise InputError(
                f"tier{number}.hold: {tier.hold:g} is above tier{number}.enter ({tier.enter:g})."
            )
    for number, (lower, upper) in enumerate(pairwise(tiers), 2):
        for key in ("enter", "hold"):
            if getattr(upper, key) < getattr(lower, key):
                raise InputError(
                    f"tier{number}.{key}: {getattr(upper, key):g} is below "
                    f"tier{number - 1}.{key} ({getattr(lower, key):g}). Tiers must be in order."
                )


def _canonical_override(text: str) -> str:
    mob, _, rank = text.partition("=")
    rank = rank.strip().lower()
    if rank not in _OVERRIDE_RANKS:
        raise InputError(f"{text!r} is not like 'modid:mob=3'. The rank is 1 to 4, or none.")
    check_entity_id(short_id(mob))
    return f"{short_id(mob)}={rank}"
