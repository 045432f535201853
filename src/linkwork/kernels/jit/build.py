"""The build process. For each `module:function` line it reads, it writes `key code-in-hex`."""

import gc
import importlib.abc
import importlib.util
import pkgutil
import sys
from typing import Any, get_type_hints

import llvmlite.binding as llvm

from linkwork.kernels.jit import lowering, sources, target
from linkwork.kernels.jit.lowering.kinds import numba_type

# Numba's calling convention, adapted to `error *stage(record *)`; no error is null.
WRAPPER = """
declare i32 @"{function}"(ptr, ptr, ptr)
define ptr @{entry}(ptr %record) {{
  %result = alloca ptr
  %slot = alloca ptr
  store ptr null, ptr %slot
  call i32 @"{function}"(ptr %result, ptr %slot, ptr %record)
  %error = load ptr, ptr %slot
  ret ptr %error
}}"""
C_LIBRARY = {
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("exp", "log", "pow", "hypot", "fmod"),
}


class HashedSources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Runs the very text that the key covers. A .pyc can miss an edit that keeps size and time."""

    def __init__(self) -> None:
        self.texts: dict[str, bytes] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and name in self.texts:
            spec.loader = self
            return spec
        return None

    def exec_module(self, module: Any) -> None:
        exec(compile(self.texts[module.__name__], module.__file__, "exec"), vars(module))


def object_code(function: Any) -> bytes:
    hint, _ = get_type_hints(function.py_func, include_extras=True).values()
    function.compile((numba_type(hint),))
    (result,) = function.overloads.values()
    name = result.fndesc.llvm_func_name
    machine = target.machine()
    module = llvm.parse_assembly(WRAPPER.format(function=name, entry=target.ENTRY))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    libraries: list[lowering.compiler.Library] = result.library.reachable()
    for text in (text for library in libraries for text in library.texts):
        module.link_in(llvm.parse_assembly(text))
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != target.ENTRY:
            value.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(2)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    needs = {f.name for f in module.functions if f.is_declaration and f.name[:5] != "llvm."}
    needs |= {v.name for v in module.global_variables if v.is_declaration or "dynamic" in v.name}
    if lacking := needs - C_LIBRARY:
        raise TypeError(f"{function.__name__} needs Python or Numba at run time: {lacking}")
    return bytes(machine.emit_object(module))


def main() -> None:
    gc.disable()  # the process is short, and collecting takes a tenth of its time
    sys.meta_path.insert(0, finder := HashedSources())
    for line in sys.stdin:
        stage = line.strip()
        finder.texts |= sources.closure(stage.partition(":")[0])
        code = object_code(pkgutil.resolve_name(stage))
        print(sources.key(stage), code.hex(), flush=True)
