"""The stage that solves a problem of cones: by sweeps, and by Newton's method where they stall."""

import math

from linkwork.kernels.algebra.vectors import ZERO, largest
from linkwork.kernels.contacts.cones import cone_mobility, improved
from linkwork.kernels.contacts.newton import MOST_TRIALS, newton
from linkwork.kernels.contacts.strands import add_to_modes, largest_misfit, rate_of, set_impulse
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.cones import Cones

# Of `Cones.speed`: the error that is aimed at, and those that may be left where the sweeps have
# stalled or the cones are few, and elsewhere. The next solve starts from there.
EXACT, CLOSE, ROUGH = 1e-6, 1e-5, 5e-3
FEW = 12
RELUCTANCE = 10.0  # times that error, up to which Newton's method takes only its cheap steps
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


@inline
def _loaded(problem: Cones) -> int:
    count = 0
    for index in problem.chosen:
        count += problem.cones[index].impulse.x > 0.0
    return count


@kernel
def _press_on(problem: Cones, attempt: int, allowed: float) -> bool:
    """Gives whether another attempt may get further."""
    helped = False
    if _loaded(problem) > MOST_TRIALS:
        _sweep_on(problem, LONGEST - SWEEPS, 0.1 * ROUGH * problem.speed)
    else:
        if attempt > 0:
            _sweep(problem)
        helped = newton(problem, EXACT * problem.speed, allowed)
    problem.error = largest_misfit(problem)
    return helped and problem.error > allowed


@kernel
def solve_cones(problem: Cones) -> None:
    for mode in range(len(problem.modes)):
        problem.modes[mode] = ZERO
    for index in problem.chosen:
        cone = problem.cones[index]
        if largest(cone.impulse - cone.applied) > 0.0:
            add_to_modes(problem, cone, cone.impulse - cone.applied)
    stalled = _sweep_on(problem, SWEEPS, 0.1 * EXACT * problem.speed)
    problem.error = largest_misfit(problem)
    few = _loaded(problem) <= FEW
    enough = (CLOSE if few or stalled else ROUGH) * problem.speed
    allowed = RELUCTANCE * (CLOSE if few else ROUGH) * problem.speed
    for attempt in range(ROUNDS):
        if problem.error <= enough or not _press_on(problem, attempt, allowed):
            break
    problem.met = problem.error <= RELUCTANCE * enough
