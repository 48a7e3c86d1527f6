"""Unaware, distracted or alert."""

import math

from bkstealth.protocol.compiled import hot_rule
from bkstealth.protocol.terrain.grid import Grid, state_at
from bkstealth.protocol.wire import AWARENESS_STATES
from bkstealth.server.awareness.detection import Senses
from bkstealth.server.awareness.traits import CHELICERIC, MINDFUL, OBSERVANT, VIGILANT
from bkstealth.server.world.space import SLACK
from bkstealth.server.world.state import DISABLED, EFFECT_BITS, INVISIBILITY, Body

UNAWARE, DISTRACTED, ALERT = range(len(AWARENESS_STATES))

_DISTRACTING = EFFECT_BITS["distraction"] | EFFECT_BITS["confusion"]


@hot_rule
def awareness_of(grid: Grid, mob: Body, senses: Senses, roused: bool) -> int:
    """The rules that hold whoever attacks. A roused mob has a foe in mind, or is searching."""
    if senses.by_nearness:
        return ALERT
    if mob.effects & DISABLED or not (roused or senses.traits & VIGILANT):
        return UNAWARE
    if mob.effects & _DISTRACTING or mob.air_ticks <= 0:
        return DISTRACTED
    at_feet = state_at(grid, int(mob.x), math.floor(mob.y + SLACK), int(mob.z))
    return DISTRACTED if at_feet.cobweb and senses.traits & CHELICERIC == 0 else ALERT


def awareness_towards(awareness: int, senses: Senses, attacker: Body, expected: bool) -> int:
    """Add the rules about who attacks. An expected attacker is the one that the mob has in mind."""
    if awareness != ALERT or senses.by_nearness:
        return awareness
    unseen = attacker.effects & INVISIBILITY and not senses.traits & OBSERVANT
    return DISTRACTED if unseen or not (expected or senses.traits & MINDFUL) else ALERT
