"""Runs the precise stepper on an engine's world, and owns the memory that it works in."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.pool import views
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.jit.target import exception
from linkwork.kernels.precise import tableau
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.march import History, March, Variable

if TYPE_CHECKING:
    from linkwork.kernels.engine.engine import Engine, Report

SPARE = 1.25


class Scheme(NamedTuple):
    """The like-named fields of a `Method`."""

    tolerance: float
    longest: float
    alpha_m: float = 0.0
    alpha_f: float = 0.0


class Marcher:
    def __init__(self, engine: Engine, scheme: Scheme) -> None:
        self._engine, self._memory = engine, allocate(March, 1)
        self._march, self._address = views(March, self._memory)[0], self._memory.ctypes.data
        self._held: dict[str, Rows] = {}
        self._linked = False  # it has the addresses of its stages
        self._memory["machine"] = engine._memory.ctypes.data
        tableau.fill(self._memory["method"]["tableau"])
        self._pause: Callable[[float], object] | None = None
        self._blow_time, self._march.sample = math.inf, 1
        self.use(scheme)

    def use(self, scheme: Scheme) -> None:
        self.scheme = scheme
        for name, value in scheme._asdict().items():
            setattr(self._march.method, name, value)

    def _call(self, stage: str) -> None:
        engine, march, memory = self._engine, self._march, self._memory
        if not (engine._ready and self._linked):
            engine._prepare(stages.PRECISE)
            engine._prepare_contacts()
            for name in ("stride", "keep"):
                memory[name] = engine._stages[name].address
            self._linked = engine._ready = True
        engine._require([stage])
        with engine._lock:
            while error := engine._stages[stage].call(self._address):
                if not (isinstance(exception(error), MemoryError) and engine._make_room()):
                    raise exception(error)
            self._make_room("variables", memory["variables"], Variable, march.wanted_variables)
            histories = march.wanted_variables if self.scheme.tolerance else 0
            self._make_room("histories", memory["work"]["histories"], History, histories)
            for name in ("before", "after"):
                self._make_room(name, memory[name]["words"], int, march.wanted_words)

    def _make_room(self, name: str, slot: Rows, kind: type, count: int) -> None:
        if count > len(old := self._held.get(name, ())):
            table = self._held[name] = allocate(kind, int(count * SPARE))
            if len(old):
                table[: len(old)] = old
            slot[0] = (table.ctypes.data, len(table))

    def step(self, dt: float, steps: int) -> tuple[int, Report | None]:
        """As `Engine.step`. It returns only between two steps, and so may bring news of several
        instants."""
        engine, march, machine = self._engine, self._march, self._engine._machine
        march.dt, machine.steps, engine._contacts.touch_count = dt, steps, 0
        march.blow_time = min(dt, self._blow_time)
        reports: list[Report] = []
        try:
            while True:
                self._call("march")
                if machine.attention:
                    reports.append(engine._report())
                if machine.failure != Failure.NONE or not march.begun:
                    break
                if self._pause:
                    self._pause(march.elapsed)
        finally:
            march.begun = march.sampling = False
            engine.world.left = 0.0
        if not reports:
            return machine.steps, None
        return machine.steps, reports[-1]._replace(earlier=tuple(reports[:-1]))

    def rest(self) -> Report:
        """Search for an equilibrium. A marcher does this only once."""
        while not self._march.search.over:
            self._call("rest")
        return self._engine._report()

    @contextmanager
    def sampling(
        self,
        interval: float,
        count: int,
        *,
        longest: float,
        blow_time: float,
        pause: Callable[[float], object],
    ) -> Iterator[None]:
        """Have the one step that is taken inside record `count` rows, an `interval` apart.

        Now and then, and whenever the recorder is full, `pause` is given the time since its start.
        """
        march, scheme = self._march, self.scheme
        march.interval, march.sample, march.samples = interval, 1, count
        self._pause, self._blow_time = pause, blow_time
        self.use(scheme._replace(longest=min(scheme.longest, longest)))
        try:
            yield
        finally:
            march.sample, march.samples, self._pause, self._blow_time = 1, 0, None, math.inf
            self.use(scheme)
