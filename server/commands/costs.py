"""What a command may cost, judged before it runs, so that a live server can spread them out.

The unit is one plain command. No clock is read, so a lockstep game runs the same every time.
"""

import re

from bkstealth.server.world.actions import Command
from bkstealth.server.world.world import World

_RELIGHTING_COST = 8
_MAP_CELLS_PER_COST = 10_000
_SELECTED_PER_COST = 10
_LISTED_PER_COST = 250
_MANY = re.compile(r"\s@[ae]\b", re.IGNORECASE)


def cost_of(world: World, command: Command) -> int:
    name = command.text.strip().partition(" ")[0].lower()
    if name == "/list":
        return 1 + len(world.players) // _LISTED_PER_COST
    if not command.operator:
        return 1
    if name == "/setblock":
        return _RELIGHTING_COST
    if name == "/fill":
        # A thin roof can shade much of the map, so the box's own volume says little.
        return _RELIGHTING_COST + world.terrain.cells.size // _MAP_CELLS_PER_COST
    return 1 + bool(_MANY.search(command.text)) * len(world.actors) // _SELECTED_PER_COST
