"""The clock's schedule, the server's own commands, and replies that wait for the disk."""

import logging
from concurrent.futures import Future
from itertools import pairwise

import attrs
import pytest

from bkstealth.protocol import limits
from bkstealth.protocol.errors import InputError
from bkstealth.server.net.access import Access
from bkstealth.server.net.pace import Pace
from support.wire import FakeClient, join, make_host, run
from support.worlds import Game, floor, player


def with_operator(*actors, **options):
    host = make_host(*actors, access=Access(operator_token="op"), **options)
    return host, join(host, "boss", operator_token="op")


def ask(host, client, text):
    client.command(text)
    host.poll()
    return client.got("reply")[-1]


def tick_times(pace, work_seconds, count):
    """When each tick starts, if the nth takes `work_seconds(n)` and every wake is 1 ms late."""
    now, times = 0.0, []
    for number in range(count):
        now += max(0.0, pace.wait_seconds(now)) + 0.001
        pace.count_tick(now)
        times.append(now)
        now += work_seconds(number)
    return times


def test_the_schedule_does_not_drift():
    times = tick_times(Pace(), lambda _: 0.02, 2001)
    assert times[-1] - times[0] == pytest.approx(100, abs=0.002)


def test_a_short_stall_is_caught_up_and_a_long_one_only_in_part():
    short = tick_times(Pace(), lambda number: 0.3 * (number == 5), 101)
    assert short[-1] - short[0] == pytest.approx(5, abs=0.002)
    pace = Pace()
    long = tick_times(pace, lambda number: 60.0 * (number == 5), 101)
    hurried = [later for earlier, later in pairwise(long) if later - earlier < 0.01]
    assert len(hurried) == limits.MAX_CATCH_UP_TICKS
    assert pace.skipped_ticks == pytest.approx(1200 - limits.MAX_CATCH_UP_TICKS, abs=1)


@pytest.mark.parametrize(("time", "ticks"), [("", 1), ("3", 3), ("4t", 4), ("0.5s", 10)])
def test_stepping_runs_exactly_that_many_ticks(time, ticks):
    host, boss = with_operator()
    assert not ask(host, boss, "/tick step")["ok"]
    assert ask(host, boss, "/TICK Freeze")["ok"] and not host.pace.running
    assert ask(host, boss, f"/tick step {time}")["ok"]
    for _ in range(ticks):
        assert host.pace.running
        host.pace.count_tick(0.0)
    assert not host.pace.running


def test_a_sprint_does_not_wait_and_ends_as_it_began():
    host, boss = with_operator(pace=Pace(frozen=True))
    ask(host, boss, "/tick sprint 100")
    assert tick_times(host.pace, lambda _: 0.0, 100)[-1] == pytest.approx(0.1)
    assert not host.pace.running


def test_the_rate_sets_the_schedule():
    host, boss = with_operator()
    assert ask(host, boss, "/tick rate 2.5")["data"]["rate"] == 2.5
    assert tick_times(host.pace, lambda _: 0.0, 6)[-1] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    "text",
    ["/tick", "/tick rate 0", "/tick rate nan", "/tick rate 1e99", "/tick sprint -1", "/stop now"],
)
def test_a_bad_control_changes_nothing(text):
    host, boss = with_operator()
    assert not ask(host, boss, text)["ok"]
    assert host.pace == Pace() and not host.stop_requested


@pytest.mark.parametrize("text", ["/tick freeze", "/reload", "/stop", "/kick boss"])
def test_controls_need_an_operator(text):
    host, boss = with_operator()
    alice = join(host, "alice").command(text)
    host.tick()
    assert "operator" in alice.got("reply")[0]["text"] and not alice.got("reply")[0]["ok"]
    assert host.pace.running and not host.stop_requested and boss.close_code is None


def test_a_kick_gives_its_reason():
    host, boss = with_operator()
    alice = join(host, "alice")
    assert ask(host, boss, "/kick ALICE No Camping")["ok"]
    assert alice.errors == ["kicked"] and "No Camping" in alice.close_reason
    assert host.counts.errors == {"kicked": 1}


def test_an_operators_commands_keep_their_order():
    host, boss = with_operator()
    boss.command("/time query", 1).command("/tick freeze", 2).command("/time query", 3)
    run(host, 2)
    assert [reply["id"] for reply in boss.got("reply")] == [1, 2, 3]


def test_a_held_clock_still_answers_joins_and_commands_but_keeps_inputs():
    host, boss = with_operator(player("boss", 8.5, 8.5), pace=Pace(frozen=True))
    boss.say("input", hold=["sneak"])
    assert not host.wants_intervention
    alice = FakeClient(host).hello("alice")
    assert host.wants_intervention
    host.intervene()
    boss.command("/tp alice 8.5 1 12.5")
    host.intervene()
    assert (alice.me.z, alice.tick, host.world.tick) == (12.5, 1, 1)
    told = len(alice.messages)
    boss.command("/time query")
    host.intervene()
    assert len(alice.messages) == told and not boss.me.crouching
    host.tick()
    assert boss.me.crouching


def test_lockstep_waits_for_everyone_who_is_connected():
    host = make_host(pace=Pace(lockstep=True))
    assert host.awaits_clients
    alice, bob = join(host, "alice"), join(host, "bob")
    alice.say("ack", tick=alice.tick)
    bob.say("ack", tick=bob.tick - 1).command("/list")
    assert host.awaits_clients and not host.wants_intervention
    bob.say("ack", tick=bob.tick)
    assert not host.awaits_clients
    host.tick()
    alice.say("ack", tick=alice.tick)
    bob.session.lost()
    assert not host.awaits_clients


def test_a_reload_takes_effect_when_read_and_a_bad_one_keeps_the_config():
    reads = []
    host, boss = with_operator(read_config=lambda: reads.append(Future()) or reads[-1])
    old = host.world.config
    boss.command("/reload")
    run(host, 3)
    assert not boss.got("reply") and boss.tick == 4
    reads[-1].set_exception(InputError("rules.toml: meter.max: must be a number."))
    host.tick()
    assert not boss.got("reply")[-1]["ok"] and "meter.max" in boss.got("reply")[-1]["text"]
    assert host.world.config == old

    boss.command("/reload", 2).command("/reload", 3)
    host.tick()
    reads[-1].set_result(attrs.evolve(old, friendly_fire=False))
    host.tick()
    assert [(reply["id"], reply["ok"]) for reply in boss.got("reply")[1:]] == [(2, True), (3, True)]
    assert not host.world.config.friendly_fire


class SlowDisk:
    def __init__(self):
        self.writes = {}

    def remember(self, name):
        pass

    def save(self, name, allies):
        return self.writes.setdefault((name, *allies), Future())


@pytest.mark.parametrize("fails", [False, True])
def test_an_add_is_acknowledged_only_once_it_is_on_disk(fails):
    disk = SlowDisk()
    host = make_host(store=disk)
    alice, bob = join(host, "alice"), join(host, "bob")
    alice.command("/bkstealth add bob", 1)
    host.tick()
    alice.command("/bkstealth add bob", 2)
    bob.command("/bkstealth list")
    run(host, 5)
    assert not alice.got("reply") and bob.got("reply") and alice.tick == host.world.tick
    if fails:
        disk.writes["alice", "bob"].set_exception(InputError("The disk is full."))
    else:
        disk.writes["alice", "bob"].set_result(None)
    host.poll()
    first, second = alice.got("reply")
    assert [(r["id"], r["ok"]) for r in (first, second)] == [(1, not fails), (2, not fails)]
    assert ("full" in first["text"]) == fails


def test_a_failed_write_fails_no_other_command():
    disk = SlowDisk()
    host = make_host(store=disk)
    alice, _ = join(host, "alice"), join(host, "bob")
    alice.command("/bkstealth add bob").command("/bkstealth list").command("hello")
    host.tick()
    disk.writes["alice", "bob"].set_exception(InputError("The disk is full."))
    host.poll()
    assert [reply["ok"] for reply in alice.got("reply")] == [False, True, True]


def test_dear_commands_take_turns_and_keep_no_player_waiting():
    host, boss = with_operator(game=Game(terrain=floor((256, 64, 256))))
    alice = join(host, "alice")
    for x in range(3):
        boss.command(f"/fill {x} 60 0 {x} 60 9 stone", x)
    alice.command("/list")
    answered = []
    for _ in range(3):
        host.tick()
        answered.append((len(boss.got("reply")), len(alice.got("reply"))))
    assert answered == [(1, 1), (2, 1), (3, 1)]


def test_chat_and_operators_commands_are_logged_one_line_each(caplog):
    host, boss = with_operator()
    alice = join(host, "alice")
    caplog.set_level(logging.INFO)
    caplog.clear()
    boss.command("/time set\nnoon")
    alice.command("hi\nthere").command("/bkstealth add boss")
    host.tick()
    assert caplog.messages == ["boss ran /time set\ufffdnoon", "<alice> hi\ufffdthere"]
