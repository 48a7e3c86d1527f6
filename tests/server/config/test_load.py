import attrs
import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.load import load_config, parse_override, with_overrides
from bkstealth.server.config.plain import structure, unstructure
from bkstealth.server.config.root import Config


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "mon règlement.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(path)

    return load


def test_a_partial_section_keeps_its_other_values(load):
    assert attrs.astuple(load("tier4.enter = 95").tier4) == (95.0, 80.0, 1.5, 1.0)


def test_untidy_spelling_gives_the_same_config(load):
    clean = load(
        'visibility = "mod"\ncrit.enable_for_mobs = true\nmeter.update_ticks = 5\n'
        'meter.fill_dark = 2.0\nperception.overrides = ["zombie=3", "a:b=none"]\n'
        'perception.tags.non_visual = ["husk"]\nmobs.zombie.health = 5.0\n'
    )
    untidy = load(
        '\ufeffVisibility = "MOD"\r\ncrit.enableForMobs = true\r\nmeter.update_ticks = 5.0\r\n'
        'meter.fill_dark = 2\r\nperception.overrides = ["Minecraft:Zombie = 3", "A:b=None"]\r\n'
        'perception.tags.Non-Visual = ["minecraft:Husk"]\r\nmobs."minecraft:ZOMBIE".health = 5\r\n'
    )
    assert repr(untidy) == repr(clean)
    assert clean.crit.enable_for_mobs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("crit.base_chanse = 0", "crit.base_chanse: unknown key .* Did you mean 'base_chance'"),
        ("crit.base_chance = '0.5'", "crit.base_chance: expected a number, got the text '0.5'"),
        ("crit.base_chance = true", "crit.base_chance: expected a number, got true"),
        ("crit.base_chance = nan", "crit.base_chance: expected a finite number, got nan"),
        ("crit.base_chance = 5", "crit.base_chance: expected at most 1, got 5"),
        ("meter.update_ticks = 0", "meter.update_ticks: expected at least 1"),
        ("meter.update_ticks = 4.5", "meter.update_ticks: expected a whole number"),
        ("friendly_fire = 1", "friendly_fire: expected true or false"),
        ("visibility = 'site'", "visibility: unknown choice 'site'. Did you mean 'sight'"),
        ("crit = 3", "crit: expected a table"),
        ("aura.diameters = [1, 2]", "aura.diameters: expected a list of 4, got a list of 2"),
        ("aura.diameters = [1, 2, -3, 4]", r"aura.diameters\[3\]: expected at least 0"),
        ("aura.armor_points = [1, 2, 2, 4]", "aura.armor_points: each row"),
        ("tier2.hold = 71", r"tier2.hold: 71 is above tier2.enter \(70\)"),
        ("tier2.enter = 90", "tier3.enter: 85 is below tier2.enter"),
        ("perception.overrides = ['a:b=5']", "perception.overrides: 'a:b=5' is not like"),
        ("perception.overrides = ['a b=1']", "perception.overrides: 'a b' is not an id"),
        ("perception.overrides = 'a:b=1'", "perception.overrides: expected a list"),
        ("perception.tags.kean = []", "perception.tags: unknown tag 'kean'. Did you mean 'keen'"),
        ("mobs.zombie.health = -1", "mobs.zombie.health: expected at least"),
        ("crit.enableForMobs = true\ncrit.enable_for_mobs = false", "crit: .* given twice"),
        ("mobs.zombie = {}\nmobs.Zombie = {}", "mobs: 'zombie' is given twice"),
        ("perception.overrides = ['zombi=1']", "perception.overrides: .* Did you mean 'zombie'"),
        ("mobs.skelton.health = 3", "mobs: .* Did you mean 'skeleton'"),
        ("detection.traits.cow = ['def']", r"detection.traits.cow\[1\]: .* Did you mean 'deaf'"),
        ("datapack = []", "datapack: .* Did you mean 'datapacks'"),
        ("include = ['mon règlement.toml']", "include: .* in a cycle"),
        ("include = ['gone.toml']", "include: .*gone.toml: No such file"),
        ("enableForMobs = true", "enableForMobs: .* It belongs at 'crit.enable_for_mobs'"),
        ("[meter]\nvisibility = 'mod'", "meter.visibility: .* It belongs at the top level"),
        ("awareness.weapons.iron_swrod = {}", "awareness.weapons: .* Did you mean 'iron_sword'"),
        ("a." * 100_000 + "a = 1", "a key has more than the limit of 100 parts"),
        ("crit = ", "not valid TOML"),
        ("#\nfriendly_fire = False", "not valid .* `friendly_fire = False`. .* in lower case"),
        ("visibility = mod", "not valid TOML: .* Text needs quotes"),
        ("crit.base_chance = 0,5", "not valid TOML: .* decimals with a point"),
        ("[mobs.mod:ogre]", "not valid TOML: .* colon needs quotes"),
        (r'datapacks = ["C:\Users\me"]', "not valid TOML: .* Write paths with /"),
        ('"crit.base_chance" = 0', "crit.base_chance: .* without quotes"),
        ('"shout cue radius" = 9', "shout cue radius: .*`bkstealth config import`"),
        ("rules = 'bk'", "rules: .* top level of a scenario"),
        ("mobs.player.health = 40", "mobs.player: a player is not a mob"),
        ("mobs.ogre.health = 3", "mobs: .* spelt 'modid:name'"),
        ("weapons.iron_swrod.damage = 3", "weapons: .* Did you mean 'iron_sword'"),
        ("sound.cues = ['*door*, 4']", r"sound.cues\[1\]: only a leading \*"),
        ("a = " + "[" * 5000, "nested too deeply|not valid TOML"),
        ("crit.base_chance = 0".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_errors_name_file_key_and_cause(load, text, message):
    with pytest.raises(InputError, match=f"règlement.toml: ({message})"):
        load(text)


def test_an_oversized_file_is_refused(load):
    with pytest.raises(InputError, match="larger than the limit of 16 MiB"):
        load(b"#" * (16 * 2**20 + 1))


def test_overrides_are_checked_together():
    config = with_overrides(Config(), {"tier1.enter": 20, "tier1.hold": 10})
    assert (config.tier1.enter, config.tier1.hold) == (20, 10)
    with pytest.raises(InputError, match=r"tier1\.hold: 35 is above"):
        with_overrides(Config(), {"tier1.enter": 20})


def test_tables_merge_by_key():
    config = with_overrides(Config(), {"mobs.zombie.health": 5, "mobs.Zombie.damage": 1})
    assert (config.mobs["zombie"].health, config.mobs["zombie"].damage) == (5, 1)


def test_plain_data_round_trips():
    config = with_overrides(Config(), {"mobs.a:b.health": 5, "awareness.weapons.bow.unaware": 1})
    assert structure(unstructure(config), Config, "recording") == config


def test_command_line_overrides():
    assert parse_override("tier4.crit_damage=2") == ("tier4.crit_damage", 2)
    assert parse_override("visibility=mod") == ("visibility", "mod")
    assert parse_override('perception.overrides=["a:b=3"]') == ("perception.overrides", ["a:b=3"])


def test_included_files_apply_first(load, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "mobs.toml").write_text("include = ['owl.toml']\ntier1.hold = 60")
    (tmp_path / "more" / "owl.toml").write_text("[mobs.'mod:owl']\nhealth = 6\ndamage = 2")
    config = load("include = ['more/mobs.toml']\nmobs.'mod:owl'.damage = 9\ntier1.hold = 40")
    assert (config.mobs["mod:owl"].health, config.mobs["mod:owl"].damage) == (6, 9)
    assert config.tier1.hold == 40
