import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.inputs import Input
from bkstealth.scenarios.load import builtin_scenarios, load_scenario, scenario_config
from bkstealth.scenarios.maps import builtin_maps
from bkstealth.server.world.setup import ArmorPiece, Kit, Scripted, SpawnPoint
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World

ALICE = '[[player]]\nname = "alice"\npos = [8.5, 1, 4.5]\n'
ZOMBIE = '[[mob]]\nname = "z"\ntype = "zombie"\npos = [8.5, 1, 7.0]\n'
CLEAN = f"""
title = "A tier-4 opener"
seed = 1
ticks = 220
rules = "bk"

[world]
size = [32, 12, 32]
time = "midnight"
light = 0
fill = [{{ block = "stone", from = [0, 0, 0], to = [31, 0, 31] }}]

[config]
crit.base_chance = 0

{ALICE}weapon = "diamond_sword"
armor = "iron"
meter = 99.5
effects = ["night_vision"]

{ZOMBIE}ai = "guard"
traits = ["all_seeing"]

[[at]]
tick = 1
who = "alice"
hold = ["sneak"]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        path = tmp_path / "ma scène.toml"
        path.write_bytes(text.encode())
        return load_scenario(path, **options).setup

    return load


def test_every_fixed_key_reaches_the_setup(load):
    setup = load(CLEAN)
    assert (setup.title, setup.seed, setup.ticks, setup.rules) == ("A tier-4 opener", 1, 220, "bk")
    assert (setup.day_tick, setup.light, setup.config.crit.base_chance) == (18000, 0, 0)
    assert [setup.terrain.block_at(31, y, 31) for y in (0, 1)] == ["stone", "air"]
    (alice,), (zombie,) = setup.players, setup.mobs
    assert (alice.pos, alice.meter, alice.effects) == ((8.5, 1, 4.5), 99.5, ("night_vision",))
    assert (alice.kit.weapon, alice.kit.arrows) == ("diamond_sword", 64)
    assert alice.kit.armor["legs"] == ArmorPiece("iron_leggings")
    assert (zombie.type, zombie.ai, zombie.traits) == ("zombie", "guard", ("all_seeing",))
    assert setup.script == (Scripted(1, "alice", Input(("sneak",))),)


def test_an_untidy_file_gives_the_same_setup(load):
    untidy = "\ufeff" + CLEAN.replace("\n", "\r\n")
    for clean, spelt in {
        '"bk"': '"BK"',
        '"midnight"': '"Midnight"',
        '"stone"': '"minecraft:Stone"',
        '"diamond_sword"': '"minecraft:Diamond_Sword"',
        '"iron"': '"Iron"',
        '"night_vision"': '"minecraft:night_vision"',
        '"zombie"': '"Minecraft:Zombie"',
        '"all_seeing"': '"All-Seeing"',
        'who = "alice"': 'Who = "ALICE"',
        "220": "220.0",
        "7.0": "7",
        "[31, 0, 31]": "[31.0, 0, 31]",
    }.items():
        untidy = untidy.replace(clean, spelt)
    assert load(untidy) == load(CLEAN)


def test_an_armor_table_sets_pieces_and_enchantments(load):
    armor = """armor = { set = "gold", keen = 4, head = "none", feet = "leather", chest = { \
item = "mod:plate", points = 12, keen = 1, vicious = 2 } }"""
    assert load(ALICE + armor).players[0].kit.armor == {
        "chest": ArmorPiece("mod:plate", keen=1, vicious=2, points=12),
        "legs": ArmorPiece("golden_leggings", keen=4),
        "feet": ArmorPiece("leather_boots", keen=4),
    }


def test_kits_layer_from_scenario_to_team_to_player(load):
    setup = load(
        """
        kit = { weapon = "iron_sword", arrows = 6 }
        mode = { type = "teams", kits.Red = { weapon = "bow", offhand = "shield" } }
        spawn = [{ pos = [2, 1, 2], team = "RED" }]
        player = [
          { name = "a", team = "red", arrows = 1 },
          { name = "b", team = "blue" },
          { name = "c", team = "Blue", weapon = "fist" },
        ]
        """
    )
    assert [(player.team, player.kit) for player in setup.players] == [
        ("Red", Kit("bow", offhand="shield", arrows=1)),
        ("blue", Kit("iron_sword", arrows=6)),
        ("blue", Kit(arrows=6)),
    ]
    assert setup.spawns == (SpawnPoint((2, 1, 2), team="Red"),)


def test_an_armored_mob_keeps_its_weapon(load):
    assert load(ZOMBIE.replace("zombie", "skeleton") + "armor = 'iron'").mobs[0].kit.weapon == "bow"


def test_an_action_can_repeat(load):
    script = load(ALICE + "[[at]]\ntick = 2\nevery = 3\nuntil = 8\nwho = 'alice'\nattack = true")
    assert [entry.tick for entry in script.script] == [2, 5, 8]


def test_config_layers(load, tmp_path, caplog):
    mine = tmp_path / "mine.toml"
    mine.write_text("[meter]\nhit_cost = 1\nhurt_cost = 1\nfill_dark = 9")
    scenario = "[config.meter]\nhurt_cost = 2\nfill_dark = 2"
    options = {"config_file": mine, "overrides": {"meter.fill_dark": 3}}
    config = load(scenario, **options).config
    assert (config.meter.hit_cost, config.meter.hurt_cost, config.meter.fill_dark) == (1, 2, 3)
    assert "sets meter.hurt_cost, so the value in" in caplog.text
    assert scenario_config(tmp_path / "ma scène.toml", **options) == config


def test_paths_are_relative_to_the_scenario(load, tmp_path):
    (tmp_path / "me.py").write_text("async def play(bot): pass")
    (tmp_path / "yard.map").write_text("[layers 0-0]\n##\n##\n[layer 3] fill air\n")
    setup = load("world.map = 'yard.map'\nplayer = [{ name = 'a', bot = 'me.py' }]")
    assert setup.players[0].bot == str(tmp_path / "me.py")
    assert setup.terrain == load_scenario(tmp_path / "yard.map").setup.terrain


def test_modded_blocks_can_be_defined(load):
    setup = load(
        "[world]\nblocks.'mod:lamp' = { like = 'glass', light = 12 }\n"
        "fill = [{ block = 'mod:lamp', from = [3, 1, 3] }]"
    )
    assert setup.terrain.light_at(4, 1, 3, 15) == 11


@pytest.mark.parametrize("name", sorted({*builtin_scenarios(), *builtin_maps()}))
def test_built_ins_load_by_name_in_any_case(name):
    assert load_scenario(name.upper(), seed=7).setup.seed == 7


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match=r"dule: no such file .* Did you mean 'duel'"):
        load_scenario("dule")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        (ALICE + "ticks = 5", r"player\[1\].ticks: .* It belongs at the top level"),
        ("[[players]]", "players: unknown key .* Did you mean 'player'"),
        (ALICE + "armour = 'iron'", r"player\[1\].armour: .* Did you mean 'armor'"),
        (ALICE + "armor = 'irn'", r"player\[1\].armor: unknown armour set .* 'iron'"),
        (ALICE + "armor = { set = 'iron', keen = 5 }", r"player\[1\].armor: .* up to level 4"),
        (ALICE + "armor = { keen = 1 }", r"player\[1\].armor: there is no piece to enchant"),
        (
            ALICE + "weapon = 'diamond_swrod'",
            r"player\[1\].weapon: .* Did you mean 'diamond_sword'",
        ),
        (ALICE + "offhand = 'sheild'", r"player\[1\].offhand: .* Did you mean 'shield'"),
        ("kit.hotbar = ['fist', 'boww']", r"kit.hotbar\[2\]: .* Did you mean 'bow'"),
        (ALICE + "health = nan", r"player\[1\].health: expected a finite number"),
        (ALICE + "bot = 'asassin'", r"player\[1\].bot: .* Did you mean 'assassin'"),
        (ALICE + "bot = 'gone.py'", r"player\[1\].bot: gone.py: No such file"),
        (ALICE + "allies = ['alice']", r"player\[1\].allies: 'alice' is not another player"),
        (ALICE.replace(", 1,", ", 0,"), "player 'alice': pos: .* inside a wall"),
        (ALICE.replace("8.5", "99"), "player 'alice': pos: .* outside the world"),
        (ALICE.replace(", 1,", ","), r"player\[1\].pos: expected a list of 3"),
        (ALICE + ALICE.replace("alice", "ALICE"), r"player\[2\].name: 'ALICE' is already taken"),
        ("[[player]]", r"player\[1\]: the key 'name' is missing"),
        (ZOMBIE.replace("zombie", "zombi"), r"mob\[1\].type: .* Did you mean 'zombie'"),
        ("spawn = [{ pos = [3, 0, 3] }]", r"spawn\[1\].pos: .* inside a wall"),
        (ALICE + "[[at]]\ntick = 1\nwho = 'alise'", r"at\[1\]: who: .* Did you mean 'alice'"),
        (ALICE + "[[at]]\ntick = 0\nwho = 'alice'", r"at\[1\].tick: expected at least 1"),
        (ALICE + "[[at]]\ntick = 1\nhold = []", r"at\[1\]: the key 'who' is missing"),
        (ZOMBIE + "[[at]]\ntick = 1\nwho = 'z'\nhold = []", r"at\[1\]: z is a mob"),
        ("at = [{ tick = 1, until = 9999999, command = 'hi' }]", r"at\[1\]: repeats pass the"),
        ("world = { size = [4, 4, 4], map = 'crypt' }", "world: give `size` or `map`"),
        ("world.size = [99999, 4, 4]", "world.size: .*1024"),
        ("world.time = 'dusk'", "world.time: unknown choice"),
        ("world.fill = [{ block = 'ston', from = [1, 1, 1] }]", r"world.fill\[1\]: .*stone"),
        ("config.crit.base_chanse = 0", "config.crit.base_chanse: .* 'base_chance'"),
        ("mode.type = 'dual'", "mode.type: .* Did you mean 'duel'"),
    ],
    ids=lambda value: value[-30:],
)
def test_errors_name_file_key_and_cause(load, text, message):
    with pytest.raises(InputError, match=f"scène.toml: {message}"):
        load(text)


@pytest.mark.parametrize(("mob", "damage"), [("vindicator", 5), ("skeleton", 2)])
def test_a_mob_without_its_weapon_punches(load, mob, damage):
    guard = f'[[mob]]\ntype = "{mob}"\npos = [8.5, 1, 5.5]\nyaw = 180\nweapon = "none"\n'
    world = World(load(ALICE + guard))
    for _ in range(15):
        step(world)
    assert world.players["alice"].body.health == 20 - damage


def test_modded_things_without_numbers_are_each_noted_once(load, caplog):
    load(
        'world.fill = [{ block = "mod:gear", from = [0, 1, 0] }]\n'
        'config.weapons."mod:spear".damage = 5\n'
        'kit = { weapon = "mod:dagger", hotbar = ["mod:spear"], armor.chest = "mod:plate" }\n'
        + ALICE
    )
    counts = [caplog.text.count(f" mod:{name}") for name in ("gear", "dagger", "plate", "spear")]
    assert counts == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[player]\nname = "a"', r"player: .* \[\[double brackets\]\]"),
        ("crit.base_chance = 0", r"crit: settings go under \[config\]"),
        ("[[mobs]]", "mobs: .* Did you mean 'mob'"),
        (ALICE + "armor.helmet = 'iron'", "helmet: .* Choose from .*head"),
        (ZOMBIE + "route = [[2, 1, 2], [9, 0, 2]]", r"mob 'z': route\[2\]: .* inside a wall"),
    ],
)
def test_usual_slips_are_named(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)
