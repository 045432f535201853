"""What an island's layout needs to know about its reduced trees."""

import math

from linkwork.kernels.algebra.vectors import largest
from linkwork.kernels.jit.arena import Arena, carve
from linkwork.kernels.jit.declare import Table, kernel, part
from linkwork.kernels.joints.mounts import fixed_lanes
from linkwork.kernels.records.island import NO_BLOCK, Group, Island
from linkwork.kernels.records.world import Direction, DriveKind, Joint, World

WANTED = -1  # in place of a node, for a body that is going to have one


@kernel
def needs_angles(world: World, joint: Joint) -> bool:
    """Whether a joint is a ball with options that need its swing and twist. Without, they act on
    its spin, which has no pole."""
    if largest(fixed_lanes(joint, Group.ANGULAR)) > 0.0:
        return False
    if joint.signal != 0:
        return True
    for direction in range(Direction.AX, Direction.RADIAL):
        axis = world.axes[joint.axes[direction]]
        bounded = axis.lower > -math.inf or axis.upper < math.inf
        if bounded or axis.drive != DriveKind.NONE or axis.spring.stiffness > 0.0:
            return True
    return False


@kernel
def list_stands(island: Island, arena: Arena, bodies: Table[int]) -> None:
    world, count = island.world, 0
    for body in bodies:
        count += world.bodies[body].link == 1
    island.stands, count = carve(arena, island.stands, count), 0
    for body in bodies:
        if world.bodies[body].link == 1:
            island.stands[count].tree = world.bodies[body].tree
            count += 1


@kernel
def number_links(island: Island, nodes: Table[int], count: int) -> int:
    """Give a node to each link that is WANTED, tree by tree. Gives the new count of nodes."""
    for stand in island.stands:
        links, stand.first_node = island.world.trees[stand.tree].links, count
        for link in part(links, 1, len(links)):
            if nodes[link.body] == WANTED:
                count += 1
                nodes[link.body] = count
        stand.last_node = count
    return count


@kernel
def list_dof_laws(island: Island, count: int, room: bool) -> int:
    """Count on from `count` the dofs that have a law, and fill those laws in if there is `room`."""
    world = island.world
    for stand in island.stands:
        stand.first_law = count
        for dof in world.trees[stand.tree].dofs:
            in_rows = not dof.slides and needs_angles(world, world.joints[dof.joint])
            if dof.options != 0 and not dof.kinematic and not in_rows:
                if room:
                    law = island.laws[count]
                    law.axis, law.block, law.dof = dof.options, NO_BLOCK, dof
                count += 1
        stand.last_law = count
    return count
