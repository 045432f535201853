"""Code for reading and writing records and tables, and for calling stages."""

import operator
from typing import Any, get_args

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import callconv, cgutils, imputils
from numba.core.typing.templates import AttributeTemplate

from linkwork.kernels.jit import declare
from linkwork.kernels.jit.layout import WORD, Form, fields, form, layout, narrow, offset
from linkwork.kernels.jit.lowering.kinds import (
    CursorType,
    RecordType,
    StageType,
    TableType,
    builtin,
    numba_type,
)

INDEX = cgutils.intp_t


def _alias_class(builder: Any, hint: Any, access: Any) -> Any:
    """Tell LLVM that floats, integers and addresses never share memory, so loads can be kept."""
    name = "floats" if hint is float or form(hint) in (Form.VECTOR, Form.PACK) else "integers"
    if form(hint) in (Form.TABLE, Form.REFERENCE, Form.STAGE):
        name = "addresses"
    node = builder.module.add_metadata
    kind = node([name, node(["linkwork"]), INDEX(0)])
    access.set_metadata("tbaa", node([kind, kind, INDEX(0)]))
    return access


def at(builder: Any, pointer: Any, distance: Any) -> Any:
    return builder.gep(pointer, [INDEX(distance) if isinstance(distance, int) else distance], True)


def read(context: Any, builder: Any, hint: Any, pointer: Any) -> Any:
    match form(hint):
        case Form.RECORD:
            return pointer
        case Form.INLINE:
            return cgutils.pack_struct(builder, [pointer, INDEX(get_args(hint)[1].length)])
        case Form.VALUE:
            parts = [
                read(context, builder, part, at(builder, pointer, offset(hint, name)))
                for name, part in fields(hint).items()
            ]
            return context.make_tuple(builder, numba_type(hint), parts)
    model = context.data_model_manager[numba_type(hint)]
    pointer = builder.bitcast(pointer, model.get_data_type().as_pointer())
    load = builder.load(pointer, align=min(WORD, layout(hint).alignment))
    return model.from_data(builder, _alias_class(builder, hint, load))


def write(context: Any, builder: Any, hint: Any, pointer: Any, value: Any) -> None:
    if form(hint) in (Form.RECORD, Form.INLINE):
        raise numba.TypingError("assign to the parts of a record, not to the record")
    if form(hint) is Form.VALUE:
        for index, (name, part) in enumerate(fields(hint).items()):
            place = at(builder, pointer, offset(hint, name))
            write(context, builder, part, place, builder.extract_value(value, index))
        return
    data = context.data_model_manager[numba_type(hint)].as_data(builder, value)
    pointer = builder.bitcast(pointer, data.type.as_pointer())
    _alias_class(builder, hint, builder.store(data, pointer, min(WORD, layout(hint).alignment)))


def require(context: Any, builder: Any, holds: Any, complaint: str) -> None:
    with builder.if_then(builder.not_(holds), likely=False):
        message = f"{complaint} in {builder.module.name.split('$')[0]}"
        context.call_conv.return_user_exc(builder, IndexError, (message,))


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        hint = fields(record.hint).get(name)
        return hint and numba_type(hint)


@extending.lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, pointer: Any, name: str) -> Any:
    place = at(builder, pointer, offset(record.hint, name))
    return read(context, builder, fields(record.hint)[name], place)


@extending.lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    cls = sig.args[0].hint
    value = context.cast(builder, args[1], sig.args[1], numba_type(fields(cls)[name]))
    write(context, builder, fields(cls)[name], at(builder, args[0], offset(cls, name)), value)


def address_of(builder: Any, hint: Any, table: Any, index: Any) -> Any:
    distance = builder.mul(index, INDEX(layout(hint).size), flags=["nsw"])
    return at(builder, builder.extract_value(table, 0), distance)


def _item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    hint, index = sig.args[0].hint, context.cast(builder, args[1], sig.args[1], types.intp)
    inside = builder.icmp_unsigned("<", index, builder.extract_value(args[0], 1))
    require(context, builder, inside, f"index outside a table of {narrow(hint).__name__}")
    return address_of(builder, hint, args[0], index)


@builtin(operator.getitem, lambda table, _: numba_type(table.hint), TableType, types.Integer)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return read(context, builder, sig.args[0].hint, _item(context, builder, sig, args))


@builtin(operator.setitem, lambda *_: types.none, TableType, types.Integer, types.Type)
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> None:
    hint = sig.args[0].hint
    value = context.cast(builder, args[2], sig.args[2], numba_type(hint))
    write(context, builder, hint, _item(context, builder, sig, args), value)


@builtin(len, lambda _: types.intp, TableType)
def _count(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@extending.lower_builtin("getiter", TableType)
def _cursor(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, INDEX(0))
    return cgutils.pack_struct(builder, [*cgutils.unpack_tuple(builder, args[0]), index])


@extending.lower_builtin("iternext", CursorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    hint, slot = sig.args[0].hint, builder.extract_value(args[0], 2)
    index = builder.load(slot)
    more = builder.icmp_signed("<", index, builder.extract_value(args[0], 1))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(read(context, builder, hint, address_of(builder, hint, args[0], index)))
        builder.store(builder.add(index, INDEX(1), flags=["nsw"]), slot)


@builtin(declare.part, lambda table, *_: table, TableType, types.Integer, types.Integer)
def _part(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    table, start, stop = args
    ordered = builder.icmp_unsigned("<=", start, stop)
    inside = builder.icmp_unsigned("<=", stop, builder.extract_value(table, 1))
    require(context, builder, builder.and_(ordered, inside), "range outside a table")
    first = address_of(builder, sig.args[0].hint, table, start)
    return cgutils.pack_struct(builder, [first, builder.sub(stop, start)])


@builtin(declare.recast, lambda _, like: like, TableType, TableType)
def _recast(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    address, count = cgutils.unpack_tuple(builder, args[0])
    old, new = (INDEX(layout(table.hint).size) for table in sig.args)
    return cgutils.pack_struct(builder, [address, builder.udiv(builder.mul(count, old), new)])


@builtin(declare.item_words, lambda _: types.intp, TableType)
def _item_words(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return INDEX(-(-layout(sig.args[0].hint).size // WORD))


@builtin(declare.floats, lambda _: TableType(float), RecordType)
def _floats(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return cgutils.pack_struct(builder, [args[0], INDEX(layout(sig.args[0].hint).size // WORD)])


@builtin(declare.claim, lambda _: types.intp, TableType)
def _claim(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    address, count = cgutils.unpack_tuple(builder, args[0])
    require(context, builder, builder.icmp_unsigned(">", count, INDEX(0)), "no count to claim from")
    return builder.atomic_rmw(
        "add", builder.bitcast(address, INDEX.as_pointer()), INDEX(1), "seq_cst"
    )


def _run_type(stage: StageType, record: RecordType) -> Any:
    if stage.hint != record.hint:
        raise numba.TypingError(f"a stage of {stage.hint} cannot run on {record.hint}")
    return types.none


@builtin(declare.run, _run_type, StageType, RecordType)
def _run(context: Any, builder: Any, sig: Any, args: Any) -> None:
    require(context, builder, cgutils.is_not_null(builder, args[0]), "a stage is not loaded")
    error = builder.call(args[0], [args[1]])
    with builder.if_then(cgutils.is_not_null(builder, error), likely=False):
        slot: ir.Argument = builder.function.args[1]
        builder.store(builder.bitcast(error, slot.type.pointee), slot)
        builder.ret(callconv.RETCODE_USEREXC)
