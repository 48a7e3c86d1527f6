"""Write protocol/terrain/blocks.json from PrismarineJS's minecraft-data (MIT).

    npm pack minecraft-data@3.119.0 && tar xzf minecraft-data-3.119.0.tgz
    python tools/make_block_table.py package

minecraft-data has a collision shape for every state, but light only for the default one.
"""

import itertools
import json
import sys
from pathlib import Path
from typing import Any

MINECRAFT_VERSION = "1.20.1"
TABLE = Path(__file__).parents[1] / "protocol" / "terrain" / "blocks.json"

EMISSION_WHEN_LIT = {
    "furnace": 13,
    "smoker": 13,
    "blast_furnace": 13,
    "redstone_ore": 9,
    "deepslate_redstone_ore": 9,
    "redstone_lamp": 15,
}


def emission(block: dict[str, Any], state: dict[str, str]) -> int:
    name, by_default = block["name"], int(block["emitLight"])
    if state.get("lit") == "false":
        return 0
    if "candle" in name:
        return 3 * int(state.get("candles", 1))
    if name == "sea_pickle":
        return 3 + 3 * int(state["pickles"]) if state["waterlogged"] == "true" else 0
    if name == "respawn_anchor":
        return int(state["charges"]) * 15 // 4
    if name == "light":
        return int(state["level"])
    if name == "glow_lichen":
        return 7
    if state.get("berries") == "true":
        return 14
    return EMISSION_WHEN_LIT.get(name, by_default)


def opacity(block: dict[str, Any], state: dict[str, str], default: dict[str, str]) -> int:
    if state.get("type") == "double":
        return 15
    if state.get("extended") == "true":
        return 0
    dry = 0 if default.get("waterlogged") == "true" else int(block["filterLight"])
    return max(dry, state.get("waterlogged") == "true")


def within_cell(box: list[float]) -> list[float]:
    """Trim the piston arms and roots that poke into a neighbour. Fences keep their height."""
    trimmed = [min(max(edge, 0.0), 1.0) for edge in box]
    if box[4] == 1.5:
        trimmed[4] = 1.5
    return trimmed


class Pool:
    """Distinct values, each stored once and known by its index."""

    def __init__(self) -> None:
        self.indices: dict[str, int] = {}

    def add(self, value: object) -> int:
        return self.indices.setdefault(json.dumps(value, separators=(",", ":")), len(self.indices))

    def as_json(self) -> str:
        return "[\n" + ",\n".join(self.indices) + "\n]"


def main(package: Path) -> None:
    data = package / "minecraft-data" / "data"
    folders = json.loads((data / "dataPaths.json").read_bytes())["pc"][MINECRAFT_VERSION]
    blocks, collision = (
        json.loads((data / folders[name] / f"{name}.json").read_bytes())
        for name in ("blocks", "blockCollisionShapes")
    )
    shapes, kinds, kind_of = Pool(), Pool(), {}
    for block in blocks:
        choices = {item["name"]: item.get("values", ["true", "false"]) for item in block["states"]}
        states = [dict(zip(choices, v, strict=True)) for v in itertools.product(*choices.values())]
        default = states[block["defaultState"] - block["minStateId"]]
        shape_ids = collision["blocks"][block["name"]]
        if isinstance(shape_ids, int):
            shape_ids = [shape_ids] * len(states)
        columns = {
            "shape": [
                shapes.add([within_cell(box) for box in collision["shapes"][str(shape_id)]])
                for shape_id in shape_ids
            ],
            "emission": [emission(block, state) for state in states],
            "opacity": [opacity(block, state, default) for state in states],
        }
        # A column that is the same in every state is written once.
        columns = {key: row if len(set(row)) > 1 else row[:1] for key, row in columns.items()}
        kind_of[block["name"]] = kinds.add({"choices": choices, "default": default, **columns})

    version = json.loads((package / "package.json").read_bytes())["version"]
    credit = (
        f"Minecraft {MINECRAFT_VERSION}, from minecraft-data {version} by the PrismarineJS "
        "contributors (MIT licence). Written by tools/make_block_table.py."
    )
    TABLE.write_text(
        f'{{"source": {json.dumps(credit)},\n"shapes": {shapes.as_json()},\n'
        f'"kinds": {kinds.as_json()},\n"blocks": {json.dumps(kind_of, indent=0)}}}\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
