"""Where bodies are: direction, light, sight and neighbours."""

import math

from bkstealth.protocol.angles import sin_cos, wrap_degrees
from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.protocol.terrain.light import light_at
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.server.world.state import BUCKET_BLOCKS, Body, Buckets, Sim

# Keeps a value that is exactly on a rule's edge inside it, whatever the rounding.
SLACK = 1e-9


@rule
def face(body: Body, yaw: float, pitch: float) -> None:
    body.yaw = wrap_degrees(yaw)
    body.pitch = min(max(pitch, -90.0), 90.0)
    body.sin_yaw, body.cos_yaw = sin_cos(body.yaw)
    sin_pitch, cos_pitch = (0.0, 1.0) if pitch == 0.0 else sin_cos(body.pitch)
    body.look_x = -body.sin_yaw * cos_pitch
    body.look_y = -sin_pitch
    body.look_z = body.cos_yaw * cos_pitch


@kernel
def turn(sim: Sim, slot: int, yaw: float, pitch: float) -> None:
    """`face`, for Python to call for every input."""
    face(sim.bodies[slot], yaw, pitch)


@hot_rule
def light_on(sim: Sim, grid: Grid, body: Body) -> int:
    """The effective light in the cell of the feet."""
    if sim.fixed_light >= 0:
        return sim.fixed_light
    y = math.floor(body.y + SLACK)
    return light_at(grid, math.floor(body.x), y, math.floor(body.z), sim.darkening)


@kernel
def light_of(sim: Sim, grid: Grid, body: Body) -> int:
    """`light_on`, for Python to call."""
    return light_on(sim, grid, body)


@hot_rule
def has_line_of_sight(grid: Grid, a: Body, b: Body) -> bool:
    return clear_line(grid, a.x, a.y + a.eye, a.z, b.x, b.y + b.eye, b.z)


@hot_rule
def distance_squared(a: Body, b: Body) -> float:
    dx, dy, dz = b.x - a.x, b.y - a.y, b.z - a.z
    return dx * dx + dy * dy + dz * dz


@hot_rule
def in_sector(body: Body, x: float, z: float, cos_half_angle: float) -> bool:
    """Whether a point is within a horizontal angle of the body's yaw."""
    dx, dz = x - body.x, z - body.z
    ahead = body.cos_yaw * dz - body.sin_yaw * dx
    return ahead >= cos_half_angle * math.sqrt(dx * dx + dz * dz) - SLACK


@hot_rule
def _bucket_along(position: float, size: int) -> int:
    return int(min(max(position, 0.0), size)) // BUCKET_BLOCKS


@hot_rule
def _bucket_of(sim: Sim, body: Body) -> int:
    rows = sim.size_z // BUCKET_BLOCKS + 1
    return _bucket_along(body.x, sim.size_x) * rows + _bucket_along(body.z, sim.size_z)


@rule
def _sort_into(sim: Sim, buckets: Buckets) -> None:
    """A counting sort. Counts sit two places up, so that filling leaves each start in its own."""
    starts, buckets.layout = buckets.starts, sim.layout
    first_slot = buckets.first_slot
    count = sim.other_count if first_slot else sim.player_count
    end = (sim.size_x // BUCKET_BLOCKS + 1) * (sim.size_z // BUCKET_BLOCKS + 1) + 2
    for bucket in range(end):
        starts[bucket] = 0
    for slot in range(first_slot, first_slot + count):
        if sim.bodies[slot].visible:
            starts[_bucket_of(sim, sim.bodies[slot]) + 2] += 1
    for bucket in range(1, end):
        starts[bucket] += starts[bucket - 1]
    for slot in range(first_slot, first_slot + count):
        body = sim.bodies[slot]
        if body.visible:
            after = _bucket_of(sim, body) + 1
            member = buckets.members[starts[after]]
            member.x, member.z, member.slot = body.x, body.z, slot
            starts[after] += 1


@rule
def gather_from(sim: Sim, buckets: Buckets, x: float, z: float, radius: float, count: int) -> int:
    """Add the slots within a horizontal radius to `sim.nearby[:count]`; return the new count.

    The dead and projectiles are among them, in no meaningful order.
    """
    if buckets.layout != sim.layout:
        _sort_into(sim, buckets)
    rows = sim.size_z // BUCKET_BLOCKS + 1
    first_row = _bucket_along(z - radius, sim.size_z)
    last_row = _bucket_along(z + radius, sim.size_z)
    last_column = _bucket_along(x + radius, sim.size_x)
    for column in range(_bucket_along(x - radius, sim.size_x), last_column + 1):
        end = buckets.starts[column * rows + last_row + 1]
        for index in range(buckets.starts[column * rows + first_row], end):
            member = buckets.members[index]
            dx, dz = member.x - x, member.z - z
            sim.nearby[count] = member.slot
            count += dx * dx + dz * dz <= radius * radius + SLACK
    return count


@hot_rule
def gather(sim: Sim, x: float, z: float, radius: float) -> int:
    """Fill `sim.nearby` with the slots of every kind within a horizontal radius."""
    players = gather_from(sim, sim.player_buckets, x, z, radius, 0)
    return gather_from(sim, sim.other_buckets, x, z, radius, players)
