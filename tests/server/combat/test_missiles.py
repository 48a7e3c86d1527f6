import math

import pytest

from bkstealth.server.combat.items import SPELLS
from bkstealth.server.world.entities import Missile
from bkstealth.server.world.setup import Kit
from support.worlds import Game, dummy, player


def shoot(game, draw_ticks=20, flight_ticks=6):
    return game.hold("a", "use").run(draw_ticks).hold("a").run(flight_ticks)


def cast(game):
    return game.hold("a", "use").run().hold("a").run(6)


def missiles(game):
    return [entity for entity in game.world.entities.values() if isinstance(entity, Missile)]


def test_a_full_draw_deals_6_to_10_at_point_blank():
    dealt = set()
    for seed in range(40):
        game = Game(player("a", 8.5, 4.5, weapon="bow"), player("b", 8.5, 8.5), seed=seed)
        dealt.add(shoot(game).hits()[0]["damage"])
    # The spread can push the speed just past 3, which makes the 6 a 7.
    assert set(range(6, 11)) <= dealt <= set(range(6, 12))


@pytest.mark.parametrize("ticks", [3, 10, 20, 40])
def test_launch_speed_follows_the_draw(ticks):
    body = missiles(shoot(Game(player("a", 8.5, 4.5, weapon="bow")), ticks, 1))[0].body
    seconds = ticks / 20
    speed = 3 * min(1, seconds * (seconds + 2) / 3)
    assert body.vz == pytest.approx(0.99 * speed, rel=0.0173)
    assert body.vy == pytest.approx(-0.05, abs=0.0173 * speed)


def test_a_short_draw_or_an_empty_quiver_fires_nothing_and_says_why():
    for ticks, arrows, reason in ((2, 64, "long enough"), (20, 0, "no arrows")):
        game = Game(player("a", 8.5, 4.5, kit=Kit("bow", arrows=arrows)))
        client = game.watch("a")
        assert not missiles(shoot(game, ticks))
        assert reason in client.told("refused")[0]["reason"]
        assert client.status.arrows == arrows


def test_an_arrow_reads_the_tier_and_pays_on_impact():
    game = Game(player("a", 8.5, 4.5, weapon="bow", meter=99.5), player("b", 8.5, 14.5, health=99))
    game.hold("a", "sneak", "use").run(20).hold("a", "sneak").run()
    assert game["a"].hider.meter == 99.5
    while not game.hits():
        game.run()
    assert game.hits()[0]["crit"] == 2.8
    assert game["a"].hider.meter == 79.5


def test_an_arrow_that_misses_is_free_makes_a_sound_and_lasts_1200_ticks():
    wall = [("stone", (0, 1, 12), (20, 5, 12))]
    game = Game(player("a", 8.5, 4.5, weapon="bow", meter=99.5), fills=wall)
    game.hold("a", "sneak", "use").run(20).hold("a", "sneak").run(3)
    landing = [event for event in game.events if event.get("kind") == "arrow"]
    assert [(event["radius"], round(event["pos"][2])) for event in landing] == [(4, 12)]
    assert game["a"].hider.meter == 99.5
    assert missiles(game.run(1199))
    assert not missiles(game.run())


def test_an_arrow_stops_at_the_worlds_side():
    arrow = missiles(shoot(Game(player("a", 8.5, 44.5, weapon="bow"))))[0]
    assert arrow.body.anchored
    assert 47.9 < arrow.pos[2] <= 48


def test_a_shield_stops_an_arrow_but_the_archer_pays():
    game = Game(
        player("a", 8.5, 4.5, weapon="bow", meter=99.5),
        player("b", 8.5, 14.5, yaw=180, offhand="shield"),
    )
    game.hold("b", "use").hold("a", "sneak", "use").run(20).hold("a", "sneak").run(4)
    assert [(hit["blocked"], hit["damage"]) for hit in game.hits()] == [(True, 0)]
    assert game["a"].hider.meter == 79.5


def test_a_bolt_crits_and_meets_armour_but_gets_no_awareness_bonus():
    game = cast(Game(player("a", 8.5, 4.5, weapon="spell_bolt", meter=99.5), dummy("z", 8.5, 8.5)))
    [hit] = game.hits()
    assert (hit["crit"], hit["awareness_bonus"]) == (2.8, 1)
    assert hit["damage"] == pytest.approx(6 * 2.8 * (1 - 0.4 / 25))


def test_a_piercing_bolt_never_crits_and_ignores_armour_and_shield():
    victim = player("b", 8.5, 14.5, yaw=180, armor="diamond", offhand="shield")
    game = Game(player("a", 8.5, 4.5, weapon="spell_pierce", meter=99.5), victim)
    cast(game.hold("b", "use").run(5))
    assert [(hit["crit"], hit["damage"]) for hit in game.hits()] == [(1, 3)]


def test_poison_never_crits_costs_no_meter_and_never_kills():
    victim = player("b", 8.5, 20.5, health=4, meter=99.5, effects=("poison",))
    game = Game(victim, config={"life.heal_ticks": 0}).hold("b", "sneak").run(200)
    assert [e["damage"] for e in game.events if e["type"] == "damage"] == pytest.approx([1.3] * 3)
    assert game["b"].hider.meter == 99.5
    assert game["b"].body.alive


@pytest.mark.parametrize("item", [item for item, spell in SPELLS.items() if spell.effect])
def test_each_status_spell_gives_its_effect_for_a_time(item):
    game = cast(Game(player("a", 8.5, 4.5, weapon=item), dummy("z", 8.5, 8.5, type="villager")))
    bearer = game["a" if SPELLS[item].on_self else "z"]
    assert bearer.effects == [item.removeprefix("spell_")]
    game.run(SPELLS[item].effect_ticks)
    assert bearer.effects == []


def test_a_disabling_spell_holds_a_player_for_at_most_20_ticks():
    game = Game(player("a", 8.5, 4.5, weapon="spell_paralysis"), player("b", 8.5, 5.5))
    game.hold("a", "use").run().hold("a").steer("b", hold=("forward",), yaw=90)
    game.run(19)
    assert (game["b"].pos, game["b"].body.yaw) == ((8.5, 1, 5.5), 0)
    assert math.dist(game.run()["b"].pos, (8.5, 1, 5.5)) > 0


def test_a_held_spell_is_cast_once_per_cooldown():
    game = Game(player("a", 8.5, 4.5, weapon="spell_bolt"), dummy("z", 8.5, 5.5, health=100))
    assert len(game.hold("a", "use").run(81).hits()) == 3
    for _ in range(19):
        game.hold("a").run().hold("a", "use").run()
    assert len(game.hits()) == 3
