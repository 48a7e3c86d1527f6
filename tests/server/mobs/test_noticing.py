import math

import pytest

from bkstealth.protocol.wire import AWARENESS_STATES
from bkstealth.server.world.sounds import make_sound
from bkstealth.server.world.state import NOBODY
from support.worlds import Game, dummy, player


def guard(name="z", x=20.5, z=20.5, **fields):
    return dummy(name, x, z, **{"ai": "guard", "traits": (), **fields})


def target(game, name="z"):
    found = game.world.entities.get(game[name].body.target)
    return found and found.name


def first_tick(game, condition, limit=600):
    while not condition():
        assert game.run().world.tick < limit
    return game.world.tick


def test_scans_come_every_ten_ticks_in_spawn_order():
    guards = [guard(f"z{n}", 10.5 + n, 10.5, type="somemod:ogre") for n in range(10)]
    game = Game(player("alice", 15.5, 14.5, armor="diamond"), *guards, light=15)
    counts = [sum(bool(target(game, g.name)) for g in guards) for _ in range(10) if game.run()]
    assert counts == list(range(1, 11))


@pytest.mark.parametrize(("luck", "mob_luck", "chance"), [(0, 0, 0), (2, 0, 1 / 2), (7, 1, 3 / 4)])
def test_luck_passes_with_the_lead_over_two_plus_the_lead(luck, mob_luck, chance):
    archers = {"mobs": {"zombie": {"attack": "bow"}}}
    guards = [guard(f"z{n}", luck=mob_luck) for n in range(400)]
    game = Game(player("alice", 20.5, 19.0, luck=luck), *guards, config=archers)
    passed = 0
    for tick in range(1, 11):
        game.run()
        passed += sum(target(game, g.name) is None for g in guards[tick % 10 :: 10])
    assert passed / 400 == pytest.approx(chance, abs=0.07 if chance else 0)


def test_after_a_lucky_roll_the_mob_turns_and_only_then_takes_its_target():
    game = Game(player("alice", 20.5, 19.0, luck=1000), guard()).run(12)
    assert 0 < abs(game["z"].body.yaw) < 180
    assert (target(game.run(7)), abs(game["z"].body.yaw)) == (None, 180)
    assert AWARENESS_STATES[game["z"].body.awareness] == "unaware"
    assert target(game.run()) == "alice"


def test_a_player_who_slips_away_during_the_turn_is_safe_and_the_guard_turns_back():
    game = Game(player("alice", 20.5, 19.0, luck=1000, yaw=180), guard()).run(10)
    game.command(None, "/tp alice 20.5 1 15")
    assert abs(game.run(50)["z"].body.yaw) == 180
    game.run(50)
    assert (target(game), game["z"].body.yaw, game["z"].pos) == (None, 0, (20.5, 1, 20.5))


def test_cover_counts_as_out_of_view():
    wall = [("stone", (0, 1, 21), (47, 4, 21))]
    for luck, expected in ((0, "alice"), (1000, None)):
        game = Game(player("alice", 20.5, 22.4, luck=luck), guard(), fills=wall)
        assert target(game.run(40)) == expected


def test_the_nearest_player_in_view_is_taken():
    game = Game(player("far", 20.5, 26.5), player("near", 21.5, 24.5), guard(), light=15)
    assert target(game.run(10)) == "near"


@pytest.mark.parametrize("effect", ["sleep", "paralysis", "petrify", "confusion"])
def test_effects_that_stop_a_mob_taking_a_target(effect):
    game = Game(player("alice", 20.5, 22.0), guard(effects=(effect,))).run(30)
    assert target(game) is None
    game.command(None, "/effect clear z")
    assert target(game.run(10)) == "alice"


@pytest.mark.parametrize(
    ("mob", "light", "armor", "expected"),
    [
        ("spider", 11, None, "alice"),
        ("spider", 12, None, None),
        ("piglin", 15, "iron", "alice"),
        ("piglin", 15, "golden", None),
        ("enderman", 15, None, None),
        ("cow", 15, None, None),
    ],
)
def test_who_starts_a_fight(mob, light, armor, expected):
    game = Game(player("alice", 20.5, 23.0, armor=armor), guard(type=mob), light=light)
    assert target(game.run(10)) == expected


def test_a_neutral_mob_takes_revenge():
    game = Game(player("alice", 20.5, 18.0), guard(type="enderman")).attack("alice").run()
    assert target(game) == "alice"
    assert game.run(60)["alice"].body.health < 20


def test_a_warden_notices_anyone_within_16_whatever_they_do():
    wall = [("stone", (0, 1, 10), (47, 6, 10))]
    for z, expected in ((4.6, "alice"), (4.4, None)):
        alice = player("alice", 20.5, z, meter=99.5, luck=1000, effects=("invisibility",))
        game = Game(alice, guard(type="warden"), fills=wall).hold("alice", "sneak")
        assert target(game.run(12)) == expected


def test_a_target_unseen_for_60_ticks_is_lost():
    cell = [("stone", (38, 1, 18), (42, 4, 22)), ("air", (40, 1, 20), (40, 2, 20))]
    game = Game(player("alice", 20.5, 22.0), guard(), fills=cell).run(10)
    game.command(None, "/tp alice 40.5 1 20.5")
    assert first_tick(game, lambda: target(game) is None) == pytest.approx(10 + 60, abs=2)


def test_a_target_beyond_the_follow_range_is_lost_at_once():
    game = Game(player("alice", 20.5, 22.0), guard(type="vindicator")).run(10)
    assert target(game) == "alice"
    game.command(None, "/tp alice 20.5 1 33.5")
    assert target(game) is None


@pytest.mark.parametrize(("z", "expected"), [(33.0, None), (35.5, "alice")])
def test_a_blinding_tier_shakes_off_pursuers_within_32_blocks(z, expected):
    alice = player("alice", 20.5, 4.4, meter=54)
    game = Game(alice, guard(z=2.5, y=1), config={"mobs": {"zombie": {"speed": 0}}})
    game.hold("alice", "sneak").run(10)
    assert target(game) == "alice"
    game.command(None, f"/tp alice 20.5 1 {z}")
    assert target(game.run(30)) == expected


def test_giving_up_clears_revenge_too():
    game = Game(player("alice", 20.5, 18.0, meter=54), guard(health=100)).hold("alice", "sneak")
    game.attack("alice").run()
    assert target(game) == "alice"
    game.command(None, "/tp alice 20.5 1 2.5")
    first_tick(game, lambda: game["alice"].hider.tier == 1)
    assert target(game) is None
    assert AWARENESS_STATES[game.run(99)["z"].body.awareness] == "alert"
    assert (target(game.run()), AWARENESS_STATES[game["z"].body.awareness]) == (None, "unaware")


def test_blindness_clears_the_target():
    game = Game(player("alice", 20.5, 26.5), guard(), light=15).run(10)
    assert target(game) == "alice"
    game.command(None, "/effect give z blindness")
    assert target(game) is None


def test_a_dead_target_is_forgotten():
    game = Game(player("alice", 20.5, 22.0), guard()).run(10)
    game.command(None, "/kill alice")
    assert game["z"].body.target == NOBODY


def test_a_guard_turns_waits_walks_stays_and_goes_back():
    game = Game(guard(yaw=20), config={"sound.cues": ["bell, 10"]})
    game.command(None, "/playsound bell 12.5 1 20.5")
    body = game["z"].body
    assert first_tick(game, lambda: body.x != 20.5) == 1 + 20
    assert body.yaw == pytest.approx(90)
    arrived = first_tick(game, lambda: math.dist(game["z"].pos, (12.5, 1, 20.5)) <= 1.5)
    assert first_tick(game, lambda: body.vx > 0) - arrived == pytest.approx(60, abs=1)
    game.run(100)
    assert (game["z"].pos, body.yaw) == (pytest.approx((20.5, 1, 20.5), abs=0.15), 20)


def test_a_sound_fills_a_sphere_through_walls():
    wall = [("stone", (0, 1, 12), (47, 9, 12))]
    game = Game(guard("in", 10.5, 17.5), guard("corner", 16.5, 16.5), fills=wall).run()
    make_sound(game.world, "other", (10.5, 1, 10.5), 8, None, lures=True)
    game.world.herd.hear()
    doing = [game.world.herd.doing(game[name]) for name in ("in", "corner")]
    assert doing == ["listening", "resting"]


def test_under_vanilla_rules_a_hurt_zombie_alerts_its_kind_instead_of_crying():
    wall = [("stone", (25, 1, 0), (25, 5, 47))]
    others = guard("kin", 30.5), guard("husk", 30.5, 22.5, type="husk")
    game = Game(player("alice", 20.5, 18.0), guard(), *others, fills=wall, rules="bk")
    game.attack("alice").run()
    assert (target(game, "kin"), target(game, "husk")) == ("alice", None)
    assert not [event for event in game.events if event.get("kind") == "cry"]


def test_a_lurker_does_not_change_where_a_mob_wanders():
    def wanderings(*lurker):
        mob = dummy("z", 20.5, 20.5, ai="full", traits=("lazy",))
        roof = [("stone", (0, 4, 0), (47, 4, 47))]
        game = Game(*lurker, mob, fills=roof, light=15)
        return [game.run(20)["z"].pos for _ in range(30)]

    alone = wanderings()
    assert len(set(alone)) > 3
    assert wanderings(player("alice", 20.5, 20.5, y=5, luck=1e9, stealth=-30)) == alone
