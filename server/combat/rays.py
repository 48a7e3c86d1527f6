"""What a swing or a projectile meets."""

import math

from bkstealth.protocol.angles import pitch_towards, yaw_towards
from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.limits import MAX_PLAYERS
from bkstealth.protocol.terrain.grid import Grid, state_at
from bkstealth.protocol.terrain.sight import ray_hit
from bkstealth.protocol.wire import REACH_BLOCKS
from bkstealth.server.world.signals import MISSILE_LANDED, MISSILE_STRUCK
from bkstealth.server.world.space import SLACK, gather
from bkstealth.server.world.state import MISSILE, NOBODY, Sim, signal

_MISSILE_MARGIN_BLOCKS = 0.3
_LEAVING_OWNER_TICKS = 5
_STICK_OUT_BLOCKS = 0.05
_MISS = 2.0


@hot_rule
def _narrow(
    start: float, delta: float, low: float, high: float, enter: float, leave: float
) -> tuple[float, float]:
    """Narrow a segment's span, in fractions, to where it is between two parallel planes."""
    if delta == 0.0:
        return (enter, leave) if low <= start <= high else (_MISS, leave)
    first, second = (low - start) / delta, (high - start) / delta
    return max(enter, min(first, second)), min(leave, max(first, second))


@rule
def _first_met(
    sim: Sim,
    grid: Grid,
    start: tuple[float, float, float],
    delta: tuple[float, float, float],
    margin: float,
    skipped_uid: int,
) -> tuple[int, float]:
    """The first living body on a segment (or NOBODY), and the fraction to it or to a block."""
    (x, y, z), (dx, dy, dz) = start, delta
    met, nearest = NOBODY, ray_hit(grid, x, y, z, x + dx, y + dy, z + dz)
    radius = math.sqrt(dx * dx + dz * dz) / 2 + sim.widest + 2 * margin
    for index in range(gather(sim, x + dx / 2, z + dz / 2, radius)):
        slot = sim.nearby[index]
        body = sim.bodies[slot]
        if not body.alive or body.kind == MISSILE or body.uid == skipped_uid:
            continue
        half = body.width / 2 + margin
        enter, leave = _narrow(x, dx, body.x - half, body.x + half, 0.0, nearest + SLACK)
        enter, leave = _narrow(y, dy, body.y - margin, body.y + body.height + margin, enter, leave)
        enter, leave = _narrow(z, dz, body.z - half, body.z + half, enter, leave)
        if enter <= leave and (met == NOBODY or enter < nearest or body.uid < sim.bodies[met].uid):
            met, nearest = slot, enter
    return met, nearest


@kernel
def aimed_at(sim: Sim, grid: Grid, slot: int) -> int:
    """The slot of whoever a swing would hit, or NOBODY."""
    body = sim.bodies[slot]
    eyes = body.x, body.y + body.eye, body.z
    reach = REACH_BLOCKS * body.look_x, REACH_BLOCKS * body.look_y, REACH_BLOCKS * body.look_z
    return _first_met(sim, grid, eyes, reach, 0.0, body.uid)[0]


@kernel
def near(sim: Sim, x: float, z: float, radius: float) -> int:
    """`space.gather`, for Python to call."""
    return gather(sim, x, z, radius)


@kernel
def fly_missiles(sim: Sim, grid: Grid) -> None:
    for slot in range(MAX_PLAYERS, MAX_PLAYERS + sim.other_count):
        body = sim.bodies[slot]
        if body.kind != MISSILE or body.anchored:
            continue
        leaving = sim.tick - body.placed_tick < _LEAVING_OWNER_TICKS
        start, delta = (body.x, body.y, body.z), (body.vx, body.vy, body.vz)
        victim, fraction = _first_met(
            sim, grid, start, delta, _MISSILE_MARGIN_BLOCKS, body.owner if leaving else 0
        )
        fraction = min(fraction, _until_side(body.x, body.vx, sim.size_x))
        fraction = min(fraction, _until_side(body.z, body.vz, sim.size_z))
        body.yaw = yaw_towards(body.vx, body.vz)
        body.pitch = pitch_towards(body.vx, body.vy, body.vz)
        if victim != NOBODY:
            signal(sim, MISSILE_STRUCK, slot, victim, 0.0)
        elif fraction < 1.0:
            signal(sim, MISSILE_LANDED, slot, NOBODY, 0.0)
            speed = math.sqrt(body.vx * body.vx + body.vy * body.vy + body.vz * body.vz)
            fraction = max(fraction - _STICK_OUT_BLOCKS / speed, 0.0)
        body.x += fraction * body.vx
        body.y += fraction * body.vy
        body.z += fraction * body.vz
        if victim == NOBODY and body.gravity > 0.0:
            wet = state_at(grid, int(body.x), math.floor(body.y), int(body.z)).water
            drag = 0.6 if wet else 0.99
            body.vx, body.vy, body.vz = (
                drag * body.vx,
                drag * body.vy - body.gravity,
                drag * body.vz,
            )
    sim.layout += 1


@hot_rule
def _until_side(position: float, delta: float, size: int) -> float:
    return 1.0 if delta == 0.0 else ((size if delta > 0.0 else 0.0) - position) / delta
