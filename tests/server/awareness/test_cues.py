import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.server.awareness.cues import cue_radius
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.root import Config


@pytest.mark.parametrize(
    ("sound", "radius"),
    [
        ("entity.arrow.hit", 4),
        ("block.wooden_door.open", 4),
        ("block.wooden_trapdoor.close", 4),
        ("entity.player.burp", 6),
        ("entity.player.big_fall", 8),
        ("entity.generic.explode", 16),
        ("entity.enderman.scream", 16),
        ("entity.player.small_fall", 0),
        ("block.stone.step", 0),
    ],
)
def test_the_default_radii(sound, radius):
    assert cue_radius(Config().sound.cues, sound) == radius


def test_later_entries_win_and_the_namespace_is_optional():
    cues = ("*arrow, 4", "minecraft:entity.arrow.hit, 12", "*somemod:, 9")
    assert cue_radius(cues, "entity.arrow.hit") == 12
    assert cue_radius(cues, "entity.arrow.shoot") == 4
    assert cue_radius(cues, "somemod:arrow_wind") == 9


@pytest.mark.parametrize("entry", ["*arrow", "*arrow, far", "*arrow, -1", "*arrow, nan", "a b, 4"])
def test_a_bad_entry_is_refused_by_key(entry):
    with pytest.raises(InputError, match=r"sound\.cues"):
        with_overrides(Config(), {"sound.cues": [entry]})
