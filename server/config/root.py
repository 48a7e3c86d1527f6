"""The whole config. It holds all that datapacks added too, so a recording needs nothing else."""

from collections.abc import Mapping
from typing import Literal

import attrs

from bkstealth.server.config.cloak import Awareness, Behavior, Detection, Sound
from bkstealth.server.config.mobs import MobSettings
from bkstealth.server.config.players import Hearing, Life, Spells, Vision, WeaponSettings
from bkstealth.server.config.setting import OURS, VANILLA, setting
from bkstealth.server.config.stealth import (
    Aura,
    Crit,
    Feedback,
    Meter,
    Perception,
    Pressure,
    Pursuit,
    Sight,
    Tier,
)


@attrs.frozen
class Config:
    """The rules of a game."""

    visibility: Literal["sight", "mod"] = setting(
        "sight", "choice", '"sight" withholds the unseen; "mod" sends all in range.', OURS
    )
    friendly_fire: bool = setting(True, "switch", "Allies and teammates can be hurt.", OURS)
    difficulty: Literal["easy", "normal", "hard"] = setting(
        "normal", "choice", "Scales the damage and aim of mobs.", VANILLA
    )
    meter: Meter = Meter()
    tier1: Tier = Tier(55.0, 35.0, 0.0)
    tier2: Tier = Tier(70.0, 50.0, 0.5)
    tier3: Tier = Tier(85.0, 65.0, 1.0)
    tier4: Tier = Tier(99.5, 80.0, 1.5)
    pressure: Pressure = Pressure()
    aura: Aura = Aura()
    sight: Sight = Sight()
    pursuit: Pursuit = Pursuit()
    perception: Perception = Perception()
    crit: Crit = Crit()
    feedback: Feedback = Feedback()
    detection: Detection = Detection()
    awareness: Awareness = Awareness()
    sound: Sound = Sound()
    behavior: Behavior = Behavior()
    vision: Vision = Vision()
    hearing: Hearing = Hearing()
    life: Life = Life()
    spells: Spells = Spells()
    mobs: Mapping[str, MobSettings] = setting(
        {}, "table", "Modded mobs by id, or changes to built-in ones.", OURS
    )
    weapons: Mapping[str, WeaponSettings] = setting(
        {}, "table", "Modded weapons by id, or changes to built-in ones.", OURS
    )
