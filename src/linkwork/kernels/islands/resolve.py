"""The stage that finds the rows' impulses, for any of the questions in `Mode`."""

from linkwork.kernels.algebra.vectors import ONES, ZERO, Vec3, dot, largest, with_part
from linkwork.kernels.islands.flight import drift
from linkwork.kernels.islands.matrix import (
    factor_island,
    find_self_stress,
    push_impulses,
    push_lines,
    solve_rows,
)
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.joints.blocks import measure_rates, travel, update_spins
from linkwork.kernels.joints.tasks import tell_laws, tell_trees
from linkwork.kernels.records.island import (
    BALANCED,
    LAG,
    OPEN,
    SOFT_FREQUENCY,
    Group,
    Island,
    Mode,
    Rows,
    Task,
    TreeTask,
    Verdict,
)

REGULARISATION = 1e-10  # 1e-6 fails under a load of 1e6 kg, and 1e-12 near singular poses
ITERATIONS = 20  # on one set of pieces, before a drift is given up
PATIENCE = 4  # rounds that move every wrong row at once, without getting fewer of them wrong
SETTLED = 1e-7  # of the impulses: a last correction below this hides no self-stress
STRAINING = 3e-3  # of the work; at most 4/27, and rounding gives about 1e-4
RUNAWAY = 1e3  # rad in a substep: a tree that is further off would overflow in the next rounds
WILD_TURN = 0.5  # rad in a substep: a first guess that turns further is corrected linearly first


@kernel
def _pose_rows(island: Island) -> None:
    """Set the equations of the rigid rows. When they give way, each is the implicit spring
    -K (gap + LAG * rate), with a stiffness that does not depend on the substep."""
    mode, h = island.mode, island.h
    soft = island.pace.soft and mode != Mode.ASSEMBLY
    give, closing, start = 0.0, 0.0, h / 2 if mode == Mode.POSITION else 0.0
    if soft:
        stiffness = island.mass * SOFT_FREQUENCY**2
        give, closing = min(OPEN, 2.0 / (h * stiffness * (LAG + h))), 1.0 / (LAG + h)
    elif mode == Mode.POSITION or mode == Mode.ASSEMBLY:
        closing = 1.0 / h
    if mode == Mode.PROBE:
        give, closing = island.give, 0.0
    keeping = 0.0
    if soft and mode == Mode.ACCELERATION:
        give, closing, keeping = OPEN, 0.0, 1.0
    if give != island.give:
        island.give, island.factored = give, False
        for rows in island.rows:
            yielding = rows.rigid * (give / (rows.scale * rows.scale))
            rows.compliance = rows.compliance * (ONES - rows.rigid) + yielding
    for rows in island.rows:
        rows.goal, rows.rest = rows.gap * rows.rigid * -closing, rows.force * rows.rigid * keeping
        rows.correction = ZERO
        if island.sweep == 0:
            rows.impulse = rows.force * start


@kernel
def _measure_drift(island: Island) -> None:
    nodes, h, moved = island.nodes, island.h, ZERO
    for node in part(nodes, 0, island.dynamic):
        drift(node, h)
    if island.movable > island.dynamic:
        tell_trees(island, TreeTask.TRY_DRIFT)
    per_time = 1.0 / h
    for block in island.blocks:
        before = moved if block.group == Group.FOLLOWER else ZERO
        moved = travel(block, nodes[block.a].pose, nodes[block.b].pose) + before
        island.rows[block.slot].rate = moved * per_time


@kernel
def _is_wild(island: Island) -> bool:
    """A body with next to no inertia is spun up by whatever the warm start leaves unbalanced."""
    wild = False
    for node in part(island.nodes, 0, island.dynamic):
        spin = node.momentum @ node.mobility
        wild |= dot(spin, spin) * island.h * island.h > WILD_TURN * WILD_TURN
    return wild


@inline
def _residual(rows: Rows) -> Vec3:
    return rows.goal - rows.rate + rows.compliance * (rows.rest - rows.impulse)


@kernel
def _residuals(island: Island) -> float:
    """Put them in the lines, and give the largest as a speed."""
    lines, worst = island.system.lines, 0.0
    for rows in island.rows:
        residual = lines[rows.line].x = _residual(rows)
        worst = max(worst, largest(residual * rows.weight))
    return worst


@kernel
def _extrapolate(island: Island, first: bool) -> None:
    """Anderson's secant step. Across a singular pose a gradient changes sign, so that the factor
    at the start corrects one motion the wrong way."""
    lines, along, square = island.system.lines, 0.0, 0.0
    for index in range(len(island.rows)):
        rows, before = island.rows[index], island.secants[index]
        residual = _residual(rows) * rows.weight
        change, before.residual = residual - before.residual, residual
        along, square = along + dot(change, residual), square + dot(change, change)
    share = along / square if square > 0.0 and not first else 0.0
    for index in range(len(island.rows)):
        rows, before = island.rows[index], island.secants[index]
        line = lines[rows.line]
        plain = line.x
        if share != 0.0:
            line.x -= (rows.correction + plain - before.plain) * share
        before.plain = plain


@kernel
def _correct(island: Island, first: bool) -> None:
    solve_rows(island)
    if island.looped and island.mode == Mode.POSITION:
        _extrapolate(island, first)
    lines = island.system.lines
    for rows in island.rows:
        correction = rows.correction = lines[rows.line].x
        rows.impulse += correction
    push_lines(island)


@inline
def _work(island: Island) -> float:
    work = 0.0
    for rows in island.rows:
        work += abs(dot(rows.correction, rows.goal - rows.rate))
    return work


@kernel
def ensure_factored(island: Island) -> None:
    if not island.factored:
        tell_trees(island, TreeTask.FACTOR)
        factor_island(island, REGULARISATION if island.looped else 0.0)
        island.factored, island.factorings = True, island.factorings + 1


@inline
def _passes(island: Island) -> int:
    """How many corrections a linear question gets: each removes most of the regularisation,
    and of the rounding that thin bodies magnify."""
    if len(island.rows) == 0:
        return 1
    if island.mode == Mode.ACCELERATION and not island.staged:
        return 5 if island.looped else 3
    return 2 if (island.looped or island.thin) and island.mode != Mode.PROBE else 1


@inline
def start_rounds(island: Island) -> None:
    progress, drifting = island.progress, island.mode == Mode.POSITION
    progress.rounds, progress.corrections, progress.passes = 0, 0, _passes(island)
    progress.fewest, progress.patience, progress.fresh = len(island.laws) + 1, PATIENCE, True
    progress.rough = progress.clinging = progress.frozen = False
    progress.linear = not drifting or (len(island.rows) > 0 and _is_wild(island))


@inline
def relax_trees(island: Island) -> None:
    """Let the trees answer what has been applied to them. Each round needs this first."""
    if len(island.stands) > 0:
        progress, before = island.progress, island.imbalance
        island.linear, island.imbalance = progress.linear, 0.0
        ensure_factored(island)
        tell_trees(island, TreeTask.RELAX)
        if progress.corrections > 1 and before > BALANCED:
            island.contraction = max(island.contraction, island.imbalance / before)
        progress.corrections += len(island.rows) == 0


@inline
def _revise(island: Island) -> bool:
    """Gives whether a law moved. Moving all wrong rows at once can cycle; moving only the first
    cannot (Murty; Judice and Pires)."""
    progress = island.progress
    island.careful = progress.patience <= 0
    tell_laws(island, Task.REVISE)
    if island.changes > 0:
        progress.patience = PATIENCE if island.changes < progress.fewest else progress.patience - 1
        progress.rounds, progress.corrections, progress.fresh = progress.rounds + 1, 0, True
        progress.fewest = min(progress.fewest, island.changes)
    return island.changes > 0


@kernel
def _release_open_rows(island: Island) -> None:
    """The matrix lacks a tree's answer to a row that holds nothing, so set its impulse first."""
    for rows in island.rows:
        change = ZERO
        for lane in range(3):
            if rows.compliance[lane] >= OPEN:
                change = with_part(change, lane, rows.rest[lane] - rows.impulse[lane])
        rows.impulse += change
        island.system.lines[rows.line].x = change
    push_lines(island)


@inline
def _is_ripe(island: Island) -> bool:
    """Whether a drift is near enough to its rows for the laws to be judged by it. Laws that move
    back and forth wait until it has met them."""
    if len(island.rows) == 0:
        return True
    if island.progress.patience > 0 or island.progress.rough:
        return not island.progress.rough
    return _residuals(island) * island.h <= island.tolerance and island.imbalance <= BALANCED


@inline
def take_round(island: Island) -> int:
    """One of Newton's method on the factor at the start, which walks the laws' curves as it goes.
    Gives a `Verdict`."""
    progress, drifting = island.progress, island.mode == Mode.POSITION
    revising = len(island.laws) > 0 and island.mode != Mode.PROBE and not progress.frozen
    rowless, treed = len(island.rows) == 0, len(island.stands) > 0
    if not progress.linear:
        _measure_drift(island)
    elif not rowless:
        update_spins(island)
        measure_rates(island)
    ripe = revising and progress.corrections > 0 and (not drifting or _is_ripe(island))
    if ripe and _revise(island):
        if progress.rounds > ITERATIONS + 8 * len(island.laws) or island.imbalance > RUNAWAY:
            return Verdict.LOST
        if treed:  # which answer the change alone, and may be far off until the rows do
            _release_open_rows(island)
            progress.linear |= not rowless
            return Verdict.GOING
    ensure_factored(island)
    worst, corrections = _residuals(island) * island.h, progress.corrections
    if not drifting:
        if corrections >= progress.passes or rowless:
            return Verdict.MET
    elif not progress.linear:
        met = worst <= island.tolerance and island.imbalance <= BALANCED
        if met and ((ripe and corrections >= progress.passes) or not revising):
            return Verdict.MET
        lost = worst > island.size or island.imbalance > 1.0
        if corrections >= ITERATIONS or (corrections > 1 and lost):
            return Verdict.LOST
    if not rowless:
        _correct(island, progress.fresh)
        if corrections == 0 and island.looped:
            island.work = _work(island)
        progress.corrections = corrections + 1
        progress.fresh = progress.rough = progress.linear
    progress.linear = not drifting
    going = revising or drifting or treed or progress.corrections < progress.passes
    return Verdict.GOING if going else Verdict.LAST


@kernel
def _drop_self_stress(island: Island, passes: int) -> None:
    """Rounding in redundant rows comes back divided by the regularisation. It moves nothing, but
    would be read as a load."""
    find_self_stress(island, passes)
    for rows in island.rows:
        line = island.system.lines[rows.line]
        line.x = -line.x
        rows.impulse += line.x
    if island.mode == Mode.ACCELERATION and len(island.stands) > 0:
        push_lines(island)  # a dof that is held takes its share
        tell_trees(island, TreeTask.RELAX)


@kernel
def _is_straining(island: Island) -> bool:
    """Whether the second of two corrections c1 and c2 still moved much: c2' A c2 = e c2' (c1 - c2)
    against c1' (A + e) c1. It does when A's least eigenvalue is about the regularisation e.
    Impulses that cancel, as a stalled motor's and a weld's do, are weighed by e instead."""
    moved, work = 0.0, island.work
    for rows in island.rows:
        moved += rows.added * dot(rows.correction, rows.impulse - rows.correction * 2.0)
        work += rows.added * dot(rows.impulse, rows.impulse)
    return moved > STRAINING * work


@inline
def _is_still_growing(island: Island) -> bool:
    """A self-stress grows by as much in every correction, where a load has settled by the last."""
    last = total = 0.0
    for rows in island.rows:
        last = max(last, largest(rows.correction) / rows.scale)
        total = max(total, largest(rows.impulse) / rows.scale)
    return last > SETTLED * total


@inline
def open_solve(island: Island) -> None:
    """Set the equations, and apply the first guess."""
    _pose_rows(island)
    if island.mode != Mode.PROBE:
        tell_laws(island, Task.SHAPE)
    if island.mode == Mode.POSITION:
        push_impulses(island)


@inline
def close_solve(island: Island) -> None:
    if island.looped and island.mode == Mode.VELOCITY and island.sweep == 0:
        island.straining = _is_straining(island)
    if island.looped and island.mode == Mode.ACCELERATION:
        island.straining |= island.staged and _is_straining(island)
        if not island.staged or _is_still_growing(island):
            _drop_self_stress(island, 2 if island.staged else 3)
    elif island.looped and island.mode <= Mode.VELOCITY and _is_still_growing(island):
        _drop_self_stress(island, 1)
    if island.mode == Mode.ACCELERATION or (island.converged and island.mode != Mode.PROBE):
        tell_laws(island, Task.NOTE)


@kernel
def resolve(island: Island) -> None:
    """Change the nodes' momenta by the impulses that meet the rows, and say if that converged."""
    if island.iterated:
        run(island.stages.relax, island)
        return
    open_solve(island)
    start_rounds(island)
    verdict: int = Verdict.GOING
    while verdict == Verdict.GOING:
        relax_trees(island)
        verdict = take_round(island)
    island.converged = verdict != Verdict.LOST
    close_solve(island)
