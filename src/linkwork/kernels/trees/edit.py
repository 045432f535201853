"""The stage that changes a tree's state between steps."""

from linkwork.kernels.jit.declare import kernel, part
from linkwork.kernels.records.query import Query, Refusal, Request
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.trees.adopt import adopt, take_impulses
from linkwork.kernels.trees.arguments import LARGEST, refuses, refuses_q, start
from linkwork.kernels.trees.kinematics import move, place
from linkwork.kernels.trees.response import strike
from linkwork.kernels.trees.shape import shape
from linkwork.kernels.trees.state import commit
from linkwork.kernels.trees.targets import write_targets


@kernel
def _change_state(query: Query, tree: Tree) -> None:
    world = query.world
    if query.request == Request.ADOPT:
        adopt(tree, world)
    elif start(query, tree):
        place(tree)
        if query.request == Request.STRIKE:
            strike(tree, tree.links[query.link], query.impulse)
            take_impulses(tree, world)
        else:
            move(tree)
    else:
        return
    commit(tree, world)
    for link in part(tree.links, 1, len(tree.links)):
        world.bodies[link.body].moved = world.tick


@kernel
def _set_effort(query: Query, tree: Tree) -> None:
    query.lacking = False
    for k in range(len(tree.dofs)):
        dof = tree.dofs[k]
        if dof.options:
            query.world.axes[dof.options].effort = query.vector[k]
        elif dof.joint and query.vector[k] != 0.0:
            query.lacking = True


@kernel
def edit_tree(query: Query) -> None:
    world, request = query.world, query.request
    tree = world.trees[query.tree]
    query.refusal = Refusal.NONE
    if request == Request.SHAPE or request == Request.ADOPT:
        tree.primed = False
        shape(tree, world)
    if request == Request.SET_TARGETS:
        if not refuses_q(query, tree) and write_targets(tree, world, query.q) == 0:
            query.refusal = Refusal.UNDRIVEN
    elif request == Request.SET_EFFORT:
        if not refuses(query, query.vector, LARGEST, Refusal.VECTOR):
            _set_effort(query, tree)
    elif request != Request.SHAPE:
        _change_state(query, tree)
    if query.refusal == Refusal.NONE:
        world.revision += 1
