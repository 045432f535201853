"""Numba's types for records, tables, stages, vectors, packs and enumerations."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache, partial
from itertools import product
from typing import Any, get_args

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, typeconv
from numba.core.typing.templates import AbstractTemplate, infer_global, signature

from linkwork.kernels.jit.layout import VECTOR_WIDTH, Form, fields, form, narrow, widen
from linkwork.kernels.jit.target import LANES

POINTER = cgutils.voidptr_t
REGISTER = ir.VectorType(ir.DoubleType(), VECTOR_WIDTH)
PACK = ir.VectorType(ir.DoubleType(), LANES)


class Declared(types.Type):
    """A type that stands for an annotation."""

    def __init__(self, hint: Any) -> None:
        self.hint = hint
        super().__init__(f"{type(self).__name__}({hint!r})")

    @property
    def key(self) -> Any:
        """Enumerations of different modules may have the same name."""
        return self.hint

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return str(getattr(self.hint, "__name__", self.name)), ()


class RecordType(Declared): ...


class StageType(Declared): ...


class VectorType(Declared): ...


class EnumType(Declared): ...


class GatheredType(Declared):
    """The address of a record for each lane."""


class MaskType(Declared):
    """A truth value for each lane. A plain one converts to it."""

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return typeconv.Conversion.safe if isinstance(other, types.Boolean) else None


class WideType(Declared):
    """A pack, or a vector of packs. Its hint is what one lane holds, which converts to it."""

    def can_convert_from(self, _: Any, other: Any) -> Any:
        fits = (
            isinstance(other, types.Number)
            if self.hint is float
            else other == VectorType(self.hint)
        )
        return typeconv.Conversion.safe if fits else None


class PackType(WideType): ...


class WideVectorType(WideType): ...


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
    PackType: PACK,
    MaskType: ir.VectorType(cgutils.bool_t, LANES),
    GatheredType: ir.ArrayType(POINTER, LANES),
    TableType: ir.LiteralStructType([POINTER, cgutils.intp_t]),
    CursorType: ir.LiteralStructType([POINTER, cgutils.intp_t, cgutils.intp_t.as_pointer()]),
}.items():
    extending.register_model(_kind)(partial(extending.models.PrimitiveModel, be_type=_llvm))


@extending.register_model(WideVectorType)
def _packs(manager: Any, vector: WideVectorType) -> Any:
    packs = ir.ArrayType(PACK, len(vector.hint._fields))
    return extending.models.PrimitiveModel(manager, vector, packs)


@cache
def numba_type(hint: Any) -> Any:
    match form(hint):
        case Form.SCALAR:
            return {float: types.float64, int: types.int64, bool: types.boolean}[hint]
        case Form.VECTOR:
            return VectorType(hint)
        case Form.PACK:
            return PackType(float)
        case Form.VALUE if form(narrow(hint)) is Form.VECTOR:
            return WideVectorType(narrow(hint))
        case Form.VALUE:
            parts = [*map(numba_type, fields(hint).values())]
            return types.BaseTuple.from_types(parts, narrow(hint))
        case Form.RECORD:
            return RecordType(hint)
        case Form.REFERENCE:  # the notes of a reference to lanes run together
            record, *notes = get_args(hint)
            return numba_type(widen(record) if len(notes) > 1 else record)
        case Form.INLINE:
            return numba_type(get_args(hint)[0])
        case Form.TABLE:
            return TableType(get_args(hint)[0])
        case Form.STAGE:
            return StageType(get_args(hint)[0])


def builtin(function: Any, result: Callable[..., Any], *kinds: Any) -> Any:
    """Register a lowering of `function` for arguments of `kinds`, each a class or a tuple of them.
    `result` gives its type."""

    class Template(AbstractTemplate):
        key = function

        def generic(self, args: Any, kws: Any) -> Any:
            if len(args) == len(kinds) and all(map(isinstance, args, kinds)):
                return signature(result(*args), *args)
            return None

    infer_global(function, types.Function(Template))

    def register(lower: Any) -> Any:
        for classes in product(*(kind if isinstance(kind, tuple) else [kind] for kind in kinds)):
            extending.lower_builtin(function, *classes)(lower)
        return lower

    return register


@extending.typeof_impl.register(type(IntEnum))
def _typeof_enumeration(cls: Any, _: Any) -> EnumType:
    return EnumType(cls)
