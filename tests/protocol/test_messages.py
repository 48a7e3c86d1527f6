import contextlib
import json
import math

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode

from bkstealth.protocol.codec import decode, encode, msgpack_to_json
from bkstealth.protocol.framing import BINARY_FRAME, header, payload_span
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.messages import Hello, WireError, input_message, parse
from bkstealth.protocol.wire import KEYS

ANY_VALUE = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.sampled_from(KEYS)
    | st.text(max_size=20)
    | st.binary(max_size=4)
    | st.builds(msgpack.ExtType, st.integers(0, 5), st.binary(max_size=4)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
FIELDS = {
    "input": ["hold", "yaw", "pitch", "slot", "attack", "interact", "shout"],
    "hello": ["name", "password", "token", "operator_token", "team", "spectate"],
    "command": ["id", "text"],
    "ack": ["tick"],
}


def code_of(payload, text=False):
    with pytest.raises(WireError) as caught:
        parse(decode(payload, text))
    return caught.value.code


@pytest.mark.parametrize("text", [False, True])
def test_messages_survive_both_encodings(text):
    controls = Input(("forward", "sneak"), 0.0, -12.5, 0, True, True, True)
    hello = Hello("alice", "pass", "op", "resume", "red", True)
    assert parse(decode(encode(input_message(controls), text), text)) == controls
    assert parse(decode(encode(input_message(Input(hold=())), text), text)) == Input(hold=())
    assert parse(decode(encode(hello.message(), text), text)) == hello


def test_integers_are_angles_and_nulls_are_absent():
    assert parse({"type": "input", "yaw": 90, "pitch": None, "attack": None}) == Input(yaw=90.0)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("yaw", math.nan),
        ("yaw", math.inf),
        ("yaw", 2**64 - 1),
        ("yaw", True),
        ("yaw", "90"),
        ("pitch", 90.5),
        ("pitch", math.nan),
        ("hold", "forward"),
        ("hold", ["fly"]),
        ("hold", [["forward"]]),
        ("slot", 9),
        ("slot", 1.0),
        ("attack", 1),
        ("x", 100.0),
    ],
)
def test_a_bad_control_is_refused_by_name(field, value):
    with pytest.raises(WireError, match=field) as caught:
        parse({"type": "input", field: value})
    assert caught.value.code == "bad_message"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ([], "bad_message"),
        ({"type": ["input"]}, "bad_message"),
        ({"type": "teleport"}, "unknown_type"),
        ({"type": "hello", "version": 2, "name": "a", "future": 1}, "wrong_version"),
        ({"type": "hello", "version": True, "name": "a"}, "wrong_version"),
        ({"type": "hello", "version": 1}, "bad_message"),
        ({"type": "hello", "version": 1, "name": "a\x1b[2J"}, "bad_name"),
        ({"type": "hello", "version": 1, "name": "a\n"}, "bad_name"),
        ({"type": "command", "id": 2**64 - 1, "text": ""}, "bad_message"),
        ({"type": "command", "id": 1, "text": b"/help"}, "bad_message"),
    ],
)
def test_each_mistake_has_its_code(message, code):
    assert code_of(msgpack.packb(message)) == code


@pytest.mark.parametrize(
    ("payload", "text"),
    [
        (b"", False),
        (b"\xc1", False),
        (b"\x81\xa4type", False),
        (b"\x80\x80", False),
        (b"\x81\x01\x01", False),
        (b"\x81\x90\x01", False),
        (b"\x91" * 4000 + b"\x00", False),
        (b"\xdd\xff\xff\xff\xff", False),
        (b"{", True),
        (b'{"type": "input", "yaw": NaN}', True),
        (b'{"type": "input", "yaw": 1e999}', True),
        (b'{"type": "command", "id": 1, "text": "\\ud800"}', True),
        (b'"\xff"', True),
        (b"[" * 2000 + b"]" * 2000, True),
    ],
)
def test_malformed_frames_are_refused(payload, text):
    assert code_of(payload, text) == "malformed"


def test_a_hello_does_not_print_its_secrets():
    assert "hush" not in repr(Hello("alice", "hush", "hush", "hush"))


def test_a_frame_means_the_same_in_json():
    frame = {"type": "tick", "tick": 3, "me": {"x": 0.1}, "events": [{"text": "é"}]}
    assert json.loads(msgpack_to_json(msgpack.packb(frame))) == frame


@given(st.binary(max_size=64), st.booleans())
def test_any_bytes_decode_or_are_refused(payload, text):
    with contextlib.suppress(WireError):
        assert parse(decode(payload, text)) is not None


@given(st.data(), st.sampled_from(sorted(FIELDS)))
def test_whatever_is_accepted_is_safe_to_use(data, kind):
    fields = data.draw(st.dictionaries(st.sampled_from(FIELDS[kind]), ANY_VALUE, max_size=2))
    start = {"version": 1, "name": "a"} if kind == "hello" else {}
    try:
        message = parse(decode(msgpack.packb({"type": kind, **start, **fields})))
    except WireError as error:
        assert json.loads(encode(error.message(), text=True))["code"] == error.code
        return
    if isinstance(message, Input):
        assert math.isfinite(message.yaw or 0) and abs(message.pitch or 0) <= 90
        assert set(message.hold or ()) <= set(KEYS) and (message.slot or 0) in range(9)


@pytest.mark.parametrize("size", [0, 125, 126, 65_535, 65_536])
def test_frame_headers_agree_with_the_websockets_library(size):
    frame = Frame(Opcode.BINARY, bytes(size))
    assert header(BINARY_FRAME, size) + bytes(size) == frame.serialize(mask=False)
    for mask in (False, True):
        whole = b"??" + frame.serialize(mask=mask)
        begin = len(whole) - size
        assert payload_span(whole, 2) == payload_span(whole[:begin], 2) == (begin, len(whole))
        assert all(payload_span(whole[:cut], 2) is None for cut in range(2, begin))
