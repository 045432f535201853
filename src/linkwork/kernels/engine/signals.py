"""The table of inputs, coordinates and formulas, as Python edits it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from linkwork.kernels.engine.pool import Pool
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.records.formula import Read, Signal

if TYPE_CHECKING:
    from linkwork.kernels.engine.tables import Tables


class Signals(Pool):
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.formulas: dict[int, tuple[Rows, Rows]] = {}  # each program, and what it reads
        self.forces: set[int] = set()  # the formulas that act
        super().__init__(Signal, tables._memory["world"]["signals"], lambda _: None, tables._lock)

    @property
    def stages(self) -> list[str]:
        """Those that its formulas need."""
        return ["evaluate"] * bool(self.formulas) + ["exert"] * bool(self.forces)

    def add(self) -> int:
        row, memory = super().add(), self._tables._memory
        with self._lock:
            memory["stages"]["evaluation"]["signals"] = memory["world"]["signals"]
        return row

    def add_coordinate(self, joint: int, direction: int) -> int:
        """Let formulas read a direction, which must be the joint's only one with an `Axis`."""
        row = self.add()
        self.records[row].joint, self.records[row].direction = joint, direction
        self._tables.tune_axis(joint, direction)
        self._tables.relink_joint(joint).signal = row
        return row

    def set_input(self, row: int, value: float) -> None:
        """A motion that reads it jumps, so its joint is closed again without adding speed."""
        tables = self._tables
        tables.tune_world()
        for axis, program in tables._programs.items():
            if ((program["code"] == Op.POSITION) & (program["number"] == row)).any():
                tables.edit_joint(tables.axes.records[axis].joint)
        self.records[row].position = (value, 0.0, 0.0)

    def set_formula(self, row: int, program: Rows) -> None:
        """Give a signal a table of `Instruction`s, which is then ours.

        On a coordinate it is a force, and the joints that it reads must act whenever its own does.
        """
        reading = program[np.isin(program["code"], (Op.POSITION, Op.RATE))]
        read = {(int(signal), code == Op.RATE) for code, signal in reading.tolist()}
        coordinates = sorted(pair for pair in read if self.records[pair[0]].joint)
        reads = allocate(Read, len(coordinates))
        reads[:] = [(*pair, 0.0) for pair in coordinates]
        with self._lock:
            for name, table in (("program", program), ("reads", reads)):
                self.array[name][row] = (table.ctypes.data, len(table))
            self.formulas[row] = program, reads
        self._tables._ready = False
        if self.records[row].joint:
            self.forces.add(row)
            self.relink(row)

    def relink(self, row: int) -> None:
        """Have a force planned into one island with all that it reads."""
        for signal in (row, *self.formulas[row][1]["signal"].tolist()):
            self._tables.relink_joint(self.records[signal].joint)

    def free(self, row: int) -> None:
        """Remove the formulas that read it first."""
        if joint := self.records[row].joint:
            self._tables.relink_joint(joint).signal = 0
        super().free(row)
        self.formulas.pop(row, None)
        self.forces.discard(row)
