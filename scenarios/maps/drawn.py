"""The `.map` format: a legend, and layers drawn in characters."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager

import attrs
import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_DRAWN_MAP_LINES, MAX_PLAYERS
from bkstealth.protocol.terrain import joining
from bkstealth.protocol.terrain.blocks import SIDES, split_block
from bkstealth.protocol.terrain.grid import Cells
from bkstealth.protocol.terrain.palette import Palette
from bkstealth.protocol.terrain.terrain import Terrain, check_size
from bkstealth.scenarios.maps.loaded import LoadedMap
from bkstealth.server.world.setup import SpawnPoint

_MAX_LAYERS_DRAWN = 4096
_BLANKS = ". "
_LEGEND = re.compile(r"\[\s*legend\s*\]\s*(#.*)?", re.IGNORECASE)
_LAYERS = re.compile(
    r"\[\s*layers?\s*([0-9]{1,6})(?:\s*[-\u2013]\s*([0-9]{1,6}))?\s*\]"
    r"(?:\s*fill\s+([^#]+))?\s*(#.*)?",
    re.IGNORECASE,
)
_ENTRY = re.compile(r"(\S)\s*=\s*([\"']?\w[^#]*)(#.*)?")
_HEADER_LIKE = re.compile(r"\[\s*l[a-z]{3}", re.IGNORECASE)
_COMMENT_LIKE = re.compile(r"#\s+\w\w")
_ON_A_WALL = ("ladder", "wall_torch", "wall_sign", "wall_banner")
_OPPOSITE = {"north": "south", "south": "north", "west": "east", "east": "west"}

Row = tuple[int, str]  # with its line number


@attrs.frozen
class _Spawn:
    yaw: float | None = None
    team: str | None = None


@attrs.frozen
class _Drawing:
    line: int
    ys: range
    fill: int | None
    rows: list[Row] = attrs.field(factory=list)


@attrs.define
class _Sheet:
    """A parsed file. Each use of a block or spawn in it has a code; code 0 is a blank."""

    palette: Palette
    meanings: list[str | _Spawn] = attrs.field(factory=lambda: ["air", "stone_bricks"])
    codes: dict[str, int] = attrs.field(factory=lambda: {".": 0, " ": 0, "#": 1})
    drawings: list[_Drawing] = attrs.field(factory=list)

    def code_for(self, text: str) -> int:
        text = text.strip().strip("\"'")
        if text.lower().split()[:1] == ["spawn"]:
            self.meanings.append(_parse_spawn(text))
        else:
            self.palette.resolve_typed(text)
            self.meanings.append(text)
        return len(self.meanings) - 1


def read_drawn(text: str, palette: Palette) -> LoadedMap:
    sheet = _parse(text, palette)
    codes = _paint(sheet)
    used = {code: sheet.meanings[code] for code in _distinct(codes)}
    blocks = {code: meaning for code, meaning in used.items() if isinstance(meaning, str)}
    cells = palette.translate((blocks.get(code, "air") for code in range(max(used) + 1)), codes)
    _fit_to_neighbours(cells, codes, blocks, palette)
    terrain = Terrain.from_cells(cells, palette)

    places = np.argwhere(np.isin(codes, list(used.keys() - blocks.keys())))
    if len(places) > MAX_PLAYERS:
        raise InputError(f"A map has at most {MAX_PLAYERS:,} spawn points.")
    spawns = []
    # In the legend's order, then outermost first: so mirrored teams get mirrored lists.
    inwardness = -abs(2 * places + 1 - terrain.size)
    order = np.lexsort((inwardness[:, 2], inwardness[:, 0], codes[tuple(places.T)]))
    for x, y, z in places[order].tolist():
        spawn = used[int(codes[x, y, z])]
        assert isinstance(spawn, _Spawn)
        spawns.append(_place_spawn(terrain, spawn, x, y, z))
    return LoadedMap(terrain, tuple(spawns))


@contextmanager
def _on_line(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"line {number}: {error}") from None


def _parse(text: str, palette: Palette) -> _Sheet:
    sheet = _Sheet(palette)
    defined: set[str] = set()
    rows: list[Row] | None = None
    layers_drawn = 0
    for number, untrimmed in enumerate(io.StringIO(text, newline=None), 1):
        if number > MAX_DRAWN_MAP_LINES:
            raise InputError(f"It is longer than the limit of {MAX_DRAWN_MAP_LINES:,} lines.")
        line = untrimmed.strip().replace("\xa0", " ")
        if not line:
            continue
        with _on_line(number):
            if _LEGEND.fullmatch(line):
                rows = None
            elif header := _LAYERS.fullmatch(line):
                first, last = sorted((int(header[1]), int(header[2] or header[1])))
                check_size((1, last + 1, 1))
                layers_drawn += last + 1 - first
                if layers_drawn > _MAX_LAYERS_DRAWN:
                    raise InputError(f"A map draws at most {_MAX_LAYERS_DRAWN:,} layers.")
                fill = sheet.code_for(header[3]) if (header[3] or "").strip() else None
                sheet.drawings.append(_Drawing(number, range(first, last + 1), fill))
                rows = sheet.drawings[-1].rows if fill is None else None
            elif _HEADER_LIKE.match(line):
                raise InputError("A heading is [legend], [layer 1] or [layers 1-3] fill stone.")
            elif rows is not None:
                rows.append((number, line))
            elif entry := _ENTRY.fullmatch(line):
                if entry[1] in defined or entry[1] in _BLANKS:
                    raise InputError(f"{entry[1]!r} already has a meaning.")
                defined.add(entry[1])
                sheet.codes[entry[1]] = sheet.code_for(entry[2])
            elif not line.startswith("#") or (sheet.drawings and line[1:2].strip()):
                raise InputError("Expected a heading such as [layer 1], or `T = torch`.")
    return sheet


def _parse_spawn(text: str) -> _Spawn:
    yaw, team = None, None
    for option in re.sub(r"\s*=\s*", "=", text.replace(",", " ")).split()[1:]:
        key, _, value = option.partition("=")
        if key.lower() == "team" and value:
            team = value
        elif key.lower() == "yaw" and re.fullmatch(r"[-+]?[0-9]{1,3}(\.[0-9]+)?", value):
            yaw = float(value)
        else:
            raise InputError(f"A spawn takes yaw=DEGREES and team=NAME, not {option[:40]!r}.")
    return _Spawn(yaw, team)


def _paint(sheet: _Sheet) -> NDArray[np.uint16]:
    """The code in each cell."""
    if len(sheet.meanings) > np.iinfo(np.uint16).max:
        raise InputError("The legend is too long.")
    for drawing in sheet.drawings:
        drawing.rows[:] = [row for row in drawing.rows if not _is_comment(row[1], sheet)]
    model = next((drawing for drawing in sheet.drawings if drawing.rows), None)
    if model is None:
        raise InputError("Nothing is drawn. Start a layer with [layer 0] and put rows under it.")
    width, length = len(model.rows[0][1]), len(model.rows)
    height = max(drawing.ys.stop for drawing in sheet.drawings)
    codes = np.zeros(check_size((width, height, length)), np.uint16)
    for drawing in sheet.drawings:
        layers = codes[:, drawing.ys.start : drawing.ys.stop]
        if drawing.fill is not None:
            layers[...] = drawing.fill
        elif drawing.rows:
            plan = np.array([_read_row(row, width, sheet) for row in drawing.rows], np.uint16)
            if len(plan) != length:
                raise InputError(
                    f"line {drawing.line}: This layer has {len(plan)} rows, "
                    f"but the one at line {model.line} has {length}."
                )
            np.copyto(layers, plan.T[:, None], where=plan.T[:, None] != 0)
    return codes


def _is_comment(line: str, sheet: _Sheet) -> bool:
    return bool(_COMMENT_LIKE.match(line)) and not sheet.codes.keys() >= set(line)


def _read_row(row: Row, width: int, sheet: _Sheet) -> list[int]:
    number, line = row
    with _on_line(number):
        if len(line) != width:
            hint = "Draw air at either end of a row as `.`."
            if _ENTRY.fullmatch(line):
                hint = "Put [legend] above a legend entry."
            raise InputError(f"This row is {len(line)} wide, but the first is {width}. {hint}")
        try:
            return [sheet.codes[symbol] for symbol in line]
        except KeyError as error:
            symbol = error.args[0]
            column = line.index(symbol) + 1
            raise InputError(f"{symbol!r} in column {column} is not in the legend.") from None


def _distinct(codes: NDArray[np.uint16]) -> list[int]:
    present = np.zeros(1 << 16, np.bool_)
    for plane in codes:
        present[plane] = True
    return [int(code) for code in present.nonzero()[0]]


def _fit_to_neighbours(
    cells: Cells, codes: NDArray[np.uint16], blocks: dict[int, str], palette: Palette
) -> None:
    """Work out the facings, halves and sides that the legend leaves unsaid."""
    loose = np.zeros(max(blocks, default=0) + 1, np.bool_)
    # Doors go first, so that nothing hangs on a wall that a door's top then replaces.
    for code, text in sorted(
        blocks.items(), key=lambda item: not palette.resolve(item[1]).two_high
    ):
        block, said = palette.resolve(text), split_block(text)[1]
        loose[code] = joining.sides_unsaid(text, block)
        in_a_gap = block.like.endswith(("_door", "_fence_gate"))
        if "facing" not in said and (in_a_gap or block.like.endswith(_ON_A_WALL)):
            _turn(cells, codes == code, text, in_a_gap, palette)
        if block.two_high and "half" not in said:
            _add_upper_halves(cells, codes == code, palette)
    if loose.any():
        x, y, z = (slice(0, length) for length in cells.shape)
        joining.join_within(cells, palette, (x, y, z), np.isin(codes, loose.nonzero()[0]))


def _turn(
    cells: Cells, chosen: NDArray[np.bool_], text: str, in_a_gap: bool, palette: Palette
) -> None:
    x, y, z = chosen.nonzero()
    states = palette.states
    firm = states["full_cube"] | (in_a_gap & (states["joins"] | states["openable"]))
    firm_at = {}
    for side, (dx, dz) in SIDES.items():
        next_x, next_z = (x + dx).clip(0, cells.shape[0] - 1), (z + dz).clip(0, cells.shape[2] - 1)
        firm_at[side] = firm[cells[next_x, y, next_z]] & ((next_x != x) | (next_z != z))
    if in_a_gap:
        along_z = firm_at["north"].astype(int) + firm_at["south"]
        facings = {"east": along_z > firm_at["west"].astype(int) + firm_at["east"]}
    else:
        facings = {_OPPOSITE[side]: found for side, found in firm_at.items()}
    for facing, found in facings.items():
        if found.any():
            turned = palette.resolve(text).changed(facing=facing)
            cells[x[found], y[found], z[found]] = palette.index(turned)


def _add_upper_halves(cells: Cells, chosen: NDArray[np.bool_], palette: Palette) -> None:
    """A door drawn in one layer takes the cell above too, whatever was drawn there."""
    for y in np.flatnonzero(chosen.any(axis=(0, 2))).tolist():
        lower = chosen[:, y]
        if lower.any() and y + 1 == cells.shape[1]:
            raise InputError(f"A door or tall plant in layer {y} needs a layer above it.")
        for index in np.unique(cells[:, y][lower]).tolist():
            upper = palette.index(palette.blocks[index].changed(half="upper"))
            cells[:, y + 1][lower & (cells[:, y] == index)] = upper
            chosen[:, y + 1] &= ~lower


def _place_spawn(terrain: Terrain, spawn: _Spawn, x: int, y: int, z: int) -> SpawnPoint:
    floor_y = next((below for below in range(y, -1, -1) if terrain.block(x, below, z).boxes), None)
    if floor_y is None:
        raise InputError(f"The spawn point at x = {x}, y = {y}, z = {z} has no floor under it.")
    pos = (x + 0.5, floor_y + terrain.block(x, floor_y, z).top, z + 0.5)
    to_centre = math.atan2(pos[0] - terrain.size[0] / 2, terrain.size[2] / 2 - pos[2])
    yaw = float(round(math.degrees(to_centre))) if spawn.yaw is None else spawn.yaw
    return SpawnPoint(pos, yaw, spawn.team)
