"""The state that kernels work on. Players take the first MAX_PLAYERS slots, and the rest follow."""

from typing import Annotated

from bkstealth.protocol.compiled import hot_rule, rule
from bkstealth.protocol.limits import (
    MAX_ENTITIES,
    MAX_MAP_SIDE_BLOCKS,
    MAX_MOVED_DOORS,
    MAX_PLAYERS,
    MAX_SOUNDS_PER_TICK,
)
from bkstealth.protocol.records import Byte, Record, Rows, record
from bkstealth.protocol.wire import EFFECTS, KEYS
from bkstealth.server.config.root import Config

NOBODY = -1
FREE, PLAYER, MOB, MISSILE = range(4)
NEVER_BLINDED = 0
LONG_AGO = -1_000_000
FULL_AIR_TICKS = 300

KEY_BITS = {key: 1 << bit for bit, key in enumerate(KEYS)}
EFFECT_BITS = {effect: 1 << bit for bit, effect in enumerate(EFFECTS)}
DISABLED = EFFECT_BITS["sleep"] | EFFECT_BITS["paralysis"] | EFFECT_BITS["petrify"]
BLINDNESS = EFFECT_BITS["blindness"]
INVISIBILITY = EFFECT_BITS["invisibility"]

NOTHING, SHIELD, BOW, FUSE = range(4)

BUCKET_BLOCKS = 8
MAX_OBSTACLES = 8192


@record
class Body(Record):
    """A player, mob or projectile. Set its direction with `space.face`.

    Each group of fields is a cache line, and those that are read most often come first.
    """

    kind: int
    alive: bool
    visible: bool  # False for spectators, and for the dead once their body has gone.
    anchored: bool  # Never moves: a dummy, or a stuck arrow.
    grounded: bool
    crouching: bool
    sprinting: bool
    jumping: bool
    hit_wall: bool
    in_water: bool
    in_web: bool
    climbing: bool
    drowns: bool
    wears_gold: bool
    effects: int
    target: int  # A mob's: a slot, or NOBODY.
    awareness: int  # A mob's: an index into wire.AWARENESS_STATES.
    water_depth: float
    eye: float

    x: float
    y: float
    z: float
    moved: float  # Horizontal blocks in the last tick.
    air_ticks: int
    jump_wait_ticks: int
    placed_tick: int  # When it last spawned or was teleported.
    fall_blocks: float

    vx: float
    vy: float
    vz: float
    forward: float  # Movement input, -1 to 1. A mob sets both this and `speed` to its pace.
    left: float
    speed: float
    sin_yaw: float
    cos_yaw: float

    width: float
    height: float
    look_x: float
    look_y: float
    look_z: float
    yaw: float
    pitch: float
    using: int

    uid: int  # Counts up from 1 in spawn order, and is never reused.
    health: float
    luck: float
    stealth: float  # Cloak and Dagger's attribute.
    worn_armor: float
    worn_pieces: int
    drain_factor: float  # 0 for those who never drain a meter.
    rank: int
    swing_tick: int
    hurt_tick: int
    revealed_tick: int
    owner: int  # A projectile's: the uid that it passes through while leaving.
    gravity: float  # A projectile's, in blocks per tick squared.
    seed: int
    rolls: int
    padding: int  # To a whole number of cache lines.


@record
class Controls(Record):
    """What a player holds, and the timers of their hands and feet."""

    keys: int
    slot: int
    attacks_per_second: float
    charge_tick: int
    use_tick: int
    ready_tick: int  # When the held spell, or else the shield, can next be used.
    stride_blocks: float
    step_tick: int


@record
class Hider(Record):
    """A player's meter, and the factors of its last update."""

    meter: float
    tier: int
    last_x: float
    last_y: float
    last_z: float
    pressured_updates: int
    rate: float
    losing: bool
    cause: int  # An index into stealth.meter.CAUSES.
    light: int
    aura_diameter: float
    own_rate: float  # The fill or the standing drain.
    detector: int
    detector_drain: float  # Base times rank.
    light_factor: float
    ramp: float


@record
class Signal(Record):
    """Something that a kernel noticed and Python must act on. See signals.py."""

    kind: int
    subject: int
    other: int
    amount: float


@record
class Sound(Record):
    x: float
    y: float
    z: float
    radius: float
    kind: int  # An index into wire.SOUND_KINDS.
    source: int  # The slot that does not hear it, or NOBODY.
    lures: bool  # Mobs hear it too.


@record
class Door(Record):
    """A door, trapdoor or gate that has been used, by its lowest cell."""

    x: int
    y: int
    z: int
    cells_high: int
    flipped: bool  # It differs from the map that clients download.


@record
class Member(Record):
    x: float
    z: float
    slot: int


@record
class Buckets(Record):
    """Bodies sorted by square of the map. Bucket b is members[starts[b]:starts[b + 1]]."""

    first_slot: int
    layout: int  # The `Sim.layout` that was sorted.
    starts: Annotated[Rows[int], (MAX_MAP_SIDE_BLOCKS // BUCKET_BLOCKS + 1) ** 2 + 2]
    members: Annotated[Rows[Member], MAX_ENTITIES]


@record
class Aabb(Record):
    low: Annotated[Rows[float], 3]
    high: Annotated[Rows[float], 3]


@record
class Collider(Record):
    """Scratch space for moving one box among blocks."""

    box: Aabb
    met_special: bool  # The cells last searched hold water, a cobweb or a ladder.
    count: int
    obstacles: Annotated[Rows[Aabb], MAX_OBSTACLES]


@record
class Sim(Record):
    bodies: Annotated[Rows[Body], MAX_ENTITIES]  # First, so that each starts a cache line.
    tick: int
    bk: bool
    cloak: bool
    sight_only: bool
    darkening: int
    fixed_light: int  # -1 where light comes from the map.
    size_x: int
    size_z: int
    widest: float
    player_count: int  # Slots in use, gaps included.
    other_count: int
    signal_count: int
    sound_count: int
    door_count: int
    edited_tick: int  # When a block last changed.
    layout: int  # Counts up whenever any body appears, goes or moves.
    config: Config
    controls: Annotated[Rows[Controls], MAX_PLAYERS]
    hiders: Annotated[Rows[Hider], MAX_PLAYERS]
    # trusts[a][b]: player a has listed player b.
    trusts: Annotated[Rows[Annotated[Rows[Byte], MAX_PLAYERS]], MAX_PLAYERS]
    signals: Annotated[Rows[Signal], 4 * MAX_ENTITIES]
    sounds: Annotated[Rows[Sound], MAX_SOUNDS_PER_TICK]
    doors: Annotated[Rows[Door], MAX_MOVED_DOORS]
    player_buckets: Buckets
    other_buckets: Buckets
    nearby: Annotated[Rows[int], MAX_ENTITIES]
    collider: Collider


@hot_rule
def nth_slot(sim: Sim, n: int) -> int:
    """The slots in use, for n below player_count + other_count."""
    return n if n < sim.player_count else n - sim.player_count + MAX_PLAYERS


@rule
def signal(sim: Sim, kind: int, subject: int, other: int, amount: float) -> None:
    row = sim.signals[sim.signal_count]
    row.kind, row.subject, row.other, row.amount = kind, subject, other, amount
    sim.signal_count += 1


@rule
def roll(body: Body) -> float:
    """The body's next random number, from 0 up to 1.

    A hashed counter whose products fit 63 bits, so compiled and plain Python agree.
    """
    body.rolls += 1
    x = (body.seed + (body.rolls & 0x7FFFFFFF) * 0x9E3779B9) & 0xFFFFFFFF
    x = ((x ^ (x >> 16)) * 0x21F0AAAD) & 0xFFFFFFFF
    x = ((x ^ (x >> 15) ^ (body.seed >> 32)) * 0x735A2D97) & 0xFFFFFFFF
    return (x ^ (x >> 15)) / 4294967296.0
