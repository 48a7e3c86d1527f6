"""Asking the processor for memory before a kernel reads it. Crowds outgrow its nearest caches."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

# How far ahead of its own place a loop asks.
ROWS_AHEAD = 8

_CACHE_LINE_BYTES = 64
_READ, _KEEP_NEAR, _DATA = (cgutils.int32_t(value) for value in (0, 3, 1))


def prefetch(array: object, index: tuple[int, ...], lines: int) -> None:
    """Fetch the first cache lines of an item. It changes no result, so any index is safe."""


@type_callable(prefetch)  # type: ignore[untyped-decorator]
def _type(context: Any) -> Any:
    return lambda array, index, lines: types.void


@lower_builtin(prefetch, types.Array, types.Any, types.Integer)  # type: ignore[untyped-decorator]
def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, (array, index, lines) = signature.args[0], arguments
    array = context.make_array(array_type)(context, builder, array)
    indices = cgutils.unpack_tuple(builder, index)
    item = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    start = builder.bitcast(item, cgutils.voidptr_t)
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    with cgutils.for_range(builder, lines) as loop:
        line = builder.gep(start, [builder.mul(loop.index, cgutils.intp_t(_CACHE_LINE_BYTES))])
        builder.call(hint, [line, _READ, _KEEP_NEAR, _DATA])
    return context.get_dummy_value()
