"""One substep, by the scheme of `islands.trees.stride`.

Each half solves (M + slopes) (u - velocity) = pending + the laws' and the rows' impulses, in
rounds: until every law is on its piece, no site has come to need a slot, and, before the drift,
the velocity terms are those of u.
"""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO, Vec3, basis, cross, dot
from linkwork.kernels.islands.resolve import ITERATIONS, PATIENCE
from linkwork.kernels.islands.trees.momentum import ROOT_DOFS
from linkwork.kernels.islands.trees.stride import remember_pose
from linkwork.kernels.jit.declare import (
    anywhere,
    everywhere,
    inline,
    kernel,
    part,
    run,
    select,
    unless,
)
from linkwork.kernels.joints.laws import SURPRISE
from linkwork.kernels.realtime.substep import INSTANT, SLIVER
from linkwork.kernels.records.island import BALANCED
from linkwork.kernels.records.swift import RowTask, Swift
from linkwork.kernels.records.tree import Memory
from linkwork.kernels.swift.laws import note_drift, note_sweep, revise, shape_laws
from linkwork.kernels.swift.matrix import (
    factor_matrix,
    mass_centre,
    pass_inward,
    pass_outward,
    root_momentum,
)
from linkwork.kernels.swift.poses import find_forces, locate, restore_pose, shift_root
from linkwork.kernels.trees.kinematics import advance
from linkwork.kernels.trees.spatial import NO_WRENCH

BLURRING = 4.0  # from round to round, of the error that the laws excuse in the contacts' impulses
JOLTED = 0.25  # of a substep's first imbalance, if contacts or controls jumped


@inline
def _tell_rows(swift: Swift, task: int, live: bool) -> None:
    if len(swift.slots) > 0:
        swift.task, swift.live = task, select(live, 1.0, 0.0)
        run(swift.meet_rows, swift)


@kernel
def _answer(swift: Swift, busy: bool) -> None:
    """Solve with each law on its present piece."""
    rules = swift.rules
    if not swift.factored:
        factor_matrix(swift)
        for slot in part(swift.slots, 0, swift.slot_count):
            slot.stale = True
    for k in range(len(rules)):
        rule, piece = rules[k], rules[k].piece
        swift.passed[k] = rule.pending
        swift.change[k] = piece.offset + piece.slope * (piece.at - rule.velocity)
    pass_inward(swift)
    _tell_rows(swift, RowTask.SOLVE, busy)
    pass_outward(swift)
    for k in range(len(rules)):
        rule = rules[k]
        rule.rate = select(busy, rule.velocity + swift.change[k], rule.rate)
        rule.impulse = swift.passed[k]


@kernel
def _imbalance(swift: Swift) -> tuple[float, float]:
    """In rad over the substep: how far u is from where the velocity terms were taken, and from
    where it began."""
    dofs, stale, gained = swift.tree.dofs, 0.0, 0.0
    for k in range(3 if swift.tree.floating else 0, len(dofs)):
        dof, rule = dofs[k], swift.rules[k]
        unit = 1.0 if dof.slides else swift.size
        stale = max(stale, abs(rule.rate - dof.tried) * unit)
        gained = max(gained, abs(rule.rate - rule.velocity) * unit)
    return stale * (swift.h / swift.size), gained * (swift.h / swift.size)


@kernel
def _take_forces(swift: Swift) -> None:
    """Those of the first half, at the velocities that are `tried`."""
    tree, half = swift.tree, 0.5 * swift.h
    for dof in tree.dofs:
        dof.qd = dof.tried
    find_forces(swift)
    if tree.floating:  # half of the expected correction comes first, which keeps the symmetry
        for k in range(ROOT_DOFS):
            swift.rules[k].pending += tree.dofs[k].memory.lag * (half * half * half)


@kernel
def _rebalance(swift: Swift, stale: bool) -> None:
    for k in range(len(swift.rules)):
        dof = swift.tree.dofs[k]
        dof.tried = select(stale, swift.rules[k].rate, dof.tried)
    _take_forces(swift)


@kernel
def _resolve(swift: Swift, live: bool) -> bool:
    """Find each rule's `rate`, and say if that converged. Moving all wrong laws at once can cycle;
    moving only the first cannot."""
    busy, lost = live, unless(live, live)
    allowed, before, blurring = BALANCED, 0.0, 1.0
    for count in range(ITERATIONS + 4 * len(swift.rules)):
        _answer(swift, busy)
        again = revise(swift, busy, count > 2 * PATIENCE, swift.blur * blurring)
        blurring *= BLURRING
        if swift.drifting:
            imbalance, gained = _imbalance(swift)
            if count == 0 and len(swift.sites) > 0:
                # The full iteration buys symmetry in time, which a jump has already spoilt.
                jolted = imbalance > SURPRISE * gained
                allowed = select(jolted, max(BALANCED, JOLTED * imbalance), BALANCED)
            compared = unless(busy & (before > BALANCED), again)
            ratio = max(swift.contraction, imbalance / before)
            swift.contraction = select(compared, ratio, swift.contraction)
            before = select(again, 0.0, imbalance)
            lost |= busy & (imbalance > 1.0) & (count > 1)
            stale = busy & (imbalance > allowed)
            if anywhere(stale):
                _rebalance(swift, stale)
            again |= stale
            if len(swift.sites) > 0:
                _tell_rows(swift, RowTask.ADMIT, busy)
                again |= swift.admitted > 0.0
        busy = unless(busy & again, lost)
        if not anywhere(busy):
            break
    return unless(live, busy | lost)


@inline
def _about_centre(swift: Swift, wrench: Wrench, time: float) -> Wrench:
    """A floating tree's momentum about the root's point, taken to its mass centre, and with what
    the loads and gravity add to it in `time`."""
    mass = swift.tree.segments[1].composite.mass
    force, torque = wrench.force + swift.load.force * time, wrench.torque + swift.load.torque * time
    return Wrench(force + swift.gravity * (mass * time), torque - cross(swift.centre, force))


@kernel
def _begin(swift: Swift) -> None:
    tree, half = swift.tree, 0.5 * swift.h
    if tree.floating:
        swift.centre, swift.momentum = mass_centre(swift), root_momentum(swift)
    for k in range(len(tree.dofs)):
        dof, rule = tree.dofs[k], swift.rules[k]
        rule.velocity = rule.rate = dof.start_qd = dof.qd
        dof.tried = dof.qd + half * dof.memory.trend
    _take_forces(swift)
    swift.slack, swift.struck = swift.tolerance / max(swift.h, INSTANT), NO_WRENCH
    swift.drifting, swift.sweep, swift.contraction = True, 0, 0.0


@kernel
def _drift(swift: Swift, live: bool) -> None:
    """q1 = q0 + h u, and then a floating tree's mass centre goes where its momentum takes it."""
    tree, h = swift.tree, swift.h
    for k in range(len(tree.dofs)):
        tree.dofs[k].qd = swift.rules[k].rate
    if tree.floating:
        (force, torque), struck = swift.momentum, swift.struck
        whole = Wrench(force + struck.force, torque + struck.torque)
        swift.momentum = _about_centre(swift, whole, 0.5 * h)
    remember_pose(tree)
    advance(tree, h)
    if not everywhere(live):
        restore_pose(tree, live)
    locate(swift)
    if tree.floating:
        before, swift.centre = swift.centre, mass_centre(swift)
        moved = swift.centre - before + Vec3(tree.dofs[0].qd, tree.dofs[1].qd, tree.dofs[2].qd) * h
        shift = swift.momentum.force * (h / tree.segments[1].composite.mass) - moved
        shift_root(tree, select(live, shift, ZERO))


@inline
def _mend(swift: Swift, index: int, impulse: float, live: bool) -> None:
    dof, rule, half = swift.tree.dofs[index], swift.rules[index], 0.5 * swift.h
    memory = dof.memory
    mean = 0.5 * (memory.lag + (impulse - rule.pending) / (half * half * half))
    lag = select(live, select(_is_sliver(swift), 0.0, mean), memory.lag)
    rule.pending, dof.memory = impulse, Memory(memory.trend, lag, memory.mode)


@inline
def _is_sliver(swift: Swift) -> bool:
    return swift.h * swift.tempo.rate < SLIVER


@kernel
def _mend_momentum(swift: Swift, live: bool) -> None:
    """Make the root's impulse the one that leaves the tree with the momentum it should have."""
    present = _about_centre(swift, root_momentum(swift), -0.5 * swift.h)
    force = swift.momentum.force - present.force
    torque = swift.momentum.torque - present.torque + cross(swift.centre, force)
    for index in range(ROOT_DOFS):
        whole = force if index < 3 else torque
        _mend(swift, index, dot(whole, basis(index % 3)), live)


@kernel
def _end(swift: Swift, live: bool) -> None:
    dofs, learning, per_time = swift.tree.dofs, unless(live, _is_sliver(swift)), 2.0 / swift.h
    for k in range(len(dofs)):
        dof, rule = dofs[k], swift.rules[k]
        trend = select(learning, (rule.rate - rule.velocity) * per_time, dof.memory.trend)
        dof.qd = select(live, rule.rate, dof.start_qd)
        dof.memory = Memory(trend, dof.memory.lag, dof.memory.mode)


@kernel
def substep(swift: Swift, live: bool) -> bool:
    """Advance by `h` and say so, or leave a lane as it was."""
    _begin(swift)
    shape_laws(swift, live)
    _tell_rows(swift, RowTask.OPEN, live)
    taken = _resolve(swift, live)
    _tell_rows(swift, RowTask.CLOSE, taken)
    if len(swift.slots) > 0:
        taken = swift.live > 0.0
    twice = note_drift(swift, taken)
    _drift(swift, taken)
    find_forces(swift)
    if swift.tree.floating:
        _mend_momentum(swift, taken)
    swift.drifting = False
    shape_laws(swift, taken)
    _tell_rows(swift, RowTask.OPEN, taken)
    _resolve(swift, taken)
    twice = taken & (twice | note_sweep(swift))
    if anywhere(twice):
        swift.sweep = 1
        shape_laws(swift, twice)
        _resolve(swift, twice)
    _tell_rows(swift, RowTask.CLOSE, taken)
    _end(swift, taken)
    return taken
