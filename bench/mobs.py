"""The cost of a tick with many mobs: the step, and every player's view.

    python bench/mobs.py [WORKLOAD ...] [--ticks N]

crowd: 10,000 awake mobs and 100 walking players, who die and respawn, on a plain with pillars.
tenth: a tenth of the crowd, on a tenth of the area.
horde: the crowd with players who cannot die, so that each gathers a train of pursuers.
maze:  500 zombies, all chasing 10 players who are somewhere else in a maze.
walled: 500 zombies, all after 10 players whom they can never reach.
arrows: 1,000 skeletons shooting at 100 players.
"""

import argparse
import gc
import json
import random
import statistics
import time

import numpy as np
from choosing import parse_workloads

from bkstealth.protocol.inputs import Input
from bkstealth.protocol.records import as_array
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.root import Config
from bkstealth.server.views.views import Views
from bkstealth.server.world.actions import Steer
from bkstealth.server.world.setup import (
    MobSetup,
    PlayerSetup,
    Position,
    Setup,
)
from bkstealth.server.world.state import MOB, NOBODY
from bkstealth.server.world.step import step
from bkstealth.server.world.warmup import calm_the_collector, compile_engine
from bkstealth.server.world.world import World

WARM_UP_TICKS = 200
STEER_TICKS = 40
ENDLESS_HEALTH = 1_000_000.0
MAZE_ROOMS, ROOM_BLOCKS = 16, 3
# Zombies find the players through the walls, and never give up.
RELENTLESS = {
    "mobs": {"zombie": {"follow_range": 128}},
    "detection.traits": {"zombie": ["all_seeing", "heat_seeking", "nocturnal", "perceptive"]},
    "behavior.forget_unseen_ticks": 1_000_000,
}


def floor(side: int) -> Terrain:
    terrain = Terrain((side, 6, side))
    terrain.fill("stone", (0, 0, 0), (side - 1, 0, side - 1))
    return terrain


def places(terrain: Terrain, count: int, dice: random.Random) -> list[Position]:
    ground = [(x, y, z) for x, y, z in terrain.standable().tolist() if y == 1]
    return dice.choices(ground, k=count)


def players(
    terrain: Terrain, count: int, health: float | None, dice: random.Random
) -> tuple[PlayerSetup, ...]:
    return tuple(
        PlayerSetup(name=f"player{number}", pos=pos, health=health)
        for number, pos in enumerate(places(terrain, count, dice))
    )


def crowd(dice: random.Random, health: float | None = None, share: float = 1) -> Setup:
    side = round(512 * share**0.5)
    terrain = floor(side)
    for x in range(8, side - 1, 16):
        for z in range(8, side - 1, 16):
            terrain.fill("stone", (x, 1, z), (x + 1, 3, z + 1))
    types = ("zombie", "husk", "vindicator", "cave_spider")
    mobs = tuple(
        MobSetup(type=dice.choice(types), pos=pos, yaw=dice.uniform(-180, 180))
        for pos in places(terrain, round(10_000 * share), dice)
    )
    walkers = players(terrain, round(100 * share), health, dice)
    return Setup(terrain=terrain, players=walkers, mobs=mobs)


def tenth(dice: random.Random) -> Setup:
    return crowd(dice, share=0.1)


def horde(dice: random.Random) -> Setup:
    return crowd(dice, ENDLESS_HEALTH)


def maze(dice: random.Random) -> Setup:
    side = MAZE_ROOMS * ROOM_BLOCKS + 1
    terrain = floor(side)
    terrain.fill("stone", (0, 1, 0), (side - 1, 3, side - 1))
    trail, visited = [(0, 0)], {(0, 0)}
    while trail:
        x, z = trail[-1]
        beside = ((x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1))
        fresh = [r for r in beside if r not in visited and 0 <= min(r) <= max(r) < MAZE_ROOMS]
        if not fresh:
            trail.pop()
            continue
        trail.append(dice.choice(fresh))
        visited.add(trail[-1])
        (x0, z0), (x1, z1) = sorted(trail[-2:])
        low = (x0 * ROOM_BLOCKS + 1, 1, z0 * ROOM_BLOCKS + 1)
        terrain.fill("air", low, (x1 * ROOM_BLOCKS + 2, 3, z1 * ROOM_BLOCKS + 2))
    return Setup(
        terrain=terrain,
        config=with_overrides(Config(), RELENTLESS),
        players=players(terrain, 10, ENDLESS_HEALTH, dice),
        mobs=tuple(MobSetup(type="zombie", pos=pos) for pos in places(terrain, 500, dice)),
    )


def walled(dice: random.Random) -> Setup:
    terrain = floor(96)
    terrain.fill("glass", (40, 1, 40), (56, 4, 56))
    mobs = tuple(MobSetup(type="zombie", pos=pos) for pos in places(terrain, 500, dice))
    terrain.fill("air", (41, 1, 41), (55, 4, 55))
    inside = tuple(PlayerSetup(name=f"player{n}", pos=(43.5 + n, 1.0, 48.5)) for n in range(10))
    config = with_overrides(Config(), RELENTLESS)
    return Setup(terrain=terrain, config=config, players=inside, mobs=mobs)


def arrows(dice: random.Random) -> Setup:
    terrain = floor(128)
    return Setup(
        terrain=terrain,
        players=players(terrain, 100, ENDLESS_HEALTH, dice),
        mobs=tuple(MobSetup(type="skeleton", pos=pos) for pos in places(terrain, 1000, dice)),
    )


WORKLOADS = {setup.__name__: setup for setup in (crowd, tenth, horde, maze, walled, arrows)}


def measure(workload: str, ticks: int) -> dict[str, object]:
    dice = random.Random(1)
    world = World(WORKLOADS[workload](dice))
    views = Views(world)
    viewers = [views.open(name) for name in world.players]
    bodies = as_array(world.sim.bodies)[: max(world.entities) + 1]
    # As a live server does once it has loaded.
    gc.collect()
    calm_the_collector()
    step_ms, view_ms, samples = [], [], []
    for tick in range(-WARM_UP_TICKS, ticks):
        actions = [
            Steer(name, Input(hold=("forward",), yaw=dice.uniform(-180, 180)))
            for number, name in enumerate(world.players)
            if (tick + number) % STEER_TICKS == 0
        ]
        started = time.process_time()
        step(world, actions)
        stepped = time.process_time()
        views.frames()
        if tick >= 0:
            view_ms.append(1000 * (time.process_time() - stepped))
            step_ms.append(1000 * (stepped - started))
        if tick >= 0 and tick % STEER_TICKS == 0:
            mobs = bodies["kind"] == MOB
            moving, chasing = mobs & (bodies["moved"] > 0), mobs & (bodies["target"] != NOBODY)
            in_view = statistics.mean(len(views.visible(viewer)) for viewer in viewers)
            samples.append((bodies["alive"].sum(), moving.sum(), chasing.sum(), in_view))
    alive, moving, chasing, in_view = np.mean(samples, axis=0).round().astype(int).tolist()
    tick_ms = np.add(step_ms, view_ms)
    return {
        "workload": workload,
        "agent_steps_per_cpu_s": round(1000 * alive / tick_ms.mean()),
        "cpu_ms_per_tick": round(tick_ms.mean(), 3),
        "of_which_views": round(statistics.mean(view_ms), 3),
        "longest_ms": round(tick_ms.max(), 1),
        **{"alive": alive, "moving": moving, "chasing": chasing, "in_view": in_view},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ticks", type=int, default=1000)
    arguments = parse_workloads(parser, WORKLOADS)
    compile_engine()
    for chosen in arguments.workloads:
        print(json.dumps(measure(chosen, arguments.ticks)), flush=True)
