"""Paints the map: the ground, then view cones, creatures, marks and the red edges."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Target, position_of
from bkstealth.clients.terminal import colors, words
from bkstealth.clients.terminal.attention import Attention
from bkstealth.clients.terminal.camera import COLUMNS_PER_BLOCK, Window
from bkstealth.clients.terminal.canvas import BOLD, DIM, REVERSE, Canvas
from bkstealth.clients.terminal.colors import Rgb
from bkstealth.clients.terminal.ground import Ground, Mask
from bkstealth.clients.terminal.journal import Journal, Mark
from bkstealth.clients.terminal.scenery import Scenery
from bkstealth.clients.terminal.tiles import TileSet
from bkstealth.protocol.wire import CROUCHING_EYE_BLOCKS, STANDING_EYE_BLOCKS

_EYE_SHARE = 0.88
_OTHER_STOREY_BLOCKS = 2.5
_NEARBY_BLOCKS = 2.5
_MAX_CONES = 24
_MAX_FIGURES = 300
_CHIP: Rgb = (14, 14, 20)
_CONE: Rgb = (235, 60, 40)
_SECTOR: Rgb = (240, 150, 20)
_HARMLESS_CONE: Rgb = (36, 150, 64)
_AURA: Rgb = (70, 70, 255)
_FLASH_TICKS = 4
_MISSILE_GLYPHS = "|/-\\"


class MapView:
    """Keeps the ground's picture from frame to frame, since it seldom changes."""

    def __init__(self, attention: Attention) -> None:
        self._attention = attention
        self._tiles = TileSet()
        self._scenery: Scenery | None = None
        self._scenery_key: object = None
        self._backdrop = Canvas.blank(0, 0)
        self._backdrop_key: object = None

    def paint(
        self, canvas: Canvas, journal: Journal, target: Entity | None, destination: Target | None
    ) -> None:
        picture, attention = journal.picture, self._attention
        window = attention.frame(picture, canvas.width // COLUMNS_PER_BLOCK, canvas.height)
        canvas = canvas.area(0, 0, window.columns * COLUMNS_PER_BLOCK, window.rows)
        ground = self._paint_ground(canvas, picture, window)
        creatures = attention.creatures(picture)[:_MAX_FIGURES]
        if attention.cones:
            followed = target if picture.status.spectator else None
            _paint_cones(canvas, ground, picture, creatures, followed)
        _paint_edges(canvas, journal)
        if destination is not None and not isinstance(destination, Entity):
            x, _, z = position_of(destination)
            canvas.write(*window.to_screen(x, z), "><", colors.WHITE)
        if attention.beacon is not None:
            x, _, z = attention.beacon.pos
            column, row = window.to_screen(*window.clamp(x, z))
            canvas.write(
                column, row, "◆ " if window.holds(x, z) else "◆…", colors.GOLD, BOLD, _CHIP
            )
        for mark in journal.marks.values():
            if mark.underfoot:
                _paint_mark(canvas, window, mark)
        _paint_names(canvas, window, picture, creatures)
        for entity in reversed(creatures):
            if window.holds(entity.x, entity.z):
                _paint_thought(canvas, window, picture, entity, entity is target)
            elif words.drains(picture, entity) and not picture.status.spectator:
                _paint_beyond_edge(canvas, window, picture, entity)
        for mark in journal.marks.values():
            if not mark.underfoot:
                _paint_mark(canvas, window, mark)
        for entity in picture.entities.values():
            if not words.is_creature(entity):
                _paint_missile(canvas, window, entity)
        for entity in sorted(creatures, key=lambda entity: (entity.alive, entity is target)):
            _paint_creature(canvas, ground, picture, entity)
        if not picture.status.spectator and words.has_body(picture):
            _paint_me(canvas, window, picture)
        if attention.cursor is not None:
            column, row = window.to_screen(*attention.cursor)
            canvas.write(column - 1, row, "[", colors.WHITE, BOLD, _CHIP)
            canvas.write(column + COLUMNS_PER_BLOCK, row, "]", colors.WHITE, BOLD, _CHIP)

    def _paint_ground(self, canvas: Canvas, picture: Picture, window: Window) -> Ground:
        terrain, darkening = picture.terrain, picture.hud.darkening
        assert terrain is not None
        key = (picture, picture.terrain_version, window, darkening)
        if self._scenery is None or key != self._scenery_key:
            tiles = self._tiles.of(terrain)
            ground = Ground(terrain, tiles, window, darkening, picture.welcome.map.light)
            self._scenery, self._scenery_key = Scenery(ground, canvas.shaded), key
        ground = self._attention.ground = self._scenery.ground

        me = picture.me
        eye = None if picture.status.spectator else (me.x, me.eye_y, me.z)
        if (key, eye) != self._backdrop_key:
            in_sight, nearby = ground.floor, np.zeros_like(ground.floor)
            if eye is not None:
                distances = ground.distances(me.x, me.z)
                in_range = distances <= picture.welcome.stealth.view_radius
                in_sight = ground.in_sight(eye, in_range, STANDING_EYE_BLOCKS)
                nearby = distances <= _NEARBY_BLOCKS
            self._backdrop = Canvas.blank(canvas.width, canvas.height, canvas.depth)
            self._scenery.paint(self._backdrop, in_sight, nearby)
            self._backdrop_key = (key, eye)
        canvas.paste(self._backdrop)
        return ground


def _wash(canvas: Canvas, cells: Mask, color: Rgb, glyph: str, share: float = 0.36) -> None:
    """Tint whole blocks, and put `glyph` in the spare column of those that show only floor."""
    canvas.tint(color, cells.repeat(COLUMNS_PER_BLOCK, axis=1) * share)
    spare = np.s_[:, 1::COLUMNS_PER_BLOCK]
    bare = cells & np.isin(canvas.chars[spare], [ord(char) for char in " ·:-"])
    canvas.chars[spare][bare] = ord(glyph)
    canvas.fore[spare][bare] = colors.mix(color, colors.WHITE, 0.3)


def _cone(ground: Ground, picture: Picture, entity: Entity, degrees: float) -> Mask:
    dx, dz = ground.x - entity.x, ground.z - entity.z
    yaw = math.radians(entity.yaw)
    distances = ground.distances(entity.x, entity.z)
    ahead = dz * math.cos(yaw) - dx * math.sin(yaw)
    within = ahead >= distances * math.cos(math.radians(degrees / 2))
    within &= distances <= picture.welcome.stealth.look_radius
    eye = (entity.x, entity.y + entity.height * _EYE_SHARE, entity.z)
    return ground.in_sight(eye, within, CROUCHING_EYE_BLOCKS)


def _paint_cones(
    canvas: Canvas,
    ground: Ground,
    picture: Picture,
    creatures: list[Entity],
    followed: Entity | None,
) -> None:
    """What threatens you or, for a spectator, the player whom they follow."""
    tier = picture.hud.tier
    if followed is not None and followed.type == "player":
        tier, creatures = followed.tier, [one for one in creatures if one is not followed]
    stealth, rules = picture.welcome.stealth, picture.welcome.rules
    draining, noticing, harmless = (np.zeros_like(ground.open) for _ in range(3))
    watchers = [one for one in creatures if words.drains(picture, one) and words.can_look(one)]
    for entity in watchers[:_MAX_CONES]:
        blinded = words.is_blinded(entity, tier)
        if rules != "cloak":
            cones = harmless if blinded else draining
            cones |= _cone(ground, picture, entity, stealth.look_degrees)
        if rules != "bk" and entity.type != "player" and not blinded:
            noticing |= _cone(ground, picture, entity, stealth.sector_degrees)
    _wash(canvas, harmless & ~(draining | noticing), _HARMLESS_CONE, "'")
    _wash(canvas, noticing & ~draining, _SECTOR, "-", 0.22)
    _wash(canvas, draining, _CONE, "!")
    if not picture.status.spectator:
        aura = ground.distances(picture.me.x, picture.me.z) <= picture.hud.aura / 2
        _wash(canvas, aura & ground.inside, _AURA, "°")


@functools.lru_cache(maxsize=4)
def _edge_depths(width: int, height: int) -> NDArray[np.float64]:
    """How many blocks each cell is from the nearest edge."""
    columns, rows = np.arange(width) // COLUMNS_PER_BLOCK, np.arange(height)
    across, down = np.minimum(columns, columns[::-1]), np.minimum(rows, rows[::-1])
    depths: NDArray[np.float64] = np.minimum(across[None, :], down[:, None]).astype(np.float64)
    return depths


def _paint_edges(canvas: Canvas, journal: Journal) -> None:
    picture = journal.picture
    ramp = picture.hud.vignette
    if picture.tick - journal.hurt_tick < _FLASH_TICKS:
        ramp = max(ramp, 0.5)
    if not ramp:
        return
    depths = _edge_depths(canvas.width, canvas.height)
    reach = 1 + ramp * min(canvas.height / 5, 5)
    if canvas.shaded:
        canvas.tint(colors.BLOOD, (1 - depths / reach).clip(0, 1) * (0.4 + 0.5 * ramp))
    else:
        edge = depths < (2 if ramp > 0.6 else 1)
        canvas.chars[edge], canvas.fore[edge] = ord("!"), colors.RED
        canvas.flags[edge] = REVERSE if ramp > 0.4 else BOLD


def _paint_mark(canvas: Canvas, window: Window, mark: Mark) -> None:
    if len(mark.text) > 1:
        column, row = window.to_screen(*window.clamp(mark.x, mark.z))
        column = min(max(column + 1 - len(mark.text) // 2, 0), canvas.width - len(mark.text))
    else:
        column, row = window.to_screen(mark.x, mark.z)
    canvas.write(column, row, mark.text, mark.color, BOLD, _CHIP)


def _paint_thought(
    canvas: Canvas, window: Window, picture: Picture, entity: Entity, targeted: bool
) -> None:
    """What floats above a creature, and the brackets round your target."""
    column, row = window.to_screen(entity.x, entity.z)
    color = words.color_of(picture, entity)
    if targeted:
        canvas.write(column - 1, row, "«", colors.WHITE, BOLD)
        canvas.write(column + COLUMNS_PER_BLOCK, row, "»", colors.WHITE, BOLD)
    if entity.alive and (thought := words.thought(entity)):
        canvas.write(column, row - 1, thought, colors.BLUE if entity.effect else color, BOLD, _CHIP)


def _paint_names(canvas: Canvas, window: Window, picture: Picture, creatures: list[Entity]) -> None:
    """Above each player. Where two would run together, the nearer player's is kept."""
    taken: set[tuple[int, int]] = set()
    for entity in creatures:
        named = entity.type == "player" and entity.alive and not words.thought(entity)
        if named and window.holds(entity.x, entity.z):
            name, (column, row) = words.title(entity), window.to_screen(entity.x, entity.z)
            left = column + 1 - len(name) // 2
            cells = {(at, row) for at in range(left, left + len(name) + 1)}
            if taken.isdisjoint(cells):
                taken |= cells
                canvas.write(left, row - 1, name, words.color_of(picture, entity))


def _paint_beyond_edge(canvas: Canvas, window: Window, picture: Picture, entity: Entity) -> None:
    """A small terminal shows less than you can see, so a threat outside it is put on its edge."""
    column, row = window.to_screen(*window.clamp(entity.x, entity.z))
    canvas.write(column, row, f"{words.glyph(entity)}…", words.color_of(picture, entity), 0, _CHIP)


def _paint_missile(canvas: Canvas, window: Window, entity: Entity) -> None:
    column, row = window.to_screen(entity.x, entity.z)
    column += entity.x % 1 >= 0.5
    if entity.type == "arrow":
        canvas.write(column, row, _MISSILE_GLYPHS[words.octant(entity.yaw) % 4], colors.WHITE, BOLD)
    else:
        canvas.write(column, row, "*", colors.VIOLET, BOLD)


def _paint_creature(canvas: Canvas, ground: Ground, picture: Picture, entity: Entity) -> None:
    if (cell := ground.cell(entity.x, entity.z)) is None:
        return
    color, flags = words.color_of(picture, entity), BOLD
    if entity.opacity < 1:
        color, flags = (
            colors.mix(_CHIP, color, 0.4 + 0.6 * entity.opacity),
            DIM * (not canvas.shaded),
        )
    if entity.hurt or entity.swinging:
        color, flags = colors.RED if entity.hurt else color, BOLD | REVERSE
    facing = words.arrow(entity.yaw) if entity.alive else " "
    if abs(above_floor := entity.y - ground.floor_y(cell)) > _OTHER_STOREY_BLOCKS:
        facing = "▲" if above_floor > 0 else "▼"
    glyph = words.glyph(entity) + facing
    canvas.write(*ground.window.to_screen(entity.x, entity.z), glyph, color, flags, _CHIP)


def _paint_me(canvas: Canvas, window: Window, picture: Picture) -> None:
    me, tier = picture.me, picture.hud.tier
    glyph = "@" + words.arrow(me.yaw) if me.alive else "% "
    if not canvas.shaded:
        canvas.write(*window.to_screen(me.x, me.z), glyph, colors.WHITE, BOLD | REVERSE)
    elif tier:
        canvas.write(
            *window.to_screen(me.x, me.z), glyph, colors.WHITE, BOLD, colors.TIER_BARS[tier]
        )
    else:
        canvas.write(*window.to_screen(me.x, me.z), glyph, colors.BLACK, BOLD, colors.WHITE)
