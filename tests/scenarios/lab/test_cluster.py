import shutil
from pathlib import Path

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.lab import cluster
from bkstealth.scenarios.lab.plans import Request, plan_tournament
from support.batches import DICE, outcomes, play, write_bot

distributed = pytest.importorskip("distributed")


def test_a_cluster_gives_the_local_results_without_the_users_files(folder, monkeypatch):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(folder)}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        Path("mine").mkdir()
        Path("mine/helper.py").write_text(
            "DELAY = int(open(__file__.removesuffix('helper.py') + 'delay.txt').read())"
        )
        Path("mine/delay.txt").write_text("3")
        Path("mine/pit.map").write_text(
            "[layer 0] fill stone\n[layer 1]\n..\n..\n[layer 5] fill air"
        )
        bots = (
            write_bot("mine/dice", f"await bot.tick(helper.DELAY)\n{DICE}", "import helper"),
            write_bot("mine/quits", "await bot.tick()\nos._exit(1)", "import os"),
            "brawler",
        )
        Path("mine/s.toml").write_text('ticks = 60\n[world]\nmap = "pit.map"\n')
        Path("wait.txt").write_text("2")
        reader = write_bot("reader", f"await bot.tick(int(open('wait.txt').read()))\n{DICE}")
        jobs = [
            plan_tournament(Request(bots[::2], "mine/s.toml", games=6)),
            plan_tournament(Request(bots[:2], "ring.toml", games=1)),
            plan_tournament(Request((reader, "idle"), "ring.toml", games=2)),
        ]
        here = [play(job) for job in jobs]
        assert not any(game.forfeits for game in here[0] + here[2])
        assert here[1][0].forfeits
        shutil.rmtree("mine")
        Path("wait.txt").unlink()
        for job, expected in zip(jobs, here, strict=True):
            assert outcomes(play(job, cluster=local.scheduler_address)) == outcomes(expected)

        monkeypatch.setattr(cluster, "engine_version", lambda: "other")
        with pytest.raises(InputError, match="another version"):
            play(jobs[0], cluster=local.scheduler_address)


def test_an_address_without_a_port_is_refused_at_once():
    with pytest.raises(InputError, match="HOST:PORT"):
        play(plan_tournament(Request(("idle", "idle"), "ring.toml")), cluster="127.0.0.1")
