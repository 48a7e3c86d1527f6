"""What a client is told once: the welcome, and the map if it asks."""

from collections.abc import Iterator
from typing import Any

from bkstealth.protocol.terrain.chunks import chunk_messages
from bkstealth.protocol.wire import VERSION
from bkstealth.server.commands.dispatch import usage_lines
from bkstealth.server.world.world import World


def welcome(world: World, name: str | None, operator: bool) -> dict[str, Any]:
    config, setup = world.config, world.setup
    actor = None if name is None else world.find(name)
    tiers = (config.tier1, config.tier2, config.tier3, config.tier4)
    return {
        "type": "welcome",
        "version": VERSION,
        "tick": world.tick,
        "name": name if actor is None else actor.name,
        "operator": operator,
        "title": setup.title,
        "rules": setup.rules,
        "map": {
            "size": list(world.terrain.size),
            "digest": world.edits.digest,
            "light": setup.light,
        },
        "stealth": {
            "meter_max": config.meter.max,
            "tiers": [[tier.enter, tier.hold] for tier in tiers],
            "look_radius": config.sight.radius,
            "look_degrees": config.sight.cone_degrees,
            "sector_degrees": config.detection.horizontal_fov_degrees,
            "view_radius": config.vision.radius,
        },
        "commands": usage_lines(operator),
    }


def terrain_chunks(world: World) -> Iterator[dict[str, Any]]:
    """The map with operators' edits, but with its doors as they began."""
    return chunk_messages(*world.edits.public_map())
