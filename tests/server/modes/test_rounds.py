import attrs
import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.plain import structure
from bkstealth.server.modes.events import MODE_EVENT_FIELDS
from bkstealth.server.modes.result import Result
from bkstealth.server.modes.settings import Goal, ModeSettings
from bkstealth.server.world.actions import Leave
from support.worlds import Game, dummy, player


def fighter(name, x, z, **fields):
    """A player whom one blow kills. Yaw 0 faces +z."""
    return player(name, x, z, weapon="iron_sword", health=1.0, **fields)


def duel(ticks=None, **settings):
    pair = fighter("a", 8.5, 4.5), fighter("b", 8.5, 6.5, yaw=180)
    return Game(*pair, mode=ModeSettings("duel", **settings), ticks=ticks)


def events(game, kind):
    return [event for event in game.events if event["type"] == kind]


def leave(game, *names):
    game.queued += [Leave(name) for name in names]
    return game.run()


def test_the_last_one_standing_wins_and_the_dead_stay_dead():
    game = duel()
    assert game.run(5).world.mode.result is None
    assert game.attack("a").run().world.mode.result == Result("a", "elimination", {"a": 1, "b": 0})
    assert not game.run(90)["b"].body.alive


def test_a_double_kill_is_a_draw():
    result = duel().attack("a").attack("b").run().world.mode.result
    assert (result.winner, result.reason) == (None, "elimination")


def test_the_scenarios_ticks_is_the_time_limit():
    game = duel(ticks=30)
    assert game.run(29).world.mode.result is None
    assert game.run().world.mode.result == Result(None, "time", {"a": 0, "b": 0})


def test_a_kill_in_the_last_tick_counts():
    assert duel(ticks=30).run(29).attack("b").run().world.mode.result.winner == "b"


def test_best_of_three_ends_at_two_wins_and_each_round_starts_afresh():
    game = duel(rounds=3, break_ticks=10)
    game.attack("a").run()
    assert game.world.mode.result is None
    game.command(None, "/tp a 30 1 30")
    game.run(9)
    assert game["a"].pos == (8.5, 1, 4.5)
    assert game["b"].body.alive
    assert game.attack("a").run().world.mode.result == Result("a", "elimination", {"a": 2, "b": 0})
    assert [event["round"] for event in events(game, "round_start")] == [1, 2]


def test_a_new_round_brings_mobs_back_and_clears_arrows():
    archer = player("a", 8.5, 4.5, weapon="bow", yaw=90)
    mode = ModeSettings("duel", rounds=2, break_ticks=5)
    game = Game(archer, player("b", 30, 30), dummy("z", 20, 20), mode=mode, ticks=40)
    game.command(None, "/kill z")
    game.hold("a", "use").run(10).hold("a").run(29)
    assert sorted(entity.type for entity in game.world.entities.values())[0] == "arrow"
    game.run(6)
    assert sorted(e.type for e in game.world.entities.values()) == ["player", "player", "zombie"]
    assert game["z"].body.alive
    assert game["a"].gear.arrows == 64


def test_leaving_forfeits_the_whole_game_even_from_ahead():
    game = duel(rounds=5, break_ticks=5)
    game.attack("a").run(7).attack("a").run(7)
    result = leave(game, "a").world.mode.result
    assert (result.winner, result.reason) == ("b", "forfeit")


def test_leaving_between_rounds_forfeits_too():
    game = duel(rounds=3).attack("a").run(3)
    assert leave(game, "a").world.mode.result.winner == "b"


def test_both_leaving_in_one_tick_is_a_draw():
    assert leave(duel(), "a", "b").world.mode.result.winner is None


def test_with_a_kill_target_the_dead_respawn_and_kills_decide():
    game = duel(kills_to_win=2)
    game.attack("a").run(125)
    assert game["b"].body.alive
    assert game.world.mode.result is None
    game["b"].body.health = 1.0
    result = game.attack("a").run().world.mode.result
    assert (result.winner, result.reason) == ("a", "kills")


def test_at_the_time_limit_the_survivor_with_most_kills_wins():
    players = fighter("a", 8.5, 4.5), fighter("b", 8.5, 6.5), fighter("c", 30, 30)
    game = Game(*players, mode=ModeSettings("free_for_all"), ticks=20)
    result = game.attack("a").run(20).world.mode.result
    assert (result.winner, result.reason) == ("a", "time")


def teams(**settings):
    return Game(
        fighter("a", 8.5, 4.5, team="red"),
        fighter("b", 8.5, 6.5, team="red"),
        fighter("c", 8.5, 8.5, team="blue"),
        mode=ModeSettings("teams", **settings),
    )


def test_a_team_wins_together():
    assert teams().attack("b").run().world.mode.result.winner == "red"


def test_killing_a_teammate_scores_nothing():
    game = teams(kills_to_win=1).attack("a").run()
    assert not game["b"].body.alive
    assert game.world.mode.result is None


def test_only_a_teammate_may_be_listed():
    game = teams()
    assert game.command("a", "/bkstealth add B", operator=False).ok
    refusal = game.command("a", "/bkstealth add c", operator=False)
    assert not refusal.ok
    assert "team" in refusal.text


def test_a_stored_list_gives_no_cover_against_a_rival():
    hider, watcher = player("a", 8.5, 4.5, meter=60), player("b", 8.5, 8.5, yaw=180)
    meters = [
        Game(hider, watcher, allies={"a": ("b",)}, mode=mode).hold("a", "sneak").run(40)["a"]
        for mode in (None, ModeSettings("duel"))
    ]
    assert meters[0].hider.meter > 60 > meters[1].hider.meter


def test_bearings_are_given_away_after_a_quiet_and_then_repeated():
    mode = ModeSettings("duel", quiet_ticks=50, reveal_ticks=20)
    game = Game(player("a", 4.5, 4.5), player("b", 25.5, 4.5), mode=mode)
    a, b, spectator = game.watch("a"), game.watch("b"), game.watch(None)
    game.run(49)
    assert not a.told("reveal")
    game.run(21)
    # b is 21 blocks to the east, which is +x and yaw -90.
    assert [(e["name"], e["bearing"], e["distance"]) for e in a.told("reveal")] == [
        ("b", -90, 20)
    ] * 2
    assert "20 blocks east" in a.told("reveal")[0]["text"]
    assert b.told("reveal")[0]["bearing"] == 90
    assert not spectator.told("reveal")


@pytest.mark.parametrize(("victim_team", "reveals"), [("blue", 0), ("red", 1)])
def test_only_hitting_a_rival_ends_the_quiet(victim_team, reveals):
    game = Game(
        player("a", 8.5, 4.5, team="red"),
        player("b", 8.5, 6.5, team=victim_team),
        player("c", 30, 30, team="blue"),
        mode=ModeSettings("teams", quiet_ticks=50),
    )
    client = game.watch("a")
    game.run(40).attack("a").run(20)
    assert len(client.told("reveal")) == reveals


def hide_and_seek():
    mode = ModeSettings("hide_and_seek", head_start_ticks=20, quiet_ticks=10)
    seeker = fighter("s", 8.5, 4.5, team="seekers")
    return Game(seeker, fighter("h", 8.5, 6.5, yaw=180, team="hiders"), mode=mode, ticks=60)


def test_seekers_can_neither_act_nor_be_hurt_in_the_head_start():
    game = hide_and_seek().hold("s", "forward")
    for _ in range(20):
        game.attack("s").attack("h").run()
    assert game["s"].pos == (8.5, 1, 4.5)
    assert not game.hits()
    assert game.attack("s").run().world.mode.result.winner == "seekers"


def test_hiders_win_on_time_and_only_seekers_get_bearings():
    game = hide_and_seek()
    seeker, hider = game.watch("s"), game.watch("h")
    assert game.run(60).world.mode.result == Result("hiders", "time", {"hiders": 1, "seekers": 0})
    assert seeker.told("reveal")
    assert not hider.told("reveal")
    phases = [(event["phase"], event["ends"]) for event in hider.told("score")]
    assert list(dict.fromkeys(phases)) == [("head_start", 20), ("playing", 60), ("break", 160)]


def heist(ticks=200):
    goals = Goal("the vault", (8.5, 1, 14.5)), Goal("the gate", (8.5, 1, 4.5))
    return Game(player("thief", 8.5, 4.5), mode=ModeSettings("heist", goals=goals), ticks=ticks)


def test_a_heist_is_won_by_reaching_its_goals_in_order():
    game = heist()
    client = game.watch("thief")
    assert game.hold("thief", "forward").run(45).world.mode.result is None
    assert client.told("score")[-1]["goal"]["name"] == "the gate"
    result = game.hold("thief", "back").run(60).world.mode.result
    assert (result.winner, result.reason) == ("thief", "goal")


def test_a_heist_is_lost_to_death_or_the_clock():
    killed = heist()
    killed.command(None, "/kill thief")
    assert killed.world.mode.result == Result(None, "elimination", {"thief": 0})
    assert heist(ticks=5).run(5).world.mode.result == Result(None, "time", {"thief": 0})


def test_a_late_viewer_is_told_the_score_and_a_quiet_tick_says_nothing():
    game = duel(rounds=3, ticks=500).attack("a").run(150)
    client = game.watch("b")
    game.run(50)
    [score] = client.told("score")
    assert (score["round"], score["ends"]) == (2, 601)
    assert score["sides"][0] == {"name": "a", "wins": 1, "kills": 0, "alive": 1}


def test_the_listed_event_fields_are_those_sent():
    sent = duel().attack("a").run().events + heist().hold("thief", "forward").run(45).events
    fields = {e["type"]: set(e) - {"type"} for e in sent if e["type"] in MODE_EVENT_FIELDS}
    assert fields == {kind: set(names) for kind, names in MODE_EVENT_FIELDS.items()}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"type": "heist"}, "goals"),
        ({"type": "duel", "rounds": 0}, "rounds"),
        ({"type": "duel", "min_players": 3}, "min_players"),
        ({"type": "duel", "teams": ["a", "b"]}, "teams"),
        ({"type": "teams", "teams": ["a", "A"]}, "different name"),
    ],
)
def test_a_mode_that_cannot_be_played_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        structure(table, ModeSettings, "x.toml", key="mode")


def test_a_player_on_a_team_that_the_mode_lacks_is_refused():
    stray = attrs.evolve(fighter("a", 8.5, 4.5), team="red")
    with pytest.raises(InputError, match="hiders and seekers"):
        Game(stray, mode=ModeSettings("hide_and_seek"))


def test_a_crowd_is_told_its_table_once_a_second_at_most():
    crowd = [player(f"p{n}", 2.5 + 3 * (n % 8), 2.5 + 3 * (n // 8)) for n in range(40)]
    game = Game(*crowd, mode=ModeSettings("free_for_all"))
    client = game.watch("p39")
    game.run(30)
    told = len(client.told("score"))
    for victim in ("p0", "p1", "p2"):
        game.command(None, f"/kill {victim}")
    assert len(client.told("score")) == told + 1
    game.run(18)
    assert len(client.told("score")) == told + 2
    assert [side["alive"] for side in client.told("score")[-1]["sides"][:4]] == [0, 0, 0, 1]
