"""From a scenario's name or path to the setup of a game."""

import logging
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.terrain.blocks import BlockDefinition
from bkstealth.protocol.terrain.terrain import Terrain, check_size
from bkstealth.protocol.text import printable
from bkstealth.scenarios import actors
from bkstealth.scenarios.format import DAY_TICKS, ScenarioFile, WorldTable
from bkstealth.scenarios.gear import Gear, undescribed
from bkstealth.scenarios.maps import builtin_maps, is_map, load_map
from bkstealth.scenarios.maps.loaded import LoadedMap
from bkstealth.server.config.files import read_toml
from bkstealth.server.config.load import Layer, build_config, file_layer, is_setting, with_overrides
from bkstealth.server.config.plain import located, structure
from bkstealth.server.config.root import Config
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Mob
from bkstealth.server.world.setup import PlayerSetup, Setup, SpawnPoint
from bkstealth.server.world.world import World

BUILTIN_FOLDER = Path(__file__).parent / "builtin"
_DEFAULT_SIZE = (32, 12, 32)
_MAP_KIT = Gear(weapon="iron_sword", hotbar=("bow",), offhand="shield", arrows=6, armor="iron")
_NO_OVERRIDES: Mapping[str, object] = MappingProxyType({})

_log = logging.getLogger(__name__)


@attrs.frozen
class Scenario:
    """A loaded scenario. For a map on its own, `path` is the map's path or name."""

    setup: Setup
    expects: tuple[Mapping[str, Any], ...]
    path: Path


def builtin_scenarios() -> list[str]:
    return sorted(path.stem for path in BUILTIN_FOLDER.glob("*.toml"))


def load_scenario(
    name_or_path: str | Path,
    *,
    seed: int | None = None,
    config_file: Path | str | None = None,
    overrides: Mapping[str, object] = _NO_OVERRIDES,
) -> Scenario:
    """Load a scenario. Its `[config]` lies over `config_file`, and `overrides` over both."""
    file, path = read_scenario(name_or_path)
    config = _config(file, path, config_file, overrides)
    seed = file.seed if seed is None else structure(seed, int, "--seed")
    with located(path):
        setup = _setup(file, path.parent, config, seed)
        _try_out(setup, file)
    _note_undescribed(setup, path)
    return Scenario(setup, file.expect, path)


def scenario_config(
    name_or_path: str | Path,
    *,
    config_file: Path | str | None = None,
    overrides: Mapping[str, object] = _NO_OVERRIDES,
) -> Config:
    """The config that `load_scenario` would give, read afresh, without building the world."""
    return _config(*read_scenario(name_or_path), config_file, overrides)


def read_scenario(name_or_path: str | Path) -> tuple[ScenarioFile, Path]:
    """SCENARIO is a file if there is one, else a built-in scenario, else a built-in map."""
    name, path = str(name_or_path), Path(name_or_path)
    is_file = path.exists() and not path.is_dir()
    if not is_file and name.lower() in builtin_scenarios():
        path = BUILTIN_FOLDER / f"{name.lower()}.toml"
    elif is_map(name) or (not is_file and name.lower() in builtin_maps()):
        return ScenarioFile(title=path.stem, world=WorldTable(map=path.name), kit=_MAP_KIT), path
    elif not is_file:
        known = sorted({*builtin_scenarios(), *builtin_maps()})
        hint = suggestion(name, known) or f" The built-in ones are {', '.join(known)}."
        raise InputError(f"{name}: no such file or built-in scenario.{hint}")
    if not (table := read_toml(path)):
        raise InputError(f"{path}: the file is empty.")
    for key, value in table.items():
        # A list of `mobs` is a misspelt [[mob]], and gets that suggestion.
        if is_setting(key) and not isinstance(value, list):
            raise InputError(f"{path}: {key}: settings go under [config], or in a --config file.")
    return structure(table, ScenarioFile, str(path)), path


def _try_out(setup: Setup, file: ScenarioFile) -> None:
    """Only the engine can tell a bad item or position. Ask it while the file's name is known."""
    world = World(setup)
    mobs = (actor for actor in world.actors.values() if isinstance(actor, Mob))
    for mob in mobs:
        for number, point in enumerate(mob.setup.route, 1):
            with located(f"mob {mob.name!r}", f"route[{number}]"):
                spawning.teleport(world, mob, point)
    if file.spawn:
        probe = spawning.add_player(world, PlayerSetup(name="@probe"))
        spawning.enter(world, probe)
        for number, spawn in enumerate(file.spawn, 1):
            with located(f"spawn[{number}].pos"):
                spawning.teleport(world, probe, spawn.pos)


def _note_undescribed(setup: Setup, path: Path) -> None:
    """Point out the modded blocks and items that will do less than the author may think."""
    LoadedMap(setup.terrain).note_unknown_blocks()
    kits = [setup.kit, *setup.team_kits.values()]
    kits += [player.kit for player in setup.players] + [mob.kit for mob in setup.mobs if mob.kit]
    for note in dict.fromkeys(note for kit in kits for note in undescribed(kit, setup.config)):
        _log.warning("note: %s", printable(f"{path}: {note}"))


def _config(
    file: ScenarioFile, path: Path, config_file: Path | str | None, overrides: Mapping[str, object]
) -> Config:
    layers = [] if config_file is None else [file_layer(config_file)]
    layers += [Layer({"datapacks": file.datapacks}, path), Layer(file.config, path, "config")]
    return with_overrides(build_config(layers), overrides)


def _setup(file: ScenarioFile, folder: Path, config: Config, seed: int) -> Setup:
    world = file.world
    cast = actors.Cast(file, config)
    players = cast.players(folder)
    terrain, map_spawns = _terrain(world, folder)
    spawns = [SpawnPoint(spawn.pos, spawn.yaw, spawn.team) for spawn in file.spawn] or map_spawns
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
        players=players,
        mobs=cast.mobs(),
        spawns=tuple(attrs.evolve(spawn, team=cast.team(spawn.team)) for spawn in spawns),
        kit=cast.kit,
        team_kits=cast.team_kits,
        script=cast.script(),
        mode=file.mode.settings() if file.mode else None,
        allies=cast.allies(),
    )


def _terrain(world: WorldTable, folder: Path) -> tuple[Terrain, list[SpawnPoint]]:
    definitions = {
        block: BlockDefinition(like=given) if isinstance(given, str) else given
        for block, given in world.blocks.items()
    }
    spawns = []
    if world.map is not None:
        with located("world.map"):
            loaded = load_map(world.map, folder, definitions)
        terrain = loaded.terrain
        spawns = [SpawnPoint(spawn.pos, spawn.yaw, spawn.team) for spawn in loaded.spawns]
    else:
        with located("world.size"):
            size = check_size(world.size or _DEFAULT_SIZE)
        with located("world.blocks"):
            terrain = Terrain(size, definitions)
        if world.size is None:
            terrain.fill("stone", (0, 0, 0), (_DEFAULT_SIZE[0] - 1, 0, _DEFAULT_SIZE[2] - 1))
    for number, fill in enumerate(world.fill, 1):
        with located(f"world.fill[{number}]"):
            terrain.fill(fill.block, fill.from_, fill.to or fill.from_)
    return terrain, spawns
