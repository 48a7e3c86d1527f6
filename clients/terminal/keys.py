"""Which key does what, and the user's changes to that."""

import json
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from textual.keys import Keys, key_to_character

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.wire import HOTBAR_SLOTS

Role = Literal["playing", "watching"]
ROLES: tuple[Role, ...] = ("playing", "watching")

COMPASS = {
    "north": (0, -1),
    "west": (-1, 0),
    "south": (0, 1),
    "east": (1, 0),
    "north_west": (-1, -1),
    "north_east": (1, -1),
    "south_west": (-1, 1),
    "south_east": (1, 1),
}
QUIT_KEYS = ("ctrl+c", "ctrl+q")


class Action(NamedTuple):
    """Something that a key can do. Without a `role`, it works in both."""

    keys: tuple[str, ...]
    meaning: str
    role: Role | None = None


ACTIONS: dict[str, Action] = {
    "north": Action(("w", "up"), "step north"),
    "west": Action(("a", "left"), "step west"),
    "south": Action(("s", "down"), "step south"),
    "east": Action(("d", "right"), "step east"),
    "north_west": Action(("home",), "step north-west"),
    "north_east": Action(("pageup",), "step north-east"),
    "south_west": Action(("end",), "step south-west"),
    "south_east": Action(("pagedown",), "step south-east"),
    "face_north": Action(("W", "shift+up"), "face north", "playing"),
    "face_west": Action(("A", "shift+left"), "face west", "playing"),
    "face_south": Action(("S", "shift+down"), "face south", "playing"),
    "face_east": Action(("D", "shift+right"), "face east", "playing"),
    "turn_left": Action(("q",), "turn left", "playing"),
    "turn_right": Action(("e",), "turn right", "playing"),
    "stop": Action(("z",), "stop, lower shield", "playing"),
    "crouch": Action(("c",), "crouch on/off", "playing"),
    "sprint": Action(("r",), "sprint on/off", "playing"),
    "jump": Action(("space",), "jump", "playing"),
    "go": Action(("enter",), "go to cursor/goal/foe", "playing"),
    "attack": Action(("f",), "strike, shoot or cast", "playing"),
    "jump_attack": Action(("g",), "jump attack", "playing"),
    "block": Action(("b",), "shield up/down", "playing"),
    "door": Action(("o",), "open or shut a door", "playing"),
    "shout": Action(("y",), "shout", "playing"),
    **{
        f"slot_{number}": Action((str(number),), f"hotbar slot {number}", "playing")
        for number in range(1, HOTBAR_SLOTS + 1)
    },
    "next_target": Action(("tab",), "next target"),
    "previous_target": Action(("shift+tab",), "previous target"),
    "examine": Action(("x",), "cursor: examine, aim"),
    "cones": Action(("v",), "view cones and aura"),
    "command": Action(("/",), "command"),
    "chat": Action(("t",), "chat"),
    "log": Action(("l",), "message log"),
    "mute": Action(("m",), "mute"),
    "pause": Action(("p",), "pause"),
    "help": Action(("?", "f1"), "keys and legend"),
    "menu": Action(("escape",), "back, or the menu"),
    "play": Action(("space",), "play or pause", "watching"),
    "step_back": Action((",",), "one tick back", "watching"),
    "step_on": Action((".",), "one tick on", "watching"),
    "seek_back": Action(("[",), "5 seconds back", "watching"),
    "seek_on": Action(("]",), "5 seconds on", "watching"),
    "leap_back": Action(("{",), "a minute back", "watching"),
    "leap_on": Action(("}",), "a minute on", "watching"),
    "restart": Action(("0",), "back to the start", "watching"),
    "slower": Action(("-",), "slower", "watching"),
    "faster": Action(("+", "="), "faster", "watching"),
    "next_viewer": Action(("n",), "truth or a player's view", "watching"),
    "level_up": Action(("<",), "look a level up", "watching"),
    "level_down": Action((">",), "look a level down", "watching"),
    "leave": Action(("q",), "quit", "watching"),
}

_KEY_NAMES = {key.value for key in Keys} | {"space"}
_ALIASES = {
    "esc": "escape",
    "return": "enter",
    "ctrl+i": "tab",
    "ctrl+m": "enter",
    "ctrl+h": "backspace",
}
_LABELS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
}


def key_name(key: str, character: str | None) -> str:
    """Textual's key event as a keys file spells it: the character typed, or else a name."""
    if character and character.isprintable() and character != " " and "+" not in key:
        return character
    return key.removeprefix("shift+").upper() if re.fullmatch(r"shift\+[a-z]", key) else key


def _parse_key(text: object, where: str) -> str:
    if type(text) is int and 0 <= text <= 9:
        return str(text)
    if not isinstance(text, str):
        raise InputError(f'{where}: a key is text, such as "f" or "ctrl+f".')
    if len(text) == 1 and text.isprintable():
        return "space" if text == " " else text
    name = text.lower().replace(" ", "")
    name = _ALIASES.get(name, name)
    if name in QUIT_KEYS:
        raise InputError(f"{where}: {name} always quits, and cannot be bound.")
    if name in _KEY_NAMES or re.fullmatch(r"(shift|alt)\+[a-z]", name):
        return key_name(name, None)
    character = key_to_character(name) if name else None
    if character is None or not character.isprintable():
        raise InputError(f"{where}: there is no key {text!r}.{suggestion(name, _KEY_NAMES)}")
    return character


def _clash(action: str, other: str) -> bool:
    roles = ACTIONS[action].role, ACTIONS[other].role
    return action != other and (None in roles or roles[0] == roles[1])


class Keymap:
    """The keys in force. `changes` is a keys file's table, and `where` names that file."""

    def __init__(self, changes: Mapping[str, object] = {}, where: str = "keys") -> None:
        chosen: dict[str, tuple[str, ...]] = {}
        for written, value in changes.items():
            action = written.lower()
            if action not in ACTIONS:
                hint = suggestion(action, ACTIONS) or " `play --print-keys` lists them."
                raise InputError(f"{where}: {written}: there is no such action.{hint}")
            values = value if isinstance(value, list) else [value]
            chosen[action] = tuple(_parse_key(text, f"{where}: {written}") for text in values)

        self.keys = {action: chosen.get(action, ACTIONS[action].keys) for action in ACTIONS}
        for action, keys in chosen.items():
            for other in ACTIONS:
                if _clash(action, other):
                    self._take(keys, other, other in chosen, f"{where}: {action}")
        self._actions = {
            (role, key): action
            for role in ROLES
            for action, keys in self.keys.items()
            if ACTIONS[action].role in (role, None)
            for key in keys
        }

    def _take(self, keys: tuple[str, ...], owner: str, was_chosen: bool, where: str) -> None:
        """An action gives up a default key if it has another."""
        shared = [key for key in self.keys[owner] if key in keys]
        left = tuple(key for key in self.keys[owner] if key not in keys)
        if shared and (was_chosen or not left):
            raise InputError(
                f"{where}: {shared[0]!r} is also the key for {owner}. "
                f"Give {owner} another key, or none with {owner} = []."
            )
        self.keys[owner] = left

    def action(self, role: Role, key: str) -> str | None:
        return self._actions.get((role, key))

    def label(self, action: str) -> str:
        """The action's first key, as the screen names it."""
        if not self.keys[action]:
            return "(no key)"
        key = self.keys[action][0]
        return key if len(key) == 1 else _LABELS.get(key, key.title())

    def spell_out(self, text: str) -> str:
        """Replace each `{action}` with that action's key."""
        return re.sub(r"\{(\w+)\}", lambda match: self.label(match[1]), text)

    def to_toml(self) -> str:
        lines = []
        for action, keys in self.keys.items():
            setting = f"{action} = {json.dumps(keys, ensure_ascii=False)}"
            lines.append(f"{setting:36}# {ACTIONS[action].meaning}")
        return "\n".join(lines)
