"""The load that a joint carries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.model.pose import Array

if TYPE_CHECKING:
    from linkwork.model.joints.connection import Connection


class Reaction:
    """All that the parent applies to the child through a joint, at the child's joint point.

    It keeps the values of the moment at which it was read.
    """

    __slots__ = ("_indeterminate", "_joint", "_reading", "_revision")

    def __init__(self, joint: Connection) -> None:
        reading = joint._read(forces=True)
        self._reading = type(reading).from_buffer_copy(reading)
        self._joint, self._revision = joint, joint._engine().world.revision
        self._indeterminate: bool | None = None

    @property
    def force(self) -> Array:
        """In world axes [N]."""
        return self._joint._world._space.read(self._reading.force)

    @property
    def torque(self) -> Any:
        """In world axes [N m]."""
        return self._joint._world._space.read_spin(self._reading.torque)

    @property
    def local_force(self) -> Array:
        """In the child's joint frame [N]."""
        return self._joint._world._space.read(self._reading.local_force)

    @property
    def local_torque(self) -> Any:
        """In the child's joint frame [N m]."""
        return self._joint._world._space.read_spin(self._reading.local_torque)

    @property
    def impulse(self) -> Array:
        """Over the last step, in world axes [N s]."""
        return self._joint._world._space.read(self._reading.impulse)

    @property
    def indeterminate(self) -> bool:
        """Whether redundant joints leave this joint's share open, so that it is the least-norm one.

        It is worked out on demand, so read it before the world changes.
        """
        if self._indeterminate is None:
            joint = self._joint
            if joint._engine().world.revision != self._revision:
                raise ModelError(
                    f"{joint}: the world has changed since this reaction was read. "
                    "Read joint.reaction.indeterminate afresh."
                )
            joint._world._joints.rank()
            self._indeterminate = joint.enabled and bool(joint._record().redundant)
        return self._indeterminate

    def __repr__(self) -> str:
        return f"Reaction(force={self.force.tolist()}, torque={np.array(self.torque).tolist()})"
