import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.load import load_scenario
from bkstealth.scenarios.testing.run import run_scenario

STAGE = """
ticks = 8
world.light = 0
player = [{ name = "Alice", pos = [8.5, 1, 4.5], weapon = "diamond_sword", meter = 99.5 }]
mob = [{ name = "z", type = "zombie", ai = "dummy", pos = [8.5, 1, 7], yaw = -90 }]
at = [{ tick = 2, who = "alice", attack = true }, { tick = 3, who = "alice", command = "/x" }]
"""


@pytest.fixture
def run(tmp_path):
    def run(expect, stage=STAGE):
        (tmp_path / "s.toml").write_text(f"{stage}\nexpect = [{{ {expect} }}]")
        return run_scenario(load_scenario(tmp_path / "s.toml"))

    return run


@pytest.mark.parametrize(
    "expect",
    [
        'tick = 2, who = "ALICE", Meter = 79.5, tier = 3.0, watched = false',
        'tick = 4, until = 7, who = "alice", meter = { min = 78.7, max = 78.7 }',
        'tick = 1, who = "alice", pos = [8.5, { min = 1 }, 4.5]',
        'tick = 1, who = "z", target = "none", awareness = "Unaware", yaw = 270',
        'tick = 8, who = "z", health = 0',
        'tick = 2, event = [{ type = "hit", damage = 28.93 }, { type = "death", victim = "Z" }]',
        'tick = 3, until = 8, event = { type = "hit", count = 0 }',
        'tick = 2, who = "alice", hud.tier = 3, me.alive = true, told = { type = "strike" }',
        'tick = 1, who = "alice", sees.z.type = "minecraft:zombie"',
        'tick = 3, who = "alice", reply.ok = false',
    ],
)
def test_true_expectations_pass(run, expect):
    assert run(expect).failures == []


@pytest.mark.parametrize(
    ("expect", "told"),
    [
        ('tick = 2, who = "alice", meter = 79.51', "tick 2, alice: meter: wanted 79.51, got 79.5"),
        ('tick = 4, who = "alice", meter = 1', "last update: -0.8 (standing, light 0)"),
        ('tick = 1, until = 8, who = "alice", tier = 4', "tick 2, alice: tier: wanted 4, got 3"),
        ('tick = 2, who = "z", health = { min = 1 }', "wanted at least 1, got 0"),
        ('tick = 2, who = "z", health = 5', "melee 7 x crit 2.8 (1 + base 0.3 + tier 4 1.5)"),
        ('tick = 1, who = "z", target = "alice"', 'wanted "alice", got "none"'),
        ('tick = 1, who = "z", rank = "none"', 'wanted "none", got 1'),
        ('tick = 1, who = "z", pos = [8.5, 1]', "wanted [8.5, 1], got [8.5, 1, 7]"),
        ('tick = 2, event = { type = "hit", crit = 2 }', "x awareness 1.5 x armour 0.984"),
        ('tick = 2, event = { type = "hit", count = 0 }', "wanted 0, got 1"),
        ('tick = 1, who = "alice", hud.watched = true', "hud.watched: wanted true, got false"),
        ('tick = 1, who = "alice", sees.z = false', "sees.z: wanted false, got true"),
        ('tick = 1, who = "alice", sees.z.health = 3', "sees.z.health: wanted 3, got 20"),
        ('tick = 1, who = "alice", hears.kind = "walk"', "wanted at least 1, got 0"),
    ],
)
def test_false_expectations_say_wanted_got_and_why(run, expect, told):
    (failure,) = run(expect).failures
    assert told in failure


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ('tick = 9, who = "alice", tier = 0', "tick 9 never comes"),
        ('tick = 0, who = "alice", tier = 0', "tick: expected at least 1"),
        ('tick = 5, until = 4, who = "alice", tier = 0', "`until` is before `tick`"),
        ('who = "alice", tier = 0', "the key 'tick' is missing"),
        ("tick = 1, tier = 0", "the key 'who' is missing"),
        ('tick = 1, who = "alice"', "it checks nothing"),
        ('tick = 1, who = "alise", tier = 0', "who: .* Did you mean 'alice'"),
        ('tick = 1, who = "alice", teir = 0', "unknown field 'teir'. Did you mean 'tier'"),
        ('tick = 1, who = "z", meter = 0', "unknown field 'meter'"),
        ('tick = 1, who = "z", hud.tier = 0', "who: no player is called 'z'"),
        ('tick = 1, who = "alice", hud.teir = 0', "hud: unknown field 'teir'"),
        ('tick = 1, who = "alice", tier = "4"', 'tier: "4" can never match'),
        ('tick = 1, who = "alice", meter = nan', "meter: expected a finite number"),
        ('tick = 1, who = "alice", meter = {}', "meter: an empty table checks nothing"),
        ('tick = 1, who = "alice", meter = { min = 2, max = 1 }', "meter: min is above max"),
        ('tick = 1, who = "alice", meter = { min = 2, mx = 1 }', "meter: mx: unknown key"),
        ('tick = 1, who = "alice", sees.zz = false', "sees.zz: nobody is called 'zz'"),
        ('tick = 1, events = { type = "hit" }', "events: .* Did you mean 'event'"),
        ('tick = 1, event = { type = "hti", count = 0 }', "event: unknown type 'hti'"),
        ('tick = 1, event = { type = "hit", crti = 1, count = 0 }', "event: unknown field 'crti'"),
        ('tick = 1, event = { type = "hit", victim = "y", count = 0 }', "event: victim: unknown"),
        ('tick = 1, who = "alice", hears = { kind = "wlak", count = 0 }', "hears: kind: unknown"),
        ('tick = 1, who = "z", awareness = "aware"', "awareness: .* Did you mean 'unaware'"),
        ('tick = 1, who = "z", target = "alise"', "target: .* Did you mean 'alice'"),
        ('tick = 1, who = "z", target = false', "target: .* Choose from alice, z, none"),
        ('tick = 1, who = "z", effects = ["asleep"]', "effects: .* Did you mean 'sleep'"),
        ('tick = 1, event = { type = "hit", cause = "mele", count = 0 }', "event: cause: unknown"),
    ],
)
def test_an_expectation_that_cannot_run_is_an_error(run, expect, message):
    with pytest.raises(InputError, match=rf"s.toml: expect\[1\]: {message}"):
        run(expect)


def test_a_refused_command_is_noted_unless_expected(run):
    (note,) = run('tick = 1, who = "z", rank = 1').notes
    assert note.startswith("tick 3: /x was refused")
    assert run('tick = 3, who = "alice", reply.ok = false').notes == []


def test_without_ticks_it_runs_to_the_last_mention(run):
    assert run('tick = 31, who = "z", rank = 1', STAGE.replace("ticks = 8", "")).ticks == 31


def test_bots_play_and_a_crash_fails_the_test(run, tmp_path):
    stage = 'world.light = 0\nplayer = [{ name = "a", bot = "me.py" }]'
    source = (
        "async def play(bot):\n    bot.hold('sneak')\n    await bot.until(lambda: bot.hud.tier)\n"
    )
    (tmp_path / "me.py").write_text(source + "    1 / 0\n")
    assert run('tick = 40, who = "a", meter = 20', stage).failures == []
    failures = run('tick = 200, who = "a", tier = 4', stage).failures
    assert "has left the world" in failures[0]
    assert "ZeroDivisionError" in failures[1]
