"""The table of commands, and running one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.text import printable
from bkstealth.server.commands import actors, anyone, crowds, surroundings
from bkstealth.server.commands.anyone import Answer
from bkstealth.server.commands.words import UsageError, Words
from bkstealth.server.world.actions import Command, Reply
from bkstealth.server.world.entities import Player

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


@attrs.frozen
class Entry:
    run: Callable[[Words], Answer]
    usage: tuple[str, ...]
    for_operators: bool = True


def _only_live(words: Words) -> Answer:
    """The live server answers these itself, before they can reach the world."""
    raise InputError("That command needs a live server.")


def _help(words: Words) -> Answer:
    wanted = words.next("a command").lower().removeprefix("/") if words else ""
    words.end()
    lines = [line for line in usage_lines(words.operator) if line[1:].startswith(wanted)]
    if not lines:
        raise InputError(f"You have no command /{wanted}.")
    return Answer("\n".join(lines), lines)


COMMANDS = {
    "bkstealth": Entry(anyone.bkstealth, ("add <player>", "remove <player>", "list"), False),
    "help": Entry(_help, ("[command]",), False),
    "list": Entry(anyone.list_players, ("",), False),
    "say": Entry(anyone.say, ("<text>",), False),
    "tp": Entry(actors.tp, ("[who] <x> <y> <z> [yaw pitch]", "[who] <destination>")),
    "give": Entry(actors.give, ("<who> <item> [count]",)),
    "enchant": Entry(actors.enchant, ("<who> keen|vicious|protection|sharpness|power [level]",)),
    "attribute": Entry(
        actors.attribute, ("<who> <attribute> get", "<who> <attribute> base set <value>")
    ),
    "effect": Entry(
        actors.effect, ("give <who> <effect> [seconds|infinite]", "clear [who] [effect]")
    ),
    "summon": Entry(actors.summon, ("<mob> [x y z] [full|guard|dummy]",)),
    "kill": Entry(actors.kill, ("[who]",)),
    "gamemode": Entry(actors.gamemode, ("spectator|survival [who]",)),
    "setblock": Entry(surroundings.setblock, ("<x> <y> <z> <block>",)),
    "fill": Entry(surroundings.fill, ("<x> <y> <z> <x> <y> <z> <block> [hollow|outline]",)),
    "playsound": Entry(surroundings.playsound, ("<sound> [x y z]",)),
    "time": Entry(surroundings.time, ("set day|noon|night|midnight|<time>", "add <time>", "query")),
    "tick": Entry(
        _only_live,
        ("freeze|unfreeze|query", "step [<time>|stop]", "sprint <time>|stop", "rate <tps>"),
    ),
    "reload": Entry(_only_live, ("",)),
    "kick": Entry(_only_live, ("<player> [reason]",)),
    "stop": Entry(_only_live, ("",)),
}
_ALIASES = {"teleport": "tp"}


def usage_lines(operator: bool) -> list[str]:
    names = [name for name, entry in COMMANDS.items() if operator or not entry.for_operators]
    return [line for name in names for line in _usage(name)]


def usage(name: str) -> str:
    return f"Usage: {' or '.join(_usage(name))}"


def run_command(world: World, command: Command) -> Reply:
    try:
        answer = _run(world, command)
    except InputError as error:
        return Reply(command, ok=False, text=printable(str(error)))
    return Reply(command, ok=True, text=answer.text, data=answer.data)


def _run(world: World, command: Command) -> Answer:
    speaker = None if command.name is None else world.find(command.name)
    if command.name is not None and not isinstance(speaker, Player):
        raise InputError("You are not in the game.")
    text = command.text.strip()
    name, _, arguments = text[1:].partition(" ") if text.startswith("/") else ("say", "", text)
    name = _ALIASES.get(name.lower(), name.lower())
    entry = COMMANDS.get(name)
    if entry is None:
        raise InputError(
            f"There is no command /{name}.{suggestion(name, COMMANDS) or ' Try /help.'}"
        )
    if entry.for_operators and not command.operator:
        raise InputError(f"/{name} needs operator rights.")
    # An operator's commands take effect in order.
    if entry.for_operators:
        crowds.finish(world)
    player = speaker if isinstance(speaker, Player) else None
    try:
        return entry.run(Words(world, player, arguments, command.operator))
    except UsageError as error:
        raise InputError(f"{error} {usage(name)}") from None


def _usage(name: str) -> list[str]:
    return [f"/{name} {arguments}".rstrip() for arguments in COMMANDS[name].usage]
