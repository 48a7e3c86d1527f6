"""The line that commands and chat are typed on, with history and completion."""

import os.path
import re
from collections.abc import Iterable, Sequence

from bkstealth.protocol.limits import MAX_COMMAND_CHARS
from bkstealth.protocol.wire import EFFECTS

_PLACEHOLDER = re.compile(r"[<\[].*|[A-Z_…]+")
_USAGE_WORD = re.compile(r"<[^>]*>|\[[^\]]*\]|\S+")


class CommandLine:
    """Edits one line. It takes keys in the order typed, so none is lost while it opens."""

    def __init__(self) -> None:
        self.active = False
        self.text = ""
        self.caret = 0
        self._history: list[str] = []
        self._recalled = 0
        self._draft = ""

    def open(self, text: str = "") -> None:
        self.active = True
        self._recalled = len(self._history)
        self._replace(text)

    def insert(self, text: str) -> None:
        kept = "".join(filter(str.isprintable, text))[: MAX_COMMAND_CHARS - len(self.text)]
        self.text = self.text[: self.caret] + kept + self.text[self.caret :]
        self.caret += len(kept)

    def press(self, key: str, character: str | None) -> str | None:
        """Take a key, and return the line if the key entered it."""
        match key:
            case "enter":
                return self._enter()
            case "escape":
                self.active = False
            case "backspace":
                self.active = bool(self.text)
                self._delete_back_to(max(self.caret - 1, 0))
            case "ctrl+w":
                self._delete_back_to(self.text[: self.caret].rstrip().rfind(" ") + 1)
            case "ctrl+u":
                self._delete_back_to(0)
            case "delete":
                self.text = self.text[: self.caret] + self.text[self.caret + 1 :]
            case "left" | "right":
                self.caret = min(max(self.caret + (1 if key == "right" else -1), 0), len(self.text))
            case "home" | "ctrl+a":
                self.caret = 0
            case "end" | "ctrl+e":
                self.caret = len(self.text)
            case "up" | "down":
                self._recall(-1 if key == "up" else 1)
            case _:
                self.insert(character or "")
        return None

    def complete(self, usages: Sequence[str], names: Iterable[str]) -> None:
        """Extend the last word as far as all its completions agree."""
        words = completions(self.text, usages, names)
        typed = self.text.rpartition(" ")[2]
        common = os.path.commonprefix(words) + " " * (len(words) == 1)  # noqa: RUF071
        if len(common) >= len(typed):
            self._replace(self.text.removesuffix(typed) + common)

    def _enter(self) -> str | None:
        self.active = False
        line = self.text.strip()
        if line in ("", "/"):
            return None
        if self._history[-1:] != [line]:
            self._history.append(line)
        return line

    def _recall(self, step: int) -> None:
        if self._recalled == len(self._history):
            self._draft = self.text
        self._recalled = min(max(self._recalled + step, 0), len(self._history))
        self._replace([*self._history, self._draft][self._recalled])

    def _replace(self, text: str) -> None:
        self.text, self.caret = text, len(text)

    def _delete_back_to(self, start: int) -> None:
        self.text, self.caret = self.text[:start] + self.text[self.caret :], start


def _choices(usage_word: str, names: Iterable[str]) -> list[str]:
    bare = usage_word.strip("[]")
    if "|" in bare:
        return [word for word in bare.split("|") if word.isidentifier()]
    if not _PLACEHOLDER.fullmatch(usage_word):
        return [usage_word]
    if "effect" in bare.lower():
        return list(EFFECTS)
    return list(names) if re.search("player|target|name|who", bare.lower()) else []


def _fits(word: str, usage_word: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(usage_word)) or word.lower() in _choices(usage_word, ())


def matching_usages(text: str, usages: Sequence[str]) -> list[str]:
    """The usage lines that agree with the finished words of `text`."""
    finished = text.split(" ")[:-1]
    return [usage for usage in usages if all(map(_fits, finished, _USAGE_WORD.findall(usage)))]


def completions(text: str, usages: Sequence[str], names: Iterable[str]) -> list[str]:
    """What the last word of `text` could become. `names` are the players whom you have met."""
    *finished, typed = text.split(" ")
    known = list(names)
    words = {
        choice
        for usage in matching_usages(text, usages)
        for usage_word in _USAGE_WORD.findall(usage)[len(finished) : len(finished) + 1]
        for choice in _choices(usage_word, known)
    }
    if not text.startswith("/"):
        words = set(known)
    return sorted(word for word in words if word.lower().startswith(typed.lower()))
