"""Turns what the player has asked for into the controls of each tick."""

import math
from collections.abc import Callable

from bkstealth.clients.aim import aim_at, in_reach, nearest_enemy, point_towards, turn_between
from bkstealth.clients.picture import Picture
from bkstealth.clients.route import Route
from bkstealth.clients.state import Entity, Point, Target
from bkstealth.clients.terminal import words
from bkstealth.clients.terminal.ground import WALL_BLOCKS
from bkstealth.clients.terminal.stepping import Direction, Stepper
from bkstealth.clients.terminal.striking import Attack, Move
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.wire import BLOCK_REACH_BLOCKS, Key

# By eighths of a turn to the right of the look.
_STRAFE_KEYS: tuple[tuple[Key, ...], ...] = (
    ("forward",),
    ("forward", "right"),
    ("right",),
    ("back", "right"),
    ("back",),
    ("back", "left"),
    ("left",),
    ("forward", "left"),
)
# Inputs sent within one tick merge, so an aim has to outlast the tick that it was meant for.
_AIM_TICKS = 3
_PRESS_TICKS = 2
_DOOR_TICKS = 10
_CLOSE_IN_BLOCKS = 2.0
_DOOR_SEARCH_BLOCKS = 2


class Pilot:
    """`send` takes each change of controls, and `complain` the reason why an order failed."""

    def __init__(
        self, picture: Picture, send: Callable[[Input], None], complain: Callable[[str], None]
    ) -> None:
        self.crouch = self.sprint = self.shield = False
        self.lock: Entity | None = None
        self.destination: Target | None = None
        self._picture, self._send, self._complain = picture, send, complain
        self._stepper = Stepper(picture)
        self._route: Route | None = None
        self._attack: Attack | None = None
        self._slot: int | None = None
        self._held: tuple[Key, ...] = ()
        self._look: tuple[float, float] | None = None
        self._rest_yaw: float | None = None
        self._aim = (0.0, 0.0)
        self._aim_until = self._jump_until = self._use_until = self._door_until = 0

    @property
    def target(self) -> Entity | None:
        """Whom an attack would be aimed at: the chosen one while in view, or the nearest enemy."""
        lock, picture = self.lock, self._picture
        if lock and lock.visible and lock.alive:
            return lock
        return nearest_enemy(picture)

    @property
    def held_item(self) -> str:
        slot = self._picture.me.slot if self._slot is None else self._slot
        return self._picture.status.hotbar[slot] or ""

    def step(self, direction: Direction, seconds: float) -> None:
        self._route = self.destination = None
        self._stepper.press(direction, seconds)

    def walk_to(self, destination: Target) -> None:
        """Find a way there. A creature is struck on arrival."""
        self._stepper.stop()
        within = _CLOSE_IN_BLOCKS if isinstance(destination, Entity) else 0.3
        self.destination = destination
        self._route = Route(self._picture, destination, within=within, prefer_dark=self.crouch)

    def stop(self) -> None:
        self._stepper.stop()
        self._route = self.destination = None
        self.shield = False

    def face(self, yaw: float) -> None:
        self._stepper.stop()
        self._route = self.destination = self.lock = None
        self._rest_yaw = yaw

    def turn(self, eighths: int) -> None:
        yaw = self._picture.me.yaw if self._rest_yaw is None else self._rest_yaw
        self.face((words.octant(yaw) + eighths + 4) % 8 * 45.0 - 180.0)

    def jump(self) -> None:
        self._jump_until = self._picture.tick + _PRESS_TICKS

    def select(self, slot: int) -> None:
        self._slot, self._attack = slot, None
        self._send(Input(slot=slot))

    def attack(self, target: Target | None = None, jumping: bool = False) -> None:
        """A second press renews a swing that is waiting, but never restarts a drawn bow."""
        if self._attack is None or not self._ranged():
            self._attack = Attack(self._picture, self.held_item, target or self.target, jumping)

    def toggle_shield(self) -> None:
        if "shield" in (self.held_item, self._picture.status.offhand):
            self.shield = not self.shield
        else:
            self._complain("You have no shield.")

    def shout(self) -> None:
        self._send(Input(shout=True))

    def use_door(self) -> None:
        """Open or shut the nearest door, trapdoor or gate, whichever way you face."""
        me, span = self._picture.me, range(-_DOOR_SEARCH_BLOCKS, _DOOR_SEARCH_BLOCKS + 1)
        x, y, z = (math.floor(part) for part in me.pos)
        cells = [(x + dx, y + dy, z + dz) for dx in span for dy in span for dz in span]
        ahead = point_towards(me, me.yaw, 0.5)
        cells.sort(key=lambda cell: math.dist(ahead, (cell[0] + 0.5, cell[1], cell[2] + 0.5)))
        if not any(map(self._toggle, cells)):
            self._complain("There is no door here that opens by hand.")

    def _toggle(self, cell: tuple[int, int, int]) -> bool:
        terrain, me = self._picture.terrain, self._picture.me
        if terrain is None or not (block := terrain.block(*cell)).openable:
            return False
        box = block.boxes[0] if block.boxes else (0, 0, 0, 1, 1, 1)
        middle = Point(*(cell[axis] + (box[axis] + box[axis + 3]) / 2 for axis in range(3)))
        if math.dist(middle, (me.x, me.eye_y, me.z)) > BLOCK_REACH_BLOCKS:
            return False
        self._door_until = self._picture.tick + _DOOR_TICKS
        self._hold_aim(aim_at(me, middle))
        self.steer(interact=True)
        return True

    def _hold_aim(self, look: tuple[float, float]) -> None:
        self._aim, self._aim_until = look, self._picture.tick + _AIM_TICKS

    def steer(self, interact: bool = False) -> None:
        """Send whatever has changed. Call it after each tick and each order."""
        picture = self._picture
        me, tick = picture.me, picture.tick
        if not me.alive:
            self.stop()
            self._attack = self._slot = self._rest_yaw = self._look = None
        heading, walk = self._walk()
        move = self._fight()
        if walk.interact and walk.yaw is not None:
            self._hold_aim((walk.yaw, walk.pitch or 0.0))
        look = self._choose_look(heading)

        keys: list[Key] = []
        if heading is not None:
            keys += _STRAFE_KEYS[words.octant(heading - (look[0] if look else me.yaw))]
        blocks = self.shield and not (self._attack or tick < self._aim_until or self._ranged())
        wishes: dict[Key, bool] = {
            "jump": move.jump or tick < self._jump_until or "jump" in (walk.hold or ()),
            "sneak": self.crouch and not (self._route and self._route.must_stand),
            "sprint": self.sprint and not (self.crouch or (self._attack and self._attack.jumping)),
            "use": move.use or tick < self._use_until or blocks,
        }
        held = (*keys, *(key for key, wanted in wishes.items() if wanted))

        change = Input(attack=move.swing, interact=interact or walk.interact)
        if held != self._held:
            change.hold = self._held = held
        if look is not None and (look != self._look or change.attack or change.interact):
            change.yaw, change.pitch = look
        self._look = look
        if change != Input():
            self._send(change)

    def _ranged(self) -> bool:
        return words.is_bow(self.held_item) or words.is_spell(self.held_item)

    def _walk(self) -> tuple[float | None, Input]:
        """The yaw to move along, and whatever else the way asks for."""
        if self._route is not None:
            return self._follow(self._route)
        stepper = self._stepper
        if stepper.direction is not None:
            self._rest_yaw = stepper.yaw
        heading = stepper.heading()
        if heading is None:
            return None, Input()
        swims = self._picture.me.in_water
        return heading, Input(hold=("jump",) if swims or self._meet_obstacle() else ())

    def _follow(self, route: Route) -> tuple[float | None, Input]:
        quarry = self.destination if isinstance(self.destination, Entity) else None
        arrived = quarry is not None and quarry.visible and in_reach(self._picture.me, quarry)
        walk = None if arrived else route.step()
        if walk is None:
            self._route = self.destination = None
            if arrived:
                self.attack(quarry)
            elif route.failure:
                self._complain(f"{route.failure.capitalize()}.")
            return None, Input()
        self._rest_yaw = walk.yaw if walk.yaw is not None else self._rest_yaw
        return self._rest_yaw if "forward" in (walk.hold or ()) else None, walk

    def _meet_obstacle(self) -> bool:
        """Open a shut door that a step ran into. True if it ran into a ledge to jump on."""
        terrain, me = self._picture.terrain, self._picture.me
        if terrain is None or not self._stepper.bumped or self._picture.tick < self._door_until:
            return False
        x, y, z = (math.floor(part) for part in point_towards(me, self._stepper.yaw, 0.6))
        for cell in ((x, y, z), (math.floor(me.x), y, math.floor(me.z))):
            block = terrain.block(*cell)
            if block.openable and block.properties["open"] == "false" and self._toggle(cell):
                return False
        tops = [y + up + top for up in range(3) if (top := terrain.block(x, y + up, z).top)]
        return bool(tops) and 0 < max(tops) - me.y < WALL_BLOCKS

    def _fight(self) -> Move:
        if (attack := self._attack) is None:
            return Move()
        move = attack.move()
        if move.look is not None:
            self._hold_aim(move.look)
            self._rest_yaw = move.look[0]
        if attack.done:
            self._attack = None
            if move.use:
                self._use_until = self._picture.tick + _PRESS_TICKS
            if attack.failure:
                self._complain(attack.failure)
        return move

    def _choose_look(self, heading: float | None) -> tuple[float, float] | None:
        """None leaves the look to the server, which turns you when it moves you."""
        me = self._picture.me
        if self._picture.tick < self._aim_until:
            return self._aim
        target = self.target
        if target is not None and (self.shield or (target is self.lock and heading is None)):
            self._rest_yaw = None
            return aim_at(me, target)
        if heading is not None:
            return heading, 0.0
        if self._rest_yaw is not None and turn_between(me.yaw, self._rest_yaw) > 0.1:
            return self._rest_yaw, 0.0
        self._rest_yaw = None
        return None
