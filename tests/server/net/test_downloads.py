"""Maps that are edited while clients download them."""

import random

import pytest

from bkstealth.protocol.terrain.chunks import Assembler
from bkstealth.server.net.access import Access
from bkstealth.server.views.welcome import terrain_chunks
from support.wire import join, make_host
from support.worlds import Game, floor, player


@pytest.mark.parametrize("seed", range(5))
def test_edits_during_a_download_add_up_to_the_true_map(seed, monkeypatch):
    monkeypatch.setattr("bkstealth.server.net.downloads.TERRAIN_BYTES_PER_TICK", 1)
    monkeypatch.setattr("bkstealth.protocol.terrain.chunks.CHUNK_CELLS", 32)
    dice = random.Random(seed)
    host = make_host(game=Game(terrain=floor((8, 4, 8))), access=Access(operator_token="op"))
    boss = join(host, "boss", operator_token="op").command("/setblock 1 1 1 stone")
    host.tick()
    terrain = host.world.terrain
    alice = join(host, "alice").say("terrain")
    while host.downloads.active:
        for _ in range(3):
            x, z = dice.randrange(7), dice.randrange(7)
            far = f"{x + dice.randrange(2)} 1 {z + dice.randrange(2)}"
            block = dice.choice(("air", "stone", "oak_fence", "oak_fence", "oak_door"))
            boss.command(f"/fill {x} 1 {z} {far} {block}")
        host.tick()
        host.downloads.send_some()
    *_, copy = map(Assembler().add, alice.got("terrain"))
    for event in (event for tick in alice.got("tick") for event in tick.get("events", ())):
        if event["from"] == event["to"]:
            copy.set_blocks([(event["from"], event["block"])])
        else:
            copy.fill(event["block"], event["from"], event["to"])
    assert copy == host.world.terrain
    assert host.world.terrain is terrain, "copying a big map would stall the server"


def test_a_door_opened_during_a_download_changes_no_byte_of_it():
    def download(opens):
        door = ("oak_door[facing=south]", (8, 1, 6), (8, 1, 6))
        game = Game(player("alice", 8.5, 4.5), fills=[door])
        game.command(None, "/setblock 1 1 1 glass")
        stream = terrain_chunks(game.world)
        first = next(stream)
        game.steer("alice", interact=opens).run()
        assert ("open=true" in game.world.terrain.block_at(8, 1, 6)) == opens
        game.command(None, "/setblock 2 1 1 dirt")
        return [first, *stream]

    chunks = download(opens=True)
    assert chunks == download(opens=False)
    *_, terrain = map(Assembler().add, chunks)
    assert terrain.block_at(1, 1, 1) == "glass"


def test_different_edits_give_different_digests():
    games = Game(), Game()
    for game, block in zip(games, ("stone", "glass"), strict=True):
        game.command(None, f"/setblock 1 1 1 {block}")
    assert games[0].world.edits.digest != games[1].world.edits.digest
