"""The files beside a bot that it uses: they count as part of it, and travel with it."""

import ast
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bkstealth.clients.programs import BotProgram


def companions(program: BotProgram) -> dict[str, bytes]:
    """The modules that the bot imports from its folder, and the files there that it names."""
    folder = Path(program.filename).parent
    found: dict[str, bytes] = {}
    sources: list[tuple[Path, str | bytes]] = [(folder, program.source)]
    for package, source in sources:
        for path in _mentioned(source, folder, package):
            name = Path(os.path.relpath(path, folder))
            is_new = name.as_posix() not in found and ".." not in name.parts
            if is_new and os.path.isfile(path):  # noqa: PTH113 (it never raises, whatever the text)
                with suppress(OSError):
                    found[name.as_posix()] = path.read_bytes()
                    if path.suffix == ".py":
                        sources.append((path.parent, found[name.as_posix()]))
    return found


def _mentioned(source: str | bytes, folder: Path, package: Path) -> Iterator[Path]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield package / node.value
            elif isinstance(node, ast.Import):
                for alias in node.names:
                    yield from _module_files(folder, alias.name)
            elif isinstance(node, ast.ImportFrom):
                base = package.joinpath(*[".."] * (node.level - 1)) if node.level else folder
                for alias in node.names:
                    yield from _module_files(base, f"{node.module or ''}.{alias.name}")


def _module_files(base: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        yield base / f"{part}.py"
        base /= part
        yield base / "__init__.py"
