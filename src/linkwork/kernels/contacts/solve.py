"""The stage that solves a problem of cones: by sweeps, and by Newton's method where they stall."""

import math

from linkwork.kernels.algebra.vectors import ZERO, largest
from linkwork.kernels.contacts.cones import cone_mobility, improved
from linkwork.kernels.contacts.newton import MOST_TRIALS, newton
from linkwork.kernels.contacts.strands import add_to_modes, largest_misfit, rate_of, set_impulse
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.cones import Cones

EXACT, ROUGH = 1e-6, 1e-2  # of `Cones.speed`: the errors that few cones, and many, may be left with
FEW = 12
SWEEPS, LONGEST = 6, 24  # before Newton's method, and in place of it
STALLED = 0.95  # of the change in the sweep before
ROUNDS = 3  # of Newton's method, each over the cones that the one before has left loaded


@kernel
def _sweep(problem: Cones) -> float:
    """Gauss and Seidel's. Gives the largest change, as a speed."""
    change = 0.0
    for index in problem.chosen:
        cone = problem.cones[index]
        impulse = improved(cone, rate_of(problem, cone))
        step = largest(impulse - cone.impulse)
        if step > 0.0:
            change = max(change, step * cone_mobility(cone))
            set_impulse(problem, cone, impulse)
    return change


@kernel
def _sweep_on(problem: Cones, most: int, enough: float) -> bool:
    """Gives whether the sweeps have stalled."""
    change = before = math.inf
    for _ in range(most):
        before, change = change, _sweep(problem)
        if change <= enough:
            return False
    return change > STALLED * before


@kernel
def solve_cones(problem: Cones) -> None:
    for mode in range(len(problem.modes)):
        problem.modes[mode] = ZERO
    for index in problem.chosen:
        cone = problem.cones[index]
        if largest(cone.impulse - cone.applied) > 0.0:
            add_to_modes(problem, cone, cone.impulse - cone.applied)
    exact = EXACT * problem.speed
    stalled = _sweep_on(problem, SWEEPS, 0.1 * exact)
    problem.error = largest_misfit(problem)
    for _ in range(ROUNDS):
        loaded = 0
        for index in problem.chosen:
            loaded += problem.cones[index].impulse.x > 0.0
        enough = exact if loaded <= FEW or stalled else ROUGH * problem.speed
        if problem.error <= enough:
            return
        if loaded > MOST_TRIALS:
            _sweep_on(problem, LONGEST - SWEEPS, 0.1 * ROUGH * problem.speed)
            problem.error = largest_misfit(problem)
            return
        solved = newton(problem, 0.1 * exact)
        problem.error = largest_misfit(problem)
        if not solved or problem.error <= enough:
            return
        _sweep(problem)
        problem.error = largest_misfit(problem)
