"""Steering along a path, one tick at a time, from a picture alone."""

import functools
import math
from collections import deque

from bkstealth.clients import aim
from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Target, position_of
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.terrain import routes
from bkstealth.protocol.terrain.routes import Waypoint, walks_straight
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.protocol.wire import Key

_Position = tuple[float, float, float]

_DARK_COST = 6.0
_STEP_BLOCKS = 0.6
_WAYPOINT_BLOCKS = 0.35
_ON_THE_SPOT_BLOCKS = 0.12
_JUMP_FROM_BLOCKS = 1.25
_DOOR_FROM_BLOCKS = 2.2
_DOOR_RETRY_TICKS = 15
_OFF_COURSE_BLOCKS = 1.5
_PATIENCE_TICKS = 25
_SIDESTEP_TICKS = 4
_LONGEST_LAG_TICKS = 10
_MAX_SETBACKS = 6
# On a long straight the heading hardly changes, and an unchanged input costs nothing to send.
_CRUISE_BLOCKS = 2.0
_CRUISE_TICKS = 4

_WALK: tuple[Key, ...] = ("forward",)
_LEAP: tuple[Key, ...] = ("forward", "jump")
_RISE: tuple[Key, ...] = ("jump",)


class Route:
    """The way to a point, or after an entity. Call `step` once a tick until it returns None.

    Then `failure` is None if you arrived, and otherwise says why not.
    """

    def __init__(
        self, picture: Picture, goal: Target, within: float = 0.5, prefer_dark: bool = False
    ) -> None:
        self.goal = goal
        self.failure: str | None = None
        self.must_stand = False
        """Whether the way leads down where sneaking would hold you back."""
        self._picture = picture
        self._within = max(within, _WAYPOINT_BLOCKS)
        self._prefer_dark = prefer_dark and picture.welcome.map.light is None
        self._waypoints: deque[Waypoint] = deque()
        self._planned_goal: _Position | None = None
        self._planned_version = 0
        self._direct = False
        self._door_block: str | None = None
        self._door_tick = -_DOOR_RETRY_TICKS
        self._closest_to_waypoint = self._closest_to_goal = math.inf
        self._progress_tick = self._cruise_tick = picture.tick
        self._setbacks = 0.0
        self._controls = Input()
        self._probe: tuple[float, int] | None = None
        self._lag_ticks: int | None = None

    def step(self) -> Input | None:
        """The next tick's controls, without sneak or sprint. The same object means no change."""
        picture, me = self._picture, self._picture.me
        goal = position_of(self.goal)
        dx, dy, dz = goal[0] - me.x, goal[1] - me.y, goal[2] - me.z
        if not me.alive:
            return self._fail("you are dead")
        # A goal up to a block above or below counts as level, so that rough heights will do.
        dy = 0.0 if -1.0 < dy < 1.0 else dy
        remaining = math.sqrt(dx * dx + dy * dy + dz * dz)
        if remaining <= self._within:
            return None
        if self._probe is not None:
            self._time_the_echo(*self._probe)
        if picture.tick < self._cruise_tick:
            return self._controls
        if remaining < self._closest_to_goal - 1.0:
            self._closest_to_goal, self._setbacks = remaining, 0

        if goal != self._planned_goal and self._goal_has_moved(goal, remaining):
            self._closest_to_goal, self._setbacks = remaining, 0
            self._waypoints.clear()
        elif picture.terrain_version != self._planned_version:
            # A door that opened is hardly a setback, but one that we keep toggling must add up.
            self._setbacks -= 0.8
            self._waypoints.clear()
        controls = self._follow(goal) if self._waypoints else None
        while controls is None and self.failure is None:
            self._plan(goal)
            controls = self._follow(goal) if self._waypoints else None
        if self._lag_ticks is None and self._probe is None and controls is not None:
            yaw = controls.yaw
            if yaw is not None and aim.turn_between(me.yaw, yaw) > 1.0:
                self._probe = yaw, picture.tick
        return controls

    def _time_the_echo(self, yaw: float, sent_tick: int) -> None:
        """The time until a turn shows in `me` is the lag, by which steering must look ahead."""
        late_ticks = self._picture.tick - sent_tick - 1
        if aim.turn_between(self._picture.me.yaw, yaw) < 0.1:
            self._probe, self._lag_ticks = None, max(late_ticks, 0)
        elif late_ticks > _LONGEST_LAG_TICKS:
            self._probe = None

    def _fail(self, reason: str) -> Input | None:
        self.failure = reason
        return None

    def _goal_has_moved(self, goal: _Position, remaining: float) -> bool:
        planned = self._planned_goal
        return planned is None or math.dist(goal, planned) > max(1.5, remaining / 3)

    def _plan(self, goal: _Position) -> None:
        picture, terrain = self._picture, self._picture.terrain
        self._setbacks += 1
        if terrain is None or self._setbacks > _MAX_SETBACKS:
            self._fail("the map has not arrived" if terrain is None else "stuck on the way")
            return
        start = picture.me.pos
        self._planned_goal, self._planned_version = goal, picture.terrain_version
        self._direct = not self._prefer_dark and walks_straight(terrain, start, goal)
        if self._direct:
            waypoints = [Waypoint(goal, "walk", None)]
        else:
            plan = self._search(terrain, start, goal)
            if not (plan.reached or plan.waypoints):
                # No step fits from here, as when a door has swung into us. Try from mid-cell.
                middle = math.floor(start.x) + 0.5, start.y, math.floor(start.z) + 0.5
                if (plan := self._search(terrain, middle, goal)).reached:
                    plan.waypoints.insert(0, Waypoint(middle, "walk"))
            waypoints, self._direct = list(plan.waypoints), plan.reached
            if plan.reached:
                # The path ends in the middle of a cell, which may be short of the goal.
                waypoints.append(Waypoint(goal, "walk", None))
            elif not waypoints or math.dist(waypoints[-1].pos, start) < 1.0:
                self._fail("there is no way there")
                return
        self._waypoints = deque(waypoints)
        self._start_leg()

    def _search(self, terrain: Terrain, start: _Position, goal: _Position) -> routes.Route:
        return routes.plan_route(
            terrain,
            start,
            goal,
            within=max(self._within - _WAYPOINT_BLOCKS, 0.0),
            dark_cost=_DARK_COST if self._prefer_dark else 0.0,
            darkening=self._picture.hud.darkening,
        )

    def _start_leg(self) -> None:
        self._closest_to_waypoint = math.inf
        self._progress_tick = self._picture.tick
        self._door_block = None

    def _follow(self, goal: _Position) -> Input | None:
        """Steer for the first waypoint not yet reached. None means that a new plan is needed."""
        me, tick, waypoints = self._picture.me, self._picture.tick, self._waypoints
        from_x, from_z = me.x, me.z
        if self._lag_ticks:
            dx, dz = self._picture.velocity()
            from_x, from_z = me.x + dx * self._lag_ticks, me.z + dz * self._lag_ticks
        while True:
            waypoint = waypoints[0]
            last = self._direct and len(waypoints) == 1
            x, y, z = goal if last else waypoint.pos
            dx, dy, dz = x - from_x, y - me.y, z - from_z
            across = math.sqrt(dx * dx + dz * dz)
            if last or across > _WAYPOINT_BLOCKS or not self._is_at(waypoint, across, dy):
                break
            waypoints.popleft()
            self._start_leg()
            if not waypoints:
                return None

        away = across + abs(dy)
        chasing = last and isinstance(self.goal, Entity) and self._picture.velocity() != aim.STILL
        if away < self._closest_to_waypoint - 0.05 or chasing:
            self._closest_to_waypoint, self._progress_tick = away, tick
        elif tick - self._progress_tick > _PATIENCE_TICKS or (
            me.grounded and away > self._closest_to_waypoint + _OFF_COURSE_BLOCKS
        ):
            return None

        door = waypoint.door
        if door is not None and across < _DOOR_FROM_BLOCKS and (controls := self._open(door)):
            return controls
        self.must_stand = dy < -_STEP_BLOCKS / 2 and (
            me.climbing or (dy < -_STEP_BLOCKS and across < _CRUISE_BLOCKS)
        )
        if me.in_water or me.climbing:
            rise = dy > (-_STEP_BLOCKS if me.in_water else 0.0)
        else:
            step_up = waypoint.action in ("jump", "climb", "swim") and across < _JUMP_FROM_BLOCKS
            # A hop also frees feet that are caught on a corner.
            rise = (step_up and dy > 0.1) or tick - self._progress_tick == _PATIENCE_TICKS // 2
            if across > _CRUISE_BLOCKS and not rise and not last:
                self._cruise_tick = tick + _CRUISE_TICKS
        if across < _ON_THE_SPOT_BLOCKS:
            self._controls = Input(_RISE if rise else ())
        elif me.grounded and not rise and tick - self._progress_tick >= _SIDESTEP_TICKS:
            # An open door leaves almost no room to spare, so slide along what is in the way.
            first_try = tick - self._progress_tick < 3 * _SIDESTEP_TICKS
            side: Key = "left" if first_try == (int(self._setbacks) % 2 == 0) else "right"
            self._controls = Input(("forward", side), aim.bearing(dx, dz), 0.0)
        else:
            self._controls = Input(_LEAP if rise else _WALK, aim.bearing(dx, dz), 0.0)
        return self._controls

    def _is_at(self, waypoint: Waypoint, across: float, dy: float) -> bool:
        # Leaving a ladder early is a fall, and turning early without momentum hits the corner.
        below = 0.05 if waypoint.action == "climb" else _STEP_BLOCKS
        speed = math.hypot(*self._picture.velocity())
        return -_STEP_BLOCKS < dy < below and across <= _ON_THE_SPOT_BLOCKS + speed

    def _open(self, door: tuple[int, int, int]) -> Input | None:
        picture, terrain = self._picture, self._picture.terrain
        assert terrain is not None
        block = terrain.block(*door)
        self._door_block = self._door_block or block.text
        if block.text != self._door_block or not block.boxes:
            return None
        box = block.boxes[0]
        x, y, z = (door[axis] + (box[axis] + min(box[axis + 3], 1.0)) / 2 for axis in range(3))
        # The answer takes a round trip, and a second click would shut the door again.
        click = picture.tick - self._door_tick >= _DOOR_RETRY_TICKS
        if click:
            self._door_tick = picture.tick
        self._controls = Input((), *aim.aim_at(picture.me, (x, y, z)), interact=click)
        return self._controls


@functools.cache
def compile_routing() -> None:
    """Load or compile what bots ask of terrain now, so that no bot's turn is blamed for it."""
    terrain = Terrain((4, 4, 4))
    terrain.fill("stone", (0, 0, 0), (3, 0, 3))
    start, goal = (0.5, 1.0, 0.5), (3.5, 1.0, 3.5)
    walks_straight(terrain, start, goal)
    routes.plan_route(terrain, start, goal)
    clear_line(terrain.grid, *start, *goal)
