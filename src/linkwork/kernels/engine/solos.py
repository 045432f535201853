"""Owns the memory and the stages of the swift stepper, for one world."""

from typing import Any

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.records.solo import Solos

GROWTH = 1.5


class Soloists:
    def __init__(self, machine: Rows) -> None:
        self._machine, self._memory = machine, allocate(Solos, 1)
        self._record: Any = views(Solos, self._memory)[0]
        self._words = allocate(int, 0)
        self._memory["machine"] = machine.ctypes.data
        self._memory["filters"]["world"] = machine["world"].ctypes.data
        self._loaded: set[str] = set()

    def _load(self, names: tuple[str, ...]) -> None:
        if not self._loaded.issuperset(names):
            for name, stage in stages.load(names).items():
                self._loaded.add(name)
                for record in (self._memory, self._machine["stages"]):
                    if name in (record.dtype.names or ()):
                        record[name] = stage.address

    def plan(self) -> None:
        """Give each planned island that can have one its `Solo`. The caller holds the lock."""
        (planner,), arena = stages.load(["plan_solos"]).values(), self._record.filters.arena
        while True:
            try:
                planner(self._memory.ctypes.data)
            except MemoryError:
                self._words = allocate(int, int(arena.used * GROWTH))
                self._memory["filters"]["arena"]["words"][0] = span(self._words)
                continue
            wanted = (
                stages.SWIFT * bool(self._record.count) + ("meet_rows_one",) * self._record.rowed
            )
            if self._loaded.issuperset(wanted):
                return
            self._load(wanted)
