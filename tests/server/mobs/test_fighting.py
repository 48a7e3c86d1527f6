"""Expected values are Minecraft 1.20.1's."""

import itertools
import math

import pytest

from support.worlds import Game, dummy, player

SEES_ALL = ("all_seeing", "nocturnal", "perceptive")


def fighter(mob, distance, name="z", **fields):
    return dummy(name, 20.5, 10.5 + distance, type=mob, ai="guard", traits=SEES_ALL, **fields)


def alice(**fields):
    return player("alice", 20.5, 10.5, **{"health": 1000, **fields})


def ticks_of(game, ticks, wanted):
    return [
        game.world.tick
        for _ in range(ticks)
        if any(wanted.items() <= event.items() for event in game.run().world.events)
    ]


def test_a_zombie_deals_3_every_20_ticks():
    corner = [("stone", (0, 1, 9), (47, 4, 9))]
    game = Game(alice(), fighter("zombie", 1.2), fills=corner)
    assert ticks_of(game, 70, {"type": "hit", "damage": 3}) == [10, 30, 50, 70]


@pytest.mark.parametrize(("distance", "blows"), [(1.42, 1), (1.44, 0)])
def test_a_zombie_reaches_1_43(distance, blows):
    game = Game(alice(), fighter("zombie", distance), config={"mobs": {"zombie": {"speed": 0}}})
    assert len(game.run(15).hits()) == blows


@pytest.mark.parametrize(("difficulty", "interval"), [("normal", 60), ("hard", 40)])
def test_a_skeleton_draws_for_20_ticks_and_waits(difficulty, interval):
    game = Game(alice(), fighter("skeleton", 8), config={"difficulty": difficulty})
    shots = ticks_of(game, 200, {"type": "sound", "kind": "bow"})
    assert shots[0] == 10 + 20
    assert {b - a for a, b in itertools.pairwise(shots)} == {interval}
    assert {hit["cause"] for hit in game.hits()} == {"arrow"}


def test_an_archer_closes_to_15_blocks():
    game = Game(alice(), fighter("pillager", 25)).run(70)
    assert game["z"].body.z == pytest.approx(10.5 + 15, abs=0.7)


def test_a_witch_casts_bolts():
    game = Game(alice(), fighter("witch", 8)).run(60)
    assert [(hit["cause"], hit["damage"]) for hit in game.hits()] == [("spell", 6)]


def test_a_creeper_explodes_30_ticks_after_it_hisses():
    game = Game(alice(), fighter("creeper", 2))
    assert ticks_of(game, 60, {"type": "sound", "kind": "explosion", "radius": 16}) == [39]
    impact = 1 - 2 / 6
    assert [hit["damage"] for hit in game.hits()] == [math.floor(21 * (impact**2 + impact) + 1)]
    assert not game["z"].body.alive
    assert game["alice"].body.z < 9


def test_a_wall_takes_the_force_of_a_blast():
    wall = [("stone", (22, 1, 0), (22, 5, 47))]
    game = Game(alice(), player("bob", 23.5, 12.5), fighter("creeper", 2), fills=wall).run(45)
    assert game["bob"].body.health == 19


def test_a_fuse_runs_back_beyond_7_blocks():
    game = Game(alice(yaw=180), fighter("creeper", 2.9)).run(10)
    game.hold("alice", "forward", "sprint").run(35)
    assert game["z"].body.alive
    assert not game.hits()


def test_two_creepers_that_explode_together_hurt_cleanly():
    game = Game(alice(), *(fighter("creeper", 1.5, f"c{n}") for n in range(11))).run(80)
    deaths = [event["victim"] for event in game.events if event["type"] == "death"]
    assert sorted(deaths) == sorted(f"c{n}" for n in range(11))


def test_a_mob_turns_on_the_mob_that_shot_it_and_forgets_it_when_it_dies():
    between = dummy("ogre", 20.5, 16.5, type="iron_golem", ai="guard")
    game = Game(alice(), fighter("skeleton", 9), between).run(200)
    assert not game["z"].body.alive
    assert game["ogre"].body.target == -1


@pytest.mark.parametrize(
    ("mob", "attack", "cause"), [("skeleton", "melee", "melee"), ("vindicator", "bow", "arrow")]
)
def test_the_configs_attack_beats_the_usual_weapon(mob, attack, cause):
    game = Game(alice(), fighter(mob, 3), config={"mobs": {mob: {"attack": attack}}})
    assert ticks_of(game, 60, {"type": "hit", "cause": cause})
