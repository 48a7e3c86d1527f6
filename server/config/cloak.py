"""The settings of Cloak and Dagger, and of how mobs behave."""

from collections.abc import Mapping
from typing import Annotated, Literal

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import short_id
from bkstealth.server.config.setting import CLOAK, OURS, VANILLA, setting

MAX_CUE_RADIUS_BLOCKS = 256

Trait = Literal[
    "all_seeing",
    "cheliceric",
    "deaf",
    "eyeless",
    "heat_seeking",
    "lazy",
    "mindful",
    "nocturnal",
    "observant",
    "perceptive",
    "quiet",
    "skeptical",
    "vigilant",
    "wary",
]


@attrs.frozen
class Behavior:
    """What mobs do about what they notice."""

    forget_unseen_ticks: int = setting(60, "ticks", "A target unseen for longer is lost.", VANILLA)
    forget_attacker_unseen_ticks: int = setting(300, "ticks", "The same, in revenge.", VANILLA)
    revenge_ticks: int = setting(100, "ticks", "How long it remembers who hurt it.", VANILLA)
    melee_interval_ticks: int = setting(20, "ticks", "Between blows.", VANILLA, 1)
    shooting_range: float = setting(15.0, "blocks", "An archer closes to this.", VANILLA, 1)
    draw_ticks: int = setting(20, "ticks", "An archer's draw.", VANILLA, 1)
    reload_ticks: int = setting(40, "ticks", "The wait after a shot; half on hard.", VANILLA)
    fuse_start_range: float = setting(3.0, "blocks", "A creeper hisses within this.", VANILLA)
    fuse_stop_range: float = setting(7.0, "blocks", "Its fuse runs back beyond this.", VANILLA)
    fuse_ticks: int = setting(30, "ticks", "From the hiss to the blast.", VANILLA, 1)
    blast_power: float = setting(3.0, "power", "It hurts within twice this.", VANILLA, 0.1, 16)
    hesitate_ticks: int = setting(20, "ticks", "The wait before walking to a sound.", OURS)
    investigate_range: float = setting(1.5, "blocks", "How near a sound it walks.", OURS, 0.5)
    linger_ticks: int = setting(60, "ticks", "The stay there before going back.", OURS)
    flee_ticks: int = setting(100, "ticks", "How long a hurt passive mob runs.", OURS)
    wander_range: float = setting(10.0, "blocks", "The longest stroll.", OURS, 0, 64)
    wander_pause_ticks: int = setting(120, "ticks", "The mean rest between strolls.", VANILLA, 1)
    patrol_pause_ticks: int = setting(20, "ticks", "The halt at each point of a route.", OURS)
    turn_degrees: float = setting(30.0, "degrees", "The most it turns in a tick.", OURS, 18, 180)
    path_steps_per_tick: int = setting(
        6000, "cells", "The work that all mobs' path searches share in a tick.", OURS, 1
    )


@attrs.frozen
class Detection:
    """How far mobs notice players."""

    horizontal_fov_degrees: float = setting(120.0, "degrees", "The frontal sector.", CLOAK, 0, 360)
    vertical_fov_degrees: float = setting(60.0, "degrees", "Its height.", CLOAK, 0, 360)
    outside_fov_factor: float = setting(0.3, "factor", "Range outside the sector.", CLOAK, 0, 1)
    darkest_factor: float = setting(0.2, "factor", "Range in the best darkness.", CLOAK, 0, 1)
    adapt_ticks: int = setting(3, "ticks", "Eyes adapt by one light level in this.", CLOAK, 1)
    blindness_factor: float = setting(
        0.4, "factor", "A blinded mob's range: 84% less area.", CLOAK, 0, 1
    )
    still_factor: float = setting(0.5, "factor", "Range on a player who is still.", CLOAK, 0, 1)
    motion_factor: float = setting(2.0, "factor", "Added per block moved in a tick.", CLOAK, 0, 10)
    cover_factor: float = setting(0.4, "factor", "Range with no line of sight.", CLOAK, 0, 1)
    crouch_factor: float = setting(0.8, "factor", "Range on a crouching player.", VANILLA, 0, 1)
    invisible_factor: float = setting(
        0.7, "factor", "Range on an invisible player in heavy armour.", CLOAK, 0, 1
    )
    invisible_least_share: float = setting(
        0.1, "share", "The part of that left when fully invisible.", VANILLA, 0, 1
    )
    invisible_worst_stealth: float = setting(
        10.0, "stealth", "How far below 0 stealth all of it applies.", CLOAK, 0.01
    )
    least_range: float = setting(2.0, "blocks", "The range is never less.", VANILLA, 0, 128)
    base_stealth: float = setting(10.0, "stealth", "Stealth before armour.", CLOAK, -1000)
    positive_stealth_factor: float = setting(
        0.93, "factor", "Each point multiplies the gap to the best factor by this.", CLOAK, 0, 1
    )
    negative_stealth_share: float = setting(
        0.05, "share", "Each point below 0 weakens every factor by this.", CLOAK, 0, 1
    )
    luck_for_even_odds: float = setting(
        2.0, "luck", "The lead in luck that passes half of the rolls.", CLOAK
    )
    scan_ticks: int = setting(10, "ticks", "Between an idle mob's looks around.", VANILLA, 1)
    warden_range: float = setting(16.0, "blocks", "A warden notices all within this.", OURS, 0, 128)
    armor_stealth: Mapping[str, float] = setting(
        {}, "table", "Stealth change by item id, instead of minus its armour points.", CLOAK, -1000
    )
    traits: Mapping[str, tuple[Trait, ...]] = setting(
        {}, "table", "Traits by mob id, replacing that type's own.", CLOAK
    )
    extra_traits: Mapping[str, tuple[Trait, ...]] = setting(
        {}, "table", "Traits by mob id, added to those.", CLOAK
    )


@attrs.frozen
class Stab:
    """One weapon's awareness bonuses. A missing one takes the general value."""

    distracted: float | None = setting(None, "factor", "Against a distracted mob.", CLOAK)
    unaware: float | None = setting(None, "factor", "Against an unaware mob.", CLOAK)


@attrs.frozen
class Awareness:
    """Damage against mobs that are not alert."""

    distracted_multiplier: float = setting(1.5, "factor", "Against a distracted mob.", CLOAK)
    unaware_multiplier: float = setting(1.5, "factor", "Against an unaware mob.", CLOAK)
    petrify_armor: float = setting(7.0, "armour points", "Added while petrified.", CLOAK)
    weapons: Mapping[str, Stab] = setting({}, "table", "The two bonuses by item id.", CLOAK)


def parse_cue(entry: str) -> tuple[str, float]:
    """Split "sound id, radius". The id keeps its leading `*`."""
    sound, _, number = entry.partition(",")
    try:
        radius = float(number)
    except ValueError:
        raise InputError(f"{entry!r} is not like 'entity.generic.explode, 16'.") from None
    if not 0 <= radius <= MAX_CUE_RADIUS_BLOCKS:
        raise InputError(f"{entry!r}: the radius is 0 to {MAX_CUE_RADIUS_BLOCKS}.")
    sound = sound.strip()
    if "*" in sound[1:]:
        raise InputError(f"only a leading * is a wildcard, so {sound!r} matches no sound.")
    return (sound.lower() if sound.startswith("*") else short_id(sound)), radius


def _checked_cue(entry: str) -> str:
    parse_cue(entry)
    return entry


@attrs.frozen
class Sound:
    """Sounds that mobs investigate. Players hear them too."""

    cues: tuple[Annotated[str, _checked_cue], ...] = setting(
        (
            "*armor.equip, 4",
            "*arrow, 4",
            "*door.open, 4",
            "*door.close, 4",
            "*.break, 4",
            "*.place, 4",
            "*click_off, 4",
            "*click_on, 4",
            "entity.bee.loop_aggressive, 4",
            "item.crossbow.shoot, 4",
            "entity.generic.eat, 4",
            "entity.generic.drink, 4",
            "entity.minecart.riding, 4",
            "entity.player.burp, 6",
            "*music_disc, 8",
            "*note_block, 8",
            "*angry, 8",
            "entity.player.big_fall, 8",
            "*scream, 16",
            "entity.generic.explode, 16",
            "entity.ravager.roar, 16",
        ),
        "list",
        '"sound id, radius"; "*text" is every id containing it. Later entries win.',
        CLOAK,
    )
    shout_radius: float = setting(
        16.0, "blocks", "Shouts and cries for help.", CLOAK, 0, MAX_CUE_RADIUS_BLOCKS
    )
