"""A map seen from above, cut open at one level and shaded by its light."""

import re
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.terrain.blocks import MAX_LIGHT
from bkstealth.protocol.terrain.light import darkening_at
from bkstealth.scenarios.format import DAY_TICKS
from bkstealth.scenarios.maps import builtin_maps, is_map, load_map
from bkstealth.scenarios.maps.loaded import LoadedMap
from bkstealth.server.world.setup import MIDNIGHT_TICK, SpawnPoint

VOID, FLOOR, WALL, FENCE, DOOR, WATER = range(6)

Colours = NDArray[np.float64]

_DARK = np.array([0.05, 0.06, 0.11])
_DAYLIGHT = np.array([0.80, 0.89, 0.98])
_LAMPLIGHT = np.array([1.00, 0.80, 0.42])
KIND_COLOURS = {
    VOID: (0.0, 0.0, 0.0),
    WALL: (0.20, 0.40, 0.40),
    FENCE: (0.40, 0.29, 0.47),
    DOOR: (0.70, 0.33, 0.16),
    WATER: (0.13, 0.33, 0.68),
}
_TEAM_COLOURS = {"red": "#ff5c5c", "blue": "#5cb3ff"}
_OTHER_TEAM_COLOUR = "#7ee787"
_DEEPEST_SHOWN, _HIGHEST_SHOWN = 16.0, 1.25
# A roof often has more room than the floor under it, so the biggest level is not always the one.
_MAIN_LEVEL_SHARE = 0.4


@attrs.frozen(eq=False)
class Plan:
    """Arrays are indexed [z, x], so north is up. Light is measured where the feet would be."""

    level: int
    kinds: NDArray[np.uint8]
    feet: NDArray[np.float64]
    sky: NDArray[np.int64]
    glow: NDArray[np.int64]
    lamps: NDArray[np.bool_]

    @property
    def light(self) -> NDArray[np.int64]:
        return np.maximum(self.sky, self.glow)

    def colours(self) -> Colours:
        colours = shade(self.sky, self.glow)
        for kind, colour in KIND_COLOURS.items():
            colours[self.kinds == kind] = colour
        return colours


def shade(sky: NDArray[Any], glow: NDArray[Any]) -> Colours:
    """Brighter with more light: warm where lamps give it, and cool where the sky does."""
    warmth = np.clip(0.5 + (glow - sky) / 4, 0, 1)[..., None]
    brightness = (np.maximum(sky, glow)[..., None] / MAX_LIGHT) ** 1.3
    colours: Colours = _DARK + (_DAYLIGHT + (_LAMPLIGHT - _DAYLIGHT) * warmth - _DARK) * brightness
    return colours


def team_colour(team: str | None) -> str:
    return _TEAM_COLOURS.get((team or "").lower(), _OTHER_TEAM_COLOUR)


@attrs.frozen
class Subject:
    """A map or a scenario's world. `light` is a level that the scenario fixes everywhere."""

    loaded: LoadedMap
    day_tick: int = MIDNIGHT_TICK
    light: int | None = None


def load_subject(name: str, time: str | None) -> Subject:
    if is_map(name) or name.lower() in builtin_maps() or _is_misnamed_map(Path(name)):
        subject = Subject(load_map(name))
        subject.loaded.note_unknown_blocks()
    else:
        from bkstealth.scenarios.load import load_scenario

        setup = load_scenario(name).setup
        starts = (SpawnPoint(one.pos, one.yaw, one.team) for one in setup.players if one.pos)
        loaded = LoadedMap(setup.terrain, tuple(dict.fromkeys((*starts, *setup.spawns))))
        subject = Subject(loaded, setup.day_tick, setup.light)
    return subject if time is None else attrs.evolve(subject, day_tick=_day_tick(time))


def _is_misnamed_map(path: Path) -> bool:
    """A schematic is known by its content, whatever its name ends in."""
    return path.suffix.lower() not in ("", ".toml")


def _day_tick(time: str) -> int:
    if re.fullmatch("[0-9]{1,9}", time):
        return int(time)
    if time.lower() not in DAY_TICKS:
        raise InputError(f"--time is {', '.join(DAY_TICKS)} or a day tick, not {time!r}.")
    return DAY_TICKS[time.lower()]


def lighting_name(subject: Subject) -> str:
    if subject.light is not None:
        return f"fixed at {subject.light}"
    names = {tick: name for name, tick in DAY_TICKS.items()}
    return names.get(subject.day_tick, f"day tick {subject.day_tick}")


def summary(loaded: LoadedMap) -> dict[str, Any]:
    terrain = loaded.terrain
    counts = np.zeros(len(terrain.blocks), np.int64)
    for plane in terrain.cells:
        counts += np.bincount(plane.ravel(), minlength=len(counts))
    by_name: dict[str, int] = {}
    emitters = 0
    for block, count in zip(terrain.blocks[1:], counts[1:].tolist(), strict=True):
        if count:
            by_name[block.name] = by_name.get(block.name, 0) + count
            emitters += count * (block.emission > 0)
    return {
        "size": list(terrain.size),
        "non_air": sum(by_name.values()),
        "emitters": emitters,
        "standable": len(terrain.standable()),
        "spawns": [attrs.asdict(spawn) for spawn in loaded.spawns],
        "unknown_blocks": loaded.unknown_blocks,
        "blocks": dict(sorted(by_name.items(), key=lambda item: (-item[1], item[0]))),
        "digest": terrain.digest(),
    }


def main_level(loaded: LoadedMap) -> int:
    """Where players start, or else the lowest level with plenty of floor."""
    if loaded.spawns:
        return min(int(loaded.spawns[0].pos[1]), loaded.terrain.size[1] - 1)
    room = np.bincount(loaded.terrain.standable()[:, 1].astype(int), minlength=1)
    return int(np.argmax(room >= room.max() * _MAIN_LEVEL_SHARE))


def draw_plan(subject: Subject, level: int) -> Plan:
    terrain = subject.loaded.terrain
    grid = terrain.grid
    states: Any = grid.states
    size_x, size_y, size_z = terrain.size
    feet = np.full((size_z, size_x), -np.inf)
    places = terrain.standable()
    rise = places[:, 1] - level
    x, y, z = places[(rise >= -_DEEPEST_SHOWN) & (rise <= _HIGHEST_SHOWN)].T
    np.maximum.at(feet, (z.astype(int), x.astype(int)), y)

    def anywhere(marked: NDArray[Any], low: int, high: int) -> NDArray[np.bool_]:
        part = terrain.cells[:, max(low, 0) : high + 1]
        return np.asarray(marked[part].any(axis=1)).T

    # What stands at this level hides a floor below it, but not one on top of it.
    hidden = feet < level
    kinds = np.where(np.isfinite(feet), FLOOR, VOID).astype(np.uint8)
    footing = anywhere(states["top"] > 0, level - 1, level - 1) & (kinds == VOID)
    kinds[footing], feet[footing] = FLOOR, level
    kinds[hidden & anywhere(states["water"], level - 1, level)] = WATER
    kinds[hidden & anywhere(states["top"] > 0.25, level, level + 1)] = WALL
    kinds[hidden & anywhere(states["joins"], level, level)] = FENCE
    doors = np.array([block.like.endswith(("_door", "_gate")) for block in terrain.blocks])
    kinds[anywhere(doors, level, level)] = DOOR

    z, x = np.indices(feet.shape)
    y = np.where(kinds == FLOOR, feet, level).astype(int).clip(0, size_y - 1)
    packed = grid.light[x, y, z].astype(np.int64)
    sky = np.maximum((packed >> 4) - darkening_at(subject.day_tick), 0)
    glow = packed & MAX_LIGHT
    # A lamp on the floor above is left out, unless its light comes down here.
    shows = (glow > 0) | (kinds != FLOOR)
    lamps = anywhere(states["emission"] > 0, level - 1, level + 3) & shows
    if subject.light is not None:
        sky, glow = np.full_like(sky, subject.light), np.zeros_like(glow)
    return Plan(level, kinds, feet, sky, glow, lamps)
