import itertools
import math

import pytest

from bkstealth.protocol.errors import InputError
from support.worlds import Game, dummy, player

SEES_ALL = ("all_seeing", "heat_seeking", "nocturnal", "perceptive")
RELENTLESS = {"behavior.forget_unseen_ticks": 10_000}


def hunter(name="z", x=10.5, z=10.5, **fields):
    return dummy(name, x, z, **{"ai": "full", "traits": SEES_ALL, **fields})


def test_a_zombie_makes_2_28_blocks_a_second():
    game = Game(player("alice", 10.5, 40.5), hunter()).run(40)
    before = game["z"].pos
    assert math.dist(before, game.run(20)["z"].pos) == pytest.approx(2.28, abs=0.01)


def ledge(height):
    return ("stone", (0, 1, 16), (47, height, 47))


COURSES = {
    "round a wall": (1, [("stone", (2, 1, 15), (47, 4, 15))]),
    "out of a pocket": (1, [("stone", (7, 1, 6), (13, 4, 13)), ("air", (8, 1, 6), (12, 4, 12))]),
    "through a gap": (1, [("stone", (0, 1, 15), (47, 4, 15)), ("air", (17, 1, 15), (17, 2, 15))]),
    "round a fence": (1, [("oak_fence", (4, 1, 15), (47, 1, 15))]),
    "up blocks": (4, [ledge(3), *(("stone", (15, 1, 13 + n), (15, n, 13 + n)) for n in (1, 2))]),
    "up stairs": (
        3,
        [
            ledge(2),
            ("oak_stairs[facing=south]", (15, 1, 14), (15, 1, 14)),
            ("oak_stairs[facing=south]", (15, 2, 15), (15, 2, 15)),
        ],
    ),
    "up a ladder": (7, [ledge(6), ("ladder[facing=north]", (14, 1, 15), (14, 6, 15))]),
    "through a web": (1, [("cobweb", (0, 1, 15), (47, 2, 15))]),
    "over a moat": (
        3,
        [
            ("stone", (0, 1, 12), (47, 2, 47)),
            ("stone", (0, 1, 11), (47, 1, 11)),
            ("water", (0, 1, 14), (47, 2, 17)),
        ],
    ),
    "over a wall": (
        1,
        [("stone", (0, 1, 15), (47, 2, 15)), ("stone", (14, 1, 14), (14, 1, 14))],
    ),
}


@pytest.mark.parametrize("mob", ["zombie", "vindicator"])
@pytest.mark.parametrize("course", COURSES)
def test_a_chase_follows_real_paths(course, mob):
    y, fills = COURSES[course]
    config = {**RELENTLESS, "mobs": {mob: {"follow_range": 64}}}
    game = Game(player("alice", 10.5, 20.5, y), hunter(type=mob), fills=fills, config=config)
    while not game.hits():
        assert game.run(10).world.tick < 600, game["z"].pos
    assert game["z"].body.health == game["z"].max_health


@pytest.mark.parametrize("mob", ["zombie", "vindicator"])
@pytest.mark.parametrize(
    ("height", "way"),
    [
        (3, ("air", (14, 3, 12), (14, 3, 12))),
        (8, ("ladder[facing=north]", (14, 1, 12), (14, 8, 12))),
    ],
)
def test_a_chase_goes_down_a_hole_or_a_ladder(mob, height, way):
    fills = [("stone", (0, height, 0), (47, height, 47)), ("stone", (14, 1, 13), (14, 8, 13)), way]
    config = {**RELENTLESS, "mobs": {mob: {"follow_range": 64}}}
    game = Game(
        player("alice", 10.5, 20.5), hunter(type=mob, y=height + 1), fills=fills, config=config
    )
    assert game.run(250).hits()


def test_a_mob_waits_under_a_pillar_without_searching_every_tick():
    pillar = [("stone", (10, 1, 20), (10, 4, 20))]
    game = Game(player("alice", 10.5, 20.5, 5), hunter(), fills=pillar, config=RELENTLESS).run(150)
    assert math.dist(game["z"].pos, (10.5, 1, 20.5)) < 2.5
    minds = game.world.herd.minds
    served = minds.queue_start
    game.run(200)
    assert minds.queue_start - served <= 2
    game.command(None, "/tp alice 12.5 1 18.5")
    assert game.run(50).hits()


def test_a_spider_takes_the_gap_that_it_fits():
    fills = [
        ("stone", (0, 1, 15), (47, 4, 15)),
        ("air", (10, 1, 15), (10, 2, 15)),
        ("air", (15, 1, 15), (16, 1, 15)),
    ]
    game = Game(player("alice", 10.5, 20.5), hunter(type="spider"), fills=fills, config=RELENTLESS)
    assert game.run(150).hits()


def test_a_mob_does_not_jump_off_a_tower_or_open_a_door():
    tower = [("stone", (9, 1, 9), (11, 6, 11))]
    assert Game(player("alice", 10.5, 20.5), hunter(y=7), fills=tower).run(200)["z"].body.y == 7
    shut = [("stone", (0, 1, 15), (47, 4, 15)), ("oak_door", (10, 1, 15), (10, 1, 15))]
    assert Game(player("alice", 10.5, 20.5), hunter(), fills=shut).run(200)["z"].body.z < 16


def test_a_patrol_loops_its_route():
    route = ((10.5, 1, 18.5), (18.5, 1, 18.5), (18.5, 1, 10.5))
    wall = [("stone", (14, 1, 9), (14, 3, 19))]
    game = Game(hunter(route=route), fills=wall)
    near = (
        next((n for n, point in enumerate(route) if math.dist(point, game["z"].pos) < 0.6), None)
        for _ in range(160)
        if game.run(5)
    )
    visits = [n for n, _ in itertools.groupby(n for n in near if n is not None)]
    assert visits[:5] == [0, 1, 2, 0, 1]


def test_a_route_outside_the_world_is_refused():
    with pytest.raises(InputError, match=r"route\[2\] is outside"):
        Game(hunter(route=((1, 1, 1), (99, 1, 1))))


def test_a_wanderer_stays_on_its_platform_and_a_guard_on_its_spot():
    tower = [("stone", (6, 1, 6), (14, 6, 14))]
    game = Game(hunter(y=7), hunter("guard", 30.5, ai="guard", yaw=45), fills=tower)
    places = {game.run(50)["z"].pos for _ in range(40)}
    assert len(places) > 5
    assert {y for _, y, _ in places} == {7}
    assert (game["guard"].pos, game["guard"].body.yaw) == ((30.5, 1, 10.5), 45)


def test_mobs_keep_apart_from_each_other_but_not_from_players():
    cows = [hunter(f"cow{n}", type="cow") for n in range(5)]
    game = Game(player("alice", 10.5, 10.5), *cows).run(50)
    gaps = [
        math.dist(game[a.name].pos, game[b.name].pos) for a, b in itertools.combinations(cows, 2)
    ]
    assert min(gaps) > 0.85
    assert game["alice"].pos == (10.5, 1, 10.5)


def test_a_hurt_cow_runs_away():
    game = Game(player("alice", 20.5, 18.5, pitch=20), hunter(x=20.5, z=20.5, type="cow"))
    game.attack("alice").run(60)
    assert math.dist(game["z"].pos, game["alice"].pos) > 10


def test_every_mob_gets_its_path_when_searches_are_scarce():
    wall = [("stone", (2, 1, 15), (47, 4, 15))]
    pack = [hunter(f"z{n}", 5.5 + n) for n in range(12)]
    config = {**RELENTLESS, "behavior.path_steps_per_tick": 20}
    game = Game(player("alice", 10.5, 20.5, health=1e5), *pack, fills=wall, config=config)
    game.run(500)
    assert all(game[mob.name].body.z > 15 for mob in pack)
