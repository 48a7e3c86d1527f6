import pytest

from bkstealth.protocol.wire import AWARENESS_STATES
from support.worlds import Game, dummy, player

TELLING = {"awareness.unaware_multiplier": 3, "awareness.distracted_multiplier": 2}
UNAWARE, DISTRACTED, ALERT = 3, 2, 1
WEB = [("cobweb", (8, 1, 7), (8, 1, 7))]


def arena(attacker=None, fills=(), config=TELLING, rules="cloak", **mob):
    alice = player("alice", 8.5, 5.0, weapon="iron_sword", **(attacker or {}))
    victim = dummy("z", 8.5, 7.5, **{"health": 1000, "traits": (), **mob})
    return Game(alice, victim, fills=fills, config=config, rules=rules)


def bonuses(game, blows=2):
    for _ in range(blows):
        game.attack("alice").run(20)
    return [hit["awareness_bonus"] for hit in game.hits()]


def awareness(game):
    return AWARENESS_STATES[game["z"].body.awareness]


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ({}, [UNAWARE, ALERT]),
        ({"effects": ("sleep",)}, [UNAWARE, ALERT]),
        ({"effects": ("paralysis",)}, [UNAWARE, UNAWARE]),
        ({"effects": ("petrify", "confusion")}, [UNAWARE, UNAWARE]),
        ({"effects": ("confusion",)}, [UNAWARE, DISTRACTED]),
        ({"effects": ("distraction",), "traits": ("vigilant", "mindful")}, [DISTRACTED, ALERT]),
        ({"fills": WEB}, [UNAWARE, DISTRACTED]),
        ({"attacker": {"effects": ("invisibility",)}}, [UNAWARE, DISTRACTED]),
        ({"traits": ("vigilant",)}, [DISTRACTED, ALERT]),
        ({"type": "warden"}, [ALERT, ALERT]),
        ({"rules": "bk"}, [1, 1]),
    ],
)
def test_the_bonus_of_a_first_and_a_second_blow(setup, expected):
    assert bonuses(arena(**setup)) == expected


def test_both_bonuses_are_one_and_a_half_unless_a_weapon_has_its_own():
    assert bonuses(arena(config={}, fills=WEB)) == [1.5, 1.5]
    config = {"awareness.weapons": {"iron_sword": {"distracted": 1.25}}}
    assert bonuses(arena(config=config, fills=WEB)) == [1.5, 1.25]


def test_an_attacker_is_remembered_for_100_ticks():
    game = arena().attack("alice").run(100)
    assert awareness(game) == "alert"
    assert awareness(game.run(1)) == "unaware"


def test_a_mob_hit_by_someone_it_is_blind_to_searches_for_100_ticks():
    game = arena(attacker={"meter": 99.5}, rules="both").hold("alice", "sneak")
    assert bonuses(game) == [UNAWARE, ALERT]
    assert awareness(game.run(80)) == "alert"
    assert awareness(game.run(1)) == "unaware"


def test_a_drowning_mob_is_distracted():
    tank = [("water", (7, 1, 7), (9, 4, 9))]
    game = arena(fills=tank, type="cow", traits=("vigilant",))
    assert awareness(game.run(295)) == "alert"
    assert awareness(game.run(10)) == "distracted"
