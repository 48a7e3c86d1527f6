"""Everything on the player's side of the wire. A bot file needs only what is named here."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bkstealth.clients.bot import Bot
    from bkstealth.clients.clues import Clue
    from bkstealth.clients.events import (
        Appeared,
        Chat,
        Cue,
        Died,
        Event,
        Heard,
        Hurt,
        Notice,
        Refused,
        Respawned,
        Revealed,
        Strike,
        Vanished,
    )
    from bkstealth.clients.state import Entity, Point, Reply
    from bkstealth.clients.walking import Outcome

__all__ = [
    "Appeared",
    "Bot",
    "Chat",
    "Clue",
    "Cue",
    "Died",
    "Entity",
    "Event",
    "Heard",
    "Hurt",
    "Notice",
    "Outcome",
    "Point",
    "Refused",
    "Reply",
    "Respawned",
    "Revealed",
    "Strike",
    "Vanished",
]


def __getattr__(name: str) -> Any:
    # The Bot API brings in numba, so it loads only when it is asked for.
    if name in __all__:
        for part in ("state", "events", "clues", "walking", "bot"):
            module = importlib.import_module(f"{__name__}.{part}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
