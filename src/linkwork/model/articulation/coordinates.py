"""An articulation's state and its joints' options, as whole arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linkwork.kernels.records.query import Request
from linkwork.model import checks
from linkwork.model.articulation.structure import Structure
from linkwork.model.joints.direction import OPTIONS
from linkwork.model.pose import Array, Vector, frozen
from linkwork.model.settings import MOST_SUBSTEPS

ROOT_DOFS = 6
_ASSIGN, _SET_TARGETS, _SET_EFFORT = Request.ASSIGN, Request.SET_TARGETS, Request.SET_EFFORT


def required(value: Any) -> Any:
    """None stands for the present state inside, so turn it into something that is refused."""
    return "None" if value is None else value


class Coordinates(Structure):
    __slots__ = ()

    def _options(self, field: str) -> Array:
        """A field of each dof's `Axis`."""
        rows = self._shown(self._memory().dofs["options"])
        values: Array = self._world._engine.axes.array[field][rows]
        return values

    def _set_options(self, name: str, values: Sequence[Any], changed: Array) -> None:
        """Check the changed entries of an option of the directions, and then write them."""
        option, writes = OPTIONS[name], []
        for dof in np.flatnonzero(changed).tolist():
            if (on := self._direction(dof)) is None:
                wanted = f"{option.default} on the floating root"
                raise checks.refusal(self, f"{name}[{dof}]", wanted, values[dof])
            writes.append((on, option.checked(on, values[dof])))
        for on, value in writes:
            option.write(on, value)

    @property
    def q(self) -> Array:
        """The positions [m, rad]. Assigning teleports the links, and keeps `qd`.

        A floating root comes first, as (x, y, z, qw, qx, qy, qz) of its origin. Each joint then
        has its offsets followed by its angles; a ball has a quaternion in their place. In 2D the
        root is (x, y, angle).
        """
        return frozen((self._grove.current or self._memory()).q)

    @q.setter
    def q(self, value: Vector) -> None:
        self._run(_ASSIGN, required(value), None, None, "q")

    @property
    def qd(self) -> Array:
        """The velocities [m/s, rad/s].

        A floating root has its origin's velocity and its angular velocity, in world axes. A ball
        has the child's angular velocity relative to the parent, in the parent's joint frame.
        """
        return frozen((self._grove.current or self._memory()).qd)

    @qd.setter
    def qd(self, value: Vector) -> None:
        self._run(_ASSIGN, None, required(value), None, "qd")

    @property
    def targets(self) -> Array:
        """The targets of the joints' `Drive`s, laid out as `q`.

        An entry without a `Drive` reads as the position, and is passed over in an assignment.
        """
        return self._run(Request.TARGETS, None, None, None, "")

    @targets.setter
    def targets(self, value: Vector) -> None:
        self._run(_SET_TARGETS, required(value), None, None, "targets")

    @property
    def effort(self) -> Array:
        """Forces and torques [N, N m] that act until they are reassigned, laid out as `qd`."""
        effort = self._options("effort")
        if self.floating:
            wrench = self._world._articulations.root_effort(self._memory().plan.root)
            root = self._world._space.pair_row(wrench[:3], wrench[3:])
            effort[: len(root)] = root
        return frozen(effort)

    @effort.setter
    def effort(self, value: Vector) -> None:
        self._run(_SET_EFFORT, None, None, required(value), "effort")
        memory = self._grove.current or self._memory()
        if memory.query.lacking:  # directions that have no `Axis` to hold their effort yet
            given = self._shown(memory.vector).tolist()
            lacking = (memory.dofs["options"] == 0) & (memory.dofs["joint"] != 0)
            self._set_options("effort", given, self._shown(lacking & (memory.vector != 0.0)))
        if memory.plan.floating:
            wrench = memory.vector[:ROOT_DOFS].tolist()
            self._world._articulations.set_root_effort(memory.plan.root, wrench)

    @property
    def limits(self) -> Array:
        """A row (lo, hi) for each entry of `qd`. A ball's rows are those of `ax`, `ay`, `az`."""
        return frozen(np.column_stack((self._options("lower"), self._options("upper"))))

    @limits.setter
    def limits(self, value: Sequence[Sequence[float]] | Array) -> None:
        if len(checks.numbers(value)) != self.ndofs:
            raise checks.refusal(self, "limits", f"{self.ndofs} pairs (lo, hi)", value)
        pairs = [checks.interval(self, f"limits[{i}]", pair) for i, pair in enumerate(value)]
        changed: Any = (np.reshape(pairs, (-1, 2)) != self.limits).any(axis=1)
        self._set_options("limits", pairs, changed)

    @property
    def damping(self) -> Array:
        """Viscous friction [N s/m, N m s/rad], laid out as `qd`. One number sets all joints."""
        return frozen(self._options("damping"))

    @damping.setter
    def damping(self, value: Vector | float) -> None:
        if hasattr(value, "__len__"):
            values = self._array("damping", value, self.ndofs)
        else:
            joints = self._shown(self._memory().dofs["joint"]) != 0
            values = joints * checks.non_negative(self, "damping", value)
        self._set_options("damping", values.tolist(), values != self.damping)

    def _tune(self) -> Any:
        return self._engine().tune_tree(self._grove)

    def _record(self) -> Any:
        return self._engine().trees.records[self._grove.row]

    @property
    def substeps(self) -> int | None:
        """How many substeps each step takes; None leaves that to the world's solver."""
        return int(self._record().substeps) or None

    @substeps.setter
    def substeps(self, value: int | None) -> None:
        count = 0 if value is None else checks.whole(self, "substeps", value, most=MOST_SUBSTEPS)
        self._tune().substeps = count

    @property
    def gravity_compensation(self) -> bool:
        """Whether the joints add `gravity_torques()`, outside their caps. A root gets none."""
        return bool(self._record().gravity_compensation)

    @gravity_compensation.setter
    def gravity_compensation(self, value: bool) -> None:
        self._tune().gravity_compensation = checks.flag(self, "gravity_compensation", value)

    @property
    def self_collision(self) -> bool:
        """Whether the shapes of its links may collide with each other. Off by default."""
        return bool(self._record().self_collision)

    @self_collision.setter
    def self_collision(self, value: bool) -> None:
        self._tune().self_collision = checks.flag(self, "self_collision", value)
        self._engine().refilter()
