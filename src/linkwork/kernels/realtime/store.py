"""Writes an island that has finished its step back to the world's tables."""

import math

from linkwork.kernels.algebra.rotations import Twist, Wrench
from linkwork.kernels.algebra.vectors import ZERO, Vec3, Z, largest, norm
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.pins import pin_angle
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Chart, Group, Island, TreeTask
from linkwork.kernels.records.world import JointState, News

STRAINED = 0.1  # of the largest gap: a joint that gives way by less is not named


@inline
def _store_bodies(island: Island) -> None:
    for node in part(island.nodes, 0, island.dynamic):
        body = island.world.bodies[node.body]
        body.pose, body.twist = node.pose, Twist(node.velocity, node.spin)
        body.mode, body.pace = node.mode, island.pace
        if island.dt > 0.0 and not island.staged:
            body.applied = Wrench(ZERO, ZERO)


@kernel
def _name_softened(island: Island) -> None:
    widest = 0.0
    for rows in island.rows:
        widest = max(widest, largest(rows.force) / rows.scale, 0.0)
    for block in island.blocks:
        rows = island.rows[block.slot]
        if largest(rows.force) / rows.scale >= STRAINED * widest:
            island.world.joints[block.joint].news |= News.SOFTENED


@inline
def _is_beyond(impulse: Vec3, most: float) -> bool:
    return most < math.inf and norm(impulse) > most


@inline
def store_state(island: Island) -> None:
    """The impulses are added to those that the joints have."""
    world = island.world
    _store_bodies(island)
    tell_trees(island, TreeTask.STORE)
    if island.keeper != 0:
        world.bodies[island.keeper].pace = island.pace
    for block in island.blocks:
        joint = world.joints[block.joint]
        joint.warm[min(block.group, Group.RADIAL)] = island.rows[block.slot].force
        if block.chart == Chart.TWIST or block.chart == Chart.CARDAN:
            world.joints[block.source].angles = block.coordinates
        elif block.pin:
            joint.angles = Z * pin_angle(island, block)
        if block.group != Group.LEADER:
            force, torque = joint.impulse
            angular = is_angular(block.chart)
            joint.impulse = (
                Wrench(force, torque + block.impulse)
                if angular
                else Wrench(force + block.impulse, torque)
            )
        if block.closed and not island.was_soft:
            joint.news |= News.ASSEMBLED
        block.closed = False
    for law in island.laws:
        axis = world.axes[law.axis]
        axis.at_limit = law.at_limit
        if island.attempt > 0:
            world.joints[axis.joint].hardening = law.hardening
        if law.arrived:
            world.joints[axis.joint].news |= News.LIMIT
        if law.closed:
            world.joints[axis.joint].news |= News.ASSEMBLED
        law.closed = False


@kernel
def store(island: Island) -> bool:
    """Gives whether any joint has news."""
    world, news = island.world, 0
    for index in island.joints:
        world.joints[index].impulse = Wrench(ZERO, ZERO)
    store_state(island)
    if island.pace.soft and not island.was_soft:
        _name_softened(island)
    for index in island.joints:
        joint = world.joints[index]
        if _is_beyond(joint.impulse.force, joint.break_force * island.dt) or _is_beyond(
            joint.impulse.torque, joint.break_torque * island.dt
        ):
            joint.state, joint.news = JointState.BROKEN, joint.news | News.BREAK
        news |= joint.news
    island.located = True
    return news != 0
