"""Between a joint's angles and the turn of its child frame in its parent frame."""

import math

from linkwork.kernels.algebra.rotations import (
    Quat,
    conjugate,
    exponential,
    nearest_turn,
    rotate,
    vector_part,
)
from linkwork.kernels.algebra.vectors import ZERO, Vec3, Z, basis, cross, dot
from linkwork.kernels.jit.declare import inline, kernel, rounded_down
from linkwork.kernels.joints.charts import swing, twist
from linkwork.kernels.records.tree import Turning


def _terms(power: int) -> Quat:
    cosine, sine, next_cosine, next_sine = (1 / math.factorial(power + i) for i in range(4))
    return Quat(cosine, sine, -next_cosine, -next_sine)


# The Taylor series of cos x and of sin x / x, four terms at a time: exact for |x| <= pi / 2.
_T0, _T4, _T8, _T12, _T16, _T20 = (_terms(power) for power in range(0, 24, 4))


@inline
def half_angle(angle: float) -> tuple[float, float]:
    """The cosine and sine of half the angle, without a branch or a call."""
    turns = rounded_down(angle * (1.0 / math.tau) + 0.5)
    x = 0.5 * angle - math.pi * turns
    x2 = x * x
    x4 = x2 * x2
    x8 = x4 * x4
    sums = (_T0 + _T4 * x4) + ((_T8 + _T12 * x4) + (_T16 + _T20 * x4) * x8) * x8
    sign = 1.0 - 2.0 * turns + 4.0 * rounded_down(0.5 * turns)
    return (sums.w + sums.y * x2) * sign, (sums.x + sums.z * x2) * (x * sign)


@kernel
def hinged(axis: Vec3, angle: float) -> Quat:
    cosine, sine = half_angle(angle)
    u = axis * sine
    return Quat(cosine, u.x, u.y, u.z)


@kernel
def _angle_about(turn: Quat, axis: Vec3, near: float) -> float:
    return nearest_turn(2.0 * math.atan2(dot(vector_part(turn), axis), turn.w), near)


@inline
def ball_angles(turn: Quat, near: Vec3) -> Vec3:
    return swing(turn) + Z * twist(turn, near.z)


@kernel
def angles_of(turn: Quat, turning: int, first: int, second: int, near: Vec3) -> Vec3:
    """A joint's `angles`, with the fixed ones at zero and whole turns as in `near`."""
    a, b = basis(first), basis(second)
    if turning == Turning.NONE:
        return ZERO
    if turning == Turning.BALL:
        return ball_angles(turn, near)
    if turning == Turning.HINGE:
        return Z * _angle_about(turn, cross(a, b), near.z)
    turned = rotate(turn, b)
    outer = nearest_turn(math.atan2(dot(turned, cross(a, b)), dot(turned, b)), near.x)
    return Vec3(outer, _angle_about(conjugate(hinged(a, outer)) @ turn, b, near.y), 0.0)


@kernel
def turn_of(angles: Vec3, turning: int, first: int, second: int) -> Quat:
    """The inverse of `angles_of`."""
    a, b = basis(first), basis(second)
    if turning == Turning.CARDAN:
        return hinged(a, angles.x) @ hinged(b, angles.y)
    return exponential(a * angles.x + b * angles.y) @ hinged(cross(a, b), angles.z)
