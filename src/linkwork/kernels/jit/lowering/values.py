"""Code for vectors in SIMD registers, for the operators of other values, and for enumerations."""

import math
import operator
from functools import cache, partial
from typing import Any, get_type_hints

from numba import extending, types
from numba.core import cgutils, imputils, registry
from numba.core.typing.templates import AttributeTemplate

from linkwork.kernels.jit import declare
from linkwork.kernels.jit.layout import VECTOR_WIDTH, Form, form
from linkwork.kernels.jit.lowering.compiler import INLINE
from linkwork.kernels.jit.lowering.kinds import (
    REGISTER,
    EnumType,
    PackType,
    VectorType,
    WideVectorType,
    builtin,
)


def _filled(parts: list[Any]) -> list[Any]:
    """The spare lane repeats the last part, so that a permutation is one shuffle."""
    return parts + parts[-1:] * (VECTOR_WIDTH - len(parts))


def _pack(builder: Any, parts: list[Any]) -> Any:
    register = REGISTER(None)
    for lane, part in enumerate(_filled(parts)):
        register = builder.insert_element(register, part, cgutils.int32_t(lane))
    return register


def _is_vector(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields") and form(cls) is Form.VECTOR


@cache
def _constructor(cls: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _pack(builder, list(args))

    def collect(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return cgutils.pack_array(builder, args)

    def typed(*parts: Any) -> Any:
        if PackType(float) in parts:
            return WideVectorType(cls)(*[PackType(float)] * len(parts)), collect
        return VectorType(cls)(*[types.float64] * len(parts)), generate

    typers = {3: lambda _, a, b, c: typed(a, b, c), 4: lambda _, a, b, c, d: typed(a, b, c, d)}
    intrinsic = extending.intrinsic(typers[len(cls._fields)])
    context = registry.cpu_target.typing_context
    context.refresh()
    return context.resolve_value_type(intrinsic)


_typeof_class = extending.typeof_impl.dispatch(type)
_typeof_tuple = extending.typeof_impl.dispatch(tuple)


@extending.typeof_impl.register(type)
def _typeof_vector_class(cls: type, context: Any) -> Any:
    return _constructor(cls) if _is_vector(cls) else _typeof_class(cls, context)


@extending.typeof_impl.register(tuple)
def _typeof_vector(value: tuple[Any, ...], context: Any) -> Any:
    return VectorType(type(value)) if _is_vector(type(value)) else _typeof_tuple(value, context)


@imputils.lower_constant(VectorType)
def _vector_constant(context: Any, builder: Any, _: Any, value: Any) -> Any:
    return REGISTER(_filled([float(part) for part in value]))


@extending.infer_getattr
class _Parts(AttributeTemplate):
    key = VectorType

    def generic_resolve(self, vector: VectorType, name: str) -> Any:
        return types.float64 if name in vector.hint._fields else None


@extending.lower_getattr_generic(VectorType)
def _get_part(context: Any, builder: Any, vector: VectorType, register: Any, name: str) -> Any:
    return builder.extract_element(register, cgutils.int32_t(vector.hint._fields.index(name)))


@builtin(operator.getitem, lambda *_: types.float64, VectorType, types.Integer)
def _get_lane(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_element(args[0], builder.and_(args[1], args[1].type(VECTOR_WIDTH - 1)))


def _partwise(instruction: str, context: Any, builder: Any, sig: Any, args: Any) -> Any:
    registers = [
        value
        if isinstance(kind, VectorType)
        else _pack(builder, [context.cast(builder, value, kind, types.float64)])
        for value, kind in zip(args, sig.args, strict=True)
    ]
    return getattr(builder, instruction)(*registers, flags=["contract"])


for _name in ("add", "sub", "mul", "truediv"):
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        for _other in (VectorType, types.Number):
            _lower = partial(_partwise, f"f{_name[-3:]}")
            builtin(_operator, lambda vector, _: vector, VectorType, _other)(_lower)
builtin(operator.neg, lambda vector: vector, VectorType)(partial(_partwise, "fneg"))


@builtin(abs, lambda vector: vector, VectorType)
def _magnitudes(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    negated = builder.fneg(args[0])
    return builder.select(builder.fcmp_ordered(">", negated, args[0]), negated, args[0])


@extending.lower_builtin(math.sqrt, types.float64)
def _square_root(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    """One instruction, where the C library's would also set errno."""
    return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [args[0].type]), args)


def _method(name: str, *args: Any) -> Any:
    """The value's own `__name__`, or the right operand's `__rname__`, chosen by annotation."""
    classes = [getattr(a, "instance_class", None) or getattr(a, "hint", float) for a in args]
    if name != "matmul" and isinstance(args[0], VectorType | WideVectorType):
        return None
    for prefix, (owner, *others) in (("", classes), ("r", classes[::-1])):
        method = vars(owner).get(f"__{prefix}{name}__") if issubclass(owner, tuple) else None
        if method and [*get_type_hints(method).values()][:-1] == others:
            if not prefix:
                return method
            reflected = declare.inline(method)
            return lambda a, b: reflected(b, a)
    return None


def _overload(name: str) -> None:
    for function in {getattr(operator, name), getattr(operator, f"i{name}", operator.neg)}:
        extending.overload(function, INLINE, strict=False)(lambda *args: _method(name, *args))


for _name in ("add", "sub", "mul", "matmul", "neg"):
    _overload(_name)


@extending.infer_getattr
class _Members(AttributeTemplate):
    key = EnumType

    def generic_resolve(self, enumeration: EnumType, name: str) -> Any:
        return types.int64 if name in enumeration.hint.__members__ else None


@imputils.lower_constant(EnumType)
def _enumeration(context: Any, *_: Any) -> Any:
    return context.get_dummy_value()


@extending.lower_getattr_generic(EnumType)
def _get_member(context: Any, builder: Any, enumeration: EnumType, _: Any, name: str) -> Any:
    return context.get_constant(types.int64, int(enumeration.hint[name]))
