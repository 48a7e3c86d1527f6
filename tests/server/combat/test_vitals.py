import pytest

from bkstealth.server.world.actions import Join
from support.worlds import Game, dummy, player


def test_a_player_heals_one_every_80_ticks():
    game = Game(player("a", 8.5, 8.5, health=18.5))
    assert [game.run(ticks)["a"].body.health for ticks in (79, 1, 80)] == [18.5, 19.5, 20]


def test_death_says_why_resets_the_meter_and_ends_in_a_protected_respawn():
    game = Game(player("a", 8.5, 4.5, weapon="iron_axe"), player("b", 8.5, 6.5, health=1, meter=99))
    a, b = game.watch("a"), game.watch("b")
    game.attack("a").run()
    [death] = b.told("death")
    assert (death["killer"], death["cause"]) == ("a", "melee")
    assert "Stealth 3 in light 0" in death["text"]
    assert (b.me.alive, b.hud.meter, a.sees("b").health) == (False, 0, 0)
    assert a.told("strike")[0]["killed"]
    game.run(20)
    assert a.sees("b") is None
    game.run(40)
    assert (b.me.alive, b.me.health, b.me.pos) == (True, 20, (8.5, 1, 6.5))
    assert game.run(59).attack("a").run()["b"].body.health == 20
    assert game.attack("a").run()["b"].body.health < 20


def test_the_dead_cannot_act():
    game = Game(player("a", 8.5, 4.5), player("b", 8.5, 6.5))
    a = game.watch("a")
    game.command("a", "/kill")
    game.hold("a", "forward").attack("a").run(5)
    assert (game["a"].pos, game.hits()) == ((8.5, 1, 4.5), [])
    assert a.told("refused")[0]["reason"] == "You are out of play."


def test_joiners_are_spread_over_standable_cells():
    game = Game(fills=[("stone", (0, 1, 0), (23, 11, 47)), ("lava", (0, 11, 0), (23, 11, 47))])
    game.queued += [Join(f"p{n}") for n in range(30)]
    places = [joined.pos for joined in game.run().world.players.values()]
    assert len(set(places)) > 25
    assert all(x > 24 and y == 1 for x, y, _ in places)


def test_petrify_adds_seven_armour_and_sleep_ends_with_a_hit():
    def struck(effect):
        mob = dummy("z", 8.5, 6.5, type="villager", effects=(effect,))
        return Game(player("a", 8.5, 4.5, weapon="wooden_sword"), mob, rules="bk").attack("a").run()

    assert struck("petrify").hits()[0]["damage"] == pytest.approx(4 * (1 - (7 - 2) / 25))
    assert [struck(e)["z"].effects for e in ("sleep", "distraction", "confusion")] == [
        [],
        [],
        ["confusion"],
    ]


def test_a_shorter_effect_does_not_cut_a_longer_one():
    game = Game(player("a", 8.5, 8.5))
    game.command("a", "/effect give a silence 2")
    game.command("a", "/effect give a silence 1")
    assert game.run(38)["a"].effects == ["silence"]
    assert game.run()["a"].effects == []
