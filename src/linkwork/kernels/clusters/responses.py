"""How bodies answer a contact's impulse, with their joints holding.

With Y the impulse's share of each mode, W is a sum of terms Y' D Y. A loose body gives one for its
velocity and one for its spin. A tree gives one for each dof between the link and the base, from
the first pass of the articulated-body algorithm. The joint rows, with A = L D L' and the rates
b = J M^-1 J_contact', take away (L^-1 b)' D^-1 (L^-1 b).
"""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import (
    NULL,
    ZERO,
    Mat3,
    Vec3,
    basis,
    cross_rows,
    outer,
    scale_rows,
    transpose,
    with_part,
)
from linkwork.kernels.clusters.parties import tree_of
from linkwork.kernels.contacts.cones import set_response
from linkwork.kernels.islands.matrix import push_lines
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.joints.blocks import jacobian, product, response
from linkwork.kernels.records.cluster import NO_MEMBER, NO_STAND, Cluster, Member, Party
from linkwork.kernels.records.cones import Cone
from linkwork.kernels.records.island import OPEN, Island, Jacobian, Node, Rows
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.sparse.factor import divide, divide_vector, substitute_back
from linkwork.kernels.trees.kinematics import link_lever
from linkwork.kernels.trees.response import link_change, respond, strike
from linkwork.kernels.trees.spatial import cross_columns

STIFF = 100.0  # a point that is this much harder to move than the cluster is pushed out less


@inline
def dof_modes(tree: Tree) -> int:
    return (len(tree.dofs) + 2) // 3


@inline
def _add_strand(cluster: Cluster, mode: int, share: Mat3, weighted: Mat3) -> Mat3:
    """Gives its term Y' D Y."""
    problem = cluster.cones
    if problem.strand_count == len(problem.strands):
        raise MemoryError
    strand = problem.strands[problem.strand_count]
    strand.mode, strand.push, strand.rows = mode, transpose(share), weighted
    problem.strand_count += 1
    return strand.push @ weighted


@inline
def _add_to_column(cluster: Cluster, mode: int, share: Mat3) -> None:
    column = cluster.columns[mode]
    column.rows, column.marked = column.rows + share, True


@inline
def _holds(rows: Rows) -> bool:
    return min(rows.compliance.x, rows.compliance.y, rows.compliance.z) < OPEN


@inline
def _reach_rows(cluster: Cluster, member: Member, node: Node, answer: Jacobian) -> None:
    """Add the rates that a node's velocity and spin give its joints' rows."""
    island = member.island
    for end in part(island.ends, node.first_end, node.last_end):
        block = island.blocks[end.block]
        if _holds(island.rows[block.slot]):
            rates = product(jacobian(block, end.sign), answer)
            _add_to_column(cluster, member.first_row_mode + block.line, rates)


@kernel
def _push_body(cluster: Cluster, party: Party, rows: Jacobian) -> Mat3:
    member = cluster.members[party.member]
    node = member.island.nodes[party.node]
    answer = response(node, rows)
    if not member.coarse:
        _reach_rows(cluster, member, node, answer)
    own = _add_strand(cluster, party.first_mode, transpose(rows.linear), answer.linear)
    return own + _add_strand(cluster, party.first_mode + 1, transpose(rows.angular), answer.angular)


@kernel
def _push_link(cluster: Cluster, party: Party, rows: Jacobian) -> None:
    """Pass three impulses from the link to the base, one in each column."""
    tree = tree_of(cluster, party)
    link = tree.links[party.node]
    force, index = transpose(rows.linear), link.segment
    torque = transpose(rows.angular) + cross_columns(link_lever(tree, link), force)
    while index != 0:
        segment = tree.segments[index]
        for k in range(segment.last - 1, segment.first - 1, -1):
            dof = tree.dofs[k]
            taken = dof.axis @ force if dof.slides else dof.axis @ torque
            _add_to_column(cluster, party.first_mode + k // 3, outer(basis(k % 3), taken))
            force -= outer(dof.reaction.force, taken)
            torque -= outer(dof.reaction.torque, taken)
        torque += cross_columns(segment.offset, force)
        index = segment.parent


@kernel
def _reach_rows_of_tree(cluster: Cluster, party: Party, rows: Jacobian) -> None:
    member, tree = cluster.members[party.member], tree_of(cluster, party)
    island = member.island
    stand = island.stands[party.stand]
    for lane in range(3):
        unit = basis(lane)
        strike(tree, tree.links[party.node], Wrench(unit @ rows.linear, unit @ rows.angular))
        respond(tree)
        for node in part(island.nodes, stand.first_node, stand.last_node):
            linear, angular = link_change(tree, tree.links[node.link])
            _reach_rows(cluster, member, node, Jacobian(outer(linear, unit), outer(angular, unit)))


@kernel
def _strand_dofs(cluster: Cluster, party: Party) -> Mat3:
    tree, own = tree_of(cluster, party), NULL
    for index in range(dof_modes(tree)):
        column = cluster.columns[party.first_mode + index]
        if column.marked:
            mobility = ZERO
            for k in range(3 * index, min(3 * index + 3, len(tree.dofs))):
                mobility = with_part(mobility, k - 3 * index, tree.dofs[k].mobility)
            weighted = scale_rows(mobility, column.rows)
            own += _add_strand(cluster, party.first_mode + index, column.rows, weighted)
            column.rows, column.marked = NULL, False
    return own


@kernel
def _strand_rows(cluster: Cluster, member: Member) -> Mat3:
    system, first, own = member.island.system, member.first_row_mode, NULL
    for index in range(len(system.lines)):
        column = cluster.columns[first + index]
        if column.marked:
            line, share = system.lines[index], column.rows
            column.rows, column.marked = NULL, False
            if line.diagonal.x.x < OPEN or line.diagonal.y.y < OPEN or line.diagonal.z.z < OPEN:
                for entry in part(system.entries, line.start, line.stop):
                    _add_to_column(cluster, first + entry.other, -(entry.transposed @ share))
                own += _add_strand(cluster, first + index, share, -divide(line.pivot, share))
    return own


@inline
def _has_held_rows(island: Island) -> bool:
    for rows in island.rows:
        if _holds(rows):
            return True
    return False


@inline
def _push_party(cluster: Cluster, party: Party, axes: Mat3, lever: Vec3) -> Mat3:
    if party.member == NO_MEMBER:
        return NULL
    rows = Jacobian(axes, cross_rows(lever, axes))
    if party.stand == NO_STAND:
        return _push_body(cluster, party, rows)
    _push_link(cluster, party, rows)
    if _has_held_rows(cluster.members[party.member].island):
        _reach_rows_of_tree(cluster, party, rows)
    return NULL


@kernel
def make_strands(cluster: Cluster, index: int, cone: Cone) -> None:
    """For a point, from the factors that its islands have now. No impulse may wait on a tree."""
    point = cluster.points[index]
    pair = cluster.pairs[point.pair]
    a, b, cone.first = cluster.parties[pair.a], cluster.parties[pair.b], cluster.cones.strand_count
    own = _push_party(cluster, a, -pair.axes, point.lever_a)
    own += _push_party(cluster, b, pair.axes, point.lever_b)
    for party in (a, b):
        if party.stand != NO_STAND:
            own += _strand_dofs(cluster, party)
        if party.member != NO_MEMBER and not cluster.members[party.member].coarse:
            own += _strand_rows(cluster, cluster.members[party.member])
    cone.last, point.stranded = cluster.cones.strand_count, True
    set_response(cone, own, cluster.cones.give)
    point.freedom = min(1.0, max(0.0, own.x.x - cluster.cones.give) * cluster.mass * STIFF)


@kernel
def answer_with_rows(cluster: Cluster, member: Member) -> None:
    """Give the joints' rows the impulses that go with the contacts' last change."""
    island, modes = member.island, cluster.cones.modes
    lines = island.system.lines
    for index in range(len(lines)):
        lines[index].x = -divide_vector(lines[index].pivot, modes[member.first_row_mode + index])
    substitute_back(island.system, lines)
    for rows in island.rows:
        rows.impulse += lines[rows.line].x
    push_lines(island)
