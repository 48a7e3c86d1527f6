import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bkstealth.server.commands import crowds
from bkstealth.server.commands.dispatch import COMMANDS
from bkstealth.server.world.actions import Command
from bkstealth.server.world.setup import Scripted
from bkstealth.server.world.step import intervene
from support.worlds import Game, dummy, player


@pytest.fixture
def game():
    return Game(
        player("alice", 8.5, 4.5), player("bob", 20.5, 20.5), dummy("z", 30.5, 30.5), light=None
    )


def test_operator_commands_are_refused_and_not_listed_without_rights(game):
    reply = game.command("alice", "/tp bob", operator=False)
    assert (reply.ok, reply.text) == (False, "/tp needs operator rights.")
    listed = {line.split()[0] for line in game.command("alice", "/help", operator=False).data}
    assert listed == {"/bkstealth", "/help", "/list", "/say"}


@pytest.mark.parametrize(
    ("text", "name", "pos"),
    [
        ("/tp 3 1 7", "alice", (3.5, 1, 7.5)),
        ("/tp @s ~1 ~ ~-2.25", "alice", (9.5, 1, 2.25)),
        ("/teleport BOB", "alice", (20.5, 1, 20.5)),
        ("/tp bob 3.0 1 7.0 90 10", "bob", (3, 1, 7)),
        ("/tp @e[type=minecraft:zombie] alice", "z", (8.5, 1, 4.5)),
    ],
)
def test_tp(game, text, name, pos):
    assert game.command("alice", text).ok
    assert game[name].pos == pos


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("/tp 3 0 7", "inside a wall"),
        ("/tp 300 1 7", "outside the world"),
        ("/tp alice nan 1 1", "Expected a number"),
        ("/tp alcie bob", "Did you mean 'alice'"),
        ("/give alice diamond_swrod", "Did you mean 'diamond_sword'"),
        ("/summon zombi", "Did you mean 'zombie'"),
        ("/effect give alice sleeep", "Did you mean 'sleep'"),
        ("/setblock 1 1 1 stoen", "stone"),
        ("/fill 0 0 0 47 11 470 stone", "the most is 32,768"),
        ("/enchant alice keen 5", "0 to 4"),
        ("/time set", "Usage: /time set"),
        ("/time set dusk", "Choose from: day"),
        ("/time add 5m", "not a time like"),
        ("/tp alice @a", "Only one is allowed"),
        ("/attribute @a generic.luck base set 1", "Only one is allowed"),
        ("/kill @e[type=zombie,limit=1]", "A selector is"),
        ("/effect give alice sleep 5 1", "one strength"),
        ("/fill 1 1 1 3 3 3 stone keep", "hollow, outline"),
        ("/sumon pig", "Did you mean 'summon'"),
        ("/tick freeze", "live server"),
    ],
)
def test_a_mistake_is_named(game, text, complaint):
    reply = game.command("alice", text)
    assert not reply.ok
    assert complaint in reply.text


def test_give_puts_each_thing_where_it_is_used(game):
    alice = game.watch("alice")
    for item in ("minecraft:iron_sword", "bow", "shield", "iron_chestplate", "arrow 6"):
        assert game.command("alice", f"/give @s {item}").ok
    assert alice.status.hotbar[:3] == ["iron_sword", "bow", None]
    assert (alice.status.offhand, alice.status.armor_points, alice.status.arrows) == (
        "shield",
        6,
        70,
    )


def test_enchantments_show_in_the_attributes(game):
    for piece in ("helmet", "chestplate", "leggings", "boots"):
        game.command("alice", f"/give alice leather_{piece}")
    game.command("alice", "/attribute alice bkoverhaul:crit_chance base set 0.05")
    game.command("alice", "/enchant alice bkoverhaul:keen 4")
    game.command("alice", "/enchant alice vicious 4")
    assert game.command("alice", "/attribute alice bkoverhaul:crit_chance get").data == 0.15
    assert game.command("alice", "/attribute alice bkoverhaul:crit_damage get").data == 0.5
    assert game.command("alice", "/attribute alice footwork:stealth get").data == 10 - 7


def test_a_zombie_that_is_given_a_bow_shoots():
    game = Game(player("alice", 8.5, 4.5), dummy("z", 8.5, 9.5, ai="guard", yaw=180), light=15)
    game.command(None, "/give z bow")
    assert {hit["cause"] for hit in game.run(400).hits()} == {"arrow"}


@pytest.fixture
def crowd(monkeypatch):
    monkeypatch.setattr(crowds, "MAX_COMMAND_TARGETS_PER_TICK", 2)
    return [dummy(f"z{n}", 2.5 + n, 4.5) for n in range(7)]


def test_a_command_on_a_crowd_is_shared_among_ticks_and_keeps_its_place(crowd):
    game = Game(*crowd)

    def silent():
        return sum("silence" in game[f"z{n}"].effects for n in range(7))

    assert game.command(None, "/effect give @e silence").text == "Gave silence to 7 entities."
    assert silent() == 2
    game.run()
    assert silent() == 4
    game.command(None, "/effect clear z6")
    game.run(3)
    assert (silent(), "silence" in game["z6"].effects) == (6, False)


def test_a_scripted_command_reaches_the_whole_crowd_in_its_tick(crowd):
    game = Game(*crowd, script=(Scripted(tick=2, command="/kill @e"),))
    assert [len(list(game.run().world.living())) for _ in range(2)] == [7, 0]


def test_a_command_reaches_the_whole_crowd_while_the_clock_is_frozen(crowd):
    world = Game(*crowd).world
    intervene(world, [Command(None, 1, "/kill @e", operator=True)])
    assert not list(world.living())


@pytest.mark.usefixtures("crowd")
def test_a_player_awaiting_respawn_is_given_an_item_whatever_their_share():
    game = Game(*(player(f"p{n}", 2.5 + n, 4.5) for n in range(4)))
    game.command(None, "/kill p0")
    game.command(None, "/kill p3")
    assert game.command(None, "/give @a bow").text == "Gave bow to 4 entities."
    game.run()
    assert all("bow" in game[f"p{n}"].gear.hotbar for n in range(4))


def test_summon_and_kill(game):
    assert game.command("alice", "/summon minecraft:spider ~3 ~ ~ dummy").ok
    assert game["@spider_1"].pos == (11.5, 1, 4.5)
    assert game.command(None, "/kill @e[type=!player]").text == "Killed 2 entities."
    assert sorted(actor.name for actor in game.run(20).world.living()) == ["alice", "bob"]
    assert game["@spider_1"] is None


def test_light_follows_blocks_and_time(game):
    alice = game.watch("alice")
    levels = []
    for text in (
        "/time set noon",
        "/time set midnight",
        "/setblock ~2 ~ ~ torch",
        "/setblock 10 1 4 air",
    ):
        assert game.command("alice", text).ok
        levels.append(alice.hud.light)
    assert levels == [15, 4, 12, 4]


def test_a_fill_lifts_out_whoever_it_buries_and_leaves_the_setup_alone(game):
    assert game.command(None, "/fill 7 1 3 9 3 5 stone").data == 27
    assert game["alice"].pos == (8.5, 4, 4.5)
    assert game.world.setup.terrain.block_at(8, 1, 4) == "air"


@pytest.mark.parametrize(
    ("mode", "changed", "core"), [("hollow", 5**3 - 3**3 + 1, "air"), ("outline", 98, "dirt")]
)
def test_a_fill_can_make_a_shell(game, mode, changed, core):
    game.command(None, "/setblock 14 3 14 dirt")
    assert game.command(None, f"/fill 16 5 16 12 1 12 glass {mode}").data == changed
    assert game.world.terrain.block_at(14, 3, 14) == core


def test_a_hollow_box_is_dark_until_a_torch_is_put_in(game):
    game.command(None, "/fill 12 1 12 16 5 16 stone hollow")
    assert game.world.terrain.light_at(14, 3, 14) == 0
    game.command(None, "/setblock 14 2 14 torch")
    assert game.world.terrain.light_at(14, 3, 14) == 14 - 1


def test_a_shell_that_leaves_the_map_changes_nothing(game):
    assert not game.command(None, "/fill 1 -1 1 5 5 5 glass hollow").ok
    assert game.world.terrain == game.world.setup.terrain


def test_a_fill_lifts_out_a_wide_mob_that_only_overlaps_it():
    game = Game(dummy("big", 10.9, 10.5, type="ghast"))
    assert game.command(None, "/setblock 12 1 10 stone").ok
    assert game["big"].pos == (10.9, 2, 10.5)


@pytest.mark.parametrize(("text", "ticks"), [("set 0.5d", 12_000), ("set 10s", 200), ("set 7", 7)])
def test_times_have_minecrafts_units(game, text, ticks):
    assert game.command(None, f"/time {text}").data == ticks


@pytest.mark.parametrize(
    "text",
    [
        "/setblock 6 1 6 oak_door[facing=east, open=true] destroy",
        "/effect give bob minecraft:invisibility 10 0 true",
    ],
)
def test_minecrafts_longer_spellings_are_accepted(game, text):
    assert game.command(None, text).ok


def test_a_spectator_has_no_body_and_sees_the_truth(game):
    alice, bob = game.watch("alice"), game.watch("bob")
    game.command("alice", "/gamemode spectator")
    assert bob.sees("alice") is None
    assert (alice.status.spectator, alice.sees("z").uid) == (True, 3)
    game.command("alice", "/gamemode survival")
    assert bob.sees("alice")
    assert (alice.sees("z"), alice.sees("bob").uid) == (None, 0)


def test_chat_reaches_everyone_as_plain_text(game):
    bob = game.watch("bob")
    game.command("alice", "hi \x1b[2J\nthere", operator=False)
    assert bob.told("chat") == [
        {"type": "chat", "from": "alice", "text": "hi \ufffd[2J\ufffdthere"}
    ]


WORDS = (
    "alice z @a @e @p @s ~ ~1 0 1 5 -1 2.5 1e9 99999999999 give clear set add get base infinite "
    "stone oak_door stone[ pig a:b spectator survival sleep keen bow generic.luck \0 é"
)


@settings(max_examples=60)
@given(st.sampled_from(["alice", None]), st.data())
def test_any_command_gets_one_reply(speaker, data):
    game = Game(player("alice", 4.5, 4.5), dummy("z", 2.5, 2.5))
    for name in COMMANDS:
        words = data.draw(st.lists(st.sampled_from(WORDS.split(" ")), max_size=7))
        assert game.command(speaker, " ".join([f"/{name}", *words])).command.id == 1
        assert len(game.world.replies) == 1
