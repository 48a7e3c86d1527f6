import subprocess
import sys

from bkstealth.clients.picture import Picture
from bkstealth.protocol.terrain.chunks import chunk_messages
from support.worlds import floor

BOB = {
    "id": 1,
    "type": "player",
    "x": 4.0,
    "y": 1.0,
    "z": 4.0,
    "yaw": 0.0,
    "width": 0.6,
    "height": 1.8,
}


def tick(number, **parts):
    return {"type": "tick", "tick": number, **parts}


def blocks(block, corner, other=None):
    return {"type": "blocks", "block": block, "from": corner, "to": other or corner}


def welcomed(terrain):
    picture = Picture()
    about = {"size": list(terrain.size), "digest": terrain.digest(), "light": None}
    picture.apply({"type": "welcome", "tick": 0, "name": "alice", "map": about, "stealth": {}})
    return picture


def test_deltas_add_up():
    picture = Picture()
    picture.apply(tick(1, reset=True, me={"x": 1.0, "health": 20.0}, appear=[BOB]))
    change = [{"id": 1, "crouching": True}]
    picture.apply(tick(2, me={"x": 1.5}, move=[1, 16, 64, -32, 64], change=change))
    bob = picture.entities[1]
    assert (bob.pos, bob.yaw, bob.crouching) == ((4.25, 2.0, 3.5), 90, True)
    assert (picture.me.x, picture.me.health) == (1.5, 20)
    assert (picture.velocity(bob), picture.velocity()) == ((0.25, -0.5), (0.5, 0))
    picture.apply(tick(3))
    assert picture.velocity(bob) == (0, 0)


def test_an_id_is_free_at_once_and_a_reset_forgets_everyone():
    picture = Picture()
    picture.apply(tick(1, appear=[BOB]))
    bob = picture.entities[1]
    picture.apply(tick(2, vanish=[1], appear=[{**BOB, "type": "cow"}]))
    assert (bob.visible, picture.vanished, picture.entities[1].type) == (False, [bob], "cow")
    picture.apply(tick(3, reset=True))
    assert not picture.entities


def test_what_a_newer_server_adds_is_ignored():
    picture = Picture()
    picture.apply({"type": "weather"})
    extra = {"hunger": 3}
    picture.apply(tick(1, me={**extra, "x": 2.0}, hud={**extra, "tier": 2}, appear=[BOB | extra]))
    assert (picture.me.x, picture.hud.tier, picture.entities[1].x) == (2, 2, 4)


def test_edits_before_and_during_the_download_are_kept_in_order():
    terrain = floor((20, 6, 21))
    picture = welcomed(terrain)
    picture.apply(
        tick(1, events=[blocks("glass", [2, 1, 2]), blocks("dirt", [1, 1, 1], [3, 1, 3])])
    )
    assert picture.terrain is None
    *early, last = chunk_messages(terrain, {})
    for chunk in early:
        picture.apply(chunk)
    picture.apply(tick(2, events=[blocks("glass", [2, 1, 2])]))
    picture.apply(last)
    assert [picture.terrain.block_at(x, 1, 2) for x in range(3)] == ["air", "dirt", "glass"]


def test_a_box_of_fences_joins_what_was_beside_it_at_the_time():
    terrain = floor((20, 6, 23))
    picture = welcomed(terrain)
    for chunk in chunk_messages(terrain, {}):
        picture.apply(chunk)
    fences = blocks("oak_fence", [3, 1, 2], [4, 1, 2])
    picture.apply(tick(1, events=[blocks("stone", [2, 1, 2]), fences, blocks("air", [2, 1, 2])]))
    assert picture.terrain.block(3, 1, 2).properties["west"] == "true"


def test_pictures_share_a_map_until_one_of_them_changes():
    terrain = floor((20, 6, 22))
    first = welcomed(terrain)
    for chunk in chunk_messages(terrain, {}):
        first.apply(chunk)
    second = welcomed(terrain)
    assert second.terrain is first.terrain
    version = second.terrain_version
    second.apply(tick(1, events=[blocks("glass", [2, 1, 2])]))
    assert second.terrain_version != version
    assert (second.terrain.block_at(2, 1, 2), first.terrain.block_at(2, 1, 2)) == ("glass", "air")


def test_a_picture_without_a_map_needs_no_numba():
    code = "import sys, bkstealth.clients.picture; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code], check=False).returncode == 0
