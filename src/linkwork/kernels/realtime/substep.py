"""One substep of RATTLE: half a kick, a drift that ends on the joints, half a kick, and impulses
that make the velocities fit them."""

from linkwork.kernels.algebra.rotations import Frame, renormalised
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.islands.flight import kick, recall, remember
from linkwork.kernels.islands.guides import move_guides
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.joints.blocks import gather_impulses, update_spins
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Island, Mode, TreeTask

# The second impulse of a substep is the best guess of the next force. In one that is shorter than
# this part of what the island needs, gap / h outweighs it, and cancels only in the sum of both.
SLIVER = 1e-3
INSTANT = 1e-7  # s: in less, tolerance / h would pass for a speed at which friction sticks


@inline
def begin_drift(island: Island, h: float) -> None:
    island.h, island.slack, island.sweeps = h, island.tolerance / max(h, INSTANT), 1
    for node in part(island.nodes, 0, island.dynamic):
        node.start = Frame(node.pose.position, renormalised(node.pose.orientation))
        remember(node)
        kick(node, h / 2)
    if island.restless:
        move_guides(island, island.elapsed + h)
    tell_trees(island, TreeTask.BEGIN)
    island.mode, island.contraction = Mode.POSITION, 0.0


@kernel
def undo_drift(island: Island) -> None:
    for node in part(island.nodes, 0, island.dynamic):
        node.pose = node.start
        recall(node)
    tell_trees(island, TreeTask.UNDO)


@inline
def arrive(island: Island) -> None:
    """Measure the island where its drift has ended, and give the second half kick."""
    h = island.h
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


@inline
def end_substep(island: Island, span: float) -> None:
    """The rows' forces gain their second impulses, spread over the time `span`."""
    island.sweep = 0
    gather_impulses(island)
    update_spins(island)
    tell_trees(island, TreeTask.END)
    for rows in island.rows:
        rows.force += rows.impulse * (1.0 / span)
    for law in island.laws:
        law.velocity = law.guess


@kernel
def substep(island: Island, h: float) -> bool:
    """Advance by `h`; or leave the bodies as they were, and say so."""
    begin_drift(island, h)
    run(island.stages.resolve, island)
    if not island.converged:
        undo_drift(island)
        return False
    arrive(island)
    run(island.stages.resolve, island)
    if island.sweeps == 2:
        island.sweep = 1
        run(island.stages.resolve, island)
    end_substep(island, h if island.sliver else h / 2)
    return True
