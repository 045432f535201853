"""Inverse kinematics: Levenberg-Marquardt from the start, and then from random poses.

Every pose that it accepts keeps the limits, couplings and loops.
"""

import math

from linkwork.kernels.algebra.rotations import nearest_turn
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.reaching.equations import prepare
from linkwork.kernels.reaching.steps import CLOSED, NO_GOALS, clamp, close, find_step, take_step
from linkwork.kernels.records.query import Query, Refusal
from linkwork.kernels.records.search import Search
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import World
from linkwork.kernels.trees.arguments import LARGEST, start
from linkwork.kernels.trees.state import read_state, write_positions

TOLERANCE = 1e-4  # of the size, unless one is stated
POLISHED = 1e-22  # a cost that is not worth lowering
FIRST_GAIN, LEAST_GAIN, MOST_GAIN = 0.1, 0.01, 1e12  # damping = gain * cost, near the goal
LONGEST_STEP, LONGEST_LOOP_STEP = 2.0, 0.3
# An attempt ends when `STALLS` steps in a row leave more than this share of the cost.
HASTY, STEADY, PATIENT = 0.9, 0.99, 1.0 - 1e-12
STALLS = 3
BETTER = 1.0 - 1e-6
WALK = 12  # steps along a loop toward a random pose

_MODULUS, _MULTIPLIER = 2**31 - 1, 48271  # Park and Miller's generator


@inline
def _uniform(search: Search) -> float:
    search.seed = search.seed * _MULTIPLIER % _MODULUS
    return search.seed / _MODULUS


@kernel
def _arrived(search: Search) -> bool:
    tolerance = search.tolerance if search.tolerance > 0.0 else TOLERANCE * search.size
    for goal in search.goals:
        if not (goal.miss <= tolerance and goal.angle_miss <= search.angle_tolerance):
            return False
    return search.violation < CLOSED


@inline
def _merit(search: Search) -> float:
    """The cost; but any pose that keeps the conditions is better than one that does not."""
    return search.cost if search.violation < CLOSED else 1e200 * (1.0 + search.violation)


@kernel
def _go_to(search: Search, tree: Tree, world: World, q: Table[float]) -> None:
    read_state(tree, q, tree.qd)
    close(search, tree, world)


@inline
def _carry_on(search: Search, share: float) -> None:
    """Wish for a share of the last step again."""
    for unknown in search.unknowns:
        unknown.wish = unknown.step * share


@kernel
def _descend(search: Search, tree: Tree, world: World, patience: float, iterations: int) -> int:
    """Lower the cost from a measured pose, and give the iterations that are left.

    Near a goal out of reach the equations miss most of the curvature, and plain steps creep along
    a valley. A patient descent therefore gathers momentum, and drops it when a step fails.
    """
    gain, stalls, run, patient = FIRST_GAIN, 0, 0, patience == PATIENT
    while iterations > 0 and stalls < STALLS and gain < MOST_GAIN:
        merit, arrived, error = _merit(search), _arrived(search), math.sqrt(search.cost)
        if arrived and merit < POLISHED:
            break
        iterations, search.iterations = iterations - 1, search.iterations + 1
        write_positions(tree, search.accepted)
        _carry_on(search, run / (run + 3.0) if patient else 0.0)
        find_step(search, tree, search.damping**2 + gain * error * min(error, 1.0))
        take_step(search, tree, LONGEST_LOOP_STEP if search.looped else LONGEST_STEP + error)
        if search.conditions:
            _carry_on(search, 0.0)
        close(search, tree, world)
        left = _merit(search) / merit
        if left < 1.0 and (_arrived(search) or not arrived):
            gain = gain if patient and run >= 2 else max(0.5 * gain, LEAST_GAIN)
            run += 1
            stalls = stalls + 1 if left > patience else 0
        else:
            _go_to(search, tree, world, search.accepted)
            gain *= (3.0 if run < 3 else 1.0) if patient else 8.0
            stalls, run = stalls + (patience == HASTY), 0
        if arrived and not left < 0.25:
            break
    _carry_on(search, 0.0)
    return iterations


@kernel
def _scatter(search: Search, tree: Tree, world: World) -> None:
    """Draw a pose. A loop walks toward it, so as not to jump to another assembly."""
    read_state(tree, search.start, tree.qd)
    if search.conditions:
        close(search, tree, world)
    steps = WALK if search.looped else 1
    for unknown in search.unknowns:
        dof = tree.dofs[unknown.dof]
        span = math.inf if dof.slides else math.tau
        lower, upper = max(unknown.lower, dof.q - span), min(unknown.upper, dof.q + span)
        drawn = lower + (upper - lower) * _uniform(search)
        ranging = unknown.ranging and upper - lower < math.inf
        unknown.stride = (drawn - dof.q) / (unknown.unit * steps) if ranging else 0.0
    for _ in range(steps):
        for unknown in search.unknowns:
            unknown.wish = unknown.stride
        find_step(search, tree, NO_GOALS)
        take_step(search, tree, LONGEST_LOOP_STEP if search.looped else LARGEST)
        for unknown in search.unknowns:
            unknown.wish = 0.0
        close(search, tree, world)


@kernel
def _unwind(search: Search, tree: Tree) -> None:
    """Take off the whole turns that only lead away from the start."""
    for unknown in search.unknowns:
        dof = tree.dofs[unknown.dof]
        nearest = nearest_turn(dof.q, search.start[dof.slot])
        if not (dof.slides or unknown.tied) and unknown.lower <= nearest <= unknown.upper:
            dof.q = nearest


@kernel
def _search(search: Search, tree: Tree, world: World) -> None:
    write_positions(tree, search.start)
    left = _descend(search, tree, world, HASTY, search.max_iterations)
    if not _arrived(search):  # the start's own basin gets every chance
        left = _descend(search, tree, world, STEADY, left)
    write_positions(tree, search.first)
    first = best = _merit(search)
    for _ in range(search.restarts):
        if _arrived(search):
            return
        _scatter(search, tree, world)
        _descend(search, tree, world, HASTY, search.max_iterations)
        if _merit(search) < best:
            best = _merit(search)
            write_positions(tree, search.best)
    if _arrived(search):
        return
    # Nothing arrived: find the nearest pose exactly, and prefer the start's on a tie.
    found = best < first
    _go_to(search, tree, world, search.first)
    _descend(search, tree, world, PATIENT, search.max_iterations if search.restarts else left)
    if found and not _arrived(search):
        write_positions(tree, search.first)
        first = _merit(search)
        _go_to(search, tree, world, search.best)
        _descend(search, tree, world, PATIENT, search.max_iterations)
        if not (_arrived(search) or _merit(search) < first * BETTER):
            _go_to(search, tree, world, search.first)


@kernel
def solve_ik(query: Query) -> None:
    search, world = query.search, query.world
    tree = world.trees[query.tree]
    query.refusal, search.iterations = Refusal.NONE, 0
    if start(query, tree):
        prepare(search, tree, world)
        clamp(search, tree)
        close(search, tree, world)
        _search(search, tree, world)
        search.converged = _arrived(search)
        _unwind(search, tree)
        write_positions(tree, query.answer)
