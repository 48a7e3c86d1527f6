import json
import math

import pytest

from bkstealth.protocol.terrain.terrain import Terrain
from support.worlds import Game, dummy, player

TRACES = 16


@pytest.mark.parametrize("index", range(TRACES))
def test_movement_matches_the_reference_traces(shared_data, index):
    cases = json.loads((shared_data / "movement.json").read_text())["cases"]
    assert len(cases) == TRACES
    case = cases[index]
    terrain = Terrain((32, 16, 32))
    for fill in case["blocks"]:
        properties = ",".join(f"{k}={v}" for k, v in fill.get("properties", {}).items())
        terrain.fill(fill["block"] + (properties and f"[{properties}]"), fill["from"], fill["to"])
    x, y, z = case["start"]["pos"]
    game = Game(player("a", x, z, y, yaw=case["yaw"]), terrain=terrain)
    for controls in case["controls"]:
        game.steer("a", hold=tuple(controls["keys"]), yaw=controls.get("yaw"))
        for tick in range(controls["from"], controls["to"]):
            game.run()
            where = f"{case['name']}, tick {tick}"
            assert game["a"].pos == pytest.approx(case["positions"][tick], abs=1e-4), where
            assert game["a"].body.grounded == case["on_ground"][tick], where


@pytest.mark.parametrize(
    ("keys", "blocks_per_tick"),
    [
        (("forward",), 0.21586),
        (("forward", "sprint"), 0.28062),
        (("forward", "sneak"), 0.06476),
        (("forward", "left"), 0.22026),
        (("back", "sprint"), 0.21586),
        (("forward", "sneak", "sprint"), 0.06476),
    ],
)
def test_steady_speeds(keys, blocks_per_tick):
    game = Game(player("a", 20.5, 20.5)).hold("a", *keys).run(30)
    assert game["a"].body.moved == pytest.approx(blocks_per_tick, abs=1e-5)


def test_a_jump_peaks_at_1_2522_and_lands_on_its_twelfth_tick():
    game = Game(player("a", 8.5, 8.5)).hold("a", "jump").run().hold("a")
    heights = [game.run()["a"].body.y - 1 for _ in range(11)]
    assert max(heights) == pytest.approx(1.2522, abs=1e-4)
    assert heights[-2] > 0
    assert heights[-1] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(("drop", "damage"), [(3, 0), (4, 1), (10, 7)])
def test_fall_damage_ignores_armour(drop, damage):
    game = Game(player("a", 8.5, 8.5, 1 + drop, armor="diamond")).run(30)
    assert game["a"].body.health == 20 - damage


def test_water_breaks_a_fall():
    game = Game(player("a", 8.5, 8.5, 11), fills=[("water", (7, 1, 7), (9, 2, 9))]).run(60)
    assert game["a"].body.health == 20


def test_stairs_are_walked_up_but_a_fence_cannot_be_jumped():
    stairs = [
        ("stone_stairs[facing=south]", (8, 1, 6), (8, 1, 6)),
        ("stone", (8, 1, 7), (8, 1, 20)),
    ]
    assert Game(player("a", 8.5, 4.5), fills=stairs).hold("a", "forward").run(25)["a"].pos[1] == 2
    fence = [("oak_fence", (0, 1, 6), (20, 1, 6))]
    game = Game(player("a", 8.5, 4.5), fills=fence).hold("a", "forward", "jump").run(60)
    assert game["a"].pos[2] == pytest.approx(6 + 6 / 16 - 0.3)


def test_the_worlds_sides_are_walls():
    game = Game(player("a", 1.5, 1.5, yaw=135)).hold("a", "forward").run(30)
    assert game["a"].pos == pytest.approx((0.3, 1, 0.3))


def test_a_player_with_no_room_to_stand_stays_crouched():
    roof = [("stone_slab[type=top]", (8, 2, 6), (8, 2, 8))]
    game = Game(player("a", 8.5, 5.5), fills=roof).hold("a", "sneak", "forward").run(30)
    assert game.hold("a").run(5)["a"].body.crouching


def test_a_wall_ends_a_sprint():
    game = Game(player("a", 8.5, 4.5), fills=[("stone", (0, 1, 8), (20, 3, 8))])
    assert game.hold("a", "forward", "sprint").run(5)["a"].body.sprinting
    assert not game.run(20)["a"].body.sprinting


def test_a_swimmer_can_climb_out_onto_a_bank():
    pool = [("stone", (0, 1, 0), (20, 3, 20)), ("water", (6, 1, 3), (10, 3, 7))]
    game = Game(player("a", 8.5, 5.5, 2), fills=pool).hold("a", "forward", "jump").run(70)
    assert game["a"].pos[2] > 8.3
    assert not game["a"].body.in_water


def test_drowning_begins_at_tick_320_and_repeats_every_20():
    game = Game(player("a", 8.5, 8.5), fills=[("water", (7, 1, 7), (9, 5, 9))])
    assert [game.run(ticks)["a"].body.health for ticks in (319, 1, 19, 1)] == [20, 18, 18, 16]


def test_ice_is_slippery():
    def slide(block):
        game = Game(player("a", 8.5, 4.5), fills=[(block, (0, 0, 0), (47, 0, 47))])
        start = game.hold("a", "forward").run(80)["a"].pos
        velocity = game["a"].body.vz
        return math.dist(start, game.hold("a").run(80)["a"].pos) / velocity

    # A geometric series in the drag, 0.91 x slip, cut short where the velocity is dropped.
    assert slide("stone") == pytest.approx(1 / (1 - 0.91 * 0.6), rel=0.05)
    assert slide("ice") == pytest.approx(1 / (1 - 0.91 * 0.98), rel=0.05)


def test_the_void_kills():
    game = Game(player("a", 8.5, 8.5), fills=[("air", (7, 0, 7), (9, 0, 9))]).run(110)
    assert [event["cause"] for event in game.events if event["type"] == "death"] == ["void"]


def test_a_dummy_stays_where_it_is_put():
    game = Game(player("a", 8.5, 4.5, pitch=-30), dummy("z", 8.5, 6.5, 3)).attack("a").run(20)
    assert game.hits()
    assert game["z"].pos == (8.5, 3, 6.5)
