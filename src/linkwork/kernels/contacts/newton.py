"""Newton's method on the loaded cones, which mass ratios and redundant points do not slow down.

First it trusts the sweeps as to which points stick, slide or part. If that fails, it takes the
method of multipliers: each point is a stiff damper about an anchor impulse a,
    g(u) = (max(0, a.x - k u.x),  a - k u along the surface, shortened to mu a.x),
and p = g(u0 + W p) is the least of a convex function, which a line search always gets nearer to.
Then p becomes the anchor, until the rates vanish.
"""

import math

from linkwork.kernels.algebra.vectors import IDENTITY, ONES, Mat3, Vec3, X, dot, largest
from linkwork.kernels.contacts.cones import (
    SURFACE,
    cone_mobility,
    misfit,
    onto_cone,
    sideways,
    within,
)
from linkwork.kernels.contacts.dense import find_step_rates, form, solve_steps
from linkwork.kernels.contacts.strands import rate_of, set_impulse
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.cones import Cones, Trial
from linkwork.kernels.records.island import OPEN

MOST_TRIALS = 64
SOFTEST, STIFFEST, STIFFENING = 1e3, 1e9, 30.0  # of the dampers, times a point's own mass
BOLD_STEPS, ANCHORINGS, STEPS, PROBES = 6, 12, 12, 30
BUDGET = 40_000  # products of blocks, in which at least FEWEST_STEPS are taken
FEWEST_STEPS = 12
PROGRESS = 0.5  # of the error: what a step has to leave at most to count as one


@inline
def _axes_along(grip: Vec3, size: float) -> Mat3:
    along = grip * SURFACE / size
    return Mat3(X, along, Vec3(0.0, -along.z, along.y))


@kernel
def _error(problem: Cones) -> float:
    worst = 0.0
    for trial in problem.trials:
        cone = problem.cones[trial.cone]
        worst = max(worst, misfit(trial.impulse, trial.rate, cone.friction, cone_mobility(cone)))
        if not math.isfinite(dot(trial.impulse, trial.rate)):
            return math.inf
    return worst


@inline
def _move(problem: Cones, share: float) -> None:
    for trial in problem.trials:
        trial.impulse += trial.step * share
        trial.rate += trial.step_rate * share


@kernel
def _pose_boldly(problem: Cones, trial: Trial) -> None:
    """A step of Newton's method on `misfit`, but for the change of the friction's cap."""
    cone = problem.cones[trial.cone]
    mobility = cone_mobility(cone)
    aim, give = trial.impulse - trial.rate / mobility, mobility / STIFFEST
    cap, size = cone.friction * max(0.0, aim.x), sideways(aim)
    trial.axes, trial.compliance, trial.step = IDENTITY, ONES * give, -trial.rate
    if aim.x <= 0.0:
        trial.compliance, trial.step = ONES * OPEN, trial.impulse * -OPEN
    elif size > cap:
        axes = trial.axes = _axes_along(aim, size)
        impulse, rate = axes @ trial.impulse, axes @ trial.rate
        across = min(OPEN, mobility * (size - cap) / cap)
        trial.compliance = Vec3(give, OPEN, across + give)
        trial.step = Vec3(-rate.x, OPEN * (cap - impulse.y), -rate.z - across * impulse.z)


@inline
def _pull(trial: Trial, rate: Vec3) -> Vec3:
    return trial.anchor - rate * trial.stiffness


@inline
def _damper(pull: Vec3, cap: float) -> Vec3:
    return X * max(0.0, pull.x) + within(pull, cap)


@inline
def _cap(problem: Cones, trial: Trial) -> float:
    return problem.cones[trial.cone].friction * trial.anchor.x


@kernel
def _pose_damper(problem: Cones, trial: Trial) -> float:
    """Gives how far the impulse is from the damper's, as a speed of the damper."""
    pull, cap, give = _pull(trial, trial.rate), _cap(problem, trial), 1.0 / trial.stiffness
    size, pressing = sideways(pull), give if pull.x > 0.0 else OPEN
    trial.axes, trial.compliance = IDENTITY, Vec3(pressing, give, give)
    if cap == 0.0:
        trial.compliance = Vec3(pressing, OPEN, OPEN)
    elif size > cap:
        trial.axes = _axes_along(pull, size)
        trial.compliance = Vec3(pressing, OPEN, min(OPEN, give * size / cap))
    lack = _damper(pull, cap) - trial.impulse
    trial.step = (trial.axes @ lack) * trial.compliance
    return largest(lack) / (largest(trial.impulse) + largest(trial.anchor) + give * problem.speed)


@kernel
def _slopes(problem: Cones, share: float) -> tuple[float, float]:
    """The first two derivatives of the convex function along the step."""
    first = second = 0.0
    for trial in problem.trials:
        change, cap = trial.step_rate, _cap(problem, trial)
        pull = _pull(trial, trial.rate + change * share)
        first += dot(change, trial.impulse + trial.step * share - _damper(pull, cap))
        size, bend = sideways(pull), change.y**2 + change.z**2
        if size >= cap:
            bend = cap * (change.y * pull.z - change.z * pull.y) ** 2 / size**3 if cap > 0 else 0.0
        bend += change.x**2 if pull.x > 0.0 else 0.0
        second += dot(change, trial.step) + trial.stiffness * bend
    return first, second


@kernel
def _search(problem: Cones) -> float:
    """The share of the step at which the function is least."""
    start, _ = _slopes(problem, 0.0)
    low, high, share = 0.0, 1.0, 1.0
    for _ in range(PROBES):
        first, second = _slopes(problem, share)
        if abs(first) <= 1e-3 * abs(start) or (first < 0.0 and share == 1.0):
            break
        low, high = (share, high) if first < 0.0 else (low, share)
        share -= first / second
        if not (low < share and share < high):
            share = (low + high) / 2
    return share


@kernel
def _relax(problem: Cones, most: int) -> int:
    """Find p = g(u) for the present anchors. Gives the number of steps taken."""
    for taken in range(most):
        lack = 0.0
        for trial in problem.trials:
            lack = max(lack, _pose_damper(problem, trial))
        if lack <= 1e-4 and taken > 0:
            return taken
        solve_steps(problem)
        _move(problem, _search(problem))
    return most


@kernel
def _keep_if_better(problem: Cones, least: float) -> float:
    """Gives the present error."""
    error = _error(problem)
    if error < least:
        for trial in problem.trials:
            trial.best = trial.impulse
    return error


@kernel
def _go_boldly(problem: Cones, least: float, enough: float) -> float:
    """Gives the least error so far."""
    misses = 0
    for _ in range(BOLD_STEPS):
        for trial in problem.trials:
            _pose_boldly(problem, trial)
        solve_steps(problem)
        _move(problem, 1.0)
        error = _keep_if_better(problem, least)
        misses += not error < PROGRESS * least
        least = min(least, error)
        if least <= enough or misses == 2:
            break
    return least


@kernel
def _go_safely(problem: Cones, least: float, enough: float) -> float:
    """From the best impulses so far. Gives the least error."""
    for trial in problem.trials:
        trial.step = trial.best - trial.impulse
    find_step_rates(problem)
    _move(problem, 1.0)
    steps = max(FEWEST_STEPS, 6 * BUDGET // len(problem.trials) ** 3)
    stiffness, before = SOFTEST, math.inf
    for _ in range(ANCHORINGS):
        for trial in problem.trials:
            cone = problem.cones[trial.cone]
            trial.anchor = onto_cone(trial.impulse, cone.friction)
            trial.stiffness = stiffness / cone_mobility(cone)
        steps -= _relax(problem, min(STEPS, steps))
        error = _keep_if_better(problem, least)
        least, speeding = min(least, error), 0.0
        for trial in problem.trials:
            speeding = max(speeding, -trial.rate.x)
        if least <= enough or steps == 0:
            break
        if speeding > max(enough, 0.1 * before):
            if stiffness >= STIFFEST and speeding > PROGRESS * before:
                break  # no impulses can meet these rates
            stiffness = min(STIFFEST, stiffness * STIFFENING)
        before = speeding
    return least


@kernel
def newton(problem: Cones, aim: float, allowed: float) -> bool:
    """Improve the loaded cones' impulses if it can, and say whether it did. Bold steps `aim` at
    an error, and safe ones are taken only if more than what is `allowed` is left."""
    room, count = problem.trials, 0
    for index in problem.chosen:
        cone = problem.cones[index]
        rate = rate_of(problem, cone)
        if (cone.impulse.x > 0.0 or rate.x < 0.0) and count < len(room):
            trial = room[count]
            trial.cone, trial.impulse, trial.best, trial.rate = (
                index,
                cone.impulse,
                cone.impulse,
                rate,
            )
            count += 1
    if count == 0:
        return False
    problem.trials = part(room, 0, count)
    form(problem)
    first = _error(problem)
    least = _go_boldly(problem, first, aim)
    if least > allowed:
        least = _go_safely(problem, least, PROGRESS * allowed)
    if least < PROGRESS * first:
        for trial in problem.trials:
            cone = problem.cones[trial.cone]
            set_impulse(problem, cone, onto_cone(trial.best, cone.friction))
    problem.trials = room
    return least < PROGRESS * first
