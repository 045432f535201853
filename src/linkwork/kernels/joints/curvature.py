"""The acceleration of a block's rows when neither of its bodies accelerates."""

from linkwork.kernels.algebra.rotations import STILL, Track, Twist
from linkwork.kernels.algebra.vectors import Vec3, cross
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.joints.blocks import is_coupling, solved_part
from linkwork.kernels.joints.mounts import (
    Pair,
    curvature,
    mounts,
    present_mounts,
    sweep_time,
    sweeps_in,
)
from linkwork.kernels.records.island import Block, Chart, Island, Node


@inline
def _track(node: Node) -> Track:
    return Track(node.pose, Twist(node.velocity, node.spin))


@kernel
def _by_differences(island: Island, block: Block) -> Vec3:
    world, dt = island.world, sweep_time(island)
    joint, frames = (
        world.joints[block.source],
        Pair(Track(block.mount_a, STILL), Track(block.mount_b, STILL)),
    )
    if dt > 0.0 and sweeps_in(joint, world.steps):
        frames = mounts(world, joint, block.chart, dt, dt - island.elapsed)
    elif joint.sweeping and not island.staged:
        frames = present_mounts(world, joint, block.chart)
    bodies = Pair(_track(island.nodes[block.a]), _track(island.nodes[block.b]))
    return solved_part(block, curvature(block.chart, bodies, frames))


@inline
def block_curvature(island: Island, block: Block) -> Vec3:
    """Of a located block. The common ones have a closed form."""
    a, b = island.nodes[block.a], island.nodes[block.b]
    if (island.staged and not island.restless) or not island.world.joints[block.source].sweeping:
        if block.chart == Chart.POINT or block.chart == Chart.SLIDE:
            swept_a, swept_b = cross(a.spin, block.lever_a), cross(b.spin, block.lever_b)
            inward = cross(b.spin, swept_b) - cross(a.spin, swept_a)
            if block.chart == Chart.POINT:
                return inward
            slip = (b.velocity - a.velocity) + (swept_b - swept_a)
            return block.rows @ (inward - cross(a.spin, slip) * 2.0)
        if block.chart == Chart.TWIST and not is_coupling(block):
            rigid = island.rows[block.slot].rigid
            if rigid.x * rigid.y == 1.0:  # without swing, the rows are the parent's axes
                return block.rows @ cross(b.spin, a.spin)
    return _by_differences(island, block)
