"""The stage that finds an island's reactions and accelerations, and puts them in the tables."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO, dot
from linkwork.kernels.islands.matrix import is_near_singular, push_impulses
from linkwork.kernels.islands.settle import forget_closing
from linkwork.kernels.jit.declare import kernel, part, run
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.reads.share import share_load
from linkwork.kernels.records.island import SOFT_FREQUENCY, Group, Island, TreeTask

POLISHED, ALLOWANCE = 1e-3, 4  # of the tolerance; iterations


@kernel
def _polish(island: Island) -> None:
    """At an angle d from a singular pose, a gap stands for an error of gap / d^4 in the forces.
    So find them again for a copy of the state that is closed more tightly."""
    island.tolerance, island.allowance = POLISHED * island.tolerance, ALLOWANCE
    run(island.stages.settle, island)
    if not island.converged:
        run(island.stages.load, island)
        run(island.stages.accelerate, island)
    island.located = False
    forget_closing(island)


@kernel
def observe(island: Island) -> None:
    world = island.world
    if island.observed == world.revision:
        return
    island.dt, island.attempt = 0.0, 0
    island.located &= not island.iterated  # the lanes leave their blocks behind
    run(island.stages.load, island)
    run(island.stages.accelerate, island)
    steady = not (island.unsettled or island.restless or island.pace.soft or island.iterated)
    if island.looped and steady and is_near_singular(island):
        _polish(island)
    for node in part(island.nodes, 0, island.dynamic):
        world.bodies[node.body].acceleration = node.acceleration
    for index in island.joints:
        joint = world.joints[index]
        joint.reaction, joint.bearing_torque, joint.radial_force = Wrench(ZERO, ZERO), ZERO, 0.0
    if len(island.stands) > 0:
        if island.looped and not island.pace.soft:
            share_load(island)
        push_impulses(island)
        tell_trees(island, TreeTask.OBSERVE)
    for block in island.blocks:
        joint, forces = world.joints[block.joint], island.rows[block.slot].impulse
        (force, torque), load = joint.reaction, forces @ block.rows
        if block.group >= Group.RADIAL:
            joint.radial_force = forces.x
        if block.group == Group.ANGULAR:
            joint.bearing_torque = (forces * block.fixed) @ block.rows
        if block.group != Group.LEADER:
            angular = is_angular(block.chart)
            joint.reaction = (
                Wrench(force, torque + load) if angular else Wrench(force + load, torque)
            )
    island.strain_energy = 0.0
    if island.pace.soft and not island.iterated:
        for rows in island.rows:
            stretch = rows.gap * rows.rigid * rows.scale
            island.strain_energy += island.mass * SOFT_FREQUENCY**2 * dot(stretch, stretch) / 2
    island.observed = world.revision
