"""A scenario's `[[at]]` entries."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.server.world.setup import Scripted

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


def check(world: World) -> None:
    for entry in world.setup.script:
        if entry.who is not None and world.find(entry.who) is None:
            hint = suggestion(entry.who, world.actors)
            raise InputError(f"at tick {entry.tick}: nobody is called {entry.who!r}.{hint}")


def by_tick(script: Iterable[Scripted]) -> dict[int, list[Scripted]]:
    entries: dict[int, list[Scripted]] = {}
    for entry in script:
        entries.setdefault(entry.tick, []).append(entry)
    return entries
