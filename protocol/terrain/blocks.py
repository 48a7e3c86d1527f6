"""Minecraft 1.20.1's blocks: their spelling, their shapes and their light."""

import functools
import json
import re
from collections.abc import Mapping
from importlib import resources
from typing import Any

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.text import short_id

MAX_LIGHT = 15
MAX_BLOCK_CHARS = 256
SIDES = {"north": (0, -1), "south": (0, 1), "west": (-1, 0), "east": (1, 0)}
FULL_CUBE = ((0.0, 0.0, 0.0, 1.0, 1.0, 1.0),)

# What other versions of the game call a block.
_RENAMED = {
    "cave_air": "air",
    "void_air": "air",
    "short_grass": "grass",
    "grass_path": "dirt_path",
    "iron_chain": "chain",
    "sign": "oak_sign",
    "wall_sign": "oak_wall_sign",
}
# Before 1.16 a wall's sides were true or false.
_OLD_VALUES = {"true": "low", "false": "none"}
_TEXT = re.compile(r"([^\[\]]*)(?:\[([^\[\]]*)\])?")
_PROPERTY = re.compile(r"\s*([a-z0-9_]+)\s*=\s*([a-z0-9_]+)\s*")


@attrs.frozen
class BlockDefinition:
    """Says that an unknown block behaves `like` a known one, perhaps with its own `light`."""

    like: str = "stone"
    light: int | None = None


@attrs.frozen(eq=False)
class Block:
    """One state of a block.

    `like` is the vanilla block that it behaves as, which is its own name unless it is modded.
    `properties` has every property of that one, defaults included.
    """

    text: str
    name: str
    like: str
    known: bool
    properties: Mapping[str, str]
    boxes: tuple[tuple[float, ...], ...]
    emission: int
    opacity: int

    @property
    def full_cube(self) -> bool:
        return self.boxes == FULL_CUBE

    @property
    def top(self) -> float:
        return max((box[4] for box in self.boxes), default=0.0)

    @property
    def openable(self) -> bool:
        hinged = self.like.endswith(("_door", "_trapdoor", "_fence_gate"))
        return hinged and not self.like.startswith("iron_")

    @property
    def two_high(self) -> bool:
        return self.properties.get("half") in ("lower", "upper")

    @property
    def joins(self) -> bool:
        """Whether it reaches out to its neighbours, as fences, walls and panes do."""
        return _joins(self.like)

    def changed(self, **properties: str) -> str:
        """The text of this block with other values for some properties."""
        return block_text(self.name, {**split_block(self.text)[1], **properties})


def block_names() -> list[str]:
    return list(_table()["blocks"])


def block_text(name: str, properties: Mapping[str, str]) -> str:
    listed = ",".join(f"{key}={value}" for key, value in sorted(properties.items()))
    return f"{name}[{listed}]" if listed else name


def split_block(text: str) -> tuple[str, dict[str, str]]:
    """Read `name[key=value,...]` into a canonical name and the properties that it spells out."""
    parts = _TEXT.fullmatch(text.strip().lower()) if len(text) <= MAX_BLOCK_CHARS else None
    if parts and parts[1].strip():
        pairs = [_PROPERTY.fullmatch(pair) for pair in (parts[2] or "").split(",") if pair.strip()]
        if all(pairs):
            name = short_id(parts[1])
            return _RENAMED.get(name, name), {pair[1]: pair[2] for pair in pairs if pair}
    raise InputError(f"{text[:80]!r} is not a block like 'stone' or 'stone_slab[type=top]'.")


def check_block(text: str) -> None:
    """Refuse what a person has mistyped. A block from another namespace can be anything."""
    name, properties = split_block(text)
    if ":" in name:
        return
    if name not in _table()["blocks"]:
        raise InputError(f"There is no block {name!r}.{suggestion(name, block_names())}")
    choices = _kind(name)["choices"]
    for key, value in properties.items():
        if key not in choices:
            listed = ", ".join(choices) or "none"
            raise InputError(f"{name} has no property {key!r}. It has: {listed}.")
        if value not in choices[key]:
            listed = ", ".join(choices[key])
            raise InputError(f"{name} cannot have {key}={value}. It can be: {listed}.")


def check_definitions(definitions: Mapping[str, BlockDefinition]) -> dict[str, BlockDefinition]:
    """Return the definitions under canonical names, or raise for one that makes no sense."""
    checked = {}
    for text, definition in definitions.items():
        name, properties = split_block(text)
        if properties:
            raise InputError(f"Define {name!r} by its name alone, without properties.")
        if name in _table()["blocks"]:
            raise InputError(f"{name!r} is a vanilla block, and cannot be redefined.")
        check_block(definition.like)
        if ":" in split_block(definition.like)[0]:
            raise InputError(f"{name!r} must be like a vanilla block, not {definition.like!r}.")
        if definition.light is not None and not 0 <= definition.light <= MAX_LIGHT:
            raise InputError(f"The light of {name!r} must be from 0 to {MAX_LIGHT}.")
        checked[name] = BlockDefinition(resolve_block(definition.like).text, definition.light)
    return checked


@functools.lru_cache(maxsize=8192)
def resolve_block(text: str, definition: BlockDefinition | None = None) -> Block:
    """Look a block up. Unknown ones are solid, and properties of other versions are dropped."""
    name, given = split_block(text)
    vanilla = name in _table()["blocks"]
    like, preset = (name, {}) if vanilla else split_block((definition or BlockDefinition()).like)
    kind = _kind(like)
    usual = kind["default"] | preset
    properties: dict[str, str] = {}
    index = 0
    for key, values in kind["choices"].items():
        spellings = (given.get(key), _OLD_VALUES.get(given.get(key, "")), usual[key])
        properties[key] = next(value for value in spellings if value and value in values)
        index = index * len(values) + values.index(properties[key])
    shape, emission, opacity = (
        kind[column][index % len(kind[column])] for column in ("shape", "emission", "opacity")
    )
    if definition and definition.light is not None:
        emission = definition.light if properties.get("lit") != "false" else 0
    # `fill` works out the sides and halves that are left unsaid, so exact text always has them.
    spelt = {
        key: value
        for key, value in properties.items()
        if value != usual[key] or value == "lower" or (key in SIDES and _joins(like))
    }
    return Block(
        text=block_text(name, spelt if vanilla or definition else given),
        name=name,
        like=like,
        known=vanilla or definition is not None,
        properties=properties,
        boxes=tuple(tuple(box) for box in _table()["shapes"][shape]),
        emission=emission,
        opacity=opacity,
    )


def _joins(name: str) -> bool:
    return name.endswith(("_fence", "_wall", "_pane", "iron_bars"))


def _kind(name: str) -> Any:
    return _table()["kinds"][_table()["blocks"][name]]


@functools.cache
def _table() -> Any:
    return json.loads(resources.files(__package__).joinpath("blocks.json").read_bytes())
