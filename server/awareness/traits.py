"""The fourteen traits that exempt a mob from one of Cloak and Dagger's rules."""

from typing import get_args

from bkstealth.server.config.cloak import Trait

TRAITS: tuple[Trait, ...] = get_args(Trait)
TRAIT_BITS: dict[str, int] = {trait: 1 << bit for bit, trait in enumerate(TRAITS)}
(
    ALL_SEEING,
    CHELICERIC,
    DEAF,
    EYELESS,
    HEAT_SEEKING,
    LAZY,
    MINDFUL,
    NOCTURNAL,
    OBSERVANT,
    PERCEPTIVE,
    QUIET,
    SKEPTICAL,
    VIGILANT,
    WARY,
) = TRAIT_BITS.values()
