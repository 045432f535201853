"""Joints that are solved one at a time: all rows of one at once, walking its laws' curves."""

from linkwork.kernels.algebra.rotations import Twist, displaced
from linkwork.kernels.algebra.vectors import (
    NULL,
    ONES,
    ZERO,
    basis,
    diagonal,
    dot,
    norm,
    with_diagonal,
)
from linkwork.kernels.islands.matrix import SMALLEST
from linkwork.kernels.islands.resolve import REGULARISATION
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.joints.blocks import (
    block_rate,
    jacobian,
    located,
    product,
    push,
    response,
    travel,
)
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.curves import allowed
from linkwork.kernels.joints.laws import fetch, revise
from linkwork.kernels.records.island import Block, Island, Law, Node
from linkwork.kernels.records.mesh import MOST_SLOTS, Single, Sweep
from linkwork.kernels.records.world import DriveKind
from linkwork.kernels.sparse.factor import factor_lines, solve_lines

ROUNDS = 24  # of walking, for each law
BOLD_ROUNDS = 4  # in which all wrong rows move at once; that can cycle


@inline
def _blocks(island: Island, single: Single) -> Table[Block]:
    return part(island.blocks, single.first_block, single.last_block)


@inline
def _place(single: Single, i: int, j: int) -> int:
    return (i - single.first_slot) * MOST_SLOTS + j - single.first_slot


@kernel
def weigh_single(island: Island, single: Single) -> None:
    """Find J M^-1 J' among the joint's rows."""
    for place in range(len(single.mobility)):
        single.mobility[place] = NULL
    for j in _blocks(island, single):
        for end, sign in ((j.a, -1.0), (j.b, 1.0)):
            if end < island.dynamic:
                columns = response(island.nodes[end], jacobian(j, sign))
                for i in _blocks(island, single):
                    if i.slot <= j.slot and (i.a == end or i.b == end):
                        own = jacobian(i, 1.0 if i.b == end else -1.0)
                        single.mobility[_place(single, i.slot, j.slot)] += product(own, columns)


@kernel
def _push(island: Island, single: Single) -> None:
    """Apply the impulses that the lines hold."""
    for block in _blocks(island, single):
        a, b = island.nodes[block.a], island.nodes[block.b]
        a.momentum = b.momentum = ZERO
        push(block, located(block), island.system.lines[block.slot].x, a, b)
        a.spin += a.momentum @ a.mobility
        b.spin += b.momentum @ b.mobility


@kernel
def warm_single(island: Island, single: Single) -> None:
    """Apply the last impulses again."""
    for slot in range(single.first_slot, single.last_slot):
        island.system.lines[slot].x = island.rows[slot].impulse
    _push(island, single)


@kernel
def strain_single(island: Island, single: Single) -> None:
    for block in _blocks(island, single):
        size = norm(island.rows[block.slot].impulse @ block.rows)
        for knot in (island.mesh.knots[block.a], island.mesh.knots[block.b]):
            if is_angular(block.chart):
                knot.torsion += size
            else:
                knot.tension += size


@kernel
def _measure(island: Island, single: Single) -> None:
    for slot in range(single.first_slot, single.last_slot):
        island.rows[slot].rate = island.rows[slot].bias + single.shifts[slot - single.first_slot]
    for block in _blocks(island, single):
        a, b = island.nodes[block.a], island.nodes[block.b]
        island.rows[block.slot].rate += block_rate(block, a, b)


@inline
def _twist(node: Node) -> Twist:
    return Twist(node.velocity, node.spin)


@kernel
def _follow_curves(island: Island, single: Single, h: float) -> None:
    """Shift each rate by how far a drift bends away from the rows."""
    for block in _blocks(island, single):
        a, b = island.nodes[block.a], island.nodes[block.b]
        moved = travel(block, displaced(a.pose, _twist(a), h), displaced(b.pose, _twist(b), h))
        single.shifts[block.slot - single.first_slot] += moved / h - block_rate(block, a, b)


@kernel
def _give_of_wall(island: Island, law: Law, free: float, sweep: Sweep) -> float:
    """The shift that makes a motion, or a stop that was passed, as soft as a rigid row is."""
    axis, feed = island.world.axes[law.axis], 0.0
    if axis.drive == DriveKind.MOTION:
        wall, feed = allowed(law.curve, free), law.velocity
    elif law.stop.stiffness + law.stop.damping > 0.0 or axis.lower <= law.position <= axis.upper:
        return 0.0
    else:
        wall = ((axis.lower if law.position < axis.lower else axis.upper) - law.position) / island.h
    goal = feed + (wall - feed) * sweep.closing * island.h
    return wall - goal + (goal - free) * sweep.leak


@kernel
def _soften(island: Island, single: Single, sweep: Sweep) -> None:
    """Take the joint's impulses back. Its rows then keep `leak` of the rate that this leaves."""
    _follow_curves(island, single, sweep.ahead)
    for slot in range(single.first_slot, single.last_slot):
        rows = island.rows[slot]
        island.system.lines[slot].x, rows.impulse = rows.force * (-island.h / 2), ZERO
    _push(island, single)
    _measure(island, single)
    for slot in range(single.first_slot, single.last_slot):
        rows = island.rows[slot]
        single.gives[slot - single.first_slot] = (rows.goal - rows.rate) * rows.rigid * sweep.leak
    for law in part(island.laws, single.first_law, single.last_law):
        slot = island.blocks[law.block].slot
        give = _give_of_wall(island, law, island.rows[slot].rate[law.lane], sweep)
        single.gives[slot - single.first_slot] += basis(law.lane) * give


@kernel
def _correct(island: Island, single: Single, pull: float) -> None:
    """Solve the joint's rows on the pieces that its laws stand on."""
    system, worst = island.system, 0.0
    for slot in range(single.first_slot, single.last_slot):
        rows, line = island.rows[slot], system.lines[slot]
        own = single.mobility[_place(single, slot, slot)]
        rows.response = diagonal(own) + SMALLEST
        added = ONES * (REGULARISATION / 3 * dot(rows.response, ONES) + SMALLEST)
        line.diagonal = with_diagonal(own, rows.compliance + added)
        for entry in part(system.entries, line.start, line.stop):
            entry.value = single.mobility[_place(single, slot, entry.other)]
        line.x = rows.goal - rows.rate + rows.compliance * (rows.rest - rows.impulse)
        error = line.x * rows.response * rows.scale / (rows.response + rows.compliance)
        worst = max(worst, dot(error, error))
    island.mesh.errors = max(island.mesh.errors, worst)
    lines = part(system.lines, single.first_slot, single.last_slot)
    factor_lines(system, lines)
    solve_lines(system, lines)
    for slot in range(single.first_slot, single.last_slot):
        system.lines[slot].x *= pull
        island.rows[slot].impulse += system.lines[slot].x
    _push(island, single)


@inline
def _shift(island: Island, single: Single, sign: float) -> None:
    for slot in range(single.first_slot, single.last_slot):
        give = single.gives[slot - single.first_slot] * sign
        single.shifts[slot - single.first_slot] += give
        island.rows[slot].rate += give


@kernel
def solve_single(island: Island, single: Single, sweep: Sweep) -> None:
    """Before a drift, `Rows.force` has to be the force that was applied for half a substep."""
    for slot in range(single.first_slot, single.last_slot):
        single.shifts[slot - single.first_slot] = ZERO
    drifting, laws = sweep.ahead > 0.0, part(island.laws, single.first_law, single.last_law)
    if drifting:
        for slot in range(single.first_slot, single.last_slot):
            rows = island.rows[slot]
            rows.goal = rows.goal * (ONES - rows.rigid) - rows.gap * rows.rigid * sweep.closing
        _soften(island, single, sweep)
        _shift(island, single, 1.0)
    else:
        _measure(island, single)
    _correct(island, single, 1.0 if drifting else sweep.pull)
    for rounds in range(ROUNDS * len(laws)):
        _measure(island, single)
        island.careful = rounds >= BOLD_ROUNDS
        fetch(laws)
        revise(island, laws)
        if island.changes == 0:
            break
        _correct(island, single, 1.0)
    if drifting:
        _shift(island, single, -1.0)
