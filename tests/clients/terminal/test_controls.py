"""Keys and clicks, through the real engine, a tick at a time."""

import math

import pytest

from bkstealth.clients.aim import turn_between
from bkstealth.scenarios.load import load_scenario
from support.worlds import dummy, player

NORTH, WEST, SOUTH, EAST = 180, 90, 0, -90


def you(**fields):
    return player("you", 10.5, 10.5, **{"weapon": "iron_sword", **fields})


def hold(seat, key, ticks):
    """A held key repeats about thirty times a second."""
    for _ in range(ticks):
        seat.press(key, gap=0.033).run(1)


@pytest.mark.parametrize("stance", [(), ("c",), ("r",)])
@pytest.mark.parametrize(
    ("key", "x", "z", "yaw"),
    [("w", 10.5, 9.5, NORTH), ("left", 9.5, 10.5, WEST), ("pagedown", 11.5, 11.5, -45)],
)
def test_a_tap_steps_one_block_and_lets_go(sit, stance, key, x, z, yaw):
    seat = sit(you()).press(*stance, key).run(40)
    assert math.dist((seat.me.x, seat.me.z), (x, z)) < 0.25
    assert turn_between(seat.me.yaw, yaw) < 1
    assert seat.picture.velocity() == (0, 0)


@pytest.mark.parametrize("gap", [0.0, 0.15])
def test_quick_taps_add_up(sit, gap):
    seat = sit(you()).press("d", "d", "d", gap=gap).run(40)
    assert seat.me.x == pytest.approx(13.5, abs=0.25)


def test_holding_walks_at_full_speed_and_letting_go_stops_within_a_block_and_a_half(sit):
    seat = sit(you())
    hold(seat, "d", 40)
    assert seat.picture.velocity()[0] == pytest.approx(0.21586, abs=0.002)
    released_x = seat.me.x
    assert seat.run(40).me.x - released_x < 1.5


def test_two_keys_held_together_walk_diagonally(sit):
    seat = sit(you()).press("s")
    hold(seat, "d", 20)
    assert seat.me.x - 10.5 == pytest.approx(seat.me.z - 10.5, abs=0.1)
    assert seat.me.x > 12


def test_a_step_lines_you_up_with_a_doorway(sit):
    wall = [("stone", (12, 1, 0), (12, 3, 20)), ("air", (12, 1, 10), (12, 2, 10))]
    seat = sit(player("you", 10.5, 10.95), fills=wall).press(*"dddd").run(40)
    assert seat.me.x > 14


def test_turning_does_not_move_you_or_cost_the_still_bonus(sit):
    seat = sit(you()).press("c").run(8).press("D").run(4)
    assert seat.me.yaw == EAST
    seat.press("e", "e").run(4)
    assert (seat.me.yaw, seat.me.x, seat.me.z) == (SOUTH, 10.5, 10.5)
    assert "rising: light 0, still" in seat.text


def test_a_teleport_may_turn_you(sit):
    seat = sit(you()).press("d").run(20).type("/tp 20.5 1 20.5 90 0").run(5)
    assert seat.me.yaw == WEST


def test_walking_into_a_step_climbs_it_but_a_wall_ends_the_walk(sit):
    steps = [("stone", (12, 1, 0), (20, 1, 20)), ("stone", (14, 2, 0), (14, 3, 20))]
    seat = sit(you(), fills=steps).press(*"dddddd").run(80)
    assert (seat.me.y, round(seat.me.x, 1)) == (2, 13.7)
    assert [sent.hold for sent in seat.source.sent if sent.hold is not None][-1] == ()


def test_walking_into_a_door_opens_it_and_the_door_key_shuts_it(sit):
    wall = [("stone", (12, 1, 0), (12, 3, 20)), ("oak_door[facing=east]", (12, 1, 10), (12, 1, 10))]
    seat = sit(you(), fills=wall).press(*"ddd").run(40)
    assert seat.me.x > 13
    seat.press("o").run(3)
    assert seat.world.terrain.block(12, 1, 10).properties["open"] == "false"


def test_a_click_walks_round_a_wall(sit):
    seat = sit(you(), fills=[("stone", (13, 1, 7), (13, 3, 13))])
    column, row = seat.find("@↓")
    seat.screen.click(column + 12, row + 1, attacks=False)
    seat.run(120)
    assert math.dist((seat.me.x, seat.me.z), (16.5, 11.5)) < 0.5


def test_an_attack_turns_to_the_nearest_enemy_without_interrupting_the_walk(sit):
    seat = sit(you(), dummy("near", 13.5, 8.5), dummy("far", 13.5, 14.5))
    hold(seat, "d", 10)
    seat.press("f", gap=0.0)
    hold(seat, "d", 10)
    assert [event["name"] for event in seat.told("strike")] == ["near"]
    assert seat.me.x > 14.2


def test_a_second_attack_waits_until_the_swing_is_strong(sit):
    seat = sit(you(), dummy("cow", 10.5, 12.0, type="iron_golem")).press("tab", "f").run(2)
    first, second = seat.press("f").run(15).told("strike")
    assert second["damage"] / second["awareness_bonus"] > 0.85 * 6
    assert first["result"] == second["result"] == "hit"


def test_an_enemy_out_of_reach_is_said_so_and_enter_closes_in(sit):
    seat = sit(you(), dummy("z", 15.5, 10.5)).press("f").run(15)
    assert "Out of reach: 5.0 blocks" in seat.text
    assert seat.press("enter").run(40).told("strike")[0]["result"] == "hit"


def test_tab_chooses_another_target(sit):
    seat = sit(you(), dummy("near", 10.5, 12.0), dummy("far", 8.0, 10.5, type="skeleton"))
    assert "«far»" in seat.press("tab").text
    assert seat.press("f").run(3).told("strike")[0]["name"] == "far"


def test_a_jump_attack_lands_while_falling_even_at_a_sprint(sit):
    seat = sit(you(), dummy("z", 10.5, 12.5)).press("r", "g").run(20)
    (strike,) = seat.told("strike")
    assert (strike["jump"], strike["crit"]) == (True, pytest.approx(1.39))


def test_one_press_draws_the_bow_fully_and_hits_from_afar(sit):
    seat = sit(you(hotbar=("bow",)), dummy("z", 25.5, 20.5)).press("2", "f").run(10)
    (strike,) = seat.press("f").run(30).told("strike")
    assert (strike["cause"], strike["result"], seat.picture.status.arrows) == ("arrow", "hit", 63)


def test_a_spell_is_cast_once_and_then_tells_its_wait(sit):
    seat = sit(you(hotbar=("spell_sleep",)), dummy("z", 16.5, 7.5)).press("2", "f").run(20)
    assert "asleep" in seat.text
    assert "ready in 9 s" in seat.press("f").text


def test_the_shield_turns_to_the_enemy_and_blocks(sit):
    seat = sit(you(offhand="shield"), player("bob", 10.5, 8.5, weapon="iron_sword"))
    seat.press("b").run(10).other("bob", attack=True).run(1)
    assert "You block bob." in seat.text
    assert seat.me.health == 20


def test_a_shout_turns_a_guard(sit):
    seat = sit(you(), dummy("z", 10.5, 16.5, ai="guard")).run(1)
    seat.press("y").run(30)
    assert turn_between(seat.world.find("z").body.yaw, NORTH) < 20


def test_keys_typed_on_the_command_line_do_not_play(sit):
    seat = sit(you()).press("t").type("a swords cat").run(10)
    assert (seat.me.x, seat.me.z, seat.me.crouching) == (10.5, 10.5, False)
    assert "<you> a swords cat" in seat.text


def test_a_solo_game_waits_while_a_panel_is_open(sit):
    seat = sit(you())
    assert seat.press("?").source.paused
    assert not seat.press("k").source.paused
    assert seat.press("p", "escape", "escape").source.paused


def test_someone_who_only_taps_attack_can_beat_the_brawler(sit_at):
    winners = []
    for seed in range(6):
        seat = sit_at(load_scenario("duel", seed=seed).setup).press("c")
        while not (seat.told("round_end")):
            near = seat.game.target and math.dist(seat.game.target.pos, seat.me.pos) < 6
            seat.press(*["f"] * bool(near)).run(6)
        winners.append(seat.told("round_end")[0]["winner"])
    assert "you" in winners


def steal_by_keys(seat):
    def point(x, z):
        cursor_x, cursor_z = seat.press("x").game.attention.cursor
        seat.press(*"ad"[x > cursor_x] * abs(x - cursor_x), *"ws"[z > cursor_z] * abs(z - cursor_z))
        seat.canvas()
        return seat

    def walk():
        seat.press("enter").run(1).until(lambda: seat.game.pilot.destination is None, 2000)

    def watchman_has_passed():
        guards = [e for e in seat.picture.entities.values() if e.name == "watchman"]
        return any(abs(guard.yaw) < 30 and guard.z > seat.me.z + 0.5 for guard in guards)

    seat.press("c", "2").until(lambda: seat.picture.hud.tier == 4)
    point(5, 24)
    walk()
    point(2, 14).press("f").run(60)
    point(10, 14)
    walk()
    seat.until(lambda: seat.picture.hud.tier == 4)
    walk()
    point(31, 5)
    walk()
    seat.until(lambda: watchman_has_passed() or seat.told("round_end"), 1500)
    point(38, 12)
    walk()
    walk()


def test_the_heist_can_be_won_with_the_cursor_and_enter(sit_at):
    def wins(seed):
        seat = sit_at(load_scenario("heist", seed=seed).setup)
        steal_by_keys(seat)
        return "You win" in seat.text

    assert any(map(wins, range(4)))
