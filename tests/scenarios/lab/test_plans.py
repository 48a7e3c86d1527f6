import math
from pathlib import Path

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.scenarios.lab.job import Ticket
from bkstealth.scenarios.lab.plans import Request, parse_range, plan_match, plan_sweep
from bkstealth.scenarios.lab.play import seat_game
from bkstealth.scenarios.lab.seating import unique_names
from support.batches import RING, write_bot


def seated(*bots, scenario="ring.toml", seed=0):
    return seat_game(plan_match(Request(bots, scenario, seed)), Ticket(0, seed))


def cast(seating):
    return [(one.name, one.team) for one in seating.setup.players]


def test_sides_swap_with_the_seed_and_take_their_kits_along():
    games = [seated("assassin", "brawler", seed=seed).setup.players for seed in (0, 1, 2, -1)]
    assert [players[0].name for players in games] == ["assassin", "brawler"] * 2
    assert {(players[0].pos, players[0].kit.weapon) for players in games} == {
        ((5.5, 1, 4.5), "iron_sword")
    }


def test_a_second_copy_keeps_its_name_on_either_side():
    assert cast(seated("idle", "idle", seed=1)) == [("idle_2", None), ("idle", None)]


def test_any_file_name_becomes_a_legal_and_distinct_player_name():
    wishes = ["my böt", "@a", "Idle", "idle", "x" * 30, "x" * 20]
    assert unique_names(wishes) == ["my_b_t", "_a", "Idle", "idle_2", "x" * 16, "x" * 14 + "_2"]


def test_three_bots_play_a_free_for_all_among_themselves():
    for scenario in (None, "duel", "ring.toml"):
        setup = seated("idle", "archer", "sentry", scenario=scenario).setup
        assert setup.mode.type == "free_for_all"
        assert [one.name for one in setup.players] == ["idle", "archer", "sentry"]
        assert len({one.pos for one in setup.players} - {None}) == 3


def test_one_bot_for_each_team_fills_that_team():
    seating = seated("idle", "sentry", scenario="teams", seed=1)
    assert cast(seating) == [
        *[(name, "red") for name in ("sentry", "sentry_2", "sentry_3")],
        *[(name, "blue") for name in ("idle", "idle_2", "idle_3")],
    ]
    assert seating.contestant_by_side == {"red": "sentry", "blue": "idle"}


def test_more_bots_than_teams_are_split_in_order():
    seating = seated("idle", "archer", "sentry", "idle", scenario="teams")
    assert cast(seating) == [
        ("idle", "red"),
        ("archer", "red"),
        ("sentry", "blue"),
        ("idle_2", "blue"),
    ]
    assert seating.contestant_by_side == {"red": "idle+archer", "blue": "sentry+idle_2"}


def test_a_lone_bot_plays_the_scenarios_own_rival_or_is_refused():
    assert cast(seated("idle", scenario="duel")) == [("idle", None), ("rival", None)]
    with pytest.raises(InputError, match="two bots"):
        seated("idle")


def test_a_script_follows_the_seats_that_it_names():
    Path("ring.toml").write_text(RING + '[[at]]\ntick = 1\nwho = "second"\ncommand = "/kill First"')
    [line] = seated("idle", "sentry", seed=1).setup.script
    assert (line.who, line.command) == ("idle", "/kill sentry")


def test_on_a_bare_map_duellists_start_indoors_apart_unseen_and_armed():
    rows = ["#" * 24, *["#" + "." * 10 + "#" + "." * 11 + "#"] * 8, "#" + "." * 22 + "#", "#" * 24]
    layers = "\n".join(["[layer 0] fill stone", "[layers 1-3]", *rows, "[layer 4] fill stone"])
    Path("hall.map").write_text(layers + "\n[layer 8] fill air\n")
    starts = set()
    for seed in range(6):
        setup = seated("idle", "idle", scenario="hall.map", seed=seed).setup
        (x, y, z), (other_x, other_y, other_z) = places = [one.pos for one in setup.players]
        assert y == other_y == 1
        assert math.dist(*places) > 8
        assert not clear_line(setup.terrain.grid, x, 2.62, z, other_x, 2.62, other_z)
        assert {one.kit.weapon for one in setup.players} == {"iron_sword"}
        starts.add(tuple(places))
    assert len(starts) == 3


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("k=0.5:2.5:0.5", ["0.5", "1.0", "1.5", "2.0", "2.5"]),
        ("k=0:0.3:0.1", ["0.0", "0.1", "0.2", "0.3"]),
        ("k = 9 : 4 : -2", ["9", "7", "5"]),
        ("k=1:1:1", ["1"]),
        ("k=sight, mod", ["sight", "mod"]),
    ],
)
def test_ranges_include_both_ends_and_do_not_drift(text, values):
    assert parse_range(text) == ("k", values)


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("tier4.crit_damage", "expected KEY="),
        ("tier4.crit_damage=1:2", "expected KEY="),
        ("tier4.crit_damage=a:b:c", "expected KEY="),
        ("tier4.crit_damage=0:inf:1", "expected KEY="),
        ("tier4.crit_damage=1:2:0", "never get"),
        ("tier4.crit_damage=2:1:1", "never get"),
        ("tier4.crit_damage=0:1e9:1e-9", "at most 200"),
        ("tier4.crit_damag=1:2:1", "crit_damage"),
        ("tier4.crit_damage=-1:1:1", "at least 0"),
        ("tier4.hold=90:100:10", "hold=100"),
        ("world.light=0:16:16", "0 to 15"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_game(vary, cause):
    with pytest.raises(InputError, match=cause):
        plan_sweep(Request((), "ring.toml"), [vary])


def test_two_keys_make_a_grid():
    job = plan_sweep(Request((), "ring.toml"), ["world.light=0,15", "friendly_fire=true,false"])
    grid = [(one.setup.light, one.setup.config.friendly_fire) for one in job.fixtures]
    assert grid == [(0, True), (0, False), (15, True), (15, False)]


def test_comparing_configs_that_come_to_the_same_is_refused():
    Path("b.toml").write_text("tier4.crit_damage = 3")
    request = Request((write_bot("a", "pass"), "idle"), "ring.toml")
    job = plan_sweep(request, [], Path("b.toml"))
    assert [one.setup.config.tier4.crit_damage for one in job.fixtures] == [1.5, 3]
    Path("ring.toml").write_text(RING + "[config]\ntier4.crit_damage = 2")
    with pytest.raises(InputError, match="same config"):
        plan_sweep(request, [], Path("b.toml"))
