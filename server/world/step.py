"""One tick: a pure function of the world and the actions."""

from collections.abc import Iterable

from bkstealth.server.combat import melee, missiles, vitals
from bkstealth.server.commands import crowds
from bkstealth.server.stealth.meter import update_meters
from bkstealth.server.world import daylight, intake
from bkstealth.server.world.actions import Action
from bkstealth.server.world.physics import move_bodies
from bkstealth.server.world.reactions import react
from bkstealth.server.world.world import World


def step(world: World, actions: Iterable[Action] = ()) -> None:
    """Advance the world by one tick. Afterwards, read `world.events` and `world.replies`."""
    sim = world.sim
    _forget_outputs(world)
    sim.tick = world.tick = world.tick + 1
    if world.setup.daylight_cycle:
        daylight.set_time(world, world.day_tick + 1)

    world.schedule.run_due(world.tick)
    if world.unfinished:
        world.unfinished.popleft()()
    if world.tick in world.script:
        intake.apply_script(world, world.script[world.tick])
    intake.apply_actions(world, actions)
    world.herd.decide()
    move_bodies(sim, world.terrain.grid)
    if sim.signal_count:
        react(world)
    if sim.bk and world.tick % world.config.meter.update_ticks == 0:
        update_meters(sim, world.terrain.grid)
        world.herd.lose_pursuers()
    if world.swings or world.blows:
        melee.resolve(world)
    if world.flying_missiles:
        missiles.fly(world)
    _settle(world)
    if sim.sound_count:
        world.herd.hear()
    world.mode.end_tick()
    world.tick_finished = True


def intervene(world: World, actions: Iterable[Action]) -> None:
    """Apply actions between ticks, as when the clock is frozen."""
    _forget_outputs(world)
    intake.apply_actions(world, actions)
    # No tick can be late, and none may come to take the next share.
    crowds.finish(world)
    _settle(world)


def _settle(world: World) -> None:
    while world.sim.signal_count:
        react(world)
    if world.dying:
        vitals.resolve_deaths(world)


def _forget_outputs(world: World) -> None:
    # What happened as the world was made is reported with the first thing done to it.
    if world.begun:
        world.events, world.replies = [], []
    world.begun = True
    if world.tick_finished:
        world.tick_finished = False
        world.sim.sound_count = 0
        world.news_dropped += len(world.news)
        world.news.clear()
