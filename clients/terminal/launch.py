"""The ways into the terminal client. Each blocks until the player quits."""

import sys

from bkstealth.clients.terminal.app import Lobby, Sitting, TerminalApp
from bkstealth.clients.terminal.audio import Speaker
from bkstealth.clients.terminal.keys import Keymap
from bkstealth.clients.terminal.replay import ReplaySource
from bkstealth.clients.terminal.source import Tape
from bkstealth.protocol.errors import InputError


def run(start: Sitting | Lobby, keymap: Keymap, muted: bool = False) -> None:
    """Raises InputError, once the terminal is restored, if the game could not go on."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError("This needs a terminal. For a game without one, see `bkstealth match`.")
    speaker = Speaker(muted)
    speaker.open()
    app = TerminalApp(start, keymap, speaker)
    try:
        failure = app.run()
    finally:
        speaker.close()
    if failure is not None:
        raise failure
    if app.return_code:
        raise SystemExit(app.return_code)


def watch(tape: Tape, name: str | None, keymap: Keymap | None = None) -> None:
    """Show a recording as the player `name` knew it, or for None the truth."""
    run(Sitting(lambda: ReplaySource(tape, name)), keymap or Keymap())
