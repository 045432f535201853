"""How a tree answers the rows.

The law of a dof needs no row: its present piece is a line, whose slope joins the diagonal of the
mass matrix, and a wall locks the dof. So drives, stops and friction keep a tree linear in time.
"""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO, Vec3, basis, diagonal, outer
from linkwork.kernels.islands.trees.links import laws_of, move_nodes, nodes_of, tree_of
from linkwork.kernels.islands.trees.slender import thicken_balls
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.joints.blocks import is_coupling, jacobian, product, response
from linkwork.kernels.records.island import OPEN, End, Island, Mode, Stand
from linkwork.kernels.records.tree import Link, Tree
from linkwork.kernels.sparse.ordering import place
from linkwork.kernels.trees.response import factor, link_change, respond, strike

SMALL_TREE = 100  # dofs; a pass for each is then cheap


@kernel
def factor_tree(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.extra = 0.0
    for law in laws_of(island, stand):
        law.dof.extra = law.slope
    if island.thickened:
        thicken_balls(tree)
    factor(tree)


@kernel
def weigh_dofs(island: Island, stand: Stand) -> None:
    """Find the inertia along each dof: that of all beyond it, with their joints free."""
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.extra = island.world.axes[dof.options].armature
    factor(tree)
    for dof in tree.dofs:
        dof.known_inertia = dof.pivot + dof.extra
    if island.unsettled:
        for dof in tree.dofs:
            dof.known_mobility = 0.0
        for law in laws_of(island, stand):
            if len(tree.dofs) <= SMALL_TREE:
                law.dof.impulse = 1.0
                respond(tree)
                law.dof.known_mobility = law.dof.change
    island.factored = False


@inline
def _link_at(island: Island, tree: Tree, end: End) -> Link:
    block = island.blocks[end.block]
    return tree.links[island.nodes[block.b if end.sign > 0.0 else block.a].link]


@kernel
def _add_column(island: Island, tree: Tree, ends: Table[End], line: int, lane: int) -> None:
    """Add J M^-1 J' for a unit impulse on one row, from one pass over the tree."""
    system, unit = island.system, basis(lane)
    for end in ends:
        if island.blocks[end.block].line == line:
            rows = jacobian(island.blocks[end.block], end.sign)
            strike(
                tree, _link_at(island, tree, end), Wrench(unit @ rows.linear, unit @ rows.angular)
            )
    respond(tree)
    for end in ends:
        block = island.blocks[end.block]
        if block.line <= line:
            rows, change = jacobian(block, end.sign), link_change(tree, _link_at(island, tree, end))
            column: Vec3 = rows.linear @ change.linear + rows.angular @ change.angular
            if block.line == line:
                system.lines[line].diagonal += outer(column, unit)
            else:
                system.entries[place(system, block.line, line)].value += outer(column, unit)


@kernel
def couple(island: Island, stand: Stand) -> None:
    """Add the tree's part of the matrix, for the rows that hold something."""
    tree, nodes = tree_of(island, stand), nodes_of(island, stand)
    if len(nodes) == 0:
        return
    ends = part(island.ends, nodes[0].first_end, nodes[len(nodes) - 1].last_end)
    for j in range(len(ends)):
        block, seen = island.blocks[ends[j].block], False
        if is_coupling(block):  # whose two dofs may both be on their stops, however light they are
            own = jacobian(block, 1.0)
            alone = product(own, response(island.nodes[block.b], own))
            island.rows[block.slot].response += diagonal(alone)
        for end in part(ends, 0, j):
            seen |= island.blocks[end.block].line == block.line
        if not seen:
            # A tree may hold a row by itself. Its regularisation then needs another scale.
            rows = island.rows[block.slot]
            rows.response += 1.0 / (island.mass * rows.scale * rows.scale)
            for lane in range(3):
                if rows.compliance[lane] < OPEN:
                    _add_column(island, tree, ends, block.line, lane)


@inline
def relax(island: Island, stand: Stand) -> None:
    """Answer the impulses that are waiting, with each dof's law on its present piece."""
    tree, laws = tree_of(island, stand), laws_of(island, stand)
    for node in nodes_of(island, stand):
        strike(tree, tree.links[node.link], node.load)
        node.load = Wrench(ZERO, ZERO)
    for dof in tree.dofs:
        dof.impulse = dof.pending
    if island.mode != Mode.PROBE:
        for law in laws:
            piece = law.curve.piece
            law.dof.impulse += piece.offset + law.slope * (piece.at - law.dof.qd) - law.impulse
    respond(tree)
    for law in laws:
        # What the dof took up, less all else that reached it: D dqd + U' dv - S' p.
        dof = law.dof
        taken = dof.pivot * dof.change + dof.carried * (dof.pivot + dof.extra)
        law.impulse += taken - dof.passed - dof.pending
    for dof in tree.dofs:
        dof.qd, dof.pending = dof.qd + dof.change, 0.0
    move_nodes(island, stand)


@kernel
def filter_leads(island: Island, stand: Stand) -> None:
    """lead = (M + S)^-1 M u, for the slopes S of the dofs' springs and dampers."""
    laws = laws_of(island, stand)
    for law in laws:
        armature = island.world.axes[law.axis].armature
        law.dof.impulse = (armature - law.curve.piece.slope) * law.velocity
        if law.curve.piece.wall:
            law.dof.impulse = 0.0
    respond(tree_of(island, stand))
    for law in laws:
        law.lead = law.velocity + law.dof.change
