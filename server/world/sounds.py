"""Making sounds. Mobs hear them at the end of the tick, and views pass them to players."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bkstealth.protocol.limits import MAX_SOUNDS_PER_TICK
from bkstealth.protocol.wire import SOUND_KINDS, SoundKind
from bkstealth.server.world.entities import Actor
from bkstealth.server.world.setup import Position
from bkstealth.server.world.state import NOBODY

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


def make_sound(
    world: World, kind: SoundKind, pos: Position, radius: float, source: Actor | None, lures: bool
) -> None:
    """`source` does not hear it, and mobs do only if it `lures`."""
    sim = world.sim
    if radius <= 0 or sim.sound_count == MAX_SOUNDS_PER_TICK:
        return
    sound = sim.sounds[sim.sound_count]
    sim.sound_count += 1
    sound.x, sound.y, sound.z = pos
    sound.radius, sound.kind, sound.lures = radius, SOUND_KINDS.index(kind), lures
    sound.source = NOBODY if source is None else source.slot
    world.emit({"type": "sound", "kind": kind, "pos": list(pos), "radius": radius})


def make_cue(
    world: World, kind: SoundKind, sound_id: str, pos: Position, source: Actor | None
) -> None:
    """Make one of Minecraft's sounds, as far as the config's cue list lets it carry."""
    make_sound(world, kind, pos, world.herd.cue_radius(sound_id), source, lures=True)
