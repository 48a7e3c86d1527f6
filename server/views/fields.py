"""The fields of a tick message: their keys, how each is written, and where its value comes from."""

import math
from typing import Annotated, NamedTuple, get_args

from bkstealth.protocol.compiled import hot_rule
from bkstealth.protocol.records import Record, record
from bkstealth.protocol.wire import (
    AWARENESS_STATES,
    EFFECTS,
    POSE_FLAGS,
    POSITION_STEPS_PER_BLOCK,
    SOUND_KINDS,
    YAW_STEPS_PER_TURN,
    Heartbeat,
    Trend,
)
from bkstealth.server.combat.timing import bow_power, is_blocking, swing_charge
from bkstealth.server.stealth.meter import CAUSES, STANDING
from bkstealth.server.views.packing import CHOICE, DOUBLE, FLAG, INTEGER, SINGLE, WORD
from bkstealth.server.world.state import (
    BOW,
    FUSE,
    INVISIBILITY,
    MOB,
    NOBODY,
    PLAYER,
    SHIELD,
    Body,
    Sim,
)

# Kernels carry every value as a float, so that one loop can compare and write them all.
Integer = Annotated[float, INTEGER]
Single = Annotated[float, SINGLE]
Double = Annotated[float, DOUBLE]
Flag = Annotated[float, FLAG]
Word = Annotated[float, WORD]

_SHOWN_EFFECTS = EFFECTS[: EFFECTS.index("blindness") + 1]
_SHOWN_EFFECT_COUNT = len(_SHOWN_EFFECTS)
_SWING_TICKS = 6
_HURT_TICKS = 10
_SLOW, _MEDIUM = 1.0, 2.0
_EMPTY, _RISING, _FULL, _FALLING = 0.0, 1.0, 2.0, 3.0


class Me(NamedTuple):
    x: Single
    y: Single
    z: Single
    yaw: Single
    pitch: Single
    health: Double
    alive: Flag
    air: Integer
    grounded: Flag
    falling: Flag
    crouching: Flag
    sprinting: Flag
    in_water: Flag
    climbing: Flag
    charge: Single
    slot: Integer
    blocking: Flag
    draw: Single
    cooldown: Integer


class Hud(NamedTuple):
    meter: Double
    tier: Integer
    watched: Flag
    vignette: Double
    heartbeat: Annotated[float, CHOICE, get_args(Heartbeat)]
    trend: Annotated[float, CHOICE, get_args(Trend)]
    cause: Annotated[float, CHOICE, CAUSES]
    rate: Double
    light: Integer
    darkening: Integer
    aura: Double


class Seen(NamedTuple):
    x: Single
    y: Single
    z: Single
    yaw: Single
    width: Double
    height: Double
    type: Word
    name: Word
    team: Word
    attitude: Word
    rank: Integer
    pitch: Integer
    health: Double
    opacity: Double
    gear: Word
    awareness: Annotated[float, CHOICE, (None, *AWARENESS_STATES)]
    effect: Annotated[float, CHOICE, (None, *_SHOWN_EFFECTS)]
    crouching: Flag
    sprinting: Flag
    blocking: Flag
    drawing: Flag
    swinging: Flag
    hurt: Flag
    uid: Integer
    meter: Double
    tier: Integer
    watched: Flag
    target: Integer


class Heard(NamedTuple):
    kind: Annotated[float, CHOICE, SOUND_KINDS]
    bearing: Integer
    loudness: Integer


def _bits(*names: str) -> int:
    return sum(1 << Seen._fields.index(name) for name in names)


DEFAULTS = {"opacity": 1.0}
ALL_OF_ME, ALL_OF_HUD, ALL_OF_HEARD = ((1 << len(t._fields)) - 1 for t in (Me, Hud, Heard))
DARKENING = 1 << Hud._fields.index("darkening")
MOVE_FIELDS = _bits("x", "y", "z", "yaw")
POSE_FIELDS = _bits("pitch", *POSE_FLAGS)
PITCH = Seen._fields.index("pitch")
# They stand side by side in `Seen`, in the wire's order.
FIRST_POSE_FLAG, POSE_FLAG_COUNT = Seen._fields.index(POSE_FLAGS[0]), len(POSE_FLAGS)
REQUIRED_FIELDS = MOVE_FIELDS | _bits("width", "height", "type")

# What a viewer is shown of an entity: a spectator, anyone of the unhidden, a stranger of a hider.
TRUTH = _bits(*Seen._fields) & ~_bits("opacity")
PLAIN = TRUTH & ~_bits("uid", "meter", "tier", "watched", "target")
FADED = PLAIN & ~_bits("gear", "blocking", "drawing") | _bits("opacity")


@record
class Labels(Record):
    """The words that Python keeps for an entity. Word 0 is null."""

    type: int
    name: int
    team: int
    attitude: int
    gear: int


@hot_rule
def opacity_of(sim: Sim, slot: int) -> float:
    body, opacity = sim.bodies[slot], 1.0
    if body.kind == PLAYER and sim.hiders[slot].tier > 0:
        opacity = max(1.0 - sim.hiders[slot].meter / 100.0, sim.config.feedback.min_opacity)
    if body.effects & INVISIBILITY:
        opacity = min(opacity, sim.config.vision.invisible_opacity)
    return opacity


@hot_rule
def is_faded(sim: Sim, slot: int) -> bool:
    body = sim.bodies[slot]
    return body.effects & INVISIBILITY != 0 or (body.kind == PLAYER and sim.hiders[slot].tier > 0)


@hot_rule
def _in_steps(value: float, steps_per_unit: float) -> float:
    return math.floor(value * steps_per_unit + 0.5) / steps_per_unit


@hot_rule
def me_of(sim: Sim, slot: int) -> Me:
    body, controls = sim.bodies[slot], sim.controls[slot]
    return Me(
        x=body.x,
        y=body.y,
        z=body.z,
        yaw=body.yaw,
        pitch=body.pitch,
        health=body.health,
        alive=1.0 * body.alive,
        air=float(body.air_ticks),
        grounded=1.0 * body.grounded,
        falling=1.0 * (body.fall_blocks > 0.0),
        crouching=1.0 * body.crouching,
        sprinting=1.0 * body.sprinting,
        in_water=1.0 * body.in_water,
        climbing=1.0 * body.climbing,
        charge=swing_charge(controls, sim.tick + 1),
        slot=float(controls.slot),
        blocking=1.0 * is_blocking(body, controls, sim.tick + 1),
        draw=bow_power(body, controls, sim.tick + 1),
        cooldown=float(max(controls.ready_tick - sim.tick - 1, 0)),
    )


@hot_rule
def hud_of(sim: Sim, slot: int, light: int) -> Hud:
    hider = sim.hiders[slot]
    # A player who stands about with an empty meter must not learn that someone is near.
    shown = sim.bodies[slot].crouching or hider.losing
    watched = shown and hider.pressured_updates > 0
    racing = hider.ramp > sim.config.feedback.medium_heartbeat_ramp + 1e-9
    trend = _FALLING if hider.meter > 0.0 else _EMPTY
    if hider.rate > 0.0:
        trend = _FULL if hider.meter >= sim.config.meter.max else _RISING
    return Hud(
        meter=hider.meter,
        tier=float(hider.tier),
        watched=1.0 * watched,
        vignette=hider.ramp if watched else 0.0,
        heartbeat=(_MEDIUM if racing else _SLOW) if watched else 0.0,
        trend=trend,
        cause=float(hider.cause if shown else STANDING),
        rate=hider.rate if shown else 0.0,
        light=float(light),
        darkening=float(sim.darkening),
        aura=hider.aura_diameter,
    )


@hot_rule
def _first_shown_effect(body: Body) -> float:
    for index in range(_SHOWN_EFFECT_COUNT):
        if body.effects >> index & 1:
            return index + 1.0
    return 0.0


@hot_rule
def seen_of(sim: Sim, slot: int, labels: Labels) -> Seen:
    body = sim.bodies[slot]
    is_player = body.kind == PLAYER
    hider = sim.hiders[slot if is_player else 0]
    feedback, opacity = sim.config.feedback, opacity_of(sim, slot)
    coarse_opacity = _in_steps(opacity, 1.0 / feedback.opacity_step)
    target_uid = 0 if body.target == NOBODY else sim.bodies[body.target].uid
    # numba allows no branch among this many keyword arguments.
    return Seen(
        x=_in_steps(body.x, POSITION_STEPS_PER_BLOCK),
        y=_in_steps(body.y, POSITION_STEPS_PER_BLOCK),
        z=_in_steps(body.z, POSITION_STEPS_PER_BLOCK),
        yaw=_in_steps(body.yaw / 360.0, YAW_STEPS_PER_TURN) * 360.0,
        width=body.width,
        height=body.height,
        type=float(labels.type),
        name=float(labels.name),
        team=float(labels.team),
        attitude=float(labels.attitude),
        rank=float(body.rank),
        pitch=_in_steps(body.pitch, 1.0),
        health=body.health,
        opacity=max(coarse_opacity, min(feedback.min_opacity, opacity)),
        gear=float(labels.gear),
        awareness=(body.awareness + 1.0) * (body.kind == MOB),
        effect=_first_shown_effect(body),
        crouching=1.0 * body.crouching,
        sprinting=1.0 * body.sprinting,
        blocking=1.0 * (body.using == SHIELD),
        drawing=1.0 * ((body.using == BOW) | (body.using == FUSE)),
        swinging=1.0 * (sim.tick - body.swing_tick < _SWING_TICKS),
        hurt=1.0 * (sim.tick - body.hurt_tick < _HURT_TICKS),
        uid=float(body.uid),
        meter=hider.meter * is_player,
        tier=1.0 * hider.tier * is_player,
        watched=1.0 * (hider.pressured_updates > 0) * is_player,
        target=float(target_uid),
    )
