"""Fences, walls and panes reaching out to their neighbours."""

import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.terrain.blocks import SIDES, Block, split_block
from bkstealth.protocol.terrain.grid import Cells, Region
from bkstealth.protocol.terrain.palette import Palette, covered_faces

# Where `covered_faces` keeps the face that a neighbour on each side turns towards us.
_FACING_US = {"east": 0, "west": 4, "south": 16, "north": 20}
_NEVER_JOINED = ("_leaves", "barrier", "pumpkin", "jack_o_lantern", "melon", "shulker_box", "door")


def sides_unsaid(text: str, block: Block) -> bool:
    return block.joins and not SIDES.keys() & split_block(text)[1].keys()


def join_within(
    cells: Cells, palette: Palette, region: Region, chosen: NDArray[np.bool_] | None = None
) -> None:
    """Set all four sides of the joining blocks in `region`, or of the `chosen` among them."""
    for side in SIDES:
        _join_side(cells, palette, region, side, chosen)


def join_around(cells: Cells, palette: Palette, region: Region) -> None:
    """Set the sides that the blocks around `region` turn towards it."""
    xs, ys, zs = region
    rims = {
        "east": (slice(max(xs.start - 1, 0), xs.start), ys, zs),
        "west": (slice(xs.stop, xs.stop + 1), ys, zs),
        "south": (xs, ys, slice(max(zs.start - 1, 0), zs.start)),
        "north": (xs, ys, slice(zs.stop, zs.stop + 1)),
    }
    for side, rim in rims.items():
        _join_side(cells, palette, rim, side, None)


def _join_side(
    cells: Cells, palette: Palette, region: Region, side: str, chosen: NDArray[np.bool_] | None
) -> None:
    part = cells[region]
    if chosen is None:
        chosen = palette.states["joins"][part]
    if not chosen.any():
        return
    x, y, z = (index + span.start for index, span in zip(chosen.nonzero(), region, strict=True))
    next_x, next_z = x + SIDES[side][0], z + SIDES[side][1]
    inside = (next_x >= 0) & (next_x < cells.shape[0]) & (next_z >= 0) & (next_z < cells.shape[2])
    neighbours = cells[next_x * inside, y, next_z * inside] * inside
    pairs, which = np.unique(part[chosen].astype(np.int64) << 16 | neighbours, return_inverse=True)
    joined = [
        palette.index(_with_side(palette.blocks[pair >> 16], side, palette.blocks[pair & 0xFFFF]))
        for pair in pairs.tolist()
    ]
    part[chosen] = np.array(joined, np.uint16)[which]


def _with_side(block: Block, side: str, neighbour: Block) -> str:
    off, on = ("none", "low") if block.like.endswith("_wall") else ("false", "true")
    wanted = _reaches(block, side, neighbour)
    if wanted == (block.properties[side] != off):
        return block.text
    return block.changed(**{side: on if wanted else off})


def _reaches(block: Block, side: str, neighbour: Block) -> bool:
    if neighbour.joins:
        return _family(block) == _family(neighbour)
    if neighbour.like.endswith("_fence_gate"):
        in_line = bool(SIDES[neighbour.properties["facing"]][0]) != bool(SIDES[side][0])
        return in_line and block.like.endswith(("_fence", "_wall"))
    whole_face = covered_faces(neighbour.boxes) >> _FACING_US[side] & 15 == 15
    return whole_face and not neighbour.like.endswith(_NEVER_JOINED)


def _family(block: Block) -> str:
    if block.like == "nether_brick_fence":
        return block.like
    return "fence" if block.like.endswith("_fence") else "wall or pane"
