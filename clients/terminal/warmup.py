"""Loads or compiles the client's own kernels, away from the thread that draws."""

import asyncio
import concurrent.futures
import functools
import threading

from bkstealth.clients.route import compile_routing
from bkstealth.clients.terminal.camera import Window
from bkstealth.clients.terminal.ground import Ground
from bkstealth.clients.terminal.tiles import TileSet
from bkstealth.protocol.terrain.terrain import Terrain

NOTICE = "Loading. A first start compiles for a few seconds."


def compile_client() -> None:
    terrain = Terrain((4, 4, 4))
    terrain.fill("stone", (0, 0, 0), (3, 0, 3))
    ground = Ground(terrain, TileSet().of(terrain), Window(0, 0, 4, 4, 1), 0, None)
    ground.in_sight((0.5, 2.5, 0.5), ground.open, 1.0)
    terrain.fill("torch", (1, 1, 1), (1, 1, 1))
    compile_routing()


@functools.cache
def begin() -> concurrent.futures.Future[None]:
    compiled: concurrent.futures.Future[None] = concurrent.futures.Future()
    compiled.set_running_or_notify_cancel()

    def work() -> None:
        try:
            compile_client()
            compiled.set_result(None)
        except Exception as error:
            compiled.set_exception(error)

    # An executor's thread would make quitting wait for the compiler.
    threading.Thread(target=work, daemon=True).start()
    return compiled


async def finished() -> None:
    await asyncio.wrap_future(begin())
