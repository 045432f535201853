"""Which prescribed motion is at fault when an island cannot go on."""

import math

from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.world import Axis, DriveKind


@inline
def is_relentless(axis: Axis) -> bool:
    """Whether its drive would apply any force."""
    uncapped = min(axis.max_force, axis.max_effort) == math.inf
    return axis.drive == DriveKind.MOTION or (axis.drive == DriveKind.MOTOR and uncapped)


@kernel
def most_loaded_motion(island: Island) -> int:
    """The joint whose relentless drive took most in the last solve; 0 if there is none."""
    joint, most = 0, -1.0
    for law in island.laws:
        axis = island.world.axes[law.axis]
        if is_relentless(axis) and not abs(law.impulse) / law.scale <= most:
            joint, most = axis.joint, abs(law.impulse) / law.scale
    return joint
