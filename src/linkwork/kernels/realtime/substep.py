"""One substep of RATTLE: half a kick, a drift that ends on the joints, half a kick, and impulses
that make the velocities fit them."""

from linkwork.kernels.algebra.rotations import Frame, renormalised
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.islands.flight import kick, recall, remember
from linkwork.kernels.islands.guides import move_guides
from linkwork.kernels.jit.declare import kernel, part, run
from linkwork.kernels.joints.blocks import gather_impulses, update_spins
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Island, Mode, TreeTask

# The second impulse of a substep is the best guess of the next force. In one that is shorter than
# this part of what the island needs, gap / h outweighs it, and cancels only in the sum of both.
SLIVER = 1e-3


@kernel
def _drift(island: Island, h: float) -> bool:
    nodes = part(island.nodes, 0, island.dynamic)
    for node in nodes:
        node.start = Frame(node.pose.position, renormalised(node.pose.orientation))
        remember(node)
        kick(node, h / 2)
    if island.restless:
        move_guides(island, island.elapsed + h)
    tell_trees(island, TreeTask.BEGIN)
    island.mode, island.contraction = Mode.POSITION, 0.0
    run(island.stages.resolve, island)
    if not island.converged:
        for node in nodes:
            node.pose = node.start
            recall(node)
        tell_trees(island, TreeTask.UNDO)
    return island.converged


@kernel
def substep(island: Island, h: float) -> bool:
    """Advance by `h`; or leave the bodies as they were, and say so."""
    island.h, island.slack = h, island.tolerance / h
    if not _drift(island, h):
        return False
    gather_impulses(island)
    sliver = island.sliver = h * island.pace.rate < SLIVER
    for rows in island.rows:
        rows.force = rows.impulse * (1.0 / h) if sliver else ZERO
    island.elapsed += h
    tell_trees(island, TreeTask.DRIFT)
    run(island.stages.locate, island)
    for node in part(island.nodes, 0, island.dynamic):
        kick(node, h / 2)
    tell_trees(island, TreeTask.KICK)
    island.mode = Mode.VELOCITY
    for sweep in range(2 if island.viscous else 1):
        island.sweep = sweep
        run(island.stages.resolve, island)
    island.sweep = 0
    gather_impulses(island)
    update_spins(island)
    tell_trees(island, TreeTask.END)
    for rows in island.rows:
        rows.force += rows.impulse * ((1.0 if sliver else 2.0) / h)
    for law in island.laws:
        law.velocity = law.guess
    return True
