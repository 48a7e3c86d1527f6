import json

import pytest
from typer.testing import CliRunner

from bkstealth.cli.main import app
from bkstealth.protocol.errors import InputError


def text(line):
    return CliRunner().invoke(app, ["explain", *line.split()], catch_exceptions=False).stdout


def data(line):
    return json.loads(text(f"{line} --json"))


def test_meter_gives_the_descriptions_times():
    dark, bright = data("meter"), data("meter --light 15")
    assert dark["moving"]["tier_ticks"] == [55 * 4, 70 * 4, 85 * 4, 100 * 4]
    assert [dark[run]["end_ticks"] for run in ("still", "standing")] == [200, 500]
    assert [bright[run]["end_ticks"] for run in ("moving", "standing")] == [796, 176]
    assert "10.0 s" in text("meter")


def test_meter_under_a_look():
    assert data("meter --light 15 --watcher spider")["watched"]["rate"] == pytest.approx(-1.2)
    assert "cow never drains" in text("meter --watcher cow")


def test_a_meter_that_cannot_fill_never_arrives():
    assert data("meter --set meter.fill_dark=0")["still"]["tier_ticks"] == [None] * 4


@pytest.mark.parametrize(
    ("options", "damage"),
    [
        ("--tier 4", 7 * 2.8),
        ("--tier 4 --vicious 4", 7 * 3),
        ("--tier 4 --sharpness 5", 7 * 2.8 + 3),
        ("--tier 4 --victim zombie", 28.9296),
        ("--tier 4 --victim zombie --awareness alert", 7 * 2.8 * 0.984),
        ("--victim zombie --awareness distracted --set awareness.distracted_multiplier=2", 13.776),
        ("--jump", 7 * 1.39),
        ("--jump --rules cloak", 7 * 1.5),
        ("--armor diamond", 1.89),
        ("--victim-tier 1", 7 * 1.3),
        ("--tier 2 --weapon spell_bolt --victim silverfish", 6 * 1.8),
    ],
)
def test_hit_damage(options, damage):
    assert data(f"hit {options}")["damage"] == pytest.approx(damage)


def test_an_uncertain_crit_shows_both_outcomes():
    answer = data("hit --keen 4")
    outcomes = [value for o in answer["outcomes"] for value in (o["chance"], o["damage"])]
    assert outcomes == pytest.approx([0.85, 7, 0.15, 9.1])
    assert answer["mean"] == pytest.approx(7.315)


@pytest.mark.parametrize(
    ("arguments", "rank", "rule"),
    [
        ("Minecraft:Spider", 3, "class Spider"),
        ("warden", None, "class Warden"),
        ("creeper", 2, "fallback"),
        ("mod:owl", 2, "another mod"),
        ("cow --set perception.tags.keen=['cow']", 4, "#bkoverhaul:perception/keen"),
        ("cow --set perception.overrides=['cow=none']", None, "override"),
    ],
)
def test_rank_and_its_rule(arguments, rank, rule):
    answer = data(f"rank {arguments}")
    assert answer["rank"] == rank
    assert rule in answer["rule"]


def test_range_factor_by_factor():
    answer = data("range zombie --stealth -10 --light 6 --crouch --behind --cover --blind")
    factors = {"crouch": 0.8, "facing": 0.3, "light": 0.6, "motion": 0.5, "cover": 0.4}
    assert answer["factors"] == pytest.approx({**factors, "invisibility": 1, "blindness": 0.4})
    assert answer["range"] == 2


def test_range_in_diamond_and_invisible():
    assert data("range zombie --armor diamond --invisible")["factors"]["invisibility"] == 0.7


def test_range_follows_motion_and_the_mobs_eyes():
    factors = data("range zombie --stealth -10 --motion sprint --light 9 --mob-light 12")["factors"]
    assert factors["motion"] == pytest.approx(0.5 + 2 * 0.28062, abs=1e-4)
    assert factors["light"] == pytest.approx(0.8 * 0.8)


def test_range_says_when_a_tier_blinds_the_mob():
    assert "blinded by tier 1" in text("range zombie --tier 1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rank zombi", "Did you mean 'zombie'"),
        ("hit --weapon irn_sword", "Did you mean 'iron_sword'"),
        ("hit --victim cow --victim-tier 1", "only a player has a tier"),
        ("hit --weapon spell_sleep", "no direct damage"),
        ("hit --keen 5", "up to level 4"),
        ("hit --awareness alert", "only a mob has it"),
        ("hit --tier 4 --rules cloak", "no tiers under"),
        ("hit --tier 4 --set meter.max=90", "Tier 4 is never reached"),
        ("range player", "no detection range"),
    ],
)
def test_bad_questions(line, message):
    with pytest.raises(InputError, match=message):
        text(line)


def test_a_bow_shows_every_roll_of_a_full_draw():
    answer = data("hit --weapon bow --tier 4")
    assert [one["damage"] for one in answer["outcomes"]] == pytest.approx(
        [2.8 * base for base in range(6, 11)]
    )
    assert answer["mean"] == pytest.approx(2.8 * 8)
    assert "6 to 10 damage" in text("hit --weapon bow")
    assert "15 to 23 damage" in text("hit --weapon bow --power 5")


def test_a_hit_says_why_a_mob_gave_no_bonus():
    assert "cow is vigilant" in text("hit --victim cow")
    assert "always alert" in text("hit --victim warden")


@pytest.mark.parametrize(
    ("arguments", "hunts"),
    [
        ("cow", False),
        ("enderman", False),
        ("spider --light 12", False),
        ("spider --light 11", True),
        ("piglin --armor gold", False),
        ("piglin --armor iron", True),
    ],
)
def test_range_says_when_a_mob_does_not_hunt(arguments, hunts):
    assert data(f"range {arguments}")["hunts"] == hunts
    assert ("notices you" in text(f"range {arguments}")) == hunts
