"""The coach of the `tutorial` scenario. Like the player, it knows only what the server sent."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Point
from bkstealth.clients.terminal.attention import Beacon

_FRIEND = "robin"
_VICTIM_TYPE = "zombie"
_GUARD_TYPE = "husk"
_ARRIVED_BLOCKS = 1.2
_LURED_BLOCKS = 0.7
_SEEN_TICKS = 40
_UNSEEN_TICKS = 20


class Hint(NamedTuple):
    """One instruction. In its text, `{action}` is that action's key, and backticks mark typing."""

    lesson: str
    text: str
    beacon: Beacon | None = None


LESSONS = ("Hide", "Be watched", "Strike", "Lure", "Add an ally")
FINISHED = "Tutorial complete"

_Script = Iterator[Hint]


class Coach:
    """Reads each tick, and moves `hint` on when the player has done what it asks."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._script = self._lessons()
        self.hint: Hint | None = None
        self._slain_types: set[str] = set()

    def read_tick(self) -> None:
        # Someone who explores may kill what a later lesson needs, and must not be stuck on it.
        entities = self._picture.entities.values()
        self._slain_types.update(entity.type for entity in entities if not entity.alive)
        if self._picture.terrain is not None:
            self.hint = next(self._script, self.hint)

    def _beacon(self, name: str, block: str) -> Beacon:
        """The scenario marks its places with a floor block of their own."""
        terrain = self._picture.terrain
        assert terrain is not None
        x, y, z = np.argwhere(terrain.cells == terrain.palette.index(block))[0].tolist()
        return Beacon(name, Point(x + 0.5, y + 1.0, z + 0.5))

    def _at(self, beacon: Beacon) -> bool:
        return math.dist(self._picture.me.pos, beacon.pos) < _ARRIVED_BLOCKS

    def _until(self, done: Callable[[], bool], hint: Hint, ticks: int = 1) -> _Script:
        """Show `hint` until `done` has held for that many ticks in a row."""
        held = 0
        while (held := held + 1 if done() else 0) < ticks:
            yield hint

    def _struck(self, wanted: Callable[[dict[str, float]], object]) -> bool:
        events = self._picture.events
        hits = [event for event in events if event["type"] == "strike" and event["result"] == "hit"]
        return any(map(wanted, hits))

    def _lessons(self) -> _Script:
        shadow = self._beacon("the shadow", "deepslate_tiles")
        lamp = self._beacon("robin's view", "chiseled_sandstone")
        yield from self._hide(shadow)
        yield from self._be_watched(lamp)
        yield from self._strike()
        yield from self._lure()
        yield from self._add_ally(lamp)
        yield Hint(
            FINISHED,
            "Hide, strike, vanish. {help} lists every key, and {menu} leaves. "
            "Next, try the duel or the heist.",
        )

    def _hide(self, shadow: Beacon) -> _Script:
        picture, lesson = self._picture, LESSONS[0]
        text = (
            "You are the @. Walk east to the ◆, out of the light: "
            "tap {north} {west} {south} {east} or an arrow key to step, or hold it to keep going."
        )
        yield from self._until(lambda: self._at(shadow), Hint(lesson, text, shadow))
        text = (
            "Press {crouch} to crouch, and keep still. The bar fills fastest in the dark, "
            "and twice as fast while you do not move. Wait for the fourth mark."
        )
        yield from self._until(lambda: picture.hud.tier == 4, Hint(lesson, text))

    def _be_watched(self, lamp: Beacon) -> _Script:
        picture, lesson = self._picture, LESSONS[1]
        text = (
            "No tier blinds a player. Press {cones} to show where others look, then creep into "
            "robin's view, next door. {go} walks you to the ◆."
        )
        watched = Hint(lesson, text, lamp)
        yield from self._until(lambda: picture.hud.watched, watched)
        text = "The red edges and the heartbeat mean that you are watched, and the bar is falling."
        yield from self._until(lambda: True, Hint(lesson, text, lamp), _SEEN_TICKS)

    def _strike(self) -> _Script:
        picture, lesson = self._picture, LESSONS[2]
        ambush = self._beacon("the ambush", "mossy_cobblestone")
        text = "A stare drains faster the longer it lasts. Get out of it: go to the ◆ ({go})."
        yield from self._until(lambda: self._at(ambush), Hint(lesson, text, ambush))
        while not (
            self._struck(lambda hit: hit["crit"] > 1 or hit["killed"])
            or _VICTIM_TYPE in self._slain_types
        ):
            if picture.hud.tier == 0:
                yield Hint(lesson, "Hide again: crouch ({crouch}) and keep still until a mark.")
            else:
                yield Hint(
                    lesson,
                    "Hidden, every hit is critical: x1.3 at the first mark, x2.8 at the fourth. "
                    "{attack} aims and strikes the zombie; {go} closes in first.",
                )

    def _lure(self) -> _Script:
        lesson = LESSONS[3]
        perch = self._beacon("the guardroom", "polished_andesite")
        corner = self._beacon("the hay", "hay_block")
        text = "A hit costs 20 meter. Next door a guard stands at its post. Go to the ◆ ({go})."
        yield from self._until(lambda: self._at(perch), Hint(lesson, text, perch))
        text = (
            "An arrow is heard 4 blocks from where it lands. Take the bow ({slot_2}), "
            "press {examine} to put the cursor on the ◆, and {attack} to shoot there."
        )
        post: Point | None = None
        while not (self._struck(lambda hit: hit["killed"]) or _GUARD_TYPE in self._slain_types):
            guard = self._guard()
            post = post or (guard.pos if guard else None)
            if guard and post and math.dist(guard.pos, post) > _LURED_BLOCKS:
                return
            yield Hint(lesson, text, corner)

    def _guard(self) -> Entity | None:
        entities = self._picture.entities.values()
        return next((entity for entity in entities if entity.type == _GUARD_TYPE), None)

    def _add_ally(self, lamp: Beacon) -> _Script:
        picture, lesson = self._picture, LESSONS[4]
        text = (
            "The guard has left its post. Last, robin is your friend, and should not drain you. "
            f"Type `{{command}}bkstealth add {_FRIEND}` and press Enter."
        )
        yield from self._until(lambda: _FRIEND in picture.status.allies, Hint(lesson, text))
        text = "Now crouch in robin's view again, at the ◆ ({go}). That stare costs you nothing."
        yield from self._until(
            lambda: self._at(lamp) and picture.me.crouching and not picture.hud.watched,
            Hint(lesson, text, lamp),
            _UNSEEN_TICKS,
        )
