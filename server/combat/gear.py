"""What an actor carries and wears."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.wire import HOTBAR_SLOTS
from bkstealth.server.combat.items import Armor, Weapon, armor_of, item_id, weapon_of
from bkstealth.server.world.entities import Actor, Player
from bkstealth.server.world.setup import ArmorPiece, ArmorSlot, Kit

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


@attrs.define
class Gear:
    hotbar: list[str | None]
    offhand: str | None
    arrows: int
    sharpness: int
    power: int
    pieces: dict[ArmorSlot, ArmorPiece] = attrs.field(factory=dict)
    armor: dict[ArmorSlot, Armor] = attrs.field(factory=dict)

    @classmethod
    def from_kit(cls, kit: Kit) -> Gear:
        if len(kit.hotbar) >= HOTBAR_SLOTS:
            raise InputError(f"The hotbar holds the weapon and {HOTBAR_SLOTS - 1} more items.")
        hotbar = [_held_id(item) for item in (kit.weapon, *kit.hotbar)]
        hotbar += [None] * (HOTBAR_SLOTS - len(hotbar))
        gear = cls(hotbar, _held_id(kit.offhand), kit.arrows, kit.sharpness, kit.power)
        for slot, piece in kit.armor.items():
            gear.wear(slot, attrs.evolve(piece, item=item_id(piece.item)))
        return gear

    def wear(self, slot: ArmorSlot, piece: ArmorPiece) -> None:
        self.armor[slot] = armor_of(piece, slot)
        self.pieces[slot] = piece

    def worn_items(self) -> dict[ArmorSlot, str]:
        return {slot: piece.item for slot, piece in self.pieces.items()}


def held_item(actor: Actor) -> str | None:
    return actor.gear.hotbar[actor.controls.slot if isinstance(actor, Player) else 0]


def held_weapon(world: World, actor: Actor) -> Weapon:
    return weapon_of(held_item(actor), world.config)


def refresh(world: World, actor: Actor) -> None:
    """Bring the body's numbers up to date with the gear."""
    gear, detection = actor.gear, world.config.detection
    actor.body.worn_armor = sum(armor.points for armor in gear.armor.values())
    actor.body.worn_pieces = len(gear.pieces)
    actor.body.wears_gold = any(item.startswith("golden_") for item in gear.worn_items().values())
    from_armor = sum(
        detection.armor_stealth.get(piece.item, -gear.armor[slot].points)
        for slot, piece in gear.pieces.items()
    )
    actor.body.stealth = detection.base_stealth + from_armor + actor.stealth_modifier
    if isinstance(actor, Player):
        actor.controls.attacks_per_second = held_weapon(world, actor).attacks_per_second
    world.restyle(actor)


def _held_id(item: str | None) -> str | None:
    return None if item is None or item.lower() in ("fist", "air") else item_id(item)
