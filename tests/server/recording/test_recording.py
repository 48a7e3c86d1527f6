import logging
import struct
import threading
import zlib
from pathlib import Path

import msgpack
import pytest

from bkstealth.clients.picture import Picture
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.inputs import Input
from bkstealth.server.recording import reader, writer
from bkstealth.server.recording.blocks import Kind, opening, pack_block
from bkstealth.server.recording.reader import Recording
from bkstealth.server.recording.verify import first_difference
from bkstealth.server.world.actions import Steer
from support.recordings import Session, record_brawl, snapshot
from support.worlds import player

TICKS = 450


@pytest.fixture(scope="module")
def brawl(tmp_path_factory):
    path = tmp_path_factory.mktemp("brawl") / "brawl.rec"
    return path, record_brawl(path, TICKS)


def watch(path, name, start=0):
    """What a viewer who starts at `start` knows in each tick, and their last picture."""
    picture, seen = Picture(), {}
    for message in Recording(path).messages(name, start):
        picture.apply(message)
        if message["type"] == "tick":
            seen[picture.tick] = snapshot(picture)
    return seen, picture


def test_a_session_with_joins_leaves_reloads_and_a_frozen_clock_verifies(brawl):
    recording = Recording(brawl[0])
    assert (recording.first_tick, recording.last_tick) == (1, TICKS)
    assert recording.names == ["alice", "bob", "carol"]
    assert first_difference(recording) is None


@pytest.mark.parametrize("start", [0, 250, TICKS])
@pytest.mark.parametrize("name", ["alice", "bob", "carol"])
def test_a_players_view_is_what_they_were_really_sent(brawl, name, start):
    path, session = brawl
    replayed, _ = watch(path, name, start)
    first = min(replayed)
    assert first == {0: 1, 250: 200, TICKS: 400}[start]
    for tick in range(first, TICKS + 1):
        real = session.pictures[name].get(tick)
        if real is None:
            assert not replayed[tick]["entities"]
            continue
        ignored = {"place": None} | ({"events": None} if tick == first else {})
        assert replayed[tick] | ignored == real | ignored, tick
        if real["me"]["alive"]:
            assert replayed[tick]["place"] == pytest.approx(real["place"], abs=1 / 64)


def test_the_brawl_has_hiding_in_it(brawl):
    seen = [e for state in brawl[1].pictures["alice"].values() for e in state["entities"].values()]
    assert {e["name"] for e in seen} >= {"bob", "carol", "z"}
    assert any(e["opacity"] < 1 and e["gear"] is None for e in seen)


def test_the_truth_is_what_a_spectator_saw(brawl):
    path, session = brawl
    replayed, _ = watch(path, None, 300)
    for tick, state in replayed.items():
        by_uid = [
            {e["uid"]: e | {"id": 0} for e in one["entities"].values()}
            for one in (state, session.pictures[None][tick])
        ]
        assert by_uid[0] == by_uid[1]


@pytest.mark.parametrize("name", [None, "alice"])
def test_seeking_keeps_earlier_edits_doors_and_the_score(brawl, name):
    seen, picture = watch(brawl[0], name, TICKS)
    assert picture.terrain.block_at(1, 1, 1) == "torch"
    assert "open=true" in picture.terrain.block_at(6, 1, 4)
    assert any(event["type"] == "score" for event in seen[400]["events"])


def test_seeking_reads_only_from_the_last_keyframe(brawl, monkeypatch):
    recording, read = Recording(brawl[0]), []
    payload = reader._payload
    monkeypatch.setattr(
        reader, "_payload", lambda f, block: read.append(block) or payload(f, block)
    )
    next(recording.entries(420))
    assert [(block.kind, block.tick) for block in read] == [(b"K", 400)]


def tampered(path, at_tick, change):
    session = Session(path, player("a", 8.5, 4.5))
    for tick in range(1, 51):
        if tick == at_tick:
            change(session.game["a"].body)
        session.advance([Steer("a", Input(yaw=tick))])
    session.recorder.close()
    return first_difference(Recording(path))


def test_the_first_tick_that_differs_is_named(tmp_path):
    difference = tampered(tmp_path / "r", 27, lambda body: setattr(body, "health", 3.0))
    assert difference.tick == 27
    assert "health" in difference.text


@pytest.mark.parametrize(("at_tick", "found", "agreed"), [(27, 40, 20), (45, 50, 40)])
def test_a_difference_too_small_to_see_is_caught_by_a_hash(tmp_path, at_tick, found, agreed):
    difference = tampered(tmp_path / "r", at_tick, lambda body: setattr(body, "x", 8.500001))
    assert difference.tick == found
    assert f"tick {agreed}" in difference.text


def test_a_file_cut_anywhere_plays_what_it_has_or_says_why_not(brawl, tmp_path):
    whole, cut, lengths = brawl[0].read_bytes(), tmp_path / "cut.rec", set()
    for size in [*range(0, len(whole), 997), len(whole) - 1]:
        cut.write_bytes(whole[:size])
        try:
            recording = Recording(cut)
        except InputError as error:
            assert "not a bkstealth recording" in str(error) or "first tick" in str(error)
            continue
        assert (recording.final_hash, recording.damage) == (None, None)
        assert max(watch(cut, "bob", recording.last_tick)[0]) == recording.last_tick
        lengths.add(recording.last_tick)
    assert len(lengths) >= 3
    assert first_difference(recording) is None


def test_any_damaged_byte_is_noticed(brawl, tmp_path):
    whole, bad = brawl[0].read_bytes(), tmp_path / "bad.rec"
    for at in [*range(0, 60), *range(60, len(whole), 499), len(whole) - 1]:
        bad.write_bytes(whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :])
        with pytest.raises(InputError, match=r"bad\.rec: .*(damaged|not a bkstealth|newer)"):
            first_difference(Recording(bad))


@pytest.mark.parametrize("header", [b"", b"\xc1", msgpack.packb(7), msgpack.packb({"a": 1})])
def test_good_checksums_over_nonsense_get_a_message(tmp_path, header):
    blocks = [pack_block(Kind.HEADER, 0, zlib.compress(header)), pack_block(Kind.KEYFRAME, 1, b"x")]
    (tmp_path / "r").write_bytes(opening() + b"".join(blocks))
    with pytest.raises(InputError, match="damaged"):
        first_difference(Recording(tmp_path / "r"))


def test_a_block_that_inflates_hugely_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_RECORDING_SEGMENT_BYTES", 2**21)
    bomb = zlib.compress(msgpack.packb(bytes(2**23)))
    (tmp_path / "r").write_bytes(opening() + pack_block(Kind.HEADER, 0, bomb))
    with pytest.raises(InputError, match="damaged"):
        Recording(tmp_path / "r")


def test_the_format_is_as_documented(tmp_path):
    session = Session(tmp_path / "r", player("a", 8.5, 4.5), seed=5, allies={"a": ("b",)})
    session.watch("a")
    session.advance([Steer("a", Input(hold=("sneak",), yaw=0.0, attack=True))])
    session.advance()
    session.recorder.close()

    data = (tmp_path / "r").read_bytes()
    assert data[:22] == b"bkstealth recording\n\x01\x00"
    blocks, data = [], data[22:]
    while data:
        kind, tick, size, payload_crc, head_crc = struct.unpack_from("<cIIII", data)
        payload = data[17 : 17 + size]
        assert (payload_crc, head_crc) == (zlib.crc32(payload), zlib.crc32(data[:13]))
        blocks.append((kind, tick, payload))
        data = data[17 + size :]
    assert [block[:2] for block in blocks] == [
        (b"H", 0),
        (b"N", 1),
        (b"K", 1),
        (b"M", 2),
        (b"E", 2),
    ]
    header = msgpack.unpackb(zlib.decompress(blocks[0][2]))
    assert set(header) == {"release", "rules_version", "setup", "welcome"}
    assert "token" not in header["welcome"]
    setup = header["setup"]
    assert (setup["seed"], setup["allies"]) == (5, {"a": ["b"]})
    assert setup["config"]["tier4"]["crit_damage"] == 1.5
    assert blocks[1][2] == b"\x91\xa1a"
    inflate = zlib.decompressobj()
    first, second = (msgpack.unpackb(inflate.decompress(block[2])) for block in blocks[2:4])
    tick, actions, truth, known, state_hash = first
    assert actions == [["steer", "a", {"hold": ["sneak"], "yaw": 0.0, "attack": True}]]
    assert (tick, state_hash, msgpack.unpackb(truth)["reset"]) == (1, None, True)
    assert set(known["a"]) >= {"reset", "me", "status", "hud", "sees"}
    assert second[:2] == [2, []]


def test_a_recording_in_the_first_format_still_plays():
    path = Path(__file__).with_name("format1.rec")
    recording = Recording(path)
    assert (recording.names, recording.last_tick) == (["alice", "bob", "carol"], 210)
    seen, picture = watch(path, None)
    start = {e["name"]: (e["x"], e["z"]) for e in seen[1]["entities"].values()}
    assert start == {"alice": (4.5, 4.5), "bob": (9.5, 4.5), "z": (3.5, 9.5)}
    assert (picture.welcome.title, picture.terrain.block_at(1, 1, 1)) == ("A brawl", "torch")
    assert watch(path, "bob")[0][1]["hud"].meter == 70
    # Hiders sneak at random in this game, and later changes come as `pose` rows.
    assert not any(e["crouching"] for e in seen[1]["entities"].values())
    assert any(e["crouching"] for tick in range(11, 199) for e in seen[tick]["entities"].values())


def test_a_recording_made_before_a_config_key_existed_still_verifies(brawl):
    recording = Recording(brawl[0])
    del recording.header["setup"]["config"]["spells"], recording.header["setup"]["daylight_cycle"]
    assert first_difference(recording) is None


def test_the_file_grows_with_the_players_and_not_with_their_square(tmp_path):
    def size(count):
        crowd = [player(f"p{n}", 10.5 + n % 8, 10.5 + n // 8, yaw=n * 37) for n in range(count)]
        session = Session(tmp_path / f"{count}", *crowd, light=15)
        session.game.clients.clear()
        for one in crowd:
            session.game.views.open(one.name)
        session.advance([Steer(one.name, Input(hold=("forward",))) for one in crowd])
        for tick in range(80):
            session.advance([Steer(o.name, Input(yaw=o.yaw + tick * 20.5)) for o in crowd])
        session.recorder.close()
        entries = Recording(tmp_path / f"{count}").entries()
        return sum(len(msgpack.packb(entry)) for entry, is_keyframe in entries if not is_keyframe)

    assert size(64) < 6 * size(16)


def test_an_older_recording_is_kept_and_another_kind_of_file_is_never_touched(tmp_path):
    for ticks in (1, 2):
        record_brawl(tmp_path / "day.rec", ticks)
    assert [Recording(tmp_path / name).last_tick for name in ("day.1.rec", "day.rec")] == [1, 2]
    (tmp_path / "bot.py").write_text("mine")
    with pytest.raises(InputError, match="not a recording"):
        record_brawl(tmp_path / "bot.py", 1)
    assert (tmp_path / "bot.py").read_text() == "mine"


def test_a_stalled_disk_never_holds_up_a_tick_and_costs_bounded_memory(
    tmp_path, monkeypatch, caplog
):
    disk_is_back = threading.Event()
    drain = writer.Writer._drain
    monkeypatch.setattr(writer.Writer, "_drain", lambda self: disk_is_back.wait() and drain(self))
    monkeypatch.setattr(writer, "MAX_RECORDING_BACKLOG_BYTES", 1000)
    session = Session(tmp_path / "r", player("a", 8.5, 4.5))
    with caplog.at_level(logging.ERROR):
        for _ in range(200):
            session.advance()
    assert "cannot keep up" in caplog.text
    disk_is_back.set()
    with pytest.raises(InputError, match="stopped early"):
        session.recorder.close()
    assert 0 < Recording(tmp_path / "r").last_tick < 200
