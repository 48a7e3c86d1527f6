"""Which block a player is looking at."""

import math
from collections.abc import Callable, Sequence

from bkstealth.protocol.terrain.blocks import SIDES, Block
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.protocol.terrain.sight import crossing, inverse_of

_GATE_ALONG_X = (0.0, 0.0, 0.375, 1.0, 1.0, 0.625)
_GATE_ALONG_Z = (0.375, 0.0, 0.0, 0.625, 1.0, 1.0)


def first_outline(
    block_in: Callable[[int, int, int], Block],
    origin: Sequence[float],
    direction: Sequence[float],
    reach: float,
) -> Cell | None:
    """Walk the cells along a ray. Unlike collision boxes, outlines stay inside their cells."""
    length = math.sqrt(sum(part * part for part in direction))
    if not length > 0:
        return None
    inverses = [inverse_of(part / length) for part in direction]
    cell = [math.floor(part) for part in origin]

    def span(box: Sequence[float], axis: int) -> tuple[float, float]:
        low, high = cell[axis] + box[axis], cell[axis] + min(box[axis + 3], 1.0)
        return crossing(origin[axis], inverses[axis], low, high)

    while True:
        for box in _outline(block_in(*cell)):
            enters, leaves = zip(*(span(box, axis) for axis in range(3)), strict=True)
            if max(enters) <= min(*leaves, reach) and min(leaves) > 0:
                return cell[0], cell[1], cell[2]
        distance, axis = min((span((0, 0, 0, 1, 1, 1), axis)[1], axis) for axis in range(3))
        if distance > reach:
            return None
        cell[axis] += 1 if inverses[axis] > 0 else -1


def _outline(block: Block) -> tuple[tuple[float, ...], ...]:
    if block.like.endswith("_fence_gate"):
        return (_GATE_ALONG_Z if SIDES[block.properties["facing"]][0] else _GATE_ALONG_X,)
    return block.boxes
