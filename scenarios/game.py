"""One headless game between bots, as fast as the machine goes."""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Protocol

import attrs

from bkstealth.clients.programs import BotProgram
from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.seats import BotSeats
from bkstealth.server.modes.result import Reason
from bkstealth.server.views.views import Viewer, Views
from bkstealth.server.world.actions import Action
from bkstealth.server.world.report import state_hash
from bkstealth.server.world.setup import Setup
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World


class Observer(Protocol):
    """Something that follows a game step by step, such as a recorder."""

    def record(self, actions: Sequence[Action], frames: list[tuple[Viewer, bytes]]) -> None: ...

    def close(self) -> None: ...


@attrs.frozen
class GameResult:
    """`winner` is a side, or None for a draw. `forfeits` has the traceback of each failed bot."""

    winner: str | None
    reason: Reason
    ticks: int
    hash: str
    forfeits: Mapping[str, str]


def play_game(
    setup: Setup,
    entrants: Mapping[str, BotProgram] = {},
    *,
    recorder: Callable[[World, Views], Observer] | None = None,
    before_turn: Callable[[str | None], None] | None = None,
) -> GameResult:
    """Play until the mode has a result. A player that is not in `entrants` runs its own `bot`.

    `before_turn` is called with a player's name before its bot runs, and with None after the last.
    """
    if setup.mode is None:
        raise InputError("A game needs a [mode] to decide it.")
    world = World(setup)
    views = Views(world)
    with ExitStack() as stack:
        # A bot that uses the `random` module instead of `bot.random` should repeat too.
        stack.callback(random.setstate, random.getstate())
        random.seed(setup.seed)
        seats = stack.enter_context(closing(BotSeats(world, views, entrants, before_turn)))
        observer = stack.enter_context(closing(recorder(world, views))) if recorder else None
        while True:
            actions = seats.actions()
            step(world, actions)
            frames = views.frames()
            if observer is not None:
                observer.record(actions, frames)
            if (result := world.mode.result) is not None:
                break
            seats.deliver(frames)
    forfeits = {forfeit.name: str(forfeit) for forfeit in seats.forfeits}
    return GameResult(result.winner, result.reason, world.tick, state_hash(world), forfeits)
