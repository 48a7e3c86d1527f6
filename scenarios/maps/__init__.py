"""Maps: built-in arenas, drawn `.map` files, builds saved from Minecraft, and generated arenas."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.limits import MAX_DRAWN_MAP_BYTES

if TYPE_CHECKING:
    from bkstealth.protocol.terrain.blocks import BlockDefinition
    from bkstealth.scenarios.maps.loaded import LoadedMap

MAP_SUFFIXES = (".map", ".schem", ".schematic", ".litematic", ".nbt")
GENERATED = "generated"

_ARENAS = Path(__file__).parents[1] / "arenas"


def builtin_maps() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_ARENAS.glob("*.map"))}


def is_map(name_or_path: str | Path) -> bool:
    """Whether the spelling alone says that this is a map: a map's suffix, or `generated:SEED`."""
    name = str(name_or_path).lower()
    return name.endswith(MAP_SUFFIXES) or _is_generated(name)


def load_map(
    name_or_path: str | Path,
    base: Path = Path(),
    definitions: "Mapping[str, BlockDefinition]" = MappingProxyType({}),
) -> "LoadedMap":
    """Load a built-in map, `generated:SEED`, or a file whose path is relative to `base`."""
    from bkstealth.protocol.terrain.palette import Palette
    from bkstealth.scenarios.maps import drawn, generator, schematics
    from bkstealth.scenarios.maps.loaded import LoadedMap
    from bkstealth.server.config.files import read_bytes

    name, palette = str(name_or_path), Palette(definitions)
    if _is_generated(name):
        return generator.generate_arena(name.partition(":")[2], palette)
    path = _find(name, base)
    is_drawn = path.suffix.lower() in (".map", ".txt")
    content = read_bytes(path, MAX_DRAWN_MAP_BYTES) if is_drawn else None
    try:
        if content is None:
            return LoadedMap(schematics.read_schematic(path, palette))
        return drawn.read_drawn(content.decode("utf-8-sig"), palette)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _is_generated(name: str) -> bool:
    return name.lower().partition(":")[0].strip() == GENERATED


def _find(name: str, base: Path) -> Path:
    built_in = builtin_maps()
    if name.lower() in built_in:
        return built_in[name.lower()]
    path = base / name.replace("\\", "/")
    if path.suffix or path.name != name:
        return path
    raise InputError(
        f"There is no built-in map {name!r}.{suggestion(name, built_in)} "
        f"There are: {', '.join(built_in)} and {GENERATED}:SEED."
    )
