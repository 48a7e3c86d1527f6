"""One seed drives random clients, mobs, commands, drops and reloads through the real server.

Invariants are checked after every tick, and the recording must replay. For a long run:

    python tests/simulation/simulator.py --seconds 600
"""

import argparse
import math
import random as randomness
import sys
import tempfile
import time
from concurrent.futures import Future
from pathlib import Path

import attrs
import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))

from bkstealth.protocol.records import as_array
from bkstealth.protocol.wire import EFFECTS
from bkstealth.server.combat.items import ITEMS
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.root import Config
from bkstealth.server.mobs.catalog import vanilla_mobs
from bkstealth.server.modes.settings import ModeSettings
from bkstealth.server.net.access import Access
from bkstealth.server.recording.reader import Recording
from bkstealth.server.recording.recorder import Recorder
from bkstealth.server.recording.verify import first_difference
from bkstealth.server.stealth.meter import tier_settings
from bkstealth.server.world.entities import Missile
from bkstealth.server.world.state import MOB, NOBODY
from support.chaos import CLUTTER, KIT, random_input, random_terrain
from support.wire import FakeClient, make_host, run
from support.worlds import Game

NAMES = ("ann", "Ann", "bo", "cy", "di", "ed", "flo", "gus")
OPERATOR_TOKEN = "the simulator's"
MODES = (None, None, None, "duel", "teams", "free_for_all", "hide_and_seek")
COMMON_MOBS = ("zombie", "skeleton", "creeper", "spider", "cow", "warden", "evoker", "mod:thing")
RELOADS = (
    {},
    {"visibility": "mod", "friendly_fire": False},
    {"crit.enable_for_mobs": True, "crit.base_chance": 0.5, "difficulty": "hard"},
    {"meter.update_ticks": 1, "perception.overrides": ["zombie=none", "player=2"]},
    {"meter.fill_dark": 30, "meter.fill_bright": 30, "life.respawn_ticks": 1},
    {"tier1.enter": 5, "tier1.hold": 1, "tier4.hold": 99, "meter.max": 60},
)
SIDE_BLOCKS = 24


class Simulation:
    def __init__(self, seed, recording_path):
        self.random = random = randomness.Random(seed)
        mode = random.choice(MODES)
        game = Game(
            terrain=random_terrain(random, SIDE_BLOCKS),
            seed=seed,
            kit=KIT,
            light=None,
            day_tick=random.randrange(24_000),
            daylight_cycle=True,
            rules=random.choice(("both", "both", "bk", "cloak")),
            mode=mode and ModeSettings(mode, rounds=3, break_ticks=5, head_start_ticks=10),
            ticks=150,
        )
        self.world = game.world
        self.recorder = Recorder(recording_path, game.world, game.views)
        self.host = make_host(
            game=game,
            access=Access(operator_token=OPERATOR_TOKEN),
            read_config=self.read_config,
            recording=self.recorder,
        )
        self.clients, self.tokens = [], {}

    def read_config(self):
        reading = Future()
        reading.set_result(with_overrides(Config(), self.random.choice(RELOADS)))
        return reading

    def tick(self):
        random = self.random
        self.clients = [client for client in self.clients if not client.session.closed]
        if random.random() < (0.3 if len(self.clients) < 5 else 0.02):
            self.connect()
        for client in self.clients:
            self.act(client)
        if random.random() < 0.05:
            self.host.intervene()
        run(self.host, 1)
        check_world(self.world)
        for client in self.clients:
            if client.session.seat and not client.session.closed:
                self.tokens[client.welcome.name] = client.session.seat.token
                check_client(self.world, client)

    def connect(self):
        random, name = self.random, self.random.choice(NAMES)
        extras = {"team": random.choice((None, None, "red", "nowhere"))}
        if random.random() < 0.6:
            extras["token"] = self.tokens.get(name)
        if random.random() < 0.5:
            extras |= {"operator_token": OPERATOR_TOKEN, "spectate": random.random() < 0.1}
        self.clients.append(FakeClient(self.host, random.random() < 0.3).hello(name, **extras))

    def act(self, client):
        random = self.random
        if random.random() < 0.4:
            client.say("input", **attrs.asdict(random_input(random)))
        if random.random() < 0.05:
            client.command(self.random_command())
        if random.random() < 0.003:
            client.say("resync")
        if random.random() < 0.003:
            client.session.receive(random.randbytes(8))
        if random.random() < 0.004:
            client.session.lost(random.choice(("quit", "dropped")))

    def random_command(self):
        random = self.random
        who = random.choice((*NAMES, "@s", "@a", "@e"))
        x, z = random.randrange(SIDE_BLOCKS), random.randrange(SIDE_BLOCKS)
        cell = f"{x} {random.randrange(1, 7)} {z}"
        mob = random.choice(random.choice((COMMON_MOBS, list(vanilla_mobs()))))
        block = random.choice((*CLUTTER, "air", "ladder", "oak_door", "glowstone"))
        return random.choice(
            (
                f"/summon {mob} {cell} {random.choice(('full', 'full', 'guard', 'dummy'))}",
                f"/summon {mob}",
                f"/tp {who} {cell}",
                f"/give {who} {random.choice(ITEMS)}",
                f"/effect give {who} {random.choice(EFFECTS)} 2",
                f"/setblock {cell} {block}",
                f"/fill {cell} ~ ~ ~ {block}",
                f"/bkstealth {random.choice(('add', 'add', 'remove'))} {who}",
                f"/gamemode {random.choice(('spectator', 'survival', 'survival'))}",
                f"/playsound entity.generic.explode {cell}",
                random.choice((f"/kill {who}", f"/kick {who}", "/time add 6000", "hello")),
                "/reload",
            )
        )


def check_world(world):
    bodies = as_array(world.sim.bodies)[list(world.entities)]
    for field in ("x", "y", "z", "vx", "vy", "vz", "yaw", "pitch", "health"):
        assert np.isfinite(bodies[field]).all(), f"{field} is not finite"
    missiles = [entity for entity in world.entities.values() if isinstance(entity, Missile)]
    assert world.flying_missiles == sum(not missile.body.anchored for missile in missiles)
    for actor in world.living():
        body = actor.body
        assert 0 < body.health <= actor.max_health
        assert not is_in_wall(world.terrain, body), f"{actor.name} is in a wall at {actor.pos}"
        if body.kind == MOB and body.target != NOBODY:
            assert world.entities[body.target].body.alive, f"{actor.name} hunts the dead"
    for player in world.players.values():
        meter, tier = player.hider.meter, player.hider.tier
        assert 0 <= meter <= world.config.meter.max
        assert tier == 0 or meter >= tier_settings(world.config, tier).hold - 1e-9
        assert tier == 4 or meter < tier_settings(world.config, tier + 1).enter


def is_in_wall(terrain, body):
    """Whole blocks only: a door may be shut on someone, as in Minecraft."""
    half = body.width / 2 - 1e-6
    if min(body.x, body.z) < half or max(body.x, body.z) > SIDE_BLOCKS - half:
        return True
    return any(
        terrain.block(x, y, z).full_cube
        for x in range(int(body.x - half), int(body.x + half) + 1)
        for y in range(math.floor(body.y + 1e-6), math.ceil(body.y + body.height - 1e-6))
        for z in range(int(body.z - half), int(body.z + half) + 1)
    )


def check_client(world, client):
    player = world.players[client.welcome.name]
    assert client.tick == world.tick
    assert client.me.pos == pytest.approx(player.pos, abs=1e-4)
    assert (client.me.health, client.status.spectator) == (player.body.health, player.spectator)
    if not player.spectator:
        assert (client.hud.meter, client.hud.tier) == (player.hider.meter, player.hider.tier)
        assert not any(seen.uid for seen in client.entities.values()), "a player got the truth"
    for seen in client.entities.values():
        if seen.type == "player":
            assert seen.pos == pytest.approx(world.find(seen.name).pos, abs=1 / 128)


def simulate(seed, ticks, folder):
    path = Path(folder, f"{seed}.bkr")
    simulation = Simulation(seed, path)
    try:
        for _ in range(ticks):
            simulation.tick()
    except Exception as error:
        error.add_note(f"Seed {seed}, tick {simulation.world.tick}.")
        raise
    finally:
        simulation.recorder.close()
    assert first_difference(Recording(path)) is None, f"seed {seed} does not replay"
    path.unlink()
    return simulation


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60, help="start no new seed after this")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--ticks", type=int, default=1000, help="for each seed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # The clock starts after the first seed, which may have had to compile.
        simulate(seed := options.seed, options.ticks, folder)
        deadline = time.monotonic() + options.seconds
        while time.monotonic() < deadline:
            simulate(seed := seed + 1, options.ticks, folder)
    print(f"Seeds {options.seed} to {seed} kept every invariant for {options.ticks} ticks each.")


if __name__ == "__main__":
    main()
