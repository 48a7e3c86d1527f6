"""Where a player can be put down."""

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.terrain.grid import AIR, Cells
from bkstealth.protocol.terrain.palette import Palette

_BODY_HEIGHT = 1.8
_BODY_NEAR, _BODY_FAR = 0.2, 0.8
_LAYERS_ABOVE = 2


def standing_places(cells: Cells, palette: Palette, xs: list[int]) -> list[NDArray[np.float64]]:
    """For each x, the feet positions at cell centres that are dry, safe and have headroom."""
    spans = [
        [
            (box[1], box[4])
            for box in block.boxes
            if max(box[0], box[2]) < _BODY_FAR and min(box[3], box[5]) > _BODY_NEAR
        ]
        for block in palette.blocks
    ]
    tops = np.array([max((top for _, top in span), default=0.0) for span in spans])
    bottoms = np.array([min((bottom for bottom, _ in span), default=np.inf) for span in spans])
    states = palette.states
    unfit = states["water"] | states["harmful"] | states["cobweb"]
    bottoms[unfit] = 0.0
    bears = (tops > 0) & (tops <= 1) & ~unfit
    leaves_room = bottoms > 0

    places = []
    _, size_y, size_z = cells.shape
    plane = np.full((1 + size_y + _LAYERS_ABOVE, size_z), AIR, np.uint16)
    for x in xs:
        plane[1 : 1 + size_y] = cells[x]
        y, z = (bears.take(cells[x]) & leaves_room.take(plane[2 : 2 + size_y])).nonzero()
        rise = tops[cells[x, y, z]]
        fits = (y + rise < size_y) & (tops[plane[y, z]] - 1 <= rise)
        for above in range(1, _LAYERS_ABOVE + 1):
            fits &= above + bottoms[plane[y + 1 + above, z]] >= rise + _BODY_HEIGHT
        places.append(np.column_stack([np.full(len(y), x + 0.5), y + rise, z + 0.5])[fits])
    return places
