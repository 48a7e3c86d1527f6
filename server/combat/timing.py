"""How swings, bows and shields charge."""

from bkstealth.protocol.compiled import hot_rule
from bkstealth.protocol.wire import TICKS_PER_SECOND
from bkstealth.server.world.state import BOW, SHIELD, Body, Controls

STRONG_CHARGE = 0.9
_SHIELD_RAISE_TICKS = 5


@hot_rule
def swing_charge(controls: Controls, tick: int) -> float:
    waited_ticks = tick - controls.charge_tick + 0.5
    return min(1.0, waited_ticks * controls.attacks_per_second / TICKS_PER_SECOND)


@hot_rule
def bow_power(body: Body, controls: Controls, tick: int) -> float:
    seconds = (tick - controls.use_tick) / TICKS_PER_SECOND
    return min(1.0, seconds * (seconds + 2) / 3) if body.using == BOW else 0.0


@hot_rule
def is_blocking(body: Body, controls: Controls, tick: int) -> bool:
    return body.using == SHIELD and tick - controls.use_tick >= _SHIELD_RAISE_TICKS
