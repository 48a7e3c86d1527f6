"""Turns key presses into walking, though a terminal never says when a key is let go.

A tap walks to the middle of the next block. A held key repeats, and each repeat buys only a few
ticks more, so that letting go stops the walk at once.
"""

import math

from bkstealth.clients.aim import bearing
from bkstealth.clients.picture import Picture

Direction = tuple[int, int]

_BURST_SECONDS = 0.008  # closer than any repeat: taps that arrived together
_REPEAT_SECONDS = 0.125  # closer than anyone taps
_CHORD_SECONDS = 0.07
_REPEAT_TICKS = 4
_MAX_QUEUED_BLOCKS = 8
_COAST_TICKS = 1.7  # the slide after letting go, and half a tick of rounding
_LOOK_AHEAD_BLOCKS = 0.6
_STRAIGHT_BLOCKS = 0.08
_PROGRESS_BLOCKS = 0.005
_BUMP_TICKS = 3
_GIVE_UP_TICKS = 14


class Stepper:
    """Walks in one of the eight directions, keeping to the middle of its row of blocks."""

    def __init__(self, picture: Picture) -> None:
        self.direction: Direction | None = None
        self._picture = picture
        self._goal = (0.0, 0.0)
        self._held_until_tick: int | None = None
        self._pressed: Direction = (0, 0)
        self._pressed_seconds = -math.inf
        self._progress = (0.0, 0.0)
        self._progress_tick = 0

    @property
    def yaw(self) -> float:
        assert self.direction is not None
        return bearing(*self.direction)

    @property
    def bumped(self) -> bool:
        """Whether something has stopped the walk."""
        return self._picture.tick - self._progress_tick >= _BUMP_TICKS

    def stop(self) -> None:
        self.direction = None

    def press(self, pressed: Direction, seconds: float) -> None:
        gap, earlier = seconds - self._pressed_seconds, self._pressed
        self._pressed, self._pressed_seconds = pressed, seconds
        chord = (pressed[0] + earlier[0], pressed[1] + earlier[1])
        if pressed == earlier and _BURST_SECONDS < gap < _REPEAT_SECONDS:
            if self.direction is None:
                self._start(pressed)
            self._held_until_tick = self._picture.tick + _REPEAT_TICKS
        elif _BURST_SECONDS < gap < _CHORD_SECONDS and abs(chord[0]) == abs(chord[1]) == 1:
            self._start(chord)
        elif pressed == self.direction and self._held_until_tick is None:
            if self._blocks_left() < _MAX_QUEUED_BLOCKS:
                self._goal = self._goal[0] + pressed[0], self._goal[1] + pressed[1]
        else:
            self._start(pressed)

    def _start(self, direction: Direction) -> None:
        me = self._picture.me
        self.direction, self._held_until_tick = direction, None
        self._goal = math.floor(me.x) + direction[0] + 0.5, math.floor(me.z) + direction[1] + 0.5
        self._progress, self._progress_tick = (self._along(me.x, me.z), me.y), self._picture.tick

    def _along(self, dx: float, dz: float) -> float:
        assert self.direction is not None
        return (dx * self.direction[0] + dz * self.direction[1]) / math.hypot(*self.direction)

    def _blocks_left(self) -> float:
        me = self._picture.me
        return self._along(self._goal[0] - me.x, self._goal[1] - me.z)

    def heading(self) -> float | None:
        """The yaw to walk along now, or None once the walk is over."""
        if self.direction is None:
            return None
        me, tick = self._picture.me, self._picture.tick
        left, reached = self._blocks_left(), self._along(me.x, me.z)
        climbed = me.climbing and me.y != self._progress[1]
        if reached - self._progress[0] > _PROGRESS_BLOCKS or climbed:
            self._progress, self._progress_tick = (reached, me.y), tick
        if self._held_until_tick is None:
            over = left <= max(self._along(*self._picture.velocity()), 0.0) * _COAST_TICKS
        else:
            over = tick >= self._held_until_tick
        if over or tick - self._progress_tick >= _GIVE_UP_TICKS:
            self.stop()
            return None
        dx, dz = (part / math.hypot(*self.direction) for part in self.direction)
        # How far the line through the goal lies to one side.
        aside_x, aside_z = self._goal[0] - me.x - left * dx, self._goal[1] - me.z - left * dz
        if math.hypot(aside_x, aside_z) < _STRAIGHT_BLOCKS:
            return self.yaw
        return bearing(aside_x + dx * _LOOK_AHEAD_BLOCKS, aside_z + dz * _LOOK_AHEAD_BLOCKS)
