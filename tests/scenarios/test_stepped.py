"""The game from end to end over real sockets, and the fixture that gives it to other people."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bkstealth.clients.connection import Connection, ConnectionFailed
from bkstealth.protocol.messages import WireError
from bkstealth.scenarios.hosting import Hosting, serving
from bkstealth.scenarios.stepped import stepped_server
from support.wire import write_scenario

ROOT = Path(__file__).parents[2]
AMBUSH = """
[[player]]
name = "alice"
pos = [8.5, 1, 4.5]
weapon = "diamond_sword"

[[player]]
name = "bob"
pos = [8.5, 1, 7.0]
"""


async def test_hide_be_stared_at_make_a_friend_and_land_an_opener(tmp_path):
    async with stepped_server(scenario=write_scenario(tmp_path, AMBUSH)) as server:
        alice, bob = await server.connect("alice"), await server.connect("bob")
        alice.hold("sneak")
        await server.step(204)
        assert alice.hud.tier == 4 and not bob.sees("alice")

        bob.input(yaw=180)
        await server.step(20)
        assert alice.hud.watched and alice.hud.meter < 99.5
        assert (await alice.command("/bkstealth add Bob"))["ok"]
        await server.step(20)
        assert not alice.hud.watched and alice.hud.meter == 99.5

        alice.input(attack=True)
        await server.step()
        assert [event["crit"] for event in alice.events if event["type"] == "strike"] == [2.8]
        assert server.truth("bob")["health"] == pytest.approx(20 - 7 * 2.8, abs=0.001)


async def test_a_mistake_in_a_test_is_raised_where_it_is_made(tmp_path):
    async with stepped_server(scenario=write_scenario(tmp_path, AMBUSH)) as server:
        alice = await server.connect("alice")
        with pytest.raises(WireError, match="sneak"):
            alice.hold("crouch")
        with pytest.raises(KeyError, match="alice"):
            server.truth("alicia")


async def test_a_scenarios_bot_plays_and_keeps_its_name(tmp_path):
    scenario = write_scenario(tmp_path, AMBUSH + 'bot = "brawler"\nyaw = 180')
    async with stepped_server(scenario=scenario, seat="ignored") as server:
        alice = await server.connect("alice")
        await server.command("/time set noon")
        await server.step(40)
        assert alice.me.health < 20
        with pytest.raises(ConnectionFailed, match="scenario's bots"):
            await server.connect("Bob")


async def test_the_seat_called_you_can_be_renamed(tmp_path):
    scenario = write_scenario(tmp_path, AMBUSH.replace("alice", "you"))
    async with stepped_server(scenario=scenario, seat="ann") as server:
        assert (await server.connect("ann")).status.hotbar[0] == "diamond_sword"
        assert set(server.world.players) == {"ann", "bob"}


async def test_stored_lists_meet_the_scenarios(tmp_path):
    options = {"scenario": write_scenario(tmp_path, AMBUSH), "data": tmp_path / "data"}
    async with stepped_server(**options) as server:
        alice, _ = await server.connect("alice"), await server.connect("Carol")
        assert (await alice.command("/bkstealth add carol"))["ok"]
    async with stepped_server(**options) as server:
        assert (await (await server.connect("ALICE")).command("/bkstealth list"))["data"] == [
            "Carol"
        ]
        assert (await (await server.connect("bob")).command("/bkstealth add carol"))["ok"]
    write_scenario(tmp_path, AMBUSH.replace('name = "alice"', 'name = "alice"\nallies = ["bob"]'))
    async with stepped_server(**options) as server:
        alice = await server.connect("alice")
        assert (await alice.command("/bkstealth list"))["data"] == ["Carol", "bob"]


async def test_a_fault_in_a_tick_is_raised_and_clients_are_told(tmp_path):
    async with serving(Hosting(scenario=write_scenario(tmp_path))) as live:
        alice = await Connection(live.url, "alice").open()
        live.host.world.schedule.at(live.host.world.tick + 1, lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await live.clock.stopped
    with pytest.raises(ConnectionFailed, match="internal error"):
        while True:
            await alice.receive()


async def test_reload_reads_the_file_again_and_survives_a_bad_one(tmp_path):
    config = tmp_path / "rules.toml"
    config.write_text("")
    async with stepped_server(scenario=write_scenario(tmp_path), config_file=config) as server:
        config.write_text("tier4.crit_damage = 2.0")
        assert (await server.command("/reload"))["ok"]
        config.write_text("tier4.crit_damag = 3.0")
        reply = await server.command("/reload")
        assert not reply["ok"] and "rules.toml" in reply["text"] and "crit_damage" in reply["text"]
        assert server.world.config.tier4.crit_damage == 2.0
        assert server.world.config.crit.base_chance == 0


def test_the_fixture_runs_the_manuals_example_in_another_project(tmp_path):
    manual = (ROOT / "docs" / "server.md").read_text(encoding="utf-8")
    (tmp_path / "test_theirs.py").write_text(
        re.search(r"```python\n(import pytest.*?)```", manual, re.S)[1]
    )
    (tmp_path / "ambush.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.S)[1])
    plugins = ["-p", "pytest_asyncio.plugin", "-p", "bkstealth.scenarios.pytest_plugin"]
    result = subprocess.run(
        [sys.executable, "-P", "-m", "pytest", "--strict-markers", *plugins, tmp_path],
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        cwd=tmp_path.parent,
    )
    assert "1 passed" in result.stdout, result.stdout


def test_loading_the_plugin_loads_no_engine():
    code = "import sys, bkstealth.scenarios.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert not {"numpy", "numba", "websockets"} & set(loaded)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
async def test_the_node_example_lands_an_opener(tmp_path):
    scenario = write_scenario(tmp_path, AMBUSH.replace("7.0", "9.0"))
    async with serving(Hosting(scenario=scenario, lockstep=True)) as live:
        live.host.pace.rate = 5000
        node = await asyncio.create_subprocess_exec(
            *(
                "node",
                "--experimental-websocket",
                ROOT / "examples/node/bot.mjs",
                live.url,
                "alice",
            ),
            stdout=subprocess.PIPE,
        )
        async with asyncio.timeout(60):
            lines = [await node.stdout.readline() for _ in range(2)]
    assert lines == [b"Joined as alice.\n", b"Hit with a 2.8x crit.\n"]
    await node.communicate()
    assert node.returncode == 0
