"""Copies into an island what changes only by edits: masses, mounts and charts."""

import math

from linkwork.kernels.algebra.vectors import (
    IDENTITY,
    NULL,
    ONES,
    ZERO,
    Vec3,
    X,
    basis,
    dot,
    largest,
    norm,
)
from linkwork.kernels.islands.flight import set_inertia
from linkwork.kernels.jit.declare import kernel, part
from linkwork.kernels.joints.blocks import is_coupling
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.mounts import (
    NO_DIRECTION,
    chart_of,
    direction_of,
    fixed_lanes,
    mounts,
)
from linkwork.kernels.records.island import OPEN, Block, Chart, Group, Island
from linkwork.kernels.records.world import Direction, DriveKind, Joint, World

# Times mass * arm^2, so that point masses and slender rods can be turned. Around a loop the
# regularisation must stay small beside the inverse of this.
INERTIA_FLOOR, LOOP_INERTIA_FLOOR = 1e-9, 1e-6


@kernel
def _only_resists(world: World, joint: Joint) -> bool:
    """Whether a ball's options need no angles. They then act on its spin, which has no pole."""
    for direction in range(Direction.AX, Direction.RADIAL):
        axis = world.axes[joint.axes[direction]]
        bounded = axis.lower > -math.inf or axis.upper < math.inf
        if bounded or axis.drive != DriveKind.NONE or axis.spring.stiffness > 0.0:
            return False
    return largest(fixed_lanes(joint, Group.ANGULAR)) == 0.0


@kernel
def _shape_block(island: Island, block: Block) -> None:
    world, rows = island.world, island.rows[block.slot]
    joint, source, group = world.joints[block.joint], world.joints[block.source], block.group
    block.fixed, lawful = fixed_lanes(joint, group), ZERO
    for lane in range(3):
        direction = direction_of(joint, group, lane)
        if direction != NO_DIRECTION and joint.axes[direction] != 0:
            axis = world.axes[joint.axes[direction]]
            soft = axis.spring.stiffness + axis.spring.damping > 0.0
            lawful += basis(lane) if soft or block.fixed[lane] == 0.0 else ZERO
    rows.rigid = block.fixed * (ONES - lawful)
    block.used = rows.rigid + lawful
    if is_coupling(block):
        tap = joint.leader if group == Group.LEADER else joint.follower
        block.chart = chart_of(source, tap.direction)
        block.factor = -joint.ratio if group == Group.LEADER else 1.0
    else:
        block.chart = chart_of(joint, direction_of(joint, group, 0))
        if min(block.a, block.b) >= island.dynamic:
            rows.rigid = block.used = ZERO
        if group == Group.LINEAR and dot(rows.rigid, ONES) == 3.0:
            block.chart, block.rows = Chart.POINT, IDENTITY
        elif group == Group.ANGULAR and _only_resists(world, joint):
            block.chart = Chart.SPIN
    block.plain_hinge = block.chart == Chart.TWIST and group == Group.ANGULAR and block.used.z == 0
    frames = mounts(world, source, block.chart, 0.0, 0.0)
    block.mount_a, block.mount_b = frames.a.frame, frames.b.frame
    rows.held = X * (joint.radial_value * rows.rigid.x if group >= Group.RADIAL else 0.0)
    rows.compliance, rows.bias = (ONES - rows.rigid) * OPEN, ZERO


@kernel
def _shape_nodes(island: Island) -> None:
    bodies, floor = island.world.bodies, LOOP_INERTIA_FLOOR if island.looped else INERTIA_FLOOR
    island.mass = island.size = 0.0
    for node in part(island.nodes, 0, island.dynamic):
        body, node.arm = bodies[node.body], 0.0
        for end in part(island.ends, node.first_end, node.last_end):
            block = island.blocks[end.block]
            mount = block.mount_b if end.sign > 0.0 else block.mount_a
            node.arm = max(node.arm, norm(mount.position))
            island.size = max(
                island.size, 0.0 if is_coupling(block) else island.rows[block.slot].held.x
            )
        island.size = max(island.size, node.arm, math.sqrt(largest(body.moments) / body.mass))
        island.mass += body.mass
    if island.size == 0.0:
        island.size = 1.0
    for node in part(island.nodes, 0, island.dynamic):
        body = bodies[node.body]
        least = floor * body.mass * (node.arm if node.arm > 0.0 else island.size) ** 2
        least, moments = max(least, floor * largest(body.moments)), body.moments
        node.inverse_mass = 1.0 / body.mass
        set_inertia(node, Vec3(max(moments.x, least), max(moments.y, least), max(moments.z, least)))
    for node in part(island.nodes, island.dynamic, len(island.nodes)):
        node.mobility = NULL


@kernel
def shape(island: Island) -> None:
    for block in island.blocks:
        _shape_block(island, block)
    _shape_nodes(island)
    for block in island.blocks:
        island.rows[block.slot].scale = island.size if is_angular(block.chart) else 1.0
    for law in island.laws:
        law.fixed = island.blocks[law.block].fixed[law.lane] != 0.0
    island.give, island.shaped, island.located = 0.0, True, False
