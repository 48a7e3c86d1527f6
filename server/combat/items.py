"""The weapons, armour and spells of items.toml."""

import tomllib
from importlib import resources
from typing import get_args

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.text import short_id
from bkstealth.protocol.wire import Effect
from bkstealth.server.config.root import Config
from bkstealth.server.world.setup import ArmorPiece, ArmorSlot

ARMOR_SLOTS: tuple[ArmorSlot, ...] = get_args(ArmorSlot)
_PIECE_NAMES = ("helmet", "chestplate", "leggings", "boots")


@attrs.frozen
class Weapon:
    damage: float = 1.0
    attacks_per_second: float = 4.0


@attrs.frozen
class Armor:
    slot: ArmorSlot
    points: float = 0.0
    toughness: float = 0.0
    knockback_resistance: float = 0.0


@attrs.frozen
class Spell:
    cooldown_ticks: int
    damage: float = 0.0
    pierces: bool = False
    effect: Effect | None = None
    effect_ticks: int = 0
    on_self: bool = False


_DATA = tomllib.loads(resources.files(__package__).joinpath("items.toml").read_text("utf-8"))
FIST = Weapon()
WEAPONS = {item: Weapon(*numbers) for item, numbers in _DATA["weapons"].items()}
SPELLS = {item: Spell(**fields) for item, fields in _DATA["spells"].items()}
ARMOR = {
    f"{material}_{piece}": Armor(slot, **{**fields, "points": points})
    for material, fields in _DATA["armor"].items()
    for slot, piece, points in zip(ARMOR_SLOTS, _PIECE_NAMES, fields["points"], strict=False)
}
BOWS = ("bow", "crossbow")
ITEMS = (*WEAPONS, *SPELLS, *ARMOR, "arrow")


def item_id(text: str) -> str:
    """The canonical id of an item. One from another mod is taken on trust."""
    item = short_id(text)
    if item not in ITEMS and ":" not in item:
        hint = suggestion(item, ITEMS) or " A modded item is spelt 'modid:name'."
        raise InputError(f"There is no item {text!r} here.{hint}")
    return item


def weapon_of(item: str | None, config: Config) -> Weapon:
    """How an item hits, with the config's changes."""
    weapon = WEAPONS.get(item or "", FIST)
    if item is None or item not in config.weapons:
        return weapon
    changes = attrs.asdict(config.weapons[item], filter=lambda _, value: value is not None)
    return attrs.evolve(weapon, **changes)


def armor_of(piece: ArmorPiece, slot: ArmorSlot) -> Armor:
    """What a piece gives when worn in `slot`."""
    armor = ARMOR.get(piece.item, Armor(slot))
    if armor.slot != slot or (piece.item not in ARMOR and ":" not in piece.item):
        raise InputError(f"{piece.item!r} cannot be worn on the {slot}.")
    points = armor.points if piece.points is None else piece.points
    toughness = armor.toughness if piece.toughness is None else piece.toughness
    return attrs.evolve(armor, points=points, toughness=toughness)
