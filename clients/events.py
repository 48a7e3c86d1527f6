"""What happens to a bot, typed, for `match` statements and handlers."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs

from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, from_wire
from bkstealth.protocol.wire import SoundKind


class Event:
    """The base of all events."""

    __slots__ = ()


@attrs.define
class Appeared(Event):
    """An entity came into view."""

    entity: Entity


@attrs.define
class Vanished(Event):
    """An entity left the view. It still holds the place where it was last seen."""

    entity: Entity


@attrs.define
class Heard(Event):
    """A sound. `bearing` is the yaw towards it, and `loudness` 1 (far) to 3 (near)."""

    kind: SoundKind
    bearing: float
    loudness: int


@attrs.define
class Hurt(Event):
    """You were hit. `attacker` is None unless it is in view."""

    damage: float = 0.0
    cause: str = ""
    blocked: bool = False
    bearing: float | None = None
    attacker: Entity | None = None


@attrs.define
class Strike(Event):
    """What came of your swing, arrow or spell. It is true only for a hit."""

    result: Literal["hit", "miss", "blocked", "immune", "friendly", "refused"]
    cause: str = "melee"
    damage: float = 0.0
    crit: float = 1.0
    jump: bool = False
    awareness_bonus: float = 1.0
    killed: bool = False
    victim: Entity | None = None
    reason: str = ""

    def __bool__(self) -> bool:
        return self.result == "hit"


@attrs.define
class Cue(Event):
    """Your tier changed."""

    cue: Literal["tier_up", "tier_down", "break"]
    tier: int


@attrs.define
class Died(Event):
    """You died. `text` says how exposed you were."""

    cause: str = ""
    killer: str | None = None
    text: str = ""


@attrs.define
class Respawned(Event):
    """You are alive again."""


@attrs.define
class Refused(Event):
    """The server would not do something that you asked for."""

    action: str
    reason: str


@attrs.define
class Chat(Event):
    """Someone spoke. `sender` is None for the console."""

    sender: str | None
    text: str


@attrs.define
class Revealed(Event):
    """After a long quiet, the game gave away roughly where your nearest rival is."""

    name: str
    bearing: float
    distance: float


@attrs.define
class Notice(Event):
    """Any other event, such as a game mode's `round_start`, with its fields as on the wire."""

    type: str
    fields: Mapping[str, Any]


_AS_SENT: dict[str, type[Event]] = {
    "cue": Cue,
    "death": Died,
    "respawn": Respawned,
    "refused": Refused,
    "reveal": Revealed,
}


def events_in(picture: Picture) -> list[Event]:
    """Everything that happened in the picture's latest tick."""
    return [
        *map(Vanished, picture.vanished),
        *map(Appeared, picture.appeared),
        *(Heard(sound.kind, sound.bearing, sound.loudness) for sound in picture.sounds),
        *(_typed(picture, event) for event in picture.events),
    ]


def _typed(picture: Picture, event: Mapping[str, Any]) -> Event:
    kind = event["type"]
    other = picture.entities.get(event.get("id", -1))
    if kind == "strike":
        return from_wire(Strike, {**event, "victim": other})
    if kind == "hurt":
        return from_wire(Hurt, {**event, "attacker": other})
    if kind == "chat":
        return Chat(event["from"], event["text"])
    if kind in _AS_SENT:
        return from_wire(_AS_SENT[kind], event)
    return Notice(kind, event)
