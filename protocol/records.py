"""Typed blocks of memory that kernels and plain Python both read as `body.x`.

A record is declared with annotations. Python sees a ctypes structure and numba sees the matching
numpy record, so one `rule` serves both, and mypy checks the field names.
"""

import ctypes
import functools
import mmap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Protocol, TypeVar, get_args, get_origin

import attrs
import numba
import numpy as np
from numba.extending import typeof_impl
from numpy.typing import NDArray

T = TypeVar("T")

Byte = Annotated[int, ctypes.c_uint8]
Int16 = Annotated[int, ctypes.c_int16]
Int32 = Annotated[int, ctypes.c_int32]
Float32 = Annotated[float, ctypes.c_float]

_SCALARS: dict[Any, Any] = {float: ctypes.c_double, int: ctypes.c_int64, bool: ctypes.c_bool}


class Rows(Protocol[T]):
    """An array. As a record's field, give its length: `Annotated[Rows[Body], 100]`."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...


if TYPE_CHECKING:

    class Record:
        """The base of every record. Decorate subclasses with `record`."""

else:

    class Record(ctypes.Structure):
        @property
        def data(self):
            """Where numba looks for a record argument's memory."""
            return self


def record(cls: type[T]) -> type[T]:
    """Lay out a `Record` from its annotations. `int` and `float` are 64 bits wide."""
    structure: Any = cls
    structure._fields_ = [(name, _ctype(hint)) for name, hint in cls.__annotations__.items()]
    numba_type = numba.from_dtype(np.dtype(structure))
    typeof_impl.register(cls)(lambda value, context: numba_type)
    return cls


def allocate(cls: type[T]) -> T:
    """Return a zeroed record whose pages take memory only once they are written."""
    structure = _quick_to_pass(cls)  # type: ignore[arg-type]
    memory = mmap.mmap(-1, ctypes.sizeof(structure), access=mmap.ACCESS_COPY)
    return structure.from_buffer(memory)  # type: ignore[no-any-return]


def clear(target: Any) -> None:
    """Zero a record."""
    ctypes.memset(ctypes.addressof(target), 0, ctypes.sizeof(target))


def as_array(rows: Any) -> NDArray[Any]:
    """View a record's array field as a numpy array, without copying."""
    return np.frombuffer(rows, _dtype(rows._type_))


def copy_settings(settings: Any, mirror: Any) -> None:
    """Copy an attrs instance's numbers into the record field that mirrors its class."""
    for name, _ in mirror._fields_:
        value = getattr(settings, name)
        if attrs.has(type(value)):
            copy_settings(value, getattr(mirror, name))
        else:
            setattr(mirror, name, value)


@functools.cache
def _quick_to_pass(cls: Any) -> Any:
    """The same fields inside a union, whose buffer format is one letter.

    numba hashes an argument's format in every call, which for a large record takes microseconds.
    """
    members = {"_anonymous_": ["whole"], "_fields_": [("whole", cls)], "data": cls.data}
    union = type(cls.__name__, (ctypes.Union,), members)
    typeof_impl.register(union, typeof_impl.dispatch(cls))
    return union


@functools.cache
def _dtype(ctype: Any) -> np.dtype[Any]:
    return np.dtype(ctype)  # type: ignore[no-any-return]


def _ctype(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        inner, detail = get_args(hint)
        return _ctype(get_args(inner)[0]) * detail if isinstance(detail, int) else detail
    if attrs.has(hint):
        return _mirror(hint)
    return _SCALARS.get(hint, hint)


@functools.cache
def _mirror(settings_class: Any) -> Any:
    """A record with the numbers, fixed-length tuples of numbers and sections of an attrs class."""
    hints: dict[str, Any] = {}
    for field in attrs.fields(settings_class):
        items = get_args(field.type) if get_origin(field.type) is tuple else ()
        if field.type in _SCALARS or attrs.has(field.type):
            hints[field.name] = field.type
        elif set(items) == {float}:
            hints[field.name] = Annotated[Rows[float], len(items)]
    return record(type(settings_class.__name__, (Record,), {"__annotations__": hints}))
