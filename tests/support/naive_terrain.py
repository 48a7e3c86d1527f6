"""Slow, obvious versions of the terrain's kernels, and random worlds to compare them on."""

import heapq
import itertools
import math
import random
from fractions import Fraction

import numpy as np

from bkstealth.protocol.terrain.terrain import Terrain

ASSORTED = [
    *["stone"] * 4,
    *["air"] * 3,
    "glass",
    "water",
    "oak_leaves",
    "torch",
    "glowstone",
    "redstone_torch",
    "oak_fence",
    "cobblestone_wall",
    "glass_pane",
    "stone_slab",
    "stone_slab[type=top]",
    "oak_stairs",
    "oak_stairs[facing=east,half=top]",
    "oak_stairs[facing=west,shape=inner_left]",
    "oak_trapdoor[open=true]",
    "oak_door[half=lower]",
    "ladder",
    "white_carpet",
]


def random_fill(terrain, dice, blocks=ASSORTED, longest=5):
    low = [dice.randrange(length) for length in terrain.size]
    spans = [dice.choice([0, 0, dice.randrange(longest)]) for _ in low]
    high = [min(a + n, size - 1) for a, n, size in zip(low, spans, terrain.size, strict=True)]
    return terrain.fill(dice.choice(blocks), low, high)


def random_world(seed, size, fills, blocks=ASSORTED, longest=5):
    dice, terrain = random.Random(seed), Terrain(size)
    for _ in range(fills):
        random_fill(terrain, dice, blocks, longest)
    return terrain


def all_boxes(terrain):
    """Every collision box in the world, as min x, y, z and max x, y, z."""
    return np.array(
        [
            np.add(box, cell * 2)
            for cell in np.ndindex(terrain.size)
            for box in terrain.block(*cell).boxes
        ]
    ).reshape(-1, 6)


def ray_hit(boxes, start, end):
    """In exact arithmetic, against every box near the segment."""
    near = (boxes[:, :3] <= np.maximum(start, end)) & (boxes[:, 3:] >= np.minimum(start, end))
    nearest = Fraction(1)
    for box in boxes[near.all(axis=1)].tolist():
        enter, leave = -math.inf, math.inf
        for axis in range(3):
            origin, low, high = map(Fraction, (start[axis], box[axis], box[axis + 3]))
            if travel := Fraction(end[axis]) - origin:
                first, second = sorted(((low - origin) / travel, (high - origin) / travel))
                enter, leave = max(enter, first), min(leave, second)
            elif not low <= origin < high:
                leave = -math.inf
        if enter <= leave and leave > 0:
            nearest = min(nearest, max(enter, 0))
    return float(nearest)


def _face_is_shut(terrain, cell, other):
    """Whether slabs and stairs cover the whole face between two cells."""
    shaped = [c for c in (cell, other) if terrain.block(*c).name.endswith(("_slab", "_stairs"))]
    boxes = [np.add(box, c * 2) for c in shaped for box in terrain.block(*c).boxes]
    samples = [
        [max(a, b)] if a != b else [a + 0.25, a + 0.75] for a, b in zip(cell, other, strict=True)
    ]
    return all(
        any((box[:3] <= point).all() and (point <= box[3:]).all() for box in boxes)
        for point in itertools.product(*samples)
    )


def light(terrain):
    """Sky light * 16 + block light, by flooding from each source."""
    size_x, size_y, size_z = terrain.size
    glowing = [(terrain.block(*cell).emission, cell) for cell in np.ndindex(terrain.size)]
    above = [(15, (x, size_y, z)) for x in range(size_x) for z in range(size_z)]
    return _flood(terrain, above, sun=True) * 16 + _flood(terrain, glowing, sun=False)


def _flood(terrain, sources, sun):
    levels = np.zeros(terrain.size, np.uint8)
    queue, done = sorted((-level, cell) for level, cell in sources if level), set()
    while queue:
        darkness, cell = heapq.heappop(queue)
        if cell in done:
            continue
        done.add(cell)
        if terrain.contains(*cell):
            levels[cell] = -darkness
        for axis, step in itertools.product(range(3), (-1, 1)):
            other = tuple(at + step * (i == axis) for i, at in enumerate(cell))
            if other in done or not terrain.contains(*other):
                continue
            opacity = terrain.block(*other).opacity
            falling = sun and darkness == -15 and (axis, step) == (1, -1)
            dimmed = darkness + (opacity if falling else max(1, opacity))
            if dimmed < 0 and not _face_is_shut(terrain, cell, other):
                heapq.heappush(queue, (dimmed, other))
    return levels


def overlaps(boxes, pos, width=0.6, height=1.8):
    x, y, z = pos
    low, high = (x - width / 2, y, z - width / 2), (x + width / 2, y + height, z + width / 2)
    apart = (boxes[:, :3] >= np.subtract(high, 1e-4)) | (boxes[:, 3:] <= np.add(low, 1e-4))
    return not apart.any(axis=1).all()


def path_costs(terrain, start):
    """Dijkstra for a player in a world of whole blocks: the cost of each cell that is reached."""

    def free(x, z, low, high):
        inside = terrain.contains(x, 0, z)
        return inside and not any(terrain.block(x, y, z).boxes for y in range(low, high))

    costs, queue = {}, [(0.0, start)]
    while queue:
        cost, (x, y, z) = heapq.heappop(queue)
        if (x, y, z) in costs:
            continue
        costs[x, y, z] = cost
        for dx, dz in itertools.product((-1, 0, 1), repeat=2):
            to_x, to_z = x + dx, z + dz
            for to_y in [y] if dx and dz else range(max(y - 3, 1), y + 2):
                head = max(y, to_y) + 2
                roomy = free(to_x, to_z, to_y, head) and free(x, z, y, head)
                if dx and dz:
                    roomy = roomy and free(to_x, z, y, head) and free(x, to_z, y, head)
                if roomy and not free(to_x, to_z, to_y - 1, to_y):
                    step = math.hypot(dx, dz) + abs(to_y - y) / 2 + (to_y > y)
                    heapq.heappush(queue, (cost + step, (to_x, to_y, to_z)))
    return costs
