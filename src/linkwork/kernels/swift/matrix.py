"""The mass matrix, factored as L' D L in the sparsity of its tree (Featherstone 2008, 6.5).

In a small tree that is quicker than the articulated-body algorithm, above all for a new diagonal.
"""

from linkwork.kernels.algebra.rotations import Twist, Wrench
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Table, inline, kernel, part, recast
from linkwork.kernels.records.swift import QUAD, Row, Swift
from linkwork.kernels.trees.kinematics import column
from linkwork.kernels.trees.matrix import compose
from linkwork.kernels.trees.response import LEAST_PIVOT


@inline
def carriers(swift: Swift, row: Row) -> Table[int]:
    """The dofs that carry a row's, from the base on."""
    return part(swift.above, row.start, row.start + row.depth)


@inline
def multipliers(swift: Swift, row: Row) -> Table[float]:
    """The row of L, with an entry for each carrier."""
    return part(swift.lower, row.start, row.start + row.depth)


@inline
def _power(twist: Twist, wrench: Wrench) -> float:
    parts = twist.linear * wrench.force + twist.angular * wrench.torque
    return parts.x + parts.y + parts.z


@kernel
def form_matrix(swift: Swift) -> None:
    """M[k, j] = S_j . (I_k S_k), for a placed tree."""
    tree, rows = swift.tree, swift.rows
    entries = recast(swift.matrix, swift.lower)
    compose(tree)
    for k in range(len(rows)):
        dof, row = tree.dofs[k], rows[k]
        row.column, momentum = column(dof, -tree.segments[dof.segment].span), dof.reaction
        above = part(swift.above, row.start, row.start + row.depth + 1)
        own = part(entries, row.start, row.start + row.depth + 1)
        for d in range(len(own)):
            own[d] = _power(rows[above[d]].column, momentum)
    swift.factored = False


@kernel
def factor_matrix(swift: Swift) -> None:
    """Factor M + diag(`extra`). Kinematic dofs are locked."""
    rows, quads, dofs = swift.rows, swift.reduced, swift.tree.dofs
    entries = recast(quads, swift.lower)
    for index in range(len(quads)):
        quads[index] = swift.matrix[index]
    for k in range(len(rows) - 1, -1, -1):
        row, dof = rows[k], dofs[k]
        start, depth = row.start, row.depth
        pivot = row.pivot = max(entries[start + depth], LEAST_PIVOT) + dof.floor
        mobility = row.mobility = 0.0 if dof.kinematic else 1.0 / (pivot + row.extra)
        own, lower = part(entries, start, start + depth), multipliers(swift, row)
        starts, first = part(swift.starts, start, start + depth), start // QUAD
        for d in range(depth - 1, -1, -1):
            # A carrier's row has the same columns as the first entries of this one.
            share = lower[d] = own[d] * mobility
            count = d // QUAD + 1
            source = part(quads, first, first + count)
            target = part(quads, starts[d], starts[d] + count)
            for e in range(count):
                target[e] = target[e] - source[e] * share
    swift.factored = True


@kernel
def pass_inward(swift: Swift) -> None:
    """The first half of a solve. Each dof takes up what is `passed` to it and an impulse of its
    own, which waits in `change`. That then holds D^-1 L'^-1 of them all."""
    rows, passed, change = swift.rows, swift.passed, swift.change
    for k in range(len(rows) - 1, -1, -1):
        row = rows[k]
        taken = passed[k] + change[k]
        change[k] = taken * row.mobility
        above, lower = carriers(swift, row), multipliers(swift, row)
        for d in range(len(above)):
            passed[above[d]] -= lower[d] * taken


@kernel
def pass_outward(swift: Swift) -> None:
    """The second half: each dof's `change` of velocity. `passed` becomes its own impulse, less
    what its `extra` takes; that is found without the cancellation that a locked dof would give."""
    rows, passed, change = swift.rows, swift.passed, swift.change
    for k in range(len(rows)):
        row, carried = rows[k], 0.0
        above, lower = carriers(swift, row), multipliers(swift, row)
        for d in range(len(above)):
            carried += lower[d] * change[above[d]]
        own = change[k] = change[k] - carried
        passed[k] = row.pivot * own + carried * (row.pivot + row.extra) - passed[k]


@inline
def solve(swift: Swift) -> None:
    pass_inward(swift)
    pass_outward(swift)


@kernel
def root_momentum(swift: Swift) -> Wrench:
    """A floating tree's at the dofs' qd, about its root's point."""
    dofs = swift.tree.dofs
    force, torque = dofs[0].reaction
    force, torque = force * dofs[0].qd, torque * dofs[0].qd
    for dof in part(dofs, 1, len(dofs)):
        force, torque = force + dof.reaction.force * dof.qd, torque + dof.reaction.torque * dof.qd
    return Wrench(force, torque)


@inline
def mass_centre(swift: Swift) -> Vec3:
    """A floating tree's, from its root's point."""
    whole = swift.tree.segments[1].composite
    return whole.moment * (1.0 / whole.mass)
