"""Strict conversion between attrs classes and plain data, as TOML and msgpack hold it.

Annotations drive it. Spelling is forgiven where the meaning is certain (letter case, `1` for
`1.0`, `minecraft:`); anything else is an error that names the key.
"""

import functools
import math
import re
import types
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin
from typing import get_type_hints as type_hints

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.text import short_id
from bkstealth.server.config.setting import about

T = TypeVar("T")

_SHOWN_CHARS = 60
_FEW_CHOICES = 8
_LISTED_CHOICES = 24


@attrs.frozen
class Between:
    """In `Annotated`, bounds a number or each number inside a list or table."""

    low: float = -(2**63)
    high: float = 2**63 - 1


# Any other callable in `Annotated` checks the value and returns its canonical form.
Id = Annotated[str, short_id]


@attrs.frozen
class _Place:
    """Where a value stands, and the rules that it inherits from its field."""

    source: str
    root: Any
    key: str = ""
    bounds: Between = Between()
    holds_ids: bool = False

    def child(self, name: object) -> "_Place":
        return attrs.evolve(self, key=f"{self.key}.{name}" if self.key else str(name))

    def item(self, index: int) -> "_Place":
        return attrs.evolve(self, key=f"{self.key}[{index + 1}]")

    def error(self, cause: str) -> InputError:
        return InputError(": ".join(part for part in (self.source, self.key, cause) if part))

    def mismatch(self, wanted: str, data: object) -> InputError:
        return self.error(f"expected {wanted}, got {describe(data)}.")


def structure(data: object, cls: type[T], where: str, *, base: T | None = None, key: str = "") -> T:
    """Build a `cls` from `data`, which stands at `key` in the file `where`.

    What a table leaves out comes from `base`, or else from the defaults. Lists replace.
    """
    return cast(T, _structure(data, cls, base, _Place(where, cls, key)))


def unstructure(value: Any) -> Any:
    """Turn attrs instances, mappings and tuples into dicts and lists. The rest is kept as it is."""
    if attrs.has(value.__class__):
        fields = _fields(value.__class__)
        return {
            name: unstructure(getattr(value, field.name)) for name, (field, _) in fields.items()
        }
    if isinstance(value, Mapping):
        return {key: unstructure(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [unstructure(item) for item in value]
    return value


@contextmanager
def located(*where: object) -> Iterator[None]:
    """Put a file's name, and perhaps a key, in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(": ".join(str(part) for part in (*where, error) if part)) from None


def fold(name: str) -> str:
    """The form in which keys and choices are compared: `enableForMobs` is `enable_for_mobs`."""
    return re.sub(r"[-_ ]", "", name.lower()).removeprefix("minecraft:")


def choose(word: str, choices: Iterable[str], noun: str) -> str:
    """Return the choice that `word` spells, or raise an error that suggests one."""
    by_fold = {fold(choice): choice for choice in choices}
    if (found := by_fold.get(fold(word))) is not None:
        return found
    known = list(by_fold.values())
    hint = suggestion(word[:_SHOWN_CHARS], known)
    # The nearest of a few choices is often not the one that was meant.
    if 0 < len(known) <= (_FEW_CHOICES if hint else _LISTED_CHOICES):
        hint += f" Choose from {', '.join(known)}."
    raise InputError(f"unknown {noun} {word[:_SHOWN_CHARS]!r}.{hint}")


def describe(data: object) -> str:
    """Name a value briefly, for an error message."""
    if isinstance(data, Mapping):
        return "a table"
    if isinstance(data, list | tuple):
        return f"a list of {len(data)}"
    if isinstance(data, str):
        return f"the text {data[:_SHOWN_CHARS]!r}"
    return "nothing" if data is None else str(data).lower()[:_SHOWN_CHARS]


@functools.cache
def _fields(cls: Any) -> dict[str, tuple["attrs.Attribute[Any]", Any]]:
    """A class's fields and their types, by key. The field `from_` has the key `from`."""
    hints = type_hints(cls, include_extras=True)
    return {f.name.rstrip("_"): (f, hints[f.name]) for f in attrs.fields(cls) if f.init}


def _shape(hint: Any) -> tuple[str, Any]:
    """What to call a type, and the Python types of the plain data that can become one."""
    origin = get_origin(hint) or hint
    if origin is Annotated:
        return _shape(get_args(hint)[0])
    if origin is Literal:
        choices = get_args(hint)
        return " or ".join(map(repr, choices)), tuple({type(choice) for choice in choices})
    if origin in (Mapping, dict) or attrs.has(origin):
        return "a table", (Mapping, origin)
    return {
        bool: ("true or false", bool),
        int: ("a whole number", int | float),
        float: ("a number", int | float),
        str: ("text in quotes", str),
        tuple: ("a list", list | tuple),
        list: ("a list", list | tuple),
        types.NoneType: ("", types.NoneType),
    }.get(origin, (origin.__name__, origin))


def _fits(data: object, hint: Any) -> bool:
    is_switch_for_number = isinstance(data, bool) and hint in (int, float)
    return isinstance(data, _shape(hint)[1]) and not is_switch_for_number


def _structure(data: Any, hint: Any, base: Any, place: _Place) -> Any:
    origin, args = get_origin(hint) or hint, get_args(hint)
    if hint is Any or hint is object:
        return data
    if origin is Annotated:
        return _annotated(data, args, base, place)
    if origin in (Union, types.UnionType):
        for member in args:
            if _fits(data, member):
                return _structure(data, member, base, place)
        raise place.mismatch(" or ".join(filter(None, (_shape(m)[0] for m in args))), data)
    if origin is tuple and isinstance(data, Mapping) and _fits(data, args[0]):
        raise place.error("expected a list of tables, whose heading has [[double brackets]].")
    if not _fits(data, hint):
        raise place.mismatch(_shape(hint)[0], data)
    if origin is Literal:
        with located(place.source, place.key):
            by_text = {str(choice): choice for choice in args}
            return by_text[choose(str(data), by_text, "choice")]
    if attrs.has(origin) and isinstance(data, Mapping):
        return _instance(data, origin, base if isinstance(base, origin) else None, place)
    if origin in (Mapping, dict):
        return _mapping(data, args, base or {}, place)
    if origin in (tuple, list):
        return origin(_items(data, origin, args, place))
    if origin in (int, float):
        return _number(data, origin, place)
    if origin is str and place.holds_ids:
        with located(place.source, place.key):
            return short_id(data)
    return data


def _annotated(data: Any, args: tuple[Any, ...], base: Any, place: _Place) -> Any:
    hint, *notes = args
    for note in notes:
        if isinstance(note, Between):
            place = attrs.evolve(place, bounds=note)
    value = _structure(data, hint, base, attrs.evolve(place, holds_ids=False))
    with located(place.source, place.key):
        for check in filter(callable, notes):
            value = check(value)
    return value


def _number(data: float, kind: type[float], place: _Place) -> float:
    if isinstance(data, float) and not math.isfinite(data):
        raise place.mismatch("a finite number", data)
    if kind is int and data != int(data):
        raise place.mismatch("a whole number", data)
    if data < place.bounds.low:
        raise place.mismatch(f"at least {place.bounds.low}", data)
    if data > place.bounds.high:
        raise place.mismatch(f"at most {place.bounds.high}", data)
    return kind(data)


def _items(data: Any, origin: type, args: tuple[Any, ...], place: _Place) -> list[Any]:
    hints = args[:1] * len(data) if origin is list or args[-1] is ... else args
    if len(hints) != len(data):
        raise place.mismatch(f"a list of {len(hints)}", data)
    return [_structure(item, hints[i], None, place.item(i)) for i, item in enumerate(data)]


def _mapping(data: Any, args: tuple[Any, ...], base: Any, place: _Place) -> dict[Any, Any]:
    given: dict[Any, Any] = {}
    for spelling, item in data.items():
        key = _structure(spelling, args[0], None, place)
        if key in given:
            raise place.error(f"{key!r} is given twice, in different spellings.")
        given[key] = _structure(item, args[1], base.get(key), place.child(spelling))
    return {**base, **given}


def _instance(data: Mapping[Any, Any], cls: Any, base: Any, place: _Place) -> Any:
    fields = _fields(cls)
    given: dict[str, Any] = {}
    for spelling, item in data.items():
        name = spelling if spelling in fields else _key_for(str(spelling), fields, place)
        field, hint = fields[name]
        if field.alias in given:
            raise place.error(f"{name!r} is given twice, in different spellings.")
        inner = attrs.evolve(place.child(name), holds_ids=False)
        if told := about(field):
            bounds = Between(told.low, told.high)
            inner = attrs.evolve(inner, bounds=bounds, holds_ids=told.unit == "table")
        current = _default(field) if base is None else getattr(base, field.name)
        given[str(field.alias)] = _structure(item, hint, current, inner)
    if base is None:
        for name, (field, _) in fields.items():
            if field.default is attrs.NOTHING and field.alias not in given:
                raise place.error(f"the key {name!r} is missing.")
    try:
        return cls(**given) if base is None else attrs.evolve(base, **given)
    except (InputError, ValueError) as error:
        raise place.error(str(error)) from None


def _key_for(spelling: str, keys: Iterable[str], place: _Place) -> str:
    try:
        return choose(spelling, keys, "key")
    except InputError as error:
        if "." in spelling and fold(spelling.partition(".")[0]) in map(fold, keys):
            raise place.child(spelling).error("a dotted key is written without quotes.") from None
        # In TOML it is easy to leave a key under the wrong [header].
        homes = [key for key in _all_keys(place.root) if fold(key.split(".")[-1]) == fold(spelling)]
        if not homes:
            raise place.child(spelling).error(str(error)) from None
        home = " or ".join(repr(key) if "." in key else "the top level" for key in homes[:4])
        raise place.child(spelling).error(f"unknown key here. It belongs at {home}.") from None


def _all_keys(hint: Any, depth: int = 3) -> Iterator[str]:
    """The dotted keys of a class, and of the classes inside it."""
    if not (isinstance(hint, type) and attrs.has(hint)):
        for inner in get_args(hint) if get_origin(hint) is not Mapping else ():
            yield from _all_keys(inner, depth)
    elif depth:
        for name, (_, inner) in _fields(hint).items():
            yield name
            yield from (f"{name}.{key}" for key in _all_keys(inner, depth - 1))


def _default(field: "attrs.Attribute[Any]") -> Any:
    default: Any = field.default
    if hasattr(default, "factory"):
        return None if default.takes_self else default.factory()
    return None if default is attrs.NOTHING else default
