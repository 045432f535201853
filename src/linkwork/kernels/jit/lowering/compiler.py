"""Cuts Numba down to a front end: it types and lowers each function, and LLVM sees a stage once.

Left alone, Numba optimises and emits every function together with all that it calls, so a deep
call graph is compiled many times over.
"""

from functools import cache
from typing import Any

import numba
from numba import types
from numba.core import cgutils, codegen, compiler, cpu, dispatcher, untyped_passes

from linkwork.kernels.jit import declare

OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "_nrt": False,
}
INLINE = OPTIONS | {"forceinline": True}
declare.kernel, declare.inline = numba.njit(**OPTIONS), numba.njit(**INLINE)


class Library(codegen.JITCodeLibrary):
    """Keeps a function's LLVM text, and the libraries that it calls."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.texts: list[str] = []

    def add_ir_module(self, module: Any) -> None:
        self.texts.append(cgutils.normalize_ir_text(str(module)))

    def finalize(self) -> None:
        self._finalized = True

    def reachable(self) -> list["Library"]:
        found = [self]
        for library in found:
            found += [c for c in dict.fromkeys(library._linking_libraries) if c not in found]
        return found


codegen.JITCPUCodegen._library_class = Library
cpu.CPUContext.get_executable = lambda *_: object()
dispatcher._DispatcherBase.add_overload = lambda self, result: self.overloads.__setitem__(
    tuple(result.signature.args), result
)

_call_template = dispatcher._DispatcherBase.get_call_template
_call_type = types.Function.get_call_type
_untyped = compiler.DefaultPassBuilder.define_untyped_pipeline
UNUSED_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.ReconstructSSA,
    untyped_passes.LiteralPropagationSubPipelinePass,
)


def _without_literals(self: Any, args: Any, keywords: Any) -> Any:
    """One copy of a function serves every constant that it is called with."""
    return _call_template(self, [types.unliteral(arg) for arg in args], keywords)


@cache
def _remembered_call(function: Any, _: int, context: Any, args: Any) -> Any:
    return _call_type(function, context, args, {})


def _resolve_once(self: Any, context: Any, args: Any, keywords: Any) -> Any:
    if keywords:
        return _call_type(self, context, args, keywords)
    return _remembered_call(self, id(self), context, tuple(args))


def _short_pipeline(state: Any, name: str = "untyped") -> Any:
    """Kernels have no closures or literal tricks, and each variable keeps one type."""
    manager = _untyped(state, name)
    manager.passes = [entry for entry in manager.passes if entry[0] not in UNUSED_PASSES]
    manager.finalize()
    return manager


dispatcher._DispatcherBase.get_call_template = _without_literals
types.Function.get_call_type = _resolve_once
compiler.DefaultPassBuilder.define_untyped_pipeline = staticmethod(_short_pipeline)
