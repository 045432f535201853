"""Finds the first entity and field in which two worlds differ."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from linkwork.kernels.engine.columns import read_column
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.records.transfer import Errand, Role
from linkwork.model.joints.direction import NAMES
from linkwork.model.state.entities import entity_of, field_of
from linkwork.model.state.kinds import REGISTRIES
from linkwork.model.state.layouts import LAYOUTS
from linkwork.model.state.tables import decoded

if TYPE_CHECKING:
    from linkwork.model.world import World

_GROUPS = ("given", "options")  # of fields, which mean nothing to a user
_TIES = ("row", "tree", "rows")  # these differ as a consequence of much else


class Difference(NamedTuple):
    """An `entity`, such as "Body 'rod'", whose `field` is `ours` in one world and `theirs` in the
    other. What one of them lacks has the field "alive"."""

    entity: str
    field: str
    ours: Any
    theirs: Any

    def __str__(self) -> str:
        return f"{self.entity}: {self.field} is {self.ours!r} here and {self.theirs!r} there."


class Side:
    """What counts of one world."""

    def __init__(self, world: World) -> None:
        self.world, keeper = world, world._keep()
        with keeper._lock:
            self.writer, self.tables = keeper.settled()
            self.tables.pack(Errand.DIGEST, last_step=False)
            self.columns = {(t, c.name): words.copy() for t, c, words in self.tables.columns()}

    def expanded(self, value: Any, key: str = "") -> Any:
        """A part of the manifest, with its shapes and its arrays in place of their numbers."""
        if key == "shapes":
            return [self.expanded(self.writer.compared["shapes"][index]) for index in value]
        if isinstance(value, list):
            return [self.expanded(item) for item in value]
        if isinstance(value, dict) and value.keys() == {"at", "length"} and key != "parameters":
            return self.writer.arrays[value["at"], value["length"]].tolist()
        if isinstance(value, dict):
            return {name: self.expanded(item, name) for name, item in value.items()}
        return value

    def options(self, name: str) -> Rows:
        """A column of the axes, with a row for each direction of each joint."""
        engine, column = self.world._engine, _AXIS_COLUMNS[name]
        words = np.tile(read_column(engine.axes.array[:1], column), (engine.axes.count, 1))
        words[self.tables.sources["axes"][0][1]] = self.columns["axes", name]
        joints = self.tables.sources["joints"][0][1]
        options: Rows = words[engine.joints.rows["axes"][joints].ravel()]
        return options


_AXIS_COLUMNS = {column.name: column for column in LAYOUTS["axes"].columns}


def first_difference(one: World, other: World) -> Difference | None:
    a, b = Side(one), Side(other)
    if a.writer.digest != b.writer.digest:
        found = list(_in_manifests(a, b))
        return min(found, key=lambda difference: difference.field in _TIES)
    return next(_in_tables(a, b), None)


def _within(path: str, ours: Any, theirs: Any) -> Iterator[tuple[str, Any, Any]]:
    """The fields that differ. Those that are not written, at their default, read as None."""
    if isinstance(ours, dict) or isinstance(theirs, dict):
        ours, theirs = ours or {}, theirs or {}
        for key in ours | theirs:
            inner = path if key in _GROUPS else f"{path}.{key}".lstrip(".")
            yield from _within(inner, ours.get(key), theirs.get(key))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs) > 0:
        if isinstance(ours[0], dict | list) or len(ours) > 4:
            for index, pair in enumerate(zip(ours, theirs, strict=True)):
                yield from _within(f"{path}[{index}]", *pair)
        elif repr(ours) != repr(theirs):
            yield path, ours, theirs
    elif repr(ours) != repr(theirs):
        yield path, ours, theirs


def _in_manifests(a: Side, b: Side) -> Iterator[Difference]:
    ours, theirs = a.writer.compared, b.writer.compared
    for key in REGISTRIES:
        here, there = ({entry["name"]: entry for entry in m[key]} for m in (ours, theirs))
        for name, entry in (here | there).items():
            if (name in here) != (name in there):
                yield Difference(f"{entry['kind']} {name!r}", "alive", name in here, name in there)
    for key in [key for key in ours if key != "shapes"]:
        if key in REGISTRIES:
            for index, (x, y) in enumerate(zip_longest(ours[key], theirs[key])):
                if not x or not y or x["name"] != y["name"]:
                    yield Difference("World", f"{key}[{index}]", x and x["name"], y and y["name"])
                    break
                for found in _within("", a.expanded(x), b.expanded(y)):
                    yield Difference(f"{x['kind']} {x['name']!r}", *found)
        else:
            entity, path = ("Body 'ground'", "") if key == "ground" else ("World", key)
            for found in _within(path, a.expanded(ours[key]), b.expanded(theirs[key])):
                yield Difference(entity, *found)
    yield Difference("World", "distinct shapes", ours["shapes"], theirs["shapes"])


def _in_tables(a: Side, b: Side) -> Iterator[Difference]:
    """What only follows from an edit comes last, so that the edit itself is named."""
    for consequent in (False, True):
        for table in sorted(LAYOUTS, key=lambda table: (table != "world", table != "controls")):
            if table == "axes" and not consequent:
                yield from _in_options(a, b)
            else:
                yield from _in_table(a, b, table, consequent)


def _in_table(a: Side, b: Side, table: str, consequent: bool) -> Iterator[Difference]:
    found = []
    for column in LAYOUTS[table].columns:
        if consequent == (column.rule.role == Role.TICK or column.name.startswith("axes.")) or (
            table == "axes"
        ):
            ours, theirs = a.columns[table, column.name], b.columns[table, column.name]
            if len(ours) != len(theirs):
                yield Difference("World", f"the number of {table}", len(ours), len(theirs))
                return
            for index in np.flatnonzero((ours != theirs).any(axis=1))[:1].tolist():
                values = decoded(column, ours[index]), decoded(column, theirs[index])
                found.append((index, column, values))
    if found:
        index, column, values = min(found, key=lambda cell: cell[0])
        yield Difference(*entity_of(a.world, a.tables, table, index, column), *values)


def _in_options(a: Side, b: Side) -> Iterator[Difference]:
    """By joint and direction, since one that has no options has no row."""
    found = []
    for name, column in _AXIS_COLUMNS.items():
        if name != "joint":
            ours, theirs = a.options(name), b.options(name)
            for index in np.flatnonzero((ours != theirs).any(axis=1))[:1].tolist():
                values = decoded(column, ours[index]), decoded(column, theirs[index])
                found.append((index, column, values))
    if found:
        index, column, values = min(found, key=lambda cell: cell[0])
        joint, direction = divmod(index, len(NAMES))
        entity, _ = entity_of(a.world, a.tables, "joints", joint, column)
        yield Difference(entity, f"{NAMES[direction]}.{field_of('axes', column)}", *values)
