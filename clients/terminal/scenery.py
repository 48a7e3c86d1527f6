"""Paints the ground: materials shaded by their light, height, and what is out of sight."""

import numpy as np
from numpy.typing import NDArray

from bkstealth.clients.terminal.canvas import BOLD, DIM, SPACE, Canvas, Depth
from bkstealth.clients.terminal.colors import BLACK, GOLD
from bkstealth.clients.terminal.ground import DROP_BLOCKS, WALL_BLOCKS, Ground, Mask, around

_Colors = NDArray[np.float64]

_SHADOW = np.array((24.0, 26.0, 42.0))
_WALL_SHADOW = np.array((72.0, 74.0, 92.0))
_LAMP = np.array((1.12, 0.86, 0.42))
_SKY = np.array((0.74, 0.8, 0.86))
_MEMORY = np.array((0.5, 0.5, 0.62))
_BRIGHTNESS = 0.9 * (np.arange(16) / 15) ** 1.35
_STEP_BLOCKS = 0.3
_SHOWN_UNSEEN_LIGHT = 10

# Without backgrounds, the floor's glyph has to tell the light: one for each level, 0 to 15.
_LIGHT_GLYPHS = ["· "] * 5 + [": "] * 5 + ["::"] * 6


def _codes(glyph: str) -> list[int]:
    return [ord(char) for char in glyph]


_LIGHT_CODES = np.array([_codes(glyph) for glyph in _LIGHT_GLYPHS], np.uint32)


class Scenery:
    """One ground's glyphs and materials, ready to be painted for any field of view."""

    def __init__(self, ground: Ground, shaded: bool) -> None:
        self.ground = ground
        features = ground.tiles[ground.feature]
        floods = features["floods"][..., None]
        self._material = np.where(
            floods, features["color"], ground.tiles["material"][ground.surface]
        )
        self._exposed_wall = ground.wall & around(ground.open).any(axis=0)
        self._solid = ground.wall & (self._exposed_wall | ~ground.ledge)
        self._marked = np.zeros_like(ground.wall)
        self._glyphs = _LIGHT_CODES[np.zeros_like(ground.light) if shaded else ground.light]
        self._mark_heights()
        self._mark(self._solid, "  ")
        self._mark(self._exposed_wall, "##" if shaded else "██")
        for blocks in range(2, 5):
            self._mark(
                ground.ledge & self._exposed_wall & (ground.wall_blocks == blocks), f"+{blocks}"
            )

        self._glows = features["glows"]
        self._featured = features["feature"] & (~ground.wall | self._glows)
        self._glyphs[self._featured] = features["glyph"][self._featured]
        self._marked |= self._featured
        brightness = np.where(self._glows, 1.0, 0.72 + ground.light * (0.28 / 15))
        self._feature_colors = (features["color"] * brightness[..., None])[self._featured]

    def _mark(self, cells: Mask, glyph: str) -> None:
        self._glyphs[cells] = _codes(glyph)
        self._marked |= cells

    def _mark_heights(self) -> None:
        """Mark the rim of whatever is higher or lower than the viewer's own floor.

        From above, every wall and crate has a drop on each side. Those are left for `paint` to
        mark at the viewer's feet, and a wall's top is drawn in their place.
        """
        ground = self.ground
        rise = np.where(ground.open, ground.rise, np.nan)
        sides = around(rise, diagonals=False)
        raised = (rise > _STEP_BLOCKS) & (sides < rise - _STEP_BLOCKS).any(axis=0)
        self._drops = (rise < -_STEP_BLOCKS) & (sides > rise + _STEP_BLOCKS).any(axis=0)
        # The floor as it would be without all that is under three blocks across.
        broad = around(around(ground.rise, itself=True).min(axis=0), itself=True).max(axis=0)
        self._wall_tops = rise - broad >= WALL_BLOCKS
        level = np.where(ground.open & (broad < _STEP_BLOCKS), broad, np.nan)
        sunken = self._drops & (around(level, diagonals=False) > rise + _STEP_BLOCKS).any(axis=0)
        self._mark(self._wall_tops, "==")
        self._mark(raised, "▲ ")
        self._mark(raised & (rise < 1), "≡≡")
        self._mark_drops(self._glyphs, sunken)
        self._marked |= sunken
        self._edges = raised | sunken | self._wall_tops

    def _mark_drops(self, glyphs: NDArray[np.uint32], cells: Mask) -> None:
        glyphs[cells] = _codes("▼ ")
        glyphs[cells & (self.ground.rise < -DROP_BLOCKS)] = _codes("▼▼")

    def _colors(self, floor_in_sight: Mask, hidden: Mask, depth: Depth) -> tuple[_Colors, _Colors]:
        ground, material, solid = self.ground, self._material, self._solid
        # A wall takes the light of the side that you see, not that of the room behind it.
        sides = around(ground.open) & (around(floor_in_sight) | hidden)
        light = np.where(solid, (around(ground.light) * sides).max(axis=0), ground.light)
        lamplit = np.where(solid, (around(ground.lamplit) & sides).any(axis=0), ground.lamplit)
        lit = material * np.where(lamplit[..., None], _LAMP, _SKY)
        share = _BRIGHTNESS[light][..., None]
        floor = _SHADOW + material * 0.05 + (lit - _SHADOW) * share
        wall = _WALL_SHADOW + material * 0.12 + (lit + 40 - _WALL_SHADOW) * share
        back = np.where(solid[..., None], wall, floor)
        fore = np.where(solid[..., None], wall * 0.62, floor * 1.1 + 56)
        back[solid & ~self._exposed_wall] *= 0.55
        back[ground.rise < -DROP_BLOCKS] *= 0.6
        fore[self._edges] += 36
        back[self._wall_tops] = (floor * 0.4 + wall * 0.6)[self._wall_tops]
        if depth == "256":
            # Only that palette's greys are fine enough to show each level of light.
            fore[:], back[:] = fore.mean(axis=2)[..., None], back.mean(axis=2)[..., None]
            fore[lamplit & ~solid & ~hidden & (light > 5)] = GOLD
        fore[self._featured] = self._feature_colors
        for colors in (fore, back):
            unseen = colors[hidden]
            colors[hidden] = (unseen * 0.4 + unseen.mean(axis=1, keepdims=True) * 0.6) * _MEMORY
        fore[hidden & ~solid] += 20
        back[hidden & ~solid] -= 5
        return fore, back

    def paint(self, canvas: Canvas, floor_in_sight: Mask, nearby: Mask) -> None:
        """Fill `canvas`, which is two columns wide for each block. Any drop `nearby` shows."""
        ground = self.ground
        borders_sight = around(floor_in_sight).any(axis=0)
        hidden = ~(floor_in_sight | (self._marked & borders_sight))
        glyphs = self._glyphs.copy()
        fore, back = self._colors(floor_in_sight, hidden, canvas.depth)
        flags = np.where(self._glows, BOLD, 0)
        if canvas.shaded:
            glyphs[hidden & ~self._marked] = SPACE
        else:
            glyphs[hidden & ~self._marked & (ground.light < _SHOWN_UNSEEN_LIGHT)] = SPACE
            glyphs[hidden & self._exposed_wall & ~ground.ledge] = ord("▒")
            fore[~self._featured] = 200
            flags = np.where(hidden, DIM, flags)
        self._mark_drops(glyphs, nearby & self._drops & ~self._featured & ~self._wall_tops)
        glyphs[~ground.inside], back[~ground.inside] = SPACE, BLACK
        canvas.chars[:] = glyphs.reshape(canvas.chars.shape)
        canvas.flags[:] = flags.repeat(2, axis=1)
        # Coarser colours make longer runs, and so fewer bytes for the terminal.
        canvas.fore[:] = (fore.clip(0, 255).astype(np.uint8) & 0xF8).repeat(2, axis=1)
        canvas.back[:] = (back.clip(0, 255).astype(np.uint8) & 0xFC).repeat(2, axis=1)
