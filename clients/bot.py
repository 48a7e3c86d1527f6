"""The Bot that a bot file is handed. docs/bots.md is the reference."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

from bkstealth.clients import aim
from bkstealth.clients.controls import Controls
from bkstealth.clients.events import Refused, Strike
from bkstealth.clients.picture import Picture
from bkstealth.clients.route import Route
from bkstealth.clients.state import Entity, Reply, Target, from_wire
from bkstealth.clients.waiting import Clock, Waiting
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.limits import MAX_COMMAND_CHARS
from bkstealth.protocol.wire import Key

_STEERING_KEYS: frozenset[Key] = frozenset(("forward", "back", "left", "right", "jump"))
# A jump is falling from its 7th tick to its 11th, and a sword charges 0.08 a tick.
_JUMP_AT_CHARGE = 0.5
_JUMP_TICKS = 12
# How long the server's answer may take, under heavy lag.
_ANSWER_TICKS = 20
_LONGEST_DRAW_TICKS = 60


@attrs.frozen
class Outcome:
    """True if an action did what was asked. If not, `reason` says why."""

    ok: bool
    reason: str = ""

    def __bool__(self) -> bool:
        return self.ok


@attrs.define
class PendingCommand:
    """A command on its way. The driver numbers it when it is sent."""

    text: str
    id: int = 0


_DONE = Outcome(True)


class Bot(Controls, Waiting):
    """One player. What it does after seeing tick n acts in tick n + 1."""

    def __init__(self, picture: Picture, clock: Clock, seed: int) -> None:
        super().__init__(picture, seed)
        self._clock = clock
        self._unsent: list[PendingCommand] = []
        self._replies: dict[int, Reply] = {}

    async def goto(
        self,
        target: Target,
        within: float = 0.5,
        *,
        prefer_dark: bool = False,
        until: Callable[[], object] | None = None,
    ) -> Outcome:
        """Walk to a point or after an entity, and stop early if `until()` turns true.

        It keeps your sneak, sprint and use keys. If the entity vanishes, it goes to where that was.
        """
        route = Route(self.picture, self._as_target(target), within, prefer_dark)
        start, last, stood_up = self.now, None, False
        try:
            while (controls := route.step()) is not None:
                if until is not None and until():
                    break
                if controls is not last:
                    last = controls
                    if route.must_stand != stood_up and (stood_up or "sneak" in self.held):
                        stood_up = route.must_stand
                        (self.release if stood_up else self.press)("sneak")
                    self._steer(controls)
                await self._clock.next_tick()
                if isinstance(route.goal, Entity) and not route.goal.visible:
                    route.goal = self._as_target(route.goal)
        finally:
            self._set_held(self.held - _STEERING_KEYS)
            if stood_up:
                self.press("sneak")
        if self.now == start:
            await (self._never_spin() if route.failure is None else self._clock.next_tick())
        if controls is not None:
            return Outcome(False, "interrupted")
        if route.failure is not None:
            return Outcome(False, route.failure)
        if isinstance(route.goal, Entity) and not route.goal.visible:
            return Outcome(False, "it is out of sight")
        return _DONE

    async def strike(self, target: Entity, *, jump: bool = False) -> Strike:
        """Aim, wait for a full charge, swing, and say what happened. Your keys stay held.

        With `jump`, swing on the way down from a jump, which is a sure crit.
        """
        if not isinstance(target, Entity):
            raise TypeError(f"strike needs an entity, such as bot.nearest_enemy(), not {target!r}")
        me = self.me
        start, jump_tick, sprinted = self.now, None, jump and "sprint" in self.held
        try:
            while (reason := self._obstacle(target)) is None:
                lead = aim.closing_velocity(self.picture, target)
                self._set_look(*aim.aim_at(me, target, lead))
                if jump and jump_tick is None and me.charge >= _JUMP_AT_CHARGE and me.grounded:
                    jump_tick = self.now
                    self._set_held(self.held - {"sprint"} | {"jump"})
                elif jump_tick is not None and self.now == jump_tick + 1:
                    self.release("jump")
                rising = jump and not (me.falling or me.in_water or me.climbing)
                if jump_tick is not None and self.now - jump_tick > _JUMP_TICKS:
                    rising = False
                if me.charge >= 1.0 and not rising and not self._is_switching_item():
                    if aim.in_reach(me, target, lead):
                        break
                    if not (jump and me.falling):
                        reason = f"it is out of reach, {self.distance_to(target):.1f} blocks away"
                        break
                await self._clock.next_tick()
                target = target if target.visible else self._as_entity(target)
            if reason is not None:
                if self.now == start:
                    await self._clock.next_tick()
                return Strike("refused", reason=reason)
            self.attack()
            return await self._swing_result()
        finally:
            if jump_tick is not None:
                self.release("jump")
                if sprinted:
                    self.press("sprint")

    async def use(self, ticks: int = 1) -> Outcome:
        """Hold `use` for `ticks`: raise the shield, cast a spell, or draw and fire the bow."""
        self.press("use")
        try:
            for _ in range(max(ticks, 1)):
                await self._clock.next_tick()
                if (reason := self._refusal("use")) is not None:
                    return Outcome(False, reason)
        finally:
            self.release("use")
        await self._clock.next_tick()
        return _DONE

    async def shoot(self, target: Target) -> Outcome:
        """Draw the bow fully and fire at an entity or a point, allowing for drop and motion.

        It returns as the arrow leaves; a `Strike` event follows if it hits. The bow stays in hand.
        """
        target, me = self._as_target(target), self.me
        if self.slot_of("bow") is None or not self.status.arrows:
            await self._clock.next_tick()
            return Outcome(False, "you have no arrows" if self.has("bow") else "you have no bow")
        self.select("bow")
        self.press("use")
        fired = False
        try:
            for _ in range(_LONGEST_DRAW_TICKS):
                await self._clock.next_tick()
                target = self._as_target(target)
                if (reason := self._refusal("use") or self._obstacle(target)) is not None:
                    return Outcome(False, reason)
                if me.draw < 1.0:
                    self.look_at(target)
                    continue
                lead = aim.closing_velocity(self.picture, target)
                if (angles := aim.aim_arrow(me, target, lead)) is None:
                    return Outcome(False, "it is out of range")
                self._set_look(*angles)
                fired = True
                break
            else:
                return Outcome(False, "the bow would not draw")
        finally:
            self.release("use")
            if not fired:
                # Letting go would waste the arrow; putting the bow away does not.
                self.select(0 if me.slot else 1)
        await self._clock.next_tick()
        return _DONE

    async def cast(self, spell: str, target: Target) -> Outcome:
        """Take up a spell, wait out its cooldown, and cast it at an entity or a point."""
        if not self.select(spell):
            await self._clock.next_tick()
            return Outcome(False, f"you have no {spell}")
        await self.until(lambda: not self._is_switching_item(), _ANSWER_TICKS)
        await self.until(lambda: not self.me.cooldown)
        self.look_at(target)
        return await self.use()

    async def command(self, text: str) -> Reply:
        """Run a slash command and return its reply. Text without a slash is chat."""
        if not isinstance(text, str):
            raise TypeError(f"command needs text, not {text!r}")
        if len(text) > MAX_COMMAND_CHARS:
            await self._clock.next_tick()
            return Reply(0, False, f"The limit is {MAX_COMMAND_CHARS} characters.")
        command = PendingCommand(text.encode(errors="replace").decode())
        self._unsent.append(command)
        while command.id not in self._replies:
            await self._clock.next_tick()
        return self._replies.pop(command.id)

    def _steer(self, controls: Input) -> None:
        self._set_held((self.held - _STEERING_KEYS).union(controls.hold or ()))
        if controls.yaw is not None:
            self._set_look(controls.yaw, controls.pitch or 0.0)
        if controls.interact:
            self.interact()

    def _obstacle(self, target: Target) -> str | None:
        if not self.me.alive:
            return "you are dead"
        if isinstance(target, Entity):
            if not target.visible:
                return "it is out of sight"
            if target.health <= 0:
                return "it is dead"
        return None

    def _is_switching_item(self) -> bool:
        return self._last_slot not in (None, self.me.slot)

    def _refusal(self, action: str) -> str | None:
        refusals = self.events_of(Refused) if self.picture.events else ()
        return next((event.reason for event in refusals if event.action == action), None)

    async def _swing_result(self) -> Strike:
        for _ in range(_ANSWER_TICKS):
            await self._clock.next_tick()
            for strike in self.events_of(Strike):
                if strike.cause == "melee":
                    return strike
            if (reason := self._refusal("attack")) is not None:
                return Strike("refused", reason=reason)
        return Strike("refused", reason="the server did not answer")

    # The rest is for drivers.

    def begin_turn(self) -> None:
        """Take note of the tick that was just applied to the picture, and call the handlers."""
        picture = self.picture
        self._events = None
        if picture.events or picture.sounds or picture.vanished or picture.appeared:
            for event in picture.events:
                if event["type"] in ("respawn", "round_start"):
                    self._last_slot = None
            self._notice()

    def take_input(self) -> Input | None:
        """The controls that changed since the last call."""
        controls, self._input = self._input, None
        return controls

    def take_commands(self) -> Sequence[PendingCommand]:
        """The commands given since the last call. Set the `id` of each as it is sent."""
        if not self._unsent:
            return ()
        commands, self._unsent = self._unsent, []
        return commands

    def receive_reply(self, message: Mapping[str, Any]) -> None:
        self._replies[message["id"]] = from_wire(Reply, message)
