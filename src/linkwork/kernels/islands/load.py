"""The stage that brings an island to the state in the world's tables."""

import sys

from linkwork.kernels.algebra.rotations import conjugate, rotate
from linkwork.kernels.algebra.vectors import ZERO, largest
from linkwork.kernels.islands.flight import applied_load
from linkwork.kernels.islands.guides import move_guides
from linkwork.kernels.islands.shape import shape
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.joints.blocks import measure_rates
from linkwork.kernels.joints.mounts import last_angles, sweeps_in
from linkwork.kernels.joints.pins import UNNOTED
from linkwork.kernels.joints.tasks import tell_laws, tell_trees
from linkwork.kernels.records.island import Chart, Failure, Group, Island, Task, TreeTask
from linkwork.kernels.records.world import Body, BodyKind, Pace

TOLERANCE = 1e-10  # of the island's size. A looser gap comes back as a force of gap / h^2
RESOLUTION = 4 * sys.float_info.epsilon  # of a coordinate, which bounds any tolerance


@inline
def _notice_body(island: Island, body: Body) -> None:
    island.unsettled |= body.moved == island.world.tick
    if body.kind == BodyKind.KINEMATIC:
        island.restless |= largest(body.twist.linear) + largest(body.twist.angular) > 0.0


@kernel
def _notice_edits(island: Island) -> None:
    world, was_restless = island.world, island.restless
    island.unsettled = island.restless = False
    for node in island.nodes:
        _notice_body(island, world.bodies[node.body])
    island.given = world.substeps
    for stand in island.stands:
        tree = world.trees[stand.tree]
        island.given = max(island.given, tree.substeps)
        for link in tree.links:
            _notice_body(island, world.bodies[link.body])
    for index in island.joints:
        joint = world.joints[index]
        island.unsettled |= joint.moved == world.tick
        island.restless |= sweeps_in(joint, world.steps)
    if island.unsettled or island.restless or was_restless:
        island.shaped = False


@kernel
def _load_nodes(island: Island) -> float:
    """Gives the largest coordinate."""
    world, farthest = island.world, 0.0
    for node in island.nodes:
        body = world.bodies[node.body]
        node.pose, farthest = body.pose, max(farthest, largest(body.pose.position))
        node.velocity, node.spin = body.twist
    for node in part(island.nodes, 0, island.dynamic):
        body, q = world.bodies[node.body], node.pose.orientation
        node.momentum = rotate(q, rotate(conjugate(q), node.spin) / node.inverse_moments)
        node.mode, node.loaded = body.mode, body.first_load != 0
        node.load = applied_load(world, body, q, world.gravity)
    return farthest


@kernel
def _load_blocks(island: Island) -> float:
    """Gives the largest angle, as a length."""
    joints, farthest = island.world.joints, 0.0
    for block in island.blocks:
        joint, rows = joints[block.joint], island.rows[block.slot]
        rows.force, block.impulse = joint.warm[min(block.group, Group.RADIAL)], ZERO
        if block.pin and not island.located:
            block.relative, block.turn = UNNOTED, joint.angles.z
        if block.chart != Chart.POINT:
            source = joints[block.source]
            if not island.located:
                block.coordinates = ZERO if block.chart == Chart.SPIN else last_angles(source)
            if not block.plain_hinge:
                farthest = max(farthest, largest(source.angles) * island.size)
    return farthest


@kernel
def load(island: Island) -> None:
    _notice_edits(island)
    if not island.shaped:
        shape(island)
    farthest = max(_load_nodes(island), _load_blocks(island))
    island.tolerance = max(TOLERANCE * island.size, RESOLUTION * farthest)
    island.elapsed, island.failure, island.sweep = 0.0, Failure.NONE, 0
    island.pace = Pace(0.0, 0.0, 0.0, 0.0, 0, 0, False)
    if island.keeper != 0:
        island.pace = island.world.bodies[island.keeper].pace
    tell_trees(island, TreeTask.LOAD)
    if island.restless:
        move_guides(island, 0.0)
    if not island.located:
        run(island.stages.locate, island)
        island.located = True
    tell_trees(island, TreeTask.MOVE)
    island.straining, island.stall = False, 0.0
    island.wish, island.viscous, island.scripted = 0.0, False, 0
    if len(island.laws) > 0:
        measure_rates(island)
        tell_laws(island, Task.GAINS)
