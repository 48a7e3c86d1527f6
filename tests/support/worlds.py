"""Small worlds that tests step by hand."""

import msgpack

from bkstealth.clients.picture import Picture
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.server.config.load import with_overrides
from bkstealth.server.config.root import Config
from bkstealth.server.views.views import Views
from bkstealth.server.world.actions import Command, Steer
from bkstealth.server.world.setup import ArmorPiece, Kit, MobSetup, PlayerSetup, Setup
from bkstealth.server.world.step import step
from bkstealth.server.world.world import World

PIECES = {"head": "helmet", "chest": "chestplate", "legs": "leggings", "feet": "boots"}


def floor(size=(48, 12, 48), fills=()):
    terrain = Terrain(size)
    terrain.fill("stone", (0, 0, 0), (size[0] - 1, 0, size[2] - 1))
    for block, corner, other in fills:
        terrain.fill(block, corner, other)
    return terrain


def armor_set(material, **enchantments):
    return {slot: ArmorPiece(f"{material}_{name}", **enchantments) for slot, name in PIECES.items()}


def player(name, x, z, y=1.0, weapon=None, offhand=None, hotbar=(), armor=None, **fields):
    worn = armor_set(armor) if isinstance(armor, str) else armor or {}
    kit = Kit(weapon=weapon, offhand=offhand, hotbar=hotbar, armor=worn)
    return PlayerSetup(name=name, pos=(x, y, z), **{"kit": kit, **fields})


def dummy(name, x, z, y=1.0, type="zombie", **fields):
    return MobSetup(name=name, type=type, pos=(x, y, z), **{"ai": "dummy", **fields})


class Game:
    """A world in the dark with no random crits, and a client's picture for whoever is watched."""

    def __init__(self, *actors, fills=(), config=None, **fields):
        overrides = {"crit.base_chance": 0, **(config or {})}
        defaults = {"light": 0, "terrain": fields.get("terrain") or floor(fills=fills)}
        setup = Setup(
            players=tuple(actor for actor in actors if isinstance(actor, PlayerSetup)),
            mobs=tuple(actor for actor in actors if isinstance(actor, MobSetup)),
            config=with_overrides(Config(), overrides),
            **{**defaults, **fields},
        )
        self.world = World(setup)
        self.views = Views(self.world)
        self.clients = {}
        self.events = []
        self.queued = []

    def __getitem__(self, name):
        return self.world.find(name)

    def watch(self, name):
        client = Client(self.views.open(name))
        self.clients[client.viewer] = client
        return client

    def steer(self, name, **controls):
        self.queued.append(Steer(name, Input(**controls)))
        return self

    def hold(self, name, *keys):
        return self.steer(name, hold=keys)

    def attack(self, name):
        return self.steer(name, attack=True)

    def command(self, name, text, operator=True):
        self.queued.append(Command(name, 1, text, operator))
        return self.run().world.replies[-1]

    def run(self, ticks=1):
        for _ in range(ticks):
            actions, self.queued = self.queued, []
            step(self.world, actions)
            self.events += self.world.events
            self.deliver()
        return self

    def deliver(self):
        for viewer, frame in self.views.frames() if self.clients else ():
            if viewer in self.clients:
                self.clients[viewer].receive(frame)

    def hits(self):
        return [event for event in self.events if event["type"] == "hit"]


class Client(Picture):
    def __init__(self, viewer):
        super().__init__()
        self.viewer, self.frames, self.messages = viewer, [], []

    def receive(self, frame):
        self.frames.append(frame)
        self.messages.append(msgpack.unpackb(frame))
        self.apply(self.messages[-1])

    def sees(self, name):
        return next((seen for seen in self.entities.values() if seen.name == name), None)

    def told(self, kind):
        events = (event for message in self.messages for event in message.get("events", ()))
        return [event for event in events if event["type"] == kind]

    def heard(self):
        return [sound for message in self.messages for sound in message.get("sounds", ())]
