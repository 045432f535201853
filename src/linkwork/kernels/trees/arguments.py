"""Checks a query's arrays, which costs far less here than in NumPy."""

from linkwork.kernels.algebra.rotations import normalised
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.records.query import GIVEN_Q, GIVEN_QD, Query, Refusal
from linkwork.kernels.records.tree import Tree, Turning
from linkwork.kernels.trees.kinematics import carried
from linkwork.kernels.trees.state import put_quaternion, quaternion_at, read_state, recall_base

LARGEST_POSITION = 1e15  # beyond it an angle has no digits left
LARGEST = 1e100
UNIT = 1e-15  # a quaternion's square may be this far from 1 and keep its bits


@kernel
def refuses(query: Query, values: Table[float], bound: float, refusal: int) -> bool:
    for i in range(len(values)):
        if not abs(values[i]) < bound:
            query.refusal, query.culprit = refusal, i
            return True
    return False


@kernel
def refuses_q(query: Query, tree: Tree) -> bool:
    """Check `query.q`, and scale its quaternions to length 1."""
    if refuses(query, query.q, LARGEST_POSITION, Refusal.Q):
        return True
    if len(tree.q) > len(tree.qd):
        for segment in carried(tree):
            if segment.turning == Turning.BALL:
                slot = tree.dofs[segment.middle].slot
                turn = quaternion_at(query.q, slot)
                squares = turn * turn
                square = squares.w + squares.x + squares.y + squares.z
                if square < 1.0 / LARGEST:
                    query.refusal, query.culprit = Refusal.Q, slot
                    return True
                if abs(square - 1.0) > UNIT:
                    put_quaternion(query.q, slot, normalised(turn))
    return False


@inline
def start(query: Query, tree: Tree) -> bool:
    """Fill the working copy with the query's state or the tree's, unless the query is refused."""
    given_q, given_qd = query.given & GIVEN_Q != 0, query.given & GIVEN_QD != 0
    if given_q and refuses_q(query, tree):
        return False
    if given_qd and refuses(query, query.qd, LARGEST, Refusal.QD):
        return False
    tree.primed = False
    recall_base(tree, query.world)
    read_state(tree, query.q if given_q else tree.q, query.qd if given_qd else tree.qd)
    return True
