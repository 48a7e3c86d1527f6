"""Shortens a batch's start and end, which no number of workers can share."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def starting_up() -> Iterator[None]:
    """Keep the garbage collector off what is imported and loaded here, all of which stays."""
    # Python's last collection, at exit, would take a third of a second to free it.
    atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
