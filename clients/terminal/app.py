"""The Textual application: it feeds input to one screen at a time, and draws it."""

import asyncio
import contextlib
import signal
import time
from collections.abc import Callable
from typing import NamedTuple

from textual import events
from textual.app import App, ComposeResult

from bkstealth.clients.terminal import warmup
from bkstealth.clients.terminal.audio import Speaker
from bkstealth.clients.terminal.canvas import Depth
from bkstealth.clients.terminal.display import Display
from bkstealth.clients.terminal.game import Exits, Game
from bkstealth.clients.terminal.keys import QUIT_KEYS, Keymap
from bkstealth.clients.terminal.screen import GameScreen
from bkstealth.clients.terminal.source import Message, Source
from bkstealth.clients.terminal.title import TitleScreen
from bkstealth.protocol.errors import InputError

_SHORTEST_FRAME_SECONDS = 0.025
_IDLE_FRAME_SECONDS = 0.25
_LEFT_BUTTON = 1
_DEPTHS: dict[str | None, Depth] = {"truecolor": "truecolor", "256": "256"}
_ENDING_SIGNALS = ("SIGTERM", "SIGINT", "SIGHUP")


class Sitting(NamedTuple):
    """A game that can be started, and started again. It waits until a `briefing` is read."""

    make_source: Callable[[], Source]
    coached: bool = False
    briefing: str = ""


class Lobby(NamedTuple):
    """What the title screen can start: a scenario by name, or a server by URL and password."""

    host: Callable[[str], Sitting]
    join: Callable[[str, str | None], Sitting]


class TerminalApp(App[InputError]):
    """Its return value is the failure that ended it, if one did."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, start: Sitting | Lobby, keymap: Keymap, speaker: Speaker) -> None:
        super().__init__(ansi_color=True)
        self._start, self._keys, self._speaker = start, keymap, speaker
        depth = "none" if self.no_color else _DEPTHS.get(self.console.color_system, "16")
        self.view = Display(depth)
        self.scene: GameScreen | TitleScreen | None = None
        self._title = self._make_title(start) if isinstance(start, Lobby) else None
        self._scene_seconds = self._frame_seconds = 0.0
        self._frame_due = False
        self._feed: asyncio.Task[None] | None = None
        self._feeds: set[asyncio.Task[None]] = set()

    def compose(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()
        for name in _ENDING_SIGNALS:
            # Windows has neither SIGHUP nor these handlers.
            with contextlib.suppress(AttributeError, NotImplementedError):
                loop.add_signal_handler(getattr(signal, name), self.exit)
        warmup.begin()
        self.set_interval(_IDLE_FRAME_SECONDS, self._draw_if_idle)
        if isinstance(self._start, Lobby):
            self._show_title()
        else:
            self._sit(self._start)

    async def on_unmount(self) -> None:
        self._show(None)
        await asyncio.gather(*self._feeds, return_exceptions=True)

    def _show(self, scene: GameScreen | TitleScreen | None) -> None:
        if self._feed is not None:
            self._feed.cancel()
        self._feed, self.scene, self._scene_seconds = None, scene, time.monotonic()
        self._request_frame()

    def _make_title(self, lobby: Lobby) -> TitleScreen:
        return TitleScreen(
            lambda name: self._sit(lobby.host(name)),
            lambda url, password: self._sit(lobby.join(url, password)),
            self.exit,
        )

    def _show_title(self, failure: InputError | None = None) -> None:
        assert self._title is not None
        self._title.report(failure)
        self._show(self._title)

    def _sit(self, sitting: Sitting) -> None:
        try:
            source = sitting.make_source()
        except InputError as error:
            self._fail(error)
            return
        exits = Exits(
            self.exit,
            (lambda: self._sit(sitting)) if source.solo else None,
            self._show_title if isinstance(self._start, Lobby) else None,
        )
        game = Game(source, self._keys, self._speaker, exits, sitting.coached)
        game.briefing = sitting.briefing
        self._show(GameScreen(game))
        self._feed = asyncio.create_task(self._run_source(game, set(self._feeds)))
        self._feeds.add(self._feed)
        self._feed.add_done_callback(self._feeds.discard)

    async def _run_source(self, game: Game, earlier: set[asyncio.Task[None]]) -> None:
        def receive(message: Message) -> None:
            game.receive(message)
            self._request_frame()

        try:
            if earlier:
                # The last game's server may still hold the port.
                await asyncio.wait(earlier)
            await game.source.run(receive)
        except InputError as error:
            self._feed = None
            self._fail(error)
        except Exception as error:
            self._handle_exception(error)

    def _fail(self, error: InputError) -> None:
        if isinstance(self._start, Lobby):
            self._show_title(error)
        else:
            self.exit(error)

    async def on_event(self, event: events.Event) -> None:
        # Input is taken here, in the order typed, before Textual's own bindings can claim it.
        scene = self.scene
        if scene is None or not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key in QUIT_KEYS:
            self.exit()
        elif isinstance(event, events.Key):
            scene.press(event.key, event.character, event.time)
        elif isinstance(event, events.Paste):
            scene.paste(event.text)
        elif isinstance(event, events.MouseDown):
            scene.click(event.x, event.y, attacks=event.button != _LEFT_BUTTON)
        elif isinstance(event, events.MouseMove):
            scene.hover(event.x, event.y)
        if isinstance(event, events.InputEvent | events.Paste | events.Resize):
            self._request_frame()

    def _request_frame(self) -> None:
        if not self._frame_due:
            self._frame_due = True
            wait = self._frame_seconds + _SHORTEST_FRAME_SECONDS - time.monotonic()
            asyncio.get_running_loop().call_later(max(wait, 0.0), self.call_next, self._draw)

    def _draw_if_idle(self) -> None:
        if time.monotonic() - self._frame_seconds > _IDLE_FRAME_SECONDS / 2:
            self._request_frame()

    def _draw(self) -> None:
        self._frame_due, self._frame_seconds = False, time.monotonic()
        if self.scene is not None:
            canvas = self.view.new_canvas()
            self.scene.paint(canvas, self._frame_seconds - self._scene_seconds)
            self.view.show(canvas)
