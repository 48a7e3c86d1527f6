"""The commands, as a user runs them."""

import json
import os
import signal
from pathlib import Path

from bkstealth.server.recording.reader import Recording
from support.batches import DICE, run_command, start_command, write_bot
from support.recordings import Session
from support.worlds import player


def test_json_is_alone_on_the_output_and_a_traceback_is_shown_once():
    noisy = write_bot("noisy", "print('hi'); os.write(1, b'ho'); 1 / 0", "import os")
    words = "--scenario", "ring.toml", "--seed", "5", "--games", "3", "--record", "a b.rec"
    status, out, err = run_command("match", noisy, "idle", *words, "--json", "--csv", "out/g.csv")
    assert status == 0
    games = json.loads(out)["games"]
    assert [(game["seed"], game["winner"]) for game in games] == [(s, "idle") for s in (5, 6, 7)]
    assert err.count("ZeroDivisionError") == 1
    assert 'noisy.py", line 3' in err
    assert len(Path("out/g.csv").read_text().splitlines()) == 4
    assert not list(Path("batches").iterdir())
    assert run_command("replay", "a b.rec", "--verify")[:2] == (0, "a b.rec: verified, 2 ticks.\n")


def test_ctrl_c_keeps_finished_games_and_the_same_command_resumes():
    # The fourth game says so, and then waits until the file `go` exists.
    top = "import os, sys, time"
    wait = (
        "with open('count', 'a') as file: file.write('x')\n"
        "while os.path.getsize('count') == 4 and not os.path.exists('go'):\n"
        "    print('waiting', file=sys.stderr, flush=True); time.sleep(0.2)\n"
    )
    # Names built at run time, or the files would count as part of the bot.
    bot = write_bot(
        "slow", wait.replace("'count'", "'c'+'t'").replace("'go'", "'g'+'o'") + DICE, top
    )
    words = "match", bot, "idle", "--scenario", "ring.toml", "--games", "6", "--workers", "1"
    with start_command(*words, start_new_session=True) as process:
        for _ in range(2):
            next(line for line in process.stderr if "waiting" in line)
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (130, "")
    assert "3 of 6 games are kept" in err
    assert "Traceback" not in err
    Path("go").touch()
    status, out, err = run_command(*words, "--json")
    assert (status, len(json.loads(out)["games"])) == (0, 6)
    assert Path("ct").read_text() == "x" * (4 + 3)


def test_verify_exits_1_on_a_difference_and_2_on_a_foreign_file():
    session = Session(Path("r.rec"), player("a", 8.5, 4.5))
    session.advance()
    session.game["a"].body.health = 5.0
    session.advance()
    session.recorder.close()
    status, out, _ = run_command("replay", "r.rec", "--verify")
    assert (status, out.startswith("r.rec: differs at tick 2")) == (1, True)
    refusal = 2, "", "error: ring.toml: this is not a bkstealth recording.\n"
    assert run_command("replay", "ring.toml", "--verify") == refusal


def test_a_match_killed_outright_leaves_a_recording_that_plays():
    # It sleeps through many of the writer's flushes before it speaks.
    body = "await bot.tick(20)\ntime.sleep(1.5)\nprint('now', flush=True)\ntime.sleep(60)"
    bot = write_bot("stall", body, "import time")
    words = "match", bot, "idle", "--scenario", "ring.toml", "--record", "r.rec"
    with start_command(*words, start_new_session=True) as process:
        next(line for line in process.stderr if "now" in line)
        os.killpg(process.pid, signal.SIGKILL)
    assert Recording(Path("r.rec")).last_tick == 21
    status, _, err = run_command("replay", "r.rec", "--verify")
    assert (status, "never closed" in err) == (0, True)


def test_a_report_replaces_an_earlier_one_but_never_a_bot():
    bot = write_bot("mine", DICE)
    source = Path(bot).read_text()
    status, _, err = run_command("tournament", "--csv", bot, "idle", "sentry")
    assert (status, "not a report" in err, Path(bot).read_text()) == (2, True, source)
    words = "match", bot, "idle", "--scenario", "ring.toml", "--csv", "games.txt"
    for games in (1, 2):
        assert run_command(*words, "--games", str(games))[0] == 0
        assert len(Path("games.txt").read_text().splitlines()) == 1 + games
    assert run_command(*words, "--record", "games.txt")[0] == 2
