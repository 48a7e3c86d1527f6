"""How far each of Minecraft's sounds carries."""

import functools

from bkstealth.server.config.cloak import parse_cue


@functools.lru_cache(maxsize=256)
def cue_radius(cues: tuple[str, ...], sound_id: str) -> float:
    """The radius of the last entry that matches, or 0 for a sound that makes no cue."""
    full_id = sound_id if ":" in sound_id else f"minecraft:{sound_id}"
    for pattern, radius in map(parse_cue, reversed(cues)):
        if pattern[1:] in full_id if pattern.startswith("*") else pattern == sound_id:
            return radius
    return 0.0
