"""Copies of a big array that cost nothing until they are written, and then a page at a time."""

import mmap
import os
import tempfile
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Snapshot:
    def __init__(self, array: NDArray[Any]) -> None:
        self._shape, self._dtype = array.shape, array.dtype
        if hasattr(os, "memfd_create"):
            self._descriptor = os.memfd_create("bkstealth-map")
        else:
            with tempfile.TemporaryFile() as file:
                self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)
        with os.fdopen(self._descriptor, "wb", closefd=False) as writer:
            writer.write(array.data)

    def copy(self) -> NDArray[Any]:
        pages = mmap.mmap(self._descriptor, 0, access=mmap.ACCESS_COPY)
        return np.ndarray(self._shape, self._dtype, pages)
