"""A stride of the generalized-alpha method on a Lie group (Arnold and Bruls, 2007).

With the true accelerations f, and the method's own a:
    (1 - am) a1 + am a0 = (1 - af) f1 + af f0,
    q1 = q0 + h v0 + h^2 ((1/2 - beta) a0 + beta a1),   v1 = v0 + h ((1 - gamma) a0 + gamma a1).
Only the lag a - f is carried from one stride to the next, so an edit takes effect at once.
"""

import math

from linkwork.kernels.algebra.vectors import ZERO, largest
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.precise.dynamics import add_impulses, try_state
from linkwork.kernels.precise.project import go_to
from linkwork.kernels.precise.variables import of_bodies, of_laws
from linkwork.kernels.records.march import Stride

ITERATIONS = 25
SOLVED = 1e-10  # of the island's speed: the error that the iteration may leave in a velocity
ROUGH = 1e-3  # and on the way to an equilibrium, which does not depend on it
FINE = 1e-3  # of the island's tolerance: and so it may what travels this far in a stride
NOISE = 1e4  # times that, an iteration that gets no further has still done what rounding allows
STALLED = 0.7  # of the last correction
RINGING = 0.1  # of the island's size: an acceleration that carries further will not last
SNAPPING = 10.0  # times that size
WILD = 2.0  # rad in a stride


@inline
def _follow(stride: Stride, reach: float, span: float) -> bool:
    """Put the variables where their accelerations take them."""
    turn = 0.0
    for variable in stride.variables:
        variable.shift = variable.base_shift + variable.acceleration * reach
        variable.velocity = variable.base_velocity + variable.acceleration * span
        turn = max(turn, largest(variable.shift) if variable.turning else 0.0)
    return turn < WILD


@kernel
def _iterate(stride: Stride, reach: float, span: float) -> float:
    """Newton's method with the stiffness and damping of the laws. Gives by how much each round
    shrank the correction, or -1 if it did not converge."""
    island, last, contraction = stride.island, math.inf, 0.0
    for count in range(ITERATIONS):
        if not (_follow(stride, reach, span) and try_state(stride, reach, span)):
            return -1.0
        change, speed = 0.0, stride.speed
        for variable in of_bodies(stride):
            off = largest(variable.passing - variable.acceleration)
            change = max(change, off * span * variable.scale)
            speed = max(speed, largest(variable.velocity) * variable.scale)
        for variable in stride.variables:
            variable.acceleration = variable.passing
        allowed = (ROUGH if stride.resting else SOLVED) * speed + FINE * island.tolerance / stride.h
        ratio = change / last
        if ratio > STALLED and count > 1:
            return 1.0 if change <= NOISE * allowed and not stride.resting else -1.0
        contraction = ratio if change > allowed else contraction
        if change * (min(1.0, 2.0 * ratio) if count > 0 else 1.0) <= allowed:
            return contraction
        last = change
    return -1.0


@kernel
def alpha_stride(stride: Stride, memory: float) -> float:
    """From the accelerations at the start to the variables at the end, with this share of the
    lags. Gives what `_iterate` does."""
    island, h = stride.island, stride.h
    alpha_m, alpha_f = stride.method.alpha_m, stride.method.alpha_f
    gamma = 0.5 - alpha_m + alpha_f
    beta, share = (gamma + 0.5) ** 2 / 4, (1.0 - alpha_f) / (1.0 - alpha_m)
    reach, span, ringing = h * h * beta * share, h * gamma * share, False
    for variable in stride.variables:
        # a1 = known + share * f1
        first, velocity = variable.acceleration, variable.start_velocity
        own = first + variable.lag * memory
        known = variable.lag = (first * alpha_f - own * alpha_m) / (1.0 - alpha_m)
        variable.base_shift = (velocity + (own * (0.5 - beta) + known * beta) * h) * h
        variable.base_velocity = velocity + (own * (1.0 - gamma) + known * gamma) * h
        ringing |= largest(first) * h * h * variable.scale > RINGING * island.size
    if ringing:
        for variable in stride.variables:
            variable.acceleration = -variable.base_shift / reach
    add_impulses(island, h / 2)
    go_to(stride, 1.0)
    contraction = _iterate(stride, reach, span)
    add_impulses(island, h / 2)
    _follow(stride, reach, span)
    for variable in stride.variables:
        variable.lag += variable.acceleration * (share - 1.0)
    return contraction


@kernel
def is_snapping(stride: Stride) -> bool:
    """Whether a damped spring starts so far from rest, and is back so soon, that generalized-alpha
    would overshoot it by far."""
    island, variables, h = stride.island, of_laws(stride), stride.h
    for index in range(len(variables)):
        law, pull = island.laws[index], abs(variables[index].acceleration.x)
        if law.damping_rate * h > 1.0 and pull * h * h * law.scale > SNAPPING * island.size:
            return True
    return False


@kernel
def euler_stride(stride: Stride) -> float:
    """Backward Euler, which never overshoots, however long the stride."""
    h = stride.h
    for variable in stride.variables:
        variable.base_shift, variable.base_velocity = variable.velocity * h, variable.velocity
        variable.acceleration = variable.lag = ZERO
    go_to(stride, 1.0)
    contraction = _iterate(stride, h * h, h)
    add_impulses(stride.island, h)
    _follow(stride, h * h, h)
    return contraction
