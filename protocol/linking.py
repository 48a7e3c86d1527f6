"""Rules: plain functions that kernels can call, compiled once and only as part of those kernels.

numba's `register_jitable` compiles a function again for each kind of caller, and optimises each
copy into machine code that never runs. Avoiding both halves the first start. It leans on numba's
internals, which is why pyproject.toml allows one minor version.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import llvmlite.binding
import numba
from numba.core import codegen, compiler, types
from numba.core.types.misc import unliteral
from numba.core.typing.templates import infer_global

# numba's types hold their dispatchers weakly.
_dispatchers: list[Any] = []

# A Grid is passed as some forty words. LLVM would push each from memory, which stalls the processor
# for longer than a ray takes; this has it store them instead. Other processors ignore it.
llvmlite.binding.set_option("bkstealth", "-no-x86-call-frame-opt")


def register_rule(function: Callable[..., Any], **options: Any) -> None:
    """Make compiled code that names `function` call a compiled copy of it."""
    dispatcher = numba.njit(
        no_cpython_wrapper=True, no_cfunc_wrapper=True, pipeline_class=_RuleCompiler, **options
    )(function)
    _dispatchers.append(dispatcher)
    infer_global(function, _RuleType(dispatcher))


class _RuleType(types.Dispatcher):
    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        # Otherwise each constant argument gets a copy of its own.
        return super().get_call_type(context, tuple(map(unliteral, args)), kws)


numba.extending.register_model(_RuleType)(numba.extending.models.OpaqueModel)


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        # An environment holds Python objects, which rules never touch.
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _RuleCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)
