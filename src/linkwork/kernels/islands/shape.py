"""Copies into an island what changes only by edits: masses, mounts and charts."""

import math

from linkwork.kernels.algebra.plane import XY
from linkwork.kernels.algebra.rotations import conjugate, rotate
from linkwork.kernels.algebra.vectors import (
    IDENTITY,
    NULL,
    ONES,
    ZERO,
    Vec3,
    X,
    Z,
    basis,
    dot,
    largest,
    norm,
)
from linkwork.kernels.islands.flight import set_inertia
from linkwork.kernels.islands.tree_layout import needs_angles
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.joints.blocks import is_coupling
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.mounts import (
    NO_DIRECTION,
    chart_of,
    direction_of,
    fixed_lanes,
    mounts,
)
from linkwork.kernels.joints.pins import is_pin
from linkwork.kernels.records.island import NO_BLOCK, OPEN, Block, Chart, Group, Island

# Times mass * arm^2, so that point masses and slender rods can be turned. Around a loop the
# regularisation must stay small beside the inverse of this.
INERTIA_FLOOR, LOOP_INERTIA_FLOOR = 1e-9, 1e-6
# Rounding grows with the cube of a chain's links, and with the load that they bear.
ROUNDING, HIGHEST_FLOOR = 1e-14, 1e-3
CENTRED = 1e-9  # of the island's size: a shorter arm is only rounding
THIN = 1e4  # mass * arm^2 / moment, from which on rounding shows in a single solve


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
        if min(block.a, block.b) >= island.movable and joint.signal == 0:
            rows.rigid = block.used = ZERO
        if group == Group.LINEAR and dot(rows.rigid, ONES) == 3.0:
            block.chart, block.rows = Chart.POINT, IDENTITY
        elif (
            group == Group.ANGULAR
            and largest(block.fixed) == 0.0
            and not needs_angles(world, joint)
        ):
            block.chart = Chart.SPIN
        elif block.chart == Chart.TWIST and rows.rigid.z == 1.0 and dot(block.fixed, ONES) == 1.0:
            block.chart = Chart.EVEN
    block.flat, block.pin = world.flat, is_pin(world, joint)
    if world.flat and group < Group.RADIAL and joint.fixed != 0:
        lanes = XY if group == Group.LINEAR else Z
        block.fixed, block.used = block.fixed * lanes, block.used * lanes
        rows.rigid *= lanes
    block.plain_hinge = block.chart == Chart.TWIST and group == Group.ANGULAR and block.used.z == 0
    frames = mounts(world, source, block.chart, 0.0, 0.0)
    block.mount_a, block.mount_b = frames.a.frame, frames.b.frame
    rows.held = X * (joint.radial_value * rows.rigid.x if group >= Group.RADIAL else 0.0)
    rows.compliance, rows.bias = (ONES - rows.rigid) * OPEN, ZERO


@kernel
def _measure(island: Island) -> None:
    """Find the nodes' arms, and the island's size and mass."""
    world, size, mass = island.world, 0.0, 0.0
    for node in part(island.nodes, 0, island.movable):
        node.arm = 0.0
        for end in part(island.ends, node.first_end, node.last_end):
            block = island.blocks[end.block]
            mount = block.mount_b if end.sign > 0.0 else block.mount_a
            length = 0.0 if is_coupling(block) else island.rows[block.slot].held.x
            node.arm = max(node.arm, norm(mount.position))
            size = max(size, node.arm, length)
    for node in part(island.nodes, 0, island.dynamic):
        body = world.bodies[node.body]
        size, mass = max(size, math.sqrt(largest(body.moments) / body.mass)), mass + body.mass
    for stand in island.stands:
        links = world.trees[stand.tree].links
        for link in part(links, 1, len(links)):
            if link.mass > 0.0:
                gyration = math.sqrt(largest(link.moments) / link.mass)
                size = max(size, gyration, norm(link.mount.position - link.anchor))
                mass += link.mass
    island.size, island.mass = size if size > 0.0 else 1.0, mass if mass > 0.0 else 1.0


@inline
def _floor_for_rounding(island: Island, mass: float) -> float:
    count = float(island.dynamic)
    loaded = min(ROUNDING * count**2 * island.mass / mass, LOOP_INERTIA_FLOOR)
    return max(loaded, min(ROUNDING * count**3, HIGHEST_FLOOR))


@kernel
def _shape_nodes(island: Island) -> None:
    bodies, floor = island.world.bodies, LOOP_INERTIA_FLOOR if island.looped else INERTIA_FLOOR
    island.thin = False
    for node in part(island.nodes, 0, island.dynamic):
        body = bodies[node.body]
        arm_squared = (node.arm if node.arm > CENTRED * island.size else island.size) ** 2
        least = max(floor, _floor_for_rounding(island, body.mass)) * body.mass * arm_squared
        least, moments = max(least, floor * largest(body.moments)), body.moments
        node.inverse_mass = 1.0 / body.mass
        set_inertia(node, Vec3(max(moments.x, least), max(moments.y, least), max(moments.z, least)))
        island.thin |= largest(node.inverse_moments) * body.mass * node.arm**2 > THIN
    for node in part(island.nodes, island.dynamic, island.movable):
        # A link's inertia about its joint only scales gains: the tree answers its impulses.
        body = bodies[node.body]
        link = island.world.trees[body.tree].links[body.link]
        mass = max(link.mass, floor * island.mass)
        arm = rotate(conjugate(link.mount.orientation), link.mount.position - link.anchor)
        about_joint = link.moments + (ONES * dot(arm, arm) - arm * arm) * mass
        node.inverse_mass = 1.0 / mass
        node.inverse_moments = ONES / (about_joint + floor * mass * island.size**2)
    for node in part(island.nodes, island.movable, len(island.nodes)):
        node.mobility = NULL


@kernel
def shape(island: Island) -> None:
    for block in island.blocks:
        _shape_block(island, block)
    _measure(island)
    _shape_nodes(island)
    for block in island.blocks:
        island.rows[block.slot].scale = island.size if is_angular(block.chart) else 1.0
    for law in island.laws:
        law.lowest = -math.inf
        if law.block == NO_BLOCK:
            law.scale = 1.0 if law.dof.slides else island.size
        else:
            block = island.blocks[law.block]
            law.scale, law.fixed = law.rows.scale, block.fixed[law.lane] != 0.0
            law.lowest = 0.0 if block.group == Group.RADIAL else -math.inf
    island.mesh.mounted = False
    island.give, island.shaped, island.located = 0.0, True, False
