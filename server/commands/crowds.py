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
        share = [(actor, actor.body.alive) for actor in actors[start : start + size]]
        world.unfinished.append(partial(_later, share, act))


def finish(world: World) -> None:
    """Act on all the shares that are left."""
    while world.unfinished:
        world.unfinished.popleft()()


def _later(share: Sequence[tuple[Actor, bool]], act: Callable[[Actor], None]) -> None:
    for actor, was_alive in share:
        if not actor.removed and (actor.body.alive or not was_alive):
            # The reply has gone, so one that does not fit where it is sent just stays.
            with suppress(InputError):
                act(actor)
