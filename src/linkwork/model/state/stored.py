"""A snapshot taken apart, with its tables by the names that this version gives their fields."""

import json
from typing import Any, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.jit.layout import WORD, Rows
from linkwork.model.state import codecs as c
from linkwork.model.state.envelope import SNAPSHOT, LaterFormat
from linkwork.model.state.layouts import DESCRIPTION, FORMER

_WIDTH = c.scalar(int, "from 1 to 4", lambda width: 1 <= width <= 4)
_DESCRIPTION = c.keyed(c.several(c.parts(c.NAME, c.NAME, _WIDTH)))


class Contents(NamedTuple):
    manifest: dict[str, Any]
    constants: memoryview
    tables: dict[str, tuple[int, dict[str, Rows]]]
    size: int


def parsed(text: bytes | memoryview) -> dict[str, Any]:
    try:
        value = json.loads(bytes(text).decode())
    except (ValueError, RecursionError):
        raise ModelError("its manifest is no JSON") from None
    if type(value) is not dict:
        raise ModelError("its manifest is no JSON object")
    return value


def contents_of(data: bytes) -> Contents:
    sections = SNAPSHOT.open(data)
    with SNAPSHOT.blamed():
        if len(sections) != 3:
            raise ModelError(f"it has {len(sections)} sections, and needs 3")
        text, constants, words = sections
        manifest = parsed(text)
        described = c.Fields(tables=_DESCRIPTION).read({"tables": manifest.pop("tables", 0)}, None)
        return Contents(manifest, constants, _split(described["tables"], words), len(data))


def _split(described: dict[str, Any], data: memoryview) -> dict[str, tuple[int, dict[str, Rows]]]:
    words, start = np.frombuffer(data[: len(data) // WORD * WORD], "<i8"), len(described)
    counts = words[:start].tolist()
    widths = [sum(width for _, _, width in columns) for columns in described.values()]
    sound = len(counts) == start and min(counts, default=0) >= 0 and 0 not in widths
    if not sound or WORD * (start + sum(map(int.__mul__, counts, widths))) != len(data):
        raise ModelError("its tables are not as long as it says")
    tables = {}
    for (name, columns), count, width in zip(described.items(), counts, widths, strict=True):
        rows = words[start : start + count * width].reshape(count, width)
        tables[name], start = (count, _columns(name, columns, rows)), start + rows.size
    return tables


def _columns(table: str, described: Any, rows: Rows) -> dict[str, Rows]:
    known = {name: (kind, width) for name, kind, width in DESCRIPTION.get(table, ())}
    columns, start = {}, 0
    for written, kind, width in described:
        if name := FORMER.get(table, {}).get(written, written):
            if name not in known:
                raise LaterFormat(f"a field {name[:40]!r} in its table {table[:40]!r}")
            if known[name] != (kind, width) or name in columns:
                raise ModelError(f"its table of {table} has a wrong entry for {name}")
            columns[name] = rows[:, start : start + width]
        start += width
    return columns
