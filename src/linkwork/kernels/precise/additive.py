"""A stride of the additive Runge-Kutta method, with an estimate of its error.

The laws' variables follow the L-stable tableau and the bodies the explicit one, so a stage takes
one linear solve. Orientations are rotation vectors from the start (Munthe-Kaas).
"""

from linkwork.kernels.algebra.vectors import ZERO, Vec3, cross, dot, largest
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.precise.dynamics import add_impulses, quickness, try_state
from linkwork.kernels.precise.project import go_to, keep_allowed
from linkwork.kernels.precise.variables import of_bodies, of_laws
from linkwork.kernels.records.march import STAGES, History, Stride, Tracking, Variable, Weights

WILD = 2.5  # rad in a stride, beyond which turns could not be counted
FAINT = 1e-3  # of the island's size: a velocity counts by at least this much travel in a stride


@inline
def _sum(weights: Table[float], values: Table[Vec3], count: int) -> Vec3:
    total = ZERO
    for stage in range(count):
        total += values[stage] * weights[stage]
    return total


@inline
def _shift_rate(variable: Variable) -> Vec3:
    """The rate of a rotation vector t under the spin w is w + t x w / 2 + c(t) t x (t x w)."""
    if not variable.turning:
        return variable.velocity
    square, twisted = dot(variable.shift, variable.shift), cross(variable.shift, variable.velocity)
    bend = 1 / 12 + square * (1 / 720 + square * (1 / 30240))
    return variable.velocity + twisted * 0.5 + cross(variable.shift, twisted) * bend


@kernel
def _propose(stride: Stride, stage: int) -> bool:
    """With the accelerations of the stage before in the variables' `passing`."""
    tableau, h, turn = stride.method.tableau, stride.h, 0.0
    explicit, implicit = tableau.explicit[stage].rates, tableau.implicit[stage]
    for index in range(len(stride.variables)):
        variable, history = stride.variables[index], stride.histories[index]
        history.accelerations[stage - 1] = variable.passing
        variable.shift, variable.nudge = _sum(explicit, history.rates, stage) * h, ZERO
        gain = _sum(explicit, history.accelerations, stage)
        variable.velocity = variable.start_velocity + gain * h
        history.rates[stage] = _shift_rate(variable)
        turn = max(turn, largest(variable.shift) if variable.turning else 0.0)
    for index in range(len(of_bodies(stride)), len(stride.variables)):
        variable, earlier = stride.variables[index], stride.histories[index].accelerations
        start = variable.start_velocity
        variable.base_velocity = start + _sum(implicit.rates, earlier, stage) * h
        fall = _sum(implicit.accelerations, earlier, stage)
        variable.base_shift = (start * tableau.times[stage] + fall * h) * h
    return turn < WILD


@inline
def _shift(history: History, weights: Weights, h: float) -> Vec3:
    """The second term is of the order of the error. With it, a body on a stiff spring ends where
    the implicit tableau takes that spring."""
    correction = _sum(weights.accelerations, history.accelerations, STAGES)
    return (_sum(weights.rates, history.rates, STAGES) + correction * h) * h


@inline
def _gain(history: History, weights: Weights, h: float) -> Vec3:
    return _sum(weights.rates, history.accelerations, STAGES) * h


@kernel
def _largest_error(stride: Stride, of_velocities: bool) -> float:
    """As a length or a speed. What the joints do not allow is projected away in the end."""
    weights, h, worst = stride.method.tableau.error, stride.h, 0.0
    for index in range(len(of_bodies(stride))):
        history = stride.histories[index]
        error = _gain(history, weights, h) if of_velocities else _shift(history, weights, h)
        stride.variables[index].passing = error
    keep_allowed(stride)
    for variable in of_bodies(stride):
        worst = max(worst, largest(variable.passing) * variable.scale)
    return worst


@kernel
def _ringing_error(stride: Stride) -> float:
    """A length. To `_largest_error` a stiff law is a joint, so it would not see one vibrate."""
    weights, h, variables, worst = stride.method.tableau.error, stride.h, of_laws(stride), 0.0
    for index in range(len(variables)):
        law, variable = stride.island.laws[index], variables[index]
        rate, history = quickness(law), stride.histories[len(of_bodies(stride)) + index]
        if variable.tracking != Tracking.MEASURED and (rate * h > 1.0 or law.curve.piece.wall):
            swing = _gain(history, weights, h).x / max(rate, 1.0 / h)
            worst = max(worst, max(abs(_shift(history, weights, h).x), abs(swing)) * law.scale)
    return worst


@kernel
def _conclude(stride: Stride) -> float:
    tableau, h, size, speed = stride.method.tableau, stride.h, stride.island.size, stride.speed
    shift_error = max(_largest_error(stride, False), _ringing_error(stride))
    velocity_error = _largest_error(stride, True)
    for index in range(len(stride.variables)):
        variable, history = stride.variables[index], stride.histories[index]
        variable.shift, variable.nudge = _shift(history, tableau.result, h), ZERO
        variable.velocity = variable.start_velocity + _gain(history, tableau.result, h)
        variable.lag = ZERO
    for variable in of_bodies(stride):
        speed = max(speed, largest(variable.velocity) * variable.scale)
    travel = min(size, speed * h + FAINT * size)
    return max(shift_error / size, velocity_error * h / travel)


@kernel
def additive_stride(stride: Stride) -> float:
    """From the accelerations at the start to the variables at the end. Gives the relative error,
    or -1 if a stage could not be solved."""
    tableau, island = stride.method.tableau, stride.island
    span = tableau.diagonal * stride.h
    for index in range(len(stride.variables)):
        stride.histories[index].rates[0] = stride.variables[index].velocity
    for stage in range(1, STAGES):
        go_to(stride, tableau.times[stage])
        if not (_propose(stride, stage) and try_state(stride, span * span, span)):
            return -1.0
        add_impulses(island, tableau.result.rates[stage] * stride.h)
    for index in range(len(stride.variables)):
        variable = stride.variables[index]
        stride.histories[index].accelerations[STAGES - 1] = variable.acceleration = variable.passing
    return _conclude(stride)
