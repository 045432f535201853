"""A tree's coordinates, from the poses and twists of the world's bodies."""

from linkwork.kernels.algebra.rotations import (
    Frame,
    Twist,
    Wrench,
    axes_of,
    conjugate,
    inverse,
    normalised,
    rotate,
    tensor,
)
from linkwork.kernels.algebra.vectors import dot, largest
from linkwork.kernels.jit.declare import kernel, part
from linkwork.kernels.records.tree import Tree, Turning
from linkwork.kernels.records.world import Body, World
from linkwork.kernels.trees.kinematics import (
    carried,
    dofs_of,
    link_lever,
    link_pose,
    link_twist,
    move,
    place,
)
from linkwork.kernels.trees.response import factor, respond, strike
from linkwork.kernels.trees.spatial import twist_at
from linkwork.kernels.trees.state import recall_base
from linkwork.kernels.trees.turns import angles_of

ROUNDING = 1e-13


@kernel
def _from_center(body: Body, frame: Frame) -> Frame:
    """A frame of a body in world axes, from the body's mass centre."""
    own, turn = inverse(body.principal) @ frame, body.pose.orientation
    return Frame(rotate(turn, own.position), turn @ own.orientation)


@kernel
def _measure_positions(tree: Tree, world: World) -> None:
    for segment in carried(tree):
        link = tree.links[segment.link]
        joint = world.joints[link.joint]
        parent = world.bodies[joint.parent]
        child = world.bodies[joint.child if link.joint else link.body]
        a, b = _from_center(parent, joint.parent_frame), _from_center(child, joint.child_frame)
        back = conjugate(a.orientation)
        gap = (child.pose.position - parent.pose.position) + (b.position - a.position)
        slide, turn = rotate(back, gap), normalised(back @ b.orientation)
        for dof in part(tree.dofs, segment.first, segment.middle):
            dof.q = dot(slide, dof.own_axis)
        segment.turn = turn
        angles = angles_of(turn, segment.turning, joint.first_axis, joint.second_axis, joint.angles)
        if largest(angles - joint.angles) < ROUNDING:
            angles = joint.angles
        if segment.turning == Turning.HINGE:
            tree.dofs[segment.middle].q = angles.z
        elif segment.turning == Turning.CARDAN:
            tree.dofs[segment.middle].q, tree.dofs[segment.middle + 1].q = angles.x, angles.y


@kernel
def _measure_rates(tree: Tree, world: World) -> None:
    for segment in carried(tree):
        link = tree.links[segment.link]
        parent = tree.links[link.parent]
        outer = twist_at(world.bodies[link.body].twist, -link_lever(tree, link))
        inner = twist_at(world.bodies[parent.body].twist, segment.offset - link_lever(tree, parent))
        own = Twist(outer.linear - inner.linear, outer.angular - inner.angular)
        for dof in dofs_of(tree, segment):
            dof.qd = dot(dof.axis, own.linear if dof.slides else own.angular)


@kernel
def take_impulses(tree: Tree, world: World) -> None:
    """Let the impulses that were struck change qd, and move the tree."""
    for dof in tree.dofs:
        dof.extra = world.axes[dof.options].armature
    factor(tree)
    respond(tree)
    for dof in tree.dofs:
        dof.qd += dof.change
    move(tree)


@kernel
def adopt(tree: Tree, world: World) -> None:
    """Fill the working copy, placed and moved.

    The fixed directions of the joints close. Velocities that the joints do not allow meet as in
    a plastic impact, which keeps the momentum.
    """
    recall_base(tree, world)
    _measure_positions(tree, world)
    place(tree)
    _measure_rates(tree, world)
    move(tree)
    struck = False
    for link in tree.links:
        had, has = world.bodies[link.body].twist, link_twist(tree, link)
        inertia = tensor(axes_of(link_pose(tree, link).orientation), link.moments)
        linear, angular = had.linear - has.linear, had.angular - has.angular
        slips = largest(linear) > ROUNDING * largest(had.linear)
        if slips or largest(angular) > ROUNDING * largest(had.angular):
            strike(tree, link, Wrench(linear * link.mass, angular @ inertia))
            struck = True
    if struck:
        take_impulses(tree, world)
