"""Expected values are from Minecraft 1.20.1's formulas, worked by hand."""

import pytest

from bkstealth.server.world.setup import Kit
from support.worlds import Game, armor_set, dummy, player


def duel(weapon="diamond_sword", config=None, **bob):
    """Alice faces Bob, two blocks south of her, and he faces her."""
    alice = player("alice", 8.5, 4.5, weapon=weapon)
    return Game(alice, player("bob", 8.5, 6.5, **{"yaw": 180, **bob}), config=config)


def damages(game):
    return [hit["damage"] for hit in game.hits()]


@pytest.mark.parametrize(
    ("weapon", "damage"), [(None, 1), ("wooden_sword", 4), ("iron_axe", 9), ("netherite_axe", 10)]
)
def test_weapon_damage(weapon, damage):
    assert damages(duel(weapon).attack("alice").run()) == [damage]


@pytest.mark.parametrize(("armor", "damage"), [("diamond", 1.89), ("iron", 7 * (1 - 11.5 / 25))])
def test_armour(armor, damage):
    assert damages(duel(armor=armor).attack("alice").run()) == pytest.approx([damage])


def test_protection_takes_four_percent_a_level():
    game = duel(armor=armor_set("diamond", protection=4)).attack("alice").run()
    assert damages(game) == pytest.approx([1.89 * (1 - 0.04 * 16)])


@pytest.mark.parametrize(("wait", "charge"), [(1, 0.12), (6, 0.52), (11, 0.92), (12, 1)])
def test_a_miss_resets_the_charge(wait, charge):
    game = duel().steer("alice", yaw=90, attack=True).run(wait)
    game.steer("alice", yaw=0, attack=True).run()
    assert damages(game) == pytest.approx([7 * (0.2 + 0.8 * charge**2)])


def test_changing_the_held_item_resets_the_charge():
    game = Game(player("a", 8.5, 4.5, hotbar=("iron_axe",)), player("b", 8.5, 6.5))
    game.steer("a", slot=1, attack=True).run()
    assert damages(game) == pytest.approx([9 * (0.2 + 0.8 * (0.5 * 0.9 / 20) ** 2)])


@pytest.mark.parametrize(("z", "lands"), [(7.8, True), (7.81, False)])
def test_reach_is_three_blocks_from_the_eyes_to_the_box(z, lands):
    assert bool(Game(player("a", 8.5, 4.5), player("b", 8.5, z)).attack("a").run().hits()) == lands


def test_a_swing_stops_at_the_first_body_or_block():
    line = player("a", 8.5, 4.5), player("far", 8.5, 7.2), player("near", 8.5, 6.4)
    assert [hit["victim"] for hit in Game(*line).attack("a").run().hits()] == ["near"]
    assert not Game(*line, fills=[("glass", (8, 2, 5), (8, 2, 5))]).attack("a").run().hits()


def test_a_crit_multiplies_the_base_but_not_sharpness():
    alice = player("a", 8.5, 4.5, meter=99.5, kit=Kit("diamond_sword", sharpness=5))
    game = Game(alice, player("b", 8.5, 7.0, health=40)).attack("a").run()
    assert damages(game) == pytest.approx([7 * 2.8 + 3])


@pytest.mark.parametrize(("rules", "crit"), [("both", 1.39), ("cloak", 1.5)])
@pytest.mark.parametrize(("ticks", "falling"), [(3, False), (9, True)])
def test_only_the_falling_half_of_a_jump_crits(rules, crit, ticks, falling):
    game = Game(player("a", 8.5, 4.5, pitch=30), player("b", 8.5, 6.5), rules=rules)
    game.hold("a", "jump").run(ticks).attack("a").run()
    assert game.hits()[0]["crit"] == (crit if falling else 1)


def test_within_ten_ticks_only_a_larger_hit_counts_and_only_by_the_difference():
    game = Game(
        player("sword", 8.5, 6.5, weapon="iron_sword"),
        player("same", 8.5, 10.5, weapon="iron_sword", yaw=180),
        player("axe", 10.5, 8.5, weapon="iron_axe", yaw=90),
        dummy("z", 8.5, 8.5, type="villager"),
        rules="bk",
    )
    game.attack("sword").run().attack("same").run().attack("axe").run()
    assert damages(game) == [6, 3]
    assert damages(game.run(7).attack("same").run()) == pytest.approx(
        [6, 3, 6 * (0.2 + 0.8 * 0.76**2)]
    )


def test_a_hit_lost_to_invulnerability_costs_no_meter():
    a, b = player("a", 8.5, 4.5, weapon="iron_axe"), player("b", 8.5, 9.5, yaw=180, meter=50)
    game = Game(a, b, dummy("z", 8.5, 7, type="villager")).attack("a").run().attack("b").run()
    assert game["b"].hider.meter == 50


def test_knockback_is_0_4_away_and_up():
    body = duel().attack("alice").run()["bob"].body
    assert (body.vx, body.vy, body.vz) == pytest.approx((0, 0.4 - 0.0784 / 2, 0.4))


def test_a_sprinting_hit_shoves_further_and_ends_the_sprint():
    game = duel().hold("alice", "forward", "sprint").attack("alice").run()
    assert game["bob"].body.vz == pytest.approx(0.4 / 2 + 0.5)
    assert not game["alice"].body.sprinting


def test_a_trade_of_blows_is_even_and_can_kill_both():
    fighters = {"weapon": "iron_sword", "health": 5}
    game = Game(player("a", 8.5, 4.5, **fighters), player("b", 8.5, 6.5, yaw=180, **fighters))
    for name in "ab":
        game.hold(name, "forward", "sprint").attack(name)
    game.run()
    assert game["a"].body.vz == -game["b"].body.vz
    assert {event["victim"] for event in game.events if event["type"] == "death"} == {"a", "b"}


@pytest.mark.parametrize(("raised_ticks", "blocked"), [(4, False), (5, True)])
def test_a_shield_works_after_five_ticks(raised_ticks, blocked):
    game = duel(offhand="shield").hold("bob", "use").run(raised_ticks).attack("alice").run()
    assert damages(game) == [0 if blocked else 7]


def test_a_shield_does_not_cover_the_back():
    game = duel(offhand="shield", yaw=0).hold("bob", "use").run(5).attack("alice").run()
    assert damages(game) == [7]


def test_an_axe_disables_a_shield_for_100_ticks():
    game = duel("iron_axe", offhand="shield").hold("bob", "use")
    bob = game.watch("bob")
    game.run(5).attack("alice").run()
    assert (bob.me.blocking, bob.me.cooldown) == (False, 99)
    game.run(103)
    assert not bob.me.blocking
    game.run()
    assert bob.me.blocking


def test_a_swing_with_the_shield_up_is_refused_with_a_reason():
    game = duel(offhand="shield")
    bob = game.watch("bob")
    game.hold("bob", "use").attack("bob").run()
    assert not game.hits()
    assert "let go of use" in bob.told("refused")[0]["reason"]


def test_a_sweep_hits_bystanders_for_one_but_spares_allies_and_costs_no_more():
    alice = player("alice", 8.5, 4.5, weapon="iron_sword", meter=60)
    game = Game(alice, player("b", 8.5, 6.5), player("c", 9.5, 6.5), player("ally", 7.5, 6.5))
    game.command("alice", "/bkstealth add ally")
    game.attack("alice").run()
    assert {hit["victim"]: hit["damage"] for hit in game.hits()} == pytest.approx(
        {"b": 7.8, "c": 1}
    )
    assert game["alice"].hider.meter == 40


def test_without_friendly_fire_only_the_attackers_own_list_protects():
    game = duel(config={"friendly_fire": False})
    game.command("alice", "/bkstealth add bob")
    game.attack("alice").attack("bob").run()
    assert [hit["attacker"] for hit in game.hits()] == ["bob"]


@pytest.mark.parametrize(("difficulty", "damage"), [("easy", 2.5), ("normal", 3), ("hard", 4.5)])
def test_difficulty_scales_a_mobs_blow(difficulty, damage):
    game = Game(player("a", 8.5, 4.5), dummy("z", 8.5, 5.5), config={"difficulty": difficulty})
    game.world.blows.append((game["z"], game["a"]))
    assert damages(game.run()) == [damage]


def test_a_modded_weapon_has_the_configs_damage_and_speed():
    weapons = {"mod:dagger": {"damage": 4, "attacks_per_second": 2}}
    game = duel("mod:dagger", config={"weapons": weapons, "crit": {"base_chance": 0}})
    game.steer("alice", yaw=90, attack=True).run(5)
    game.steer("alice", yaw=0, attack=True).run()
    assert damages(game) == pytest.approx([4 * (0.2 + 0.8 * 0.55**2)])


def test_a_changed_weapon_keeps_what_is_left_out():
    game = duel(config={"weapons": {"diamond_sword": {"damage": 10}}, "crit": {"base_chance": 0}})
    game.steer("alice", yaw=90, attack=True).run(6)
    game.steer("alice", yaw=0, attack=True).run()
    assert damages(game) == pytest.approx([10 * (0.2 + 0.8 * 0.52**2)])


def test_a_pickaxe_has_its_own_stab_multiplier():
    config = {"awareness": {"weapons": {"iron_pickaxe": {"unaware": 2}}}}
    alice = player("alice", 8.5, 4.5, weapon="iron_pickaxe", crit_chance=0)
    game = Game(alice, dummy("z", 8.5, 6.5, type="pillager"), config=config)
    assert damages(game.attack("alice").run()) == [4 * 2]
