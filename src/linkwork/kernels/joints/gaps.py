"""How far a joint is from what it should hold."""

from linkwork.kernels.algebra.vectors import ZERO, Vec3, basis
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.joints.mounts import NO_DIRECTION, direction_of, is_fixed
from linkwork.kernels.records.world import Axis, Direction, Joint, World


@inline
def beyond_limits(axis: Axis, position: float) -> float:
    return max(0.0, axis.lower - position, position - axis.upper)


@kernel
def violation(world: World, joint: Joint, group: int, coordinates: Vec3) -> Vec3:
    """The part of a block's coordinates that its fixed directions and its limits forbid."""
    excess = ZERO
    for lane in range(3):
        direction, position = direction_of(joint, group, lane), coordinates[lane]
        if is_fixed(joint, direction):
            held = joint.radial_value if direction == Direction.RADIAL else 0.0
            excess += basis(lane) * (position - held)
        elif direction != NO_DIRECTION:
            axis = world.axes[joint.axes[direction]]
            excess += basis(lane) * beyond_limits(axis, position)
    return excess
