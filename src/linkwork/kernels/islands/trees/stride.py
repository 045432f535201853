"""A tree's part in a substep.

With c the velocity terms and f the applied forces, the scheme is symmetric and of second order:
    M(q0) (u - v0) = h/2 (f - c)(q0, u) + impulses,   q1 = q0 + h u,
    M(q1) (v1 - u) = h/2 (f - c)(q1, u) + impulses.
The first line is iterated in u, from the trend of the last substep.
"""

import math

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import (
    IDENTITY,
    ONES,
    ZERO,
    Vec3,
    cross,
    diagonal,
    dot,
    largest,
    outer,
)
from linkwork.kernels.islands.trees.links import (
    find_forces,
    move_base,
    move_nodes,
    nodes_of,
    tree_of,
)
from linkwork.kernels.islands.trees.momentum import (
    ROOT_DOFS,
    mass_centre,
    momentum,
    on_root,
    total_mass,
)
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.island import BALANCED, Island, Stand
from linkwork.kernels.records.tree import Memory, Segment, Tree, Turning
from linkwork.kernels.trees.kinematics import advance, carried, link_lever, link_pose, move, place
from linkwork.kernels.trees.spatial import plus_wrench

SYMMETRY = 1e-6  # of its inertia: a rotor that is this close to balanced counts as balanced


@inline
def remember_pose(tree: Tree) -> None:
    for dof in tree.dofs:
        dof.start_q = dof.q
    if len(tree.q) > len(tree.qd):
        for segment in carried(tree):
            segment.start_turn = segment.turn


@inline
def drift(island: Island, stand: Stand) -> None:
    """q1 = q0 + h u, and then a floating tree's mass centre goes where its momentum takes it."""
    tree = tree_of(island, stand)
    advance(tree, island.h)
    if tree.floating:
        _carry_centre(island, stand)


@kernel
def _carry_centre(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    place(tree)
    x, y, z = tree.dofs[0], tree.dofs[1], tree.dofs[2]
    moved = mass_centre(tree) - stand.centre + Vec3(x.qd, y.qd, z.qd) * island.h
    shift = stand.momentum.force * (island.h / total_mass(tree)) - moved
    x.q, y.q, z.q = x.q + shift.x, y.q + shift.y, z.q + shift.z


@kernel
def look_ahead(island: Island, stand: Stand, elapsed: float) -> None:
    """Place a tree that was moved on for a look, and put its nodes' poses in their `start`."""
    tree = tree_of(island, stand)
    if island.restless:
        move_base(island, tree, elapsed)
    place(tree)
    for node in nodes_of(island, stand):
        node.start = link_pose(tree, tree.links[node.link])


@kernel
def come_back(island: Island, stand: Stand) -> None:
    """To where `remember_pose` was called."""
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.q = dof.start_q
    if len(tree.q) > len(tree.qd):
        for segment in carried(tree):
            segment.turn = segment.start_turn
    if island.restless:
        move_base(island, tree, island.elapsed)
    place(tree)


@kernel
def try_drift(island: Island, stand: Stand) -> None:
    """Put the links' nodes where the drift would end."""
    if stand.first_node < stand.last_node:
        remember_pose(tree_of(island, stand))
        drift(island, stand)
        look_ahead(island, stand, island.elapsed + island.h)
        for node in nodes_of(island, stand):
            node.pose = node.start
        come_back(island, stand)
        if tree_of(island, stand).floating:
            mass_centre(tree_of(island, stand))


@inline
def begin(island: Island, stand: Stand) -> None:
    tree, half = tree_of(island, stand), island.h / 2
    if tree.floating:
        move(tree)
        stand.centre = mass_centre(tree)
        stand.momentum = momentum(tree, stand.centre, island.world.gravity, half)
    for dof in tree.dofs:
        dof.start_qd = dof.qd
        dof.qd = dof.tried = dof.qd + half * dof.memory.trend
    find_forces(island, tree)
    for dof in tree.dofs:
        dof.qd, dof.pending, dof.bias = dof.start_qd, -half * dof.force, dof.force
    if tree.floating:  # half of the expected correction comes first, which keeps the symmetry
        for index in range(ROOT_DOFS):
            tree.dofs[index].pending += tree.dofs[index].memory.lag * half**3
    for node in nodes_of(island, stand):
        node.load = Wrench(ZERO, ZERO)


@kernel
def note_strikes(island: Island, stand: Stand) -> None:
    """Count the rows' impulses of the first half into a floating tree's momentum."""
    tree = tree_of(island, stand)
    for node in nodes_of(island, stand):
        link = tree.links[node.link]
        lever = tree.segments[link.segment].span + link_lever(tree, link) - stand.centre
        stand.momentum = plus_wrench(stand.momentum, node.load, lever)


@inline
def rebalance(island: Island, stand: Stand) -> None:
    """Take the velocity terms again, if u has moved from where they were taken."""
    tree, worst = tree_of(island, stand), 0.0
    for dof in tree.dofs:
        if dof.joint != 0 or not dof.slides:
            worst = max(worst, abs(dof.qd - dof.tried) / (island.size if dof.slides else 1.0))
    island.imbalance = max(island.imbalance, worst * island.h)
    if worst * island.h > BALANCED:
        find_forces(island, tree)
        for dof in tree.dofs:
            dof.pending = island.h / 2 * (dof.bias - dof.force)
            dof.bias, dof.tried = dof.force, dof.qd


@kernel
def undo(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.qd = dof.start_qd
    for node in nodes_of(island, stand):
        node.pose = link_pose(tree, tree.links[node.link])
    move_nodes(island, stand)


@kernel
def _mend_momentum(island: Island, stand: Stand) -> None:
    """Make the root's impulse the one that leaves the tree with the momentum it should have."""
    tree, half = tree_of(island, stand), island.h / 2
    centre = mass_centre(tree)
    force, torque = momentum(tree, centre, island.world.gravity, -half)
    wanted = Wrench(stand.momentum.force - force, stand.momentum.torque - torque)
    for index in range(ROOT_DOFS):
        dof = tree.dofs[index]
        correction = on_root(wanted, centre, index) - dof.pending
        dof.pending += correction
        lag = 0.0 if island.sliver else (dof.memory.lag + correction / half**3) / 2
        dof.memory = Memory(dof.memory.trend, lag, dof.memory.mode)


@inline
def kick(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    find_forces(island, tree)
    for dof in tree.dofs:
        dof.tried, dof.pending = dof.qd, -island.h / 2 * dof.force
    if tree.floating:
        _mend_momentum(island, stand)


@inline
def end(island: Island, stand: Stand) -> None:
    if not island.sliver:
        for dof in tree_of(island, stand).dofs:
            trend = (dof.qd - dof.tried) * (2.0 / island.h)
            dof.memory = Memory(trend, dof.memory.lag, dof.memory.mode)


@kernel
def is_rotor(tree: Tree, segment: Segment) -> bool:
    """Whether a segment's angle changes nothing: it is a balanced leaf on a lone hinge."""
    axis, inertia = tree.dofs[segment.first].axis, segment.inertia
    along, total = dot(axis, axis @ inertia), dot(diagonal(inertia), ONES)
    across = (total - along) / 2
    uneven = inertia - IDENTITY * across - outer(axis, axis) * (along - across)
    off_axis = cross(axis, segment.center)
    worst = max(largest(uneven.x), largest(uneven.y), largest(uneven.z))
    return worst + segment.mass * dot(off_axis, off_axis) / SYMMETRY <= SYMMETRY * total


@inline
def gauge(island: Island, stand: Stand, starting: bool) -> None:
    """Raise `tree_spin` to the fastest turn that the substeps must follow; NaN if qd is."""
    tree, square, activity = tree_of(island, stand), 0.0, 0.0
    move(tree)
    for segment in carried(tree):
        spin, dof = segment.twist.angular, tree.dofs[segment.last - 1]
        own = dot(spin, spin)
        if starting and not dof.slides:
            own = max(own, abs(dof.memory.trend))
        if own > square:
            lone = segment.turning == Turning.HINGE and segment.first == segment.middle
            if (
                lone
                and segment.end == segment.last
                and not stand.loaded
                and is_rotor(tree, segment)
            ):
                carrier = tree.segments[segment.parent].twist.angular
                own, island.gyroscopic = dot(carrier, carrier), True
            square = max(square, own)
    for dof in tree.dofs:
        activity += dof.qd * dof.qd + abs(dof.memory.trend) + 0.0 * dof.q
    island.tree_spin = max(island.tree_spin, math.sqrt(square))
    island.tree_activity += activity
