"""Builds and factors an island's matrix: J M^-1 J' + compliance."""

from linkwork.kernels.algebra.rotations import Wrench, axes_of, tensor
from linkwork.kernels.algebra.vectors import (
    IDENTITY,
    ONES,
    ZERO,
    Mat3,
    diagonal,
    dot,
    transpose,
    with_diagonal,
)
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.joints.blocks import jacobian, located, product, push, response
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import NO_HUB, OPEN, Island, Node, TreeTask
from linkwork.kernels.sparse.factor import clear, factor, solve

SMALLEST = 1e-100  # keeps a row that no body can move from dividing by zero
REPEATED = 100.0  # regularisations: a row with a smaller pivot repeats others
WEAK = 1e-4  # of its diagonal: and one with a smaller pivot than this nearly does
EVEN_INERTIA = 1e6  # times the island's, beside which the links' own no longer matter


@inline
def _add_body(island: Island, node: Node, place: int) -> int:
    """Add J_i M^-1 J_j' for every pair of the body's blocks, and give the next place."""
    lines, ends = island.system.lines, part(island.ends, node.first_end, node.last_end)
    for j in range(len(ends)):
        block = island.blocks[ends[j].block]
        own = island.jacobians[j] = jacobian(block, ends[j].sign)
        columns, line = response(node, own), lines[block.line]
        line.diagonal += product(own, columns)
        for other in part(island.jacobians, 0, j):
            shared, at = product(other, columns), island.places[place]
            if at >= 0:
                island.system.entries[at].value += shared
            else:  # the two sides of one coupling
                line.diagonal += shared + transpose(shared)
            place += 1
    return place


@inline
def _add_beside(island: Island, place: int, line: int, rows: Mat3) -> None:
    entry = island.system.entries[island.places[place]]
    entry.value += transpose(rows) if entry.other == line else rows


@kernel
def _add_hub(island: Island, node: Node, place: int) -> int:
    """[0 J; J' -M] has the same Schur complement, and fills nothing in among the blocks."""
    lines = island.system.lines
    inertia = tensor(axes_of(node.pose.orientation), ONES / node.inverse_moments)
    lines[island.hubs[node.hub]].diagonal = IDENTITY * (-1.0 / node.inverse_mass)
    lines[island.hubs[node.hub + 1]].diagonal = -inertia
    for end in part(island.ends, node.first_end, node.last_end):
        block = island.blocks[end.block]
        own = jacobian(block, end.sign)
        island.rows[block.slot].response += diagonal(product(own, response(node, own)))
        _add_beside(island, place, block.line, own.linear)
        _add_beside(island, place + 1, block.line, own.angular)
        place += 2
    return place


@kernel
def factor_island(island: Island, regularisation: float) -> None:
    """Each block's diagonal gains `regularisation` of its mean, which lets rows be redundant."""
    system, place = island.system, 0
    clear(system)
    for rows in island.rows:
        rows.response = ZERO
    for node in part(island.nodes, 0, island.dynamic):
        hub = node.hub != NO_HUB
        place = _add_hub(island, node, place) if hub else _add_body(island, node, place)
    if island.movable > island.dynamic:
        tell_trees(island, TreeTask.COUPLE)
    for rows in island.rows:
        line = system.lines[rows.line]
        own = rows.response = rows.response + diagonal(line.diagonal) + SMALLEST
        rows.added = regularisation / 3 * dot(own, ONES) + SMALLEST
        rows.weight = own * rows.scale / (own + rows.compliance)
        line.diagonal = with_diagonal(line.diagonal, rows.compliance + rows.added)
    factor(system)


@kernel
def factor_geometry(island: Island, regularisation: float) -> None:
    """Factor J J' for the rigid rows, with equal bodies, lest mass ratios pass for redundancy.
    The island has to be shaped again."""
    island.mass *= EVEN_INERTIA
    turning = 1.0 / (island.mass * island.size**2)
    for node in part(island.nodes, 0, island.dynamic):
        node.inverse_mass, node.inverse_moments = 1.0 / island.mass, ONES * turning
        node.mobility = IDENTITY * turning
    tell_trees(island, TreeTask.EVEN_OUT)
    for rows in island.rows:
        rows.compliance = (ONES - rows.rigid) * OPEN
    factor_island(island, regularisation)
    island.mass, island.shaped = island.mass / EVEN_INERTIA, False


@kernel
def is_near_singular(island: Island) -> bool:
    for rows in island.rows:
        pivots = ONES / island.system.lines[rows.line].pivot.inverse
        for lane in range(3):
            if REPEATED * rows.added < pivots[lane] and pivots[lane] < WEAK * rows.response[lane]:
                return True
    return False


@inline
def pass_on(node: Node) -> None:
    """Add to a link's `load` what has pushed it from rest."""
    force, torque = node.load
    node.load = Wrench(force + node.velocity / node.inverse_mass, torque + node.momentum)


@kernel
def push_lines(island: Island) -> None:
    """Apply each line's `x` as its rows' impulse. On a link it is added to `load`."""
    nodes, lines = island.nodes, island.system.lines
    links = part(nodes, island.dynamic, island.movable)
    for node in links:
        node.velocity = node.momentum = ZERO
    for block in island.blocks:
        push(block, located(block), lines[block.line].x, nodes[block.a], nodes[block.b])
    for node in links:
        pass_on(node)


@kernel
def push_impulses(island: Island) -> None:
    for rows in island.rows:
        island.system.lines[rows.line].x = rows.impulse
    push_lines(island)


@kernel
def solve_rows(island: Island) -> None:
    """Solve for the `x` that the rows' lines hold."""
    for hub in island.hubs:
        island.system.lines[hub].x = ZERO
    solve(island.system)


@kernel
def keep_self_stress(island: Island, passes: int) -> None:
    """For the regularisation e, (A + e)^-1 e keeps what A does not see and shrinks all else."""
    for _ in range(passes):
        for rows in island.rows:
            island.system.lines[rows.line].x *= rows.added
        solve_rows(island)


@kernel
def find_self_stress(island: Island, passes: int) -> None:
    """Put the part of the rows' impulses that moves nothing into their lines' `x`."""
    for rows in island.rows:
        island.system.lines[rows.line].x = rows.impulse
    keep_self_stress(island, passes)
