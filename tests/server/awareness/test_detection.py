"""The range, factor by factor. Expected values are the mod description's."""

import math

import pytest

from bkstealth.server.awareness.detection import power
from support.worlds import Game, dummy, player

WALL = [("stone", (0, 1, 22), (47, 5, 22))]


def look(ahead=4.0, aside=0.0, y=1.0, mob=None, game=None, **fields):
    """What a mob that faces +z makes of a player. Stealth is 0 unless told."""
    alice = player("alice", 20.5 + aside, 20.5 + ahead, y, **{"stealth": -10, **fields})
    watcher = dummy("z", 20.5, 20.5, **{"traits": (), **(mob or {})})
    world = Game(alice, watcher, **(game or {})).world
    return lambda: world.herd.range_factors(world.find("z"), world.find("alice")), world


def factors(**setup):
    return look(**setup)[0]().factors


def test_two_stealth_turns_a_motion_factor_of_80_percent_into_76():
    now, world = look(stealth=-8)
    world.find("alice").body.moved = 0.15
    assert now().factors["motion"] == pytest.approx(0.5 + (0.8 - 0.5) * 0.93**2)
    assert round(100 * now().factors["motion"]) == 76


def test_minus_20_stealth_negates_every_modifier():
    hidden = {"ahead": 4, "mob": {"yaw": 180, "effects": ("blindness",)}, "game": {"fills": WALL}}
    modifiers = ("facing", "light", "motion", "cover", "blindness")
    assert [factors(**hidden)[name] for name in modifiers] == pytest.approx(
        [0.3, 0.2, 0.5, 0.4, 0.4]
    )
    assert [factors(stealth=-20, **hidden)[name] for name in modifiers] == pytest.approx(
        [0.65, 0.6, 0.75, 0.7, 0.7]
    )
    assert look(stealth=-30, **hidden)[0]().range == 35
    assert look(stealth=-60, **hidden)[0]().range == 35


@pytest.mark.parametrize(
    ("armor", "stealth", "factor"),
    [(None, 10, 0.07), ("leather", 3, 0.07), ("iron", -5, 0.35), ("diamond", -10, 0.7)],
)
def test_invisibility_goes_by_stealth_and_diamond_is_70_percent(armor, stealth, factor):
    seen = look(armor=armor, stealth=0, effects=("invisibility",))[0]()
    assert (seen.stealth, seen.factors["invisibility"]) == (stealth, pytest.approx(factor))


def test_blindness_takes_84_percent_of_the_area():
    assert 1 - factors(mob={"effects": ("blindness",)})["blindness"] ** 2 == pytest.approx(0.84)


@pytest.mark.parametrize(("degrees", "factor"), [(0, 1), (59, 1), (-59, 1), (63, 0.3), (180, 0.3)])
def test_the_frontal_sector_is_120_degrees_wide(degrees, factor):
    angle = math.radians(degrees)
    seen = factors(ahead=10 * math.cos(angle), aside=10 * math.sin(angle))
    assert seen["facing"] == pytest.approx(factor)


@pytest.mark.parametrize(("y", "factor"), [(4.9, 1), (5.2, 0.3)])
def test_the_sector_is_60_degrees_high(y, factor):
    # The eyes are at 2.74, and 4 x tan(30°) = 2.31 higher is 5.05.
    assert factors(y=y)["facing"] == pytest.approx(factor)


def test_a_head_in_the_sector_counts_though_the_feet_are_below_it():
    assert factors(ahead=3, mob={"y": 2.5})["facing"] == 1
    assert factors(ahead=3, mob={"y": 3.0})["facing"] == pytest.approx(0.3)


@pytest.mark.parametrize(("light", "factor"), [(0, 0.2), (6, 0.6), (12, 1), (15, 1)])
def test_darkness_takes_up_to_80_percent(light, factor):
    assert factors(game={"light": light})["light"] == pytest.approx(factor)


def test_night_vision_gives_neither_bonus_nor_malus():
    assert factors(mob={"effects": ("night_vision",)})["light"] == 1


def test_eyes_adapt_one_level_every_three_ticks():
    game = Game(player("alice", 8.5, 8.5, stealth=-10), dummy("z", 8.5, 20.5), light=None)
    game.command(None, "/time set midnight")

    def seen():
        return game.world.herd.range_factors(game["z"], game["alice"])

    assert seen().factors["light"] == pytest.approx(0.2)
    game.run(14)
    assert seen().adapted_light == 10
    assert seen().factors["light"] == pytest.approx((1 + (4 - 10) / 15) * 7 / 15)
    game.run(30)
    assert seen().factors["light"] == pytest.approx(7 / 15)


@pytest.mark.parametrize(
    ("keys", "blocks"), [((), 0), (("forward",), 0.21586), (("forward", "sprint"), 0.28062)]
)
def test_sprinting_is_obvious_and_stillness_is_not(keys, blocks):
    game = Game(player("alice", 8.5, 8.5, stealth=-10), dummy("z", 20.5, 8.5))
    game.hold("alice", *keys).run(30)
    seen = game.world.herd.range_factors(game["z"], game["alice"])
    assert seen.factors["motion"] == pytest.approx(0.5 + 2 * blocks, abs=1e-3)


def test_the_range_is_the_product_and_never_under_two():
    assert look(game={"light": 15, "fills": WALL})[0]().range == pytest.approx(35 * 0.5 * 0.4)
    assert look(ahead=-4)[0]().range == 2


@pytest.mark.parametrize(("distance", "target"), [(17.5, "alice"), (17.6, None)])
def test_a_scan_uses_that_range(distance, target):
    alice = player("alice", 8.5, 8.5 + distance, stealth=-10)
    game = Game(alice, dummy("z", 8.5, 8.5, ai="guard"), light=15).run(10)
    assert game.world.entities.get(game["z"].body.target) is (target and game[target])


def test_vanilla_has_no_sector_or_light_but_needs_a_line_of_sight():
    vanilla = {"rules": "bk"}
    assert look(ahead=-4, game=vanilla)[0]().range == 35
    assert look(game={**vanilla, "fills": WALL})[0]().range == 0
    invisible = factors(game=vanilla, armor="leather", effects=("invisibility",))
    assert invisible["invisibility"] == pytest.approx(0.7)


@pytest.mark.parametrize("exponent", [0, 1, 2.5, 7.3, 10, 1034])
def test_power_agrees_with_pythons(exponent):
    assert power(0.93, exponent) == pytest.approx(0.93**exponent, rel=1e-9)
