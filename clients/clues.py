"""A bot's best guess at where an enemy is, from what it saw, heard and felt."""

from typing import Literal

import attrs

from bkstealth.clients import aim
from bkstealth.clients.picture import Picture
from bkstealth.clients.places import places_in
from bkstealth.clients.state import Point, Sound

Source = Literal["sight", "sound", "hurt", "reveal"]

_FADE_TICKS = 200
_CHECKED_WITHIN_BLOCKS = 1.5
_SOUND_BEARING_ERROR_DEGREES = 30.0
# A vague sound should not replace a fresh sighting, nor each footstep the one before.
_TRUST_TICKS = 15
_LISTEN_PAUSE_TICKS = 5
# How far each sound that an enemy makes carries by default. Others say nothing of their maker.
_SOUND_RADIUS_BLOCKS = {"walk": 6, "sprint": 12, "blow": 16, "crit": 16, "door": 12, "shout": 16}


@attrs.frozen
class Clue:
    """An enemy was near `pos` at `tick`. Only a clue from `sight` is exact."""

    pos: Point
    tick: int
    source: Source


class Clues:
    """Keeps the best clue. Call `note` after each tick in which anything happened."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._clue: Clue | None = None
        self._rough = False
        self._next_listen_tick = 0

    def best(self) -> Clue | None:
        """The latest clue, until it is stale or you have been there."""
        if self._clue is not None:
            if self._rough:
                self._rough, self._clue = False, self._on_open_ground(self._clue)
            me, pos = self._picture.me, self._clue.pos
            dx, dz = pos.x - me.x, pos.z - me.z
            stale = self._picture.tick - self._clue.tick > _FADE_TICKS
            if stale or dx * dx + dz * dz < _CHECKED_WITHIN_BLOCKS**2:
                self._clue = None
        return self._clue

    def note(self) -> None:
        picture = self._picture
        if picture.sounds and picture.tick >= self._next_listen_tick:
            self._next_listen_tick = picture.tick + _LISTEN_PAUSE_TICKS
            if heard := _loudest_stranger(picture):
                self._keep(heard, "sound")
        for event in picture.events:
            kind = event["type"]
            if kind == "hurt" and event.get("bearing") is not None:
                blocks = 3.0 if event["cause"] == "melee" else 10.0
                self._keep(aim.point_towards(picture.me, event["bearing"], blocks), "hurt")
            elif kind == "reveal":
                blocks = max(event["distance"], 2.0)
                self._keep(aim.point_towards(picture.me, event["bearing"], blocks), "reveal")
            elif kind in ("respawn", "round_start"):
                self._clue = None
                return
        for entity in picture.vanished:
            if aim.is_enemy(picture, entity):
                self._keep(entity.pos, "sight")

    def _keep(self, pos: Point, source: Source) -> None:
        self._clue = Clue(pos, self._picture.tick, source)
        self._rough = source != "sight"
        self._next_listen_tick = self._picture.tick + _TRUST_TICKS

    def _on_open_ground(self, clue: Clue) -> Clue:
        terrain = self._picture.unedited_terrain
        # A bearing says nothing of height, so successive clues try each floor in turn.
        pos = terrain and places_in(terrain).nearest(
            clue.pos, self._picture.me.pos, clue.tick // 97
        )
        return attrs.evolve(clue, pos=pos) if pos else clue


def _loudest_stranger(picture: Picture) -> Point | None:
    for sound in sorted(picture.sounds, key=lambda sound: -sound.loudness):
        radius = _SOUND_RADIUS_BLOCKS.get(sound.kind)
        if radius is not None and not _made_in_view(picture, sound, radius):
            blocks = max(radius * (3.5 - sound.loudness) / 3, 2.0)
            return aim.point_towards(picture.me, sound.bearing, blocks)
    return None


def _made_in_view(picture: Picture, sound: Sound, radius: float) -> bool:
    me = picture.me
    for entity in picture.entities.values():
        dx, dz = entity.x - me.x, entity.z - me.z
        if (
            dx * dx + dz * dz <= radius * radius
            and aim.turn_between(aim.bearing(dx, dz), sound.bearing) <= _SOUND_BEARING_ERROR_DEGREES
        ):
            return True
    return False
