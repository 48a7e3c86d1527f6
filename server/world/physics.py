"""One tick of vanilla movement for players and mobs."""

import math

from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.limits import MAX_ENTITIES
from bkstealth.protocol.prefetch import ROWS_AHEAD, prefetch
from bkstealth.protocol.terrain.grid import Grid, state_at
from bkstealth.protocol.wire import CROUCHING_EYE_BLOCKS, STANDING_EYE_BLOCKS
from bkstealth.server.world.collision import TOUCH_BLOCKS, collide, is_clear, keep_on_edge
from bkstealth.server.world.signals import DROWNED, FELL, IN_VOID
from bkstealth.server.world.state import (
    BLINDNESS,
    DISABLED,
    FULL_AIR_TICKS,
    KEY_BITS,
    MISSILE,
    NOBODY,
    NOTHING,
    PLAYER,
    Body,
    Controls,
    Sim,
    nth_slot,
    signal,
)

PLAYER_WIDTH_BLOCKS = 0.6
STANDING_HEIGHT_BLOCKS = 1.8
CROUCHING_HEIGHT_BLOCKS = 1.5
WALK_SPEED = 0.1
RESTING_VY = -0.08 * 0.98
VOID_Y = -64.0

_SPRINT_FACTOR = 1.3
_SAFE_FALL_BLOCKS = 3.0
_DROWNING_AIR_TICKS = -20
_WATER_SURFACE = 8 / 9
_COS_GLANCING_ANGLE = 0.990268  # 8 degrees: a wall hit that deflects less does not end a sprint.

_FORWARD, _BACK, _LEFT, _RIGHT, _JUMP, _SNEAK, _SPRINT, _ = KEY_BITS.values()


@rule
def _read_keys(sim: Sim, grid: Grid, body: Body, controls: Controls) -> None:
    keys = controls.keys & _SNEAK if body.effects & DISABLED else controls.keys
    body.crouching = keys & _SNEAK != 0 or (
        body.crouching
        and not is_clear(sim.collider, grid, body, 0.0, 0.0, 0.0, STANDING_HEIGHT_BLOCKS)
    )
    body.height = CROUCHING_HEIGHT_BLOCKS if body.crouching else STANDING_HEIGHT_BLOCKS
    body.eye = CROUCHING_EYE_BLOCKS if body.crouching else STANDING_EYE_BLOCKS
    scale = (0.3 if body.crouching else 1.0) * (1.0 if body.using == NOTHING else 0.2)
    body.forward = scale * ((keys & _FORWARD != 0) - (keys & _BACK != 0))
    body.left = scale * ((keys & _LEFT != 0) - (keys & _RIGHT != 0))
    body.jumping = keys & _JUMP != 0
    may_start = scale == 1.0 and body.effects & BLINDNESS == 0
    body.sprinting = (
        keys & _SPRINT != 0
        and (body.sprinting or may_start)
        and body.forward > 0.0
        and not body.in_water
        and not (body.hit_wall and _deflected(body))
    )


@hot_rule
def _deflected(body: Body) -> bool:
    ahead = body.cos_yaw * body.vz - body.sin_yaw * body.vx
    return ahead <= _COS_GLANCING_ANGLE * math.sqrt(body.vx * body.vx + body.vz * body.vz)


@hot_rule
def _jump(body: Body) -> None:
    body.jump_wait_ticks = max(body.jump_wait_ticks - 1, 0) if body.jumping else 0
    if not body.jumping:
        return
    if body.in_water and not (body.grounded and body.water_depth <= 0.4):
        body.vy += 0.04
    elif body.grounded and body.jump_wait_ticks == 0:
        body.vy = 0.42
        body.jump_wait_ticks = 10
        if body.sprinting:
            body.vx -= 0.2 * body.sin_yaw
            body.vz += 0.2 * body.cos_yaw


@hot_rule
def _accelerate(body: Body, slip: float) -> None:
    acceleration = 0.02
    if body.grounded and not body.in_water:
        grip = 0.6 / slip
        acceleration = body.speed * grip * grip * grip
    if body.sprinting:
        acceleration *= _SPRINT_FACTOR
    forward, left = 0.98 * body.forward, 0.98 * body.left
    length_squared = forward * forward + left * left
    if length_squared > 1.0:
        acceleration /= math.sqrt(length_squared)
    body.vx += acceleration * (left * body.cos_yaw - forward * body.sin_yaw)
    body.vz += acceleration * (forward * body.cos_yaw + left * body.sin_yaw)


@hot_rule
def _move(sim: Sim, grid: Grid, slot: int) -> float:
    """Move by the velocity, lose what was blocked, and land. Return the change of height."""
    body = sim.bodies[slot]
    dx, dy, dz = body.vx, body.vy, body.vz
    if body.in_web:
        dx, dy, dz = 0.25 * dx, 0.05 * dy, 0.25 * dz
        body.vx = body.vy = body.vz = 0.0
    if body.crouching and body.grounded and dy <= 0.0:
        dx, dz = keep_on_edge(sim.collider, grid, body, dx, dz)
    x, y, z = collide(sim.collider, grid, body, dx, dy, dz)
    body.x += x
    body.y += y
    body.z += z
    body.moved = math.sqrt(x * x + z * z)
    body.hit_wall = x != dx or z != dz
    body.grounded = dy < 0.0 and y != dy
    body.vx = body.vx if x == dx else 0.0
    body.vy = body.vy if y == dy else 0.0
    body.vz = body.vz if z == dz else 0.0
    if sim.collider.met_special or body.in_water or body.in_web or body.climbing:
        _touch(grid, body)
    if body.in_water or body.in_web or body.climbing:
        body.fall_blocks = 0.0
    elif not body.grounded:
        body.fall_blocks -= min(y, 0.0)
    else:
        if body.fall_blocks > _SAFE_FALL_BLOCKS:
            signal(sim, FELL, slot, NOBODY, float(math.ceil(body.fall_blocks - _SAFE_FALL_BLOCKS)))
        body.fall_blocks = 0.0
    return y


@rule
def _touch(grid: Grid, body: Body) -> None:
    """Note the water, cobwebs and ladder that the body is in."""
    half = body.width / 2 - TOUCH_BLOCKS
    feet_y = math.floor(body.y + TOUCH_BLOCKS)
    in_web, depth = False, 0.0
    for x in range(int(body.x - half), int(body.x + half) + 1):
        for y in range(feet_y, math.floor(body.y + body.height - TOUCH_BLOCKS) + 1):
            for z in range(int(body.z - half), int(body.z + half) + 1):
                state = state_at(grid, x, y, z)
                in_web |= state.cobweb
                if state.water:
                    surface = 1.0 if state_at(grid, x, y + 1, z).water else _WATER_SURFACE
                    depth = max(depth, y + surface - body.y)
    body.in_web, body.in_water, body.water_depth = in_web, depth > 0.0, depth
    body.climbing = state_at(grid, int(body.x), feet_y, int(body.z)).climbable


@hot_rule
def _travel(sim: Sim, grid: Grid, slot: int) -> None:
    body = sim.bodies[slot]
    body.vx = body.vx if abs(body.vx) >= 0.003 else 0.0
    body.vy = body.vy if abs(body.vy) >= 0.003 else 0.0
    body.vz = body.vz if abs(body.vz) >= 0.003 else 0.0
    _jump(body)
    swimming = body.in_water
    ground = state_at(grid, int(body.x), math.floor(body.y - 0.5000001), int(body.z))
    drag = 0.8 if swimming else 0.91 * (ground.slip if body.grounded else 1.0)
    _accelerate(body, ground.slip)
    if body.climbing and not swimming:
        body.vx = min(max(body.vx, -0.15), 0.15)
        body.vz = min(max(body.vz, -0.15), 0.15)
        body.vy = max(body.vy, 0.0 if body.crouching else -0.15)
    risen = _move(sim, grid, slot)
    drag *= state_at(grid, int(body.x), math.floor(body.y - 0.5000001), int(body.z)).speed_factor
    body.vx *= drag
    body.vz *= drag
    if body.climbing and (body.hit_wall or (body.jumping and not swimming)):
        body.vy = 0.2
    if not swimming:
        body.vy = (body.vy - 0.08) * 0.98
        return
    body.vy = 0.8 * body.vy - 0.005
    bank_rise = body.vy + 0.6 - risen
    if body.hit_wall and body.water_depth < bank_rise:
        # The blocked axis has lost its velocity, so there is only the room above to check.
        clear = is_clear(sim.collider, grid, body, body.vx, bank_rise, body.vz, body.height)
        body.vy = 0.3 if clear else body.vy


@hot_rule
def _is_settled(sim: Sim, body: Body) -> bool:
    """Whether a mob stood still on the ground last tick, and nothing has changed for it since."""
    return (
        body.moved == 0.0
        and body.forward == body.left == body.vx == body.vz == 0.0
        and body.vy == RESTING_VY
        and body.grounded
        and not (body.jumping or body.jump_wait_ticks or body.in_water or body.kind == PLAYER)
        and max(body.placed_tick, sim.edited_tick) < sim.tick - 1
    )


@hot_rule
def _breathe(sim: Sim, slot: int) -> None:
    body = sim.bodies[slot]
    if not body.drowns or body.water_depth <= body.eye:
        body.air_ticks = min(body.air_ticks + 4, FULL_AIR_TICKS)
        return
    body.air_ticks -= 1
    if body.air_ticks == _DROWNING_AIR_TICKS:
        body.air_ticks = 0
        signal(sim, DROWNED, slot, NOBODY, 0.0)


@hot_rule
def _count_footsteps(sim: Sim, body: Body, controls: Controls) -> None:
    if body.crouching:
        return
    controls.stride_blocks += body.moved
    if body.grounded and controls.stride_blocks >= sim.config.hearing.step_blocks:
        controls.stride_blocks = 0.0
        controls.step_tick = sim.tick


@hot_rule
def _fetch_ahead(sim: Sim, grid: Grid, slot: int) -> None:
    prefetch(sim.bodies, (slot + 2 * ROWS_AHEAD,), 4)
    soon = sim.bodies[min(slot + ROWS_AHEAD, MAX_ENTITIES - 1)]
    if soon.moved:
        for y in range(int(soon.y) - 1, int(soon.y) + 2):
            prefetch(grid.cells, (int(soon.x - 0.5), y, int(soon.z)), 1)
            prefetch(grid.cells, (int(soon.x + 0.5), y, int(soon.z)), 1)


@kernel
def move_bodies(sim: Sim, grid: Grid) -> None:
    for n in range(sim.player_count + sim.other_count):
        slot = nth_slot(sim, n)
        _fetch_ahead(sim, grid, slot)
        body = sim.bodies[slot]
        if not body.alive or body.kind == MISSILE:
            continue
        if body.anchored or body.placed_tick >= sim.tick - 1:
            _touch(grid, body)
        if body.kind == PLAYER:
            _read_keys(sim, grid, body, sim.controls[slot])
        elif body.effects & DISABLED:
            body.forward, body.left, body.jumping = 0.0, 0.0, False
        if not body.anchored and not _is_settled(sim, body):
            _travel(sim, grid, slot)
        if body.kind == PLAYER:
            _count_footsteps(sim, body, sim.controls[slot])
        _breathe(sim, slot)
        if body.y < VOID_Y:
            signal(sim, IN_VOID, slot, NOBODY, 0.0)
    sim.layout += 1
