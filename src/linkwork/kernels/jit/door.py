"""A built-in function that runs a stepping stage. It costs a fifth of what ctypes would.

`door(dt, steps)` gives None, and does nothing, unless the record is `open`, `dt` is a positive
finite float and `steps` a positive int. Else it takes the lock, runs the record's `step` without
the GIL, and says whether that took all steps and left nothing to attend to. A stage that
raises leaves steps over, and the caller meets the error when it takes them.
"""

import ctypes
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir

from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.jit.target import ENTRY, Compiled, machine

Door = Callable[[Any, Any], bool | None]

MOST_STEPS = 2**62
_FAST_CALL = 0x80
_ADDRESS, _ACQUIRE, _RELEASE = range(3)  # in the tuple that the function is bound to
_WORD, _BYTE, _FLOAT, _INT = ir.IntType(64), ir.IntType(8), ir.DoubleType(), ir.IntType(32)
_POINTER, _VOID = _BYTE.as_pointer(), ir.VoidType()


class _Method(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class _Writer:
    """Writes the function. It calls only Python's stable interface."""

    def __init__(self, record: np.dtype[Any]) -> None:
        self.module, self._record = ir.Module(), record
        signature = ir.FunctionType(_POINTER, (_POINTER, _POINTER.as_pointer(), _WORD))
        function = ir.Function(self.module, signature, ENTRY)
        self._code = ir.IRBuilder(function.append_basic_block())
        self._bound, self._arguments, self._count = function.args

    def _call(self, address: Any, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        return self._code.call(self._code.inttoptr(address, signature.as_pointer()), arguments)

    def _python(self, name: str, result: Any, *arguments: Any) -> Any:
        address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
        return self._call(_WORD(address), result, *arguments)

    def _object(self, value: object) -> Any:
        return self._code.inttoptr(_WORD(id(value)), _POINTER)

    def _field(self, base: Any, name: str, kind: Any) -> Any:
        fields: Any = self._record.fields
        _, offset = fields[name]
        return self._code.bitcast(self._code.gep(base, [_WORD(offset)]), kind.as_pointer())

    def _is_set(self, base: Any, name: str, kind: Any) -> Any:
        return self._code.icmp_signed("!=", self._code.load(self._field(base, name, kind)), kind(0))

    def _give(self, value: Any) -> None:
        self._python("Py_IncRef", _VOID, value)
        self._code.ret(value)

    def _require(self, condition: Any) -> None:
        with self._code.if_then(self._code.not_(condition), likely=False):
            self._give(self._object(None))

    def _argument(self, index: int, kind: type) -> Any:
        value = self._code.load(self._code.gep(self._arguments, [_WORD(index)]))
        found = self._python("PyObject_Type", _POINTER, value)
        self._python("Py_DecRef", _VOID, found)
        self._require(self._code.icmp_unsigned("==", found, self._object(kind)))
        return value

    def _item(self, index: int) -> Any:
        return self._python("PyTuple_GetItem", _POINTER, self._bound, _WORD(index))

    def _use_lock(self, index: int) -> None:
        outcome = self._python("PyObject_CallNoArgs", _POINTER, self._item(index))
        with self._code.if_then(self._code.icmp_unsigned("==", outcome, _POINTER(None))):
            self._code.ret(outcome)  # interrupted while it waited
        self._python("Py_DecRef", _VOID, outcome)

    def write(self) -> None:
        code = self._code
        overflow = code.alloca(_INT)
        self._require(code.icmp_signed("==", self._count, _WORD(2)))
        dt = self._python("PyFloat_AsDouble", _FLOAT, self._argument(0, float))
        steps = self._argument(1, int)
        steps = self._python("PyLong_AsLongLongAndOverflow", _WORD, steps, overflow)
        self._require(code.fcmp_ordered(">", dt, _FLOAT(0.0)))
        self._require(code.fcmp_ordered("<", dt, _FLOAT(float("inf"))))
        self._require(code.icmp_unsigned("<", code.sub(steps, _WORD(1)), _WORD(MOST_STEPS)))
        record = self._python("PyLong_AsVoidPtr", _POINTER, self._item(_ADDRESS))
        self._require(self._is_set(record, "open", _BYTE))

        self._use_lock(_ACQUIRE)
        code.store(dt, self._field(record, "dt", _FLOAT))
        code.store(steps, self._field(record, "steps", _WORD))
        thread = self._python("PyEval_SaveThread", _POINTER)
        self._call(code.load(self._field(record, "step", _WORD)), _WORD, record)
        self._python("PyEval_RestoreThread", _VOID, thread)
        left = self._is_set(record, "steps", _WORD)
        left = code.or_(left, self._is_set(record, "attention", _BYTE))
        self._use_lock(_RELEASE)
        self._give(code.select(left, self._object(False), self._object(True)))


@cache
def _method(record: np.dtype[Any]) -> tuple[_Method, Compiled]:
    writer = _Writer(record)
    writer.write()
    compiled = Compiled(machine().emit_object(llvm.parse_assembly(str(writer.module))))
    return _Method(b"door", compiled.address, _FAST_CALL, None), compiled


def door(memory: Rows, lock: threading.Lock) -> Door:
    """For the one record in `memory`. Its owner keeps all that the record points to alive."""
    method = _method(memory.dtype)
    bound = (memory.ctypes.data, lock.acquire, lock.release, memory, method)
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
    bind = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    made: Door = bind(ctypes.addressof(method[0]), bound, None)
    return made
