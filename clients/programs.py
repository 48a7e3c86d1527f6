"""Bot files: finding them, and starting each one afresh."""

import ast
import functools
import importlib.util
import linecache
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import attrs

from bkstealth.clients.own_modules import OwnModules
from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.limits import MAX_TEXT_FILE_BYTES, MIB

BUILTIN_FOLDER = Path(__file__).parent / "bots"

Play = Callable[[Any], Coroutine[Any, Any, object]]

MODULE_NAME = "__bot__"


@attrs.frozen
class BotProgram:
    """A bot file as it was when read. It can be pickled, and run where the file is absent."""

    name: str
    filename: str
    source: str = attrs.field(repr=False)

    def start(self) -> Play:
        """Run the file in a new module, and return its `play`.

        Modules beside it can be imported, as by a script, and start afresh too.
        """
        lines = self.source.splitlines(keepends=True)
        linecache.cache[self.filename] = (len(self.source), None, lines, self.filename)
        module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
        module.__file__ = self.filename
        folder = Path(self.filename).parent
        if folder == BUILTIN_FOLDER:
            exec(_compiled(self), vars(module))
            play: Play = module.play
            return play
        with OwnModules(folder, module) as own:
            exec(_compiled(self), vars(module))
        return lambda bot: own.around(module.play(bot))


def builtin_bots() -> list[str]:
    """The names of the built-in bots."""
    return sorted(path.stem for path in BUILTIN_FOLDER.glob("[!_]*.py"))


def load_bot(name_or_path: str | Path, base: Path = Path()) -> BotProgram:
    """Read a built-in bot, or a `.py` file relative to `base`. None of its code runs yet."""
    spec = str(name_or_path)
    if spec.lower().endswith(".py"):
        path = (base / Path(spec).expanduser()).absolute()
    elif spec.lower() in builtin_bots():
        path = BUILTIN_FOLDER / f"{spec.lower()}.py"
    else:
        raise InputError(
            f"There is no bot called {spec!r}.{suggestion(spec, builtin_bots())} "
            f"Give a .py file or one of: {', '.join(builtin_bots())}."
        )
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TEXT_FILE_BYTES + 1)
        if len(content) > MAX_TEXT_FILE_BYTES:
            raise InputError(f"{spec}: a bot file may be at most {MAX_TEXT_FILE_BYTES // MIB} MiB.")
        program = BotProgram(path.stem, str(path), importlib.util.decode_source(content))
        _check_play(spec, program)
    except OSError as error:
        raise InputError(f"{spec}: {error.strerror}.") from None
    except SyntaxError as error:
        place = f"{spec}, line {error.lineno}" if error.lineno else spec
        raise InputError(f"{place}: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{spec}: not readable as Python ({error}).") from None
    return program


def _check_play(spec: str, program: BotProgram) -> None:
    wanted = "a bot file needs `async def play(bot)`"
    if "play" not in _compiled(program).co_names:
        raise InputError(f"{spec}: {wanted}. `bkstealth new bot` writes a starter.")
    for node in ast.parse(program.source).body:
        if isinstance(node, ast.FunctionDef) and node.name == "play" and not node.decorator_list:
            raise InputError(f"{spec}, line {node.lineno}: {wanted}; this one lacks `async`.")


@functools.lru_cache(maxsize=256)
def _compiled(program: BotProgram) -> CodeType:
    return compile(program.source, program.filename, "exec", dont_inherit=True)
