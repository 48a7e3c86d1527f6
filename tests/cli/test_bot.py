import asyncio
import sys

from bkstealth.scenarios.hosting import Hosting, serving


async def run(*words):
    command = ["-P", "-c", "from bkstealth.cli.main import main; main()", "bot", *words]
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, *command, stdout=pipe, stderr=pipe
    )
    try:
        out, err = await asyncio.wait_for(process.communicate(), 120)
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, out.decode(), err.decode()


async def test_copies_are_numbered_and_one_failing_does_not_stop_the_rest(tmp_path):
    (tmp_path / "mine.py").write_text(
        "async def play(bot):\n"
        "    assert bot.name != 'ann_2'\n"
        "    await bot.tick(3)\n"
        "    print(bot.name)\n"
    )
    async with serving(Hosting(scenario="crypt")) as server:
        options = ["--connect", server.url, "--name", "ann", "--count", "3"]
        status, out, err = await run(str(tmp_path / "mine.py"), *options)
    assert (status, sorted(out.split())) == (1, ["ann", "ann_3"])
    assert "ann_2 failed.\nTraceback" in err


async def test_a_terminated_bot_frees_its_name_and_keeps_what_it_printed(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    (tmp_path / "mine.py").write_text(
        "import os, signal\n"
        "async def play(bot):\n"
        "    print('playing')\n"
        "    os.kill(os.getpid(), signal.SIGTERM)\n"
        "    await bot.until(lambda: False)\n"
    )
    async with serving(Hosting(scenario="crypt")) as server:
        for _ in range(2):
            options = ["--connect", server.url, "--name", "ann"]
            status, out, err = await run(str(tmp_path / "mine.py"), *options)
            assert (status, out, "Traceback" in err) == (0, "playing\n", False)


async def test_a_refusal_is_one_line():
    async with serving(Hosting(scenario="crypt", password="a long enough secret")) as server:
        status, _, err = await run("idle", "--connect", server.url)
    assert status == 2
    assert "password" in err
    assert len(err.splitlines()) == 1


async def test_a_taken_name_is_numbered_unless_it_was_asked_for(tmp_path):
    path = tmp_path / "rival.py"
    path.write_text("async def play(bot):\n    print(bot.name)\n")
    async with serving(Hosting(scenario="duel")) as server:
        status, out, _ = await run(str(path), "--connect", server.url, "--count", "2")
        assert (status, sorted(out.split())) == (0, ["rival_2", "rival_3"])
        status, _, err = await run(str(path), "--connect", server.url, "--name", "rival")
        assert (status, "rival is one of the scenario's bots" in err) == (2, True)
