"""The settings of what players see, hear, wield and cast, and of their lives."""

import attrs

from bkstealth.server.config.setting import OURS, VANILLA, setting


@attrs.frozen
class Vision:
    """What a client is told of other entities."""

    radius: float = setting(32.0, "blocks", "Nothing further away is sent.", OURS, 0, 1024)
    bright_multiplier: float = setting(
        2.0, "factor", "A hider is seen this much further at light 15 than at 0.", OURS
    )
    front_degrees: float = setting(120.0, "degrees", "A viewer's front sector.", OURS, 0, 360)
    behind_multiplier: float = setting(0.3, "factor", "A hider's range outside that sector.", OURS)
    invisible_opacity: float = setting(0.1, "opacity", "An invisible entity's.", OURS, 0, 1)
    blind_radius: float = setting(5.0, "blocks", "How far a blinded player sees.", OURS)
    revealed_ticks: int = setting(
        40, "ticks", "After shooting, casting or hitting, line of sight is enough.", OURS
    )


@attrs.frozen
class Hearing:
    """Sounds that only players hear."""

    walk_radius: float = setting(6.0, "blocks", "Walking footsteps.", OURS, 0, 256)
    sprint_radius: float = setting(12.0, "blocks", "Sprinting footsteps.", OURS, 0, 256)
    blow_radius: float = setting(16.0, "blocks", "Blows and jump crits.", OURS, 0, 256)
    step_blocks: float = setting(1.667, "blocks", "Distance between footsteps.", VANILLA, 0.1)


@attrs.frozen
class Life:
    """Healing, death and respawn."""

    heal_ticks: int = setting(80, "ticks", "Time to heal 1 health; 0 turns healing off.", VANILLA)
    respawn_ticks: int = setting(60, "ticks", "Time from death to respawn.", OURS, 1)
    spawn_protection_ticks: int = setting(60, "ticks", "Safety after a respawn.", VANILLA)


@attrs.frozen
class Spells:
    """Multipliers and caps over the built-in spells."""

    damage_multiplier: float = setting(1.0, "factor", "Multiplies every spell's damage.", OURS)
    cooldown_multiplier: float = setting(1.0, "factor", "Multiplies every cooldown.", OURS, 0, 100)
    player_disable_ticks: int = setting(
        20, "ticks", "The longest that a disabling spell holds a player.", OURS
    )


@attrs.frozen
class WeaponSettings:
    """A weapon's numbers. What is left out comes from the built-in item, or a fist."""

    damage: float | None = setting(None, "health points", "A fully charged blow.", OURS)
    attacks_per_second: float | None = setting(
        None, "per second", "How fast it charges. A sword has 1.6.", OURS, 0.05, 100
    )
