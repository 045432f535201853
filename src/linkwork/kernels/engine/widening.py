"""Copies records that one world's kernels have filled to every lane of new ones."""

import ctypes
from typing import Any, get_args

import numpy as np

from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.jit.layout import Form, Rows, allocate, fields, form, layout, widen


def table_at(hint: Any, address: int, count: int) -> Rows:
    """A table in place. Its owner has to outlive the array."""
    empty = allocate(hint, 0)
    if not count:
        return empty
    memory: Any = (ctypes.c_char * (count * layout(hint).size)).from_address(address)
    return np.ndarray((count, *empty.shape[1:]), empty.dtype, memory)


def field_table(record: Rows, cls: type, name: str) -> Rows:
    """The table that a field of one record points to, in place."""
    address, count = record[name].item()
    return table_at(get_args(fields(cls)[name])[0], address, count)


def spread(hint: Any, narrow: Rows, wide: Rows) -> None:
    """Give every lane the numbers of `narrow`, which broadcasts. Addresses are left out."""
    match form(hint):
        case Form.SCALAR:
            wide[...] = narrow[..., None] if hint is float else narrow
        case Form.VECTOR:
            for index, name in enumerate(fields(hint)):
                wide[name] = narrow[..., index, None]
        case Form.VALUE | Form.RECORD:
            for name, part in fields(hint).items():
                spread(part, narrow[name], wide[name])


def widened(hint: Any, narrow: Rows, copies: int = 1) -> Rows:
    """So many copies of a table, one after the other, with the same on every lane."""
    wide = allocate(widen(hint), copies * len(narrow))
    spread(hint, narrow, wide.reshape(copies, len(narrow), *wide.shape[1:]))
    return wide


def widen_tables(cls: type, narrow: Rows, wide: Rows, names: tuple[str, ...]) -> list[Rows]:
    """Point these fields of a wide record at wide copies of a narrow one's. Gives the copies."""
    tables = []
    for name in names:
        tables.append(widened(get_args(fields(cls)[name])[0], field_table(narrow, cls, name)))
        wide[name] = span(tables[-1])
    return tables
