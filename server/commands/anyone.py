"""The commands that every player has."""

from typing import Any, NamedTuple

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable
from bkstealth.server.commands.words import Words


class Answer(NamedTuple):
    text: str
    data: Any = None


def bkstealth(words: Words) -> Answer:
    verb = words.choice("add, remove or list", ("add", "remove", "list"))
    name = "" if verb == "list" else words.next("a player's name")
    words.end()
    if words.speaker is None:
        raise InputError("Only a player has a list.")
    player, roster = words.speaker, words.world.roster
    if verb != "list":
        return Answer((roster.add if verb == "add" else roster.remove)(player, name))
    allies = roster.allies_of(player.name)
    return Answer(f"Your allies: {', '.join(allies)}" if allies else "Your list is empty.", allies)


def list_players(words: Words) -> Answer:
    words.end()
    names = sorted(words.world.players, key=str.lower)
    return Answer(f"{len(names)} here: {', '.join(names)}", names)


def say(words: Words) -> Answer:
    if not words:
        raise InputError("There is nothing to say.")
    speaker = words.speaker.name if words.speaker else None
    text = printable(words.text.strip())
    words.world.emit({"type": "chat", "from": speaker, "text": text}, public=True)
    return Answer("")
