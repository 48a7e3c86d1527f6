"""Runs one bot with no event loop: its driver resumes it once a tick."""

from collections.abc import Coroutine
from typing import Any

from bkstealth.clients.bot import Bot
from bkstealth.clients.failures import NotABotMethod
from bkstealth.clients.picture import Picture
from bkstealth.clients.programs import BotProgram
from bkstealth.clients.waiting import HeadlessClock

_CLOCK = HeadlessClock()


class HeadlessBot:
    """After `load`, each tick: apply it to `picture`, `take_turn`, and `bot.take_input`."""

    def __init__(self, program: BotProgram, picture: Picture, seed: int) -> None:
        self.program = program
        self.picture = picture
        self.bot = Bot(picture, _CLOCK, seed)
        self.loaded = False
        self._play: Coroutine[Any, Any, object] | None = None

    def load(self) -> None:
        """Run the top of the bot's file. Whatever it raises passes through."""
        self.loaded = True
        self._play = self.program.start()(self.bot)

    def take_turn(self) -> None:
        """Run the bot until it waits for the next tick. Whatever it raises passes through."""
        self.bot.begin_turn()
        if self._play is None:
            return
        try:
            awaited = self._play.send(None)
            while awaited is not _CLOCK:
                awaited = self._play.throw(NotABotMethod())
        except StopIteration:
            self._play = None

    def stop(self) -> None:
        """End the bot's coroutine, which runs its `finally` blocks."""
        play, self._play = self._play, None
        if play is not None:
            play.close()
