import pytest

from bkstealth.server.world.actions import Command
from bkstealth.server.world.step import intervene
from support.worlds import Game, dummy, player

WALL = [("stone", (0, 1, 8), (47, 5, 8))]


def sees_bob(distance, yaw=0, light=0, fills=(), config=None, **bob):
    alice = player("alice", 8.5, 4.5, yaw=yaw)
    game = Game(
        alice, player("bob", 8.5, 4.5 + distance, **bob), light=light, fills=fills, config=config
    )
    client = game.watch("alice")
    game.run()
    return client.sees("bob")


@pytest.mark.parametrize(
    ("reach", "conditions"),
    [
        (32, {}),
        (32, {"yaw": 180, "meter": 54}),
        (14.4, {"meter": 55}),
        (3.2, {"meter": 90}),
        (3.2, {"meter": 99.5, "yaw": 59}),
        (0.96, {"meter": 99.5, "yaw": 61}),
        (6.4, {"meter": 99.5, "light": 15}),
        (28.8, {"meter": 55, "light": 15}),
        (3.2, {"effects": ("invisibility",)}),
    ],
)
def test_how_far_a_player_is_sent(reach, conditions):
    assert sees_bob(reach - 0.01, **conditions)
    assert not sees_bob(reach + 0.01, **conditions)


def test_walls_hide_unless_visibility_is_the_mods():
    assert not sees_bob(10, fills=WALL)
    assert sees_bob(30, fills=WALL, meter=99.5, config={"visibility": "mod"}).opacity == 0.1


def test_a_hider_shows_coarse_opacity_and_no_gear_meter_or_tier():
    bob = sees_bob(3, meter=72.3, weapon="iron_sword", armor="iron")
    assert (bob.opacity, bob.gear, bob.meter, bob.tier) == (0.3, None, 0, 0)
    assert sees_bob(3, meter=54, weapon="iron_sword").gear["held"] == "iron_sword"


def test_gear_goes_and_returns_with_stealth_and_an_ally_always_sees_it():
    game = Game(player("a", 8.5, 4.5), player("b", 8.5, 15.5, weapon="bow", meter=54))
    a = game.watch("a")
    game.hold("b", "sneak", "use").run(3)
    assert (a.sees("b").opacity, a.sees("b").drawing) == (1, True)
    game.run()
    assert (a.sees("b").opacity, a.sees("b").drawing, a.sees("b").gear) == (0.4, False, None)
    game.run(100)
    assert a.sees("b") is None
    game.command("b", "/bkstealth add a")
    assert (a.sees("b").opacity, a.sees("b").gear["held"]) == (1, "bow")


def test_a_shot_gives_the_archer_away_for_40_ticks():
    game = Game(player("a", 8.5, 4.5), player("b", 8.5, 30.5, weapon="bow", meter=99.5))
    a = game.watch("a")
    game.hold("b", "sneak", "use").run(20).hold("b", "sneak")
    assert [bool(game.run() and a.sees("b")) for _ in range(42)] == [True] * 40 + [False] * 2


def test_turning_away_and_back_sends_one_vanish_and_one_whole_entity():
    game = Game(player("a", 8.5, 4.5), player("b", 8.5, 7.5, meter=99.5)).hold("b", "sneak")
    a = game.watch("a")
    game.run(2).steer("a", yaw=180).run(3).steer("a", yaw=0).run(2)
    assert [m["tick"] for m in a.messages if "vanish" in m] == [3]
    first, second = (m["appear"] for m in a.messages if "appear" in m)
    assert first == second


def test_a_rolled_or_stealth_crit_shows_only_to_the_attacker():
    game = Game(player("a", 8.5, 4.5, meter=99.5), player("b", 8.5, 6.5), player("c", 12.5, 6.5))
    a, b, c = (game.watch(name) for name in "abc")
    game.attack("a").run()
    assert a.told("strike")[0]["crit"] == 2.8
    assert b"crit" not in b.frames[0] + c.frames[0]
    assert b.told("hurt")[0]["bearing"] == 180


def test_pressure_is_not_shown_to_one_who_stands_with_an_empty_meter():
    game = Game(player("a", 8.5, 7.5), dummy("z", 8.5, 9.5), fills=WALL)
    a = game.watch("a")
    game.run(40)
    assert game["a"].hider.pressured_updates
    assert (a.hud.watched, a.hud.vignette, a.hud.heartbeat, a.hud.cause) == (
        False,
        0,
        "none",
        "standing",
    )
    game.hold("a", "sneak").run()
    assert (a.hud.watched, a.hud.heartbeat, a.hud.cause) == (True, "slow", "aura")
    assert not a.entities


@pytest.mark.parametrize(
    ("keys", "x", "kinds"),
    [
        (("forward",), 13.5, {"walk"}),
        (("forward",), 15.5, set()),
        (("forward", "sprint"), 19.5, {"sprint"}),
        (("forward", "sprint"), 21.5, set()),
        (("forward", "sneak"), 9.5, set()),
    ],
)
def test_footsteps_carry_as_a_kind_and_a_rough_bearing(keys, x, kinds):
    game = Game(player("a", 8.5, 20.5), player("b", x, 18.5)).hold("b", *keys)
    a = game.watch("a")
    game.run(16)
    assert {sound["kind"] for sound in a.heard()} == kinds
    assert all(sound == {**sound, "bearing": -90} and len(sound) == 3 for sound in a.heard())


def test_a_door_is_sent_only_once_it_is_in_sight():
    fills = [
        *WALL,
        ("stone", (0, 1, 20), (47, 5, 20)),
        ("oak_door[facing=south]", (8, 1, 20), (8, 1, 20)),
    ]
    game = Game(player("a", 8.5, 4.5), player("b", 8.5, 18.5), fills=fills)
    a, b = game.watch("a"), game.watch("b")
    game.steer("b", interact=True).run(3)
    assert [event["from"] for event in b.told("blocks")] == [[8, 1, 20], [8, 2, 20]]
    assert a.told("blocks") == []
    game.command("a", "/tp 8.5 1 12.5")
    assert a.told("blocks") == b.told("blocks")
    assert all("open=true" in event["block"] for event in a.told("blocks"))
    assert game.hold("b", "forward").run(20)["b"].pos[2] > 21


def test_a_reset_repeats_what_dropped_messages_said_of_the_map():
    game = Game(player("a", 8.5, 4.5))
    a = game.watch("a")
    game.command("a", "/fill 1 1 1 2 1 1 stone")
    game.views.reset(a.viewer)
    game.run()
    assert a.messages[-1]["reset"]
    assert a.messages[-1]["events"] == a.messages[0]["events"][:1]


def test_a_frame_between_ticks_repeats_nothing():
    game = Game(player("a", 8.5, 4.5), player("b", 8.5, 6.5))
    b = game.watch("b")
    game.attack("a").run()
    intervene(game.world, [Command("a", 1, "hello")])
    game.deliver()
    game.run()
    assert [len(b.told("hurt")), len(b.told("chat")), len(b.heard())] == [1, 1, 1]
