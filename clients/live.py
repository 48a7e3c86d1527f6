"""Runs bots against a server, in real time or in lockstep."""

import asyncio
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from contextlib import closing
from typing import Any

from bkstealth.clients.bot import Bot
from bkstealth.clients.connection import Connection
from bkstealth.clients.failures import describe_failure
from bkstealth.clients.picture import Picture
from bkstealth.clients.programs import BotProgram, Play
from bkstealth.clients.route import compile_routing
from bkstealth.clients.watchdog import Watchdog


class BotFailed(Exception):
    """A live bot raised or hung. The message is the traceback for its author."""


async def run_bot(program: BotProgram | Play, connection: Connection, seed: int = 0) -> None:
    """Join, play until `play` returns or the server goes, and leave.

    Raises BotFailed if the bot raises or hangs, and ConnectionFailed if the connection does.
    """
    compile_routing()
    with closing(Watchdog()) as watchdog:
        async with connection:
            await _LiveBot(program, connection, seed, watchdog).run()


async def run_bots(
    program: BotProgram,
    connections: Sequence[Connection],
    seed: int,
    joined: Callable[[Connection], None],
    ended: Callable[[str, Exception | None], None],
) -> None:
    """Run a copy of `program` on each connection. One's failure does not stop the others."""

    async def run_one(live: _LiveBot, connection: Connection) -> None:
        try:
            await live.run()
        except Exception as error:
            ended(live.bot.name, error)
        else:
            ended(live.bot.name, None)
        finally:
            await connection.close()

    compile_routing()
    with closing(Watchdog()) as watchdog:
        tasks: list[asyncio.Task[None]] = []
        try:
            for connection in connections:
                await connection.open()
                joined(connection)
                live = _LiveBot(program, connection, seed, watchdog)
                tasks.append(asyncio.create_task(run_one(live, connection)))
                if len(tasks) == 1:
                    # The others can then share its map instead of each downloading one.
                    await live.settled.wait()
            await asyncio.wait(tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


class _LiveBot:
    """Feeds a bot one tick at a time. It is also the bot's clock."""

    def __init__(
        self, program: BotProgram | Play, connection: Connection, seed: int, watchdog: Watchdog
    ) -> None:
        self._program = program
        self._connection = connection
        self._watchdog = watchdog
        self._picture = Picture()
        self._picture.apply(connection.welcome)
        self._waiters: list[asyncio.Future[None]] = []
        self._wants_tick = asyncio.Event()
        self.settled = asyncio.Event()
        """Set once the bot has its map and a view, or has ended without."""
        self.bot = Bot(self._picture, self, seed)

    def next_tick(self) -> Awaitable[None]:
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self._wants_tick.set()
        return waiter

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._feed()), asyncio.create_task(self._play())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            self.settled.set()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _feed(self) -> None:
        picture = self._picture
        in_view, turn_tick = False, None
        async for message in self._connection:
            kind = message["type"]
            picture.apply(message)
            if kind == "reply":
                self.bot.receive_reply(message)
            elif kind == "welcome":
                in_view = False
                if picture.terrain is None:
                    self._connection.request_terrain()
            in_view = in_view or kind == "tick"
            # While the clock is held, a tick's number repeats, and that is no new turn.
            # In lockstep, a turn that began on the map's arrival would not be waited for.
            due = kind == "tick" if picture.welcome.lockstep else in_view
            if due and picture.terrain is not None and picture.tick != turn_tick:
                turn_tick = picture.tick
                await self._give_turn()
            elif kind == "tick":
                picture.keep_news()

    async def _give_turn(self) -> None:
        self._guarded(self.bot.begin_turn)
        self.settled.set()
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
        await asyncio.sleep(0)
        # Asking for the next message lets a lockstep server go on, so first let the bot finish.
        while self._picture.welcome.lockstep and all(waiter.done() for waiter in self._waiters):
            self._wants_tick.clear()
            await self._wants_tick.wait()
        self._send()

    async def _play(self) -> None:
        await self.settled.wait()
        program = self._program
        play = self._guarded(
            lambda: (program.start() if isinstance(program, BotProgram) else program)(self.bot),
            loading=True,
        )
        await self._supervise(play)

    @types.coroutine
    def _supervise(self, play: Coroutine[Any, Any, object]) -> Generator[Any, None, None]:
        """Stand between asyncio and the bot, to time each stretch and send what it did."""
        resume: Callable[[Any], Any] = play.send
        argument: BaseException | None = None
        while True:
            try:
                awaited = self._guarded(resume, argument)
            except StopIteration:
                return
            finally:
                self._send()
            try:
                yield awaited
                resume, argument = play.send, None
            except BaseException as error:
                resume, argument = play.throw, error

    def _guarded(self, function: Callable[..., Any], *arguments: Any, loading: bool = False) -> Any:
        try:
            try:
                if not self._picture.welcome.lockstep:
                    self._watchdog.begin(loading)
                return function(*arguments)
            finally:
                self._watchdog.end()
        except (StopIteration, KeyboardInterrupt, GeneratorExit, asyncio.CancelledError):
            raise
        except BaseException as error:
            raise BotFailed(describe_failure(error, headless=False)) from None

    def _send(self) -> None:
        if (controls := self.bot.take_input()) is not None:
            self._connection.send_input(controls)
        for command in self.bot.take_commands():
            command.id = self._connection.send_command(command.text)
