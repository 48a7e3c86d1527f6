import math
import random

import pytest

from bkstealth.scenarios.load import load_scenario
from bkstealth.server.world.actions import Leave
from support.bots import perform
from support.worlds import Game, floor, player

WALL = ("stone", (10, 1, 0), (10, 4, 47))
GAITS = [(), ("sprint",), ("sneak",)]


def walk(fills, goal, gait=(), start=(5.5, 1, 5.5), **options):
    game = Game(player("alice", start[0], start[2], y=start[1]), fills=fills)

    async def play(bot):
        bot.hold(*gait)
        return await bot.goto(goal, **options), bot.held

    outcome, held = perform(game, play)
    assert held == set(gait)
    return outcome, game


COURSES = {
    "open ground": ([], (20.5, 1, 9.25)),
    "round a wall": ([("stone", (10, 1, 0), (10, 3, 12))], (15.5, 1, 5.5)),
    "along a narrow, winding passage": (
        [
            ("stone", (0, 1, 7), (30, 3, 30)),
            ("stone", (31, 1, 7), (47, 3, 7)),
            ("air", (6, 1, 7), (6, 2, 20)),
            ("air", (6, 1, 20), (20, 2, 20)),
            ("air", (20, 1, 10), (20, 2, 20)),
        ],
        (20.5, 1, 10.5),
    ),
    "over a step": ([("stone", (10, 1, 0), (10, 1, 47))], (15.5, 1, 5.5)),
    "up a staircase of blocks": (
        [("stone", (8 + n, 1, 5), (12, 1 + n, 5)) for n in range(4)],
        (12.5, 5, 5.5),
    ),
    "through a door": (
        [WALL, ("air", (10, 1, 8), (10, 2, 8)), ("oak_door[facing=east]", (10, 1, 8), (10, 1, 8))],
        (15.5, 1, 5.5),
    ),
    "through a gate": (
        [
            ("oak_fence", (10, 1, 0), (10, 1, 47)),
            ("oak_fence_gate[facing=east]", (10, 1, 8), (10, 1, 8)),
        ],
        (15.5, 1, 5.5),
    ),
    "up a ladder": ([WALL, ("ladder[facing=west]", (9, 1, 8), (9, 4, 8))], (10.5, 5, 12.5)),
    "over a wall by two ladders": (
        [
            ("stone", (10, 1, 0), (10, 6, 47)),
            ("ladder[facing=west]", (9, 1, 8), (9, 6, 8)),
            ("ladder[facing=east]", (11, 1, 11), (11, 6, 11)),
        ],
        (15.5, 1, 5.5),
    ),
    "across a moat": (
        [
            ("stone", (8, 1, 0), (47, 1, 47)),
            ("stone", (9, 2, 0), (47, 2, 47)),
            ("water", (11, 1, 0), (15, 2, 47)),
        ],
        (18.5, 3, 5.5),
    ),
}


@pytest.mark.parametrize("gait", GAITS, ids=["walking", "sprinting", "sneaking"])
@pytest.mark.parametrize("course", COURSES)
def test_goto_arrives_unhurt(course, gait):
    fills, goal = COURSES[course]
    outcome, game = walk(fills, goal, gait)
    assert outcome, (outcome.reason, game["alice"].pos)
    x, y, z = game["alice"].pos
    assert math.dist((x, z), (goal[0], goal[2])) <= 0.5
    assert abs(y - goal[1]) < 1
    assert game["alice"].body.health == 20


@pytest.mark.parametrize("z", [5.35, 5.65])
def test_a_bot_off_centre_slips_past_an_open_door(z):
    door = ("oak_door[facing=west,open=true]", (10, 1, 5), (10, 1, 5))
    assert walk([WALL, door], (15.5, 1, 5.5), ("sneak",), start=(9.5, 1, z))[0]


def test_a_sneaker_stands_up_for_a_drop_and_crouches_again():
    ledge = [("stone", (0, 1, 0), (8, 2, 47))]
    outcome, game = walk(ledge, (14.5, 1, 5.5), ("sneak",), start=(5.5, 3, 5.5))
    assert outcome
    assert game["alice"].body.crouching


def test_an_unreachable_goal_is_refused_from_as_near_as_can_be():
    outcome, game = walk([WALL], (15.5, 1, 5.5))
    assert (outcome.ok, outcome.reason) == (False, "there is no way there")
    assert game["alice"].pos[0] > 9


def test_a_bot_that_cannot_move_gives_up():
    game = Game(player("alice", 5.5, 5.5, effects=("paralysis",)))
    outcome = perform(game, lambda bot: bot.goto((20, 1, 20)), ticks=400)
    assert outcome.reason == "stuck on the way"


@pytest.mark.parametrize(("prefer_dark", "brightest"), [(False, range(13, 16)), (True, range(6))])
def test_preferring_darkness_goes_round_a_lamp(prefer_dark, brightest):
    fills = [("stone", (0, 5, 0), (47, 5, 47)), ("glowstone", (24, 0, 24), (24, 0, 24))]
    game = Game(player("alice", 4.5, 24.5), terrain=floor(fills=fills), light=None)
    levels = []

    async def play(bot):
        note = lambda: levels.append(bot.light_at(bot.me.pos))  # noqa: E731
        return await bot.goto((44.5, 1, 24.5), prefer_dark=prefer_dark, until=note)

    assert perform(game, play)
    assert max(levels) in brightest


def test_goto_catches_a_moving_target():
    game = Game(player("alice", 5.5, 5.5), player("bob", 15.5, 5.5))

    async def chase(bot):
        bot.hold("sprint")
        return await bot.goto(bot.find("bob"), within=1.5)

    assert perform(game, chase, bob=lambda bot: bot.goto((15.5, 1, 45.5)))
    assert math.dist(game["alice"].pos, game["bob"].pos) < 1.6
    assert game["bob"].pos[2] > 15


def test_goto_ends_where_a_vanished_target_was_last_seen():
    game = Game(player("alice", 5.5, 5.5), player("bob", 15.5, 5.5))

    async def chase(bot):
        bob = bot.find("bob")
        game.queued.append(Leave("bob"))
        return await bot.goto(bob)

    assert perform(game, chase).reason == "it is out of sight"
    assert math.dist(game["alice"].pos, (15.5, 1, 5.5)) <= 0.5


@pytest.mark.parametrize("scenario", ["duel", "teams", "free_for_all", "hide_and_seek"])
def test_random_spots_of_each_arena_can_be_walked_to(scenario):
    setup = load_scenario(scenario).setup
    x, y, z = setup.players[0].pos
    game = Game(player("alice", x, z, y=y), terrain=setup.terrain)
    gaits = random.Random(1)

    async def tour(bot):
        failures = []
        for _ in range(12):
            bot.hold(*gaits.choice([(), ("sprint",)]))
            if not (outcome := await bot.goto(spot := bot.random_spot(50))):
                failures.append((bot.me.pos, spot, outcome.reason))
        return failures

    assert perform(game, tour, ticks=6000) == []
