"""A small recorded session with some of everything in it."""

import random

import attrs

from bkstealth.protocol.inputs import Input
from bkstealth.server.config.load import with_overrides
from bkstealth.server.modes.settings import ModeSettings
from bkstealth.server.recording.recorder import Recorder
from bkstealth.server.world.actions import Command, Join, Leave, Reconfigure, Steer
from bkstealth.server.world.step import intervene, step
from support.worlds import Game, dummy, floor, player

HOLDS = [("sneak",), ("sneak", "forward"), ("forward", "sprint"), ("forward", "jump"), ("use",), ()]


class Session:
    """A recorded game. `pictures` has, by viewer and tick, what each client really knew."""

    def __init__(self, path, *actors, **fields):
        self.game = Game(*actors, **fields)
        self.world = self.game.world
        self.recorder = Recorder(path, self.world, self.game.views)
        self.pictures = {}

    def watch(self, *names):
        for name in names:
            self.game.watch(name)

    def advance(self, actions=(), how=step, then_watch=()):
        how(self.world, actions)
        self.watch(*then_watch)
        frames = self.game.views.frames()
        self.recorder.record(actions, frames)
        for viewer, frame in frames:
            if client := self.game.clients.get(viewer):
                client.receive(frame)
                self.pictures.setdefault(viewer.name, {})[client.tick] = snapshot(client)


def snapshot(picture):
    entities = {e.id: attrs.asdict(e) for e in picture.entities.values()}
    for fields in entities.values():
        fields["yaw"] %= 360
    me = attrs.asdict(picture.me)
    place = [me.pop(key) for key in ("x", "y", "z", "yaw", "pitch")][:3]
    heard = list(picture.sounds)
    state = {"me": me, "hud": picture.hud, "status": picture.status, "sounds": heard}
    return state | {"entities": entities, "place": place, "events": list(picture.events)}


def record_brawl(path, ticks):
    """Random players, with a door, an edit, a join, a drop, a reload and a frozen clock."""
    walls = [("stone", (6, 1, 0), (6, 3, 7)), ("oak_door[facing=east]", (6, 1, 4), (6, 1, 4))]
    gear = {"weapon": "iron_sword", "offhand": "shield", "hotbar": ("bow",)}
    session = Session(
        path,
        player("alice", 4.5, 4.5, yaw=-90, **gear),
        player("bob", 9.5, 4.5, meter=70, **gear),
        dummy("z", 3.5, 9.5),
        terrain=floor((12, 6, 12), walls),
        mode=ModeSettings("free_for_all", kills_to_win=9),
        title="A brawl",
        seed=7,
    )
    session.watch("alice", "bob", None)
    world, dice = session.world, random.Random(1)
    special = {
        2: [Steer("alice", Input(interact=True))],
        30: [Join("carol")],
        60: [Command(None, 1, "/setblock 1 1 1 torch", operator=True), Command("bob", 2, "hello")],
        90: [Reconfigure(with_overrides(world.config, {"meter.fill_dark": 6.0}))],
        260: [Leave("carol")],
    }
    for tick in range(1, ticks + 1):
        actions = special.get(tick, [])
        for name in world.players:
            if tick > 10 and dice.random() < 0.15:
                controls = Input(
                    dice.choice(HOLDS), dice.uniform(-180, 180), slot=dice.randrange(2)
                )
                actions.append(Steer(name, attrs.evolve(controls, attack=dice.random() < 0.5)))
        session.advance(actions, then_watch=["carol"] * (tick == 30))
        if tick in (120, 200):
            session.advance([Command(None, 3, "/tp alice 9.5 1 9.5", operator=True)], intervene)
    session.recorder.close()
    return session
