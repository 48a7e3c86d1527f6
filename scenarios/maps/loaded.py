"""What loading a map gives."""

import attrs

from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.server.world.setup import SpawnPoint


@attrs.frozen
class LoadedMap:
    terrain: Terrain
    spawns: tuple[SpawnPoint, ...] = ()

    @property
    def unknown_blocks(self) -> list[str]:
        """The names of the blocks that are neither vanilla nor defined, and so are solid."""
        return sorted({block.name for block in self.terrain.blocks if not block.known})
