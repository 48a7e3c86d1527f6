"""What is drawn, from the real engine's views."""

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bkstealth.clients.terminal.canvas import Canvas
from bkstealth.clients.terminal.keys import ACTIONS
from bkstealth.scenarios.load import load_scenario
from bkstealth.server.world.actions import Command
from support.worlds import dummy, player

NORTH = 180
DEPTHS = ("truecolor", "256", "16", "none")


def you(**fields):
    return player("you", 20.5, 20.5, **{"weapon": "diamond_sword", **fields})


def cell(seat, dx, dz):
    """The glyph and background of a block, by its offset from you."""
    column, row = seat.game.attention.window.to_screen(seat.me.x + dx, seat.me.z + dz)
    my_column, my_row = seat.game.attention.window.to_screen(seat.me.x, seat.me.z)
    left, top = seat.find("@↓")
    column, row, canvas = column - my_column + left, row - my_row + top, seat.canvas()
    return canvas.row_text(row)[column : column + 2], canvas.back[row, column].astype(int)


@pytest.mark.parametrize("depth", ["truecolor", "256"])
def test_the_floor_darkens_with_every_level_of_light(sit, depth):
    torch = [("torch", (14, 1, 21), (14, 1, 21))]
    seat = sit(you(), fills=torch, light=None, day_tick=18000, depth=depth)
    brightness = [cell(seat, dx, 1)[1].sum() for dx in range(-5, 5)]
    assert all(np.diff(brightness) < 0)


def test_without_colour_the_glyphs_tell_the_light(sit):
    torch = [("torch", (14, 1, 21), (14, 1, 21))]
    seat = sit(you(), fills=torch, light=None, day_tick=18000, depth="none")
    assert [cell(seat, dx, 1)[0] for dx in (-6, -2, -1, 3, 4)] == ["☼ ", "::", ": ", ": ", "· "]


def test_what_is_behind_a_wall_is_dim_and_nobody_there_is_drawn(sit):
    seat = sit(you(), dummy("z", 25.5, 20.5), fills=[("stone", (23, 1, 18), (23, 4, 22))], light=9)
    (seen, bright), (wall, _), (unseen, dim) = (cell(seat, dx, 0) for dx in (2, 3, 5))
    assert (seen, wall, unseen) == ("· ", "##", "  ")
    assert dim.sum() < bright.sum() * 0.6
    assert "Nobody in sight" in seat.text
    assert "Z↓" not in seat.text


def test_heights_and_things_have_glyphs(sit):
    fills = [
        ("stone", (22, 1, 20), (22, 1, 20)),
        ("stone_slab", (24, 1, 20), (24, 1, 20)),
        ("air", (18, 0, 20), (18, 0, 20)),
        ("stone", (19, 1, 24), (22, 3, 27)),
        ("cobweb", (20, 1, 18), (20, 1, 18)),
    ]
    seat = sit(you(), fills=fills)
    places = [(2, 0), (4, 0), (-2, 0), (0, 4), (0, -2)]
    assert [cell(seat, *place)[0] for place in places] == ["▲ ", "≡≡", "▼▼", "+3", "░░"]


def test_from_a_wall_top_only_the_drops_at_your_feet_are_marked(sit):
    walls = [("stone", (x, 1, 10), (x, 4, 30)) for x in (20, 26)]
    seat = sit(attrs.evolve(you(), pos=(20.5, 5, 20.5)), fills=walls)
    assert [cell(seat, dx, 0)[0] for dx in (-1, 1)] == ["▼▼", "▼▼"]
    assert [cell(seat, dx, 5)[0] for dx in (0, 6)] == ["==", "=="]
    assert not any("▼" in cell(seat, dx, 5)[0] for dx in range(-2, 9))


def test_a_pit_is_marked_from_afar(sit):
    seat = sit(you(), fills=[("air", (28, 0, 18), (32, 0, 22))])
    assert cell(seat, 8, 0)[0] == "▼▼"


def test_a_mob_shows_its_facing_and_awareness(sit):
    seat = sit(you(), dummy("z", 24.5, 22.5, yaw=90, effects=("sleep",)))
    assert (cell(seat, 4, 2)[0], cell(seat, 4, 1)[0]) == ("Z←", "zZ")


def test_a_harmless_mob_raises_no_alarm(sit):
    seat = sit(you(), dummy("v", 24.5, 22.5, type="villager")).run(2)
    assert "alert" in seat.text
    assert "!" not in seat.text


def test_a_hider_shows_opacity_and_leaves_a_mark_on_vanishing(sit):
    seat = sit(you(), player("bob", 20.5, 26.5, meter=60))
    assert "40% seen" in seat.text
    seat.type("/effect give bob invisibility").until(lambda: not seat.picture.entities)
    assert cell(seat, 0, 6)[0][0] == "?"


def test_a_sound_is_drawn_on_the_side_that_it_came_from(sit):
    seat = sit(you(), player("bob", 28.5, 20.5), fills=[("stone", (23, 1, 0), (23, 4, 40))])
    seat.other("bob", shout=True).run(1)
    (column, row), (my_column, my_row) = seat.find("(shout)"), seat.find("@↓")
    assert (column > my_column, row) == (True, my_row)


@pytest.mark.parametrize("depth", DEPTHS)
def test_cones_show_where_a_look_drains_you(sit, depth):
    seat = sit(you(), dummy("z", 14.5, 16.5, yaw=-90), depth=depth).press("v").run(4)
    inside, too_wide, too_far, aura = (
        cell(seat, *at)[0][1] for at in [(1, -4), (-4, -7), (5, -4), (0, 1)]
    )
    assert (inside, too_wide, too_far, aura) == ("!", "-", " ", "°")
    seat.press("c").until(lambda: seat.picture.hud.tier == 1)
    assert cell(seat, 1, -4)[0][1] == "'"


def test_the_cursor_takes_the_map_with_it(sit):
    seat = sit(you(), fills=[("hay_block", (20, 0, 45), (20, 0, 45))]).press("x", *"s" * 25)
    assert "hay block" in seat.text
    assert "@↓" in seat.press("escape").text


def test_the_cursor_keeps_up_with_a_creature_until_it_is_moved(sit):
    seat = sit(you(), player("bob", 24.5, 20.5)).press("x")
    seat.other("bob", hold=("forward",)).run(20).other("bob", hold=()).run(10)
    assert "A player, facing" in seat.text
    x, z = seat.game.attention.cursor
    assert z >= 24
    seat.press("W", "d").canvas()
    assert seat.game.attention.cursor == (x + 1, z - 5)


def test_a_threat_beyond_the_map_is_put_on_its_edge(sit):
    seat = sit(you(), dummy("z", 22.5, 35.5), light=15)
    column, row = seat.find("Z…")
    assert (column, row) == (seat.find("@↓")[0] + 4, seat.find("empty: light")[1] - 1)
    seat.size = (120, 50)
    assert "Z↓" in seat.text
    assert "Z…" not in seat.text


def test_the_heist_at_80_columns_shows_what_is_never_blind_and_what_is_further_off(sit_at):
    text = sit_at(load_scenario("heist").setup).run(2).text
    assert "unaware never blind" in text
    assert "◆…" in text


def test_a_full_hotbar_is_named_at_80_columns(sit_at, sandbox):
    assert "2bow 3axe 4bol 5sle 6dis 7sil 8poi 9inv" in sit_at(sandbox).text


def test_a_spectator_sees_the_cones_that_threaten_whom_they_follow(sit):
    seat = sit(you(), player("bob", 30.5, 30.5, meter=60), dummy("z", 24.5, 26.5, yaw=-90))
    seat.type("/gamemode spectator").run(2).press("v")
    assert "Following bob" in seat.text
    assert "'" in seat.text
    assert "!" not in seat.text


def test_examine_says_whether_your_tier_blinds_it(sit):
    mobs = dummy("z", 25.5, 20.5), dummy("s", 20.5, 27.5, type="spider")
    seat = sit(you(meter=60), *mobs, size=(120, 40))
    assert "Your tier blinds it" in seat.press("x").text
    assert "Not blinded: that takes" in seat.press("tab").text
    assert "Stealth 3" in seat.text


@pytest.mark.parametrize("depth", DEPTHS)
def test_every_cue_is_in_words_and_sound(sit, depth):
    seat = sit(you(), player("bob", 20.5, 26.5), depth=depth, light=15)
    assert "Exposed" in seat.text
    seat.press("c").until(lambda: seat.picture.hud.tier == 1)
    assert "rising chime: Stealth 1" in seat.text
    assert "rising: light 15, still" in seat.text
    seat.until(lambda: seat.picture.hud.tier == 2).other("bob", yaw=NORTH).run(8)
    assert all(word in seat.text for word in ("WATCHED", "looking at you", "slow"))
    seat.until(lambda: seat.picture.hud.tier == 1)
    assert "falling chime: Stealth 1" in seat.text
    seat.until(lambda: seat.picture.hud.tier == 0)
    assert "low tone: stealth broken" in seat.text
    seat.until(lambda: "medium" in seat.text)
    chimes = [cue for cue in seat.ears.heard if cue != "heartbeat"]
    assert chimes == ["tier_up", "tier_up", "tier_down", "break"]
    assert "heartbeat" in seat.ears.heard


def test_the_red_edges_grow_with_the_ramp(sit):
    def red_cells():
        back = seat.canvas().back.astype(int)
        return np.count_nonzero(back[..., 0] > back[..., 2] + 30)

    seat = sit(you(), player("bob", 20.5, 26.5), size=(120, 40)).press("c").run(8)
    calm = red_cells()
    seat.other("bob", yaw=NORTH).run(8)
    faint = red_cells()
    seat.run(200)
    assert calm + 200 < faint < red_cells() - 200


def test_the_bar_has_four_marks_and_sits_above_the_hotbar(sit):
    seat = sit(you(meter=72))
    _, row = seat.find("Stealth 2")
    bar, hotbar = seat.text.splitlines()[row : row + 2]
    assert bar.partition("Stealth 2")[2].split()[0] == "1"
    assert all(mark in bar.partition("Stealth 2")[2] for mark in "234")
    assert "1 sword" in hotbar


def test_death_names_the_killer_and_how_exposed_you_were(sit):
    seat = sit(you(health=1), player("bob", 20.5, 22.5, yaw=NORTH, weapon="iron_sword"), light=12)
    seat.run(8).other("bob", attack=True).run(1)
    assert all(word in seat.text for word in ("You died", "bob", "light 12"))
    seat.until(lambda: seat.me.alive)
    assert "You died" not in seat.text


def test_names_and_chat_stay_text(sit):
    seat = sit(you(), player("[red]b[/]", 23.5, 20.5))
    seat.source.queued.append(Command("[red]b[/]", 1, "[bold]hi[/bold] {x}", False))
    assert "<[red]b[/]> [bold]hi[/bold] {x}" in seat.run(1).text
    chat = {"type": "chat", "from": "eve", "text": "\x1b[2J\x9b1m\u202ea\n<bob> b"}
    seat.source.tell({"type": "tick", "tick": 3, "events": [chat]})
    assert all(char.isprintable() for char in seat.text.replace("\n", ""))
    assert "a <bob> b" in seat.text


def test_names_that_would_run_together_show_the_nearer(sit):
    seat = sit(you(), player("alice", 24.5, 23.5), player("assassin", 25.5, 23.5), light=15)
    above = seat.text.splitlines()[seat.find("@↓")[1] + 2][22:]
    assert "".join(filter(str.isalpha, above)) == "alice"


def test_wide_characters_take_two_cells_and_accents_none():
    canvas = Canvas.blank(8, 1)
    assert canvas.write(0, 0, "忍e\u0301x") == 4
    assert str(canvas) == "忍éx    "


def test_help_lists_every_key_and_fits_a_small_screen_by_scrolling(sit):
    seat = sit(you()).press("?")
    pages = seat.text + seat.press("pagedown").text
    for action in ("crouch", "sprint", "jump_attack", "block", "shout", "door", "cones", "command"):
        assert ACTIONS[action].meaning in pages
    assert "your aura" in pages


def test_a_spectator_follows_anyone_and_sees_their_meter(sit):
    seat = sit(you(), player("bob", 40.5, 40.5, meter=99.5), dummy("z", 5.5, 5.5))
    seat.type("/gamemode spectator").run(2)
    assert all(words in seat.text for words in ("Spectating", "Following bob", "Stealth 4"))
    assert "Following z" in seat.press("tab").text
    assert "Z↓" in seat.text
    assert "Free camera" in seat.press("d").text


KEYS = sorted({key for action in ACTIONS.values() for key in action.keys} | {"backspace", "忍"})


@pytest.fixture(scope="module")
def sandbox():
    return load_scenario("sandbox").setup


@pytest.mark.parametrize("depth", ["truecolor", "none"])
def test_no_keys_clicks_or_sizes_break_the_screen(sit_at, sandbox, depth):
    seat = sit_at(sandbox, depth=depth)
    sizes = st.tuples(st.integers(0, 130), st.integers(0, 45))

    @settings(max_examples=40)
    @given(st.lists(st.sampled_from(KEYS), max_size=8), sizes, sizes, st.booleans())
    def play(keys, size, mouse, attacks):
        seat.size = size
        for key in keys:
            seat.press(key).run(2)
        seat.screen.hover(*mouse)
        seat.screen.click(*mouse, attacks)
        assert seat.canvas().chars.shape == size[::-1]

    play()
