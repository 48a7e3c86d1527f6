"""Holding a running game against a scenario's expectations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from bkstealth.clients.picture import Picture
from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.scenarios.testing.expect import CLIENT_TABLES, Expectation, Occurrence, Stream
from bkstealth.scenarios.testing.patterns import differences, fits, show
from bkstealth.scenarios.testing.vocabulary import Vocabulary
from bkstealth.server.config.plain import fold, located, unstructure
from bkstealth.server.world import report
from bkstealth.server.world.world import World

_SHOWN_EVENTS = 5

_Event = Mapping[str, Any]


@attrs.define
class _Tally:
    """The events that fitted one occurrence so far, and the first few near misses."""

    occurrence: Occurrence
    count: int = 0
    fitted: list[str] = attrs.field(factory=list)
    missed: list[str] = attrs.field(factory=list)

    def add(self, tick: int, event: _Event) -> None:
        wanted = self.occurrence.wanted
        if "type" in wanted and not fits(wanted["type"], event["type"]):
            return
        fitted = all(key in event and fits(value, event[key]) for key, value in wanted.items())
        self.count += fitted
        examples = self.fitted if fitted else self.missed
        if len(examples) < _SHOWN_EVENTS:
            fields = {key: value for key, value in event.items() if key != "arithmetic"}
            working = f"\n  {event['arithmetic']}" if "arithmetic" in event else ""
            examples.append(f"tick {tick}: {show(fields)}{working}")


class Judge:
    """Call `observe` after each tick, then `verdict`. `pictures` are by lower-case name."""

    def __init__(
        self, world: World, expectations: Sequence[Expectation], pictures: Mapping[str, Picture]
    ) -> None:
        self._world = world
        self._pictures = pictures
        self._vocabulary = Vocabulary()
        self._expectations = expectations
        self._waiting = sorted(expectations, key=lambda expectation: -expectation.first)
        self._active: list[Expectation] = []
        self._tallies = {e.key: [_Tally(o) for o in e.occurrences] for e in expectations}
        self._failures: dict[str, list[str]] = {}

    def observe(self) -> None:
        world = self._world
        self._vocabulary.names.update(world.actors)
        for event in world.events:
            self._vocabulary.learn("event", event)
        for picture in self._pictures.values():
            for event in picture.events:
                self._vocabulary.learn("told", event)
        while self._waiting and self._waiting[-1].first <= world.tick:
            self._active.append(self._waiting.pop())
        for expectation in self._active:
            with located(expectation.key):
                self._observe(expectation)
        self._active = [
            expectation for expectation in self._active if expectation.last > world.tick
        ]

    def verdict(self) -> list[str]:
        """A paragraph for each expectation that failed."""
        failures = []
        for expectation in self._expectations:
            with located(expectation.key):
                self._vocabulary.check_words(expectation.state)
            lines = self._failures.get(expectation.key, [])
            for tally in self._tallies[expectation.key]:
                with located(expectation.key, tally.occurrence.stream):
                    self._vocabulary.check(tally.occurrence)
                lines += _miscount(expectation, tally)
            if lines:
                failures.append("\n".join(lines))
        return failures

    def _observe(self, expectation: Expectation) -> None:
        who = (expectation.who or "").lower()
        if expectation.who is not None:
            with located("who"):
                self._check_name(expectation.who)
        for tally in self._tallies[expectation.key]:
            with located(tally.occurrence.stream):
                for event in self._stream(tally.occurrence.stream, who):
                    tally.add(self._world.tick, event)
        if expectation.key in self._failures or not (expectation.state or expectation.sees):
            return
        heading = f"{expectation.key}, tick {self._world.tick}, {expectation.who}"
        lines = [f"{heading}: {problem}" for problem in self._problems(expectation, who)]
        if lines:
            self._failures[expectation.key] = lines

    def _check_name(self, name: str) -> None:
        names = self._vocabulary.names
        if name.lower() not in names:
            raise InputError(f"nobody is called {name!r}.{suggestion(name, names)}")

    def _stream(self, stream: Stream, who: str) -> Sequence[_Event]:
        events = self._world.events
        if stream == "event":
            return events
        if stream == "reply":
            return [e for e in events if e["type"] == "command" and (e["who"] or "").lower() == who]
        picture = self._pictures[who]
        return picture.events if stream == "told" else [attrs.asdict(s) for s in picture.sounds]

    def _problems(self, expectation: Expectation, who: str) -> Iterator[str]:
        actor = self._world.find(who)
        if actor is None:
            yield "has left the world"
            return
        state = report.actor_state(self._world, actor)
        for table in CLIENT_TABLES:
            if table in map(fold, expectation.state):
                state[table] = unstructure(getattr(self._pictures[who], table))
        for field, wanted, got in differences(expectation.state, state):
            working = report.arithmetic(self._world, who, field.rpartition(".")[2])
            yield "\n  ".join([f"{field}: wanted {show(wanted)}, got {show(got)}", *working])
        for name, wanted in expectation.sees.items():
            with located(f"sees.{name}"):
                self._check_name(name)
                yield from _sight_problems(self._pictures[who], name, wanted)


def _sight_problems(picture: Picture, name: str, wanted: Mapping[str, Any] | bool) -> Iterator[str]:
    seen = [e for e in picture.entities.values() if (e.name or "").lower() == name.lower()]
    if bool(seen) != bool(wanted):
        yield f"sees.{name}: wanted {show(bool(wanted))}, got {show(bool(seen))}"
    elif isinstance(wanted, Mapping):
        for field, inner, got in differences(wanted, unstructure(seen[0])):
            yield f"sees.{name}.{field}: wanted {show(inner)}, got {show(got)}"


def _miscount(expectation: Expectation, tally: _Tally) -> list[str]:
    occurrence = tally.occurrence
    if tally.count in occurrence.count:
        return []
    heading = ", ".join(filter(None, (expectation.key, expectation.when(), expectation.who)))
    subject = f"{occurrence.stream} {show(occurrence.wanted)}"
    examples = tally.fitted if tally.count > occurrence.count.max else tally.missed
    return [
        f"{heading}: {subject}: wanted {occurrence.count}, got {tally.count}",
        *("  " + example.replace("\n", "\n  ") for example in examples),
    ]
