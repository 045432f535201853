"""Where a law changes its kind: it comes to a stop, or to a speed at which it may stick.

Within a stride each law stays of the kind that it began as, so that the motion is smooth. A stride
that went past such a switch is cut there.
"""

import math

from linkwork.kernels.algebra.vectors import X
from linkwork.kernels.islands.motions import is_relentless
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.gaps import beyond_limits
from linkwork.kernels.joints.terms import is_at_pole, reach, stillness
from linkwork.kernels.precise.crossing import Cubic, crossing, tamed
from linkwork.kernels.precise.dynamics import is_stiff
from linkwork.kernels.precise.variables import of_laws, position_of, rate_of
from linkwork.kernels.records.island import Failure, Island, Law
from linkwork.kernels.records.march import Stride, Variable
from linkwork.kernels.records.world import Axis, DriveKind

# Of what counts as at a switch: how far past it a cut aims. Two stops that throw each other off
# would go on for ever on the energy of a deeper fall.
SUNK = 1e-4


@inline
def _is_cushioned(law: Law) -> bool:
    return law.stop.stiffness + law.stop.damping > 0.0


@inline
def _lower(law: Law, axis: Axis) -> float:
    return axis.lower if axis.lower > law.lowest else -math.inf


@kernel
def _blocked(island: Island, law: Law, velocity: float) -> float:
    """The nearest to this velocity that the law's rigid stops and its speed limit allow."""
    axis, position = island.world.axes[law.axis], position_of(law)
    velocity = min(max(velocity, -axis.max_velocity), axis.max_velocity)
    if not _is_cushioned(law):
        if position - _lower(law, axis) < reach(island, law):
            velocity = max(velocity, 0.0)
        if axis.upper - position < reach(island, law):
            velocity = min(velocity, 0.0)
    return velocity


@kernel
def is_struck(island: Island) -> bool:
    """Whether a law asks for an impact: a velocity that no finite force would give."""
    for law in island.laws:
        axis, rate = island.world.axes[law.axis], rate_of(law)
        wanted = _blocked(island, law, axis.target_velocity if is_relentless(axis) else rate)
        if axis.drive != DriveKind.MOTION and abs(wanted - rate) > stillness(island, law, wanted):
            return True
    return False


@kernel
def follow_motions(stride: Stride) -> float:
    """End each prescribed direction exactly on its formula. Gives by how far, as a length, the
    integration of its acceleration had missed that."""
    island, variables, missed = stride.island, of_laws(stride), 0.0
    for index in range(len(variables)):
        law, variable = island.laws[index], variables[index]
        axis, formula = island.world.axes[law.axis], island.stages.evaluation
        if axis.drive == DriveKind.MOTION:
            formula.program, formula.time = axis.program, island.world.time + island.elapsed
            run(island.stages.evaluate, formula)
            if not math.isfinite(formula.value + formula.rate):
                island.failure, island.culprit = Failure.FORMULA, axis.joint
            elif beyond_limits(axis, formula.value) > reach(island, law) and not _is_cushioned(law):
                island.failure, island.culprit = Failure.MOTION_PAST_LIMIT, axis.joint
            shift = formula.value - variable.start.position.x
            missed = max(missed, abs(shift - variable.shift.x) * law.scale)
            variable.shift, variable.velocity = X * shift, X * formula.rate
    return missed


@inline
def _shaped(cubic: Cubic, law: Law, h: float) -> Cubic:
    return tamed(cubic) if is_stiff(law, h) else cubic


@kernel
def _stop_cut(stride: Stride, law: Law, variable: Variable, limit: float, side: float) -> float:
    """For a stop that pushes towards `side`."""
    island, h = stride.island, stride.h
    room, leaving = (variable.start.position.x - limit) * side, variable.start_velocity.x * side
    held = room < reach(island, law) and leaving <= stillness(island, law, 0.0)
    if math.isinf(limit) or (room < 0.0 if _is_cushioned(law) else held):
        return 1.0
    sunk = min(room, 0.0)
    last = (position_of(law) - limit) * side - sunk
    cubic = Cubic(room - sunk, leaving * h, last, rate_of(law) * side * h)
    return crossing(_shaped(cubic, law, h), reach(island, law), SUNK * reach(island, law))


@kernel
def _speed_cut(stride: Stride, law: Law, variable: Variable, speed: float) -> float:
    excess, still = variable.start_velocity.x - speed, stillness(stride.island, law, speed)
    if math.isinf(speed) or abs(excess) <= still:
        return 1.0
    side = math.copysign(1.0, excess)
    first, last = variable.start_acceleration.x * stride.h, variable.acceleration.x * stride.h
    cubic = Cubic(excess * side, first * side, (rate_of(law) - speed) * side, last * side)
    return crossing(_shaped(cubic, law, stride.h), still / 2, SUNK * still)


@kernel
def first_switch(stride: Stride) -> float:
    """The share of a finished stride after which a law should have switched, or 1."""
    island, variables, cut = stride.island, of_laws(stride), 1.0
    for index in range(len(variables)):
        law, variable = island.laws[index], variables[index]
        axis = island.world.axes[law.axis]
        if is_at_pole(island, law):
            continue
        if axis.drive != DriveKind.MOTION or _is_cushioned(law):
            cut = min(cut, _stop_cut(stride, law, variable, _lower(law, axis), 1.0))
            cut = min(cut, _stop_cut(stride, law, variable, axis.upper, -1.0))
        if axis.drive != DriveKind.MOTION:
            cut = min(cut, _speed_cut(stride, law, variable, axis.max_velocity))
            cut = min(cut, _speed_cut(stride, law, variable, -axis.max_velocity))
        if axis.friction > 0.0:
            cut = min(cut, _speed_cut(stride, law, variable, 0.0))
        if axis.drive == DriveKind.MOTOR:
            cut = min(cut, _speed_cut(stride, law, variable, axis.target_velocity))
    return cut


@kernel
def note_stops(island: Island) -> None:
    for law in island.laws:
        axis, position = island.world.axes[law.axis], position_of(law)
        at_limit = min(position - axis.lower, axis.upper - position) < reach(island, law)
        law.arrived, law.at_limit = at_limit and not axis.at_limit, at_limit
