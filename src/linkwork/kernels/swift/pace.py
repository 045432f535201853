"""How many substeps a second the tree needs, by the rules of `realtime.pace`."""

import math

from linkwork.kernels.algebra.vectors import dot, norm
from linkwork.kernels.islands.trees.stride import remember_pose
from linkwork.kernels.jit.declare import anywhere, inline, kernel, rounded_down, select, unless
from linkwork.kernels.joints.curves import clamp
from linkwork.kernels.realtime.advance import ROUNDING
from linkwork.kernels.realtime.pace import (
    GROWTH,
    HEADROOM,
    HOLD_SUBSTEPS,
    HOLD_TIME,
    NUDGE,
    PROBE_EVERY,
    STIR,
    SWING,
    TURN,
)
from linkwork.kernels.records.swift import Swift
from linkwork.kernels.records.tree import Memory
from linkwork.kernels.records.world import OUT_OF_PLANE
from linkwork.kernels.swift.matrix import factor_matrix, solve
from linkwork.kernels.swift.poses import apply_pushes, restore_pose
from linkwork.kernels.trees.forces import balance
from linkwork.kernels.trees.kinematics import advance, carried, move, place

PROBES = 2  # power iterations in one estimate
MOST_GROWTH, LONGEST_WAIT = 25.0, 512.0  # of the loads, and in substeps, between two estimates
NOTHING = 1e-150


@inline
def whole(count: float) -> float:
    """How many substeps it takes to have at least so many."""
    return max(1.0, -rounded_down(ROUNDING - count))


@kernel
def gauge(swift: Swift) -> tuple[float, float]:
    """Move the tree. Gives the fastest turn that the substeps must follow, and a measure of the
    joints' loads that is not finite if the state is not."""
    tree, square, activity = swift.tree, 0.0, norm(swift.gravity) / swift.size
    move(tree)
    for segment in carried(tree):
        if not swift.rules[segment.first].rotor:
            square = max(square, dot(segment.twist.angular, segment.twist.angular))
    for dof in tree.dofs:
        activity += dof.qd * dof.qd + abs(dof.memory.trend) + 0.0 * dof.q
    return math.sqrt(square), activity * swift.mass * swift.size


@kernel
def _blend_mode(swift: Swift, due: bool, old: float, new: float) -> float:
    """Answer the impulses that wait in `pending`, and give the answer's norm in the mass metric.
    The mode becomes `old` times itself and `new` times that answer at unit norm."""
    dofs, rules, square = swift.tree.dofs, swift.rules, 0.0
    for k in range(len(dofs)):
        swift.passed[k], swift.change[k] = rules[k].pending, 0.0
    solve(swift)
    for k in range(len(dofs)):
        square += swift.change[k] * rules[k].pending
    size = math.sqrt(abs(square))
    share = new / max(size, NOTHING)
    for k in range(len(dofs)):
        memory = dofs[k].memory
        mode = select(due, memory.mode * old + swift.change[k] * share, memory.mode)
        dofs[k].memory = Memory(memory.trend, memory.lag, mode)
    return size


@kernel
def _inverse_dynamics(swift: Swift) -> None:
    tree = swift.tree
    for dof in tree.dofs:
        dof.qd, dof.qdd = dof.start_qd, dof.memory.trend
    if len(swift.pushes) > 0:
        apply_pushes(swift)
    balance(tree, swift.gravity)


@kernel
def _frequency(swift: Swift, due: bool) -> float:
    """The highest that the present forces give any motion, by power iteration on how the dofs'
    forces change along the mode."""
    tree, rules, square = swift.tree, swift.rules, 0.0
    if not swift.factored:
        factor_matrix(swift)
    for k in range(len(rules)):
        share = (0.6180339887 * (k * k + 1)) % 1.0 - 0.5
        if swift.flat and OUT_OF_PLANE >> tree.dofs[k].direction & 1:
            share = 0.0
        rules[k].pending, tree.dofs[k].start_qd = (
            share * math.sqrt(swift.rows[k].pivot),
            tree.dofs[k].qd,
        )
    _blend_mode(swift, due, 1.0, STIR)
    _inverse_dynamics(swift)
    remember_pose(tree)
    for dof in tree.dofs:
        dof.bias = dof.force
    for _ in range(PROBES):
        extent = NOTHING
        for dof in tree.dofs:
            dof.qd = dof.memory.mode
            extent = max(extent, abs(dof.qd) / (swift.size if dof.slides else 1.0))
        advance(tree, NUDGE / extent)
        place(tree)
        _inverse_dynamics(swift)
        restore_pose(tree, False)
        for k in range(len(rules)):
            rules[k].pending = (tree.dofs[k].bias - tree.dofs[k].force) * (extent / NUDGE)
        square = _blend_mode(swift, due, 0.0, 1.0)
    for dof in tree.dofs:
        dof.qdd = 0.0
    place(tree)
    apply_pushes(swift)
    move(tree)
    return math.sqrt(square)


@kernel
def keep_pace(swift: Swift, live: bool, gauged: tuple[float, float], troubled: bool) -> None:
    """After a substep: raise the rate if it is too low, and now and then lower it.

    A blow costs more energy than a change of the substep could, so after one the rate is free to
    fall at once. The further the frequency is below its bound, the longer it goes unwatched.
    """
    tempo, h, (spin, tension) = swift.tempo, swift.h, gauged
    need, rate = spin / TURN, tempo.rate
    if swift.gyroscopic:  # the iteration contracts by h / 2 times the rate of nutation
        need = max(need, swift.contraction / h / TURN)
    easing = (swift.rough > 0.0) & (
        whole(max(need, swift.wish) * swift.dt) < whole(rate * swift.dt)
    )
    unprobed, watched = tempo.unprobed + 1.0, tempo.tension
    due = troubled | easing | (tension > GROWTH * watched) | (unprobed >= PROBE_EVERY)
    due &= live & (tension > 0.0)
    if anywhere(due):
        frequency = _frequency(swift, due) / SWING
        room = 0.25 / max(frequency * frequency * h * h, NOTHING)
        need = select(due, max(need, frequency), need)
        watched = select(due, tension * clamp(room, GROWTH, MOST_GROWTH) / GROWTH, watched)
        wait = rounded_down(clamp(2.0 * room, PROBE_EVERY, LONGEST_WAIT))
        unprobed = select(due, PROBE_EVERY - wait, unprobed)
    raised = select(need * h > 1.0, HEADROOM * need, need)
    rate = select(need > rate, raised, select(easing, need, rate))
    peak, held = max(tempo.peak, need), tempo.held + max(h / HOLD_TIME, 1.0 / HOLD_SUBSTEPS)
    over = held > 1.0
    rate = select(over & (2.0 * HEADROOM * peak < rate), HEADROOM * peak, rate)
    tempo.rate, tempo.tension = select(live, rate, tempo.rate), watched
    tempo.unprobed = select(live, unprobed, tempo.unprobed)
    tempo.peak = select(unless(live, over), peak, select(live, 0.0, tempo.peak))
    tempo.held = select(unless(live, over), held, select(live, 0.0, tempo.held))
