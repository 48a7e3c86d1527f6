"""How a bot fails, and how its author is told."""

import traceback
from pathlib import Path

from bkstealth.clients.programs import BUILTIN_FOLDER
from bkstealth.protocol.text import printable

_OUR_FOLDER = Path(__file__).parent
_LOCKSTEP_ADVICE = (
    "A headless game has no event loop, so a bot can await only Bot methods there: use bot.tick, "
    "bot.race and bot.timeout. To await anything else, run `bkstealth serve --lockstep` and "
    "connect with `bkstealth bot`."
)


class BotHung(BaseException):
    """Raised inside a bot that ran too long without awaiting. `except Exception` lets it pass."""


class NotABotMethod(BaseException):
    """Raised inside a headless bot that awaited something of asyncio's."""

    def __str__(self) -> str:
        return _LOCKSTEP_ADVICE


def describe_failure(error: BaseException) -> str:
    """The traceback as the bot's author wants it: their own frames, and none of ours."""
    report = traceback.TracebackException.from_exception(error)
    pending = [report]
    for part in pending:
        part.stack[:] = [frame for frame in part.stack if not is_ours(frame.filename)]
        pending += filter(None, (part.__cause__, part.__context__, *(part.exceptions or ())))
    lines = "".join(report.format()).replace(f"{__name__}.", "").splitlines()
    if isinstance(error, RuntimeError) and "event loop" in str(error):
        lines.append(_LOCKSTEP_ADVICE)
    return "\n".join(printable(line.expandtabs()) for line in lines)


def is_ours(filename: str) -> bool:
    """Whether a file is part of what runs bots, rather than of a bot."""
    path = Path(filename)
    return path.is_relative_to(_OUR_FOLDER) and not path.is_relative_to(BUILTIN_FOLDER)
