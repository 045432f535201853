"""Products with W, through the modes."""

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.contacts.cones import cone_mobility, misfit
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.cones import Cone, Cones, Strand


@inline
def strands_of(problem: Cones, cone: Cone) -> Table[Strand]:
    return part(problem.strands, cone.first, cone.last)


@inline
def rate_of(problem: Cones, cone: Cone) -> Vec3:
    """With the impulses that the cones have now."""
    change = (cone.impulse - cone.applied) * problem.give
    for strand in strands_of(problem, cone):
        change += problem.modes[strand.mode] @ strand.rows
    return cone.rate + change


@inline
def add_to_modes(problem: Cones, cone: Cone, impulse: Vec3) -> None:
    for strand in strands_of(problem, cone):
        problem.modes[strand.mode] += impulse @ strand.push


@inline
def set_impulse(problem: Cones, cone: Cone, impulse: Vec3) -> None:
    add_to_modes(problem, cone, impulse - cone.impulse)
    cone.impulse = impulse


@kernel
def largest_misfit(problem: Cones) -> float:
    worst = 0.0
    for index in problem.chosen:
        cone = problem.cones[index]
        error = misfit(cone.impulse, rate_of(problem, cone), cone.friction, cone_mobility(cone))
        worst = max(worst, error)
    return worst
