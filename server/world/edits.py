"""Changes to the map: operators' edits, which are public, and doors, which must be seen."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs

from bkstealth.protocol.limits import MAX_MOVED_DOORS, MAX_PLAYERS
from bkstealth.protocol.records import as_array
from bkstealth.protocol.terrain.grid import Cell
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.protocol.wire import BLOCK_REACH_BLOCKS
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Actor, Player
from bkstealth.server.world.sounds import make_cue

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


def blocks_event(block: str, corner: Cell, other: Cell) -> dict[str, Any]:
    return {"type": "blocks", "block": block, "from": list(corner), "to": list(other)}


@attrs.define
class UsedDoor:
    """`public` is its blocks in the map that clients download. `index` is into `sim.doors`."""

    index: int
    public: dict[Cell, str]


class MapEdits:
    def __init__(self, world: World) -> None:
        self._world = world
        # With the setup, which many games may use.
        self._terrain_is_shared = True
        self.fills: list[dict[str, Any]] = []
        self._fills_hash = hashlib.blake2b(digest_size=8)
        self.doors: list[UsedDoor] = []
        self._doors_by_cell: dict[Cell, UsedDoor] = {}

    @property
    def digest(self) -> str:
        """Names the map that clients download. The true map's would give away moved doors."""
        digest = self._world.setup.terrain.digest()
        return f"{digest}-{self._fills_hash.hexdigest()}" if self.fills else digest

    def public_map(self) -> tuple[Terrain, Callable[[], dict[Cell, str]]]:
        """The map that clients download, and a way to get the cells that override it just then.

        An edited map is not copied, which would take many ticks, so a download may catch later
        edits. Its client is told of those too, and repeating them in order gives the true map.
        """
        if not self.fills:
            return self._world.setup.terrain, dict
        return self._world.terrain, self._hidden_doors

    def reserve_memory(self) -> None:
        """Get ready for edits that must fit in a live tick."""
        self._own_terrain().reserve_memory()

    def fill(self, block: str, corner: Cell, other: Cell) -> int:
        """Return how many blocks changed."""
        world = self._world
        edit = self._terrain_to_edit().fill(block, corner, other)
        low, high = edit.box

        def inside(pos: tuple[float, float, float], margin: float) -> bool:
            spans = zip(low, pos, high, strict=True)
            return all(first - margin <= at <= last + margin for first, at, last in spans)

        for door in self.doors:
            if any(inside(cell, 0) for cell in door.public):
                door.public = {cell: world.terrain.block_at(*cell) for cell in door.public}
                world.sim.doors[door.index].flipped = False
        for actor in self._living_over(low, high):
            if inside(actor.pos, 1 + max(actor.body.width, actor.body.height)):
                spawning.lift_clear(world, actor)
        events = [blocks_event(block, low, high)]
        if corner == other:
            # A one-cell event is exact, so a door's top and the fences beside it need their own.
            events = [blocks_event(world.terrain.block_at(*c), c, c) for c in edit.replaced()]
        for event in events:
            self.fills.append(event)
            self._fills_hash.update(repr(event).encode())
            world.emit(event, public=True)
        return edit.count

    def fill_shell(self, block: str, corner: Cell, other: Cell, *, emptied: bool) -> int:
        """Fill a box's outermost cells, and return how many blocks changed."""
        low, high = self._world.terrain.corners(corner, other)
        if any(last - first < 2 for first, last in zip(low, high, strict=True)):
            return self.fill(block, low, high)
        *faces, core = _faces_and_core(low, high)
        with self._own_terrain().lit_once(low, high):
            changed = sum(self.fill(block, *face) for face in faces)
            return changed + (self.fill("air", *core) if emptied else 0)

    def interact(self, player: Player) -> None:
        """Open or shut what the player is looking at."""
        world, body = self._world, player.body
        eyes, look = (body.x, body.y + body.eye, body.z), (body.look_x, body.look_y, body.look_z)
        cell = world.terrain.outline_hit(eyes, look, BLOCK_REACH_BLOCKS)
        if cell is None or not world.terrain.toggled(*cell):
            return world.refuse(player, "interact", "There is no door within reach.")
        if not self._toggle(cell):
            return world.refuse(player, "interact", "It is stuck.")
        block = world.terrain.block_at(*cell)
        thing = next((kind for kind in _DOOR_SOUNDS if kind in block), "door")
        sound_id = f"block.{_DOOR_SOUNDS[thing]}.{'open' if 'open=true' in block else 'close'}"
        x, y, z = (part + 0.5 for part in cell)
        return make_cue(world, "door", sound_id, (x, y, z), player)

    def reset_doors(self) -> None:
        """Put every door back as the map had it."""
        for door in self.doors:
            if self._world.sim.doors[door.index].flipped:
                self._toggle(min(door.public))

    def _hidden_doors(self) -> dict[Cell, str]:
        rows = self._world.sim.doors
        moved = (door for door in self.doors if rows[door.index].flipped)
        return {cell: block for door in moved for cell, block in door.public.items()}

    def _living_over(self, low: Cell, high: Cell) -> list[Actor]:
        """Those who may overlap the columns from `low` to `high`, or the ones beside them."""
        sim, entities = self._world.sim, self._world.entities
        bodies = as_array(sim.bodies)[: MAX_PLAYERS + sim.other_count]
        near, margin = bodies["alive"].copy(), 2 + sim.widest
        for name, axis in (("x", 0), ("z", 2)):
            near &= (bodies[name] > low[axis] - margin) & (bodies[name] < high[axis] + margin)
        found = (entities[slot] for slot in near.nonzero()[0].tolist())
        return [entity for entity in found if isinstance(entity, Actor)]

    def _toggle(self, cell: Cell) -> bool:
        sim, terrain = self._world.sim, self._world.terrain
        changes = dict(terrain.toggled(*cell))
        anchor = min(changes)
        door = self._doors_by_cell.get(anchor)
        if door is None:
            if sim.door_count == MAX_MOVED_DOORS:
                return False
            door = self._doors_by_cell[anchor] = UsedDoor(sim.door_count, {})
            self.doors.append(door)
            sim.door_count += 1
        row = sim.doors[door.index]
        if not row.flipped:
            door.public = {part: terrain.block_at(*part) for part in changes}
        row.x, row.y, row.z = anchor
        row.cells_high, row.flipped = len(changes), not row.flipped
        self._terrain_to_edit().set_blocks(changes.items())
        return True

    def _terrain_to_edit(self) -> Terrain:
        self._world.sim.edited_tick = self._world.tick
        return self._own_terrain()

    def _own_terrain(self) -> Terrain:
        world = self._world
        if self._terrain_is_shared:
            world.terrain, self._terrain_is_shared = world.terrain.copy(), False
        return world.terrain


def _faces_and_core(low: Cell, high: Cell) -> list[tuple[Cell, Cell]]:
    """A box as six faces that do not overlap, and what they enclose.

    The top comes first, so that a block with no room there is refused before anything changes.
    """
    (x0, y0, z0), (x1, y1, z1) = low, high
    return [
        ((x0, y1, z0), (x1, y1, z1)),
        ((x0, y0, z0), (x1, y0, z1)),
        *(((x, y0 + 1, z0), (x, y1 - 1, z1)) for x in (x0, x1)),
        *(((x0 + 1, y0 + 1, z), (x1 - 1, y1 - 1, z)) for z in (z0, z1)),
        ((x0 + 1, y0 + 1, z0 + 1), (x1 - 1, y1 - 1, z1 - 1)),
    ]


_DOOR_SOUNDS = {"trapdoor": "wooden_trapdoor", "gate": "fence_gate", "door": "wooden_door"}
