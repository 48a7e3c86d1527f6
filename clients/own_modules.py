"""Lets a bot import the files beside it, while no other bot in the process shares them."""

import itertools
import sys
from collections.abc import Coroutine, Generator
from pathlib import Path
from types import ModuleType
from typing import Any, Self


class OwnModules:
    """Inside `with`, imports find `folder` and what was loaded from it. Outside, they do not.

    Two versions of a bot may each have a `tactics.py`, and two copies must not share its globals.
    """

    def __init__(self, folder: Path, main: ModuleType) -> None:
        self._folder = folder
        self._path_entry = str(folder)
        self._main = main
        self._modules: dict[str, ModuleType] = {}
        self._count_on_entry = 0

    def around(self, play: Coroutine[Any, Any, object]) -> Coroutine[Any, Any, object]:
        """`play`, with these modules in place whenever it runs."""
        return _Resumed(play, self)

    def __enter__(self) -> Self:
        sys.path.insert(0, self._path_entry)
        sys.modules[self._main.__name__] = self._main
        sys.modules.update(self._modules)
        self._count_on_entry = len(sys.modules)
        return self

    def __exit__(self, *_: object) -> None:
        if self._path_entry in sys.path:
            sys.path.remove(self._path_entry)
        # This runs every tick, so it looks only at the newest.
        if (added := len(sys.modules) - self._count_on_entry) > 0:
            self._keep_own(list(itertools.islice(reversed(sys.modules), added)))
        for name in self._modules:
            sys.modules.pop(name, None)

    def _keep_own(self, names: list[str]) -> None:
        tops = {name for name in names if "." not in name and self._is_in_folder(name)}
        tops.update(self._modules)
        self._modules |= {n: sys.modules[n] for n in names if n.partition(".")[0] in tops}

    def _is_in_folder(self, name: str) -> bool:
        spec = getattr(sys.modules[name], "__spec__", None)
        places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else ()
        return any(Path(place).parent == self._folder for place in places)


class _Resumed(Coroutine[Any, Any, object], Generator[Any, Any, object]):
    def __init__(self, play: Coroutine[Any, Any, object], modules: OwnModules) -> None:
        self._play = play
        self._modules = modules

    def send(self, value: Any) -> Any:
        with self._modules:
            return self._play.send(value)

    def throw(self, *error: Any) -> Any:
        with self._modules:
            return self._play.throw(*error)

    def close(self) -> None:
        with self._modules:
            self._play.close()

    def __await__(self) -> Generator[Any, Any, object]:
        return self
