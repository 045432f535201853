"""The xy plane, in which a world of two dimensions lies.

Mirroring in it maps such a world onto itself, in floating point too: every part of a force or a
motion that would lead out of it is a sum of exact zeros.
"""

import math

from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import inline

XY = Vec3(1.0, 1.0, 0.0)  # a product with it drops z
Z_TO_Y = Quat(0.5, -0.5, -0.5, -0.5)  # and x to z, without rounding


@inline
def angle_of(q: Quat) -> float:
    """Of a turn about z, from -pi to pi."""
    sign = -1.0 if q.w < 0.0 else 1.0
    return 2.0 * math.atan2(sign * q.z, sign * q.w) + 0.0


def turn_by(angle: float) -> Quat:
    """About z."""
    return Quat(math.cos(angle / 2), 0.0, 0.0, math.sin(angle / 2))
