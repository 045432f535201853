"""Code that moves the fields of separate records onto lanes, and back."""

from typing import Any

from numba import extending
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate

from linkwork.kernels.jit import declare
from linkwork.kernels.jit.layout import VECTOR_WIDTH, WORD, Form, fields, form, offset, widen
from linkwork.kernels.jit.lowering.kinds import PACK, GatheredType, TableType, builtin, numba_type
from linkwork.kernels.jit.lowering.lanes import LANE, shuffle
from linkwork.kernels.jit.lowering.memory import INDEX, address_of, at, read, require, write
from linkwork.kernels.jit.target import LANES


@builtin(declare.gather, lambda table, _: GatheredType(table.hint), TableType, TableType)
def _gather(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    table, hint = args[0], sig.args[0].hint
    first, count = cgutils.unpack_tuple(builder, args[1])
    whole = builder.icmp_unsigned("==", count, INDEX(LANES))
    require(context, builder, whole, "not one index for each lane")
    places = []
    for lane in range(LANES):
        index = read(context, builder, int, at(builder, first, lane * WORD))
        inside = builder.icmp_unsigned("<", index, builder.extract_value(table, 1))
        require(context, builder, inside, f"index outside a table of {hint.__name__}")
        places.append(address_of(builder, hint, table, index))
    return cgutils.pack_array(builder, places)


def _of_floats(hint: Any) -> bool:
    if form(hint) is Form.VALUE:
        return all(map(_of_floats, fields(hint).values()))
    return hint is float or form(hint) is Form.VECTOR


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = GatheredType

    def generic_resolve(self, records: GatheredType, name: str) -> Any:
        hint = fields(records.hint).get(name)
        return numba_type(widen(hint)) if hint and _of_floats(hint) else None


def _joined(builder: Any, registers: list[Any]) -> Any:
    """One long register of all these. Their number is a power of two."""
    while len(registers) > 1:
        pairs = zip(registers[::2], registers[1::2], strict=True)
        registers = [shuffle(builder, a, b, [*range(2 * a.type.count)]) for a, b in pairs]
    return registers[0]


def _field(builder: Any, cls: Any, places: list[Any], name: str) -> tuple[Any, list[Any]]:
    return fields(cls)[name], [at(builder, place, offset(cls, name)) for place in places]


def _load(context: Any, builder: Any, hint: Any, places: list[Any]) -> Any:
    if form(hint) is Form.VALUE:
        parts = [_load(context, builder, *_field(builder, hint, places, n)) for n in fields(hint)]
        return context.make_tuple(builder, numba_type(widen(hint)), parts)
    values = [read(context, builder, hint, place) for place in places]
    if hint is float:
        pack = PACK(None)
        for lane, value in enumerate(values):
            pack = builder.insert_element(pack, value, LANE(lane))
        return pack
    row = _joined(builder, values)
    strides = ([*range(i, LANES * VECTOR_WIDTH, VECTOR_WIDTH)] for i in range(len(fields(hint))))
    return cgutils.pack_array(builder, [shuffle(builder, row, row, stride) for stride in strides])


def _store(context: Any, builder: Any, hint: Any, places: list[Any], value: Any) -> None:
    if form(hint) is Form.VALUE:
        for index, name in enumerate(fields(hint)):
            part = builder.extract_value(value, index)
            _store(context, builder, *_field(builder, hint, places, name), part)
        return
    if hint is float:
        values = [builder.extract_element(value, LANE(lane)) for lane in range(LANES)]
    else:
        packs = cgutils.unpack_tuple(builder, value)
        row = _joined(builder, (packs + packs[-1:])[:VECTOR_WIDTH])
        strides = ([*range(lane, LANES * VECTOR_WIDTH, LANES)] for lane in range(LANES))
        values = [shuffle(builder, row, row, stride) for stride in strides]
    for place, part in zip(places, values, strict=True):
        write(context, builder, hint, place, part)


@extending.lower_getattr_generic(GatheredType)
def _get_field(context: Any, builder: Any, records: GatheredType, array: Any, name: str) -> Any:
    places = cgutils.unpack_tuple(builder, array)
    return _load(context, builder, *_field(builder, records.hint, places, name))


@extending.lower_setattr_generic(GatheredType)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    hint, places = _field(builder, sig.args[0].hint, cgutils.unpack_tuple(builder, args[0]), name)
    value = context.cast(builder, args[1], sig.args[1], numba_type(widen(hint)))
    _store(context, builder, hint, places, value)
