"""A hinge in the plane needs no rows on its angles, unless an option acts on it."""

from linkwork.kernels.algebra.rotations import Quat, conjugate
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.joints.charts import twist
from linkwork.kernels.records.island import Block, Island
from linkwork.kernels.records.world import OUT_OF_PLANE, Direction, Joint, World

PIN = OUT_OF_PLANE | 1 << Direction.DX | 1 << Direction.DY
NEAR = 0.8  # the cosine of half the angle that a pin may turn by before that is noted
UNNOTED = Quat(0.0, 0.0, 0.0, 0.0)  # near no orientation


@inline
def is_pin(world: World, joint: Joint) -> bool:
    options = joint.axes[Direction.DX] + joint.axes[Direction.DY] + joint.axes[Direction.AZ]
    return world.flat and joint.fixed == PIN and options == 0


@inline
def pin_angle(island: Island, block: Block) -> float:
    """With its whole turns."""
    a, b = island.nodes[block.a].pose.orientation, island.nodes[block.b].pose.orientation
    q = conjugate(a @ block.mount_a.orientation) @ (b @ block.mount_b.orientation)
    return twist(q, block.turn)


@kernel
def count_turns(island: Island) -> None:
    """Note each pin's angle often enough that no turn is lost."""
    nodes = island.nodes
    for block in island.blocks:
        if block.pin:
            q = conjugate(nodes[block.a].pose.orientation) @ nodes[block.b].pose.orientation
            if abs(q.w * block.relative.w + q.z * block.relative.z) < NEAR:
                block.relative, block.turn = q, pin_angle(island, block)
