"""A scenario's `[[expect]]` tables, read into what they ask for."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.format import Tick
from bkstealth.scenarios.testing.patterns import Range, pattern
from bkstealth.server.config.plain import Between, fold, located, structure

Stream = Literal["event", "told", "hears", "reply"]
STREAMS: tuple[Stream, ...] = ("event", "told", "hears", "reply")
CLIENT_TABLES = ("hud", "me", "status")

_Table = dict[str, Any]
_Count = Annotated[int, Between(0)]


@attrs.frozen
class Occurrence:
    """How often something that fits `wanted` must come up in a stream."""

    stream: Stream
    wanted: _Table
    count: Range


@attrs.frozen
class Expectation:
    """`state` and `sees` hold after every tick from `first` to `last`; `occurrences` span them."""

    key: str
    first: int
    last: int
    who: str | None
    state: _Table
    sees: dict[str, _Table | bool]
    occurrences: tuple[Occurrence, ...]

    def needs_client(self) -> bool:
        """Whether it is about what a player is sent."""
        return (
            bool(self.sees)
            or any(fold(field) in CLIENT_TABLES for field in self.state)
            or any(occurrence.stream in ("told", "hears") for occurrence in self.occurrences)
        )

    def checks_reply(self) -> bool:
        return any("ok" in occurrence.wanted for occurrence in self.occurrences)

    def when(self) -> str:
        return (
            f"tick {self.first}" if self.first == self.last else f"ticks {self.first}-{self.last}"
        )


@attrs.frozen
class _Keys:
    """The keys of an expectation that are not trace fields."""

    tick: Tick
    until: Tick | None = None
    who: str | None = None
    sees: dict[str, bool | _Table] = attrs.field(factory=dict)
    event: _Table | list[_Table] = attrs.field(factory=list)
    told: _Table | list[_Table] = attrs.field(factory=list)
    hears: _Table | list[_Table] = attrs.field(factory=list)
    reply: _Table | list[_Table] = attrs.field(factory=list)


def read_expectations(
    tables: tuple[Mapping[str, Any], ...], last_tick: int | None
) -> list[Expectation]:
    expectations = []
    for number, table in enumerate(tables, 1):
        with located(key := f"expect[{number}]"):
            expectation = _expectation(key, table)
            if last_tick is not None and expectation.last > last_tick:
                raise InputError(f"tick {expectation.last} never comes: `ticks` is {last_tick}.")
        expectations.append(expectation)
    return expectations


def _expectation(key: str, table: Mapping[str, Any]) -> Expectation:
    own = {name: value for name, value in table.items() if _is_own_key(name)}
    keys = structure(own, _Keys, "")
    state = {name: _pattern(name, value) for name, value in table.items() if name not in own}
    sees = {name: _pattern(f"sees.{name}", value) for name, value in keys.sees.items()}
    occurrences = []
    for stream in STREAMS:
        given = getattr(keys, stream)
        with located(stream):
            tables = given if isinstance(given, list) else [given]
            occurrences += [_occurrence(stream, one) for one in tables]
    if not (state or sees or occurrences):
        raise InputError("it checks nothing. Add a field, such as `tier = 4`.")
    if keys.who is None and (state or sees or any(o.stream != "event" for o in occurrences)):
        raise InputError("the key 'who' is missing.")
    last = keys.until or keys.tick
    if last < keys.tick:
        raise InputError("`until` is before `tick`.")
    return Expectation(key, keys.tick, last, keys.who, state, sees, tuple(occurrences))


def _is_own_key(name: str) -> bool:
    """True of plurals too, so that their error suggests the right key."""
    return fold(name).removesuffix("s") in {
        key.removesuffix("s") for key in attrs.fields_dict(_Keys)
    }


def _pattern(key: str, value: object) -> Any:
    with located(key):
        return pattern(value)


def _occurrence(stream: Stream, table: _Table) -> Occurrence:
    wanted = {name.lower(): _pattern(name, value) for name, value in table.items()}
    count = wanted.pop("count", Range(min=1))
    if not isinstance(count, Range):
        exact = structure(count, _Count, "count")
        count = Range(exact, exact)
    if stream in ("event", "told") and not isinstance(wanted.get("type"), str):
        raise InputError('it needs a type, such as `type = "hit"`.')
    return Occurrence(stream, wanted, count)
