"""Commands on thousands of actors, a share in each tick, so that no tick is late."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_COMMAND_TARGETS_PER_TICK
from bkstealth.server.world.entities import Actor
from bkstealth.server.world.world import World


def for_each(world: World, actors: Sequence[Actor], act: Callable[[Actor], None]) -> None:
    """Act on the first share now, and leave the others in `world.unfinished`."""
    size = MAX_COMMAND_TARGETS_PER_TICK
    for actor in actors[:size]:
        act(actor)
    for start in range(size, len(actors), size):
        world.unfinished.append(partial(_later, actors[start : start + size], act))


def _later(actors: Sequence[Actor], act: Callable[[Actor], None]) -> None:
    for actor in actors:
        if actor.body.alive and not actor.removed:
            # The reply has gone, so one that does not fit where it is sent just stays.
            with suppress(InputError):
                act(actor)
