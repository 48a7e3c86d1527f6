"""From a scenario's name or path to the setup of a game."""

import logging
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.scenarios import actors
from bkstealth.scenarios.format import DAY_TICKS, ScenarioFile, WorldTable
from bkstealth.scenarios.maps import load_map
from bkstealth.server.config.files import read_toml
from bkstealth.server.config.load import load_config, with_overrides, with_table
from bkstealth.server.config.plain import located, structure
from bkstealth.server.config.root import Config
from bkstealth.server.world.setup import Setup, SpawnPoint

BUILTIN_FOLDER = Path(__file__).parent / "builtin"
_ARENA_FOLDER = Path(__file__).parent / "arenas"
_MAP_SUFFIXES = (".map", ".schem", ".litematic", ".nbt")
_DEFAULT_SIZE = (32, 12, 32)

_log = logging.getLogger(__name__)


@attrs.frozen
class Scenario:
    """A loaded scenario. `path` is its file, or the map's when it is a map on its own."""

    setup: Setup
    expects: tuple[Mapping[str, Any], ...]
    path: Path


def builtin_scenarios() -> list[str]:
    return sorted(path.stem for path in BUILTIN_FOLDER.glob("*.toml"))


def find_scenario(name_or_path: str | Path) -> Path:
    """The file that SCENARIO means: itself, a built-in scenario, or a built-in map."""
    path = Path(name_or_path)
    if path.is_file():
        return path
    built_in = {file.stem: file for file in _ARENA_FOLDER.glob("*.map")}
    built_in |= {name: BUILTIN_FOLDER / f"{name}.toml" for name in builtin_scenarios()}
    name = str(name_or_path).lower()
    if name in built_in:
        return built_in[name]
    hint = suggestion(name, built_in) or f" The built-in ones are {', '.join(sorted(built_in))}."
    raise InputError(f"{name_or_path}: no such file or built-in scenario.{hint}")


def load_scenario(
    name_or_path: str | Path,
    *,
    seed: int | None = None,
    config_file: Path | str | None = None,
    overrides: Mapping[str, object] = MappingProxyType({}),
) -> Scenario:
    """Load a scenario. Its `[config]` lies over `config_file`, and `overrides` over both."""
    path = find_scenario(name_or_path)
    if path.suffix.lower() in _MAP_SUFFIXES:
        file = ScenarioFile(title=path.stem, world=WorldTable(map=path.name))
    else:
        file = structure(read_toml(path), ScenarioFile, str(path))
    config = with_overrides(_config(file, path, config_file), overrides)
    seed = file.seed if seed is None else structure(seed, int, "--seed")
    with located(path):
        setup = _setup(file, path.parent, config, seed)
    return Scenario(setup, file.expect, path)


def _config(file: ScenarioFile, path: Path, config_file: Path | str | None) -> Config:
    return with_table(load_config(config_file), file.config, path, "config")


def _setup(file: ScenarioFile, folder: Path, config: Config, seed: int) -> Setup:
    world = file.world
    terrain, map_spawns = _terrain(world, folder)
    cast = actors.Cast(file)
    spawns = file.spawn or map_spawns
    return Setup(
        terrain=terrain,
        title=file.title,
        seed=seed,
        ticks=file.ticks,
        rules=file.rules,
        day_tick=DAY_TICKS[world.time] if isinstance(world.time, str) else world.time,
        daylight_cycle=world.daylight_cycle,
        light=world.light,
        config=config,
        players=cast.players(folder),
        mobs=cast.mobs(),
        spawns=tuple(SpawnPoint(s.pos, s.yaw, cast.team(s.team)) for s in spawns),
        kit=cast.kit,
        team_kits=cast.team_kits,
        script=cast.script(),
        mode=file.mode.settings() if file.mode else None,
        allies=cast.allies(),
    )


def _terrain(world: WorldTable, folder: Path) -> tuple[Terrain, Any]:
    spawns: Any = ()
    if world.map is not None:
        with located("world.map"):
            loaded = load_map(world.map, folder)
        terrain, spawns = loaded.terrain, loaded.spawns
        if loaded.unknown_blocks:
            _log.warning("Unknown blocks, taken as solid: %s", ", ".join(loaded.unknown_blocks))
    else:
        with located("world.size"):
            terrain = Terrain(world.size or _DEFAULT_SIZE)
        if world.size is None:
            terrain.fill("stone", (0, 0, 0), (_DEFAULT_SIZE[0] - 1, 0, _DEFAULT_SIZE[2] - 1))
    for number, fill in enumerate(world.fill, 1):
        with located(f"world.fill[{number}]"):
            terrain.fill(fill.block, fill.from_, fill.to or fill.from_)
    return terrain, spawns
