"""Code for arithmetic on packs. Floats and vectors that meet a pack are copied to every lane."""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate

from linkwork.kernels.jit import declare
from linkwork.kernels.jit.layout import widen
from linkwork.kernels.jit.lowering.kinds import (
    PACK,
    REGISTER,
    MaskType,
    PackType,
    VectorType,
    WideType,
    WideVectorType,
    builtin,
    numba_type,
)
from linkwork.kernels.jit.target import LANES

REAL, MASK, LANE = PackType(float), MaskType(bool), cgutils.int32_t


def shuffle(builder: Any, a: Any, b: Any, places: list[int]) -> Any:
    """The elements at these places of `a` followed by `b`."""
    return builder.shuffle_vector(a, b, ir.VectorType(LANE, len(places))(places))


@extending.lower_cast(types.Number, PackType)
def _spread_number(context: Any, builder: Any, given: Any, _: Any, value: Any) -> Any:
    number = context.cast(builder, value, given, types.float64)
    first = builder.insert_element(PACK(None), number, LANE(0))
    return shuffle(builder, first, first, [0] * LANES)


@extending.lower_cast(types.Boolean, MaskType)
def _spread_truth(context: Any, builder: Any, given: Any, _: Any, value: Any) -> Any:
    mask = context.get_value_type(MASK)
    return builder.select(value, mask([1] * LANES), mask([0] * LANES))


@extending.lower_cast(VectorType, WideVectorType)
def _spread_vector(context: Any, builder: Any, given: Any, _: Any, value: Any) -> Any:
    places = range(len(given.hint._fields))
    return cgutils.pack_array(
        builder, [shuffle(builder, value, value, [i] * LANES) for i in places]
    )


@extending.lower_cast(types.BaseNamedTuple, types.BaseNamedTuple)
def _spread_value(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    parts = zip(cgutils.unpack_tuple(builder, value), given, wanted, strict=True)
    return context.make_tuple(builder, wanted, [context.cast(builder, *part) for part in parts])


@extending.infer_getattr
class _Parts(AttributeTemplate):
    key = WideVectorType

    def generic_resolve(self, vector: WideVectorType, name: str) -> Any:
        return REAL if name in vector.hint._fields else None


@extending.lower_getattr_generic(WideVectorType)
def _get_part(context: Any, builder: Any, vector: WideVectorType, packs: Any, name: str) -> Any:
    return builder.extract_value(packs, vector.hint._fields.index(name))


def _wide(*kinds: Any) -> Any:
    """The type that holds any of these on every lane."""
    for kind in kinds:
        hint = getattr(kind, "instance_class", None) or getattr(kind, "hint", float)
        if hint is not float:
            return numba_type(widen(hint))
    return REAL


def _each_pack(builder: Any, act: Callable[..., Any], operands: list[Any], shape: Any) -> Any:
    """`act` on like parts of the operands. One that is a single pack goes with every part."""
    if isinstance(shape, ir.VectorType):
        return act(builder, *operands)
    result = shape(None)
    for index, part in enumerate(shape.elements):
        parts = [
            value if isinstance(value.type, ir.VectorType) else builder.extract_value(value, index)
            for value in operands
        ]
        result = builder.insert_value(result, _each_pack(builder, act, parts, part), index)
    return result


def _lanewise(act: Callable[..., Any], context: Any, builder: Any, sig: Any, args: Any) -> Any:
    operands = [
        value if kind == MASK else context.cast(builder, value, kind, _wide(kind))
        for value, kind in zip(args, sig.args, strict=True)
    ]
    return _each_pack(builder, act, operands, context.get_value_type(sig.return_type))


def _define(function: Any, count: int, act: Callable[..., Any], result: Any = _wide) -> None:
    """`function` of `count` arguments, of which at least one is wide."""
    plain = (types.Number, VectorType)
    for first in range(count):
        kinds = [*[plain] * first, WideType, *[(WideType, *plain)] * (count - first - 1)]
        builtin(function, result, *kinds)(partial(_lanewise, act))


def _instruction(name: str, builder: Any, *packs: Any) -> Any:
    return getattr(builder, name)(*packs, flags=["contract"])


def _intrinsic(name: str, builder: Any, *packs: Any) -> Any:
    kind, symbol = ir.FunctionType(PACK, [PACK] * len(packs)), f"llvm.{name}.v{LANES}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), packs)


def _library(name: str, builder: Any, *packs: Any) -> Any:
    """A function of the C library, one lane at a time."""
    kind = ir.FunctionType(PACK.element, [PACK.element] * len(packs))
    function, result = cgutils.get_or_insert_function(builder.module, kind, name), PACK(None)
    for lane in map(LANE, range(LANES)):
        value = builder.call(function, [builder.extract_element(pack, lane) for pack in packs])
        result = builder.insert_element(result, value, lane)
    return result


def _compare(relation: str, builder: Any, a: Any, b: Any) -> Any:
    return (builder.fcmp_unordered if relation == "!=" else builder.fcmp_ordered)(relation, a, b)


def _extreme(relation: str, builder: Any, *packs: Any) -> Any:
    return reduce(lambda a, b: builder.select(_compare(relation, builder, b, a), b, a), packs)


for _name in ("add", "sub", "mul", "truediv"):
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_operator, 2, partial(_instruction, f"f{_name[-3:]}"))
_define(operator.neg, 1, partial(_instruction, "fneg"))
_define(abs, 1, partial(_intrinsic, "fabs"))
for _name, _count in {"sqrt": 1, "floor": 1, "copysign": 2}.items():
    _define(getattr(math, _name), _count, partial(_intrinsic, _name))
for _name, _count in {"sin": 1, "cos": 1, "atan": 1, "atan2": 2}.items():
    _define(getattr(math, _name), _count, partial(_library, _name))
for _count in (2, 3):
    _define(min, _count, partial(_extreme, "<"))
    _define(max, _count, partial(_extreme, ">"))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), 2, partial(_compare, _sign), lambda *_: MASK)
_define(declare.rounded_down, 1, partial(_intrinsic, "floor"))


@builtin(declare.rounded_down, lambda _: types.float64, types.Float)
def _rounded_down(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.call(builder.module.declare_intrinsic("llvm.floor", [args[0].type]), args)


def _logic(act: Callable[..., Any], context: Any, builder: Any, sig: Any, args: Any) -> Any:
    given = zip(args, sig.args, strict=True)
    return act(builder, *(context.cast(builder, *each, sig.return_type) for each in given))


def _unless(builder: Any, a: Any, b: Any) -> Any:
    return builder.and_(a, builder.not_(b))


for _function, _act in {
    operator.and_: ir.IRBuilder.and_,
    operator.iand: ir.IRBuilder.and_,
    operator.or_: ir.IRBuilder.or_,
    operator.ior: ir.IRBuilder.or_,
    declare.unless: _unless,
}.items():
    for _kinds in ((MaskType, (MaskType, types.Boolean)), (types.Boolean, MaskType)):
        builtin(_function, lambda *_: MASK, *_kinds)(partial(_logic, _act))
builtin(declare.unless, lambda *_: types.boolean, types.Boolean, types.Boolean)(
    partial(_logic, _unless)
)

builtin(declare.select, lambda _, a, b: _wide(a, b), MaskType, types.Type, types.Type)(
    partial(_lanewise, ir.IRBuilder.select)
)


def _either(_: Any, a: Any, b: Any) -> Any:
    if isinstance(a, types.Number) and isinstance(b, types.Number):
        return types.float64
    return a if a == b else _wide(a, b)


@builtin(declare.select, _either, types.Boolean, types.Type, types.Type)
def _select(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    choices = (context.cast(builder, args[i], sig.args[i], sig.return_type) for i in (1, 2))
    return builder.select(args[0], *choices)


@builtin(declare.everywhere, lambda _: types.boolean, (MaskType, types.Boolean))
def _everywhere(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    if sig.args[0] != MASK:
        return args[0]
    bits = builder.bitcast(args[0], ir.IntType(LANES))
    return builder.icmp_unsigned("==", bits, bits.type(-1))


@builtin(declare.anywhere, lambda _: types.boolean, (MaskType, types.Boolean))
def _anywhere(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    if sig.args[0] != MASK:
        return args[0]
    bits = builder.bitcast(args[0], ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _narrow(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return numba_type(kind.instance_class)
    return numba_type(kind.hint) if isinstance(kind, WideType) else kind


def _extract(context: Any, builder: Any, kind: Any, value: Any, lane: Any) -> Any:
    if isinstance(kind, PackType):
        return builder.extract_element(value, lane)
    if isinstance(kind, WideVectorType):
        packs, register = cgutils.unpack_tuple(builder, value), REGISTER(None)
        for place in range(REGISTER.count):
            part = builder.extract_element(packs[min(place, len(packs) - 1)], lane)
            register = builder.insert_element(register, part, LANE(place))
        return register
    if isinstance(kind, types.BaseNamedTuple):
        given = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        parts = [_extract(context, builder, *each, lane) for each in given]
        return context.make_tuple(builder, _narrow(kind), parts)
    return value


@builtin(declare.on_lane, lambda kind, _: _narrow(kind), types.Type, types.Integer)
def _on_lane(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    lane = builder.and_(args[1], args[1].type(LANES - 1))
    return _extract(context, builder, sig.args[0], args[0], lane)


@builtin(declare.is_lane, lambda _: MASK, types.Integer)
def _is_lane(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    lane = context.cast(builder, args[0], sig.args[0], REAL)
    return builder.fcmp_ordered("==", lane, PACK([float(index) for index in range(LANES)]))
