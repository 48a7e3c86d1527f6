"""The phase in which inputs and commands take effect."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.inputs import Input
from bkstealth.server.combat import gear, hands
from bkstealth.server.commands import crowds
from bkstealth.server.commands.dispatch import run_command
from bkstealth.server.config.root import Config
from bkstealth.server.stealth.meter import change_meter
from bkstealth.server.world import spawning
from bkstealth.server.world.actions import Action, Command, Join, Leave, Steer
from bkstealth.server.world.entities import Actor, Player
from bkstealth.server.world.setup import PlayerSetup, Scripted
from bkstealth.server.world.sounds import make_sound
from bkstealth.server.world.space import turn
from bkstealth.server.world.state import DISABLED, KEY_BITS

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

_SHOUT_COOLDOWN_TICKS = 20


def apply_actions(world: World, actions: Iterable[Action]) -> None:
    for action in actions:
        if type(action) is Steer:
            if player := world.players.get(action.name):
                steer(world, player, action.input)
        elif isinstance(action, Command):
            world.replies.append(run_command(world, action))
        elif isinstance(action, Join):
            _join(world, action)
        elif isinstance(action, Leave):
            _leave(world, action.name)
        elif not isinstance(action, Steer):
            _reconfigure(world, action.config)


def apply_script(world: World, entries: Iterable[Scripted]) -> None:
    for entry in entries:
        actor = None if entry.who is None else world.find(entry.who)
        if entry.who is not None and (actor is None or actor.removed):
            continue
        if entry.input is not None and actor is not None:
            steer(world, actor, entry.input)
        if entry.command is not None:
            name = actor.name if isinstance(actor, Player) else None
            reply = run_command(world, Command(name, 0, entry.command, operator=True))
            # An `expect` for this tick describes all that the command did.
            crowds.finish(world)
            outcome = {"ok": reply.ok, "text": reply.text, "data": reply.data}
            world.emit({"type": "command", "who": name, "command": entry.command, **outcome})


def steer(world: World, actor: Actor, change: Input) -> None:
    body = actor.body
    able = body.alive and not body.effects & DISABLED
    if able and (change.yaw is not None or change.pitch is not None):
        yaw = body.yaw if change.yaw is None else change.yaw
        pitch = body.pitch if change.pitch is None else change.pitch
        turn(world.sim, actor.slot, float(yaw), float(pitch))
    if isinstance(actor, Player) and (change.hold is not None or change.slot is not None):
        if change.hold is not None:
            actor.controls.keys = sum(map(KEY_BITS.__getitem__, set(change.hold)))
        if change.slot is not None:
            hands.select_slot(world, actor, change.slot)
        hands.update_use(world, actor)
    if change.attack or change.interact or change.shout:
        _act(world, actor, change, able)


def _act(world: World, actor: Actor, change: Input, able: bool) -> None:
    if not able:
        action = "attack" if change.attack else "interact" if change.interact else "shout"
        reason = "You cannot move." if actor.body.alive else "You are out of play."
        return world.refuse(actor, action, reason)
    if change.attack and actor not in world.swings:
        world.swings.append(actor)
    if change.interact and isinstance(actor, Player):
        world.edits.interact(actor)
    if change.shout and isinstance(actor, Player):
        _shout(world, actor)
    return None


def _shout(world: World, player: Player) -> None:
    if "silence" in player.effects:
        world.refuse(player, "shout", "You are silenced.")
    elif world.tick < player.shout_ready_tick:
        world.refuse(player, "shout", "You are out of breath.")
    else:
        player.shout_ready_tick = world.tick + _SHOUT_COOLDOWN_TICKS
        make_sound(world, "shout", player.pos, world.config.sound.shout_radius, player, lures=True)


def _join(world: World, join: Join) -> None:
    existing = world.find(join.name)
    if isinstance(existing, Player):
        return spawning.set_spectator(world, existing, join.spectator)
    if existing is not None:
        raise InputError(f"{join.name!r} is a mob's name.")
    kit = world.setup.team_kits.get(join.team or "", world.setup.kit)
    player = spawning.add_player(world, PlayerSetup(name=join.name, team=join.team, kit=kit))
    player.spectator = join.spectator
    return None if join.spectator else world.mode.on_join(player)


def _leave(world: World, name: str) -> None:
    player = world.find(name)
    if isinstance(player, Player):
        spawning.remove_actor(world, player)
        if not player.spectator:
            world.mode.on_leave(player)


def _reconfigure(world: World, config: Config) -> None:
    # Nothing else in a mob's gear follows the config, and there may be thousands of them.
    stealth_changed = config.detection != world.config.detection
    world.adopt(config)
    world.herd.reconfigure()
    for entity in list(world.entities.values()):
        if isinstance(entity, Actor):
            world.ranks.apply(entity)
            if stealth_changed or isinstance(entity, Player):
                gear.refresh(world, entity)
    for player in world.players.values():
        # The tiers or the meter's top may have moved.
        change_meter(world.sim, player.slot, 0.0)
