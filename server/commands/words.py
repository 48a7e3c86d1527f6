"""Reading a command's arguments, in Minecraft's spelling."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, TypeVar

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.protocol.terrain.light import DAY_TICKS
from bkstealth.protocol.text import short_id
from bkstealth.protocol.wire import TICKS_PER_SECOND
from bkstealth.server.world.entities import Actor, Player
from bkstealth.server.world.setup import Position
from bkstealth.server.world.space import distance_squared

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

Choice = TypeVar("Choice", bound=str)

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)
_SELECTOR = re.compile(r"@([saep])(?:\[type=(!?)([^\],]+)\])?")
_SELECTORS = "@s, @p, @a or @e, which may end in [type=zombie] or [type=!player]"
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([tsd]?)")
_TICKS_PER_UNIT = {"": 1, "t": 1, "s": TICKS_PER_SECOND, "d": DAY_TICKS}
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

    def skip(self, *wanted: str) -> bool:
        """Drop the next word if it is one of those."""
        found = bool(self._left) and self._left[0].lower() in wanted
        del self._left[: int(found)]
        return found

    def drop_namespace(self, namespace: str) -> None:
        self._left[:1] = [word.removeprefix(f"{namespace}:") for word in self._left[:1]]

    def at_number(self) -> bool:
        return bool(self._left) and bool(_NUMBER.fullmatch(self._left[0].lstrip("~") or "0"))

    def at_digit(self) -> bool:
        return bool(self._left) and self._left[0][0].isdigit()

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

    def block(self) -> str:
        """A block, which may have spaces between its brackets."""
        text = self.next("a block")
        while self._left and "[" in text and "]" not in text:
            text += self._left.pop(0)
        return text

    def here(self) -> Position:
        if self.speaker is None:
            raise InputError("The console is nowhere: give x, y and z.")
        return self.speaker.pos

    def me(self) -> Player:
        if self.speaker is None:
            raise InputError("The console has no body: name a player.")
        return self.speaker

    def actors(self) -> list[Actor]:
        """A name or a selector."""
        word = self.next("a name or a selector")
        if (actor := self.world.find(word)) and not actor.removed:
            return [actor]
        if not (selector := _SELECTOR.fullmatch(word.lower())):
            raise InputError(self._unknown(word))
        found = self._select(selector[1])
        if selector[3]:
            wanted = short_id(selector[3])
            found = [actor for actor in found if (actor.type == wanted) != bool(selector[2])]
        if not found:
            raise InputError(f"Nobody matches {word}.")
        return found

    def actor(self) -> Actor:
        first, *others = self.actors()
        if others:
            raise InputError(f"Only one is allowed here, and that selects {1 + len(others):,}.")
        return first

    def actors_or_me(self) -> list[Actor]:
        return self.actors() if self._left else [self.me()]

    def _unknown(self, word: str) -> str:
        if word.startswith("@"):
            return f"Nobody is called {word!r}. A selector is {_SELECTORS}."
        # Numbered mobs are left out: comparing thousands of them would take several ticks.
        named = (name for name in self.world.actors if not name.startswith("@"))
        return f"Nobody is called {word!r}.{suggestion(word, named)}"

    def _select(self, letter: str) -> list[Actor]:
        players: list[Actor] = list(self.world.players.values())
        if letter == "s":
            return [self.me()]
        if letter == "p" and (me := self.speaker):
            return [min(players, key=lambda player: distance_squared(me.body, player.body))]
        return {"p": players[:1], "a": players, "e": list(self.world.living())}[letter]


def describe(actors: Collection[Actor]) -> str:
    return next(iter(actors)).name if len(actors) == 1 else f"{len(actors):,} entities"


def ticks_in(word: str) -> int:
    found = _DURATION.fullmatch(word.lower())
    if not found:
        raise InputError(f"{word!r} is not a time like 40, 40t, 2s or 1d.")
    return round(float(found[1]) * _TICKS_PER_UNIT[found[2]])


def _number(
    word: str, what: str, low: float = -_LARGEST_NUMBER, high: float = _LARGEST_NUMBER
) -> float:
    if not _NUMBER.fullmatch(word):
        raise UsageError(f"Expected a number for {what}, not {word!r}.")
    if not low <= float(word) <= high:
        raise InputError(f"Expected {low:g} to {high:g} for {what}, not {word}.")
    return float(word)
