"""Random arenas and random play, from a seed."""

from bkstealth.protocol.inputs import Input
from bkstealth.server.world.setup import Kit
from support.worlds import armor_set, floor

CLUTTER = ("stone", "stone", "glass", "oak_fence", "stone_slab", "cobweb", "water", "torch")
HOLDS = (
    (),
    ("sneak",),
    ("sneak",),
    ("sneak", "forward"),
    ("sneak", "use"),
    ("forward",),
    ("forward", "sprint", "jump"),
    ("left", "jump"),
    ("back", "use"),
)
HOTBAR = ("bow", "iron_axe", "spell_bolt", "spell_sleep", "spell_poison", "spell_invisibility")
KIT = Kit("iron_sword", HOTBAR, "shield", armor=armor_set("leather"))


def random_terrain(random, side=40):
    terrain = floor((side, 8, side))
    for _ in range(side):
        x, z = random.randrange(side), random.randrange(side)
        far = (min(x + random.randrange(7), side - 1), z) if x % 2 else (x, min(z + 5, side - 1))
        terrain.fill(random.choice(CLUTTER), (x, 1, z), (far[0], random.randint(1, 3), far[1]))
    for _ in range(side // 2):
        cell = random.randrange(side), 1, random.randrange(side)
        terrain.fill("oak_door", cell, cell)
    return terrain


def random_place(random, terrain):
    return tuple(map(float, random.choice(terrain.standable())))


def random_input(random):
    def sometimes(chance, value):
        return value if random.random() < chance else None

    return Input(
        hold=sometimes(0.3, random.choice(HOLDS)),
        yaw=sometimes(0.4, random.uniform(-180, 180)),
        pitch=sometimes(0.2, random.uniform(-30, 30)),
        slot=sometimes(0.1, random.randrange(len(HOTBAR) + 2)),
        attack=random.random() < 0.3,
        interact=random.random() < 0.3,
        shout=random.random() < 0.01,
    )
