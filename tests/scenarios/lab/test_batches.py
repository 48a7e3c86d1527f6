import functools
import shlex
from pathlib import Path

import pytest

from bkstealth.scenarios.lab import journal as journal_module
from bkstealth.scenarios.lab import workers
from bkstealth.scenarios.lab.batch import run_batch
from bkstealth.scenarios.lab.journal import Journal, fingerprint
from bkstealth.scenarios.lab.plans import Request, plan_match, plan_sweep, plan_tournament
from bkstealth.scenarios.lab.summary import summarise
from bkstealth.server.recording.reader import Recording
from bkstealth.server.recording.verify import first_difference
from support.batches import DICE, RING, SWING, outcomes, play, write_bot


def ring(*bots, seed=0, games=1, **fields):
    return Request(bots, "ring.toml", seed, games, **fields)


def test_a_scenario_without_a_mode_is_scored_and_sides_swap():
    bot = write_bot("swing", SWING)
    games = play(plan_match(ring(bot, bot, games=4)))
    assert [(game.winner, game.ticks) for game in games] == [("swing", 2), ("swing_2", 2)] * 2


def test_results_do_not_depend_on_workers_or_on_the_games_before():
    request = Request(("assassin", "brawler"), seed=10, games=4)
    alone = play(plan_match(request))
    assert len({game.hash for game in alone}) == 4
    assert play(plan_match(request), workers=3) == alone
    last = play(plan_match(Request(request.bots, seed=13)))
    assert outcomes(last) == outcomes(alone[-1:])


def test_recording_changes_nothing_and_each_game_verifies():
    request = Request(("archer", "brawler"), games=2)
    recorded = play(plan_match(request, Path("out/game.rec")))
    assert outcomes(recorded) == outcomes(play(plan_match(request)))
    for game, name in zip(recorded, ("game.rec", "game-1.rec"), strict=True):
        recording = Recording(Path("out", name))
        assert (recording.last_tick, recording.final_hash) == (game.ticks, game.hash)
        assert first_difference(recording) is None


def test_a_sweep_measures_what_the_mods_numbers_predict():
    # An iron sword does 6, so 12 health needs a multiplier of 2: 1.3 plus a bonus of 0.7.
    request = ring(write_bot("swing", SWING), "idle", games=12)
    job = plan_sweep(request, ["tier4.crit_damage=0.6:0.8:0.2"])
    weak, strong = summarise(job, play(job)).results
    assert [(one.wins, one.draws) for one in weak.standings] == [(0, 12), (0, 12)]
    assert [(one.wins, one.draws) for one in strong.standings] == [(6, 6), (0, 6)]
    assert strong.standings[0].change.value == 0.5
    assert strong.standings[0].change.low > 0
    assert weak.games[0].damage["swing"] == pytest.approx(6 * 1.9)


def test_a_tournament_rates_the_better_bot_higher_and_its_games_rerun_as_matches():
    dice = write_bot("dice", DICE)
    job = plan_tournament(ring("idle", dice, write_bot("swing", SWING), dice, games=12))
    games = play(job)
    standings = summarise(job, games).standings
    assert (standings[0].name, standings[-1].name) == ("swing", "idle")
    assert {one.games for one in standings} == {36}
    game = games[-1]
    assert job.fixtures[game.fixture].label == "swing vs dice_2"
    _, _, first, second, *_, seed = shlex.split(job.rerun(game.ticket))
    assert outcomes(play(plan_match(ring(first, second, seed=int(seed))))) == outcomes([game])


@pytest.mark.parametrize(
    ("body", "top", "cause"),
    [
        ("1 / 0", "", "ZeroDivisionError"),
        ("Pdb().set_trace()\npass", "from pdb import Pdb", "serve --lockstep"),
        ("raise SystemExit", "", "SystemExit"),
        ("raise KeyboardInterrupt", "", "KeyboardInterrupt"),
        ("await bot.tick(5)\nos._exit(3)", "import os", "exit status 3"),
        ("pass", "import os; os._exit(0)", "exit status 0"),
        ("os.kill(os.getpid(), 9)", "import os", "Killed"),
        (
            "try:\n    await bot.tick()\n    os._exit(1)\nfinally:\n    os._exit(1)",
            "import os",
            "exit",
        ),
        ("await bot.tick()\nsum(range(10**15))", "", "hung"),
    ],
)
def test_whatever_a_bot_does_it_only_forfeits(body, top, cause, monkeypatch):
    monkeypatch.setattr(workers, "STUCK_BOT_SECONDS", 1.0 if cause == "hung" else 60.0)
    job = plan_tournament(ring(write_bot("bad", body, top), "idle", "sentry"))
    first, second, third = play(job, workers=2)
    assert [(game.winner, game.reason) for game in (first, second)] == [
        ("idle", "forfeit"),
        ("sentry", "forfeit"),
    ]
    assert cause in first.forfeits["bad"]
    assert not third.forfeits


def test_two_bots_that_end_the_process_together_draw():
    bot = write_bot("bad", "os._exit(1)", "import os")
    [game] = play(plan_match(ring(bot, bot)))
    assert (game.winner, sorted(game.forfeits)) == (None, ["bad", "bad_2"])


def test_ending_the_process_after_the_game_is_over_does_not_undo_a_win():
    bot = write_bot(
        "sore", f"try:\n    {SWING.replace(chr(10), '; ')}\nfinally:\n    os._exit(1)", "import os"
    )
    [game] = play(plan_match(ring(bot, "idle")))
    assert game.winner == "sore"


def test_an_engine_failure_costs_one_game_and_is_left_out_of_the_figures(monkeypatch):
    real = workers.play
    monkeypatch.setattr(
        workers, "play", lambda job, t, *rest: real(job, t, *rest) if t.seed else 1 / 0
    )
    job = plan_match(ring("idle", "idle", games=3))
    games = play(job)
    assert "ZeroDivisionError" in games[0].failure
    assert [one.games for one in summarise(job, games).standings] == [2, 2]


def stop_after(count, seen, game):
    seen.append(game.seed)
    if len(seen) == count:
        raise KeyboardInterrupt


def test_an_interrupted_batch_resumes_where_it_stopped():
    job = plan_match(ring(write_bot("dice", DICE), "idle", games=6))
    whole, seen = summarise(job, play(job)), []
    with pytest.raises(KeyboardInterrupt):
        play(job, on_game=functools.partial(stop_after, 2, seen))
    with Journal(job).path.open("a") as file:
        file.write('\n{"fixture": 0, "se')
    resumed = run_batch(job, Journal(job), workers=1, on_game=lambda game: seen.append(game.seed))
    assert seen == list(range(6))
    assert outcomes(resumed) == outcomes(whole.games)
    assert summarise(job, resumed).standings == whole.standings


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("mine.py", "import helper\nasync def play(bot): pass"),
        ("helper.py", "from kit import deep\n"),
        ("kit/deep.py", "N = 2"),
        ("weights.json", "[2]"),
        ("house.py", "async def play(bot): return 2"),
        ("config.toml", "crit.base_chance = 0.5"),
        ("floor.map", "[layer 0] fill stone\n[layer 1]\n#...\n....\n[layer 5] fill air"),
        ("s.toml", '[world]\nmap = "floor.map"\ntime = "midnight"'),
    ],
)
def test_no_result_is_reused_after_anything_that_it_depends_on_changed(file, text):
    Path("kit").mkdir()
    for name, content in {
        "mine.py": "import helper\nasync def play(bot): await bot.tick()",
        "helper.py": "from kit import deep\nFILE = 'weights.json'",
        "kit/deep.py": "N = 1",
        "weights.json": "[1]",
        "house.py": "async def play(bot): return 1",
        "config.toml": "",
        "floor.map": "[layer 0] fill stone\n[layer 1]\n....\n....\n[layer 5] fill air",
        "s.toml": '[world]\nmap = "floor.map"\n[[player]]\nname = "h"\nbot = "house.py"',
    }.items():
        Path(name).write_text(content)
    request = Request(("mine.py", "idle"), "s.toml", config=Path("config.toml"))
    before = fingerprint(plan_match(request))
    Path("unrelated.py").write_text(RING)
    assert fingerprint(plan_match(request)) == before
    Path(file).write_text(text)
    assert fingerprint(plan_match(request)) != before


def test_no_result_is_reused_by_another_engine(monkeypatch):
    job = plan_match(ring("idle", "idle"))
    before = fingerprint(job)
    monkeypatch.setattr(journal_module, "engine_version", lambda: "other")
    assert fingerprint(job) != before
