"""The targets of a tree's drives, as an array like `Tree.q`."""

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.records.tree import Dof, Tree, Turning
from linkwork.kernels.records.world import Direction, DriveKind, Joint, World
from linkwork.kernels.trees.kinematics import on_ball
from linkwork.kernels.trees.state import put_quaternion, quaternion_at
from linkwork.kernels.trees.turns import angles_of, turn_of


@inline
def _target(world: World, joint: Joint, index: int, otherwise: float) -> float:
    axis = world.axes[joint.axes[Direction.AX + index]]
    return axis.target if axis.drive == DriveKind.SERVO else otherwise


@kernel
def _ball_targets(world: World, joint: Joint) -> Vec3:
    first, second = joint.first_axis, joint.second_axis
    return Vec3(
        _target(world, joint, first, joint.angles.x),
        _target(world, joint, second, joint.angles.y),
        _target(world, joint, 3 - first - second, joint.angles.z),
    )


@kernel
def read_targets(tree: Tree, world: World, targets: Table[float]) -> None:
    """A coordinate that has no target gives its position."""
    for i in range(len(tree.q)):
        targets[i] = tree.q[i]
    for dof in tree.dofs:
        axis = world.axes[dof.options]
        if axis.drive != DriveKind.SERVO:
            continue
        if on_ball(tree, dof):
            joint = world.joints[dof.joint]
            angles = _ball_targets(world, joint)
            turn = turn_of(angles, Turning.BALL, joint.first_axis, joint.second_axis)
            put_quaternion(targets, dof.slot, turn)
        else:
            targets[dof.slot] = axis.target


@kernel
def write_target(tree: Tree, world: World, dof: Dof, targets: Table[float]) -> None:
    axis = world.axes[dof.options]
    if on_ball(tree, dof):
        joint, turn = world.joints[dof.joint], quaternion_at(targets, dof.slot)
        first, second, index = joint.first_axis, joint.second_axis, dof.direction - Direction.AX
        angles = angles_of(turn, Turning.BALL, first, second, joint.angles)
        axis.target = angles[0 if index == first else 1 if index == second else 2]
    else:
        axis.target = targets[dof.slot]


@kernel
def write_targets(tree: Tree, world: World, targets: Table[float]) -> int:
    """Set the target of each direction that has one, and count those."""
    count = 0
    for dof in tree.dofs:
        if world.axes[dof.options].drive == DriveKind.SERVO:
            write_target(tree, world, dof, targets)
            count += 1
    return count
