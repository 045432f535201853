"""The targets of a tree's drives, as an array like `Tree.q`."""

from linkwork.kernels.algebra.rotations import Quat, nearest_turn
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.records.tree import Dof, Tree, Turning
from linkwork.kernels.records.world import Direction, DriveKind, Joint, World
from linkwork.kernels.trees.kinematics import on_ball
from linkwork.kernels.trees.state import put_quaternion, quaternion_at
from linkwork.kernels.trees.turns import ball_angles, turn_of


@inline
def _target(world: World, joint: Joint, index: int) -> float:
    axis = world.axes[joint.axes[Direction.AX + index]]
    return axis.target if axis.drive == DriveKind.SERVO else joint.angles[index]


@kernel
def _ball_target(world: World, joint: Joint) -> Quat:
    x, y = _target(world, joint, 0), _target(world, joint, 1)
    return turn_of(Vec3(x, y, _target(world, joint, 2)), Turning.BALL, 0, 1)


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
            put_quaternion(targets, dof.slot, _ball_target(world, world.joints[dof.joint]))
        else:
            targets[dof.slot] = axis.target


@kernel
def write_target(tree: Tree, world: World, dof: Dof, targets: Table[float]) -> None:
    axis, angles = world.axes[dof.options], world.joints[dof.joint].angles
    if on_ball(tree, dof):
        turn = quaternion_at(targets, dof.slot)
        axis.target = ball_angles(turn, angles)[dof.direction - Direction.AX]
    elif axis.shortest:
        axis.target = nearest_turn(targets[dof.slot], tree.q[dof.slot])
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
