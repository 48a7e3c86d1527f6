"""Bots written inline in a test, run headless in a small world."""

from contextlib import closing
from types import SimpleNamespace

from bkstealth.scenarios.seats import BotSeats
from bkstealth.server.world.step import step
from support.worlds import Game


def run_bots(game, programs, ticks, stop=lambda: False):
    """Step `game` with bots in its seats, and return their forfeits."""
    with closing(BotSeats(game.world, game.views, programs)) as seats:
        for _ in range(ticks):
            actions, game.queued = [*game.queued, *seats.actions()], []
            step(game.world, actions)
            game.events += game.world.events
            seats.deliver(game.views.frames())
            if stop() or seats.forfeits:
                break
    return seats.forfeits


def inline(play):
    return SimpleNamespace(start=lambda: play)


def perform(game: Game, play, ticks=1500, name="alice", **others):
    """Run `play` as `name` until it returns, and give what it returned."""
    results = []

    async def keep_result(bot):
        results.append(await play(bot))

    programs = {other: inline(function) for other, function in others.items()}
    forfeits = run_bots(game, {name: inline(keep_result), **programs}, ticks, lambda: results)
    assert not forfeits, forfeits[0]
    assert results, f"still going after {ticks} ticks, at {game[name].pos}"
    return results[0]
