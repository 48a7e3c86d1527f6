"""Critical hits."""

import attrs

from bkstealth.server.config.root import Config
from bkstealth.server.stealth.meter import tier_settings
from bkstealth.server.world.entities import Actor, Player
from bkstealth.server.world.state import roll

VANILLA_JUMP_MULTIPLIER = 1.5


@attrs.frozen
class CritStats:
    """An attacker's two attributes, each as its named parts."""

    chance_parts: dict[str, float]
    damage_parts: dict[str, float]

    @property
    def chance(self) -> float:
        return sum(self.chance_parts.values())

    @property
    def damage(self) -> float:
        return sum(self.damage_parts.values())


def crit_stats(config: Config, attacker: Actor) -> CritStats:
    crit, pieces = config.crit, attacker.gear.pieces.values()
    keen = sum(min(piece.keen, crit.max_enchantment_level) for piece in pieces)
    vicious = sum(min(piece.vicious, crit.max_enchantment_level) for piece in pieces)
    chance = {
        "base": crit.base_chance if attacker.crit_chance is None else attacker.crit_chance,
        "Keen": keen * crit.keen_per_level,
    }
    damage = {
        "base": crit.base_damage if attacker.crit_damage is None else attacker.crit_damage,
        "Vicious": vicious * crit.vicious_per_level,
    }
    if isinstance(attacker, Player) and (tier := attacker.hider.tier):
        chance[f"tier {tier}"] = tier_settings(config, tier).crit_chance
        damage[f"tier {tier}"] = tier_settings(config, tier).crit_damage
    return CritStats(chance, damage)


def roll_crit(config: Config, attacker: Actor, jump: bool) -> tuple[float, str]:
    """The multiplier of one hit under BK's rules, 1.0 for none, and how it came about."""
    if not isinstance(attacker, Player) and not config.crit.enable_for_mobs:
        return 1.0, ""
    stats = crit_stats(config, attacker)
    parts = " + ".join(f"{name} {part:g}" for name, part in stats.damage_parts.items() if part)
    outcomes = [(1.0, "")]
    if roll(attacker.body) < stats.chance:
        outcomes.append((1 + stats.damage, f"1 + {parts or 0}"))
    if jump:
        base, share = config.crit.jump_base, config.crit.jump_share
        outcomes.append(
            (base + share * stats.damage, f"jump {base:g} + {share:g} x ({parts or 0})")
        )
    multiplier, how = max(outcomes)
    # So that a tier-4 opener reads 2.8, whatever order its parts were added in.
    return round(multiplier, 12), how
