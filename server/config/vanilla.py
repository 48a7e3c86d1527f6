"""The ids and tags of Minecraft itself that users' files refer to."""

import difflib

from bkstealth.protocol.errors import InputError
from bkstealth.server.mobs.catalog import unknown_mob, vanilla_mobs

_SKELETONS = "skeleton stray wither_skeleton"
_ZOMBIES = "zombie husk drowned zombie_villager zombified_piglin zoglin zombie_horse"
_ILLAGERS = "evoker illusioner pillager vindicator"
_FISH = "cod salmon pufferfish tropical_fish"
_ARROWS = "arrow spectral_arrow"

# Those after `raiders` come from later versions and Forge.
_ENTITY_TAGS = {
    "arrows": _ARROWS,
    "axolotl_always_hostiles": "drowned elder_guardian guardian",
    "axolotl_hunt_targets": f"{_FISH} glow_squid squid tadpole",
    "beehive_inhabitors": "bee",
    "dismounts_underwater": "camel chicken donkey horse llama mule pig ravager spider strider "
    "trader_llama zombie_horse",
    "fall_damage_immune": "allay bat bee blaze cat chicken ghast iron_golem magma_cube ocelot "
    "parrot phantom shulker snow_golem wither",
    "freeze_hurts_extra_types": "blaze magma_cube strider",
    "freeze_immune_entity_types": "polar_bear snow_golem stray wither",
    "frog_food": "magma_cube slime",
    "impact_projectiles": f"{_ARROWS} dragon_fireball egg fireball small_fireball snowball "
    "trident wither_skull",
    "powder_snow_walkable_mobs": "endermite fox rabbit silverfish",
    "skeletons": _SKELETONS,
    "raiders": f"{_ILLAGERS} ravager witch",
    "zombies": _ZOMBIES,
    "undead": f"{_SKELETONS} {_ZOMBIES} skeleton_horse phantom wither",
    "illager": _ILLAGERS,
    "arthropod": "bee cave_spider endermite silverfish spider",
    "aquatic": f"{_FISH} axolotl dolphin elder_guardian glow_squid guardian squid tadpole turtle",
    "forge:bosses": "ender_dragon wither",
}
ENTITY_TAGS = {tag: members.split() for tag, members in _ENTITY_TAGS.items()}

_TOOL_MATERIALS = ("wooden", "stone", "iron", "golden", "diamond", "netherite")
ITEM_TAGS = {
    f"{tool}s": [f"{material}_{tool}" for material in _TOOL_MATERIALS]
    for tool in ("sword", "axe", "pickaxe", "shovel", "hoe")
}

_GEAR = {item for items in ITEM_TAGS.values() for item in items} | {
    f"{material}_{piece}"
    for material in ("leather", "golden", "chainmail", "iron", "diamond", "netherite")
    for piece in ("helmet", "chestplate", "leggings", "boots")
}
_TYPO_LIKENESS = 0.88

_OTHER_ENTITIES = """
    area_effect_cloud armor_stand arrow block_display boat chest_boat chest_minecart
    command_block_minecart dragon_fireball egg end_crystal ender_pearl evoker_fangs
    experience_bottle experience_orb eye_of_ender falling_block fireball firework_rocket
    fishing_bobber furnace_minecart glow_item_frame hopper_minecart interaction item item_display
    item_frame leash_knot lightning_bolt llama_spit marker minecart painting player potion
    shulker_bullet small_fireball snowball spawner_minecart spectral_arrow text_display tnt
    tnt_minecart trident wither_skull
"""
_NOT_MOBS = frozenset(_OTHER_ENTITIES.split())


def check_item_id(item: str) -> None:
    """Refuse a near miss of a tool or armour piece. Any of Minecraft's other items may be meant."""
    if ":" not in item and item not in _GEAR:
        for close in difflib.get_close_matches(item, _GEAR, 1, _TYPO_LIKENESS):
            raise InputError(f"Minecraft 1.20.1 has no item {item!r}. Did you mean {close!r}?")


def entity_exists(entity: str) -> bool:
    """Other mods' ids are taken on trust."""
    return ":" in entity or entity in _NOT_MOBS or entity in vanilla_mobs()


def check_entity_id(entity: str) -> None:
    if not entity_exists(entity):
        raise InputError(unknown_mob(entity))
