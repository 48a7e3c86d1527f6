import math
from itertools import combinations

import attrs
import pytest

from bkstealth.clients.aim import nearest_enemy
from bkstealth.clients.programs import load_bot
from bkstealth.scenarios.game import play_game
from bkstealth.scenarios.load import load_scenario
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World
from support.worlds import Game

SEEDS = range(8)


@pytest.fixture(scope="module")
def heist():
    return load_scenario("heist").setup


def endings(setup, bot):
    entrants = {"you": load_bot(bot)}
    return [play_game(attrs.evolve(setup, seed=seed), entrants).reason for seed in SEEDS]


def mostly(reasons, reason):
    return reasons.count(reason) > len(reasons) / 2


def test_the_thief_gets_away_in_leather(heist):
    assert {piece.item.split("_")[0] for piece in heist.players[0].kit.armor.values()} == {
        "leather"
    }
    assert mostly(endings(heist, "thief"), "goal")


def test_the_brawler_dies(heist):
    assert set(endings(heist, "brawler")) == {"elimination"}


def test_the_thief_needs_its_arrows(heist):
    you = heist.players[0]
    unarmed = attrs.evolve(you, kit=attrs.evolve(you.kit, arrows=0))
    assert mostly(endings(attrs.evolve(heist, players=(unarmed,)), "thief"), "elimination")


def test_the_thief_needs_the_dark(heist):
    assert mostly(endings(attrs.evolve(heist, light=15), "thief"), "elimination")


def test_the_warden_climbs_the_well_for_whoever_treads_on_the_sculk(heist):
    warden = next(mob for mob in heist.mobs if mob.type == "warden")
    for x, alive in ((29.5, True), (27.5, False)):
        you = attrs.evolve(heist.players[0], pos=(x, 16, 17.5))
        game = Game(you, warden, terrain=heist.terrain, config={"life.respawn_ticks": 999}).run(200)
        assert game["you"].body.alive == alive
        assert game.run(500)["warden"].pos == pytest.approx(warden.pos, abs=0.2)


def test_friends_start_apart_and_unnoticed(heist):
    you = heist.players[0]
    friends = [attrs.evolve(you, name=name, pos=None) for name in ("ann", "bob")]
    world = World(attrs.evolve(heist, players=(you, *friends)))
    for _ in range(1200):
        step(world, [])
    players = world.players.values()
    assert all(math.dist(one.pos, other.pos) > 2.25 for one, other in combinations(players, 2))
    assert [player.body.health for player in players] == [20] * 3


def test_the_patrols_walk_their_whole_routes(heist):
    patrols = [mob for mob in heist.mobs if mob.route]
    game = Game(*patrols, terrain=heist.terrain)
    missed = {(mob.name, point) for mob in patrols for point in mob.route}
    for _ in range(300):
        game.run(5)
        missed = {(name, at) for name, at in missed if math.dist(game[name].pos, at) > 1}
    assert not missed


def test_partners_are_not_each_others_enemies(heist):
    you = heist.players[0]
    friend = attrs.evolve(you, name="ann")
    game = Game(you, friend, terrain=heist.terrain, mode=heist.mode)
    client = game.watch("you")
    game.run(2)
    assert client.sees("ann")
    assert nearest_enemy(client) is None
