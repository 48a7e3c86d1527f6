"""Perception ranks: the tier at which each kind of mob is blinded."""

import attrs

from bkstealth.server.config.root import Config
from bkstealth.server.mobs.catalog import vanilla_mobs
from bkstealth.server.world.entities import Actor, Mob
from bkstealth.server.world.state import NEVER_BLINDED

# Sharpest first, since the sharpest of several tags wins.
TAG_RANKS = {"non_visual": NEVER_BLINDED, "keen": 4, "alert": 3, "humanoid": 2, "mindless": 1}

_FAMILY_RANKS = {
    **dict.fromkeys(
        ("Zombie", "AbstractSkeleton", "Slime", "Silverfish", "Endermite", "Zoglin"), 1
    ),
    **dict.fromkeys(("Spider", "Animal", "WaterAnimal"), 3),
    "Warden": NEVER_BLINDED,
}


@attrs.frozen
class Rank:
    """`tier` is NEVER_BLINDED or 1 to 4, and `reason` names the rule that chose it."""

    tier: int
    reason: str


class Ranks:
    """The ranks under one config, cached by type. A reload makes a new one."""

    def __init__(self, config: Config) -> None:
        self._config = config
        # The loader has put each in the form "id=3" or "id=none".
        self._overrides = {
            type_id: NEVER_BLINDED if rank == "none" else int(rank)
            for type_id, rank in (text.split("=") for text in config.perception.overrides)
        }
        self._cache: dict[str, Rank] = {}

    def of(self, actor: Actor) -> Rank:
        return self.of_type(actor.type)

    def of_type(self, type_id: str) -> Rank:
        if type_id not in self._cache:
            self._cache[type_id] = self._resolve(type_id)
        return self._cache[type_id]

    def apply(self, actor: Actor) -> None:
        """Set the rank of an actor's body, and how hard it drains."""
        body, pressure = actor.body, self._config.pressure
        body.rank = self.of(actor).tier
        if not isinstance(actor, Mob):
            body.drain_factor = pressure.player_factor
        elif actor.kind.attitude != "hostile":
            body.drain_factor = 0.0
        else:
            body.drain_factor = {
                1: pressure.mindless_factor,
                2: pressure.humanoid_factor,
                3: pressure.alert_factor,
                4: pressure.keen_factor,
                NEVER_BLINDED: pressure.non_visual_factor,
            }[body.rank]

    def _resolve(self, type_id: str) -> Rank:
        perception = self._config.perception
        if type_id in self._overrides:
            return Rank(self._overrides[type_id], "config override")
        for tag, tier in TAG_RANKS.items():
            if type_id in perception.tags.get(tag, ()):
                return Rank(tier, f"tag #bkoverhaul:perception/{tag}")
        if type_id == "player":
            return Rank(NEVER_BLINDED, "players have real eyes")
        if type_id not in vanilla_mobs():
            return Rank(perception.modded_rank, "mob from another mod")
        family = vanilla_mobs()[type_id].family
        if family in _FAMILY_RANKS:
            return Rank(_FAMILY_RANKS[family], f"vanilla class {family}")
        return Rank(perception.fallback_rank, "fallback")
