"""The stage that answers questions about a tree, and changes no state."""

from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.query import Query, Refusal, Request
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.trees.arguments import LARGEST, refuses, start
from linkwork.kernels.trees.forces import balance, weigh
from linkwork.kernels.trees.kinematics import advance, body_lever, carried, column, place
from linkwork.kernels.trees.matrix import mass_matrix
from linkwork.kernels.trees.response import LEAST_PIVOT, factor, respond
from linkwork.kernels.trees.spatial import NO_WRENCH
from linkwork.kernels.trees.state import write_positions
from linkwork.kernels.trees.targets import read_targets


@kernel
def _jacobian(query: Query, tree: Tree) -> None:
    link, answer, n = tree.links[query.link], query.answer, len(tree.dofs)
    for i in range(6 * n):
        answer[i] = 0.0
    segment, lever = tree.segments[link.segment], body_lever(tree, link, query.point)
    while segment.last:
        for k in range(segment.first, segment.last):
            linear, angular = column(tree.dofs[k], lever)
            for row in range(3):
                answer[row * n + k], answer[(3 + row) * n + k] = linear[row], angular[row]
        lever += segment.offset
        segment = tree.segments[segment.parent]


@inline
def _balance_unloaded(query: Query, tree: Tree) -> None:
    for segment in carried(tree):
        segment.load = NO_WRENCH
    balance(tree, query.world.gravity)


@kernel
def _inverse_dynamics(query: Query, tree: Tree) -> None:
    dofs = tree.dofs
    for k in range(len(dofs)):
        dofs[k].qdd = query.vector[k]
    _balance_unloaded(query, tree)
    for k in range(len(dofs)):
        dof = dofs[k]
        query.answer[k] = dof.force + query.world.axes[dof.options].armature * dof.qdd


@kernel
def _forward_dynamics(query: Query, tree: Tree) -> None:
    """M qdd = tau - bias."""
    dofs = tree.dofs
    for dof in dofs:
        dof.qdd, dof.extra = 0.0, query.world.axes[dof.options].armature
    _balance_unloaded(query, tree)
    factor(tree)
    for k in range(len(dofs)):
        dofs[k].impulse = query.vector[k] - dofs[k].force
    respond(tree)
    for k in range(len(dofs)):
        query.answer[k] = dofs[k].change
        if dofs[k].mobility * LEAST_PIVOT > 0.5:
            query.refusal, query.culprit = Refusal.SINGULAR, k


@kernel
def ask_tree(query: Query) -> None:
    tree, request = query.world.trees[query.tree], query.request
    query.refusal = Refusal.NONE
    if request == Request.TARGETS:
        read_targets(tree, query.world, query.answer)
        return
    if not start(query, tree):
        return
    if request == Request.INTEGRATE:
        advance(tree, 1.0)
        write_positions(tree, query.answer)
        return
    place(tree)
    if request == Request.MASS_MATRIX:
        mass_matrix(tree, query.world, query.matrix)
    elif request == Request.JACOBIAN:
        _jacobian(query, tree)
    elif request == Request.GRAVITY:
        weigh(tree, query.world.gravity)
        for k in range(len(tree.dofs)):
            query.answer[k] = tree.dofs[k].weight
    elif refuses(query, query.vector, LARGEST, Refusal.VECTOR):
        return
    elif request == Request.INVERSE:
        _inverse_dynamics(query, tree)
    else:
        _forward_dynamics(query, tree)
