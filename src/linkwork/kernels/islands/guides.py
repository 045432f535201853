"""What moves an island from outside during a step: kinematic bodies, and frames that sweep."""

from linkwork.kernels.algebra.rotations import displaced
from linkwork.kernels.jit.declare import kernel, part
from linkwork.kernels.joints.mounts import mounts, sweep_time, sweeps_in
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.world import BodyKind


@kernel
def move_guides(island: Island, elapsed: float) -> None:
    """Put them where they are after this much of the step."""
    world, time = island.world, sweep_time(island)
    for node in part(island.nodes, island.movable, len(island.nodes)):
        body = world.bodies[node.body]
        if body.kind == BodyKind.KINEMATIC:
            node.pose = displaced(body.pose, body.twist, elapsed)
    for block in island.blocks:
        joint = world.joints[block.source]
        if sweeps_in(joint, world.steps):
            frames = mounts(world, joint, block.chart, time, time - elapsed)
            block.mount_a, block.mount_b = frames.a.frame, frames.b.frame
