"""The forces that a motion of a placed tree takes: recursive Newton-Euler.

Accelerations are those of material points, not spatial ones, so no force depends on how fast
the tree as a whole travels.
"""

from linkwork.kernels.algebra.rotations import STILL, Twist, Wrench, axes_of, tensor
from linkwork.kernels.algebra.vectors import Mat3, Vec3, cross
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.tree import Link, Segment, Tree, Turning
from linkwork.kernels.trees.kinematics import carried, dofs_of, link_lever, link_pose, reach
from linkwork.kernels.trees.spatial import (
    NO_WRENCH,
    acceleration_at,
    along,
    plus_motion,
    plus_wrench,
    twist_at,
)


@kernel
def unload(tree: Tree) -> None:
    """Take every load off."""
    for link in tree.links:
        link.load = NO_WRENCH
    for segment in tree.segments:
        segment.load = NO_WRENCH


@inline
def load_link(tree: Tree, link: Link, wrench: Wrench) -> None:
    """Add a load about a link's mass centre. It holds for this placing of the tree only."""
    segment = tree.segments[link.segment]
    link.load = Wrench(link.load.force + wrench.force, link.load.torque + wrench.torque)
    segment.load = plus_wrench(segment.load, wrench, link_lever(tree, link))


@inline
def _accelerate(tree: Tree, segment: Segment, parent: Segment) -> None:
    # With u and s the joint's own velocity and spin, and w the parent's spin:
    # alpha = alpha_parent + w x s + S qdd,  a = a_parent + 2 w x u + S qdd.
    w, own = parent.twist.angular, STILL
    acceleration = acceleration_at(parent.acceleration, w, segment.offset)
    for dof in dofs_of(tree, segment):
        own = plus_motion(own, dof, dof.qd)
        acceleration = plus_motion(acceleration, dof, dof.qdd)
    a, alpha = acceleration
    spin = w + own.angular
    alpha += cross(w, own.angular)
    if segment.first < segment.middle:  # the slides turn with the joint's parent
        a += cross(spin if segment.reverse else w, own.linear) * 2.0
    if segment.turning == Turning.CARDAN:  # one hinge carries the other
        first = tree.dofs[segment.middle]
        alpha += cross(first.axis, own.angular) * (-first.qd if segment.reverse else first.qd)
    segment.twist = Twist(twist_at(parent.twist, segment.offset).linear + own.linear, spin)
    segment.acceleration = Twist(a, alpha)


@inline
def _effort(mass: float, inertia: Mat3, spin: Vec3, acceleration: Twist, gravity: Vec3) -> Wrench:
    """f = m (a - g) and n = I alpha + w x I w, at the mass centre."""
    torque = acceleration.angular @ inertia + cross(spin, spin @ inertia)
    return Wrench((acceleration.linear - gravity) * mass, torque)


@inline
def _gather(tree: Tree, segment: Segment) -> None:
    if segment.parent:
        parent = tree.segments[segment.parent]
        parent.wrench = plus_wrench(parent.wrench, segment.wrench, segment.offset)


@kernel
def balance(tree: Tree, gravity: Vec3) -> None:
    """Each dof's `force` = M qdd + bias(qd) - gravity and loads, without armature.

    Also leaves each segment's twist, acceleration and wrench.
    """
    segments = tree.segments
    for segment in carried(tree):
        _accelerate(tree, segment, segments[segment.parent])
        wrench = Wrench(-segment.load.force, -segment.load.torque)
        if segment.massive:
            spin = segment.twist.angular
            at_center = acceleration_at(segment.acceleration, spin, segment.center)
            effort = _effort(segment.mass, segment.inertia, spin, at_center, gravity)
            wrench = plus_wrench(wrench, effort, segment.center)
        segment.wrench = wrench
    for i in range(len(segments) - 1, 0, -1):
        segment = segments[i]
        for dof in dofs_of(tree, segment):
            dof.force = along(dof, segment.wrench)
        _gather(tree, segment)


@kernel
def weigh(tree: Tree, gravity: Vec3) -> None:
    """Each dof's `weight`: the force that holds it against gravity. Spoils `Segment.wrench`."""
    segments = tree.segments
    for segment in carried(tree):
        force = gravity * -segment.mass
        segment.wrench = Wrench(force, cross(segment.center, force))
    for i in range(len(segments) - 1, 0, -1):
        segment = segments[i]
        for dof in dofs_of(tree, segment):
            dof.weight = along(dof, segment.wrench)
        _gather(tree, segment)


@inline
def link_acceleration(tree: Tree, link: Link) -> Twist:
    """The acceleration of a link's mass centre, after `balance`."""
    segment = tree.segments[link.segment]
    return acceleration_at(segment.acceleration, segment.twist.angular, link_lever(tree, link))


@inline
def between(tree: Tree, parent: Link, link: Link) -> Vec3:
    """From the parent's mass centre to the link's."""
    r = link_lever(tree, link) - link_lever(tree, parent)
    return r if link.segment == parent.segment else r + tree.segments[link.segment].offset


@kernel
def transmit(tree: Tree, gravity: Vec3) -> None:
    """Each link's `wrench`, also through welds, after `balance`."""
    links = tree.links
    for link in links:
        inertia = tensor(axes_of(link_pose(tree, link).orientation), link.moments)
        spin = tree.segments[link.segment].twist.angular
        force, torque = _effort(link.mass, inertia, spin, link_acceleration(tree, link), gravity)
        link.wrench = Wrench(force - link.load.force, torque - link.load.torque)
    for i in range(len(links) - 1, 0, -1):
        link = links[i]
        parent = links[link.parent]
        parent.wrench = plus_wrench(parent.wrench, link.wrench, between(tree, parent, link))


@inline
def joint_lever(tree: Tree, link: Link) -> Vec3:
    """From the child point of a link's joint to the link's mass centre."""
    lever = link_lever(tree, link)
    if link.segment == tree.links[link.parent].segment:
        lever -= reach(tree.segments[link.segment], link.anchor)
    return lever


@kernel
def joint_reaction(tree: Tree, link: Link) -> Wrench:
    """What a link's joint applies to the joint's child, at its joint point, after `transmit`."""
    force, torque = plus_wrench(NO_WRENCH, link.wrench, joint_lever(tree, link))
    return Wrench(-force, -torque) if link.reverse else Wrench(force, torque)
