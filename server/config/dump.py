"""The config as commented TOML, and as the reference tables of docs/config.md."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from itertools import chain, starmap
from typing import Any, Literal, get_args, get_origin

import attrs
import tomli_w

from bkstealth.server.config.cloak import Stab
from bkstealth.server.config.mobs import MobSettings
from bkstealth.server.config.plain import unstructure
from bkstealth.server.config.players import WeaponSettings
from bkstealth.server.config.root import Config
from bkstealth.server.config.setting import OURS, About, about

_LINE_CHARS = 100
_LONGEST_LIST_CHARS = 140  # Room for an animal's traits.
# tomli_w gives every item of a list a line of its own.
_TALL_LIST = re.compile(r"^(.* = \[)\n((?:    .*,\n)+)\]", re.MULTILINE)
_HEADER = f"""\
# Every setting of bkstealth. Keep only those that you change, and load the file with --config.
# Each comment ends with [unit; where the default comes from]. "{OURS}" is our own choice:
# neither mod's description gives it.

# Config files to apply before this one, relative to it. [list; {OURS}]
include = []
# Datapacks (folders or zips), relative to this file. Later ones win. [list; {OURS}]
datapacks = []
"""


@attrs.frozen
class _Key:
    name: str
    value: Any
    about: About
    choices: tuple[str, ...]

    def unit(self) -> str:
        if self.choices:
            return " or ".join(map(_toml, self.choices))
        if isinstance(self.value, bool) or not isinstance(self.value, int | float):
            return self.about.unit
        is_open = self.about.high >= 1_000_000
        limit = "or more" if is_open else f"to {self.about.high:g}"
        return f"{self.about.unit}, {self.about.low:g} {limit}"


@attrs.frozen
class _Section:
    name: str
    summary: str
    keys: list[_Key]


def dump_config(config: Config) -> str:
    """TOML that loads as `config` again."""
    blocks = [_HEADER.rstrip()]
    for section in _sections(config):
        lines = [*_comment(section.summary), f"[{section.name}]"] if section.name else []
        for key in section.keys:
            lines += _comment(f"{key.about.meaning} [{key.unit()}; {key.about.source}]")
            lines.append(_assignment(section.name, key))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def reference_tables() -> str:
    """Markdown that describes every key."""
    blocks = []
    entries = [
        (MobSettings(), "mobs.ID"),
        (WeaponSettings(), "weapons.ID"),
        (Stab(), "awareness.weapons.ID"),
    ]
    for section in chain(_sections(Config()), *starmap(_sections, entries)):
        lines = [f"### `[{section.name}]`" if section.name else "### Top level", ""]
        lines += [
            section.summary,
            "",
            "| Key | Default | Unit | Meaning | From |",
            "|---" * 5 + "|",
        ]
        for key in section.keys:
            default = "" if key.value is None else f"`{_toml(key.value)}`"
            default = default if len(default) < 40 else "see `config dump`"
            meaning = key.about.meaning.replace("*", r"\*")
            cells = (f"`{key.name}`", default, key.unit(), meaning, key.about.source)
            lines.append(f"| {' | '.join(cells)} |")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def to_toml(table: Mapping[str, Any]) -> str:
    """Plain data as TOML. TOML has no null, so a None is left out."""
    return _TALL_LIST.sub(_on_one_line, tomli_w.dumps(_without_nones(table)))


def _on_one_line(tall: re.Match[str]) -> str:
    items = ", ".join(row.strip().removesuffix(",") for row in tall[2].splitlines())
    line = f"{tall[1]}{items}]"
    return line if len(line) <= _LONGEST_LIST_CHARS else tall[0]


def _sections(holder: Any, name: str = "") -> Iterator[_Section]:
    keys, inner = [], []
    for field in attrs.fields(type(holder)):
        value = getattr(holder, field.name)
        if told := about(field):
            literals = [t for t in (field.type, *get_args(field.type)) if get_origin(t) is Literal]
            choices = get_args(literals[0]) if literals else ()
            keys.append(_Key(field.name, unstructure(value), told, choices))
        else:
            inner.append((value, f"{name}.{field.name}".lstrip(".")))
    # In TOML, every key after a table's header belongs to that table.
    keys.sort(key=lambda key: isinstance(key.value, Mapping))
    yield _Section(name, type(holder).__doc__ or "", keys)
    for value, inner_name in inner:
        yield from _sections(value, inner_name)


def _assignment(section: str, key: _Key) -> str:
    if isinstance(key.value, Mapping):
        nested = {key.name: key.value}
        return to_toml({section: nested} if section else nested).rstrip()
    return to_toml({key.name: key.value}).rstrip()


def _toml(value: object) -> str:
    """A one-line value. For what a config holds, JSON's spelling is TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, _LINE_CHARS, initial_indent="# ", subsequent_indent="# ")


def _without_nones(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    return {key: _without_nones(item) for key, item in value.items() if item is not None}
