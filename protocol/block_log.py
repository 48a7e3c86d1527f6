"""The `blocks` events that must be replayed to bring a map up to date."""

from collections.abc import Iterator, Mapping
from typing import Any


class BlockLog:
    """A cell keeps only its latest block, so that a door opened all day takes no more room.

    Not across a larger box, though: its fences join up with what was there at the time.
    """

    def __init__(self) -> None:
        self._events: dict[tuple[int, ...], Mapping[str, Any]] = {}
        self._boxes = 0

    def note(self, event: Mapping[str, Any]) -> None:
        self._boxes += event["from"] != event["to"]
        key = (self._boxes, *event["from"], *event["to"])
        self._events.pop(key, None)
        self._events[key] = event

    def __iter__(self) -> Iterator[Mapping[str, Any]]:
        return iter(self._events.values())

    def __len__(self) -> int:
        return len(self._events)
