"""Operators' commands on players and mobs."""

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.wire import EFFECTS, TICKS_PER_SECOND
from bkstealth.server.combat import effects, gear, hands
from bkstealth.server.combat.crits import crit_stats
from bkstealth.server.combat.hits import KILL, Hit, deal
from bkstealth.server.combat.items import ARMOR, item_id
from bkstealth.server.commands.anyone import Answer
from bkstealth.server.commands.crowds import for_each
from bkstealth.server.commands.words import Words, describe
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Actor, Mob, Player
from bkstealth.server.world.setup import ArmorPiece, MobAi, MobSetup
from bkstealth.server.world.space import face

_DEFAULT_EFFECT_SECONDS = 30
_MAX_EFFECT_SECONDS = 1_000_000
_MAX_AMPLIFIER = 255
_MAX_GIVEN = 6400
_MAX_LEVELS = {"sharpness": 5, "power": 5, "protection": 4}
_ATTRIBUTES = (
    "bkoverhaul:crit_chance",
    "bkoverhaul:crit_damage",
    "footwork:stealth",
    "generic.luck",
)
_AIS: tuple[MobAi, ...] = ("full", "guard", "dummy")
_FATAL_DAMAGE = 1e9


def tp(words: Words) -> Answer:
    alone = len(words) == 1 or (len(words) in (3, 5) and words.at_number())
    movers = [words.me()] if alone else words.actors()
    direction = None
    if len(words) == 1:
        pos = words.actor().pos
    else:
        pos = words.position()
        if words:
            body = words.speaker.body if words.speaker else movers[0].body
            direction = words.relative("yaw", body.yaw), words.relative("pitch", body.pitch)
    words.end()

    def move(actor: Actor) -> None:
        spawning.teleport(words.world, actor, pos)
        if direction:
            face(actor.body, *direction)

    for_each(words.world, movers, move)
    return Answer(f"Teleported {describe(movers)} to {pos[0]:g}, {pos[1]:g}, {pos[2]:g}.")


def give(words: Words) -> Answer:
    actors, item = words.actors(), item_id(words.next("an item"))
    count = words.integer("the count", 1, _MAX_GIVEN) if words else 1
    words.end()

    def hand_over(actor: Actor) -> None:
        carried = actor.gear
        if item == "arrow":
            carried.arrows += count
        elif item in ARMOR:
            carried.wear(ARMOR[item].slot, ArmorPiece(item))
        elif item == "shield" and carried.offhand is None:
            carried.offhand = item
        elif isinstance(actor, Mob):
            carried.hotbar[0] = item
            words.world.herd.on_gear_changed(actor)
        elif isinstance(actor, Player):
            # A full hotbar gives up what is held, since there is nowhere to drop things.
            full = None not in carried.hotbar
            carried.hotbar[actor.controls.slot if full else carried.hotbar.index(None)] = item
        _gear_changed(words, actor)

    for_each(words.world, actors, hand_over)
    return Answer(f"Gave {item} to {describe(actors)}.")


def enchant(words: Words) -> Answer:
    actors, top = words.actors(), words.world.config.crit.max_enchantment_level
    max_levels = {"keen": top, "vicious": top, **_MAX_LEVELS}
    words.drop_namespace("bkoverhaul")
    name = words.choice("an enchantment", max_levels)
    level = words.integer("the level", 0, max_levels[name]) if words else 1
    words.end()
    for actor in actors:
        if name in ("sharpness", "power"):
            setattr(actor.gear, name, level)
        elif not actor.gear.pieces:
            raise InputError(f"{name.title()} goes on armour, and {actor.name} wears none.")
        else:
            for slot, piece in actor.gear.pieces.items():
                actor.gear.wear(slot, attrs.evolve(piece, **{name: level}))  # type: ignore[arg-type]
    return Answer(f"Set {name} to level {level} for {describe(actors)}.")


def attribute(words: Words) -> Answer:
    actor, name = words.actor(), words.choice("an attribute", _ATTRIBUTES)
    words.skip("base")
    if words.choice("get or set", ("get", "set")) == "set":
        value = words.number("the value", 0 if name.startswith("bkoverhaul") else -1024, 1024)
        words.end()
        if name == "generic.luck":
            actor.body.luck = value
        elif name == "footwork:stealth":
            actor.stealth_modifier = value - words.world.config.detection.base_stealth
        else:
            setattr(actor, name.removeprefix("bkoverhaul:"), value)
        _gear_changed(words, actor)
    words.end()
    stats = crit_stats(words.world.config, actor)
    values = stats.chance, stats.damage, actor.body.stealth, actor.body.luck
    total = round(values[_ATTRIBUTES.index(name)], 12)
    return Answer(f"{name} of {actor.name} is {total:g}.", total)


def effect(words: Words) -> Answer:
    world = words.world
    if words.choice("give or clear", ("give", "clear")) == "clear":
        actors = words.actors_or_me()
        cleared = (words.choice("an effect", EFFECTS),) if words else EFFECTS
        words.end()

        def clear(actor: Actor) -> None:
            for name in cleared:
                effects.dispel(world, actor, name)

        for_each(world, actors, clear)
        return Answer(
            f"Cleared {'every effect' if cleared[1:] else cleared[0]} from {describe(actors)}."
        )
    actors, name = _in_play(words.actors()), words.choice("an effect", EFFECTS)
    ticks: int | None = _DEFAULT_EFFECT_SECONDS * TICKS_PER_SECOND
    if words.skip("infinite"):
        ticks = None
    elif words:
        ticks = TICKS_PER_SECOND * words.integer("the seconds", 1, _MAX_EFFECT_SECONDS)
    if words and words.integer("the amplifier", 0, _MAX_AMPLIFIER):
        raise InputError("Effects have one strength here, so the amplifier can only be 0.")
    words.skip("true", "false")  # Whether to hide particles, of which there are none.
    words.end()
    for_each(world, actors, lambda actor: effects.give(world, actor, name, ticks))
    return Answer(f"Gave {name} to {describe(actors)}.")


def summon(words: Words) -> Answer:
    type_id = words.next("a mob's id")
    pos = words.position() if words.at_number() else words.here()
    ai = words.choice("an AI", _AIS) if words else "full"
    words.end()
    mob = spawning.add_mob(words.world, MobSetup(type=type_id, pos=pos, ai=ai))
    return Answer(f"Summoned {mob.name}.", mob.name)


def kill(words: Words) -> Answer:
    world, actors = words.world, _in_play(words.actors_or_me())
    words.end()
    for_each(world, actors, lambda actor: deal(world, [Hit(actor, None, KILL, _FATAL_DAMAGE)]))
    return Answer(f"Killed {describe(actors)}.")


def gamemode(words: Words) -> Answer:
    mode = words.choice("a game mode", ("spectator", "survival"))
    players = [actor for actor in words.actors_or_me() if isinstance(actor, Player)]
    words.end()
    if not players:
        raise InputError("Only players have a game mode.")
    for player in players:
        spawning.set_spectator(words.world, player, mode == "spectator")
    return Answer(f"Set {describe(players)} to {mode} mode.")


def _in_play(actors: list[Actor]) -> list[Actor]:
    if living := [actor for actor in actors if actor.body.alive]:
        return living
    raise InputError(f"Out of play: {describe(actors)}.")


def _gear_changed(words: Words, actor: Actor) -> None:
    gear.refresh(words.world, actor)
    if isinstance(actor, Player):
        hands.update_use(words.world, actor)
