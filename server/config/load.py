"""Config files, and the layers that change a config."""

import logging
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_CONFIG_FILES
from bkstealth.protocol.text import printable
from bkstealth.server.config.checks import checked
from bkstealth.server.config.datapacks import read_datapacks
from bkstealth.server.config.files import read_toml
from bkstealth.server.config.packs import is_pack
from bkstealth.server.config.plain import fold, located, structure, unstructure
from bkstealth.server.config.root import Config

T = TypeVar("T")

# A file with one of these at its top level is a scenario. No config has them.
SCENARIO_KEYS = ("title", "ticks", "world", "player", "expect")

_log = logging.getLogger(__name__)


@attrs.frozen
class Layer:
    """A table of settings that stands at `key` in the file `path`."""

    table: Mapping[str, object]
    path: Path
    key: str = ""


@attrs.frozen
class _Links:
    """The keys that name further files, relative to their own. They are not settings."""

    include: tuple[str, ...] = ()
    datapacks: tuple[str, ...] = ()


def load_config(path: Path | str | None) -> Config:
    """The defaults, changed by the file at `path` if there is one."""
    return build_config([] if path is None else [file_layer(path)])


def file_layer(path: Path | str) -> Layer:
    path = Path(path)
    if is_pack(path):
        raise InputError(f'{path}: this is a datapack. Name it in a config: datapacks = ["…"].')
    return Layer(read_toml(path), path)


def is_setting(key: str) -> bool:
    """Whether this is one of the keys or sections at the top of a config."""
    return fold(key) in map(fold, attrs.fields_dict(Config))


def build_config(layers: Iterable[Layer]) -> Config:
    """The defaults, changed by each layer in turn, and by all the datapacks that they name."""
    config = Config()
    datapacks: list[Path] = []
    sources: list[Path] = []
    for layer in layers:
        below = config
        parts: list[Layer] = []
        _flatten(layer, parts, datapacks, ())
        for part in parts:
            config = structure(part.table, Config, str(part.path), base=config, key=part.key)
        if sources:
            for key in _overruled(*map(unstructure, (Config(), below, config))):
                _note(f"{layer.path} sets {key}, so the value in {sources[-1]} is not used.")
        sources += [part.path for part in parts if part.table]
    with located(" with ".join(map(str, dict.fromkeys(sources)))):
        config = checked(config)
    return _with_datapacks(config, datapacks) if datapacks else config


def with_overrides(config: Config, overrides: Mapping[str, object]) -> Config:
    """Change `config` by dotted keys, such as {"tier4.crit_damage": 2.0}."""
    for key, value in overrides.items():
        config = structure(nested(key, value), Config, "", base=config)
    return checked(config)


def nested(dotted_key: str, value: object) -> dict[str, Any]:
    """The table that TOML would make of `dotted_key = value`."""
    first, dot, rest = dotted_key.partition(".")
    return {first: nested(rest, value) if dot else value}


def parse_override(text: str) -> tuple[str, object]:
    """Split a command line's KEY=VALUE. The value is TOML, and a bare word is text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{text!r} is not like KEY=VALUE.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value.strip()


def _flatten(
    layer: Layer, flat: list[Layer], datapacks: list[Path], trail: tuple[Path, ...]
) -> None:
    """Append the layer's includes to `flat`, then its own settings."""
    _refuse_foreign_keys(layer)
    trail = (*trail, layer.path.resolve())
    named = {key: value for key, value in layer.table.items() if is_link(key)}
    links = structure(named, _Links, str(layer.path), key=layer.key)
    for name in links.include:
        path = layer.path.parent / name
        with located(layer.path, "include"):
            if path.resolve() in trail:
                raise InputError(f"{name} includes itself, in a cycle.")
            if len(flat) + len(trail) >= MAX_CONFIG_FILES:
                raise InputError(f"more than the limit of {MAX_CONFIG_FILES} files.")
            included = file_layer(path)
        _flatten(included, flat, datapacks, trail)
    for name in links.datapacks:
        if not (layer.path.parent / name).exists():
            raise InputError(f"{layer.path}: datapacks: there is no {layer.path.parent / name}.")
        datapacks.append(layer.path.parent / name)
    settings = {key: value for key, value in layer.table.items() if key not in named}
    flat.append(attrs.evolve(layer, table=settings))


def _refuse_foreign_keys(layer: Layer) -> None:
    """Scenarios and the mod's own files are TOML too, and are easily given for a config."""
    for key in layer.table:
        with located(layer.path, ".".join(filter(None, (layer.key, key)))):
            if fold(key) in (*SCENARIO_KEYS, "rules", "seed", "config"):
                raise InputError("not a setting. It belongs at the top level of a scenario.")
            if " " in key and not is_setting(key):
                raise InputError(
                    "unknown key. `bkstealth config import` converts Cloak and Dagger's own files."
                )


def _overruled(default: Any, below: Any, above: Any) -> Iterator[str]:
    """The keys that one layer changed from the default, and the next changed again."""
    for key, value in below.items():
        usual = default.get(key)
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _overruled(usual or {}, value, above[key]))
        elif usual != value != above[key]:
            yield key


def _note(text: str) -> None:
    _log.warning("note: %s", printable(text))


def is_link(key: str) -> bool:
    """True of near misses too, so that their error suggests the right key."""
    return fold(key).startswith(("datap", "incl"))


def _with_datapacks(config: Config, paths: list[Path]) -> Config:
    """Tags join the config's own lists. Its entry for an item beats a pack's."""
    packs = read_datapacks(paths)
    for note in packs.notes:
        _note(note)
    added = structure(packs.table, Config, "datapacks")
    perception, detection, awareness = config.perception, config.detection, config.awareness
    return attrs.evolve(
        config,
        perception=attrs.evolve(perception, tags=_joined(perception.tags, added.perception.tags)),
        detection=attrs.evolve(
            detection,
            extra_traits=_joined(detection.extra_traits, added.detection.extra_traits),
            armor_stealth={**added.detection.armor_stealth, **detection.armor_stealth},
        ),
        awareness=attrs.evolve(awareness, weapons={**added.awareness.weapons, **awareness.weapons}),
    )


def _joined(
    first: Mapping[str, tuple[T, ...]], second: Mapping[str, tuple[T, ...]]
) -> dict[str, tuple[T, ...]]:
    return {
        key: tuple(dict.fromkeys((*first.get(key, ()), *second.get(key, ()))))
        for key in {**first, **second}
    }
