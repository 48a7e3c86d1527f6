"""Bots over real sockets."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from bkstealth.clients.connection import Connection
from bkstealth.clients.live import BotFailed, run_bot
from bkstealth.clients.programs import load_bot
from bkstealth.protocol import limits
from bkstealth.scenarios.hosting import Hosting, serving
from bkstealth.scenarios.load import load_scenario
from bkstealth.scenarios.stepped import stepped_server
from support.bots import perform
from support.worlds import Game

YARD = """
[world]
size = [24, 8, 24]
light = 0
fill = [{ block = "stone", from = [0, 0, 0], to = [23, 0, 23] }]

[[player]]
name = "alice"
pos = [8.5, 1, 4.5]
weapon = "iron_sword"

[[player]]
name = "guard"
pos = [8.5, 1, 10.5]
yaw = 180
armor = "iron"
"""


@pytest.fixture
def yard(tmp_path):
    (tmp_path / "yard.toml").write_text(YARD)
    return tmp_path / "yard.toml"


@asynccontextmanager
async def fast_lockstep(scenario):
    async with stepped_server(scenario=scenario, frozen=False, lockstep=True) as server:
        assert (await server.command("/tick rate 1000"))["ok"]
        yield server


@asynccontextmanager
async def playing(program, url, name):
    task = asyncio.create_task(run_bot(program, Connection(url, name)))
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_an_ally_no_longer_drains_and_stealth_4_opens_for_2_8(yard):
    story = {}

    async def play(bot):
        guard = await bot.until(lambda: bot.find("guard"))
        bot.hold("sneak")
        await bot.tick(60)
        story["stared at"] = bot.hud.watched, bot.hud.meter
        story["reply"] = await bot.command("/bkstealth add guard")
        await bot.tick(8)
        story["as allies"] = bot.hud.watched, bot.is_faced_by(guard)
        await bot.until(lambda: bot.hud.tier == 4)
        story["meter"] = bot.hud.meter
        story["opener"] = await bot.engage(guard)

    async with (
        fast_lockstep(yard) as server,
        playing(load_bot("sentry"), server.url, "guard"),
        asyncio.timeout(60),
    ):
        await run_bot(play, Connection(server.url, "alice"))
    assert story["stared at"] == (True, 0)
    assert story["reply"].ok
    assert story["as allies"] == (False, True)
    assert story["meter"] == 99.5
    assert (story["opener"].result, story["opener"].crit) == ("hit", pytest.approx(2.8))


async def test_a_sentry_drains_a_person_until_they_list_it(yard):
    async with stepped_server(scenario=yard) as server:
        alice = await server.connect("alice")
        await server.command("/tp guard 8.5 1 20.5")
        alice.hold("sneak")
        await server.step(40)
        async with playing(load_bot("sentry"), server.url, "guard"):
            await server.command("/tp guard 8.5 1 10.5")
            before = alice.hud.meter
            await server.step(20)
            assert alice.hud.watched
            assert alice.hud.meter < before
            assert (await alice.command("/bkstealth add guard"))["ok"]
            await server.step(20)
            assert not alice.hud.watched
            assert alice.hud.meter > before


async def test_lockstep_plays_as_headless_does_and_waits_for_asyncio(yard):
    async def tour(bot, pause=None):
        start, trail = bot.now, []
        for _ in range(4):
            await bot.timeout(25, bot.goto(bot.random_spot(10)))
            if pause:
                await pause()
            await bot.command("/bkstealth list")
            trail.append((bot.now - start, bot.me.pos))
        return trail

    trails = []

    async def play(bot):
        trails.append(await tour(bot, lambda: asyncio.sleep(0.02)))

    async with fast_lockstep(yard) as server, asyncio.timeout(60):
        await run_bot(play, Connection(server.url, "alice"))
    setup = load_scenario(yard).setup
    assert trails == [perform(Game(*setup.players, terrain=setup.terrain), tour)]


async def test_live_bots_can_use_asyncio(yard):
    results = []

    async def play(bot):
        queue = asyncio.Queue()
        asyncio.get_running_loop().call_soon(queue.put_nowait, "order")
        results.append(await bot.timeout(100, queue.get()))
        results.append(await bot.timeout(2, queue.get()))
        walk = asyncio.wait_for(bot.goto((9.5, 1, 4.5)), 60)
        results.append(bool((await asyncio.gather(walk, bot.tick(2)))[0]))

    async with serving(Hosting(scenario=yard)) as server, asyncio.timeout(60):
        await run_bot(play, Connection(server.url, "alice"))
    assert results == ["order", None, True]


@pytest.mark.parametrize(
    ("fault", "message"), [("1 / 0", "ZeroDivisionError"), ("while True: pass", "without awaiting")]
)
async def test_a_live_failure_shows_the_authors_line(yard, tmp_path, monkeypatch, fault, message):
    monkeypatch.setattr(limits, "BOT_TURN_TIMEOUT_SECONDS", 0.3)
    (tmp_path / "mine.py").write_text(f"async def play(bot):\n    await bot.tick()\n    {fault}")
    async with serving(Hosting(scenario=yard)) as server:
        with pytest.raises(BotFailed, match=message) as failure:
            await run_bot(load_bot("mine.py", tmp_path), Connection(server.url, "alice"))
    assert str(failure.value).count("File ") == 1
    assert 'mine.py", line 3' in str(failure.value)
