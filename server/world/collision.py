"""Moving a box among blocks, as Minecraft does."""

import math

from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.terrain.grid import AIR, Grid
from bkstealth.server.world.state import MAX_OBSTACLES, Aabb, Body, Collider, Sim

STEP_BLOCKS = 0.6
TOUCH_BLOCKS = 1e-7
_FENCE_OVERHANG_BLOCKS = 0.5
_EDGE_BACKOFF_BLOCKS = 0.05


@hot_rule
def _put_box(box: Aabb, body: Body, dx: float, dy: float, dz: float, height: float) -> None:
    half = body.width / 2
    box.low[0], box.high[0] = body.x + dx - half, body.x + dx + half
    box.low[1], box.high[1] = body.y + dy, body.y + dy + height
    box.low[2], box.high[2] = body.z + dz - half, body.z + dz + half


@hot_rule
def _find_obstacles(
    collider: Collider, grid: Grid, dx: float, down: float, up: float, dz: float
) -> None:
    """Collect the collision boxes of every cell that the box could reach."""
    low, high = collider.box.low, collider.box.high
    size_x, size_y, size_z = grid.cells.shape
    x0, x1 = max(int(low[0] + min(dx, 0.0)), 0), min(int(high[0] + max(dx, 0.0)) + 1, size_x)
    y0 = max(int(low[1] + down - _FENCE_OVERHANG_BLOCKS), 0)
    y1 = min(int(high[1] + up) + 1, size_y)
    z0, z1 = max(int(low[2] + min(dz, 0.0)), 0), min(int(high[2] + max(dz, 0.0)) + 1, size_z)
    count, special = 0, False
    for x in range(x0, x1):
        for y in range(y0, y1):
            for z in range(z0, z1):
                state = grid.states[grid.cells[x, y, z]]
                special |= state.water | state.cobweb | state.climbable
                for index in range(min(state.box_count, MAX_OBSTACLES - count)):
                    shape = grid.boxes[state.first_box + index]
                    found = collider.obstacles[count]
                    found.low[0], found.high[0] = x + shape.min_x, x + shape.max_x
                    found.low[1], found.high[1] = y + shape.min_y, y + shape.max_y
                    found.low[2], found.high[2] = z + shape.min_z, z + shape.max_z
                    count += 1
    collider.count, collider.met_special = count, special


@hot_rule
def _overlap(a: Aabb, b: Aabb, axis: int) -> bool:
    return a.low[axis] < b.high[axis] - TOUCH_BLOCKS and b.low[axis] < a.high[axis] - TOUCH_BLOCKS


@hot_rule
def _slide(collider: Collider, axis: int, distance: float) -> float:
    """Move the box along one axis as far as it can go; return how far that was."""
    box = collider.box
    second, third = (axis + 1) % 3, (axis + 2) % 3
    for index in range(collider.count):
        obstacle = collider.obstacles[index]
        if _overlap(box, obstacle, second) and _overlap(box, obstacle, third):
            ahead = obstacle.low[axis] - box.high[axis]
            behind = obstacle.high[axis] - box.low[axis]
            if distance > 0.0 and ahead > -TOUCH_BLOCKS:
                distance = min(distance, ahead if ahead > TOUCH_BLOCKS else 0.0)
            elif distance < 0.0 and behind < TOUCH_BLOCKS:
                distance = max(distance, behind if behind < -TOUCH_BLOCKS else 0.0)
    box.low[axis] += distance
    box.high[axis] += distance
    return distance


@hot_rule
def _slide_all(collider: Collider, dx: float, dy: float, dz: float) -> tuple[float, float, float]:
    dy = _slide(collider, 1, dy)
    if abs(dx) < abs(dz):
        dz = _slide(collider, 2, dz)
        return _slide(collider, 0, dx), dy, dz
    dx = _slide(collider, 0, dx)
    return dx, dy, _slide(collider, 2, dz)


@rule
def is_clear(
    collider: Collider, grid: Grid, body: Body, dx: float, dy: float, dz: float, height: float
) -> bool:
    """Whether the body's box, shifted and of the given height, overlaps no block."""
    box = collider.box
    _put_box(box, body, dx, dy, dz, height)
    _find_obstacles(collider, grid, 0.0, 0.0, 0.0, 0.0)
    for index in range(collider.count):
        other = collider.obstacles[index]
        if _overlap(box, other, 0) and _overlap(box, other, 1) and _overlap(box, other, 2):
            return False
    return True


@kernel
def fits(sim: Sim, grid: Grid, slot: int, rise: float) -> bool:
    """Whether a body, raised by `rise`, overlaps no block."""
    body = sim.bodies[slot]
    return is_clear(sim.collider, grid, body, 0.0, rise, 0.0, body.height)


@rule
def keep_on_edge(
    collider: Collider, grid: Grid, body: Body, dx: float, dz: float
) -> tuple[float, float]:
    """Shorten a sneaker's move until it stays over something: x alone, z alone, then both."""
    for attempt in range(3):
        try_x, try_z = (0.0 if attempt == 1 else dx), (0.0 if attempt == 0 else dz)
        while (try_x != 0.0 or try_z != 0.0) and is_clear(
            collider, grid, body, try_x, -STEP_BLOCKS, try_z, body.height
        ):
            try_x = math.copysign(max(abs(try_x) - _EDGE_BACKOFF_BLOCKS, 0.0), try_x)
            try_z = math.copysign(max(abs(try_z) - _EDGE_BACKOFF_BLOCKS, 0.0), try_z)
        dx, dz = (dx if attempt == 1 else try_x), (dz if attempt == 0 else try_z)
    return dx, dz


@hot_rule
def collide(
    collider: Collider, grid: Grid, body: Body, dx: float, dy: float, dz: float
) -> tuple[float, float, float]:
    """The part of a move that the blocks and the world's sides allow, steps included."""
    half = body.width / 2
    dx = min(max(dx, half - body.x), grid.cells.shape[0] - half - body.x)
    dz = min(max(dz, half - body.z), grid.cells.shape[2] - half - body.z)
    if dy < 0.0 and _is_over_open_floor(grid, body, dx, dz):
        collider.met_special = False
        return dx, 0.0, dz
    return _collide_with_shapes(collider, grid, body, dx, dy, dz)


@hot_rule
def _is_over_open_floor(grid: Grid, body: Body, dx: float, dz: float) -> bool:
    """The usual case, in twelve reads and few branches: air all round, and whole blocks below."""
    cells, half, y = grid.cells, body.width / 2, int(body.y)
    x0, x1 = int(body.x - half + min(dx, 0.0)), int(body.x + half + max(dx, 0.0))
    z0, z1 = int(body.z - half + min(dz, 0.0)), int(body.z + half + max(dz, 0.0))
    small = (x1 - x0 <= 1) & (z1 - z0 <= 1) & (body.height <= 2.0) & (y == body.y)
    inside = (y >= 1) & (y + 1 < cells.shape[1]) & (x1 < cells.shape[0]) & (z1 < cells.shape[2])
    if not small & inside:
        return False
    is_open = True
    for x in (x0, x1):
        for z in (z0, z1):
            is_open &= (cells[x, y, z] == AIR) & (cells[x, y + 1, z] == AIR)
            is_open &= grid.states[cells[x, y - 1, z]].full_cube
    return is_open


@rule
def _collide_with_shapes(
    collider: Collider, grid: Grid, body: Body, dx: float, dy: float, dz: float
) -> tuple[float, float, float]:
    _put_box(collider.box, body, 0.0, 0.0, 0.0, body.height)
    _find_obstacles(collider, grid, dx, min(dy, 0.0), max(dy, 0.0), dz)
    x, y, z = _slide_all(collider, dx, dy, dz)
    if (x != dx or z != dz) and (body.grounded or (dy < 0.0 and y != dy)):
        step_x, step_y, step_z = _step_up(collider, grid, body, dx, dy, dz)
        if step_x * step_x + step_z * step_z > x * x + z * z:
            return step_x, step_y, step_z
    return x, y, z


@rule
def _step_up(
    collider: Collider, grid: Grid, body: Body, dx: float, dy: float, dz: float
) -> tuple[float, float, float]:
    """The same move made from up to a step higher, and then settled."""
    box = collider.box
    _put_box(box, body, 0.0, 0.0, 0.0, body.height)
    _find_obstacles(collider, grid, dx, min(dy, 0.0), max(dy, STEP_BLOCKS), dz)
    # Rising only as far as the roof ahead allows gets a body onto a step under a low lintel.
    box.low[0], box.high[0] = box.low[0] + min(dx, 0.0), box.high[0] + max(dx, 0.0)
    box.low[2], box.high[2] = box.low[2] + min(dz, 0.0), box.high[2] + max(dz, 0.0)
    rise = _slide(collider, 1, STEP_BLOCKS)
    _put_box(box, body, 0.0, 0.0, 0.0, body.height)
    x, rise, z = _slide_all(collider, dx, rise, dz)
    return x, rise + _slide(collider, 1, min(dy, 0.0) - rise), z
