"""The stage that closes violated joints without adding speed, and makes the velocities fit them."""

import math

from linkwork.kernels.algebra.rotations import (
    Frame,
    Twist,
    axes_of,
    displaced,
    normalised,
    tensor,
)
from linkwork.kernels.algebra.vectors import ONES, ZERO, largest, norm
from linkwork.kernels.jit.declare import kernel, part, run
from linkwork.kernels.joints.blocks import (
    gather_impulses,
    measure_rates,
    update_spins,
)
from linkwork.kernels.joints.tasks import tell_laws, tell_trees
from linkwork.kernels.records.island import NO_BLOCK, Failure, Island, Mode, Task, TreeTask

LONGEST_TURN = 0.5  # rad in one iteration
STALLED = 10  # iterations without progress, after which joints are taken not to close
NOTICEABLE = 100.0  # tolerances: smaller gaps are closed without an event


@kernel
def _violations(island: Island) -> float:
    """The largest move that the rows asked for in the last solve, as a length."""
    worst = 0.0
    for block in island.blocks:
        rows = island.rows[block.slot]
        violation = largest(rows.goal * block.used) * rows.scale
        block.closed |= violation > NOTICEABLE * island.tolerance
        worst = max(worst, violation)
    for law in island.laws:
        if law.block == NO_BLOCK:
            violation = abs(law.curve.piece.at) * law.scale
            law.closed |= violation > NOTICEABLE * island.tolerance
            worst = max(worst, violation)
    return worst


@kernel
def forget_closing(island: Island) -> None:
    for block in island.blocks:
        block.closed = False
    for law in island.laws:
        law.closed = False


@kernel
def _find_move(island: Island, gap: float) -> None:
    """The least move in the mass metric. Far from closing, turning is made dearer, as the
    curvature of the rows would make it."""
    for node in island.nodes:
        node.velocity = node.momentum = node.spin = ZERO
    for node in part(island.nodes, 0, island.dynamic):
        extra = 4.0 * gap * (gap + island.size) / node.inverse_mass
        inverse = ONES / (ONES / node.inverse_moments + extra)
        if node.hub < 0:
            node.mobility = tensor(axes_of(node.pose.orientation), inverse)
    for rows in island.rows:
        rows.bias = ZERO
    island.mode, island.h, island.slack = Mode.ASSEMBLY, 1.0, island.tolerance / 4
    island.factored = False
    tell_trees(island, TreeTask.PARK)
    run(island.stages.resolve, island)
    update_spins(island)


@kernel
def _move(island: Island) -> None:
    nodes, turn = part(island.nodes, 0, island.dynamic), LONGEST_TURN
    for node in part(island.nodes, 0, island.movable):
        turn = max(turn, norm(node.spin))
    island.amount = LONGEST_TURN / turn
    tell_trees(island, TreeTask.ADVANCE)
    for node in nodes:
        pose = displaced(node.pose, Twist(node.velocity, node.spin), island.amount)
        node.pose = Frame(pose.position, normalised(pose.orientation))


@kernel
def _assemble(island: Island) -> bool:
    """Newton's method on the positions. It leaves the nodes' velocities to the caller."""
    best, stalled, gap = math.inf, 0, 0.0
    for rows in island.rows:
        gap = max(gap, largest(rows.gap * rows.rigid) * rows.scale)
    for _ in range(island.allowance):
        _find_move(island, gap)
        gap = _violations(island)
        if gap > island.tolerance:
            _move(island)
        tell_trees(island, TreeTask.UNPARK)
        if gap <= island.tolerance:
            return True
        stalled = 0 if gap < 0.99 * best else stalled + 1
        best = min(best, gap)
        if stalled > STALLED or island.failure != Failure.NONE:
            return False
        run(island.stages.locate, island)
    return False


@kernel
def _project_velocities(island: Island) -> None:
    """An impact of no duration: only rigid rows, and drives without a cap, take part."""
    world = island.world
    for node in island.nodes:
        node.velocity, node.spin = world.bodies[node.body].twist
    for node in part(island.nodes, 0, island.dynamic):
        axes = axes_of(node.pose.orientation)
        node.momentum = node.spin @ tensor(axes, ONES / node.inverse_moments)
    tell_trees(island, TreeTask.MOVE)
    measure_rates(island)
    tell_laws(island, Task.GAINS)
    island.mode, island.h, island.slack = Mode.VELOCITY, 0.0, island.tolerance
    run(island.stages.resolve, island)
    gather_impulses(island)
    update_spins(island)
    for law in island.laws:
        law.velocity = law.guess


@kernel
def settle(island: Island) -> None:
    """Takes up to `allowance` iterations. If `converged` is false, load the island again."""
    island.located = False
    closed = _assemble(island)
    if closed:
        run(island.stages.locate, island)
        _project_velocities(island)
        run(island.stages.accelerate, island)
        for rows in island.rows:
            rows.force = rows.impulse
    island.converged = closed
