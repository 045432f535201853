"""A world's tables as one run of words: out of the world, and back in."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Frame, Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.engine import restoring
from linkwork.kernels.engine.columns import Column
from linkwork.kernels.engine.searches import Aim
from linkwork.kernels.engine.sheets import Sheets, Source
from linkwork.kernels.engine.tree_memory import TreeMemory
from linkwork.kernels.jit.layout import WORD, Rows, allocate, layout, offset
from linkwork.kernels.records.formula import Signal
from linkwork.kernels.records.transfer import Errand, Kind
from linkwork.kernels.records.tree import Turning
from linkwork.model.forces.loads import Load
from linkwork.model.state.events import StoredEvents, event_rows
from linkwork.model.state.layouts import LAYOUTS, Happening, LastStep, Target

if TYPE_CHECKING:
    from linkwork.model.world import World

POOLED = ("bodies", "joints", "axes", "loads", "signals")
TARGETS, MANIFOLDS, HAPPENINGS = VARYING = (-3, -2, -1)  # the last sources, and the last tables
Stored = Mapping[str, tuple[int, Mapping[str, Rows]]]  # by table: its length, and some columns


class Cell(NamedTuple):
    table: str
    index_: int  # among the table's rows
    column: Column
    value: Any


def decoded(column: Column, words: Rows) -> Any:
    """A number, a flag or a tuple."""
    values = words.view(np.float64 if column.kind >= Kind.REAL else np.int64).tolist()
    if column.kind == Kind.FLAG and values[0] in (0, 1):
        return bool(values[0])
    return values[0] if column.width == 1 else tuple(values)


def _turn_slots(memory: TreeMemory) -> Rows:
    """Where each quaternion starts in q."""
    balls = memory.segments["middle"][memory.segments["turning"] == Turning.BALL]
    return np.ascontiguousarray(memory.dofs["slot"][balls])


class Words:
    """Some tables of a world. It is good until rows are added or freed."""

    def __init__(self, world: World, sources: Mapping[str, list[tuple[Rows, Rows | None]]]) -> None:
        self.sources, self._engine, flat = sources, world._engine, []
        for name, arrays in sources.items():
            spots, word = LAYOUTS[name].spots.copy(), 0
            for column in LAYOUTS[name].columns:
                if column.rule.rows:
                    spots["most"][word] = getattr(self._engine, column.rule.rows).count - 1
                word += column.width
            flat += [Source(array, spots, rows) for array, rows in arrays]
        self.sheets = Sheets(flat, self._engine._lock)
        self.counts = [
            sum(len(array if rows is None else rows) for array, rows in arrays)
            for arrays in sources.values()
        ]

    def split(self) -> Iterator[tuple[str, Rows]]:
        """Each table's part of the buffer, with a row of words for each of its rows."""
        words, start = np.frombuffer(self.sheets.words, np.int64), 0
        for name, count in zip(self.sources, self.counts, strict=True):
            width = len(LAYOUTS[name].spots)
            yield name, words[start : start + count * width].reshape(count, width)
            start += count * width

    def columns(self) -> Iterator[tuple[str, Column, Rows]]:
        for name, table in self.split():
            start = 0
            for column in LAYOUTS[name].columns:
                yield name, column, table[:, start : start + column.width]
                start += column.width

    def find_stray(self) -> Cell | None:
        """The first value in the buffer that is out of range."""
        if (word := self.sheets.run(Errand.CHECK)) < 0:
            return None
        for name, table in self.split():
            if word < table.size:
                index, at = divmod(word, table.shape[1])
                start = 0
                for column in LAYOUTS[name].columns:
                    if at < start + column.width:
                        value = decoded(column, table[index, start : start + column.width])
                        return Cell(name, index, column, value)
                    start += column.width
            word -= table.size
        return None

    def fill(self, stored: Stored) -> None:
        """Check a snapshot's tables, and write them to a new world. What they lack stays."""
        for name, count in zip(self.sources, self.counts, strict=True):
            if name in stored and stored[name][0] != count:
                raise ModelError(f"it has {stored[name][0]} rows of {name}, and needs {count}")
        self.sheets.run(Errand.PACK)
        for name, column, words in self.columns():
            if name in stored and column.name in stored[name][1]:
                words[:] = stored[name][1][column.name]
        if cell := self.find_stray():
            place = f"{cell.table}[{cell.index_}]"
            raise ModelError(f"{place}: {cell.column.name} cannot be {cell.value}")
        self.sheets.run(Errand.UNPACK)


def pooled(world: World) -> dict[str, list[tuple[Rows, Rows | None]]]:
    pools = {name: getattr(world._engine, name) for name in POOLED}
    return {name: [(pool.array, restoring.taken_rows(pool))] for name, pool in pools.items()}


class Tables(Words):
    """All of them. What Python holds of them passes through arrays of its own."""

    def __init__(self, world: World) -> None:
        engine, self._world = world._engine, world
        self._controls = list(world._articulations.controls.values())
        self._loads = [force for force in world._forces.values() if isinstance(force, Load)]
        self._values, self._last = np.zeros(len(self._controls)), allocate(LastStep, 1)["substeps"]
        memories = [grove.current for grove in engine.groves if grove.current]
        turns = [_turn_slots(memory) for memory in memories]
        others = [
            np.delete(np.arange(memory.nq), slots[:, None] + np.arange(4))
            for memory, slots in zip(memories, turns, strict=True)
        ]
        # An input's value is the first word of its signal's `position`.
        inputs = np.array(list(world._signals.inputs._rows.values()), np.int64)
        inputs = (inputs * layout(Signal).size + offset(Signal, "position")) // WORD
        sources: dict[str, Any] = pooled(world) | {
            "world": [(engine._memory["world"].view(np.uint8), np.zeros(1, np.int64))],
            "ground": [(engine.bodies.array[:1], None)],
            "inputs": [(engine.signals.array.view(np.int64), inputs)],
            "trees": [(engine.trees.array, np.array([g.row for g in engine.groves], np.int64))],
            "coordinates": [(m.q, slots) for m, slots in zip(memories, others, strict=True)],
            "turns": [(m.q, slots) for m, slots in zip(memories, turns, strict=True)],
            "rates": [(memory.qd, None) for memory in memories],
            "dofs": [(memory.dofs, None) for memory in memories],
            "controls": [(self._values, None)],
            "last_step": [(self._last, None)],
        }
        for name in list(LAYOUTS)[TARGETS:]:
            sources[name] = [(allocate(LAYOUTS[name].record, 0), None)]
        super().__init__(world, {name: sources[name] for name in LAYOUTS})
        self._spare = {TARGETS: allocate(Target, 0), HAPPENINGS: allocate(Happening, 0)}
        self._by_row = tuple(world._bodies._by_row), tuple(world._joints._by_row)
        self._manifolds = restoring.ManifoldTable(engine)
        self._header = struct.Struct(f"<{len(LAYOUTS)}Q")
        self._widths = [len(table.spots) * WORD for table in LAYOUTS.values()][TARGETS:]
        self._fixed_size = self._header.size + self.sheets.size

    def _count(self, counts: Sequence[int]) -> None:
        """Set the lengths of the varying tables."""
        if counts != self.counts[TARGETS:]:
            self.counts[TARGETS:] = counts
            for which in VARYING:
                self.sheets.recount(which, counts[which])

    def _make_room(self) -> None:
        """For the rows that were counted, in the world too."""
        if self.counts[MANIFOLDS] != self._engine.world.manifold_count:
            self._manifolds.resize(self.counts[MANIFOLDS])
        self._point()

    def _point(self) -> None:
        """Give the varying tables arrays that are long enough."""
        for which, rows in self._spare.items():
            if self.counts[which] > len(rows):
                self._spare[which] = rows = np.zeros(2 * self.counts[which], rows.dtype)
                self.sheets.point(which, rows, rows.ctypes.data)
        if self.counts[MANIFOLDS]:
            self.sheets.point(MANIFOLDS, *self._manifolds.find())

    def pack(self, errand: Errand, *, last_step: bool = True) -> tuple[bytes, memoryview]:
        """The lengths of the tables, and their rows, which are good until the next call."""
        engine, events = self._engine, event_rows(self._world) if last_step else []
        if self._controls:
            self._values[:] = [control.value[0] for control in self._controls]
        self._last[0] = engine.substeps if last_step else 0
        with engine._lock:  # another thread may be stepping
            self._count([len(engine.aims), engine.world.manifold_count, len(events)])
            self._point()
            for which, rows in ((TARGETS, list(engine.aims.items())), (HAPPENINGS, events)):
                if rows:
                    self._spare[which][: len(rows)] = rows
            self.sheets.run_locked(errand, engine.world.tick)
        return self._header.pack(*self.counts), self.sheets.words

    def take(self, data: memoryview) -> bool:
        """Restore from sound tables in which only the state differs, and say if they were such."""
        sheets, start = self.sheets, self._header.size
        if len(data) < start:
            return False
        *fixed, a, b, c = self._header.unpack_from(data)
        i, j, k = self._widths
        if fixed != self.counts[:TARGETS] or len(data) != self._fixed_size + a * i + b * j + c * k:
            return False
        self._count([a, b, c])
        sheets.words[:] = data[start:]
        if sheets.run(Errand.MATCH) >= 0:
            return False
        self._make_room()
        sheets.run(Errand.REFRESH)
        self._hand_on()
        return True

    def fill(self, stored: Stored) -> None:
        self._count([stored[name][0] if name in stored else 0 for name in LAYOUTS][TARGETS:])
        self._make_room()
        super().fill(stored)
        self._hand_on()

    def _hand_on(self) -> None:
        world, engine, (targets, _, events) = self._world, self._engine, self.counts[TARGETS:]
        for control, value in zip(self._controls, self._values.tolist(), strict=True):
            control.value[0] = value
        for load in self._loads:
            load._read_back()
        engine._machine.substeps = self._last.item()
        if targets or engine.aims:
            rows = self._spare[TARGETS][:targets]
            restoring.set_aims(engine, {int(row["body"]): _aim(row["aim"]) for row in rows})
        world._events = ()
        if events:
            world._events = StoredEvents(self._spare[HAPPENINGS][:events].tobytes(), *self._by_row)
        restoring.forget(engine)


def _aim(row: Any) -> Aim:
    point, linear, angular = (Vec3(*row[name].tolist()) for name in ("point", "linear", "angular"))
    position, orientation = (row["target"][name].tolist() for name in Frame._fields)
    return Aim(point, Frame(Vec3(*position), Quat(*orientation)), linear, angular)
