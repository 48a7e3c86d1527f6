"""A numba pipeline for functions that only other compiled functions call.

numba optimises every function, with all its callees, and turns it into machine code. A rule's own
machine code never runs, since each kernel links in a copy. Leaving both steps to the kernel takes
a third off the first start. This leans on numba's internals, hence the narrow version range.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        # An environment holds Python objects, which rules never touch.
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class RuleCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)
