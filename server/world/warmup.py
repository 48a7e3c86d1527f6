"""Getting a process ready to run ticks."""

import gc

from bkstealth.protocol.inputs import Input
from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.server.combat.melee import actors_near
from bkstealth.server.views.views import Views
from bkstealth.server.world.actions import Command, Join
from bkstealth.server.world.report import trace_line
from bkstealth.server.world.setup import Kit, MobSetup, PlayerSetup, Scripted, Setup
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World

# A tick makes thousands of short-lived objects and next to no cycles.
_YOUNG_OBJECTS_PER_COLLECTION = 50_000


def calm_the_collector() -> None:
    """Walking all that the imports and the compiler left behind would take several ticks."""
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS_PER_COLLECTION)


def compile_engine() -> None:
    """Play a few ticks that reach every kernel, so that no live tick waits for the compiler."""
    terrain = Terrain((8, 6, 8))
    terrain.fill("stone", (0, 0, 0), (7, 0, 7))
    archer = PlayerSetup(name="archer", pos=(1.5, 1, 1.5), kit=Kit(weapon="bow"))
    world = World(
        Setup(
            terrain=terrain,
            players=(archer,),
            mobs=(MobSetup(type="zombie", pos=(1.5, 1, 5.5)),),
            script=(
                Scripted(1, "archer", Input(yaw=0.0, attack=True, interact=True, shout=True)),
                Scripted(2, "archer", Input(hold=("use",))),
                Scripted(8, "archer", Input(hold=())),
            ),
        )
    )
    views = Views(world)
    views.open("archer")
    step(world, [Join("joiner"), Command(None, 0, "/setblock 7 1 7 torch", operator=True)])
    for _ in range(12):
        step(world)
    world.tell(world.players["archer"], {}, about=world.players["joiner"])
    views.frames()
    world.herd.load_kernels()
    actors_near(world, world.players["archer"].body, 1.0)
    clear_line(terrain.grid, 1, 1, 1, 2, 2, 2)
    trace_line(world)
