"""What each mob has in mind, as kernels read it. Minds are indexed by slot, like bodies."""

from typing import Annotated

from bkstealth.protocol.compiled import hot_rule, rule
from bkstealth.protocol.limits import MAX_ENTITIES, MAX_PLAYERS, MAX_ROUTE_POINTS
from bkstealth.protocol.records import Byte, Float32, Record, Rows, record
from bkstealth.protocol.terrain.paths import PathSearch
from bkstealth.protocol.terrain.walking import Walker
from bkstealth.server.awareness.detection import Profile, Senses, Sighting
from bkstealth.server.world.state import NOBODY, Body

FULL, GUARD, DUMMY = range(3)
HOSTILE, NEUTRAL, PASSIVE = range(3)
MELEE, BOW, SPELL, BLAST = range(4)

MODES = (
    "resting",
    "roaming",
    "returning",
    "checking",
    "listening",
    "investigating",
    "lingering",
    "searching",
    "leaving",
    "fleeing",
    "fighting",
)
(
    RESTING,
    ROAMING,
    RETURNING,
    CHECKING,
    LISTENING,
    INVESTIGATING,
    LINGERING,
    SEARCHING,
    LEAVING,
    FLEEING,
    FIGHTING,
) = range(len(MODES))

# How a mob is getting to its goal.
STANDING, UNPLANNED, STRAIGHT, ON_TRAIL = range(4)

# Deeds that Python carries out.
STRIKE, SHOOT, HISS, EXPLODE = range(4)

NEVER = 2**31 - 1
TRAIL_POINTS = 64


@record
class Place(Record):
    x: float
    y: float
    z: float


@record
class Mind(Record):
    """The first two groups of fields are a cache line each, read for every mob in every tick."""

    ai: Byte
    attitude: Byte
    attack: Byte
    brightest_hunting_light: Byte
    spares_gold: bool
    sees: bool  # Its target, when it last looked.
    avenging: bool  # Its target has hurt it.
    owes_revenge: bool  # It could not turn on its attacker when it was hurt.
    mode: int
    until_tick: int  # When the mode next has something to do.
    scan_tick: int
    course: int
    attacker: int
    searching_until_tick: int
    fuse_ticks: int

    senses: Senses
    route_count: int
    within: float
    pace: float
    progress_tick: int

    order: int  # Among mobs alone: uids also count arrows, which would leak into its timing.
    suspect: int  # The player whom the next scan takes only if they are in view.
    goal: Place
    planned_for: Place
    plan_tick: int  # The earliest that it plans again.
    thwarted_until_tick: int  # It found no way, and tries again sooner only if its target moves.
    progress: Place  # Where it was at the last check for being stuck.
    setbacks: int
    attacked_tick: int
    glance_tick: int
    seen_tick: int
    ready_tick: int
    draw_ticks: int
    leash: float  # It loses a target further away than this.
    stroll_pace: float
    rush_pace: float
    spot: Place  # What it heard, is checking or runs from; or where it last saw its target.
    post: Place  # Where it goes back to.
    post_yaw: float
    post_pitch: float
    route_first: int
    route_next: int


@record
class TrailPoint(Record):
    x: Float32
    y: Float32
    z: Float32
    action: int


@record
class Trail(Record):
    """The start of a mob's path."""

    walker: Walker
    reaches: bool  # Its last point is at the goal.
    next: int
    count: int
    points: Annotated[Rows[TrailPoint], TRAIL_POINTS]


@record
class Deed(Record):
    kind: int
    mob: int
    victim: int


@record
class Minds(Record):
    of: Annotated[Rows[Mind], MAX_ENTITIES]  # First, so that each starts a cache line.
    hard: bool  # The difficulty.
    deed_count: int
    queue_start: int
    queue_count: int
    search_credit: int
    shove_credit: int
    scan_reach: float  # The largest share of its follow range at which a mob can notice anyone.
    sighting: Sighting
    trails: Annotated[Rows[Trail], MAX_ENTITIES]
    profiles: Annotated[Rows[Profile], MAX_PLAYERS]
    route_points: Annotated[Rows[Place], MAX_ROUTE_POINTS]
    deeds: Annotated[Rows[Deed], 2 * MAX_ENTITIES]
    # The mobs that wait for a path search, as a ring, first come first served.
    queue: Annotated[Rows[int], MAX_ENTITIES]
    queued: Annotated[Rows[Byte], MAX_ENTITIES]
    search: PathSearch


@hot_rule
def put(place: Place, x: float, y: float, z: float) -> None:
    place.x, place.y, place.z = x, y, z


@hot_rule
def is_roused(mob: Body, mind: Mind, tick: int) -> bool:
    return mob.target != NOBODY or mind.attacker != NOBODY or tick < mind.searching_until_tick


@hot_rule
def halt(mob: Body, mind: Mind) -> None:
    mind.course = STANDING
    mob.forward, mob.left, mob.jumping = 0.0, 0.0, False


@rule
def begin(mob: Body, mind: Mind, mode: int, until_tick: int) -> None:
    """Stop, and change mode. A mob that is drawn from its routine notes where to come back to."""
    if mind.mode <= ROAMING and mode > RETURNING:
        post = mind.post
        # Never quite regaining its post must not make a guard drift.
        if abs(mob.x - post.x) + abs(mob.y - post.y) + abs(mob.z - post.z) > 0.5:
            put(post, mob.x, mob.y, mob.z)
        mind.post_yaw, mind.post_pitch = mob.yaw, mob.pitch
    mind.mode, mind.until_tick = mode, until_tick
    halt(mob, mind)


@hot_rule
def add_deed(minds: Minds, kind: int, slot: int, victim: int) -> None:
    deed = minds.deeds[minds.deed_count]
    deed.kind, deed.mob, deed.victim = kind, slot, victim
    minds.deed_count += 1
