"""A record as a list of named columns, which says nothing of how it lies in memory."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, get_args

import numpy as np

from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.layout import WORD, Form, Rows, allocate, fields, form, layout, offset
from linkwork.kernels.records.transfer import Kind, Role, Spot

LARGEST = sys.float_info.max
LARGEST_WHOLE = 2**62
_SCALARS = {bool: Kind.FLAG, int: Kind.WHOLE, float: Kind.REAL}


class Rule(NamedTuple):
    """What a field may hold. One with no rule is part of the state, and any finite number."""

    least: float = -LARGEST
    most: float = LARGEST
    role: Role = Role.STATE
    rows: str = ""  # it is below the length of the table of this name
    tally: str = ""  # for a field that holds its items in place: the one that counts them
    unit: bool = True  # its quaternions have the length 1


Rules = Mapping[str, Rule | None]  # by a field's path or by its start; None leaves it out


class Column(NamedTuple):
    name: str  # a path, such as "pose.position"
    kind: Kind
    width: int  # in words
    place: int  # in the record, in bytes
    rule: Rule
    tally: int = -1  # as in a `Spot`
    ordinal: int = 0


def columns_of(hint: Any, rules: Rules) -> tuple[Column, ...]:
    """Of all fields that the rules do not leave out, which they have to do with addresses."""
    return tuple(_flatten(hint, Column("", Kind.REAL, 1, 0, Rule()), rules))


def _flatten(hint: Any, whole: Column, rules: Rules) -> Iterator[Column]:
    shape = form(hint)
    if shape is Form.SCALAR:
        yield whole._replace(kind=_SCALARS[hint])
    elif hint in (Vec3, Quat):
        kind = Kind.TURN if hint is Quat and whole.rule.unit else Kind.REAL
        yield whole._replace(kind=kind, width=len(fields(hint)))
    elif shape is Form.INLINE:
        table, inline = get_args(hint)
        (item,) = get_args(table)
        for i in range(inline.length):
            one = whole._replace(
                name=f"{whole.name}.{i}", place=whole.place + i * layout(item).size
            )
            yield from _flatten(item, one._replace(ordinal=i) if one.tally >= 0 else one, rules)
    elif shape in (Form.VECTOR, Form.VALUE, Form.RECORD):
        for i, (name, inner) in enumerate(fields(hint).items()):
            place = whole.place + (i * WORD if shape is Form.VECTOR else offset(hint, name))
            path = f"{whole.name}.{name}".lstrip(".")
            general = ".".join(key for key in path.split(".") if not key.isdigit())
            if rule := rules.get(general, whole.rule):
                one = whole._replace(name=path, place=place, rule=rule)
                if general in rules and rule.tally:
                    one = one._replace(tally=whole.place + offset(hint, rule.tally))
                yield from _flatten(inner, one, rules)
    else:
        raise TypeError(f"{whole.name} is no plain data, so it needs a rule that leaves it out.")


def spots_of(columns: tuple[Column, ...]) -> Rows:
    """A `Spot` for each word. Those of a row's index have yet to be given their `most`."""
    spots = []
    for column in columns:
        rule = column.rule
        least, most = (0, 1) if column.kind == Kind.FLAG else (rule.least, rule.most)
        if column.kind == Kind.WHOLE:
            least, most = max(least, -LARGEST_WHOLE), min(most, LARGEST_WHOLE)
        for i in range(column.width):
            kind = min(column.kind, Kind.REAL) if i else column.kind
            place = column.place + i * WORD
            spots.append((place, kind, rule.role, least, most, column.tally, column.ordinal))
    table = allocate(Spot, len(spots))
    table[:] = spots
    return table


def read_column(record: Rows, column: Column) -> Rows:
    """A column of one record, as packed words."""
    data = np.frombuffer(record.tobytes(), np.uint8)[column.place :]
    if column.kind == Kind.FLAG:
        return data[:1].astype(np.int64)
    return data[: column.width * WORD].view(np.int64)
