"""A search's equations at the tree's working coordinates."""

import math

from linkwork.kernels.algebra.rotations import conjugate, logarithm
from linkwork.kernels.algebra.vectors import ZERO, Vec3, cross, dot, norm
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.reaching.conditions import measure_conditions
from linkwork.kernels.records.search import Goal, Search
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import World
from linkwork.kernels.trees.kinematics import (
    body_lever,
    column,
    locate_segment,
    on_ball,
    turn_hinge,
)


@kernel
def locate(search: Search, tree: Tree) -> None:
    for i in search.segments:
        turn_hinge(tree, tree.segments[i])
    for i in search.segments:
        locate_segment(tree, tree.segments[i])


@kernel
def _size(search: Search, tree: Tree) -> float:
    """The longest way from a moving joint to a goal's point, or to a joint of a loop."""
    size = 0.0
    for goal in search.goals:
        link = tree.links[goal.link]
        segment, length = tree.segments[link.segment], norm(body_lever(tree, link, goal.point))
        while segment.parent:
            length += norm(segment.offset)
            segment = tree.segments[segment.parent]
        size = max(size, length)
    for i in search.segments:
        segment = tree.segments[i]
        size = max(size, norm(segment.own_center), norm(segment.offset) if segment.parent else 0.0)
    return size if size > 0.0 else 1.0


@kernel
def prepare(search: Search, tree: Tree, world: World) -> None:
    """Take the units and the limits, and an origin near the tree."""
    base = tree.segments[0]
    search.origin = world.bodies[tree.links[1].body].pose.position
    base.position -= search.origin
    locate(search, tree)
    search.size = _size(search, tree)
    for unknown in search.unknowns:
        dof = tree.dofs[unknown.dof]
        axis = world.axes[dof.options]
        ball = on_ball(tree, dof)
        unknown.lower, unknown.upper = (-math.inf, math.inf) if ball else (axis.lower, axis.upper)
        unknown.unit = search.size if dof.slides else 1.0
        unknown.frozen, unknown.wish = False, 0.0


@inline
def _curvature(error: Vec3) -> float:
    """k in the rate of a rotation vector e under a spin w: w + e x w / 2 + k e x (e x w)."""
    square = dot(error, error)
    if square < 1.0:
        return 1 / 12 + square * (1 / 720 + square / 30240)
    half = 0.5 * math.sqrt(square)
    return (1.0 - half / math.tan(half)) / square


@kernel
def _measure_goal(search: Search, tree: Tree, goal: Goal, first: int) -> int:
    """Fill in a goal's rows from `first` on, and give the row after them."""
    link, n, scale = tree.links[goal.link], len(search.unknowns), 1.0 / search.size
    segment, lever = tree.segments[link.segment], body_lever(tree, link, goal.point)
    miss = ((goal.target.position - search.origin) - segment.position - lever) * goal.linear
    turn = ZERO
    if dot(goal.angular, goal.angular) > 0.0:
        orientation = segment.orientation @ link.frame.orientation
        turn = logarithm(goal.target.orientation @ conjugate(orientation))
    goal.miss, goal.angle_miss = norm(miss), norm(turn * goal.angular)
    k = _curvature(turn)
    rows = part(search.jacobian, first * n, (first + 6) * n)
    while segment.last:
        for j in range(segment.first, segment.last):
            c = search.columns[j]
            if c >= 0:
                v, w = column(tree.dofs[j], lever)
                v *= scale * search.unknowns[c].unit
                bent = cross(turn, w)
                w += bent * 0.5 + cross(turn, bent) * k
                rows[c], rows[n + c], rows[2 * n + c] = v.x, v.y, v.z
                rows[3 * n + c], rows[4 * n + c], rows[5 * n + c] = w.x, w.y, w.z
        lever += segment.offset
        segment = tree.segments[segment.parent]
    for i in range(3):
        linear, angular = search.equations[first + i], search.equations[first + 3 + i]
        linear.active, linear.error = goal.linear[i] > 0.0, miss[i] * scale
        angular.active, angular.error = goal.angular[i] > 0.0, turn[i]
    search.cost += (goal.miss * scale) ** 2 + goal.angle_miss**2
    return first + 6


@kernel
def measure(search: Search, tree: Tree, world: World) -> None:
    """Every equation's error and gradient, and the cost and the violation."""
    locate(search, tree)
    search.cost = search.violation = 0.0
    if search.conditions:
        measure_conditions(search, tree, world)
    row = search.conditions
    for goal in search.goals:
        row = _measure_goal(search, tree, goal, row)
