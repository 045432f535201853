"""An articulation's equations of motion: M(q) qdd + bias(q, qd) = tau. Asking changes nothing."""

from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.records.query import Request
from linkwork.model.articulation.coordinates import Coordinates, required
from linkwork.model.bodies.body import Body
from linkwork.model.pose import Array, Vector

_MASS_MATRIX, _INVERSE, _FORWARD = Request.MASS_MATRIX, Request.INVERSE, Request.FORWARD


class Dynamics(Coordinates):
    __slots__ = ()

    def integrate(self, q: Vector, dq: Vector) -> Array:
        """`q` moved by `dq`, which is laid out as `qd`: where that velocity leads in unit time."""
        return self._run(Request.INTEGRATE, required(q), required(dq), None, "dq")

    def mass_matrix(self, q: Vector | None = None) -> Array:
        """M, with the armature: ndofs x ndofs, at `q` or at the present positions."""
        return self._run(_MASS_MATRIX, q, None, None, "")

    def gravity_torques(self, q: Vector | None = None) -> Array:
        """The forces and torques [N, N m] that hold the pose against gravity."""
        return self._run(Request.GRAVITY, q, None, None, "")

    def inverse_dynamics(
        self, qdd: Vector, *, q: Vector | None = None, qd: Vector | None = None
    ) -> Array:
        """The forces and torques [N, N m] that give the accelerations `qdd`.

        Gravity and armature count. Damping, friction, drives, stops, forces and loops do not.
        """
        return self._run(_INVERSE, q, qd, "None" if qdd is None else qdd, "qdd")

    def forward_dynamics(
        self, tau: Vector, *, q: Vector | None = None, qd: Vector | None = None
    ) -> Array:
        """The accelerations [m/s^2, rad/s^2] that `tau` gives: the inverse of `inverse_dynamics`.

        A kinematic joint does not accelerate, whatever its entry of `tau`.
        """
        return self._run(_FORWARD, q, qd, "None" if tau is None else tau, "tau")

    def jacobian(self, body: Body | str, point: Vector = ZERO, *, q: Vector | None = None) -> Array:
        """6 x ndofs: takes `qd` to the velocity of a link's `point` and then its angular velocity.

        Both are in world axes. `point` is in the link's body axes [m]. In 2D it has 3 rows.
        """
        row, memory = self._link(body)._row, self._memory()
        memory.query.point = self._world._space.vector(self, "point", point)
        memory.query.link = memory.plan.link_of[row]
        return self._run(Request.JACOBIAN, q, None, None, "")
