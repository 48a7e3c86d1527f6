"""What a client may say, and the errors that it can be answered with.

`parse` is the only door from a decoded frame into the server, so it checks each field's exact type.
It never quotes a rejected value: one can be a secret, or nested too deeply to print.
"""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.text import check_name, printable
from bkstealth.protocol.wire import HOTBAR_SLOTS, KEYS, VERSION

Message = dict[str, Any]

ErrorCode = Literal[
    "malformed",
    "bad_message",
    "unknown_type",
    "hello_required",
    "hello_timeout",
    "wrong_version",
    "bad_name",
    "bad_password",
    "bad_operator_token",
    "forbidden",
    "name_taken",
    "server_full",
    "rate_limited",
    "too_slow",
    "timed_out",
    "replaced",
    "kicked",
    "shutdown",
    "internal",
]

CLOSE_GOING_AWAY = 1001
CLOSE_REFUSED = 1008
CLOSE_INTERNAL = 1011
CLOSE_TRY_AGAIN = 1013

_CLOSE_CODES: dict[ErrorCode, int] = {
    "shutdown": CLOSE_GOING_AWAY,
    "internal": CLOSE_INTERNAL,
    "server_full": CLOSE_TRY_AGAIN,
    "hello_timeout": CLOSE_TRY_AGAIN,
    "too_slow": CLOSE_TRY_AGAIN,
    "timed_out": CLOSE_TRY_AGAIN,
}

# Far past any turning that a client could add up, and still exact to a thousandth of a degree.
_MAX_YAW_DEGREES = 1e9
_MAX_INTEGER = 2**63 - 1
_QUOTED_CHARS = 32

_Field = TypeVar("_Field")


class WireError(Exception):
    """Something that a client is told as an `error` message."""

    def __init__(self, code: ErrorCode, text: str) -> None:
        super().__init__(text)
        self.code: ErrorCode = code
        self.text = text

    @property
    def close_code(self) -> int:
        """The websocket close code, should this error end the connection."""
        return _CLOSE_CODES.get(self.code, CLOSE_REFUSED)

    def message(self) -> Message:
        return {"type": "error", "code": self.code, "message": self.text}


@attrs.frozen
class Hello:
    """A request to join, or with `token` to resume."""

    name: str
    password: str | None = attrs.field(default=None, repr=False)
    operator_token: str | None = attrs.field(default=None, repr=False)
    token: str | None = attrs.field(default=None, repr=False)
    team: str | None = None
    spectate: bool = False

    def message(self) -> Message:
        given = {key: value for key, value in attrs.asdict(self).items() if value}
        return {"type": "hello", "version": VERSION, **given, "name": self.name}


@attrs.frozen
class CommandRequest:
    id: int
    text: str


@attrs.frozen
class TerrainRequest:
    """Send me the map."""


@attrs.frozen
class Resync:
    """Send me everything whole in the next tick."""


@attrs.frozen
class Ack:
    """I have acted on this tick. A lockstep server waits for it; others ignore it."""

    tick: int


ClientMessage = Hello | Input | CommandRequest | TerrainRequest | Resync | Ack


def input_message(controls: Input) -> Message:
    """The `input` message that carries these controls."""
    message: Message = {"type": "input"}
    for key in ("hold", "yaw", "pitch", "slot", "attack", "interact", "shout"):
        value = getattr(controls, key)
        if value is not None and value is not False:
            message[key] = value
    return message


def parse(data: Any) -> ClientMessage:
    """Check a decoded frame, or raise WireError. A null field counts as absent."""
    kind = data.get("type") if type(data) is dict else None
    if kind == "input":
        return _input(data)
    if type(kind) is not str:
        raise WireError("bad_message", "A message is a map with a string `type`.")
    if kind not in _PARSERS:
        known = ", ".join(["input", *_PARSERS])
        raise WireError("unknown_type", f"No message has the type {_quote(kind)}. Use: {known}.")
    return _PARSERS[kind](data)


def _input(data: Message) -> Input:
    # This runs for every input of every client: one pass, and no calls on the common paths.
    controls = Input()
    for key, value in data.items():
        if key == "type":
            continue
        kind = type(value)
        if key == "yaw":
            # NaN fails every comparison, so the range check refuses it too.
            if (kind is float or kind is int) and -_MAX_YAW_DEGREES <= value <= _MAX_YAW_DEGREES:
                controls.yaw = float(value)
            elif value is not None:
                raise _wrong(key, "a finite number of degrees")
        elif key == "pitch":
            if (kind is float or kind is int) and -90 <= value <= 90:
                controls.pitch = float(value)
            elif value is not None:
                raise _wrong(key, "a number from -90 to 90")
        elif key == "hold":
            if kind is list and all(held in KEYS for held in value):
                controls.hold = tuple([held for held in KEYS if held in value])
            elif value is not None:
                raise _wrong(key, f"a list of {', '.join(KEYS)}")
        elif key == "slot":
            if kind is int and 0 <= value < HOTBAR_SLOTS:
                controls.slot = value
            elif value is not None:
                raise _wrong(key, f"an integer from 0 to {HOTBAR_SLOTS - 1}")
        elif key == "attack" or key == "interact" or key == "shout":
            if kind is bool:
                setattr(controls, key, value)
            elif value is not None:
                raise _wrong(key, "true or false")
        else:
            raise _unknown_field("input", key)
    return controls


def _hello(data: Message) -> Hello:
    # The version comes first, since another version may have other fields.
    if type(data.get("version")) is not int or data["version"] != VERSION:
        raise WireError("wrong_version", f"This server speaks protocol version {VERSION}.")
    _only(data, "version", *attrs.fields_dict(Hello))
    team = _optional(data, "team", str)
    return Hello(
        name=_name("name", _required(data, "name", str)),
        password=_optional(data, "password", str),
        operator_token=_optional(data, "operator_token", str),
        token=_optional(data, "token", str),
        team=_name("team", team) if team else None,
        spectate=bool(_optional(data, "spectate", bool)),
    )


def _command(data: Message) -> CommandRequest:
    _only(data, "id", "text")
    return CommandRequest(_integer(data, "id"), _required(data, "text", str))


def _terrain(data: Message) -> TerrainRequest:
    _only(data)
    return TerrainRequest()


def _resync(data: Message) -> Resync:
    _only(data)
    return Resync()


def _ack(data: Message) -> Ack:
    _only(data, "tick")
    return Ack(_integer(data, "tick"))


_PARSERS: dict[str, Callable[[Message], ClientMessage]] = {
    "hello": _hello,
    "command": _command,
    "terrain": _terrain,
    "resync": _resync,
    "ack": _ack,
}
_TYPE_WORDS: dict[type, str] = {str: "a string", int: "an integer", bool: "true or false"}


def _only(data: Message, *fields: str) -> None:
    for key in data:
        if key != "type" and key not in fields:
            raise _unknown_field(data["type"], key)


def _optional(data: Message, key: str, kind: type[_Field]) -> _Field | None:
    return None if data.get(key) is None else _required(data, key, kind)


def _required(data: Message, key: str, kind: type[_Field]) -> _Field:
    value = data.get(key)
    if type(value) is not kind:
        raise _wrong(key, _TYPE_WORDS[kind])
    return value


def _integer(data: Message, key: str) -> int:
    value = _required(data, key, int)
    if abs(value) > _MAX_INTEGER:
        raise _wrong(key, "an integer that fits in 64 bits")
    return value


def _name(key: str, name: str) -> str:
    try:
        return check_name(name)
    except InputError as error:
        raise WireError("bad_name", f"`{key}` is not allowed. {error}") from None


def _wrong(key: str, wanted: str) -> WireError:
    return WireError("bad_message", f"`{key}` must be {wanted}.")


def _unknown_field(kind: str, key: str | bytes) -> WireError:
    return WireError("bad_message", f"`{kind}` has no field {_quote(key)}.")


def _quote(word: str | bytes) -> str:
    return printable(repr(word[:_QUOTED_CHARS]))
