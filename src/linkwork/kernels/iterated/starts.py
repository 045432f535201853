"""Closes what edits have violated in an iterated island, and leaves the stretch of its loads."""

from linkwork.kernels.algebra.vectors import ZERO, largest, norm
from linkwork.kernels.islands.settle import NOTICEABLE
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.gaps import violation
from linkwork.kernels.records.island import Block, Failure, Group, Island

ALLOWANCE = 60  # iterations of Newton's method
STRETCH = 4.0  # times h^2 f / m: a gap up to this may be due to the force f
STRAY = 1e-3  # of the island's size: and this much more to its motion
EXACTNESS = 1e-5  # of the largest violation: what assembling aims for
CLOSED = 1e-2  # of the largest violation: if more is left, the joints cannot close


@inline
def _is_edited(island: Island, block: Block) -> bool:
    world, tick = island.world, island.world.tick
    a, b = world.bodies[island.nodes[block.a].body], world.bodies[island.nodes[block.b].body]
    return world.joints[block.joint].moved == tick or a.moved == tick or b.moved == tick


@kernel
def _violation(island: Island, block: Block) -> float:
    """Of the block's rigid rows and its limits, beyond what is kept; as a length."""
    joint, rows = island.world.joints[block.joint], island.rows[block.slot]
    if block.group == Group.LEADER:
        return 0.0
    excess = violation(island.world, joint, block.group, rows.gap + rows.held) * block.used
    soft = block.fixed - rows.rigid
    return largest(excess - excess * soft - island.mesh.kept[block.slot] * rows.rigid) * rows.scale


@kernel
def _stretch(island: Island, block: Block) -> float:
    """The most that the loads on the block's joint can have opened it, as a length."""
    if island.pace.rate == 0.0:
        return 0.0
    warm = island.world.joints[block.joint].warm
    force = norm(warm[Group.LINEAR]) + norm(warm[Group.ANGULAR]) / island.size
    force += norm(warm[Group.RADIAL]) / (island.size if is_angular(block.chart) else 1.0)
    mobility = island.nodes[block.a].inverse_mass + island.nodes[block.b].inverse_mass
    return STRETCH * force * mobility / island.pace.rate**2 + STRAY * island.size


@kernel
def _find_violations(island: Island) -> float:
    """Choose the gaps to keep, and give the largest of the others."""
    kept, worst = island.mesh.kept, 0.0
    for block in island.blocks:
        kept[block.slot] = ZERO
        excess = _violation(island, block) if _is_edited(island, block) else 0.0
        if excess > _stretch(island, block) + NOTICEABLE * island.tolerance:
            worst = max(worst, excess)
        else:
            kept[block.slot] = island.rows[block.slot].gap
    return worst


@kernel
def close_joints(island: Island) -> bool:
    """Gives whether they can be closed."""
    run(island.stages.locate, island)
    for block in island.blocks:
        block.closed = False
    worst = _find_violations(island)
    if worst == 0.0 and island.scripted == 0 and island.dt > 0.0 and island.pace.rate > 0.0:
        return True
    tolerance, island.allowance = island.tolerance, ALLOWANCE
    island.tolerance = max(tolerance, EXACTNESS * worst)
    run(island.stages.settle, island)
    island.tolerance = tolerance
    if island.converged or island.failure != Failure.NONE:
        return True
    run(island.stages.locate, island)
    left = 0.0
    for rows in island.rows:
        left = max(left, largest(rows.goal) * rows.scale)
    for node in island.nodes:
        node.velocity, node.spin = island.world.bodies[node.body].twist
    return left <= max(CLOSED * worst, NOTICEABLE * island.tolerance)
