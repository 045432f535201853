"""What an articulation is made of, and where each joint's coordinates lie in its arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.engine.tree_memory import UNFIT, RefusedError, TreeMemory
from linkwork.kernels.records.query import Refusal, Request
from linkwork.model import checks
from linkwork.model.bodies.body import Body
from linkwork.model.handles import REMOVED, Handle, checked_name
from linkwork.model.joints.direction import Direction
from linkwork.model.joints.joint import Joint
from linkwork.model.pose import Array

if TYPE_CHECKING:
    from linkwork.kernels.engine import Engine
    from linkwork.kernels.engine.trees import Grove
    from linkwork.model.world import World

_ARGUMENTS = (Refusal.Q, Refusal.QD, Refusal.VECTOR)


class Structure(Handle):
    """The links and joints of a tree. It follows them as they come and go."""

    __slots__ = ("_grove",)

    def __init__(self, world: World, grove: Grove) -> None:
        self._world, self._grove, self._name, self._row = world, grove, "", 0

    def _engine(self) -> Engine:
        engine = self._world._engine
        engine.lay_out()
        if not self._grove.row:
            self._row = REMOVED
            raise ModelError(
                f"{self} has no joints left, or has become part of another. Use "
                "joint.articulation for the present one."
            )
        return engine

    def _memory(self) -> TreeMemory:
        self._engine()
        assert self._grove.current
        return self._grove.current

    def _remove(self) -> None:
        for body in self._bodies(self._memory().links["body"][1:]):
            body._remove()

    def _bodies(self, rows: Any) -> list[Body]:
        return [body for row in rows.tolist() if row and (body := self._world._bodies.at_row(row))]

    def _joint(self, row: int) -> Joint:
        joint = self._world._joints.at_row(row)
        assert isinstance(joint, Joint)
        return joint

    def _shown(self, values: Any) -> Any:
        """Of an array over the tree's dofs, the entries that `qd` has."""
        return values

    def _direction(self, dof: int) -> Direction | None:
        """A dof's joint and direction; None on a floating root."""
        record = self._memory().dofs[dof]
        row = int(record["joint"])
        return Direction(self._joint(row), int(record["direction"])) if row else None

    def _link(self, body: Body | str) -> Body:
        """A link, given itself or its name."""
        found = self._world.bodies[body] if isinstance(body, str) else body
        if not isinstance(found, Body):
            raise checks.refusal(self, "body", "one of its links, or a link's name", body)
        if found._world is not self._world or found._row not in self._memory().plan.link_of:
            hint = checks.listing(link.name for link in self.links)
            raise ModelError(f"{found} is not a link of {self}. Choose from {hint}.")
        return found

    def _slices(self, joint: Joint | Body | str) -> tuple[slice, slice]:
        plan = self._memory().plan
        found = self._world.joints[joint] if isinstance(joint, str) else joint
        if isinstance(found, Joint | Body) and found._world is self._world:
            if isinstance(found, Joint) and found._row in plan.branches:
                return plan.slices[found._row]
            if isinstance(found, Body) and plan.floating and found._row == plan.root:
                return plan.slices[0]
        raise ModelError(
            f"{found!r} is neither a reduced joint nor the floating root of {self}. "
            f"Choose from {checks.listing(self.joint_names)}."
        )

    def _array(self, name: str, value: Any, length: int) -> Array:
        parts = checks.numbers(value)
        if len(parts) != length or getattr(value, "ndim", 1) != 1:
            remedy = "See joint_names, q_slice and qd_slice for their order."
            raise checks.refusal(self, name, f"{length} numbers", value, remedy)
        return np.array(parts)

    def _run(self, request: Request, q: Any, qd: Any, vector: Any, name: str) -> Array:
        """Run a request. `name` is the user's word for the last of the arrays that it takes."""
        memory = self._grove.current or self._memory()
        try:
            answer: Array = memory.run(request, q, qd, vector)
        except RefusedError as error:
            answer = self._retry(error, request, (q, qd, vector), name)
        return answer

    def _retry(self, error: RefusedError, request: Request, values: Any, last: str) -> Any:
        """Run a refused request again on arrays of floats, or say what is wrong."""
        memory, names = self._memory(), ["q", "qd", ""]
        if last:
            names[max((i for i, v in enumerate(values) if v is not None), default=0)] = last
        if error.culprit == UNFIT:
            lengths = (memory.nq, memory.ndofs, memory.ndofs)
            arrays = [
                None if value is None else self._array(name, value, length)
                for name, value, length in zip(names, values, lengths, strict=True)
            ]
            try:
                return memory.run(request, *arrays)
            except RefusedError as second:
                error = second
        if error.refusal == Refusal.SINGULAR:
            segment = memory.segments[memory.dofs["segment"][error.culprit]]
            (body,) = self._bodies(memory.links["body"][[segment["link"]]])
            reason = f"no inertia resists the joint that carries {body}. Give that body a mass."
        elif error.refusal == Refusal.UNDRIVEN:
            reason = "targets would do nothing, as no joint has a Drive. Give the joints one."
        else:
            which = _ARGUMENTS.index(error.refusal)
            entry = list(values[which])[error.culprit]
            reason = f"{names[which]}[{error.culprit}] cannot be {entry}. Give finite numbers"
            reason += " below 1e15, and no quaternion of length zero." if which == 0 else "."
        raise ModelError(f"{self}: {reason}") from None

    @property
    def name(self) -> str:
        """Its key in `world.articulations`. It can be assigned."""
        return self._name

    @name.setter
    def name(self, value: str) -> None:
        self._engine()
        self._world._articulations.rename(self, checked_name(self, value) or self._name)

    @property
    def alive(self) -> bool:
        """False once it has no joints left, or has been joined on to another articulation."""
        self._world._engine.lay_out()
        return self._grove.row != 0

    @property
    def floating(self) -> bool:
        """Whether its root is a dynamic body, whose pose and velocity lead `q` and `qd`."""
        return self._memory().plan.floating

    @property
    def nq(self) -> int:
        """The length of `q`."""
        return self._memory().nq

    @property
    def ndofs(self) -> int:
        """The length of `qd`."""
        return self._memory().ndofs

    @property
    def links(self) -> list[Body]:
        """Its bodies, depth-first from the root. The ground is not among them."""
        return self._bodies(self._memory().links["body"])

    @property
    def joints(self) -> list[Joint]:
        """Its reduced joints, depth-first, welds too."""
        return [self._joint(row) for row in self._memory().plan.branches]

    @property
    def joint_names(self) -> list[str]:
        """Of the joints that have coordinates, in the order of `q`. Welds are left out."""
        slices = self._memory().plan.slices.items()
        return [self._joint(row).name for row, (q, _) in slices if row and q.stop > q.start]

    def q_slice(self, joint: Joint | Body | str) -> slice:
        """The part of `q` and `targets` for a joint, a joint's name, or the floating root."""
        return self._slices(joint)[0]

    def qd_slice(self, joint: Joint | Body | str) -> slice:
        """The part of `qd` and `effort` for a joint, a joint's name, or the floating root."""
        return self._slices(joint)[1]

    def __str__(self) -> str:
        return f"Articulation {self._name!r}"
