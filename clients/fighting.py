"""The part of a Bot that strikes, shoots, casts and blocks."""

from bkstealth.clients import aim
from bkstealth.clients.events import Hurt, Refused, Strike
from bkstealth.clients.state import Entity, Target
from bkstealth.clients.walking import DONE, STEERING_KEYS, Outcome, Walking

# A jump is falling from its 7th tick to its 11th, and a sword charges 0.08 a tick.
_JUMP_AT_CHARGE = 0.5
_JUMP_TICKS = 12
_CHARGE_PER_TICK = 0.08
# What a sword deals through iron when it is swung two ticks early.
_HASTY_BLOW_DAMAGE = 2.2
_PARRY_BELOW_HEALTH = 4.8
_PARRY_WITHIN_BLOCKS = 6.0
# Chance decides whether and how long, or two such bots would drop their guards and die together.
_PARRY_CHANCE = 0.8
_PARRY_TICKS = range(16, 48)
# How long the server's answer may take, under heavy lag.
_ANSWER_TICKS = 20
_LONGEST_DRAW_TICKS = 60


class Fighting(Walking):
    """Weapons. Whatever goes wrong in the game comes back as a reason, never as an exception."""

    async def strike(self, target: Entity, *, jump: bool = False) -> Strike:
        """Aim, wait for a full charge, swing, and say what happened. Your keys stay held.

        With `jump`, swing on the way down from a jump, which is a sure crit.
        """
        return await self._strike(_checked(target), _JUMP_AT_CHARGE if jump else None, 1.0)

    async def engage(self, target: Entity) -> Strike:
        """Close in on an entity and strike once: at first reach, or with a jump while recharging.

        From Stealth 2 it never jumps, since the tier's crit is the greater. Near death and with a
        shield, it may first wait to block a blow.
        """
        target = _checked(target)

        def is_close() -> bool:
            seen = self._as_entity(target)
            return seen.visible and self.in_reach(seen)

        if self._should_parry(target):
            await self._parry(target)
        approach = await self.goto(target, within=1.0, until=is_close)
        if not approach and not is_close():
            return Strike("refused", reason=approach.reason)
        recharging = self.me.charge < 1.0
        finishing = self._as_entity(target).health < _HASTY_BLOW_DAMAGE
        # Two bots that traded blows in perfect step would nearly always die together.
        haste = _CHARGE_PER_TICK * self.random.randrange(3)
        self.press("forward")
        try:
            if finishing:
                return await self._strike(self._as_entity(target), None, 1.0 - haste)
            jump = recharging and self.hud.tier < 2
            jump_at = _JUMP_AT_CHARGE + _CHARGE_PER_TICK - haste if jump else None
            return await self._strike(self._as_entity(target), jump_at, 1.0)
        finally:
            self.release("forward")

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
        return DONE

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
        return DONE

    async def cast(self, spell: str, target: Target) -> Outcome:
        """Take up a spell, wait out its cooldown, and cast it at an entity or a point."""
        if not self.select(spell):
            await self._clock.next_tick()
            return Outcome(False, f"you have no {spell}")
        await self.until(lambda: not self._is_switching_item(), _ANSWER_TICKS)
        await self.until(lambda: not self.me.cooldown)
        self.look_at(target)
        return await self.use()

    def _should_parry(self, target: Entity) -> bool:
        me, status = self.me, self.status
        return (
            me.health < _PARRY_BELOW_HEALTH
            and status.offhand == "shield"
            and (status.hotbar[me.slot] or "").endswith(("_sword", "_axe"))
            and self.distance_to(target) < _PARRY_WITHIN_BLOCKS
            and self.random.random() < _PARRY_CHANCE
        )

    async def _parry(self, target: Entity) -> None:
        self.press("use")
        try:
            for _ in range(self.random.choice(_PARRY_TICKS)):
                self.look_at(target)
                await self._clock.next_tick()
                if self.events_of(Hurt):
                    return
        finally:
            self.release("use")

    async def _strike(self, target: Entity, jump_at: float | None, swing_at: float) -> Strike:
        """Jump, if at all, at the charge `jump_at`, and swing at `swing_at`."""
        me, jump = self.me, jump_at is not None
        start, jump_tick, sprinted = self.now, None, jump and "sprint" in self.held
        try:
            while (reason := self._obstacle(target)) is None:
                lead = aim.closing_velocity(
                    self.picture, target, self.held.isdisjoint(STEERING_KEYS)
                )
                self._set_look(*aim.aim_at(me, target, lead))
                if (
                    jump_at is not None
                    and jump_tick is None
                    and me.charge >= jump_at
                    and me.grounded
                ):
                    jump_tick = self.now
                    self._set_held(self.held - {"sprint"} | {"jump"})
                elif jump_tick is not None and self.now == jump_tick + 1:
                    self.release("jump")
                rising = jump and not (me.falling or me.in_water or me.climbing)
                if jump_tick is not None and self.now - jump_tick > _JUMP_TICKS:
                    rising = False
                if me.charge >= swing_at and not rising and not self._is_switching_item():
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


def _checked(target: Entity) -> Entity:
    if not isinstance(target, Entity):
        raise TypeError(f"a strike needs an entity, such as bot.nearest_enemy(), not {target!r}")
    return target
