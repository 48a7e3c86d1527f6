"""The keys of a scenario that say what an actor carries and wears."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, get_args

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.wire import HOTBAR_SLOTS
from bkstealth.server.combat.items import item_id
from bkstealth.server.config.plain import Between, Id, choose
from bkstealth.server.config.root import Config
from bkstealth.server.world.setup import ArmorPiece, ArmorSlot, Kit

Level = Annotated[int, Between(0, 255)]
Points = Annotated[float, Between(0, 1000)]

_NOTHING = ("none", "fist", "air")
_PIECE_WORDS = {"head": "helmet", "chest": "chestplate", "legs": "leggings", "feet": "boots"}
_MATERIALS = ("leather", "golden", "chainmail", "iron", "diamond", "netherite")
_MATERIAL_ALIASES = {"gold": "golden", "chain": "chainmail"}


def _material(word: str) -> str:
    return choose(_MATERIAL_ALIASES.get(word, word), (*_MATERIALS, "none"), "armour set")


def _item(word: str) -> str:
    return word if word in _NOTHING else item_id(word)


Material = Annotated[Id, _material]
Item = Annotated[Id, _item]


@attrs.frozen(kw_only=True)
class Enchantments:
    keen: Level | None = None
    vicious: Level | None = None
    protection: Level | None = None


@attrs.frozen(kw_only=True)
class PieceTable(Enchantments):
    """One piece. Without `item` it is the set's."""

    item: Id | None = None
    points: Points | None = None
    toughness: Points | None = None


@attrs.frozen(kw_only=True)
class ArmorTable(Enchantments):
    """A set, pieces that differ from it, and enchantments for every piece."""

    set: Material = "none"
    head: Id | PieceTable | None = None
    chest: Id | PieceTable | None = None
    legs: Id | PieceTable | None = None
    feet: Id | PieceTable | None = None

    def __attrs_post_init__(self) -> None:
        if not self.pieces() and (self.keen or self.vicious or self.protection):
            raise ValueError("there is no piece to enchant. Add a `set`, or name the pieces.")

    def pieces(self) -> Mapping[ArmorSlot, ArmorPiece]:
        worn = {slot: self._piece(slot) for slot in get_args(ArmorSlot)}
        return {slot: piece for slot, piece in worn.items() if piece}

    def _piece(self, slot: ArmorSlot) -> ArmorPiece | None:
        given = getattr(self, slot)
        piece = given if isinstance(given, PieceTable) else PieceTable(item=given)
        if piece.item is None and self.set == "none" and given is not None:
            raise ValueError(f"{slot} needs an `item`, since there is no `set`.")
        item = piece.item or self.set
        if item in _NOTHING:
            return None
        if (material := _MATERIAL_ALIASES.get(item, item)) in _MATERIALS:
            item = f"{material}_{_PIECE_WORDS[slot]}"
        levels = _given(self, Enchantments) | _given(piece, Enchantments)
        return ArmorPiece(item, points=piece.points, toughness=piece.toughness, **levels)


@attrs.frozen(kw_only=True)
class Gear:
    """The keys of `[kit]`, which players and mobs have too. None is a key left out."""

    weapon: Item | None = None
    hotbar: tuple[Item, ...] | None = attrs.field(
        default=None,
        validator=attrs.validators.optional(attrs.validators.max_len(HOTBAR_SLOTS - 1)),
    )
    offhand: Item | None = None
    arrows: Annotated[int, Between(0, 1_000_000)] | None = None
    sharpness: Level | None = None
    power: Level | None = None
    armor: Material | ArmorTable | None = None

    def has_gear(self) -> bool:
        return bool(_given(self, Gear))

    def kit(self, base: Kit) -> Kit:
        """`base`, with the keys that were given."""
        given = _given(self, Gear)
        for hand in ("weapon", "offhand"):
            if given.get(hand) in _NOTHING:
                given[hand] = None
        if self.armor is not None:
            table = ArmorTable(set=self.armor) if isinstance(self.armor, str) else self.armor
            given["armor"] = table.pieces()
        return attrs.evolve(base, **given)


def within_levels(kit: Kit, config: Config) -> Kit:
    top = config.crit.max_enchantment_level
    if any(max(piece.keen, piece.vicious) > top for piece in kit.armor.values()):
        raise InputError(f"Keen and Vicious go up to level {top}.")
    return kit


def undescribed(kit: Kit, config: Config) -> Iterator[str]:
    """Say which of a kit's modded items have no numbers, and so do nothing."""
    for item in (kit.weapon, *kit.hotbar):
        if item and ":" in item and item not in config.weapons:
            yield f'{item} hits as a fist does. Give its damage under [weapons."{item}"].'
    for piece in kit.armor.values():
        if ":" in piece.item and piece.points is None:
            yield f'{piece.item} gives no armour. Write {{ item = "{piece.item}", points = N }}.'


def _given(table: object, cls: type) -> dict[str, Any]:
    values = {field.name: getattr(table, field.name) for field in attrs.fields(cls)}
    return {name: value for name, value in values.items() if value is not None}
