"""The settings of BK's Stealth."""

from collections.abc import Mapping

import attrs

from bkstealth.server.config.setting import BK, OURS, setting


@attrs.frozen
class Meter:
    """How the stealth meter fills and drains."""

    max: float = setting(99.5, "meter", "The top of the meter.", BK, 1, 100)
    update_ticks: int = setting(4, "ticks", "Time between updates.", BK, 1)
    fill_dark: float = setting(1.0, "meter/update", "Fill while crouching at light 0.", BK)
    fill_bright: float = setting(0.5, "meter/update", "Fill while crouching at light 15.", BK)
    still_multiplier: float = setting(2.0, "factor", "Multiplies the fill while still.", BK)
    standing_drain: float = setting(0.8, "meter/update", "Drain while standing at light 0.", BK)
    standing_drain_per_light: float = setting(
        0.1, "meter/update", "Further standing drain for each light level.", BK
    )
    hit_cost: float = setting(20.0, "meter", "Cost of landing a hit, even a blocked one.", BK)
    hurt_cost: float = setting(40.0, "meter", "Cost of being hit.", BK)
    stealthed_damage_bonus: float = setting(
        0.3, "share", "Extra damage taken at tier 1 or above.", BK
    )


@attrs.frozen
class Tier:
    """One stealth tier."""

    enter: float = setting(55.0, "meter", "The tier is entered at this meter.", BK, 0.001, 100)
    hold: float = setting(35.0, "meter", "The tier is lost below this meter.", BK, 0.001, 100)
    crit_damage: float = setting(0.0, "share", "Added to crit damage in this tier.", BK)
    crit_chance: float = setting(1.0, "chance", "Added to crit chance in this tier.", BK, 0, 1)


@attrs.frozen
class Pressure:
    """What being watched costs."""

    aura_drain: float = setting(2.0, "meter/update", "Drain from a detector in the aura.", BK)
    look_drain: float = setting(4.0, "meter/update", "Drain from a detector's look.", BK)
    dark_factor: float = setting(0.25, "factor", "Multiplies both drains at light 0.", BK)
    bright_factor: float = setting(1.0, "factor", "Multiplies both drains at light 15.", BK)
    ramp_start: float = setting(0.2, "factor", "Strength of the first pressured update.", BK, 0, 1)
    ramp_ticks: int = setting(200, "ticks", "Unbroken pressure until full strength.", BK, 1)
    mindless_factor: float = setting(0.5, "factor", "Drain from a rank 1 detector.", BK)
    humanoid_factor: float = setting(1.0, "factor", "Drain from a rank 2 detector.", BK)
    alert_factor: float = setting(1.5, "factor", "Drain from a rank 3 detector.", BK)
    keen_factor: float = setting(2.0, "factor", "Drain from a rank 4 detector.", BK)
    non_visual_factor: float = setting(2.0, "factor", "Drain from a never-blinded mob.", OURS)
    player_factor: float = setting(1.0, "factor", "Drain from a player.", OURS)


@attrs.frozen
class Aura:
    """The cylinder in which nearness alone drains the meter."""

    armor_points: tuple[float, float, float, float] = setting(
        (12.0, 16.0, 20.0, 24.0), "armour points", "The rows of the aura table, rising.", BK
    )
    diameters: tuple[float, float, float, float] = setting(
        (3.0, 4.0, 5.0, 7.0), "blocks", "The diameter at each row; linear in between.", BK, 0, 256
    )
    moving_multiplier: float = setting(1.5, "factor", "Widens the aura while moving.", BK)
    low_meter_multiplier: float = setting(1.5, "factor", "Widens the aura at a low meter.", BK)
    low_meter_below: float = setting(50.0, "meter", "A meter below this is low.", BK)
    vertical: float = setting(2.0, "blocks", "How far the aura reaches up and down.", BK)


@attrs.frozen
class Sight:
    """When a detector's look drains the meter."""

    radius: float = setting(9.0, "blocks", "The reach of a look, eye to eye.", BK, 0, 256)
    cone_degrees: float = setting(60.0, "degrees", "The whole width of the cone.", BK, 0, 360)


@attrs.frozen
class Pursuit:
    """Losing pursuers."""

    radius: float = setting(32.0, "blocks", "Blinded pursuers this near give up.", BK)
    search_ticks: int = setting(100, "ticks", "How long a fooled mob searches, alert.", OURS)


@attrs.frozen
class Perception:
    """Which tier blinds which mob."""

    overrides: tuple[str, ...] = setting(
        (), "list", 'Ranks that beat all else: "modid:mob=3", or "modid:mob=none".', BK
    )
    tags: Mapping[str, tuple[str, ...]] = setting(
        {}, "table", "Mob ids for mindless, humanoid, alert, keen and non_visual.", BK
    )
    modded_rank: int = setting(2, "rank", "The rank of mobs from other mods.", BK, 1, 4)
    fallback_rank: int = setting(2, "rank", "The rank of all other mobs.", BK, 1, 4)


@attrs.frozen
class Crit:
    """Critical hits."""

    base_chance: float = setting(0.05, "chance", "Default of bkoverhaul:crit_chance.", BK, 0, 1)
    base_damage: float = setting(0.3, "share", "Default of bkoverhaul:crit_damage.", BK)
    jump_base: float = setting(1.3, "factor", "A jump attack before its share of crit damage.", BK)
    jump_share: float = setting(0.3, "share", "The part of crit damage that a jump collects.", BK)
    keen_per_level: float = setting(0.00625, "chance", "Crit chance per level of Keen.", BK)
    vicious_per_level: float = setting(0.0125, "share", "Crit damage per level of Vicious.", BK)
    max_enchantment_level: int = setting(4, "level", "The top level of Keen and Vicious.", BK)
    enable_for_mobs: bool = setting(False, "switch", "enableForMobs: mobs roll crits too.", BK)


@attrs.frozen
class Feedback:
    """What a hider looks like, and hears."""

    min_opacity: float = setting(0.1, "opacity", "The floor of 1 - meter/100.", BK, 0, 1)
    opacity_step: float = setting(
        0.1, "opacity", "Others get opacity in these steps.", OURS, 0.01, 1
    )
    medium_heartbeat_ramp: float = setting(
        0.6, "factor", "The heartbeat quickens once the ramp passes this.", OURS, 0, 1
    )
