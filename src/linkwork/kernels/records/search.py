"""A search for coordinates of a tree that bring some of its links to their goals.

Lengths in its equations are in units of `Search.size`, so that a model's scale does not matter.
"""

from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Table


class Goal:
    """Where a point and the axes of a link's body should be."""

    link: int
    point: Vec3  # in body axes
    target: Frame
    linear: Vec3  # 1 for each world direction that counts
    angular: Vec3
    miss: float  # in metres, as last measured
    angle_miss: float


class Unknown:
    """A dof that the search may move."""

    dof: int
    tied: bool  # a coupling or a loop involves it
    ranging: bool  # it carries a goal, so a restart draws it afresh
    unit: float  # of its coordinate
    lower: float  # of its coordinate; infinite on a ball, whose limits are conditions
    upper: float
    frozen: bool  # it is not to move at all
    held: bool  # this step takes it to a bound
    wish: float  # the step that it would take if no equation asked for another
    stride: float  # toward a random pose
    step: float


class Equation:
    """One row of J step = error. The conditions come first, and then the goals' rows.

    A condition keeps a direction of a joint where it is fixed, or between its limits.
    """

    joint: int
    direction: int
    least: float  # the change of a condition's coordinate that reaches its lower bound
    most: float
    active: bool
    error: float
    multiplier: float


class Search:
    goals: Table[Goal]
    unknowns: Table[Unknown]
    columns: Table[int]  # for each dof, its unknown or -1
    segments: Table[int]  # the ones that matter, parents first
    equations: Table[Equation]
    conditions: int
    looped: bool  # some condition is not linear
    jacobian: Table[float]  # row after row
    row: Table[float]  # the one in hand
    gram: Table[float]
    origin: Vec3  # of the positions in the tree's working copy
    size: float

    cost: float  # the sum of the squares of the goals' errors
    violation: float  # the largest among the conditions
    accepted: Table[float]  # these are like `Tree.q`
    first: Table[float]
    best: Table[float]
    start: Table[float]

    max_iterations: int  # of each attempt
    restarts: int
    damping: float
    tolerance: float  # 0 stands for a share of `size`
    angle_tolerance: float
    seed: int
    iterations: int
    converged: bool
