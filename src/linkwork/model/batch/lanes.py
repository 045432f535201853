"""The worlds of a batch on SIMD lanes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.kernels.engine.fleet import SETTLED_AT_ONCE, Fleet, Stand, bytes_for, stand_of
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.jit.target import LANES
from linkwork.kernels.records.world import DriveKind
from linkwork.model.articulation.coordinates import ROOT_DOFS
from linkwork.model.joints.direction import OPTIONS
from linkwork.model.pose import Array

if TYPE_CHECKING:
    from linkwork.model.world import World

# What a reset puts back, by its table and its fields.
_INPUTS = ("effort", "target", "target_velocity", "max_force")
_RESET: dict[str, tuple[tuple[str, ...], ...]] = {
    "q": ((),),
    "qd": ((),),
    "controls": ((),),
    "kept": (("memory",), ("mobility",)),
    "pushes": (("wrench",),),
    "packs": (("tempo",), ("time",), ("time_error",), ("failed",), ("substeps",)),
    "axes": (*((name,) for name in _INPUTS), ("servo", "stiffness"), ("servo", "damping")),
    "grips": (("held",), ("force",)),
}


def _leaves(table: Rows, path: tuple[str, ...]) -> list[Array]:
    """The floats under a field, each as (pack, item, lane)."""
    for name in path:
        table = table[name]
    names = table.dtype.names
    return [table] if not names else [leaf for name in names for leaf in _leaves(table, (name,))]


def _stand(world: World) -> Stand:
    stand = stand_of(world._engine, lent=True)
    assert stand
    return stand


class Plan:
    """A fork of the world that every dof of has an `Axis`, and the state that lanes start in."""

    def __init__(self, world: World, stand: Stand) -> None:
        (self.arm,), engine = world.articulations.values(), world._engine
        dofs, self.world = self.arm._memory().dofs, world
        self.edited = bool(stand.solo["settled"][0])
        self.bare = (dofs["options"] == 0) & (dofs["joint"] != 0)
        before = stand.state(self.arm.controls)
        self.bank = self.arm._actuators()
        self.wires = self.bank.wired() if self.bank.controls else None
        for dof in np.flatnonzero(self.bare).tolist():
            on = self.arm._direction(dof)
            assert on
            on._joint._tune_axis(on._index)
        self.root_load = 0
        if self.arm.floating:
            root, table = self.arm._memory().plan.root, world._articulations
            effort = list(table.root_effort(root))
            table.set_root_effort(root, [1.0] * ROOT_DOFS)
            table.set_root_effort(root, effort)
            self.root_load = table.root_efforts[root]._row
        self.stand = stand_of(engine, lent=True)
        if self.stand:
            after = self.stand.state(self.arm.controls)
            self.state = before | {name: after[name] for name in ("axes", "pushes")}

    def bytes_for(self, count: int) -> int:
        assert self.stand
        return bytes_for(self.state | self.stand.masses(), count)


def plan_lanes(world: World) -> Plan | None:
    """If the world can run on lanes. It is then the plan's."""
    if world._space.flat and any(arm.floating for arm in world.articulations.values()):
        return None  # the lanes know a root only by its 3D coordinates
    stand = stand_of(world._engine)
    if not stand or not stand.state(np.zeros(0))["pushes"]["load"].all():  # one lasts for a step
        return None
    plan = Plan(world, stand)
    return plan if plan.stand else None


class OnLanes:
    def __init__(self, plan: Plan, count: int, threads: int) -> None:
        assert plan.stand
        self._plan, self._count, self._model = plan, count, plan.world.fork()
        self._fleet = Fleet(plan.stand, plan.state, count, threads)
        self._tables = tables = self._fleet.tables
        self._dofs = dofs = plan.arm._memory().dofs.copy()
        axes = plan.state["axes"][dofs["options"]]
        self._jointed = np.flatnonzero(dofs["joint"] != 0)
        self._servos = np.flatnonzero(axes["drive"] == DriveKind.SERVO)
        self._shortest = axes["shortest"][self._servos]
        self._free = self._jointed[~dofs["kinematic"][self._jointed]]
        root = np.flatnonzero(plan.state["pushes"]["load"] == plan.root_load)
        self._root = (
            [leaf[:, root[0]] for leaf in _leaves(tables["pushes"], ("wrench",))]
            if len(root)
            else []
        )
        self._edited = np.full(count, plan.edited)
        self._pending = plan.edited
        self._tuned = np.zeros(count, bool)  # has parameters of its own
        self._bare = np.tile(plan.bare, (count, 1)) if plan.bare.any() else None
        actuated = [on._joint._record().axes[on._index] for on in plan.bank.directions]
        self._actuated = np.isin(dofs["options"], actuated)
        self._masses: dict[str, Array] = {}
        fields = [(tables[name], path) for name, paths in _RESET.items() for path in paths]
        leaves = [leaf for field in fields for leaf in _leaves(*field) if leaf.size]
        self._starts = [(leaf, leaf[0, :, 0].copy()) for leaf in leaves]
        self._touched = tables["grips"]["touched"][0].copy()

    def _read(self, packs: Array) -> Array:
        """From (pack, item, lane) to (world, item)."""
        rows = packs.swapaxes(1, 2).reshape(self._fleet.pack_count * LANES, packs.shape[1])
        return np.array(rows[: self._count])

    def _write(self, packs: Array, items: Any, worlds: Rows | None, values: Array) -> None:
        if worlds is None and self._count % LANES == 0:
            packs[:, items] = values.reshape(len(packs), LANES, values.shape[1]).swapaxes(1, 2)
        else:
            chosen = (np.arange(self._count) if worlds is None else worlds)[:, None]
            packs[chosen // LANES, np.arange(packs.shape[1])[items], chosen % LANES] = values

    def _edit(self, worlds: Any) -> None:
        self._edited[slice(None) if worlds is None else worlds], self._pending = True, True

    def _equip(self, dofs: Any, given: Any) -> None:
        """A direction's first option is an edit, as it is in a world of its own."""
        if self._bare is not None and (first := self._bare[:, dofs] & given).any():
            self._bare[:, dofs] &= ~first
            self._edit(first.any(axis=1))

    def scalars(self, name: str) -> Array:
        """`time`, `failed` or `substeps`."""
        return self._read(self._tables["packs"][name])[:, 0]

    def get(self, name: str) -> Array:
        axes, options = self._tables["axes"], self._dofs["options"]
        if name == "effort":
            values = self._read(axes["effort"][:, options])
            for index, leaf in enumerate(self._root):
                values[:, index] = leaf.reshape(-1)[: self._count]
        elif name == "targets":
            values, targets = self.get("q"), axes["target"][:, options[self._servos]]
            values[:, self._dofs["slot"][self._servos]] = self._read(targets)
        else:
            values = self._read(self._tables[name])
        return values

    def put(self, name: str, worlds: Rows | None, values: Array) -> None:
        """Only `q` and `qd` take `worlds`."""
        axes, options = self._tables["axes"], self._dofs["options"]
        if name == "effort":
            self._write(axes["effort"], options[self._free], None, values[:, self._free])
            self._equip(self._free, values[:, self._free] != 0.0)
            for index, leaf in enumerate(self._root):
                self._write(leaf[:, None], slice(None), None, values[:, index : index + 1])
        elif name == "targets":
            slots = self._dofs["slot"][self._servos]
            targets = values[:, slots]
            if self._shortest.any():
                turns = np.floor((self.get("q")[:, slots] - targets) / math.tau + 0.5)
                targets += math.tau * turns * self._shortest
            self._write(axes["target"], options[self._servos], None, targets)
        elif name == "controls":
            if self._plan.wires:
                self._write(self._tables[name], slice(None), None, values)
                self._fleet.actuate(self._plan.wires.address)
                self._equip(self._actuated, True)
        else:
            self._write(self._tables[name], slice(None), worlds, values)
            self._edit(worlds)

    def mass(self, body: str) -> Array:
        own = self._model.bodies[body].mass
        return self._masses.get(body, np.full(self._count, own))

    def set_mass(self, body: str, values: Array) -> None:
        handle = self._model.bodies[body]
        record, stated, link = handle._record(), handle._stated, [handle._record().link]
        self._fleet.part_masses()
        weights, changed = self._tables["weights"], values != self.mass(body)
        self._write(weights["mass"], link, None, values[:, None])
        if stated.inertia is None:  # it comes from the shapes
            for leaf, moment in zip(_leaves(weights, ("moments",)), record.moments, strict=True):
                self._write(leaf, link, None, values[:, None] / record.mass * moment)
        self._masses[body] = values
        self._tuned |= changed
        self._edit(changed)

    def _dofs_of(self, joint: str) -> Rows:
        return np.flatnonzero(self._dofs["joint"] == self._plan.world.joints[joint]._row)

    def option(self, joint: str, name: str) -> Array:
        rows = self._dofs["options"][self._dofs_of(joint)]
        return self._read(self._tables["axes"][OPTIONS[name]._field][:, rows])

    def set_option(self, joint: str, name: str, values: Array) -> None:
        dofs, field = self._dofs_of(joint), self._tables["axes"][OPTIONS[name]._field]
        self._tuned |= (values != self.option(joint, name)).any(axis=1)
        self._write(field, self._dofs["options"][dofs], None, values)
        self._equip(dofs, values != OPTIONS[name].default)

    def reset(self, worlds: Rows) -> None:
        packs, lanes = worlds // LANES, worlds % LANES
        for leaf, start in self._starts:
            leaf[packs, :, lanes] = start
        self._tables["grips"]["touched"][packs] |= self._touched
        if self._bare is not None:
            self._bare[worlds[~self._tuned[worlds]]] = self._plan.bare
        self._edited[worlds] = self._plan.edited | self._tuned[worlds]
        self._pending = True

    def step(self, dt: float, steps: int) -> None:
        if self._pending:
            edited = np.flatnonzero(self._edited)
            for start in range(0, len(edited), SETTLED_AT_ONCE):
                self._fleet.settle(worlds := edited[start : start + SETTLED_AT_ONCE])
                self._edited[worlds] = False
            self._pending = False
        self._fleet.step(dt, steps)

    def world(self, index: int) -> World:
        world = self._model.fork()
        for name, masses in self._masses.items():
            if masses[index] != world.bodies[name].mass:
                world.bodies[name].mass = masses[index]
        (arm,) = world.articulations.values()
        for control, value in zip(
            arm._actuators().controls,
            self._tables["controls"][index // LANES, :, index % LANES],
            strict=True,
        ):
            control.value[0] = value
        self._fleet.lend(index, _stand(world), bool(self._edited[index]))
        return world
