"""The front of a batch. It checks all input, for worlds on lanes and for forks alike."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.records.wiring import LARGEST
from linkwork.model import checks
from linkwork.model.batch import arrays, forks
from linkwork.model.batch.columns import LAYOUTS, Columns
from linkwork.model.batch.lanes import OnLanes, plan_lanes
from linkwork.model.batch.parameters import BatchBody, BatchJoint, Named
from linkwork.model.pose import Array
from linkwork.model.world import World

MOST_THREADS = 1024
_BOUNDS = {
    "q": LARGEST,
    "targets": LARGEST,
    "controls": LARGEST,
    "qd": math.inf,
    "effort": math.inf,
}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _memory() -> float:
    """The bytes that this process could have at most, as far as the system tells."""
    most = math.inf
    with suppress(AttributeError, ValueError, OSError):
        most = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(ValueError, OSError):
        most = min(most, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return most


def _read_only(array: Rows) -> Rows:
    array.setflags(write=False)
    return array


class _Columns:
    """An array with a row for each world."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, batch: Batch | None, owner: type) -> Array:
        if batch is None:
            return self  # type: ignore[return-value]
        with batch._lock:
            return _read_only(batch._worlds.get(self._name))

    def __set__(self, batch: Batch, value: Any) -> None:
        values = batch._checked(self._name, value, None)
        with batch._lock:
            batch._worlds.put(self._name, None, values)


class Batch:
    """`count` copies of `world` as it is now, stepped together on up to `threads` threads.

    By default it may use every core. `world` itself is not changed, and its `during` callbacks are
    not copied. Arrays have a row for each world, with the articulations first and then the free
    bodies. Reads are read-only copies; an assignment also takes one row for all worlds.
    """

    __slots__ = ("__weakref__", "_columns", "_count", "_lock", "_model", "_worlds")

    q = _Columns("The positions [m, rad], as `Articulation.q`. A free body has a floating root's.")
    qd = _Columns("The velocities [m/s, rad/s], as `Articulation.qd`.")
    effort = _Columns("Forces and torques [N, N m] that act until reassigned, laid out as `qd`.")
    targets = _Columns("The targets of the `Drive`s, laid out as `q`. Other entries read as `q`.")
    controls = _Columns("An input for each of `actuator_names`. They act until reassigned.")

    def __init__(self, world: World, count: int, *, threads: int | None = None) -> None:
        if not isinstance(world, World):
            raise checks.refusal("Batch", "world", "a World, such as load(path) gives", world)
        self._count = count = checks.whole("Batch", "count", count)
        threads = checks.whole(
            "Batch", "threads", _cores() if threads is None else threads, 1, MOST_THREADS
        )
        self._model, self._lock = world.fork(), threading.Lock()
        self._columns = Columns(self._model)
        plan = plan_lanes(self._model.fork())
        size = plan.bytes_for(count) if plan else forks.bytes_for(world, count)
        try:
            if size > _memory():
                raise MemoryError
            self._worlds: OnLanes | forks.OneByOne = (
                OnLanes(plan, count, threads)
                if plan
                else forks.OneByOne(self._model, self._columns, count, threads)
            )
        except MemoryError:
            raise ModelError(
                f"Batch: {count:,} worlds would need {size / 1e9:,.1f} GB of memory, at "
                f"{size / count / 1e3:,.1f} kB each, which this machine cannot give. Use fewer."
            ) from None

    def __len__(self) -> int:
        return self._count

    @property
    def count(self) -> int:
        """How many worlds there are."""
        return self._count

    @property
    def on_lanes(self) -> bool:
        """Whether the worlds share the processor's SIMD lanes, or are stepped one at a time."""
        return isinstance(self._worlds, OnLanes)

    @property
    def actuator_names(self) -> list[str]:
        """In the order of `controls`."""
        return list(self._columns.actuator_names)

    @property
    def control_limits(self) -> Array:
        """A row (lo, hi) for each of `actuator_names`."""
        return self._columns.control_limits

    def _scalars(self, name: str, kind: type) -> Rows:
        with self._lock:
            return _read_only(self._worlds.scalars(name).astype(kind))

    @property
    def time(self) -> Array:
        """Of each world [s]."""
        return self._scalars("time", float)

    @property
    def failed(self) -> Rows:
        """For each world, whether a step has failed. It then keeps its state until it is reset."""
        return self._scalars("failed", bool)

    @property
    def substeps(self) -> Rows:
        """How many each world took in its last step."""
        return self._scalars("substeps", int)

    @property
    def bodies(self) -> Mapping[str, BatchBody]:
        """By name. Each has a `mass` for each world."""
        return Named(self._model.bodies, partial(BatchBody, self._worlds, self._count))

    @property
    def joints(self) -> Mapping[str, BatchJoint]:
        """By name. Each has `damping`, `armature`, `friction_force` and `max_effort` by world."""
        return Named(self._model.joints, partial(BatchJoint, self._worlds, self._count))

    def _checked(self, name: str, value: Any, worlds: Rows | None) -> Array:
        """A row for each of these worlds."""
        width, chosen = self._columns.width(name), self._count if worlds is None else len(worlds)
        shapes = [(chosen, width), (self._count, width), (width,)]
        values = arrays.rows(self, name, value, shapes, _BOUNDS[name])
        if values.ndim == 1:
            values = np.broadcast_to(values, (chosen, width))
        elif len(values) != chosen:
            values = values[worlds]
        if name == "targets" and not self._columns.driven:
            raise ModelError(f"{self}: targets would do nothing, as no reduced joint has a Drive.")
        if LAYOUTS[name] != "q" or not self._columns.quaternions:
            return values
        if (normalised := self._columns.normalised(values)) is None:
            raise ModelError(
                f"{self}: {name} has a quaternion that is zero. No turn is (1, 0, 0, 0)."
            )
        return normalised

    def _state(self, q: Any, qd: Any, worlds: Rows | None) -> dict[str, Array]:
        given = {name: value for name, value in (("q", q), ("qd", qd)) if value is not None}
        return {name: self._checked(name, value, worlds) for name, value in given.items()}

    def set(self, *, q: Any = None, qd: Any = None, where: Any = None) -> None:
        """Assign `q`, `qd` or both in the worlds that `where` names, by a mask or by indices.

        Each has a row for each of those worlds, or for every world, or one row for all.
        """
        worlds = None if where is None else arrays.worlds(self, "where", where, self._count)
        state = self._state(q, qd, worlds)
        with self._lock:
            for name, values in state.items():
                self._worlds.put(name, worlds, values)

    def reset(self, mask: Any = None, *, q: Any = None, qd: Any = None) -> None:
        """Take these worlds, or all, back to where the batch began, and then `set` them.

        That covers their time, their failure and their inputs. They keep their parameters.
        """
        everyone = np.arange(self._count)
        worlds = everyone if mask is None else arrays.worlds(self, "mask", mask, self._count)
        state = self._state(q, qd, worlds)
        if len(worlds):
            with self._lock:
                self._worlds.reset(worlds)
                for name, values in state.items():
                    self._worlds.put(name, worlds, values)

    def step(self, dt: float, steps: int = 1) -> None:
        """Advance every world that has not failed by exactly `dt` [s], `steps` times."""
        dt, steps = checks.positive(self, "dt", dt), checks.whole(self, "steps", steps)
        with self._lock:
            self._worlds.step(dt, steps)

    def world(self, index: int) -> World:
        """An independent copy of one world, for any read that a `World` has, or to step alone."""
        index = checks.whole(self, "index", index, -self._count, self._count - 1)
        with self._lock:
            return self._worlds.world(index % self._count)

    def __reduce__(self) -> Any:
        raise TypeError("A Batch cannot be pickled or copied. Each `batch.world(i)` can.")

    def __str__(self) -> str:
        return "Batch"

    def __repr__(self) -> str:
        return (
            f"<Batch of {self._count} worlds, {'on lanes' if self.on_lanes else 'one at a time'}>"
        )
