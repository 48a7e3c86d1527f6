"""Views against a plain statement of the rules, and twin worlds that must not be told apart."""

import math
import random as randomness

import attrs
import pytest

from bkstealth.protocol.terrain.sight import clear_line
from bkstealth.server.world.actions import Command, Join, Leave, Steer
from bkstealth.server.world.entities import Missile, Player
from bkstealth.server.world.setup import MobSetup, PlayerSetup
from support.chaos import KIT, random_input, random_place, random_terrain
from support.worlds import Game


def should_see(world, viewer, entity):
    me, body = viewer.body, entity.body
    if entity is viewer or not body.visible:
        return False
    reach, opacity = 32, 1
    if isinstance(entity, Player) and entity.hider.tier:
        opacity = max(1 - entity.hider.meter / 100, 0.1)
    if "invisibility" in getattr(entity, "effects", ()):
        opacity = 0.1
    listed = isinstance(entity, Player) and viewer.name in world.roster.allies_of(entity.name)
    if opacity < 1 and not listed and world.tick - body.revealed_tick >= 40:
        cell = math.floor(body.x), math.floor(body.y + 1e-9), math.floor(body.z)
        light = world.terrain.light_at(*cell, darkening=11)
        off_axis = (math.degrees(math.atan2(me.x - body.x, body.z - me.z)) - me.yaw + 180) % 360
        reach = min(32, opacity * 32 * (1 + light / 15) * (1 if abs(off_axis - 180) <= 60 else 0.3))
    ray = me.x, me.y + me.eye, me.z, body.x, body.y + body.eye, body.z
    return math.dist(viewer.pos, entity.pos) <= reach and clear_line(world.terrain.grid, *ray)


def random_game(seed, names, mobs=0, side=40):
    random = randomness.Random(seed)
    terrain = random_terrain(random, side)
    players = [
        PlayerSetup(
            name=name, pos=random_place(random, terrain), kit=KIT, meter=random.choice((0, 60, 99))
        )
        for name in names
    ]
    kinds = ("zombie", "skeleton", "cow")
    herd = [MobSetup(type=kinds[n % 3], pos=(side / 2, 5, 2.0 + 3 * n)) for n in range(mobs)]
    return Game(*players, *herd, terrain=terrain, light=None, day_tick=18000, seed=seed)


def without_ids(client):
    ordered = sorted(client.entities.values(), key=lambda seen: (seen.pos, seen.type, seen.name))
    return [attrs.asdict(seen) | {"id": None} for seen in ordered]


@pytest.mark.parametrize("seed", range(6))
def test_snapshot_plus_deltas_is_always_the_true_view(seed):
    random = randomness.Random(seed)
    game = random_game(seed, [f"p{n}" for n in range(8)], mobs=6, side=28)
    world, early, late = game.world, game.watch("p0"), None
    vanishings = 0
    for _ in range(400):
        for name in world.players:
            if random.random() < 0.3:
                game.queued.append(Steer(name, random_input(random)))
        if random.random() < 0.05:
            other = f"p{random.randint(1, 9)}"
            text = f"/bkstealth {random.choice(['add', 'remove'])} p0"
            game.queued += random.choice(
                [[Join(other)], [Leave(other), Join(other)], [Command(other, 0, text)]]
            )
        if random.random() < 0.05:
            late = game.watch("p0")
        game.run()

        expected = {
            e.body.uid: e for e in world.entities.values() if should_see(world, game["p0"], e)
        }
        uids = dict(game.views.visible(early.viewer))
        assert (set(uids), set(uids.values())) == (set(early.entities), set(expected))
        for entity_id, seen in early.entities.items():
            true = expected[uids[entity_id]]
            assert (seen.type, seen.health) == (true.type, true.body.health)
            assert seen.pos == pytest.approx(true.pos, abs=1 / 128)
            assert abs((seen.yaw - true.body.yaw + 180) % 360 - 180) <= 360 / 512
        if late:
            assert without_ids(late) == without_ids(early)
            assert (late.me, late.hud, late.status) == (early.me, early.hud, early.status)
        vanishings += len(early.vanished)
    assert vanishings > 5


def can_sense_ghost(game):
    """Whether alice could see, hear or feel the ghost or anything that it did in this tick."""
    world, alice, ghost = game.world, game["alice"], game["ghost"]
    its_missiles = [
        e for e in world.entities.values() if isinstance(e, Missile) and e.owner is ghost
    ]
    stepped = ghost.controls.step_tick == world.tick
    doors = (door for door in world.sim.doors[: world.sim.door_count] if door.flipped)
    return (
        any(should_see(world, alice, entity) for entity in (ghost, *its_missiles))
        or (stepped and math.dist(alice.pos, ghost.pos) <= (12 if ghost.body.sprinting else 6))
        or any(
            e["type"] == "sound" and math.dist(e["pos"], alice.pos) <= e["radius"]
            for e in world.events
        )
        or any(
            "ghost" in (e.get("attacker"), e.get("victim")) and e["type"] != "damage"
            for e in world.events
        )
        or (
            alice.hider.pressured_updates
            and alice.hider.detector == ghost.slot
            and shows_pressure(alice)
        )
        or (game["bob"].hider.pressured_updates and game["bob"].hider.detector == ghost.slot)
        or any(door_in_sight(world, alice, door) for door in doors)
    )


def shows_pressure(player):
    return player.body.crouching or player.hider.losing


def door_in_sight(world, viewer, door):
    """Generous: any clear line to the edge of one of its cells."""
    eyes = viewer.body.x, viewer.body.y + viewer.body.eye, viewer.body.z
    for y in range(door.y, door.y + door.cells_high):
        centre = door.x + 0.5, y + 0.5, door.z + 0.5
        share = 1 - 0.51 / max(0.51, *(abs(c - e) for c, e in zip(centre, eyes, strict=True)))
        edge = (e + share * (c - e) for c, e in zip(centre, eyes, strict=True))
        if clear_line(world.terrain.grid, *eyes, *edge):
            return True
    return False


def play_twins(seed, ticks):
    """Run two worlds that differ only in the ghost's inputs. Return the ticks compared."""
    twins = [random_game(seed, ["ghost", "alice", "bob"], side=64) for _ in range(2)]
    clients = [game.watch("alice") for game in twins]
    shared, private = randomness.Random(seed), [randomness.Random(f"{seed} {n}") for n in range(2)]
    for tick in range(ticks):
        # Doors are left to the ghost: one that it has moved would stop bob in one world only.
        common = [
            Steer(name, attrs.evolve(random_input(shared), interact=False))
            for name in ("alice", "bob")
        ]
        for game, random in zip(twins, private, strict=True):
            if tick % 3 == 0:
                game.queued += [*common, Steer("ghost", random_input(random))]
            if random.random() < 0.02:
                game.queued.append(
                    Command("ghost", 0, f"/bkstealth {random.choice(['add', 'remove'])} alice")
                )
            game.run()
        if any(map(can_sense_ghost, twins)):
            return tick
        assert clients[0].frames[-1] == clients[1].frames[-1], f"seed {seed}, tick {tick}"
    return ticks


def test_an_unseen_unheard_player_changes_no_byte():
    alike_ticks = [play_twins(seed, 300) for seed in range(80)]
    assert sum(alike_ticks) > 2000, "too few ticks were compared to mean anything"


def test_a_hider_in_plain_view_but_out_of_range_changes_no_byte():
    def frames(ghost_keys, yaw):
        alice = PlayerSetup(name="alice", pos=(8.5, 1, 4.5))
        game = Game(PlayerSetup(name="ghost", pos=(8.5, 1, 10.5), meter=99.5, kit=KIT), alice)
        # Her stare would drain him.
        game.command("ghost", "/tp alice ~ ~ ~-6 45 0")
        client = game.watch("alice")
        game.steer("ghost", hold=("sneak", *ghost_keys), yaw=yaw, attack=True).run(60)
        return client.frames

    assert frames((), 0) == frames(("left", "use"), 180)
