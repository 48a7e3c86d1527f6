"""Who gets in, and what happens to a player who drops."""

import pytest

from bkstealth.protocol import limits
from bkstealth.server.net.access import Access
from bkstealth.server.net.pace import Pace
from support.wire import FakeClient, join, make_host, run
from support.worlds import dummy, player

GRACE = limits.RESUME_GRACE_TICKS
# Reserved for documentation; it only labels a session here.
REMOTE = "192.0.2.1"


def guarded(*actors, **options):
    return make_host(*actors, access=Access("sesame", "op"), **options)


def hiding(host, name, **fields):
    client = join(host, name, **fields).say("input", hold=["sneak"])
    run(host, 20)
    return client


@pytest.mark.parametrize(
    ("fields", "errors", "operator"),
    [
        ({}, ["bad_password"], None),
        ({"password": "Sésame"}, ["bad_password"], None),
        ({"token": "stale"}, ["bad_password"], None),
        ({"password": "sesame"}, [], False),
        ({"operator_token": "op"}, [], True),
        ({"password": "sesame", "operator_token": "no"}, ["bad_operator_token"], None),
        ({"password": "sesame", "spectate": True}, ["forbidden"], None),
    ],
)
def test_secrets_decide_entry_and_rights(fields, errors, operator):
    host = guarded()
    client = join(host, "alice", **fields)
    assert client.errors == errors
    assert [welcome["operator"] for welcome in client.got("welcome")] == [operator] * (not errors)
    assert len(host.world.players) == (not errors)


@pytest.mark.parametrize("token", ["", "None"])
def test_a_server_with_no_operator_token_has_no_operators(token):
    client = join(make_host(), "alice", operator_token=token)
    assert not any(welcome["operator"] for welcome in client.got("welcome"))


def test_guessing_is_slowed_for_that_address_alone():
    host = guarded()
    for address in (REMOTE, "127.0.0.1"):
        for _ in range(limits.FAILED_LOGIN_BURST):
            FakeClient(host, address=address).hello("eve", password="guess")
    assert join(host, "eve", address=REMOTE, password="sesame").errors == ["rate_limited"]
    assert not join(host, "alice", password="sesame").errors
    host.pass_time(2)
    assert not join(host, "eve", address=REMOTE, password="sesame").errors


@pytest.mark.parametrize("fields", [{}, {"token": "guess"}, {"operator_token": "op"}])
def test_nobody_takes_a_connected_name(fields):
    host = make_host(access=Access(operator_token="op"))
    alice = join(host, "alice")
    assert join(host, "ALICE", **fields).errors == ["name_taken"]
    assert alice.close_code is None


def test_of_two_hellos_in_one_tick_the_first_gets_the_name():
    host = make_host()
    first, second = FakeClient(host).hello("alice"), FakeClient(host).hello("Alice")
    host.tick()
    assert (first.errors, second.errors) == ([], ["name_taken"])


def test_a_token_opens_only_its_own_seat():
    host = make_host()
    eve, _ = join(host, "eve"), join(host, "alice")
    assert join(host, "alice", token=eve.token).errors == ["name_taken"]


def test_a_mobs_name_is_refused():
    assert join(make_host(dummy("Guard", 4.5, 4.5)), "guard").errors == ["name_taken"]


@pytest.mark.parametrize("old_socket_open", [False, True])
def test_resuming_gives_one_body_with_the_same_meter(old_socket_open):
    host = guarded()
    first = hiding(host, "alice", password="sesame")
    meter, body = first.hud.meter, host.world.players["alice"]
    if not old_socket_open:
        first.session.lost()
        run(host, 20)
    second = join(host, "alice", token=first.token)
    assert second.got("welcome")[0]["resumed"] and second.hud.meter >= meter > 0
    assert list(host.world.players.values()) == [body]
    assert first.errors == ["replaced"] * old_socket_open
    # The old socket's end, when it comes, is no longer the player's.
    first.session.lost()
    run(host, GRACE + 1)
    assert second.tick == host.world.tick and host.roster.connected == 1


def test_two_resumes_in_one_tick_leave_one_session():
    host = make_host()
    token = join(host, "alice").token
    both = [FakeClient(host).hello("alice", token=token) for _ in range(2)]
    host.tick()
    assert [client.errors for client in both] == [["replaced"], []]
    assert host.roster.connected == 1


@pytest.mark.parametrize("reason", ["quit", "dropped"])
def test_leaving_dodges_no_fight(reason):
    host = make_host(player("bob", 8.5, 8.5), access=Access(operator_token="op"))
    bob, alice = join(host, "bob", operator_token="op"), join(host, "alice")
    bob.command("/tp alice 8.5 1 10.5")
    run(host, 100)
    alice.say("input", hold=["forward", "use"]).session.lost(reason)
    run(host, GRACE - 1)
    bob.say("input", attack=True)
    host.tick()
    assert host.world.players["alice"].body.health < 20
    host.tick()
    assert list(host.world.players) == ["bob"] and not bob.entities


def test_a_dropped_name_is_kept_for_its_token():
    host = make_host()
    alice = hiding(host, "alice")
    alice.session.lost()
    run(host, GRACE - 5)
    assert join(host, "alice").errors == ["name_taken"]
    assert not join(host, "alice", token=alice.token).errors


def test_a_name_is_not_kept_for_a_client_that_was_sent_away():
    host = make_host()
    hiding(host, "alice").session.lost("bad_frame")
    assert not join(host, "alice").errors


def test_a_frozen_clock_does_not_keep_a_name_for_ever():
    host = make_host()
    hiding(host, "alice").session.lost()
    host.pass_time(GRACE / 20 + 1)
    assert not join(host, "alice").errors


def test_in_lockstep_a_killed_bot_can_restart_at_once():
    host = make_host(pace=Pace(lockstep=True))
    hiding(host, "alice").session.lost()
    assert not join(host, "alice").errors


def test_after_a_quit_the_name_is_free_but_not_the_rights_or_the_old_token():
    host = make_host(access=Access(operator_token="op"))
    first = hiding(host, "Alice", operator_token="op", spectate=True)
    assert first.status.spectator
    first.session.lost("quit")
    second = join(host, "alice")
    assert second.welcome.name == "Alice"
    assert not second.welcome.operator and not second.status.spectator
    assert join(host, "alice", token=first.token).errors == ["name_taken"]


def test_a_stale_token_joins_afresh_without_its_rights():
    host = make_host(access=Access(operator_token="op"))
    first = hiding(host, "alice", operator_token="op")
    first.session.lost()
    run(host, GRACE + 1)
    (welcome,) = join(host, "alice", token=first.token).got("welcome")
    assert not welcome["resumed"] and not welcome["operator"] and welcome["token"] != first.token


def test_a_token_that_ends_while_its_hello_waits_is_no_password():
    host = guarded()
    first = hiding(host, "alice", password="sesame")
    first.session.lost()
    run(host, GRACE)
    assert join(host, "alice", token=first.token).errors == ["bad_password"]


def test_a_scenarios_player_stays_when_its_client_has_gone():
    host = make_host(player("Alice", 8.5, 4.5, weapon="bow"))
    join(host, "alice").session.lost("quit")
    run(host, GRACE + 1)
    again = join(host, "alice")
    assert (again.me.x, again.me.z, again.status.hotbar[0]) == (8.5, 4.5, "bow")


def test_leaving_before_the_welcome_leaves_nothing():
    host = make_host()
    FakeClient(host).session.lost()
    FakeClient(host).hello("ghost").session.lost()
    bob = join(host, "bob").command("/bkstealth add ghost")
    host.tick()
    assert list(host.world.players) == ["bob"] and not bob.got("reply")[0]["ok"]


def test_a_name_is_not_kept_for_a_token_that_never_arrived():
    host = make_host()
    join(host, "alice").session.lost()
    assert not join(host, "alice").errors


def test_a_full_server_keeps_the_seats_of_the_dropped_and_frees_those_of_quitters():
    host = make_host(max_players=2, access=Access(operator_token="op"))
    alice, bob = hiding(host, "alice"), hiding(host, "bob")
    alice.session.lost()
    refused = join(host, "carol")
    assert (refused.errors, refused.close_code) == (["server_full"], 1013)
    bob.session.lost("quit")
    assert not join(host, "carol").errors
    assert not join(host, "alice", token=alice.token).errors
    assert not join(host, "boss", operator_token="op").errors


def test_five_hundred_joins_are_spread_over_ticks_in_order():
    host = make_host()
    crowd = [FakeClient(host).hello(f"p{number}") for number in range(500)]
    for client in crowd:
        client.apply = lambda message: None
        client.send_binary = client.session.send_frame = client.payloads.append
    host.tick()
    assert list(host.world.players) == [f"p{n}" for n in range(limits.MAX_JOINS_PER_TICK)]
    run(host, 500 // limits.MAX_JOINS_PER_TICK - 1)
    assert host.roster.connected == 500 and all(client.payloads for client in crowd)


def test_abandoned_bodies_make_way_when_the_world_is_full(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PLAYERS", 3)
    host = make_host()
    for name in "abcde":
        join(host, name).session.lost("quit")
    assert list(host.world.players) == ["c", "d", "e"]
    assert [join(host, name).errors for name in "wxyz"] == [[], [], [], ["server_full"]]
