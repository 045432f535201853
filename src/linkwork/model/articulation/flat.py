"""An articulation in two dimensions, whose arrays leave out what a floating root cannot do."""

from typing import Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.plane import angle_of, turn_by
from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.records.query import Request
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.trees.arguments import LARGEST
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.coordinates import ROOT_DOFS, required
from linkwork.model.bodies.body import Body
from linkwork.model.joints.direction import Direction
from linkwork.model.joints.joint import Joint
from linkwork.model.pose import Array, Vector, frozen

_IN_PLANE = [int(Index.DX), int(Index.DY), int(Index.AZ)]
_ROOT = len(_IN_PLANE)  # its entries, in `q` and in `qd`
_GIVE_Q = (Request.INTEGRATE, Request.TARGETS, Request.SEARCH)


class FlatArticulation(Articulation):
    """An `Articulation` of a `World2D`. `q` and `qd` have the same layout."""

    __slots__ = ()

    def _shown(self, values: Any) -> Any:
        return np.concatenate((values[_IN_PLANE], values[ROOT_DOFS:])) if self.floating else values

    def _shown_q(self, q: Array) -> Array:
        if not self.floating:
            return frozen(q)
        x, y, _, *turn = q[: ROOT_DOFS + 1].tolist()
        return frozen(np.concatenate(((x, y, angle_of(Quat(*turn))), q[ROOT_DOFS + 1 :])))

    def _lifted(self, name: str, value: Any, positions: bool) -> Array:
        array = self._array(name, value, self.ndofs)
        for index in np.flatnonzero(~(np.abs(array) < LARGEST))[:1]:
            reason = f"{name}[{index}] cannot be {array[index]}. Give finite numbers below 1e15."
            raise ModelError(f"{self}: {reason}")
        x, y, angle = array[:_ROOT].tolist()
        turn = turn_by(angle) if positions else (0.0, 0.0, angle)
        return np.concatenate(((x, y, 0.0, *turn), array[_ROOT:]))

    def _run(self, request: Request, q: Any, qd: Any, vector: Any, name: str) -> Array:
        values, floating = [q, qd, vector], self._memory().plan.floating
        if floating:
            given = [index for index, value in enumerate(values) if value is not None]
            for index in given:
                word = name if name and index == given[-1] else ("q", "qd")[index]
                values[index] = self._lifted(word, values[index], index == 0)
        q, qd, vector = values
        answer = super()._run(request, q, qd, vector, name)
        if request == Request.JACOBIAN:
            return frozen(self._shown(answer[_IN_PLANE].T).T)
        if not floating or answer is None:
            return answer
        if request == Request.MASS_MATRIX:
            return frozen(self._shown(self._shown(answer).T))
        return self._shown_q(answer) if request in _GIVE_Q else frozen(self._shown(answer))

    def _direction(self, dof: int) -> Direction | None:
        return super()._direction(int(self._shown(np.arange(self._memory().ndofs))[dof]))

    def _slices(self, joint: Joint | Body | str) -> tuple[slice, slice]:
        _, dofs = super()._slices(joint)
        idle = (ROOT_DOFS - _ROOT) * self.floating
        own = slice(max(0, dofs.start - idle), dofs.stop - idle)
        return own, own

    @property
    def nq(self) -> int:
        """The length of `q`."""
        return self.ndofs

    @property
    def ndofs(self) -> int:
        """The length of `qd`."""
        return self._memory().ndofs - (ROOT_DOFS - _ROOT) * self.floating

    @property
    def q(self) -> Array:
        """The positions [m, rad]. A floating root comes first, as (x, y, angle) of its origin."""
        return self._shown_q(self._memory().q)

    @q.setter
    def q(self, value: Vector) -> None:
        self._run(Request.ASSIGN, required(value), None, None, "q")

    @property
    def qd(self) -> Array:
        """The rates of `q` [m/s, rad/s]."""
        return frozen(self._shown(self._memory().qd))

    @qd.setter
    def qd(self, value: Vector) -> None:
        self._run(Request.ASSIGN, None, required(value), None, "qd")
