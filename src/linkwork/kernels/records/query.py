"""What Python asks of one tree."""

from enum import IntEnum

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Ref, Table
from linkwork.kernels.records.search import Search
from linkwork.kernels.records.world import World

GIVEN_Q, GIVEN_QD = 1, 2


class Request(IntEnum):
    # The stage `ask_tree` changes nothing.
    MASS_MATRIX = 0
    GRAVITY = 1
    INVERSE = 2
    FORWARD = 3
    JACOBIAN = 4
    INTEGRATE = 5
    TARGETS = 6
    # The stage `edit_tree` does.
    SHAPE = 7  # take the masses and frames from the world's tables
    ADOPT = 8  # and the state too
    ASSIGN = 9
    STRIKE = 10
    SET_TARGETS = 11
    SET_EFFORT = 12
    SEARCH = 13  # for the stage `solve_ik`


class Refusal(IntEnum):
    NONE = 0
    Q = 1  # not finite, or a quaternion of length zero
    QD = 2
    VECTOR = 3
    SINGULAR = 4  # nothing resists the dof `Query.culprit`
    UNDRIVEN = 5


class Query:
    world: Ref[World]
    tree: int
    request: int
    given: int  # with GIVEN_Q or GIVEN_QD, `q` or `qd` stands in for the tree's
    q: Table[float]
    qd: Table[float]
    vector: Table[float]  # one entry a dof
    answer: Table[float]
    matrix: Table[float]  # row after row; entries that are always zero are never written
    link: int
    point: Vec3  # in body axes
    impulse: Wrench  # about the link's mass centre
    search: Ref[Search]
    lacking: bool  # some effort is for a direction that has no `Axis`
    refusal: int
    culprit: int
