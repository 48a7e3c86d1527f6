"""Packing each viewer's tick message: what is in view now, against what it was last told.

Rows are ordered by the viewer's own ids and by spawn order, never by slot, since slots depend on
entities that the viewer cannot see.
"""

from bkstealth.protocol.angles import sin_cos
from bkstealth.protocol.compiled import hot_rule, kernel, rule
from bkstealth.protocol.limits import MAX_ENTITIES, MAX_MOVED_DOORS, MAX_VISIBLE_ENTITIES, MIB
from bkstealth.protocol.prefetch import ROWS_AHEAD, prefetch
from bkstealth.protocol.records import Rows
from bkstealth.protocol.terrain.grid import Grid
from bkstealth.protocol.wire import (
    MOVE_ROW_LENGTH,
    POSE_ROW_LENGTH,
    POSITION_STEPS_PER_BLOCK,
    YAW_STEPS_PER_TURN,
)
from bkstealth.server.views.fields import (
    ALL_OF_HEARD,
    ALL_OF_HUD,
    ALL_OF_ME,
    DARKENING,
    FIRST_POSE_FLAG,
    MOVE_FIELDS,
    PITCH,
    POSE_FIELDS,
    POSE_FLAG_COUNT,
    REQUIRED_FIELDS,
    TRUTH,
    Heard,
    hud_of,
    me_of,
    seen_of,
)
from bkstealth.server.views.packing import (
    MAX_FIELDS,
    OUTPUT_BYTES,
    Table,
    Tracked,
    count_bits,
    put_array_header,
    put_byte,
    put_fields,
    put_int,
    put_map_header,
    put_word,
    track,
)
from bkstealth.server.views.senses import (
    UNSEEN,
    fields_shown,
    hear_footstep,
    hear_sounds,
    sight_doors,
)
from bkstealth.server.views.state import (
    APPEAR,
    BEARINGS,
    CHANGE,
    HUD,
    ID,
    ME,
    MOVE,
    POSE,
    RESET,
    SOUNDS,
    TICK,
    TYPE,
    VANISH,
    ViewState,
)
from bkstealth.server.world.space import gather, light_on
from bkstealth.server.world.state import NOBODY, Sim, nth_slot

# More than MAX_VISIBLE_ENTITIES whole entities take, with the longest ids that are allowed.
_LARGEST_FRAME_BYTES = 8 * MIB
_RECORD_LINES = 6  # All of a Body, or of a Face.
_MSGPACK_TRUE = 0xC3
_MSGPACK_EMPTY_MAP = 0x80


@rule
def _refresh_face(sim: Sim, views: ViewState, slot: int) -> None:
    face, uid = views.faces[slot], sim.bodies[slot].uid
    now, before = seen_of(sim, slot, face.labels), face.seen.values
    face.dx = int((now.x - before[0]) * POSITION_STEPS_PER_BLOCK)
    face.dy = int((now.y - before[1]) * POSITION_STEPS_PER_BLOCK)
    face.dz = int((now.z - before[2]) * POSITION_STEPS_PER_BLOCK)
    face.yaw = int(now.yaw * YAW_STEPS_PER_TURN / 360.0)
    track(face.seen, now)
    face.moved = face.seen.changed & MOVE_FIELDS != 0
    face.changed, face.pose = face.seen.changed & ~MOVE_FIELDS, 0
    for bit in range(POSE_FLAG_COUNT):
        face.pose |= (face.seen.values[FIRST_POSE_FLAG + bit] != 0.0) << bit
    face.frame, face.is_new, face.uid = views.frame, face.uid != uid, uid


@hot_rule
def _look_around(sim: Sim, grid: Grid, views: ViewState, index: int) -> tuple[int, bool]:
    """Fill `in_view` and mark those faces. Return their number, and whether anything was heard."""
    viewer, config = views.viewers[index], sim.config
    views.passes += 1
    count, heard = 0, False
    listening = views.with_sounds and not viewer.truth
    if viewer.truth:
        candidates = sim.player_count + sim.other_count
    else:
        radius = max(config.vision.radius, config.hearing.walk_radius, config.hearing.sprint_radius)
        candidates = gather(sim, sim.bodies[viewer.player].x, sim.bodies[viewer.player].z, radius)
    for n in range(candidates):
        slot = nth_slot(sim, n) if viewer.truth else sim.nearby[n]
        soon = sim.nearby[min(n + ROWS_AHEAD, candidates - 1)]
        prefetch(sim.bodies, (soon,), _RECORD_LINES)
        prefetch(views.faces, (soon,), _RECORD_LINES)
        if slot == viewer.player or not sim.bodies[slot].visible:
            continue
        shown = TRUTH
        if not viewer.truth:
            shown = fields_shown(sim, grid, viewer.player, slot, views.cos_half_front)
        if listening:
            heard |= hear_footstep(sim, views, sim.bodies[viewer.player], slot)
        if shown != UNSEEN:
            face = views.faces[slot]
            if face.frame != views.frame:
                _refresh_face(sim, views, slot)
            face.mark, face.shown = views.passes, shown
            views.in_view[count] = slot
            count += 1
    if listening:
        heard |= hear_sounds(sim, views, viewer.player)
    return count, heard


@rule
def _put_key(views: ViewState, key: int, frame_start: int) -> None:
    """Add a key to the frame's map, whose header is its first byte."""
    views.out.buffer[frame_start] += 1
    put_word(views.out, views.keys[key])


@rule
def _put_list_key(views: ViewState, key: int, frame_start: int, length: int) -> None:
    if length > 0:
        _put_key(views, key, frame_start)
        put_array_header(views.out, length)


@rule
def _put_map(views: ViewState, table: Table, tracked: Tracked, sent: int) -> None:
    put_map_header(views.out, count_bits(sent))
    put_fields(views.out, table, tracked, sent, sent)


@rule
def _put_entity(views: ViewState, entity_id: int, slot: int, sent: int) -> None:
    face = views.faces[slot]
    put_map_header(views.out, count_bits(sent) + 1)
    put_word(views.out, views.keys[ID])
    put_int(views.out, entity_id)
    put_fields(views.out, views.seen, face.seen, sent, int(face.shown))


@hot_rule
def _put_self(sim: Sim, grid: Grid, views: ViewState, index: int, start: int) -> None:
    viewer = views.viewers[index]
    if viewer.player != NOBODY:
        track(viewer.me, me_of(sim, viewer.player))
        if viewer.fresh or viewer.me.changed:
            _put_key(views, ME, start)
            _put_map(views, views.me, viewer.me, ALL_OF_ME if viewer.fresh else viewer.me.changed)
    # A spectator has no meter, but needs the time of day to draw the light.
    shown = DARKENING if viewer.truth else ALL_OF_HUD
    slot = max(viewer.player, 0)
    track(viewer.hud, hud_of(sim, slot, light_on(sim, grid, sim.bodies[slot])))
    if viewer.fresh or viewer.hud.changed & shown:
        _put_key(views, HUD, start)
        _put_map(views, views.hud, viewer.hud, shown)


@rule
def _put_known(views: ViewState, index: int, start: int) -> None:
    """Write how the entities that the viewer knew have fared, and unmark those still in view."""
    viewer, known, out = views.viewers[index], views.known[index], views.out
    vanished = moved = posed = changed = id_count = 0
    for entity_id in range(viewer.id_count):
        entry = known[entity_id]
        if entry.shown == UNSEEN:
            continue
        face = views.faces[entry.slot]
        if face.mark != views.passes or face.is_new:
            entry.shown = UNSEEN
            views.vanished[vanished] = entity_id
            vanished += 1
            continue
        face.mark, id_count = 0, entity_id + 1
        views.moved[moved] = views.posed[posed] = entity_id
        moved += face.moved
        sent = (face.changed & face.shown) | (face.shown ^ entry.shown)
        entry.shown = face.shown
        posed += sent & POSE_FIELDS != 0
        sent &= ~POSE_FIELDS
        if sent:
            change = views.changes[changed]
            change.id, change.slot, change.sent = entity_id, entry.slot, sent
            changed += 1
    viewer.id_count = id_count

    _put_list_key(views, VANISH, start, vanished)
    for n in range(vanished):
        put_int(out, views.vanished[n])
    _put_list_key(views, MOVE, start, moved * MOVE_ROW_LENGTH)
    for n in range(moved):
        face = views.faces[known[views.moved[n]].slot]
        for value in (views.moved[n], face.dx, face.dy, face.dz, face.yaw):
            put_int(out, value)
    _put_list_key(views, POSE, start, posed * POSE_ROW_LENGTH)
    for n in range(posed):
        face = views.faces[known[views.posed[n]].slot]
        flags = face.pose & face.shown >> FIRST_POSE_FLAG
        for value in (views.posed[n], int(face.seen.values[PITCH]), flags):
            put_int(out, value)
    _put_list_key(views, CHANGE, start, changed)
    for n in range(changed):
        change = views.changes[n]
        _put_entity(views, int(change.id), int(change.slot), int(change.sent))


@hot_rule
def _sort(keys: Rows[int], count: int) -> None:
    """A Shell sort: numba's own sort allocates."""
    gap = count
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for n in range(gap, count):
            key, at = keys[n], n
            while at >= gap and keys[at - gap] > key:
                keys[at] = keys[at - gap]
                at -= gap
            keys[at] = key


@rule
def _put_newcomers(views: ViewState, index: int, in_view: int, start: int) -> None:
    viewer, known = views.viewers[index], views.known[index]
    count = 0
    for n in range(in_view):
        slot = views.in_view[n]
        views.newcomers[count] = views.faces[slot].uid * MAX_ENTITIES + slot
        count += views.faces[slot].mark == views.passes
    _sort(views.newcomers, count)
    count = min(count, MAX_VISIBLE_ENTITIES - (in_view - count))
    _put_list_key(views, APPEAR, start, count)
    entity_id = 0
    for n in range(count):
        while entity_id < viewer.id_count and known[entity_id].shown != UNSEEN:
            entity_id += 1
        viewer.id_count = max(viewer.id_count, entity_id + 1)
        slot = views.newcomers[n] % MAX_ENTITIES
        face = views.faces[slot]
        known[entity_id].slot, known[entity_id].shown = slot, face.shown
        unusual = 0
        for field in range(MAX_FIELDS):
            unusual |= (face.seen.values[field] != views.seen.fields[field].default) << field
        _put_entity(views, entity_id, slot, REQUIRED_FIELDS | (unusual & face.shown))


@rule
def _put_sounds(views: ViewState, start: int) -> None:
    count = 0
    for loudness in views.loudness:
        count += loudness > 0
    _put_list_key(views, SOUNDS, start, count)
    for index in range(len(views.loudness)):
        if views.loudness[index]:
            turn = (index + BEARINGS // 2) % BEARINGS - BEARINGS // 2
            bearing = turn * 360.0 / BEARINGS
            track(
                views.sound, Heard(float(index // BEARINGS), bearing, 1.0 * views.loudness[index])
            )
            _put_map(views, views.heard, views.sound, ALL_OF_HEARD)
            views.loudness[index] = 0


@kernel
def pack_frames(sim: Sim, grid: Grid, views: ViewState, first: int) -> int:
    """Pack the frames of `open[first:]` until a buffer is nearly full. Return where it stopped."""
    out = views.out
    out.size = views.door_sighting_count = 0
    _, views.cos_half_front = sin_cos(sim.config.vision.front_degrees / 2)
    for position in range(first, views.open_count):
        if (
            out.size > OUTPUT_BYTES - _LARGEST_FRAME_BYTES
            or views.door_sighting_count > len(views.door_sightings) - MAX_MOVED_DOORS
        ):
            return position
        index, start = int(views.open[position]), out.size
        viewer = views.viewers[index]
        put_byte(out, _MSGPACK_EMPTY_MAP)
        _put_key(views, TYPE, start)
        put_word(out, views.keys[TICK])
        _put_key(views, TICK, start)
        put_int(out, sim.tick)
        if viewer.fresh:
            viewer.id_count = 0
            _put_key(views, RESET, start)
            put_byte(out, _MSGPACK_TRUE)
        _put_self(sim, grid, views, index, start)
        in_view, heard = _look_around(sim, grid, views, index)
        _put_known(views, index, start)
        _put_newcomers(views, index, in_view, start)
        if heard:
            _put_sounds(views, start)
        sight_doors(sim, grid, views, index)
        viewer.fresh = False
        views.frame_ends[position] = out.size
    return views.open_count


@kernel
def id_of(views: ViewState, index: int, slot: int) -> int:
    """A viewer's id for the entity in a slot, or NOBODY if it is not in view."""
    known = views.known[index]
    for entity_id in range(views.viewers[index].id_count):
        if known[entity_id].slot == slot and known[entity_id].shown != UNSEEN:
            return entity_id
    return NOBODY
