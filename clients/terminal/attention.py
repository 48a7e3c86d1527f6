"""What the player is paying attention to: the map's window, the cursor and the chosen creature."""

import math
from typing import NamedTuple

from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Point
from bkstealth.clients.terminal import words
from bkstealth.clients.terminal.camera import Window, follow, level_of
from bkstealth.clients.terminal.ground import Ground
from bkstealth.clients.terminal.stepping import Direction


class Beacon(NamedTuple):
    """A place that the game wants you to go to or shoot at."""

    name: str
    pos: Point


class Attention:
    """`cursor` is a block, as (x, z). The keys move it while `examining`; else the mouse does."""

    def __init__(self) -> None:
        self.window = Window()
        self.ground: Ground | None = None
        self.cursor: tuple[int, int] | None = None
        self.examining = False
        self.cones = False
        self.beacon: Beacon | None = None
        self._examined: Entity | None = None
        self._followed_uid: int | None = None
        self._free = False
        self._focus = Point(0.0, 0.0, 0.0)
        self._level = self._level_shift = 0

    def centre(self, picture: Picture) -> Point:
        """Where distances are measured from."""
        return self._focus if picture.status.spectator else picture.me.pos

    def creatures(self, picture: Picture) -> list[Entity]:
        """Those in view, nearest first."""
        centre = self.centre(picture)
        creatures = filter(words.is_creature, picture.entities.values())
        return sorted(creatures, key=lambda entity: math.dist(centre, entity.pos))

    def followed(self, picture: Picture) -> Entity | None:
        """Whom a spectator's camera is on: at first a player, if there is one."""
        if self._free or not picture.status.spectator:
            return None
        creatures = list(filter(words.is_creature, picture.entities.values()))
        uid = self._followed_uid
        return min(creatures, key=lambda e: (e.uid != uid, e.type != "player"), default=None)

    def follow(self, entity: Entity) -> None:
        self._followed_uid, self._free, self._level_shift = entity.uid, False, 0

    def pan(self, direction: Direction, blocks: int) -> None:
        window, self._free = self.window, True
        x = window.west + window.columns // 2 + direction[0] * blocks
        z = window.north + window.rows // 2 + direction[1] * blocks
        self._focus = Point(x, self._focus.y, z)

    def shift_level(self, levels: int) -> None:
        self._level_shift += levels

    def frame(self, picture: Picture, columns: int, rows: int) -> Window:
        """Move the window to where it belongs now."""
        me, size = picture.me, picture.welcome.map.size
        if not picture.status.spectator and words.has_body(picture):
            self._focus = me.pos
            # A jump is not a change of floor.
            if me.grounded or me.climbing or me.in_water or abs(me.y - self._level) > 2:
                self._level = level_of(me.y)
        elif followed := self.followed(picture):
            self._focus, self._followed_uid = followed.pos, followed.uid
            if followed.y == round(followed.y * 2) / 2 or abs(followed.y - self._level) > 2:
                self._level = level_of(followed.y)
        elif self._followed_uid is None and not self._free:
            self._focus, self._level = Point(size[0] / 2, 1.0, size[2] / 2), 1
        level = min(max(self._level + self._level_shift, 0), size[1])
        self._level_shift = level - self._level
        focus = (self._focus.x, self._focus.z)
        self.window = follow(self.window, focus, level, (columns, rows), size)
        if self.examining and self._examined is not None and self._examined.visible:
            self.put_cursor_on(self._examined)
        if self.examining and self.cursor is not None:
            self.window = self.window.reaching(*self.cursor)
        return self.window

    def put_cursor(self, x: float, z: float) -> None:
        if self.ground is not None:
            size_x, _, size_z = self.ground.terrain.size
            x, z = Window(0, 0, size_x, size_z).clamp(x, z)
        self.cursor, self._examined = (math.floor(x), math.floor(z)), None

    def put_cursor_on(self, entity: Entity) -> None:
        """It keeps up with the creature until it is moved."""
        self.put_cursor(entity.x, entity.z)
        self._examined = entity

    def move_cursor(self, direction: Direction, blocks: int) -> None:
        assert self.cursor is not None
        (x, z), (dx, dz) = self.cursor, direction
        self.put_cursor(x + dx * blocks, z + dz * blocks)

    def creature_at(self, picture: Picture, x: int, z: int) -> Entity | None:
        """The one nearest to a block's middle, if it is as good as in that block."""
        middle = (x + 0.5, z + 0.5)
        creatures = filter(words.is_creature, picture.entities.values())
        nearest = min(creatures, key=lambda e: math.dist(middle, (e.x, e.z)), default=None)
        return nearest if nearest and math.dist(middle, (nearest.x, nearest.z)) < 0.9 else None

    def place_at(self, x: int, z: int) -> Point | None:
        """The middle of a block's floor, or of a ledge's top."""
        ground = self.ground
        if ground is None or (cell := ground.cell(x, z)) is None:
            return None
        return Point(x + 0.5, ground.floor_y(cell), z + 0.5)
