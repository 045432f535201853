"""The stage that solves for accelerations and row forces at the present state.

The impulses of a substep are only first-order estimates of the forces; these are exact.
"""

from linkwork.kernels.algebra.rotations import Twist
from linkwork.kernels.algebra.vectors import ZERO, cross
from linkwork.kernels.islands.flight import recall, remember
from linkwork.kernels.jit.declare import kernel, part, run
from linkwork.kernels.joints.blocks import measure_rates, update_spins
from linkwork.kernels.joints.curvature import block_curvature
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Island, Mode, TreeTask

SLACK = 100.0  # tolerances per second squared, by which an acceleration may be off its piece


@kernel
def _start_trees(island: Island) -> None:
    """Add to the rows' bias what the links' accelerations give when no dof accelerates."""
    for node in island.nodes:
        node.velocity = node.spin = ZERO
    tell_trees(island, TreeTask.ACCELERATE)
    measure_rates(island)
    for rows in island.rows:
        rows.bias = rows.rate
    update_spins(island)


@kernel
def accelerate(island: Island) -> None:
    """Leaves the forces in `Rows.impulse` and the accelerations in `Node.acceleration`."""
    world, nodes = island.world, island.nodes
    for node in nodes:
        remember(node)
    for rows in island.rows:
        rows.kept_bias, rows.bias = rows.bias, ZERO
    for block in island.blocks:
        island.rows[block.slot].bias += block_curvature(island, block)
    # m a = f and I w' = torque - w x L, with `momentum` standing for I w'.
    if len(island.stands) > 0:
        _start_trees(island)
    for node in part(nodes, 0, island.dynamic):
        node.velocity = node.load.force * node.inverse_mass
        node.momentum, node.spin = node.load.torque - cross(node.spin, node.momentum), ZERO
    for node in part(nodes, island.movable, len(nodes)):
        node.velocity = node.spin = ZERO
    island.mode, island.h, island.slack = Mode.ACCELERATION, 0.0, SLACK * island.tolerance
    run(island.stages.resolve, island)
    for node in nodes:
        node.acceleration = Twist(node.velocity, node.momentum @ node.mobility)
        recall(node)
    update_spins(island)
    for node in part(nodes, island.dynamic, len(nodes)):
        node.spin = world.bodies[node.body].twist.angular
    tell_trees(island, TreeTask.ACCELERATED)
    for rows in island.rows:
        rows.bias = rows.kept_bias
