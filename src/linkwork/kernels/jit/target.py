"""The processor that stages are built for, and loading their object code. Imports no Numba."""

import ctypes
import pickle
from typing import Any

import llvmlite.binding as llvm

ENTRY = "stage"

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


def _features() -> str:
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot list them on every system; the name implies most
        return ""


PROCESSOR = {"cpu": llvm.get_host_cpu_name(), "features": _features()}
_FEATURES = PROCESSOR["features"].split(",")
LANES = 8 if "+avx512f" in _FEATURES else 4 if "+avx" in _FEATURES else 2  # floats in a register
IDENTITY = repr((llvm.get_process_triple(), llvm.llvm_version_info, PROCESSOR))


def machine() -> Any:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(**PROCESSOR, opt=3, jit=True)


class _Raised(ctypes.Structure):
    """How Numba describes an exception whose arguments are constants."""

    _fields_ = (("pickled", ctypes.c_void_p), ("size", ctypes.c_int32))


class Compiled:
    """A loaded stage. Its `address` is valid for as long as this object lives.

    `call(record)` runs it on the record at that address, without the GIL, and gives `None` or
    the address of an error for `exception`.
    """

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(ENTRY)
        self.call = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(self.address)

    def __call__(self, record: int) -> None:
        if error := self.call(record):
            raise exception(error)


def exception(address: int) -> BaseException:
    """The exception that a stage raised."""
    raised = _Raised.from_address(address)
    kind, args, _ = pickle.loads(ctypes.string_at(raised.pickled, raised.size))
    error: BaseException = kind(*args or ())
    return error
