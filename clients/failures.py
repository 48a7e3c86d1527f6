"""How a bot fails, and how its author is told."""

import sys
import traceback
from pathlib import Path

from bkstealth.protocol.text import printable

_LOCKSTEP_ADVICE = (
    "A headless game has no event loop, so a bot can await only Bot methods there: use bot.tick, "
    "bot.race and bot.timeout. To await anything else, run `bkstealth serve --lockstep` and "
    "connect with `bkstealth bot`."
)
_DEBUGGER_ADVICE = (
    "A debugger needs a terminal, which a match's bots lack. Run `bkstealth serve --lockstep` and "
    "connect with `bkstealth bot`."
)


class BotHung(BaseException):
    """Raised inside a bot that ran too long without awaiting. `except Exception` lets it pass."""

    def __str__(self) -> str:
        return "it ran too long without awaiting. Every loop needs an `await bot.tick()`."


class NotABotMethod(BaseException):
    """Raised inside a headless bot that awaited something of asyncio's."""

    def __str__(self) -> str:
        return _LOCKSTEP_ADVICE


def describe_failure(error: BaseException, *, headless: bool) -> str:
    """The traceback as the bot's author wants it: their own frames, and none of ours."""
    modules = list(sys.modules.items())
    ours = {getattr(m, "__file__", None) for name, m in modules if name.startswith("bkstealth.")}
    report = traceback.TracebackException.from_exception(error)
    parts = [report]
    for part in parts:
        part.stack[:] = [frame for frame in part.stack if frame.filename not in ours]
        parts += filter(None, (part.__cause__, part.__context__, *(part.exceptions or ())))
    lines = "".join(report.format()).replace(f"{__name__}.", "").splitlines()
    # With no loop running, asyncio fails in several ways before it comes to wait.
    in_asyncio = any(Path(frame.filename).parent.name == "asyncio" for frame in report.stack)
    if headless and isinstance(error, Exception) and (in_asyncio or "event loop" in lines[-1]):
        lines.append(_LOCKSTEP_ADVICE)
    if headless and type(error).__name__ == "BdbQuit":
        lines.append(_DEBUGGER_ADVICE)
    return "\n".join(printable(line.expandtabs()) for line in lines)
