"""Numba's types for records, tables, stages, vectors and enumerations."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache, partial
from typing import Any, get_args

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature

from linkwork.kernels.jit.layout import VECTOR_WIDTH, Form, fields, form

POINTER = cgutils.voidptr_t
REGISTER = ir.VectorType(ir.DoubleType(), VECTOR_WIDTH)


class Declared(types.Type):
    """A type that stands for an annotation."""

    def __init__(self, hint: Any) -> None:
        self.hint = hint
        super().__init__(f"{type(self).__name__}({hint!r})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return getattr(self.hint, "__name__", self.name), ()


class RecordType(Declared): ...


class StageType(Declared): ...


class VectorType(Declared): ...


class EnumType(Declared): ...


class TableType(Declared, types.IterableType):
    @property
    def iterator_type(self) -> "CursorType":
        return CursorType(self.hint)


class CursorType(types.SimpleIteratorType):
    def __init__(self, hint: Any) -> None:
        self.hint = hint
        super().__init__(f"Cursor({hint!r})", numba_type(hint))


for _kind, _llvm in {
    RecordType: POINTER,
    EnumType: POINTER,
    StageType: ir.FunctionType(POINTER, [POINTER]).as_pointer(),
    VectorType: REGISTER,
    TableType: ir.LiteralStructType([POINTER, cgutils.intp_t]),
    CursorType: ir.LiteralStructType([POINTER, cgutils.intp_t, cgutils.intp_t.as_pointer()]),
}.items():
    extending.register_model(_kind)(partial(extending.models.PrimitiveModel, be_type=_llvm))


@cache
def numba_type(hint: Any) -> Any:
    match form(hint):
        case Form.SCALAR:
            return {float: types.float64, int: types.int64, bool: types.boolean}[hint]
        case Form.VECTOR:
            return VectorType(hint)
        case Form.VALUE:
            return types.BaseTuple.from_types([*map(numba_type, fields(hint).values())], hint)
        case Form.RECORD:
            return RecordType(hint)
        case Form.REFERENCE | Form.INLINE:
            return numba_type(get_args(hint)[0])
        case Form.TABLE:
            return TableType(get_args(hint)[0])
        case Form.STAGE:
            return StageType(get_args(hint)[0])


def builtin(function: Any, result: Callable[..., Any], *kinds: type) -> Any:
    """Register a lowering of `function` for arguments of `kinds`; `result` gives its type."""

    class Template(AbstractTemplate):
        key = function

        def generic(self, args: Any, kws: Any) -> Any:
            if len(args) == len(kinds) and all(map(isinstance, args, kinds)):
                return signature(result(*args), *args)
            return None

    infer_global(function, types.Function(Template))
    return extending.lower_builtin(function, *kinds)


@extending.typeof_impl.register(type(IntEnum))
def _typeof_enumeration(cls: Any, _: Any) -> EnumType:
    return EnumType(cls)
