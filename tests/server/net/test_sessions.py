"""What one client may send, and what it gets for it."""

import pytest

from bkstealth.protocol import limits
from bkstealth.server.net.access import Access
from support.wire import FakeClient, join, make_host, run
from support.worlds import Game, dummy, floor, player


@pytest.mark.parametrize("text", [False, True])
def test_a_welcome_is_followed_by_every_tick(text):
    host = make_host()
    run(host, 3)
    alice = join(host, "alice", text)
    run(host, 2)
    assert [(m["type"], m["tick"]) for m in alice.messages] == [
        ("welcome", 3),
        ("tick", 4),
        ("tick", 5),
        ("tick", 6),
    ]
    assert alice.messages[1]["reset"]


def test_a_reply_comes_before_its_tick_and_only_to_the_asker():
    host = make_host()
    alice, bob = join(host, "alice"), join(host, "bob")
    alice.command("/bkstealth add BOB", id=7).command("/bkstealth list", id=8)
    host.tick()
    assert [m["type"] for m in alice.messages[-3:]] == ["reply", "reply", "tick"]
    assert [(m["id"], m["ok"]) for m in alice.got("reply")] == [(7, True), (8, True)]
    assert alice.got("reply")[1]["data"] == ["bob"]
    assert not bob.got("reply")


def test_messages_sent_right_behind_the_hello_are_kept():
    host = make_host(player("alice", 8.5, 8.5))
    alice = FakeClient(host).hello("alice").say("input", hold=["sneak"]).command("/list")
    run(host, 2)
    assert alice.me.crouching and alice.got("reply")[0]["data"] == ["alice"]


def test_inputs_in_one_tick_merge():
    host = make_host(player("alice", 8.5, 8.5), dummy("z", 8.5, 10.5))
    alice = join(host, "alice")
    alice.say("input", attack=True, yaw=170).say("input", hold=["sneak"]).say("input", yaw=0)
    host.tick()
    assert alice.me.crouching
    assert [event["result"] for event in alice.events if event["type"] == "strike"] == ["hit"]


def test_flooding_makes_nobody_faster_or_stronger():
    def outcome(copies):
        host = make_host(player("alice", 8.5, 8.5), dummy("z", 8.5, 11.0))
        alice = join(host, "alice")
        for _ in range(15):
            for _ in range(copies):
                alice.say("input", hold=["forward", "sneak"], attack=True)
            run(host, 1)
        assert alice.close_code is None
        return alice.me.z, host.world.find("z").body.health

    assert outcome(50) == outcome(1)
    assert outcome(1)[1] < 20


@pytest.mark.parametrize(
    ("payload", "code"),
    [(b"\xc1", "malformed"), (b"\x81\xa4type\xa5input", "hello_required")],
)
def test_a_mistake_before_the_hello_closes(payload, code):
    client = FakeClient(make_host())
    client.session.receive(payload)
    assert (client.errors, client.close_code) == ([code], 1008)


def test_a_mistake_in_play_costs_only_that_message():
    host = make_host()
    alice = join(host, "alice")
    alice.say("input", hold=["sneak"], yaw=float("nan")).say("warp").hello("again")
    host.tick()
    assert alice.errors == ["bad_message", "unknown_type", "bad_message"]
    assert alice.close_code is None and not alice.me.crouching


def test_endless_mistakes_close():
    alice = join(make_host(), "alice")
    for _ in range(limits.MAX_BAD_MESSAGES + 10):
        alice.say("warp")
    assert len(alice.errors) == limits.MAX_BAD_MESSAGES + 1 and alice.close_code == 1008


def test_a_flood_closes_the_flooder_alone():
    host = make_host()
    alice, bob = join(host, "alice"), join(host, "bob")
    for _ in range(2 * limits.MESSAGE_BURST):
        alice.say("input", yaw=1)
    host.tick()
    assert (alice.errors, alice.close_code) == (["rate_limited"], 1008)
    assert bob.close_code is None and bob.tick == host.world.tick


def test_the_allowance_keeps_up_with_a_clock_that_runs_fast():
    host = make_host()
    alice = join(host, "alice")
    for _ in range(limits.MESSAGE_BURST):
        alice.say("input", yaw=1).say("ack", tick=alice.tick)
        host.tick()
    assert not alice.errors


@pytest.mark.parametrize("text", ["spam", "/say spam", " /SAY spam"])
def test_others_hear_only_a_burst_of_a_chat_flood(text):
    host = make_host()
    alice, bob = join(host, "alice"), join(host, "bob")
    for number in range(50):
        alice.command(text, id=number)
    host.tick()
    assert len([event for event in bob.events if event["type"] == "chat"]) == limits.CHAT_BURST
    assert sorted(reply["id"] for reply in alice.got("reply")) == list(range(50))
    assert set(alice.errors) == {"rate_limited"}


def test_a_crowds_chat_is_limited_by_how_many_must_be_told(monkeypatch):
    monkeypatch.setattr(limits, "CHAT_DELIVERY_BURST", 30)
    host = make_host()
    crowd = [join(host, f"p{number}") for number in range(10)]
    for client in crowd:
        client.command("hello")
    host.tick()
    assert [client.got("reply")[0]["ok"] for client in crowd] == [True] * 3 + [False] * 7


def test_an_overlong_command_is_answered():
    alice = join(make_host(), "alice").command("x" * (limits.MAX_COMMAND_CHARS + 1))
    assert alice.errors == ["bad_message"] and not alice.got("reply")[0]["ok"]


def test_a_crowd_of_commands_cannot_keep_an_operator_waiting():
    host = make_host(access=Access(operator_token="op"))
    crowd = [join(host, f"p{number}") for number in range(5)]
    operator = join(host, "boss", operator_token="op")
    for client in crowd:
        for _ in range(limits.COMMAND_BURST):
            client.command("/list")
    operator.command("/time query")
    host.tick()
    assert operator.got("reply")[0]["ok"]
    assert sum(len(client.got("reply")) for client in crowd) == limits.MAX_COMMANDS_PER_TICK
    run(host, 3)
    assert all(len(client.got("reply")) == limits.COMMAND_BURST for client in crowd)


@pytest.mark.parametrize("text", [False, True])
def test_a_slow_reader_skips_ticks_and_then_gets_a_whole_view(text):
    host = make_host(player("alice", 8.5, 8.5), player("bob", 8.5, 12.5))
    alice, bob = join(host, "alice", text), join(host, "bob")
    bob.say("input", hold=["forward"])
    alice.session.congested()
    host.tick()
    assert alice.tick == host.world.tick
    alice.backlog, stalled_at = limits.RESYNC_BACKLOG_BYTES + 1, alice.tick
    run(host, 10)
    alice.backlog = 10
    run(host, 10)
    assert alice.tick == stalled_at
    alice.session.drained()
    host.tick()
    assert alice.messages[-1]["reset"]
    (seen,) = alice.entities.values()
    assert seen.z == pytest.approx(bob.me.z, abs=1 / 64)


def test_replies_cannot_pile_up_for_a_client_that_never_reads():
    host = make_host()
    alice = join(host, "alice")
    alice.session.congested()
    alice.backlog = limits.MAX_BACKLOG_BYTES + 1
    alice.command("/help")
    host.tick()
    assert (alice.errors, alice.close_code) == (["too_slow"], 1013)


def test_the_map_is_shared_out_over_ticks_and_waits_for_a_full_link():
    terrain = floor((256, 64, 256), [("glass", (3, 1, 3), (9, 9, 9))])
    host = make_host(game=Game(terrain=terrain))
    alice, bob = join(host, "alice").say("terrain"), join(host, "bob", True).say("terrain")
    bob.session.congested()
    host.downloads.send_some()
    assert alice.got("terrain") and not alice.got("terrain")[-1]["last"]
    assert not bob.got("terrain")
    bob.session.drained()
    while host.downloads.active:
        host.downloads.send_some()
    assert alice.got("terrain") == bob.got("terrain")
    assert bob.terrain.digest() == terrain.digest()


def test_asking_for_the_map_again_and_again_is_limited():
    alice = join(make_host(), "alice")
    for _ in range(20):
        alice.say("terrain")
    assert alice.errors == ["rate_limited"] * 10
