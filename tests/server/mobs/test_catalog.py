import json
from collections import Counter

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.root import Config
from bkstealth.server.mobs.catalog import mob_type, vanilla_mobs


def test_the_79_mobs_fall_into_the_classes_that_rank_them():
    families = Counter(mob.family for mob in vanilla_mobs().values())
    mindless = ("Zombie", "AbstractSkeleton", "Slime", "Silverfish", "Endermite", "Zoglin")
    assert sum(families[family] for family in mindless) == 13
    assert families[None] == 26
    assert families["Spider"] + families["Animal"] + families["WaterAnimal"] == 39
    assert families["Warden"] == 1


def test_sizes_match_minecraft_data(shared_data):
    rows = json.loads((shared_data / "entities.json").read_text())["rows"]
    sizes = {name: (width, height) for name, width, height, *_ in rows}
    for name, mob in vanilla_mobs().items():
        scale = 0.255 * 2 if mob.family == "Slime" else 1
        expected = [side * scale for side in sizes[name]]
        assert [mob.width, mob.height] == pytest.approx(expected, abs=0.001), name


def test_a_zombie_has_its_vanilla_numbers_and_default_trait():
    zombie = mob_type("Minecraft:Zombie", Config())
    assert (zombie.health, zombie.armor, zombie.damage, zombie.follow_range) == (20, 2, 3, 35)
    assert zombie.traits == ("skeptical",)


def test_an_unknown_modded_mob_is_a_generic_hostile():
    mob = mob_type("somemod:stalker", Config())
    assert (mob.attitude, mob.family, mob.traits) == ("hostile", None, ())


def test_a_misspelt_vanilla_mob_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'zombie'"):
        mob_type("zombi", Config())


def test_the_config_describes_modded_mobs_and_replaces_traits():
    changes = {
        "mobs": {"somemod:ogre": {"health": 80, "height": 3}},
        "detection.traits": {"somemod:ogre": ["All-Seeing"], "minecraft:spider": []},
    }
    config = with_overrides(Config(), changes)
    ogre = mob_type("somemod:ogre", config)
    assert (ogre.health, ogre.eye, ogre.traits) == (80, pytest.approx(2.55), ("all_seeing",))
    assert mob_type("spider", config).traits == ()
