"""The worlds of a batch as forks, which are stepped one at a time."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.errors import SimulationError
from linkwork.kernels.engine.crew import Crew
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.trees.arguments import LARGEST
from linkwork.model.articulation.actuators import assign_controls
from linkwork.model.batch.columns import LAYOUTS, Columns, Part, is_driven
from linkwork.model.bodies.body import Body
from linkwork.model.forces.loads import Force, Torque
from linkwork.model.joints.direction import Direction
from linkwork.model.pose import Array, Pose

if TYPE_CHECKING:
    from linkwork.model.world import World

BURST = 100  # steps, after which all worlds are level again
BYTES_OF_A_WORLD, BYTES_OF_A_THING = 60_000, 8_000  # about, with its islands


def bytes_for(world: World, count: int) -> int:
    return count * (BYTES_OF_A_WORLD + BYTES_OF_A_THING * (len(world.bodies) + len(world.joints)))


class FreeBody:
    """A body with the arrays of a floating root. Its effort is a `Force` and a `Torque`."""

    def __init__(self, body: Body) -> None:
        self._body, self._names = body, (f"{body.name}.effort_force", f"{body.name}.effort_torque")

    def _split(self, value: Array) -> tuple[Array, Any]:
        """Its linear part, and its angular one."""
        return (value[:2], value[2]) if self._body._world._space.flat else (value[:3], value[3:])

    @property
    def q(self) -> Array:
        return np.hstack((self._body.position, self._body.orientation))

    @q.setter
    def q(self, value: Array) -> None:
        qd, self._body.pose = self.qd, Pose(*self._split(value))
        self.qd = qd

    @property
    def qd(self) -> Array:
        return np.hstack((self._body.velocity, self._body.angular_velocity))

    @qd.setter
    def qd(self, value: Array) -> None:
        self._body.angular_velocity, self._body.velocity = self._split(value)[::-1]

    @property
    def effort(self) -> Array:
        loads: Any = self._body._world.forces
        parts = zip(self._names, self._split(np.zeros_like(self.qd)), strict=True)
        return np.hstack([loads[name].vector if name in loads else zero for name, zero in parts])

    @effort.setter
    def effort(self, value: Array) -> None:
        body, world, (force, torque) = self._body, self._body._world, self._split(value)
        if self._names[0] not in world.forces and value.any():
            world.add_force(Force(body, force, at=body.position, name=self._names[0]))
            world.add_force(Torque(body, torque, name=self._names[1]))
        elif self._names[0] in world.forces:
            loads: Any = world.forces
            loads[self._names[0]].vector, loads[self._names[1]].vector = force, torque


def _take_turns(waiting: list[tuple[World, int]], failed: Rows, request: list[Any]) -> None:
    try:
        with suppress(IndexError):
            while True:
                world, index = waiting.pop()
                try:
                    world.step(*request)
                except SimulationError:
                    failed[index] = True
    finally:
        waiting.clear()


class OneByOne:
    def __init__(self, model: World, columns: Columns, count: int, threads: int) -> None:
        self._model, self._columns, self._start = model, columns, model.snapshot()
        self._worlds = [model.fork() for _ in range(count)]
        self._failed = np.zeros(count, bool)
        self._parameters: dict[tuple[str, str], Array] = {}  # by option and its owner's name
        self._waiting: list[tuple[World, int]] = []
        self._request: list[Any] = []
        self._hands = min(threads, count)
        job = partial(_take_turns, self._waiting, self._failed, self._request)
        self._crew = Crew([job] * self._hands)

    def _pieces(self, world: World, part: Part, layout: str) -> Iterator[tuple[Any, slice, slice]]:
        """What holds some columns of a part now, where in its own array, and where in the part's.
        An articulation may have come apart, and nothing holds the columns of a broken joint."""
        whole = slice(None)
        if not part.articulated:
            yield FreeBody(world.bodies[part.name]), whole, whole
            return
        original, arm = self._model.articulations[part.name], world.articulations.get(part.name)
        if arm is not None and arm.ndofs == original.ndofs:
            yield arm, whole, whole
            return
        place = f"{layout}_slice"
        if original.floating:
            root = original.links[0]
            columns = getattr(original, place)(root)
            yield FreeBody(world.bodies[root.name]) if arm is None else arm, columns, columns
        for name in original.joint_names:
            if (holder := world.joints[name].articulation) is not None:
                yield holder, getattr(holder, place)(name), getattr(original, place)(name)

    def scalars(self, name: str) -> Array:
        """`time`, `failed` or `substeps`."""
        if name == "failed":
            return self._failed.astype(float)
        return np.array([getattr(world, name) for world in self._worlds], float)

    def _row(self, world: World, name: str) -> Array:
        if name == "controls":
            controls = world._articulations.controls
            return np.array([controls[n].value[0] for n in self._columns.actuator_names], float)
        row = np.zeros(self._columns.width(name))
        row[self._columns.quaternions if LAYOUTS[name] == "q" else []] = 1.0
        for part in self._columns.parts:
            columns = row[part.columns[LAYOUTS[name]]]
            for holder, own, place in self._pieces(world, part, LAYOUTS[name]):
                free = name == "targets" and isinstance(holder, FreeBody)
                columns[place] = getattr(holder, "q" if free else name)[own]
        return row

    def get(self, name: str) -> Array:
        return np.array([self._row(world, name) for world in self._worlds])

    def _put_controls(self, world: World, part: Part, values: Array) -> None:
        names = self._columns.actuator_names[part.columns["controls"]]
        arm = world.articulations.get(part.name) if names else None
        if arm is not None and arm.actuator_names == names:
            arm.controls = values
        else:
            controls = world._articulations.controls
            assign_controls({controls[n]: value for n, value in zip(names, values, strict=True)})

    def put(self, name: str, worlds: Rows | None, values: Array) -> None:
        chosen = self._worlds if worlds is None else [self._worlds[index] for index in worlds]
        # Whatever is larger would be refused by a world, and fails in its next step all the same.
        for world, row in zip(chosen, np.clip(values, -LARGEST / 2, LARGEST / 2), strict=True):
            for part in self._columns.parts:
                columns = row[part.columns[LAYOUTS[name]]]
                if name == "controls":
                    self._put_controls(world, part, columns)
                    continue
                for holder, own, place in self._pieces(world, part, LAYOUTS[name]):
                    if name != "targets" or (
                        not isinstance(holder, FreeBody) and is_driven(holder)
                    ):
                        merged = np.array(getattr(holder, name))
                        merged[own] = columns[place]
                        setattr(holder, name, merged)

    def _directions(self, world: World, joint: str) -> list[Direction]:
        handle = world.joints[joint]
        return [Direction(handle, index) for index in handle._main()]

    def _tune(self, world: World, name: str, owner: str, value: Any) -> None:
        if name != "mass":
            for on, part in zip(self._directions(world, owner), value.tolist(), strict=True):
                setattr(on, name, part)
        elif value != world.bodies[owner].mass:
            world.bodies[owner].mass = value

    def _tune_all(self, name: str, owner: str, values: Array) -> None:
        self._parameters[name, owner] = values
        for world, value in zip(self._worlds, values, strict=True):
            self._tune(world, name, owner, value)

    def mass(self, body: str) -> Array:
        return np.array([world.bodies[body].mass for world in self._worlds])

    def set_mass(self, body: str, values: Array) -> None:
        self._tune_all("mass", body, values)

    def option(self, joint: str, name: str) -> Array:
        return np.array(
            [[getattr(on, name) for on in self._directions(w, joint)] for w in self._worlds]
        )

    def set_option(self, joint: str, name: str, values: Array) -> None:
        self._tune_all(name, joint, values)

    def reset(self, worlds: Rows) -> None:
        self._failed[worlds] = False
        for index in worlds.tolist():
            self._worlds[index].restore(self._start)
            for (name, owner), values in self._parameters.items():
                self._tune(self._worlds[index], name, owner, values[index])

    def step(self, dt: float, steps: int) -> None:
        for done in range(0, steps, BURST):
            self._request[:] = dt, min(BURST, steps - done)
            self._waiting[:] = [(self._worlds[i], i) for i in np.flatnonzero(~self._failed)[::-1]]
            self._crew.run(self._hands)

    def world(self, index: int) -> World:
        return self._worlds[index].fork()
