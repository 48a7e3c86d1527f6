"""What loading a map gives."""

import logging

import attrs

from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.protocol.text import printable
from bkstealth.server.world.setup import SpawnPoint

_log = logging.getLogger(__name__)


@attrs.frozen
class LoadedMap:
    terrain: Terrain
    spawns: tuple[SpawnPoint, ...] = ()

    @property
    def unknown_blocks(self) -> list[str]:
        """The names of the blocks that are neither vanilla nor defined, and so are solid."""
        return sorted({block.name for block in self.terrain.blocks if not block.known})

    def note_unknown_blocks(self) -> None:
        if names := printable(", ".join(self.unknown_blocks)):
            _log.warning("note: unknown blocks are solid unless [world.blocks] says so: %s", names)
