"""Using what is held: bows, spells and shields."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.server.combat import effects, gear, missiles
from bkstealth.server.combat.items import BOWS, SPELLS, Spell
from bkstealth.server.combat.timing import bow_power
from bkstealth.server.world.entities import Player
from bkstealth.server.world.sounds import make_cue
from bkstealth.server.world.state import BOW, DISABLED, KEY_BITS, NOTHING, SHIELD

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

FULL_DRAW_SPEED = 3.0
_LEAST_BOW_POWER = 0.1
_SHIELD_DISABLED_TICKS = 100


def select_slot(world: World, player: Player, slot: int) -> None:
    if slot == player.controls.slot:
        return
    before = gear.held_item(player)
    player.controls.slot = slot
    if gear.held_item(player) != before:
        player.controls.charge_tick = world.tick
    if player.body.using == BOW:
        player.body.using = NOTHING
    gear.refresh(world, player)


def disable_shield(world: World, player: Player) -> None:
    player.shield_ready_tick = world.tick + _SHIELD_DISABLED_TICKS
    player.body.using = NOTHING
    update_use(world, player)


def update_use(world: World, player: Player) -> None:
    """Start, go on with or end the use of an item, after anything that it depends on changed."""
    body, controls = player.body, player.controls
    held = gear.held_item(player) or ""
    able = body.alive and not body.effects & DISABLED
    pressed = able and controls.keys & KEY_BITS["use"]
    if pressed and held in SPELLS and world.tick >= player.spell_ready_ticks.get(held, 0):
        _cast(world, player, held, SPELLS[held])
    controls.ready_tick = (
        player.spell_ready_ticks.get(held, 0) if held in SPELLS else player.shield_ready_tick
    )
    using = _use_of(world, player, held) if pressed else NOTHING
    if using != body.using:
        if body.using == BOW and able:
            _release_bow(world, player)
        body.using, controls.use_tick = using, world.tick


def _use_of(world: World, player: Player, held: str) -> int:
    if held in BOWS:
        if player.gear.arrows:
            return BOW
        world.refuse(player, "use", "You have no arrows.")
    elif held not in SPELLS and "shield" not in (held, player.gear.offhand):
        world.refuse(player, "use", "You hold nothing to use, and have no shield.")
    elif (wait_ticks := player.controls.ready_tick - world.tick) > 0:
        world.set_timer(player, "use", wait_ticks, lambda: update_use(world, player))
    elif held not in SPELLS:
        return SHIELD
    return NOTHING


def _release_bow(world: World, player: Player) -> None:
    body = player.body
    power = bow_power(body, player.controls, world.tick)
    if power < _LEAST_BOW_POWER:
        world.refuse(player, "use", "The bow was not drawn for long enough.")
        return
    player.gear.arrows -= 1
    world.restyle(player)
    aim = body.look_x, body.look_y, body.look_z
    missiles.shoot_arrow(world, player, aim, FULL_DRAW_SPEED * power, 1.0, power == 1.0)


def _cast(world: World, player: Player, item: str, spell: Spell) -> None:
    cooldown_ticks = max(1, round(spell.cooldown_ticks * world.config.spells.cooldown_multiplier))
    player.spell_ready_ticks[item] = world.tick + cooldown_ticks
    player.body.revealed_tick = player.body.swing_tick = world.tick
    make_cue(world, "spell", "entity.evoker.cast_spell", player.pos, player)
    if spell.on_self and spell.effect:
        effects.give(world, player, spell.effect, spell.effect_ticks)
    else:
        missiles.cast_bolt(world, player, item, spell)
