"""The tables of some actuators, and the call that applies their controls."""

import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.jit.target import exception
from linkwork.kernels.records.wiring import Actuator, Gear, Outlet, Wiring

Taps = Sequence[tuple[int, float]]  # actuators, and their gears


def _table(cls: type, rows: Sequence[tuple[Any, ...]]) -> Rows:
    table = allocate(cls, len(rows))
    table[:] = rows if rows else table
    return table


class Wires:
    def __init__(
        self,
        laws: Sequence[tuple[Any, ...]],
        taps: Mapping[int, Taps],
        values: Rows,
        world: Rows,
        lock: threading.Lock,
    ) -> None:
        """`laws` are the fields of each `Actuator`, and `taps` is by the row of an `Axis`."""
        actuators, outlets = _table(Actuator, laws), []
        gears: list[tuple[int, float]] = []
        for axis, own in taps.items():
            servos = [(actuators[index], gear) for index, gear in own if laws[index][0]]
            ends = [(float(law["weakest"]), float(law["strongest"]), gear) for law, gear in servos]
            middle = sum(gear * (low + high) / 2 for low, high, gear in ends if high < math.inf)
            cap = sum(abs(gear) * (high - low) / 2 for low, high, gear in ends)
            outlets.append((axis, len(gears), len(gears) + len(own), bool(servos), middle, cap))
            gears += own
        self._tables = {
            "actuators": actuators,
            "gears": _table(Gear, gears),
            "outlets": _table(Outlet, outlets),
            "given": np.zeros(len(laws)),
            "values": values,
        }
        self._memory, self._world, self._lock = allocate(Wiring, 1), world, lock
        self._memory["world"] = world.ctypes.data
        for name, table in self._tables.items():
            self._memory[name] = span(table)
        self.address: int = self._memory.ctypes.data
        self._record = views(Wiring, self._memory)[0]
        self._given: Any = self._tables["given"].data
        self._call = stages.load(["actuate"])["actuate"].call

    def apply(self, controls: Any) -> bool:
        """False, with nothing changed, unless they are an array of as many sound floats."""
        with self._lock:
            try:
                self._given[:] = controls
            except (TypeError, ValueError, RuntimeError):
                return False
            if error := self._call(self.address):
                raise exception(error)
            return not self._record.refused
