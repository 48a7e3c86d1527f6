"""The attacks that mobs decide on: blows, arrows, spells and a creeper's blast."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING

import attrs

from bkstealth.protocol.angles import pitch_towards, yaw_towards
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.server.combat import missiles
from bkstealth.server.combat.hits import EXPLOSION, Hit, deal
from bkstealth.server.combat.items import SPELLS
from bkstealth.server.combat.melee import actors_near
from bkstealth.server.mobs.mind import HISS, SHOOT, STRIKE
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Actor, Mob
from bkstealth.server.world.setup import Position
from bkstealth.server.world.sounds import make_cue, make_sound
from bkstealth.server.world.space import distance_squared, face
from bkstealth.server.world.state import Body

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

_ARROW_SPEED = 1.6
_ARROW_LOB = 0.2
_INACCURACY = {"easy": 10.0, "normal": 6.0, "hard": 2.0}
_SPELL = "spell_bolt"


def carry_out(world: World, deed: int, mob: Mob, victim: Actor | None) -> None:
    if deed == STRIKE and victim:
        world.blows.append((mob, victim))
    elif deed == SHOOT and victim:
        _shoot(world, mob, victim.body)
    elif deed == HISS:
        make_sound(world, "fuse", mob.pos, world.config.hearing.blow_radius, mob, lures=False)
    else:
        _explode(world, mob)


def _shoot(world: World, mob: Mob, target: Body) -> None:
    body = mob.body
    dx, dz = target.x - body.x, target.z - body.z
    to_feet = target.y - body.y - body.eye + missiles.BELOW_EYE_BLOCKS
    if mob.kind.attack == "spell":
        face(body, yaw_towards(dx, dz), pitch_towards(dx, to_feet + target.height / 2, dz))
        body.swing_tick = world.tick
        missiles.cast_bolt(world, mob, _SPELL, attrs.evolve(SPELLS[_SPELL], damage=mob.kind.damage))
    else:
        dy = to_feet + target.height / 3 + _ARROW_LOB * math.sqrt(dx * dx + dz * dz)
        inaccuracy = _INACCURACY[world.config.difficulty]
        missiles.shoot_arrow(world, mob, (dx, dy, dz), _ARROW_SPEED, inaccuracy)


def _explode(world: World, creeper: Mob) -> None:
    centre, power = creeper.pos, world.config.behavior.blast_power
    creeper.body.health = 0.0
    spawning.remove_actor(world, creeper)
    world.emit({"type": "death", "victim": creeper.name, "killer": None, "cause": EXPLOSION.name})
    hits = []
    for actor in actors_near(world, creeper.body, 2 * power):
        nearness = 1 - math.sqrt(distance_squared(creeper.body, actor.body)) / (2 * power)
        if nearness >= 0:
            impact = nearness * _exposure(world, centre, actor.body)
            damage = math.floor(7 * power * (impact * impact + impact) + 1)
            hits.append(Hit(actor, creeper, EXPLOSION, damage))
            _throw(actor.body, centre, impact)
    deal(world, hits)
    make_cue(world, "explosion", "entity.generic.explode", centre, None)


def _exposure(world: World, centre: Position, body: Body) -> float:
    """The share of a grid of points on the body's box that have a clear ray to the centre."""
    xs, zs = _spread(body.x, body.width), _spread(body.z, body.width)
    step_y = body.height / (2 * body.height + 1)
    ys = [body.y + n * step_y for n in range(int(2 * body.height + 1) + 1)]
    points, grid = list(itertools.product(xs, ys, zs)), world.terrain.grid
    return sum(clear_line(grid, *point, *centre) for point in points) / len(points)


def _spread(middle: float, side: float) -> list[float]:
    step, gaps = side / (2 * side + 1), int(2 * side + 1)
    return [middle + (n - gaps / 2) * step for n in range(gaps + 1)]


def _throw(body: Body, centre: Position, speed: float) -> None:
    dx, dy, dz = body.x - centre[0], body.y + body.eye - centre[1], body.z - centre[2]
    length = math.sqrt(dx * dx + dy * dy + dz * dz)
    if length and not body.anchored:
        body.vx += speed * dx / length
        body.vy += speed * dy / length
        body.vz += speed * dz / length
