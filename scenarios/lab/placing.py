"""Starting places for players whom the scenario does not place."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

import attrs

from bkstealth.protocol.angles import yaw_towards
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.protocol.wire import STANDING_EYE_BLOCKS
from bkstealth.server.world.setup import PlayerSetup, Position, Setup, SpawnPoint

_FAR_BLOCKS = 20.0
_JUMP_BLOCKS = 1.25
_CHOICES = 24
_GROUND_CELLS = 1600
_GROUND_CELLS_PER_PLAYER = 100
_MOST_PLAYERS_KEPT_APART = 16


def with_spawns(setup: Setup, player_count: int) -> Setup:
    """Give a map that has too few starting places more, within a short walk of each other."""
    player_count = max(player_count, len(setup.players))
    known = {spawn.pos for spawn in setup.spawns} | {one.pos for one in setup.players if one.pos}
    if player_count <= len(known):
        return setup
    ground = _main_ground([(x, y, z) for x, y, z in setup.terrain.standable().tolist()])
    if not ground:
        raise InputError("The map has nowhere to stand.")
    x, y, z = (sum(axis) / len(ground) for axis in zip(*ground, strict=True))
    ground.sort(key=lambda pos: _squared_distance(pos, (x, y, z)))
    del ground[max(_GROUND_CELLS, _GROUND_CELLS_PER_PLAYER * player_count) :]
    chosen = random.Random(0).sample(ground, min(len(ground), max(4 * _CHOICES, player_count)))
    spawns = (SpawnPoint(pos, yaw_towards(x - pos[0], z - pos[2])) for pos in chosen)
    return attrs.evolve(setup, spawns=(*setup.spawns, *spawns))


def place(setup: Setup, players: Sequence[PlayerSetup], seed: int) -> tuple[PlayerSetup, ...]:
    """Give each player who lacks a place a spawn point, hidden and far from rivals if possible."""
    chance = random.Random(seed)
    placed = list(players)
    for number, player in enumerate(placed):
        if player.pos is not None or not setup.spawns:
            continue
        used = {other.pos for other in placed}
        unused = [spawn for spawn in setup.spawns if spawn.pos not in used]
        own = [spawn for spawn in setup.spawns if spawn.team == player.team]
        free = [spawn for spawn in own if spawn.pos not in used] or (player.team and own) or unused
        free = free or list(setup.spawns)
        rivals = []
        if len(placed) <= _MOST_PLAYERS_KEPT_APART:
            rivals = [p.pos for p in placed if p.pos and (p.team is None or p.team != player.team)]
        choices = chance.sample(free, min(len(free), _CHOICES))
        merits = [_merit(setup, spawn.pos, rivals) for spawn in choices]
        best = choices[merits.index(max(merits))]
        placed[number] = attrs.evolve(player, pos=best.pos, yaw=best.yaw)
    return tuple(placed)


def _merit(setup: Setup, pos: Position, rivals: list[Position]) -> float:
    """The distance to the nearest rival, up to what counts as far, and doubled if none can see."""
    nearest = math.sqrt(min((_squared_distance(pos, rival) for rival in rivals), default=0.0))
    eye = STANDING_EYE_BLOCKS
    seen = any(
        clear_line(setup.terrain.grid, pos[0], pos[1] + eye, pos[2], x, y + eye, z)
        for x, y, z in rivals
    )
    return min(nearest, _FAR_BLOCKS) * (1 if seen else 2)


def _squared_distance(one: Position, other: Position) -> float:
    return sum((a - b) * (a - b) for a, b in zip(one, other, strict=True))


def _main_ground(standable: list[Position]) -> list[Position]:
    """The lowest large area that can be walked end to end. The very largest is often a roof."""
    heights: defaultdict[tuple[float, float], set[float]] = defaultdict(set)
    for x, y, z in standable:
        heights[x, z].add(y)
    areas = []
    for start in standable:
        if start[1] not in heights[start[0], start[2]]:
            continue
        heights[start[0], start[2]].remove(start[1])
        area = [start]
        for x, y, z in area:
            for column in ((x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)):
                for height in sorted(heights.get(column, ())):
                    if abs(height - y) <= _JUMP_BLOCKS:
                        heights[column].remove(height)
                        area.append((column[0], height, column[1]))
        areas.append(area)
    largest = max(map(len, areas), default=0)
    large = [area for area in areas if 2 * len(area) >= largest]
    return min(large, key=lambda area: sum(y for _, y, _ in area) / len(area), default=[])
