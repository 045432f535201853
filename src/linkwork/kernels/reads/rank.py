"""The stage that finds which rigid rows repeat others, from the geometry alone."""

from linkwork.kernels.algebra.vectors import ONES, Vec3, dot, largest
from linkwork.kernels.islands.matrix import factor_geometry, find_self_stress, push_lines
from linkwork.kernels.jit.declare import kernel, part, run
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Island, TreeTask
from linkwork.kernels.records.machine import Machine

NULL_VALUE = 1e-10  # eigenvalues of J J' below this part of its diagonal count as zero
INVOLVED = 1e-5  # of a unit self-stress


@kernel
def _count_redundancy(island: Island) -> int:
    """A factor has as many negative pivots as its matrix has negative eigenvalues (Sylvester)."""
    count = -3 * len(island.hubs)
    for line in island.system.lines:
        for lane in range(3):
            count += line.pivot.inverse[lane] < 0.0
    return count


@kernel
def _mark_joints(island: Island) -> None:
    """The redundant joints are those that a self-stress with no special symmetry loads."""
    for slot in range(len(island.rows)):
        rows = island.rows[slot]
        phases = Vec3(0.8191725134, 0.6710436067, 0.5497004779) * (slot * slot + 1.0)
        seed = Vec3(phases.x % 1.0, phases.y % 1.0, phases.z % 1.0) - 0.4
        rows.impulse = seed * rows.rigid * rows.scale
    find_self_stress(island, 3)
    for block in island.blocks:
        if largest(island.system.lines[block.line].x) > INVOLVED * island.rows[block.slot].scale:
            island.world.joints[block.joint].redundant = True
    tell_trees(island, TreeTask.PARK)
    push_lines(island)
    island.amount = INVOLVED
    tell_trees(island, TreeTask.MARK)


@kernel
def rank(machine: Machine) -> None:
    flat = machine.world.flat
    for joint in machine.world.joints:
        joint.redundant = False
    for island in part(machine.islands, 0, machine.island_count):
        if island.alive:
            island.dt, island.attempt = 0.0, 0
            run(island.stages.load, island)
            island.constraints = island.redundancy = 0
            for rows in island.rows:
                island.constraints += int(dot(rows.rigid, ONES))
            for stand in island.stands:
                tree = machine.world.trees[stand.tree]
                island.constraints += (3 if flat else 6) * (len(tree.links) - 1)
                island.constraints += 3 * (flat and tree.floating)  # its root's idle dofs
                for dof in tree.dofs:
                    island.constraints -= not dof.kinematic
            if island.looped:
                factor_geometry(island, -NULL_VALUE)
                island.redundancy = _count_redundancy(island)
                if island.redundancy > 0:
                    _mark_joints(island)
