"""Paints the ground: materials shaded by their light, height, and what is out of sight."""

import numpy as np
from numpy.typing import NDArray

from bkstealth.clients.terminal.canvas import BOLD, DIM, SPACE, Canvas
from bkstealth.clients.terminal.colors import BLACK
from bkstealth.clients.terminal.ground import DROP_BLOCKS, Ground, Mask, around

_Colors = NDArray[np.float64]

_SHADOW = np.array((20.0, 22.0, 36.0))
_WALL_SHADOW = np.array((72.0, 74.0, 92.0))
_LAMP = np.array((1.12, 0.86, 0.42))
_SKY = np.array((0.74, 0.8, 0.86))
_MEMORY = np.array((0.36, 0.39, 0.54))
_STEP_BLOCKS = 0.3

# Without backgrounds, the floor's glyph has to tell the light: one for each level, 0 to 15.
_LIGHT_GLYPHS = ["· "] * 4 + ["··"] * 4 + ["::"] * 4 + ["░░"] * 4


def _codes(glyph: str) -> list[int]:
    return [ord(char) for char in glyph]


_LIGHT_CODES = np.array([_codes(glyph) for glyph in _LIGHT_GLYPHS], np.uint32)


class Scenery:
    """One ground's glyphs and colours, ready to be painted for any field of view."""

    def __init__(self, ground: Ground, shaded: bool) -> None:
        self.ground = ground
        floor_light = np.where(ground.open, ground.light, 0)
        light = np.where(ground.wall, around(floor_light).max(axis=0), floor_light)
        lamplit = np.where(ground.wall, around(ground.lamplit).any(axis=0), ground.lamplit)
        self._exposed_wall = ground.wall & around(ground.open).any(axis=0)
        self._fore, self._back = self._colors(light / 15, lamplit)
        self._marked = np.zeros_like(ground.wall)
        self._glyphs = _LIGHT_CODES[np.zeros_like(light) if shaded else light]
        self._mark_heights()
        self._mark(ground.wall, "##" if shaded else "██")
        for blocks in range(2, 5):
            self._mark(ground.ledge & (ground.wall_blocks == blocks), f"+{blocks}")
        self._mark(ground.wall & ~self._exposed_wall, "  ")
        self._mark_features()

    def _colors(self, light: _Colors, lamplit: Mask) -> tuple[_Colors, _Colors]:
        ground = self.ground
        tiles = ground.tiles
        floods = tiles["floods"][ground.feature][..., None]
        material = np.where(
            floods, tiles["color"][ground.feature], tiles["material"][ground.surface]
        )
        lit = material * np.where(lamplit[..., None], _LAMP, _SKY)
        share = (light**1.35)[..., None]
        floor = _SHADOW + material * 0.05 + (lit * 0.9 - _SHADOW) * share
        wall = _WALL_SHADOW + material * 0.12 + (lit * 0.9 + 40 - _WALL_SHADOW) * share
        is_wall = ground.wall[..., None]
        back = np.where(is_wall, wall, floor)
        back[ground.wall & ~self._exposed_wall] *= 0.45
        back[ground.rise < -DROP_BLOCKS] *= 0.4
        return np.where(is_wall, wall * 0.62, floor * 1.1 + 46), back

    def _mark(self, cells: Mask, glyph: str) -> None:
        self._glyphs[cells] = _codes(glyph)
        self._marked |= cells

    def _mark_heights(self) -> None:
        ground = self.ground
        rise = np.where(ground.wall, 0.0, ground.rise)
        sides = around(rise, diagonals=False)
        raised = ground.open & (rise > _STEP_BLOCKS) & (sides.min(axis=0) < rise - _STEP_BLOCKS)
        sunken = ground.open & (rise < -_STEP_BLOCKS) & (sides.max(axis=0) > rise + _STEP_BLOCKS)
        self._mark(raised, "▲ ")
        self._mark(raised & (rise < 1), "≡≡")
        self._mark(sunken, "▼ ")
        self._mark(sunken & (rise < -DROP_BLOCKS), "▼▼")
        self._fore[raised | sunken] += 36

    def _mark_features(self) -> None:
        ground = self.ground
        tiles = ground.tiles[ground.feature]
        shown = tiles["feature"] & (~ground.wall | tiles["glows"])
        brightness = np.where(tiles["glows"], 1.0, 0.72 + ground.light * (0.28 / 15))
        self._glyphs[shown] = tiles["glyph"][shown]
        self._fore[shown] = (tiles["color"] * brightness[..., None])[shown]
        self._marked |= shown

    def paint(self, canvas: Canvas, floor_in_sight: Mask) -> None:
        """Fill `canvas`, which is two columns wide for each block."""
        ground = self.ground
        borders_sight = around(floor_in_sight).any(axis=0)
        hidden = ~(floor_in_sight | ((ground.wall | self._marked) & borders_sight))
        glyphs, fore, back = self._glyphs.copy(), self._fore.copy(), self._back.copy()
        for colors in (fore, back):
            unseen = colors[hidden]
            colors[hidden] = (unseen * 0.3 + unseen.mean(axis=1, keepdims=True) * 0.7) * _MEMORY
        fore[hidden & ~ground.wall] += 20
        flags = np.where(ground.tiles["glows"][ground.feature], BOLD, 0)
        if canvas.shaded:
            glyphs[hidden & ~self._marked] = SPACE
        else:
            glyphs[hidden & ~self._marked & (ground.light < 8)] = SPACE
            glyphs[hidden & self._exposed_wall & ~ground.ledge] = ord("▒")
            fore[~self._marked | ground.wall] = 200
            flags = np.where(hidden, DIM, flags)
        glyphs[~ground.inside], back[~ground.inside] = SPACE, BLACK
        canvas.chars[:] = glyphs.reshape(canvas.chars.shape)
        canvas.flags[:] = flags.repeat(2, axis=1)
        # Coarser colours make longer runs, and so fewer bytes for the terminal.
        canvas.fore[:] = (fore.clip(0, 255).astype(np.uint8) & 0xF8).repeat(2, axis=1)
        canvas.back[:] = (back.clip(0, 255).astype(np.uint8) & 0xFC).repeat(2, axis=1)
