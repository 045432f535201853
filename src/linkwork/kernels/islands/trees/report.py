"""What a tree writes to the world's tables: its state, its joints' impulses and reactions."""

import math

from linkwork.kernels.algebra.rotations import STILL, Frame, Twist, Wrench, conjugate, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3, cross, largest
from linkwork.kernels.islands.flight import applied_load
from linkwork.kernels.islands.trees.links import carried_links, nodes_of, tree_of
from linkwork.kernels.islands.trees.probe import load_with_rows
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.records.island import Island, Stand
from linkwork.kernels.records.tree import Link, Tree
from linkwork.kernels.records.world import Body
from linkwork.kernels.trees.forces import (
    balance,
    between,
    joint_lever,
    joint_reaction,
    link_acceleration,
    transmit,
)
from linkwork.kernels.trees.kinematics import link_pose, link_twist
from linkwork.kernels.trees.spatial import NO_WRENCH, plus_wrench, twist_at
from linkwork.kernels.trees.state import commit


@inline
def _spin_momentum(body: Body, pose: Frame, spin: Vec3) -> Vec3:
    q = pose.orientation
    return rotate(q, body.moments * rotate(conjugate(q), spin))


@inline
def _joint_point(island: Island, row: int) -> Vec3:
    joint = island.world.joints[row]
    child = island.world.bodies[joint.child]
    own = joint.child_frame.position - child.principal.position
    q = child.pose.orientation @ conjugate(child.principal.orientation)
    return child.pose.position + rotate(q, own)


@kernel
def mean_load(island: Island, tree: Tree, link: Link) -> Wrench:
    """The impulse of what is applied to a link, gravity apart."""
    world, half = island.world, island.dt / 2
    body = world.bodies[link.body]
    first = applied_load(world, body, body.pose.orientation, ZERO)
    last = applied_load(world, body, link_pose(tree, link).orientation, ZERO)
    return Wrench((first.force + last.force) * half, (first.torque + last.torque) * half)


@kernel
def _note_turning(island: Island, tree: Tree, link: Link) -> Vec3:
    """Note a link's levers, and give what its angular momentum gained over the step."""
    body, pose = island.world.bodies[link.body], link_pose(tree, link)
    link.middle = (pose.position + body.pose.position) * 0.5
    link.pivot = _joint_point(island, link.joint)
    now = _spin_momentum(body, pose, link_twist(tree, link).angular)
    return now - _spin_momentum(body, body.pose, body.twist.angular)


@kernel
def _take_off_rows(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    for node in nodes_of(island, stand):
        link = tree.links[node.link]
        for end in part(island.ends, node.first_end, node.last_end):
            block = island.blocks[end.block]
            impulse = block.impulse * -end.sign
            if is_angular(block.chart):
                link.wrench = plus_wrench(link.wrench, Wrench(ZERO, impulse), ZERO)
            else:
                lever = block.lever_b if end.sign > 0.0 else block.lever_a
                link.wrench = plus_wrench(link.wrench, Wrench(impulse, ZERO), lever)


@inline
def store_tree(island: Island, stand: Stand) -> None:
    """A reduced joint's impulse is what the momentum of all beyond it cannot otherwise explain.
    Its torque, with the levers halfway through the step, is found only if it can break a joint."""
    world, tree, brittle = island.world, tree_of(island, stand), False
    links, fall = tree.links, world.gravity * island.dt
    for link in carried_links(tree):
        brittle |= world.joints[link.joint].break_torque < math.inf
    for link in carried_links(tree):
        turning = _note_turning(island, tree, link) if brittle else ZERO
        force = (world.bodies[link.body].twist.linear + fall) * -link.mass
        if stand.loaded:
            load = mean_load(island, tree, link)
            force, turning = force - load.force, turning - load.torque
        link.wrench = Wrench(force - link.struck.force, turning - link.struck.torque)
    if stand.first_node < stand.last_node:
        _take_off_rows(island, stand)
    commit(tree, world)
    for index in range(len(links) - 1, 0, -1):
        link = links[index]
        parent, sign, torque = links[link.parent], -1.0 if link.reverse else 1.0, ZERO
        force = link.wrench.force + world.bodies[link.body].twist.linear * link.mass
        passed = Wrench(force, link.wrench.torque)
        parent.wrench = plus_wrench(parent.wrench, passed, link.middle - parent.middle)
        if link.joint != 0:
            if brittle:
                pivot = (link.pivot + _joint_point(island, link.joint)) * 0.5
                torque = link.wrench.torque + cross(link.middle - pivot, force)
            joint = world.joints[link.joint]
            joint.impulse = plus_wrench(joint.impulse, Wrench(force * sign, torque * sign), ZERO)
        if stand.loaded and island.dt > 0.0 and not island.staged:
            world.bodies[link.body].applied = NO_WRENCH
    links[0].wrench = NO_WRENCH
    for dof in tree.dofs:
        dof.kept = dof.memory
        dof.kept_inertia, dof.kept_mobility = dof.known_inertia, dof.known_mobility
    tree.primed = True


@kernel
def _transmit(island: Island, stand: Stand, tree: Tree, gravity: Vec3) -> None:
    load_with_rows(island, stand)
    balance(tree, gravity)
    transmit(tree, gravity)


@kernel
def observe_tree(island: Island, stand: Stand) -> None:
    """With the dofs' accelerations found, and the rows' forces in the nodes' `load`."""
    world, tree = island.world, tree_of(island, stand)
    _transmit(island, stand, tree, world.gravity)
    for link in carried_links(tree):
        world.bodies[link.body].acceleration = link_acceleration(tree, link)
        if link.joint != 0:
            joint = world.joints[link.joint]
            joint.reaction = joint_reaction(tree, link)
            joint.bearing_torque = joint.reaction.torque


@kernel
def yield_to_reactions(island: Island, stand: Stand) -> None:
    """As `observe_tree`. The nodes' twists are the slopes of half the reactions' sum of squares
    over their loads, with torques counted as forces at the island's size."""
    tree = tree_of(island, stand)
    _transmit(island, stand, tree, island.world.gravity)
    tree.links[0].yielded = STILL
    for link in carried_links(tree):
        parent, lever = tree.links[link.parent], joint_lever(tree, link)
        force, torque = plus_wrench(NO_WRENCH, link.wrench, lever)
        own = twist_at(Twist(force, torque / island.size**2), lever) if link.joint else STILL
        linear, angular = twist_at(parent.yielded, between(tree, parent, link))
        link.yielded = Twist(linear - own.linear, angular - own.angular)
    for node in nodes_of(island, stand):
        node.velocity, node.spin = tree.links[node.link].yielded
        node.load = NO_WRENCH


@kernel
def mark_stressed(island: Island, stand: Stand, least: float) -> None:
    """Mark the reduced joints that carry a self-stress, whose wrenches the nodes hold."""
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.qd = dof.qdd = 0.0
    stand.loaded, tree.segments[0].twist = False, tree.segments[0].acceleration
    _transmit(island, stand, tree, ZERO)
    for link in carried_links(tree):
        force, torque = link.wrench
        if link.joint != 0 and largest(force) + largest(torque) / island.size > least:
            island.world.joints[link.joint].redundant = True
