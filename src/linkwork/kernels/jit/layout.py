"""Where each field of a record lies in memory, for NumPy and for compiled code alike."""

import ctypes
from enum import Enum, auto
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from linkwork.kernels.jit.declare import Inline, Lanes, Stage, Table
from linkwork.kernels.jit.target import LANES

WORD = 8
VECTOR_WIDTH = 4
CACHE_LINE = 64

Rows = np.ndarray[Any, np.dtype[Any]]


class Form(Enum):
    """What a type annotation stands for."""

    SCALAR = auto()
    PACK = auto()
    VECTOR = auto()
    VALUE = auto()
    RECORD = auto()
    REFERENCE = auto()
    TABLE = auto()
    INLINE = auto()
    STAGE = auto()


class Layout(NamedTuple):
    """`size` can exceed the dtype's, since a vector of three fills a register of four."""

    dtype: np.dtype[Any]
    size: int
    alignment: int


def is_wide(hint: Any) -> bool:
    """Whether it is `Lanes` of something."""
    return get_origin(hint) is Annotated and get_args(hint)[1:] == get_args(Lanes[float])[1:]


def narrow(hint: Any) -> Any:
    """What one lane holds."""
    return get_args(hint)[0] if is_wide(hint) else hint


def widen(hint: Any) -> Any:
    """The same with packs for floats, also in the tables and records that it leads to."""
    if is_wide(hint) or hint in (int, bool):
        return hint
    origin: Any = get_origin(hint)
    if origin is None:
        alias: Any = Lanes
        return alias[hint]
    inner, *notes = get_args(hint)
    return origin[widen(inner), *notes] if notes else origin[widen(inner)]


@cache
def fields(cls: Any) -> dict[str, Any]:
    if is_wide(cls):
        return {name: widen(hint) for name, hint in fields(narrow(cls)).items()}
    return get_type_hints(cls, include_extras=True)


@cache
def form(hint: Any) -> Form:
    origin = get_origin(hint)
    if hint in (float, int, bool):
        return Form.SCALAR
    if is_wide(hint):
        each = form(narrow(hint))
        return {Form.SCALAR: Form.PACK, Form.VECTOR: Form.VALUE}.get(each, each)
    if origin is Annotated:
        return Form.INLINE if isinstance(get_args(hint)[1], Inline) else Form.REFERENCE
    if origin in (Table, Stage):
        return Form.TABLE if origin is Table else Form.STAGE
    if not issubclass(hint, tuple):
        return Form.RECORD
    parts = list(fields(hint).values())
    return Form.VECTOR if parts in ([float] * 3, [float] * 4) else Form.VALUE


@cache
def layout(hint: Any) -> Layout:
    match form(hint):
        case Form.SCALAR:
            dtype = np.dtype({float: np.float64, int: np.int64, bool: np.bool_}[hint])
            return Layout(dtype, dtype.itemsize, dtype.itemsize)
        case Form.PACK:
            return Layout(np.dtype((np.float64, (LANES,))), LANES * WORD, LANES * WORD)
        case Form.REFERENCE | Form.STAGE:
            return Layout(np.dtype(np.int64), WORD, WORD)
        case Form.TABLE:
            return Layout(np.dtype([("address", np.int64), ("count", np.int64)]), 2 * WORD, WORD)
        case Form.VECTOR:
            size = VECTOR_WIDTH * WORD
            return Layout(np.dtype((np.float64, (len(fields(hint)),))), size, size)
        case Form.INLINE:
            table, inline = get_args(hint)
            item = layout(get_args(table)[0])
            items = np.dtype((_padded(item), (inline.length,)))
            return Layout(items, items.itemsize, item.alignment)
        case _:
            return _compound(hint)


def _padded(item: Layout) -> np.dtype[Any]:
    whole = item.size == item.dtype.itemsize
    return item.dtype if whole else np.dtype((np.float64, (VECTOR_WIDTH,)))


def _compound(cls: type) -> Layout:
    """The widest fields go first, so that none needs padding; names keep their declared order."""
    parts = {name: layout(hint) for name, hint in fields(cls).items()}
    offsets, size = {}, 0
    for name in sorted(parts, key=lambda name: -parts[name].alignment):
        offsets[name], size = size, size + parts[name].size
    alignment = max(WORD, *(part.alignment for part in parts.values()))
    size += -size % alignment
    description: Any = {
        "names": list(parts),
        "formats": [part.dtype for part in parts.values()],
        "offsets": [offsets[name] for name in parts],
        "itemsize": size,
    }
    return Layout(np.dtype(description), size, alignment)


def offset(cls: type, name: str) -> int:
    """The distance in bytes from the start of a record or value to one of its fields."""
    described: Any = layout(cls).dtype.fields
    return int(described[name][1])


def allocate(hint: Any, count: int) -> Rows:
    """A zeroed table on a cache line. It must outlive every record that points to it."""
    dtype = _padded(layout(hint))
    raw = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(count, dtype, raw, -raw.ctypes.data % CACHE_LINE)


@cache
def structure(cls: type) -> Any:
    """A record as a ctypes class, whose scalars Python reaches several times faster than NumPy's.

    Vectors are arrays; they and other values take a tuple. Addresses are left out.
    """
    members: list[tuple[str, Any]] = []
    end = 0
    for name in sorted(fields(cls), key=lambda name: offset(cls, name)):
        if (member := _member(fields(cls)[name])) is not None:
            members += [(f"_before_{name}", ctypes.c_char * (offset(cls, name) - end))]
            members += [(name, member)]
            end = offset(cls, name) + ctypes.sizeof(member)
    members += [("_after", ctypes.c_char * (layout(cls).size - end))]
    names = tuple(fields(cls))

    def initialise(self: Any, *parts: Any) -> None:
        for name, part in zip(names, parts, strict=False):
            setattr(self, name, part)

    body = {"_fields_": members, "__slots__": (), "__init__": initialise}
    return type(cls.__name__, (ctypes.Structure,), body)


def _member(hint: Any) -> Any:
    match form(hint):
        case Form.SCALAR:
            return {float: ctypes.c_double, int: ctypes.c_int64, bool: ctypes.c_bool}[hint]
        case Form.PACK:
            return ctypes.c_double * LANES
        case Form.VECTOR:
            return ctypes.c_double * len(fields(hint))
        case Form.VALUE | Form.RECORD:
            return structure(hint)
        case Form.INLINE:
            table, inline = get_args(hint)
            item = get_args(table)[0]
            wide = form(item) is Form.VECTOR
            return (ctypes.c_double * VECTOR_WIDTH if wide else _member(item)) * inline.length
        case _:
            return None
