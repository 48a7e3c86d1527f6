"""What each viewer has been told, and scratch space for telling the next."""

from typing import Annotated

from bkstealth.protocol.limits import (
    MAX_ENTITIES,
    MAX_MOVED_DOORS,
    MAX_PLAYERS,
    MAX_VISIBLE_ENTITIES,
)
from bkstealth.protocol.records import Byte, Record, Rows, record
from bkstealth.protocol.wire import SOUND_KINDS
from bkstealth.server.views.fields import Labels
from bkstealth.server.views.packing import Output, Table, Tracked

# Every player, and as many again for spectators, recorders and taps.
MAX_VIEWERS = 2 * MAX_PLAYERS
BEARINGS = 8

KEYS = "type tick reset me hud vanish appear move pose change sounds id".split()  # noqa: SIM905
TYPE, TICK, RESET, ME, HUD, VANISH, APPEAR, MOVE, POSE, CHANGE, SOUNDS, ID = range(len(KEYS))


@record
class Face(Record):
    """An entity as anyone might see it, worked out once a frame when it is first seen."""

    frame: int
    mark: int  # The pass in which the current viewer saw it.
    shown: int  # The fields that this viewer is shown.
    uid: int
    is_new: bool  # The slot held another entity when it was last seen.
    moved: bool
    pose: Byte
    dx: int
    dy: int
    dz: int
    yaw: int
    changed: int
    labels: Labels
    seen: Tracked


@record
class Known(Record):
    """What one of a viewer's ids stands for. It is free if `shown` is 0."""

    slot: int
    shown: int


@record
class ViewerState(Record):
    player: int  # A slot, or NOBODY for one who has no body.
    truth: bool
    fresh: bool  # The next frame starts from nothing.
    id_count: int  # Ids from here up are free.
    me: Tracked
    hud: Tracked


@record
class Change(Record):
    id: int
    slot: int
    sent: int


@record
class ViewState(Record):
    faces: Annotated[Rows[Face], MAX_ENTITIES]  # First, so that each starts a cache line.
    frame: int
    passes: int
    with_sounds: bool
    open_count: int
    door_sighting_count: int
    cos_half_front: float
    keys: Annotated[Rows[int], len(KEYS)]
    me: Table
    hud: Table
    seen: Table
    heard: Table
    sound: Tracked
    loudness: Annotated[Rows[int], len(SOUND_KINDS) * BEARINGS]
    open: Annotated[Rows[int], MAX_VIEWERS]
    frame_ends: Annotated[Rows[int], MAX_VIEWERS + 1]
    viewers: Annotated[Rows[ViewerState], MAX_VIEWERS]
    known: Annotated[Rows[Annotated[Rows[Known], MAX_VISIBLE_ENTITIES]], MAX_VIEWERS]
    # Whether each viewer believes each door to differ from the map.
    doors: Annotated[Rows[Annotated[Rows[Byte], MAX_MOVED_DOORS]], MAX_VIEWERS]
    # Viewer times MAX_MOVED_DOORS plus door, for each whose belief was just put right.
    door_sightings: Annotated[Rows[int], 4 * MAX_MOVED_DOORS]
    in_view: Annotated[Rows[int], MAX_ENTITIES]
    newcomers: Annotated[Rows[int], MAX_ENTITIES]
    vanished: Annotated[Rows[int], MAX_VISIBLE_ENTITIES]
    moved: Annotated[Rows[int], MAX_VISIBLE_ENTITIES]
    posed: Annotated[Rows[int], MAX_VISIBLE_ENTITIES]
    changes: Annotated[Rows[Change], MAX_VISIBLE_ENTITIES]
    out: Output
