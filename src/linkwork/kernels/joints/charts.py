"""The coordinates of a child's frame `b` in its parent's frame `a`, and their gradients."""

import math

from linkwork.kernels.algebra.rotations import (
    TINY,
    Frame,
    Quat,
    Track,
    axes_of,
    conjugate,
    logarithm,
    nearest_turn,
    rotate,
)
from linkwork.kernels.algebra.vectors import (
    IDENTITY,
    ZERO,
    Mat3,
    Vec3,
    X,
    Y,
    Z,
    cross,
    dot,
    norm,
    outer,
)
from linkwork.kernels.jit.declare import everywhere, inline, kernel, select
from linkwork.kernels.records.island import Chart

SMALL_SWING = 1e-5  # of tan(swing / 2)^2: below it two terms of a series are exact to rounding


@inline
def is_angular(chart: int) -> bool:
    return chart >= Chart.TWIST


@inline
def has_swing(chart: int) -> bool:
    return chart == Chart.TWIST or chart == Chart.EVEN


@inline
def relative(a: Frame, b: Frame) -> Quat:
    return conjugate(a.orientation) @ b.orientation


@inline
def _tilt(q: Quat) -> Vec3:
    """t = tan(swing / 2) * its axis, for q = swing @ twist."""
    along = Vec3(q.x, q.y, 0.0) * q.w + Vec3(-q.y, q.x, 0.0) * q.z
    square = q.w * q.w + q.z * q.z
    return select(square > TINY, along / max(square, TINY), Vec3(q.x, q.y, 0.0) * TINY**-0.5)


@inline
def _stretch(square: float) -> float:
    """f = 2 atan|t| / |t|, which turns t into the swing's rotation vector."""
    series = 2.0 - square * (2 / 3 - square * (2 / 5))
    if everywhere(square < SMALL_SWING):
        return series
    size = math.sqrt(square)
    return select(square < SMALL_SWING, series, 2.0 * math.atan(size) / size)


@inline
def swing(q: Quat) -> Vec3:
    """The rotation vector of the swing; its z is zero."""
    t = _tilt(q)
    return t * _stretch(dot(t, t))


@inline
def twist(q: Quat, near: float) -> float:
    return nearest_turn(2.0 * math.atan2(q.z, q.w), near)


@inline
def _swing_twist_rows(q: Quat) -> Mat3:
    # With t and w as complex numbers, t' = (w + t^2 conj(w)) / 2 + i wz t. The swing is f t, so
    # its rate is f t' + (df/d|t|) / |t| (t . t') t, where t . t' = (1 + |t|^2) (t . w) / 2.
    t = _tilt(q)
    square = dot(t, t)
    f = _stretch(square)
    bend = -4 / 3 + square * (8 / 5)
    if not everywhere(square < SMALL_SWING):
        bend = select(square < SMALL_SWING, bend, (2.0 / (1.0 + square) - f) / square)
    even, along = (1.0 - square) / 2, outer(t, t * (f + bend * (1.0 + square) / 2))
    return Mat3(
        Vec3(even, 0.0, -t.y) * f + along.x,
        Vec3(0.0, even, t.x) * f + along.y,
        Vec3(t.y, -t.x, 1.0),
    )


@kernel
def _cardan(q: Quat, near: Vec3) -> Vec3:
    # R = Rx(first) Rz(third) Ry(second)
    b = axes_of(q)
    first, second = math.atan2(b.y.z, b.y.y), math.atan2(b.z.x, b.x.x)
    third = math.atan2(-b.y.x, math.sqrt(b.y.y * b.y.y + b.y.z * b.y.z))
    return Vec3(nearest_turn(first, near.x), nearest_turn(second, near.y), third)


@kernel
def _cardan_rows(q: Quat) -> Mat3:
    # w = first' x + second' y + third' n, for the parent's x, the child's y and their normal n.
    y = axes_of(q).y
    inverse = 1.0 / max(1.0 - y.x * y.x, TINY)
    return Mat3((X - y * y.x) * inverse, (y - X * y.x) * inverse, cross(X, y) * math.sqrt(inverse))


@inline
def direction(v: Vec3, otherwise: Vec3) -> Vec3:
    size = norm(v)
    return select(size > 0.0, v / size, otherwise)


@inline
def faces(chart: int) -> bool:
    return chart == Chart.GLIDE or chart == Chart.ROLL


@inline
def is_rate_only(chart: int) -> bool:
    """Whether its rates are those of no coordinates."""
    return chart == Chart.SPIN or chart == Chart.THRUST or faces(chart)


@kernel
def facing(offset: Vec3) -> Mat3:
    """The axes, as rows, after the shortest swing that points z along `offset`."""
    n = direction(offset, Z)
    half = direction(n + Z, Y)  # a swing is a half turn about z and then one about this
    return Mat3(X - half * (2.0 * half.x), Y - half * (2.0 * half.y), n)


@kernel
def coordinates(chart: int, a: Frame, b: Frame, near: Vec3) -> Vec3:
    """Angles that count turns are taken closest to `near`."""
    offset = b.position - a.position
    if chart == Chart.POINT or chart == Chart.THRUST:
        return offset
    if chart == Chart.SLIDE or faces(chart):
        return rotate(conjugate(a.orientation), offset)
    if chart == Chart.LENGTH:
        return X * norm(offset)
    q = relative(a, b)
    if chart == Chart.TWIST:
        return swing(q) + Z * twist(q, near.z)
    if chart == Chart.EVEN:
        return swing(q) + Z * (2.0 * q.z)
    if chart == Chart.CARDAN:
        return _cardan(q, near)
    if chart == Chart.CONE:
        return X * norm(swing(q))
    return logarithm(q)


@inline
def hinge_gradient(a: Frame, b: Frame) -> Mat3:
    """`gradient` for the chart TWIST."""
    return _swing_twist_rows(relative(a, b)) @ axes_of(a.orientation)


@kernel
def gradient(chart: int, a: Frame, b: Frame) -> Mat3:
    """Rows that turn a relative velocity in world axes, or a relative spin, into rates."""
    if chart == Chart.POINT:
        return IDENTITY
    if chart == Chart.TWIST:
        return hinge_gradient(a, b)
    axes = axes_of(a.orientation)
    if chart == Chart.LENGTH:
        return Mat3(direction(b.position - a.position, axes.z), ZERO, ZERO)
    if faces(chart):
        return facing(axes @ (b.position - a.position)) @ axes
    if chart == Chart.EVEN:
        q = relative(a, b)
        rows = _swing_twist_rows(q)
        return Mat3(rows.x, rows.y, Vec3(q.y, -q.x, q.w)) @ axes
    if chart == Chart.CARDAN:
        return _cardan_rows(relative(a, b)) @ axes
    if chart == Chart.CONE:
        return Mat3(direction(_tilt(relative(a, b)), X) @ axes, ZERO, ZERO)
    return axes


@inline
def reach(chart: int, a: Frame, b: Frame) -> Vec3:
    """From the parent's frame to the point of the parent that a linear chart pushes on."""
    return b.position - a.position if chart == Chart.SLIDE or chart == Chart.GLIDE else ZERO


@kernel
def rates(chart: int, a: Track, b: Track) -> Vec3:
    """How fast the coordinates change. It is linear in the twists, so they may be accelerations."""
    motion = b.twist.angular - a.twist.angular
    if not is_angular(chart):
        swept = cross(a.twist.angular, reach(chart, a.frame, b.frame))
        motion = b.twist.linear - a.twist.linear - swept
    return gradient(chart, a.frame, b.frame) @ motion
