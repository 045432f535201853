"""Between a tree's state, its working copy, and the world's bodies and joints."""

from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.tree import Tree, Turning
from linkwork.kernels.records.world import World
from linkwork.kernels.trees.kinematics import carried, link_pose, link_twist, set_base
from linkwork.kernels.trees.turns import ball_angles


@inline
def quaternion_at(q: Table[float], slot: int) -> Quat:
    return Quat(q[slot], q[slot + 1], q[slot + 2], q[slot + 3])


@inline
def put_quaternion(q: Table[float], slot: int, turn: Quat) -> None:
    q[slot], q[slot + 1], q[slot + 2], q[slot + 3] = turn.w, turn.x, turn.y, turn.z


@kernel
def read_state(tree: Tree, q: Table[float], qd: Table[float]) -> None:
    """Fill the working coordinates from arrays like `Tree.q` and `Tree.qd`."""
    for k in range(len(tree.dofs)):
        dof = tree.dofs[k]
        dof.q, dof.qd = q[dof.slot], qd[k]
    if len(tree.q) > len(tree.qd):
        for segment in carried(tree):
            if segment.turning == Turning.BALL:
                segment.turn = quaternion_at(q, tree.dofs[segment.middle].slot)


@kernel
def write_positions(tree: Tree, q: Table[float]) -> None:
    """The working coordinates, as an array like `Tree.q`."""
    for dof in tree.dofs:
        q[dof.slot] = dof.q
    if len(tree.q) > len(tree.qd):
        for segment in carried(tree):
            if segment.turning == Turning.BALL:
                put_quaternion(q, tree.dofs[segment.middle].slot, segment.turn)


@inline
def recall_base(tree: Tree, world: World) -> None:
    base = world.bodies[tree.links[0].body]
    set_base(tree, base.pose, base.twist)


@inline
def recall(tree: Tree, world: World) -> None:
    """Start the working copy from the state, on the base as the world has it."""
    recall_base(tree, world)
    read_state(tree, tree.q, tree.qd)


@kernel
def commit(tree: Tree, world: World) -> None:
    """Make a placed and moved working copy the state, also of the bodies and joints."""
    dofs = tree.dofs
    write_positions(tree, tree.q)
    for k in range(len(dofs)):
        tree.qd[k] = dofs[k].qd
    for link in part(tree.links, 1, len(tree.links)):
        body = world.bodies[link.body]
        body.pose, body.twist = link_pose(tree, link), link_twist(tree, link)
    for segment in carried(tree):
        row = dofs[segment.first].joint
        joint, last = world.joints[row], dofs[segment.last - 1].q
        if segment.turning == Turning.HINGE:
            joint.angles = Vec3(0.0, 0.0, last)
        elif segment.turning == Turning.CARDAN:
            joint.angles = Vec3(dofs[segment.middle].q, last, 0.0)
        elif segment.turning == Turning.BALL and row:
            joint.angles = ball_angles(segment.turn, joint.angles)
