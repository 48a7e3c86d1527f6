"""Aim help: one press of the attack key, carried out over as many ticks as it needs."""

import math
from typing import NamedTuple

from bkstealth.clients.aim import STILL, aim_arrow, aim_at, closing_velocity, in_reach
from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Target
from bkstealth.clients.terminal import words

STRONG_CHARGE = 0.9

_PATIENCE_TICKS = 30
_REACH_PATIENCE_TICKS = 10
_JUMP_WITHIN_BLOCKS = 4.5
_JUMP_FROM_CHARGE = 0.45  # a sword is strong again by the time the jump starts to fall
_WILD_SWING_BEYOND_BLOCKS = 7.0
_LONGEST_SHOT_PITCH = -40.0


class Move(NamedTuple):
    """What an attack asks for in this tick. `look` is a yaw and a pitch."""

    look: tuple[float, float] | None = None
    swing: bool = False
    use: bool = False
    jump: bool = False


class Attack:
    """Uses the held item on `target`, or straight ahead. `failure` says why it gave up."""

    def __init__(self, picture: Picture, item: str, target: Target | None, jumping: bool) -> None:
        self.target = target
        self.jumping = jumping
        self.done = False
        self.failure: str | None = None
        self._picture = picture
        self._item = item
        self._start_tick = picture.tick
        self._was_drawn = False

    def move(self) -> Move:
        if words.is_bow(self._item):
            return self._shoot()
        return self._cast() if words.is_spell(self._item) else self._swing()

    def _waited(self, ticks: int) -> bool:
        return self._picture.tick - self._start_tick >= ticks

    def _give_up(self, failure: str | None) -> Move:
        self.done, self.failure = True, failure
        return Move()

    def _shoot(self) -> Move:
        me, target = self._picture.me, self.target
        if not self._picture.status.arrows:
            return self._give_up("You have no arrows.")
        if me.draw == 0 and self._waited(_PATIENCE_TICKS):
            return self._give_up(None)
        look = (me.yaw, 0.0)
        if target is not None:
            velocity = self._picture.velocity(target) if isinstance(target, Entity) else STILL
            look = aim_arrow(me, target, velocity) or (aim_at(me, target)[0], _LONGEST_SHOT_PITCH)
        # The picture may still show the last shot's full draw, so see it start afresh first.
        self._was_drawn |= me.draw < 1
        self.done = self._was_drawn and me.draw >= 1
        return Move(look, use=not self.done)

    def _cast(self) -> Move:
        me = self._picture.me
        if me.cooldown > _PATIENCE_TICKS and not self._waited(1):
            return self._give_up(f"That spell is ready in {math.ceil(me.cooldown / 20)} s.")
        self.done = me.cooldown == 0 or self._waited(_PATIENCE_TICKS)
        look = (me.yaw, 0.0) if self.target is None else aim_at(me, self.target)
        return Move(look, use=me.cooldown == 0)

    def _swing(self) -> Move:
        picture, me, target = self._picture, self._picture.me, self.target
        look, near, reaches = (me.yaw, 0.0), True, True
        if isinstance(target, Entity):
            blocks = words.distance(picture, target)
            if not target.alive:
                return self._give_up(None)
            if blocks < _WILD_SWING_BEYOND_BLOCKS:
                lead = closing_velocity(picture, target)
                look, reaches = aim_at(me, target, lead), in_reach(me, target, lead)
                near = blocks < _JUMP_WITHIN_BLOCKS
            if not reaches and me.charge >= 1 and self._waited(_REACH_PATIENCE_TICKS):
                return self._give_up(f"Out of reach: {blocks:.1f} blocks away.")
        elif target is not None:
            look = aim_at(me, target)
        if reaches and me.charge > STRONG_CHARGE and (me.falling or not self.jumping):
            self.done = True
            return Move(look, swing=True)
        if self._waited(_PATIENCE_TICKS):
            return self._give_up(None)
        jump = self.jumping and near and me.grounded and me.charge > _JUMP_FROM_CHARGE
        return Move(jump=jump)
