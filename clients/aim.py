"""Whom to fight and where to look, from a picture alone. Bots and the terminal share this."""

import math

from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Me, Point, Target, position_of
from bkstealth.protocol.wire import REACH_BLOCKS

Velocity = tuple[float, float]
STILL: Velocity = (0.0, 0.0)

_AIM_INSET_BLOCKS = 0.3
_REACH_MARGIN_BLOCKS = 0.04
_GROUND_DRAG = 0.546

_ARROW_BLOCKS_PER_TICK = 3.0
_ARROW_DRAG = 0.99
_ARROW_GRAVITY = 0.05
_ARROW_BELOW_EYE_BLOCKS = 0.1
_LONGEST_FLIGHT_TICKS = 80


def bearing(dx: float, dz: float) -> float:
    """The yaw that faces along (dx, dz)."""
    return _degrees(-dx, dz)


def _degrees(opposite: float, adjacent: float) -> float:
    # Several times faster from Python than the engine's own series. Rounding to 1/64 of a degree
    # hides the last bits, in which C libraries differ.
    return math.floor(math.atan2(opposite, adjacent) * (64 * 180 / math.pi) + 0.5) / 64


def point_towards(me: Me, yaw: float, blocks: float) -> Point:
    """The point that far from your feet along a yaw, on the level."""
    radians = math.radians(yaw)
    x, z = me.x - blocks * math.sin(radians), me.z + blocks * math.cos(radians)
    return Point(round(x, 3), me.y, round(z, 3))


def turn_between(yaw: float, other: float) -> float:
    """The smaller angle between two yaws, 0 to 180."""
    return abs((other - yaw + 180.0) % 360.0 - 180.0)


def is_enemy(picture: Picture, entity: Entity) -> bool:
    """True for a living hostile mob, or a living player who is no teammate, partner or ally."""
    if entity.health <= 0:
        return False
    if entity.type != "player":
        return entity.attitude == "hostile"
    status = picture.status
    if picture.cooperative or (status.team is not None and entity.team == status.team):
        return False
    return entity.name not in status.allies


def nearest_enemy(picture: Picture) -> Entity | None:
    """The nearest enemy in view."""
    me = picture.me
    nearest, least = None, math.inf
    for entity in picture.entities.values():
        dx, dy, dz = entity.x - me.x, entity.y - me.y, entity.z - me.z
        squared = dx * dx + dy * dy + dz * dz
        if squared < least and is_enemy(picture, entity):
            nearest, least = entity, squared
    return nearest


def closing_velocity(picture: Picture, target: Target, coasting: bool = False) -> Velocity:
    """How `target` moves relative to you. A swing lands after both have moved once more.

    `coasting` says that you have let go of the movement keys.
    """
    dx, dz = picture.velocity(target) if isinstance(target, Entity) else STILL
    my_dx, my_dz = picture.velocity()
    kept = _GROUND_DRAG if coasting and picture.me.grounded else 1.0
    return dx - kept * my_dx, dz - kept * my_dz


def aim_at(me: Me, target: Target, lead: Velocity = STILL) -> tuple[float, float]:
    """The yaw and pitch to a point, or to the part of an entity nearest to your eye level."""
    dx, dy, dz = _offset(me, target, lead)
    return _degrees(-dx, dz), _degrees(-dy, math.sqrt(dx * dx + dz * dz))


def in_reach(me: Me, entity: Entity, lead: Velocity = STILL) -> bool:
    """Whether a swing aimed by `aim_at` would get as far as the entity's box."""
    dx, dy, dz = _offset(me, entity, lead)
    beyond_edge = 1.0 - entity.width / 2 / max(abs(dx), abs(dz), 1e-9)
    beyond_top = 1.0 - min(_AIM_INSET_BLOCKS, entity.height / 2) / max(abs(dy), 1e-9)
    outside = max(beyond_edge, beyond_top)
    return outside * math.sqrt(dx * dx + dy * dy + dz * dz) <= REACH_BLOCKS - _REACH_MARGIN_BLOCKS


def _offset(me: Me, target: Target, lead: Velocity) -> tuple[float, float, float]:
    x, y, z = position_of(target)
    eye_y = me.eye_y
    if isinstance(target, Entity):
        inset = min(_AIM_INSET_BLOCKS, target.height / 2)
        y = min(max(eye_y, y + inset), y + target.height - inset)
    return x + lead[0] - me.x, y - eye_y, z + lead[1] - me.z


def aim_arrow(me: Me, target: Target, velocity: Velocity = STILL) -> tuple[float, float] | None:
    """The yaw and pitch for a fully drawn bow, with drop and lead. None if it cannot carry."""
    x, y, z = position_of(target)
    if isinstance(target, Entity):
        y += target.height * 0.6
    dx, dy, dz = x - me.x, y - me.eye_y + _ARROW_BELOW_EYE_BLOCKS, z - me.z

    # After n ticks an arrow is at launch * carry - fall, so it can arrive then if the launch
    # that this asks for is no faster than the bow's. The first such n is the flattest arc.
    carry = fall = sink = 0.0
    slowing = 1.0
    for _ in range(_LONGEST_FLIGHT_TICKS):
        short_by = _shortfall(dx, dy + fall, dz, carry)
        dx, dz, carry, fall = dx + velocity[0], dz + velocity[1], carry + slowing, fall + sink
        past_by = -_shortfall(dx, dy + fall, dz, carry)
        if past_by >= 0:
            back = past_by / (past_by + short_by) if past_by else 0.0
            dx, dy, dz = dx - back * velocity[0], dy + fall - back * sink, dz - back * velocity[1]
            return _degrees(-dx, dz), _degrees(-dy, math.sqrt(dx * dx + dz * dz))
        slowing *= _ARROW_DRAG
        sink = sink * _ARROW_DRAG + _ARROW_GRAVITY
    return None


def _shortfall(dx: float, dy: float, dz: float, carry: float) -> float:
    return math.sqrt(dx * dx + dy * dy + dz * dz) - carry * _ARROW_BLOCKS_PER_TICK
