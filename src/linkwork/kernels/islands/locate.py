"""The stage that measures an island at its nodes' poses."""

from linkwork.kernels.algebra.rotations import STILL, Track, axes_of, carried, rotate, tensor
from linkwork.kernels.algebra.vectors import ZERO, largest
from linkwork.kernels.islands.flight import applied_load
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.joints.blocks import (
    gradient_at,
    joint_frames,
    meet,
    meeting,
    point_gap,
    solved_part,
)
from linkwork.kernels.joints.charts import coordinates, rates, relative
from linkwork.kernels.joints.mounts import mounts, sweep_time, sweeps_in
from linkwork.kernels.joints.pins import count_turns
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Block, Chart, Group, Island, Node, TreeTask

SLIGHT = 1e-7  # of the island's size: meeting across a wider gap would make a taut span flutter


@inline
def _locate_point(block: Block, a: Node, b: Node) -> None:
    block.lever_a = rotate(a.pose.orientation, block.mount_a.position)
    block.lever_b = rotate(b.pose.orientation, block.mount_b.position)
    block.coordinates = point_gap(a.pose, b.pose, block.lever_a, block.lever_b)


@kernel
def _locate_block(block: Block, a: Node, b: Node) -> None:
    parent, child = joint_frames(block, a.pose, b.pose)
    block.rows, block.lever_a, block.lever_b = gradient_at(block, a.pose, b.pose)
    if block.chart == Chart.SPIN or block.chart == Chart.ROLL:
        block.relative = relative(parent, child)
    if block.chart != Chart.SPIN:
        block.coordinates = coordinates(block.chart, parent, child, block.coordinates)


@kernel
def _add_sweep_rates(island: Island) -> None:
    """A frame that moves on its body changes the coordinates while the bodies stand still."""
    world, time = island.world, sweep_time(island)
    for rows in island.rows:
        rows.bias = ZERO
    for block in island.blocks:
        joint = world.joints[block.source]
        if sweeps_in(joint, world.steps):
            frames = mounts(world, joint, block.chart, time, time - island.elapsed)
            a = carried(Track(island.nodes[block.a].pose, STILL), frames.a)
            b = carried(Track(island.nodes[block.b].pose, STILL), frames.b)
            island.rows[block.slot].bias += solved_part(block, rates(block.chart, a, b))


@kernel
def locate(island: Island) -> None:
    world, nodes, gap, share = island.world, island.nodes, ZERO, meeting(island)
    tell_trees(island, TreeTask.LOCATE)
    for node in part(nodes, 0, island.movable):
        node.mobility = tensor(axes_of(node.pose.orientation), node.inverse_moments)
        if node.loaded:
            node.load = applied_load(
                world, world.bodies[node.body], node.pose.orientation, world.gravity
            )
    for block in island.blocks:
        rows = island.rows[block.slot]
        if block.chart == Chart.POINT:
            _locate_point(block, nodes[block.a], nodes[block.b])
            meet(block, share if largest(block.coordinates) < SLIGHT * island.size else 0.0)
            rows.gap = block.coordinates
        else:
            _locate_block(block, nodes[block.a], nodes[block.b])
            before = gap if block.group == Group.FOLLOWER else ZERO
            gap = solved_part(block, block.coordinates) + before
            rows.gap = gap - rows.held
    if world.flat:
        count_turns(island)
    if island.restless:
        _add_sweep_rates(island)
    island.factored = False
