import math
import random

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.wire import EFFECTS
from bkstealth.server.config.load import with_overrides
from bkstealth.server.mobs.catalog import vanilla_mobs
from bkstealth.server.world.actions import Reconfigure
from bkstealth.server.world.report import state_hash
from bkstealth.server.world.state import NOBODY
from support.worlds import Game, dummy, player

CLUTTER = ("stone", "stone", "oak_fence", "stone_slab", "water", "cobweb", "vine", "glowstone")


def riot(seed, rules):
    """Every kind of mob, and players who hit, shout and cast effects, on a cluttered map."""
    dice = random.Random(seed)

    def place():
        return dice.uniform(9, 39), dice.uniform(9, 39)

    corners = [(dice.randrange(46), 1, dice.randrange(46)) for _ in range(120)]
    fills = [
        (dice.choice(CLUTTER), (x, y, z), (x + dice.randrange(3), dice.randint(1, 3), z + 1))
        for x, y, z in corners
    ]
    mobs = [dummy(name, *place(), y=5, type=name, ai="full") for name in vanilla_mobs()]
    names = [f"player{number}" for number in range(4)]
    players = [player(name, *place(), y=5, weapon="iron_sword", luck=2) for name in names]
    game = Game(*players, *mobs, fills=fills, light=None, seed=seed, rules=rules)
    for _ in range(100):
        for name in names:
            hold = dice.sample(("forward", "jump", "sneak", "sprint"), 2)
            game.steer(name, hold=tuple(hold), yaw=dice.uniform(-180, 180), attack=True)
        game.steer(dice.choice(names), shout=dice.random() < 0.1)
        game.command(None, f"/effect give {dice.choice(mobs).name} {dice.choice(EFFECTS)} 2")
        game.run(7)
        for mob in (game[setup.name] for setup in mobs):
            assert all(map(math.isfinite, (*mob.pos, mob.body.yaw, mob.body.pitch)))
            assert mob.body.target == NOBODY or game.world.entities[mob.body.target].body.alive
    assert len(game.hits()) > 20
    return state_hash(game.world)


@pytest.mark.parametrize("rules", ["both", "cloak", "bk"])
def test_a_riot_of_every_mob_stays_sound_and_repeats(rules):
    assert riot(1, rules) == riot(1, rules) != riot(2, rules)


def test_a_reload_changes_the_traits_of_living_mobs():
    game = Game(player("alice", 20.5, 12.5), dummy("z", 20.5, 20.5, ai="guard"), light=15).run(20)
    assert game["z"].body.target == NOBODY
    config = with_overrides(game.world.config, {"detection.extra_traits.zombie": ["all_seeing"]})
    game.queued.append(Reconfigure(config))
    assert game.run(10)["z"].body.target == game["alice"].slot


def test_an_unknown_trait_is_named_with_its_mob():
    with pytest.raises(InputError, match=r"mob 'z': unknown trait 'def'\. Did you mean 'deaf'"):
        Game(dummy("z", 20.5, 20.5, traits=("def",)))


def test_a_world_without_mobs_keeps_no_minds():
    game = Game(player("alice", 20.5, 12.5)).steer("alice", shout=True).run(8)
    assert "minds" not in vars(game.world.herd)
