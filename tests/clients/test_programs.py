import ast
import pickle
import sys
import types

import pytest

from bkstealth import clients
from bkstealth.clients.programs import builtin_bots, load_bot
from bkstealth.protocol.errors import InputError

SOURCE = "# café\nasync def play(bot):\n    return 'é'\n"


def test_the_promised_bots_are_built_in():
    assert {"idle", "brawler", "assassin", "archer", "sentry", "wanderer"} <= set(builtin_bots())


@pytest.mark.parametrize("name", builtin_bots())
def test_a_built_in_uses_only_the_public_api(name):
    for node in ast.walk(ast.parse(load_bot(name).source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("bkstealth"):
            assert node.module == "bkstealth.clients"
            assert {alias.name for alias in node.names} <= set(clients.__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "mon bôt.py"
    path.write_bytes(SOURCE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_bot(path.name, tmp_path).source == SOURCE


def test_a_program_travels_without_its_file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(SOURCE, encoding="utf-8")
    packed = pickle.dumps(load_bot(path))
    path.unlink()
    with pytest.raises(StopIteration, match="é"):
        pickle.loads(packed).start()(None).send(None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"async def play(bot)\n    pass", "mine.py, line 1: expected ':'"),
        (b"async def main(bot): pass", "needs `async def play"),
        (b"\ndef play(bot): pass", "line 2.*lacks `async`"),
        (b"\xff\xfe\x00", "mine.py"),
        (None, "mine.py: No such file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "mine.py").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_bot("mine.py", tmp_path)


def test_a_misspelt_name_gets_a_suggestion():
    assert load_bot("Assassin").name == "assassin"
    with pytest.raises(InputError, match="Did you mean 'assassin'"):
        load_bot("asassin")


LATE_IMPORTS = """
import pickle

async def play(bot):
    while True:
        import tactics
        from parts import memory
        memory.turns += 1
        await bot.report(pickle.loads(pickle.dumps(tactics.Plan())).name, memory.turns)
"""


class Reporter:
    @types.coroutine
    def report(self, *facts):
        yield facts


def test_each_running_bot_has_its_own_copy_of_the_modules_beside_it(tmp_path):
    for version in ("old", "new"):
        (tmp_path / version / "parts").mkdir(parents=True)
        (tmp_path / version / "parts/memory.py").write_text("turns = 0")
        (tmp_path / version / "tactics.py").write_text(f"class Plan:\n    name = {version!r}")
        (tmp_path / version / "mine.py").write_text(LATE_IMPORTS)
    path_before = list(sys.path)
    bots = [load_bot(f"{v}/mine.py", tmp_path).start()(Reporter()) for v in ("old", "new", "new")]
    for turn in (1, 2):
        assert [bot.send(None) for bot in bots] == [("old", turn), ("new", turn), ("new", turn)]
    for bot in bots:
        bot.close()
    assert sys.path == path_before
    assert not {"tactics", "parts", "parts.memory"} & set(sys.modules)
