import sys
import textwrap
import threading
from contextlib import closing

import pytest

from bkstealth.clients.programs import load_bot
from bkstealth.protocol import limits
from bkstealth.scenarios.seats import BotSeats
from bkstealth.server.world.actions import Command, Leave
from bkstealth.server.world.step import intervene, step
from support.bots import inline, run_bots
from support.worlds import Game, player


@pytest.fixture
def bot_file(tmp_path):
    def write(source):
        path = tmp_path / "mine.py"
        path.write_text(textwrap.dedent(source))
        return load_bot(path)

    return write


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(limits, "BOT_TURN_TIMEOUT_SECONDS", 0.3)


def pair():
    return Game(player("zed", 8.5, 4.5), player("alice", 8.5, 20.5))


def test_bots_are_resumed_in_player_order():
    turns = []

    async def play(bot):
        while True:
            turns.append((bot.now, bot.name))
            await bot.tick()

    run_bots(pair(), {"alice": inline(play), "zed": inline(play)}, 2)
    assert turns == [(1, "zed"), (1, "alice"), (2, "zed"), (2, "alice")]


def test_globals_start_afresh_even_in_a_module_beside_the_bot(bot_file, tmp_path, capsys):
    (tmp_path / "beside_mine.py").write_text("calls = []")
    program = bot_file("""
        from dataclasses import dataclass
        import beside_mine

        @dataclass
        class Tally:
            games: "int" = 0

        tally = Tally()

        async def play(bot):
            tally.games += 1
            beside_mine.calls.append(1)
            print(tally.games, len(beside_mine.calls))
    """)
    for _ in range(2):
        assert not run_bots(pair(), {"alice": program, "zed": program}, 2)
    printed = capsys.readouterr()
    assert (printed.out, printed.err) == ("", "1 1\n" * 4)


def test_a_bot_that_raises_shows_only_its_authors_frames(bot_file):
    program = bot_file("""
        def risky(bot):
            return 1 / (3 - bot.now) < 0

        async def play(bot):
            await bot.race(bot.until(lambda: risky(bot)), bot.tick(50))
    """)
    (forfeit,) = run_bots(pair(), {"alice": program}, 10)
    assert (forfeit.name, forfeit.tick) == ("alice", 3)
    files = [line for line in forfeit.traceback.splitlines() if line.startswith("  File")]
    assert [line.rsplit(" ", 1)[1] for line in files] == ["play", "<lambda>", "risky"]
    assert all("mine.py" in line for line in files)
    assert forfeit.traceback.endswith("ZeroDivisionError: division by zero")


def test_a_forfeit_leaves_the_world_and_the_others_play_on(bot_file):
    game = pair()
    quitter = bot_file("import sys\nasync def play(bot): sys.exit('\\x1b[2J')")
    with closing(
        BotSeats(game.world, game.views, {"zed": quitter, "alice": load_bot("idle")})
    ) as seats:
        step(game.world)
        seats.deliver(game.views.frames())
        assert seats.actions() == [Leave("zed")]
        assert seats.names == ["alice"]
    assert "\x1b" not in str(seats.forfeits[0])


@pytest.mark.parametrize(
    "wait",
    [
        "asyncio.sleep(0)",
        "asyncio.sleep(1)",
        "bot.timeout(5, asyncio.sleep(0))",
        "asyncio.Event().wait()",
    ],
)
def test_awaiting_asyncio_points_to_lockstep(bot_file, wait):
    program = bot_file(f"import asyncio\nasync def play(bot):\n    await {wait}")
    (forfeit,) = run_bots(pair(), {"alice": program}, 3)
    assert "--lockstep" in forfeit.traceback
    assert 'mine.py", line 3' in forfeit.traceback


HANGS = {
    "busy loop": "while True: pass",
    "blocking call": "time.sleep(1000)",
    "loop that swallows errors": "while True:\n        try: time.sleep(1)\n        except: pass",
}


@pytest.mark.parametrize("hang", HANGS)
def test_a_bot_that_hangs_forfeits(bot_file, short_limit, hang):
    program = bot_file(
        f"import time\nasync def play(bot):\n    await bot.tick()\n    {HANGS[hang]}"
    )
    tracer = sys.gettrace()
    (forfeit,) = run_bots(pair(), {"alice": program, "zed": load_bot("idle")}, 5)
    assert forfeit.name == "alice"
    assert "without awaiting" in forfeit.traceback
    assert "mine.py" in forfeit.traceback
    assert sys.gettrace() is tracer


def test_a_busy_loop_forfeits_outside_the_main_thread_too(bot_file, short_limit):
    program = bot_file("async def play(bot):\n    await bot.tick()\n    while True: pass")
    forfeits = []
    thread = threading.Thread(
        target=lambda: forfeits.extend(run_bots(pair(), {"alice": program}, 5)), daemon=True
    )
    thread.start()
    thread.join(60)
    assert "without awaiting" in forfeits[0].traceback


def test_what_happens_while_the_clock_is_held_waits_for_the_next_turn():
    turns = []

    async def play(bot):
        while True:
            turns.append([event.text for event in bot.events if hasattr(event, "sender")])
            await bot.tick()

    game = pair()
    with closing(BotSeats(game.world, game.views, {"alice": inline(play)})) as seats:
        for advance, text in [(step, "a"), (intervene, "b"), (intervene, "c"), (step, "d")]:
            advance(game.world, [Command("zed", 1, text)])
            seats.deliver(game.views.frames())
    assert turns == [["a"], ["b", "c", "d"]]
