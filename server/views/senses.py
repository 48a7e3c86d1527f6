"""What a player can see and hear. Nothing reaches a client that does not pass through here."""

import math

from bkstealth.protocol.angles import yaw_towards
from bkstealth.protocol.compiled import hot_rule, rule
from bkstealth.protocol.limits import MAX_MOVED_DOORS
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.protocol.terrain.sight import ray_hit
from bkstealth.protocol.wire import SOUND_KINDS
from bkstealth.server.stealth.meter import FULL_LIGHT, is_blinded
from bkstealth.server.views.fields import FADED, PLAIN, is_faded, opacity_of
from bkstealth.server.views.state import BEARINGS, ViewState
from bkstealth.server.world.space import (
    SLACK,
    distance_squared,
    has_line_of_sight,
    in_sector,
    light_on,
)
from bkstealth.server.world.state import BLINDNESS, PLAYER, Body, Door, Sim

UNSEEN = 0
_LOUDEST = 3
_WALK, _SPRINT = SOUND_KINDS.index("walk"), SOUND_KINDS.index("sprint")
_DOOR_EDGE_BLOCKS = 0.5001


@hot_rule
def sight_radius(sim: Sim, viewer: Body) -> float:
    vision = sim.config.vision
    blind = sim.sight_only and viewer.effects & BLINDNESS != 0
    return min(vision.radius, vision.blind_radius) if blind else vision.radius


@hot_rule
def fields_shown(sim: Sim, grid: Grid, viewer_slot: int, slot: int, cos_half_front: float) -> int:
    """FADED, PLAIN or UNSEEN."""
    viewer, body, vision = sim.bodies[viewer_slot], sim.bodies[slot], sim.config.vision
    is_player = body.kind == PLAYER
    faded = is_faded(sim, slot) and not (is_player and sim.trusts[slot][viewer_slot])
    radius = sight_radius(sim, viewer)
    if faded and sim.sight_only and sim.tick - body.revealed_tick >= vision.revealed_ticks:
        if is_player and is_blinded(viewer, sim.hiders[slot].tier):
            return UNSEEN
        brightness = 1.0 + (vision.bright_multiplier - 1.0) * light_on(sim, grid, body) / FULL_LIGHT
        reach = opacity_of(sim, slot) * vision.radius * brightness
        if not in_sector(viewer, body.x, body.z, cos_half_front):
            reach *= vision.behind_multiplier
        radius = min(radius, reach)
    if distance_squared(viewer, body) > radius * radius + SLACK:
        return UNSEEN
    if sim.sight_only and not has_line_of_sight(grid, viewer, body):
        return UNSEEN
    return FADED if faded else PLAIN


@rule
def _hear(
    views: ViewState, viewer: Body, kind: int, x: float, y: float, z: float, radius: float
) -> bool:
    """Note a sound if it is in earshot. Like sounds from one bearing merge, so none is counted."""
    dx, dy, dz = x - viewer.x, y - viewer.y, z - viewer.z
    distance = math.sqrt(dx * dx + dy * dy + dz * dz)
    if distance > radius or radius == 0.0:
        return False
    bearing = math.floor(yaw_towards(dx, dz) * BEARINGS / 360.0 + 0.5) % BEARINGS
    loudness = max(_LOUDEST - int(_LOUDEST * distance / radius), 1)
    index = kind * BEARINGS + bearing
    views.loudness[index] = max(views.loudness[index], loudness)
    return True


@hot_rule
def hear_footstep(sim: Sim, views: ViewState, viewer: Body, slot: int) -> bool:
    body, hearing = sim.bodies[slot], sim.config.hearing
    if body.kind != PLAYER or sim.controls[slot].step_tick != sim.tick:
        return False
    kind = _SPRINT if body.sprinting else _WALK
    radius = hearing.sprint_radius if body.sprinting else hearing.walk_radius
    return _hear(views, viewer, kind, body.x, body.y, body.z, radius)


@hot_rule
def hear_sounds(sim: Sim, views: ViewState, viewer_slot: int) -> bool:
    viewer, heard = sim.bodies[viewer_slot], False
    for index in range(sim.sound_count):
        sound = sim.sounds[index]
        if sound.source != viewer_slot and abs(sound.x - viewer.x) <= sound.radius:
            heard |= _hear(views, viewer, sound.kind, sound.x, sound.y, sound.z, sound.radius)
    return heard


@hot_rule
def _sees_door(sim: Sim, grid: Grid, viewer: Body, door: Door) -> bool:
    """Whether a look at the middle of one of its cells gets as far as that cell."""
    eye_y, radius = viewer.y + viewer.eye, sight_radius(sim, viewer)
    for y in range(door.y, door.y + door.cells_high):
        dx, dy, dz = door.x + 0.5 - viewer.x, y + 0.5 - eye_y, door.z + 0.5 - viewer.z
        if dx * dx + dy * dy + dz * dz <= radius * radius:
            got = ray_hit(grid, viewer.x, eye_y, viewer.z, door.x + 0.5, y + 0.5, door.z + 0.5)
            if (1.0 - got) * max(abs(dx), abs(dy), abs(dz)) <= _DOOR_EDGE_BLOCKS:
                return True
            if not sim.sight_only:
                return True
    return False


@hot_rule
def sight_doors(sim: Sim, grid: Grid, views: ViewState, viewer_index: int) -> None:
    """Note the doors that a viewer can see to be other than they believe."""
    viewer, believed = views.viewers[viewer_index], views.doors[viewer_index]
    for index in range(sim.door_count):
        door = sim.doors[index]
        if door.flipped != believed[index] and (
            viewer.truth or _sees_door(sim, grid, sim.bodies[viewer.player], door)
        ):
            believed[index] = door.flipped
            views.door_sightings[views.door_sighting_count] = viewer_index * MAX_MOVED_DOORS + index
            views.door_sighting_count += 1
