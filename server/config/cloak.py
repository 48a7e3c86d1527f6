"""The settings of Cloak and Dagger."""

from collections.abc import Mapping

import attrs

from bkstealth.server.config.setting import CLOAK, setting


@attrs.frozen
class Detection:
    """How far mobs notice players."""

    horizontal_fov_degrees: float = setting(120.0, "degrees", "The frontal sector.", CLOAK, 0, 360)
    vertical_fov_degrees: float = setting(60.0, "degrees", "Its height.", CLOAK, 0, 360)
    base_stealth: float = setting(10.0, "stealth", "Stealth before armour.", CLOAK, -1000)
    armor_stealth: Mapping[str, float] = setting(
        {}, "table", "Stealth change by item id, instead of minus its armour points.", CLOAK, -1000
    )
    traits: Mapping[str, tuple[str, ...]] = setting(
        {}, "table", "Traits by mob id, replacing that type's own.", CLOAK
    )


@attrs.frozen
class Stab:
    """One weapon's awareness bonuses. A missing one takes the general value."""

    distracted: float | None = None
    unaware: float | None = None


@attrs.frozen
class Awareness:
    """Damage against mobs that are not alert."""

    distracted_multiplier: float = setting(1.5, "factor", "Against a distracted mob.", CLOAK)
    unaware_multiplier: float = setting(1.5, "factor", "Against an unaware mob.", CLOAK)
    petrify_armor: float = setting(7.0, "armour points", "Added while petrified.", CLOAK)
    weapons: Mapping[str, Stab] = setting({}, "table", "The two bonuses by item id.", CLOAK)


@attrs.frozen
class Sound:
    """Sounds that mobs investigate. Players hear them too."""

    cues: tuple[str, ...] = setting(
        (
            "*arrow, 4",
            "*door.open, 4",
            "*door.close, 4",
            "entity.player.big_fall, 8",
            "entity.generic.explode, 16",
        ),
        "list",
        '"sound id, radius"; "*text" is every id containing it. Later entries win.',
        CLOAK,
    )
    shout_radius: float = setting(16.0, "blocks", "Shouts and cries for help.", CLOAK, 0, 256)
