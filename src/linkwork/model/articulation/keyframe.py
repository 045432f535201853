"""A state that a model file names."""

from collections.abc import Mapping, Sequence
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model.articulation.actuators import Control, assign_controls
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.bodies.body import Body
from linkwork.model.joints.joint import Joint
from linkwork.model.pose import Pose

State = tuple[Sequence[float], Sequence[float]]  # as in `q` and in `qd`


class Keyframe:
    """Positions, velocities and controls for what a file added, from `Loaded.keyframes`."""

    def __init__(
        self,
        joints: Mapping[Joint, State],
        roots: Mapping[Body, State],
        controls: Mapping[Control, float],
    ) -> None:
        self._joints, self._roots, self._controls = joints, roots, controls
        self._origins = {body: body._world._origin for body in roots}

    def apply(self) -> None:
        """Put the bodies, joints and controls in this state. The world's time stays."""
        arrays: dict[Articulation, tuple[Any, Any]] = {}
        for joint, (position, velocity) in self._joints.items():
            if (arm := joint.articulation) is None:
                raise ModelError(f"A keyframe sets {joint}, which is no longer in an articulation.")
            if arm not in arrays:
                arrays[arm] = arm.q.copy(), arm.qd.copy()
            q, qd = arrays[arm]
            q[arm.q_slice(joint)], qd[arm.qd_slice(joint)] = position, velocity
        for thing in (*self._roots, *self._controls):
            thing._engine()  # refuses what was removed
        for arm, (q, qd) in arrays.items():
            arm.q, arm.qd = q, qd
        for body, (position, velocity) in self._roots.items():
            shift = body._world._origin - self._origins[body]
            body.pose = Pose(Vec3(*position[:3]) - shift, position[3:])
            body.velocity, body.angular_velocity = velocity[:3], velocity[3:]
        assign_controls(self._controls)
