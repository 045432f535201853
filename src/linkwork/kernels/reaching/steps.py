"""One damped least-squares step of a search, inside its bounds and conditions.

With W = 1 on the unknowns that are free, and d = damping on the goals' rows:
(J W J' + d) multipliers = error - J wish,  step = wish + W J' multipliers.
Its cost is linear in the unknowns.
"""

from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.reaching.equations import measure
from linkwork.kernels.records.search import Search
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import World
from linkwork.kernels.trees.kinematics import advance

REDUNDANCY = 1e-12  # on the diagonal, for conditions that repeat one another
LONGEST_CLOSING = 0.5
CLOSINGS = 40
EXACT = 1e-13
CLOSED = 1e-8  # a violation below this counts as none
NO_GOALS = -1.0  # as a damping


@inline
def _row(search: Search, i: int) -> Table[float]:
    n = len(search.unknowns)
    return part(search.jacobian, i * n, (i + 1) * n)


@kernel
def _solve(search: Search, rows: int, damping: float) -> None:
    """By L D L', a row at a time. Inactive rows get no multiplier."""
    equations, unknowns, gram = search.equations, search.unknowns, search.gram
    weighted = part(gram, rows * rows, rows * rows + len(unknowns))
    for i in range(rows):
        equation, lower = equations[i], part(gram, i * rows, (i + 1) * rows)
        if not equation.active:
            equation.multiplier = 0.0
            for j in range(i + 1):
                lower[j] = 0.0
            continue
        row, rest, pivot = _row(search, i), equation.error, 0.0
        for c in range(len(unknowns)):
            unknown = unknowns[c]
            rest -= row[c] * unknown.step
            weighted[c] = 0.0 if unknown.held else row[c]
            pivot += weighted[c] * row[c]
        least = REDUNDANCY * (1.0 + pivot) + (0.0 if i < search.conditions else damping)
        for j in range(i):  # `lower` holds L D until the row is whole
            other, above, entry = _row(search, j), part(gram, j * rows, (j + 1) * rows), 0.0
            for c in range(len(unknowns)):
                entry += weighted[c] * other[c]
            for k in range(j):
                entry -= lower[k] * above[k]
            lower[j] = entry
        for j in range(i):
            factor = lower[j] * gram[j * rows + j]
            pivot -= factor * lower[j]
            rest -= factor * equations[j].multiplier
            lower[j] = factor
        lower[i], equation.multiplier = 1.0 / (max(pivot, 0.0) + least), rest
    for i in range(rows - 1, -1, -1):
        multiplier = equations[i].multiplier * gram[i * rows + i]
        for j in range(i + 1, rows):
            multiplier -= gram[j * rows + i] * equations[j].multiplier
        equations[i].multiplier, row = multiplier, _row(search, i)
        for c in range(len(unknowns)):
            if not unknowns[c].held:
                unknowns[c].step += row[c] * multiplier


@kernel
def _hold_worst(search: Search, tree: Tree) -> bool:
    """Hold the unknown or the limit that the step takes furthest past a bound, if any."""
    unknowns, worst, excess, bound = search.unknowns, -1, EXACT, 0.0
    for c in range(len(unknowns)):
        unknown = unknowns[c]
        q = tree.dofs[unknown.dof].q
        least, most = (unknown.lower - q) / unknown.unit, (unknown.upper - q) / unknown.unit
        allowed = min(max(unknown.step, least), most)
        if abs(allowed - unknown.step) > excess and not unknown.held:
            worst, excess, bound = c, abs(allowed - unknown.step), allowed
    for i in range(search.conditions):
        equation, row, change = search.equations[i], _row(search, i), 0.0
        for c in range(len(unknowns)):
            change += row[c] * unknowns[c].step
        allowed = min(max(change, equation.least), equation.most)
        if abs(allowed - change) > excess and not equation.active:
            worst, excess, bound = len(unknowns) + i, abs(allowed - change), allowed
    if worst >= len(unknowns):
        equation = search.equations[worst - len(unknowns)]
        equation.active, equation.error = True, bound
    elif worst >= 0:
        unknowns[worst].held, unknowns[worst].step = True, bound
    return worst >= 0


@kernel
def find_step(search: Search, tree: Tree, damping: float) -> None:
    """Set each unknown's `step`. With NO_GOALS it is the nearest to `wish` that the rest allow."""
    rows = search.conditions if damping == NO_GOALS else len(search.equations)
    for unknown in search.unknowns:
        unknown.held, unknown.step = unknown.frozen, 0.0
    for equation in part(search.equations, 0, search.conditions):
        equation.active, equation.error = equation.least == equation.most, equation.least
    while True:
        for unknown in search.unknowns:
            if not unknown.held:
                unknown.step = unknown.wish
        _solve(search, rows, damping)
        if not _hold_worst(search, tree):
            return


@kernel
def take_step(search: Search, tree: Tree, longest: float) -> None:
    """Move the working coordinates, shortening the step so that no part exceeds `longest`."""
    largest = longest
    for unknown in search.unknowns:
        largest = max(largest, abs(unknown.step))
    for dof in tree.dofs:
        dof.qd = 0.0
    for unknown in search.unknowns:
        tree.dofs[unknown.dof].qd = unknown.step * unknown.unit
    advance(tree, longest / largest)
    clamp(search, tree)


@inline
def clamp(search: Search, tree: Tree) -> None:
    for unknown in search.unknowns:
        dof = tree.dofs[unknown.dof]
        dof.q = min(max(dof.q, unknown.lower), unknown.upper)


@kernel
def close(search: Search, tree: Tree, world: World) -> None:
    """Measure, after meeting the conditions by Newton's method as far as they can be met."""
    measure(search, tree, world)
    for _ in range(CLOSINGS):
        before = search.violation
        if before <= EXACT:
            return
        find_step(search, tree, NO_GOALS)
        take_step(search, tree, LONGEST_CLOSING)
        measure(search, tree, world)
        if 0.5 * before < search.violation < CLOSED:
            return
