"""Reading a command's arguments, in Minecraft's spelling."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, TypeVar

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.protocol.text import short_id
from bkstealth.server.world.entities import Actor, Player
from bkstealth.server.world.setup import Position
from bkstealth.server.world.space import distance_squared

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

Choice = TypeVar("Choice", bound=str)

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)
_SELECTOR = re.compile(r"@([saep])(?:\[type=(!?)([^\]]+)\])?")
_LARGEST_NUMBER = 1e9


class UsageError(InputError):
    """The words do not fit the command. The reply adds its usage."""


class Words:
    """The arguments that are left, and who is speaking: a player, or None for the console."""

    def __init__(self, world: World, speaker: Player | None, text: str, operator: bool) -> None:
        self.world, self.speaker, self.text, self.operator = world, speaker, text, operator
        self._left = text.split()

    def __len__(self) -> int:
        return len(self._left)

    def next(self, what: str) -> str:
        if not self._left:
            raise UsageError(f"Expected {what}.")
        return self._left.pop(0)

    def end(self) -> None:
        if self._left:
            raise UsageError(f"Did not expect {self._left[0]!r}.")

    def skip(self, word: str) -> bool:
        """Drop the next word if it is that one."""
        found = bool(self._left) and self._left[0].lower() == word
        del self._left[: int(found)]
        return found

    def drop_namespace(self, namespace: str) -> None:
        self._left[:1] = [word.removeprefix(f"{namespace}:") for word in self._left[:1]]

    def at_number(self) -> bool:
        return bool(self._left) and bool(_NUMBER.fullmatch(self._left[0].lstrip("~") or "0"))

    def choice(self, what: str, choices: Collection[Choice]) -> Choice:
        word = self.next(what).lower().removeprefix("minecraft:")
        for choice in choices:
            if choice == word:
                return choice
        hint = suggestion(word, choices) or f" Choose from: {', '.join(choices)}."
        raise InputError(f"{word!r} is not {what}.{hint}")

    def number(
        self, what: str, low: float = -_LARGEST_NUMBER, high: float = _LARGEST_NUMBER
    ) -> float:
        return _number(self.next(what), what, low, high)

    def integer(self, what: str, low: int, high: int) -> int:
        value = self.number(what, low, high)
        if not value.is_integer():
            raise InputError(f"Expected a whole number for {what}.")
        return int(value)

    def relative(self, what: str, here: float | None, centred: bool = False) -> float:
        """A number, or `~` and an offset from `here`. A whole one may name a block's centre."""
        word = self.next(what)
        if not word.startswith("~"):
            return _number(word, what) + (0.5 if centred and "." not in word else 0.0)
        if here is None:
            raise InputError("The console is nowhere, so ~ has no meaning there.")
        return here + _number(word[1:] or "0", what)

    def position(self, centred: bool = True) -> Position:
        x, y, z = self.speaker.pos if self.speaker else (None, None, None)
        return self.relative("x", x, centred), self.relative("y", y), self.relative("z", z, centred)

    def cell(self) -> Cell:
        x, y, z = map(math.floor, self.position(centred=False))
        return x, y, z

    def me(self) -> Player:
        if self.speaker is None:
            raise InputError("The console has no body: name a player.")
        return self.speaker

    def actors(self) -> list[Actor]:
        """A name, or @s, @p, @a or @e, which may end in [type=zombie] or [type=!player]."""
        word = self.next("a name or a selector")
        if (actor := self.world.find(word)) and not actor.removed:
            return [actor]
        if not (selector := _SELECTOR.fullmatch(word.lower())):
            raise InputError(f"Nobody is called {word!r}.{suggestion(word, self.world.actors)}")
        found = self._select(selector[1])
        if selector[3]:
            wanted = short_id(selector[3])
            found = [actor for actor in found if (actor.type == wanted) != bool(selector[2])]
        if not found:
            raise InputError(f"Nobody matches {word}.")
        return found

    def actors_or_me(self) -> list[Actor]:
        return self.actors() if self._left else [self.me()]

    def _select(self, letter: str) -> list[Actor]:
        players: list[Actor] = list(self.world.players.values())
        if letter == "s":
            return [self.me()]
        if letter == "p" and (me := self.speaker):
            return [min(players, key=lambda player: distance_squared(me.body, player.body))]
        return {"p": players[:1], "a": players, "e": list(self.world.living())}[letter]


def describe(actors: Collection[Actor]) -> str:
    return next(iter(actors)).name if len(actors) == 1 else f"{len(actors)} entities"


def _number(
    word: str, what: str, low: float = -_LARGEST_NUMBER, high: float = _LARGEST_NUMBER
) -> float:
    if not _NUMBER.fullmatch(word):
        raise UsageError(f"Expected a number for {what}, not {word!r}.")
    if not low <= float(word) <= high:
        raise InputError(f"Expected {low:g} to {high:g} for {what}, not {word}.")
    return float(word)
