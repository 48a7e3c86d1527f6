"""The two decorators that put Python on the compiled path.

Compiled code never allocates, so it runs without numba's reference counting.
"""

import functools
import gc
import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, event

from bkstealth.protocol.linking import register_rule

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_IMPORT = re.compile(r"^from (bkstealth[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def rule(function: F) -> F:
    """Let kernels call `function`. From Python it runs uncompiled, on the same records."""
    register_rule(function, forceinline=False, **_OPTIONS)
    return function


def hot_rule(function: F) -> F:
    """A `rule` that is always inlined: for small functions in the innermost loops."""
    register_rule(function, forceinline=True, **_OPTIONS)
    return function


def kernel(function: F) -> F:
    """Compile `function` as an entry point that Python calls, and cache it on disk."""
    compiled = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    # The setting is global, and the user's own numba code should not be cached our way.
    users_locators = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{SourceKeyedLocator.__name__}"
    try:
        compiled._cache = _DispensableCache(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_locators
    return cast(F, compiled)


class _DispensableCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that is damaged, full or read-only costs a compilation, and never the run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            # Saving reads the index too.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            _note_once(f"Cannot cache compiled code ({error.strerror}); set NUMBA_CACHE_DIR.")


class SourceKeyedLocator(caching._CacheLocator):  # type: ignore[misc]
    """Files a kernel under a hash of all that its module imports.

    numba's own cache watches one file, and would serve a caller stale after its callee changed.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("bkstealth")
        self._digest = _digest_with_imports(function.__module__)
        self._folder = Path(root, "kernels", self._digest)

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "SourceKeyedLocator":
        return cls(py_func)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return numba.__version__  # type: ignore[no-any-return]


@functools.cache
def _source_and_imports(module_name: str) -> tuple[str, list[str]]:
    source = Path(str(sys.modules[module_name].__file__)).read_text(encoding="utf-8")
    imports = []
    for parent, names in _IMPORT.findall(source):
        imports += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return source, [name for name in imports if name in sys.modules]


@functools.cache
def _digest_with_imports(module_name: str) -> str:
    # Bounds checks change the machine code, and numba's own key leaves them out.
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    reached = [module_name]
    for name in reached:
        source, imports = _source_and_imports(name)
        digest.update(source.encode())
        reached += [new for new in dict.fromkeys(imports) if new not in reached]
    return digest.hexdigest()[:20]


@functools.cache
def _note_once(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class _CompileWatcher(event.Listener):  # type: ignore[misc]
    """Says why a first start is slow, and spares it the tenth that garbage collection takes."""

    _outermost: Any = None

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        if dispatcher.py_func.__module__.startswith("bkstealth."):
            _note_once("First start: compiling the engine. Later starts skip this.")
            if gc.isenabled():
                gc.disable()
                self._outermost = dispatcher

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] is self._outermost:
            self._outermost = None
            gc.enable()


event.register("numba:compile", _CompileWatcher())
