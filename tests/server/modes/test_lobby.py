"""Modes on a live server, where players come and go."""

from bkstealth.server.modes.settings import ModeSettings
from bkstealth.server.world.actions import Join, Leave
from bkstealth.server.world.setup import Kit
from support.worlds import Game, player


def live(kind, *seats, fields=None, **settings):
    mode = ModeSettings(kind, open_seats=True, break_ticks=10, **settings)
    return Game(*seats, mode=mode, **fields or {})


def act(game, *actions):
    game.queued += actions
    return game.run()


def alive(game):
    return [name for name, one in game.world.players.items() if one.body.alive]


def test_a_game_waits_for_a_person_who_then_takes_the_open_seat():
    seat = player("you", 8.5, 4.5, weapon="diamond_sword", luck=3)
    game = live("duel", seat, player("rival", 30, 30, bot="idle")).run(50)
    assert (game.world.mode.phase, alive(game)) == ("waiting", ["rival"])
    act(game, Join("alice"))
    alice = game["alice"]
    assert game.world.mode.phase == "playing"
    assert (alice.pos, alice.gear.hotbar[0], alice.body.luck) == ((8.5, 1, 4.5), "diamond_sword", 3)


def test_a_joiner_takes_the_seat_of_their_own_name():
    game = live("duel", player("a", 8.5, 4.5), player("b", 30.5, 30.5))
    assert act(game, Join("B"))["B"].pos == (30.5, 1, 30.5)


def test_a_game_waits_for_min_players_and_the_dead_respawn_meanwhile():
    game = act(live("free_for_all", min_players=3), Join("a"), Join("b"))
    game.command(None, "/kill a")
    assert (game.run(70).world.mode.phase, alive(game)) == ("waiting", ["a", "b"])
    assert act(game, Join("c")).world.mode.phase == "playing"


def test_a_late_joiner_sits_out_the_round_and_plays_the_next_game():
    game = act(live("free_for_all"), Join("a"), Join("b")).run(300)
    act(game, Join("c"))
    assert alive(game) == ["a", "b"]
    game.command(None, "/kill a")
    assert game.world.mode.result.winner == "b"
    game.run(10)
    assert (game.world.mode.result, alive(game)) == (None, ["a", "b", "c"])


def test_an_early_joiner_plays_at_once_but_rejoining_is_no_second_life():
    game = act(live("free_for_all"), Join("a"), Join("b")).run(20)
    act(game, Join("c"))
    assert alive(game) == ["a", "b", "c"]
    game.command(None, "/kill c")
    act(act(game, Leave("c")), Join("C"))
    assert alive(game) == ["a", "b"]


def test_after_a_walkout_the_server_waits_again():
    game = act(live("duel"), Join("a"), Join("b"))
    assert act(game, Leave("a")).world.mode.result.winner == "b"
    assert game.run(10).world.mode.phase == "waiting"
    assert act(game, Join("c")).world.mode.phase == "playing"


def test_in_a_duel_the_winner_stays_on_and_the_others_take_turns():
    game = live("duel", player("one", 8.5, 4.5), player("two", 30.5, 30.5))
    act(game, Join("a"), Join("b"), Join("c"))
    loser = game.watch("a")
    assert alive(game) == ["a", "b"]
    game.command(None, "/kill a")
    assert alive(game.run(10)) == ["b", "c"]
    assert game["c"].pos == (8.5, 1, 4.5)
    assert "number 1" in loser.told("queued")[0]["text"]
    game.command(None, "/kill b")
    assert alive(game.run(10)) == ["a", "c"]


def test_joiners_even_out_the_teams_and_get_their_kits():
    kits = {"red": Kit(weapon="bow"), "blue": Kit(weapon="iron_axe")}
    game = live("teams", fields={"team_kits": kits})
    act(game, Join("a", "BLUE"), Join("b"), Join("c", "purple"), Join("d"))
    cast = [(one.team, one.gear.hotbar[0]) for one in game.world.players.values()]
    assert cast == [("blue", "iron_axe"), ("red", "bow"), ("red", "bow"), ("blue", "iron_axe")]


def test_nobody_can_form_a_team_where_all_play_alone():
    game = act(live("free_for_all"), Join("a", "gang"), Join("b", "gang"))
    assert not game.command("a", "/bkstealth add b", operator=False).ok


def test_a_spectator_is_no_player():
    game = act(live("duel"), Join("a"), Join("ghost", spectator=True))
    assert game.world.mode.phase == "waiting"
    act(game, Join("ghost"))
    assert game.world.mode.phase == "playing"
    game.command("ghost", "/gamemode spectator")
    assert game.world.mode.result.winner == "a"


def test_scenario_players_without_a_team_are_dealt_into_the_teams():
    game = Game(player("a", 4, 4), player("b", 9, 9, team="red"), mode=ModeSettings("teams"))
    assert (game["a"].team, game["a"].pos, game.world.mode.phase) == ("blue", (4, 1, 4), "playing")
