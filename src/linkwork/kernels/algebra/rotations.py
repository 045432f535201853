"""Unit quaternions, scalar first, and frames."""

import math
from typing import NamedTuple

from linkwork.kernels.algebra.vectors import (
    ZERO,
    Mat3,
    Vec3,
    cross,
    dot,
    norm,
    scale_rows,
    transpose,
)
from linkwork.kernels.jit.declare import everywhere, inline, kernel, select

SERIES_REACH = 0.25  # of angle^2: below it the series of `exponential` are exact to rounding
TINY = 1e-30


class Quat(NamedTuple):
    """`a @ b` turns by `b` and then by `a`. `*` acts part by part, as on any vector."""

    w: float
    x: float
    y: float
    z: float

    def __add__(self, b: "Quat") -> "Quat":  # type: ignore[override]
        return Quat(self.w + b.w, self.x + b.x, self.y + b.y, self.z + b.z)

    def __mul__(self, b: "Quat | float") -> "Quat":  # type: ignore[override]
        if isinstance(b, Quat):
            return Quat(self.w * b.w, self.x * b.x, self.y * b.y, self.z * b.z)
        return Quat(self.w * b, self.x * b, self.y * b, self.z * b)

    def __matmul__(self, b: "Quat") -> "Quat":
        i = Quat(b.x, b.w, b.z, b.y) * Quat(-1.0, 1.0, -1.0, 1.0)
        j = Quat(b.y, b.z, b.w, b.x) * Quat(-1.0, 1.0, 1.0, -1.0)
        k = Quat(b.z, b.y, b.x, b.w) * Quat(-1.0, -1.0, 1.0, 1.0)
        return (b * self.w + i * self.x) + (j * self.y + k * self.z)


class Frame(NamedTuple):
    """A point and three axes, in some outer frame. `a @ b` takes `b` from frame `a` outward."""

    position: Vec3
    orientation: Quat

    def __matmul__(self, b: "Frame") -> "Frame":
        q = self.orientation
        return Frame(self.position + rotate(q, b.position), q @ b.orientation)


class Twist(NamedTuple):
    """The velocity of a frame's origin and its angular velocity, or a small move of a frame."""

    linear: Vec3
    angular: Vec3


class Track(NamedTuple):
    """A frame in motion."""

    frame: Frame
    twist: Twist


class Wrench(NamedTuple):
    """A force and a torque, or their impulses."""

    force: Vec3
    torque: Vec3


UNTURNED = Quat(1.0, 0.0, 0.0, 0.0)
ORIGIN = Frame(ZERO, UNTURNED)
STILL = Twist(ZERO, ZERO)


@inline
def vector_part(q: Quat) -> Vec3:
    return Vec3(q.x, q.y, q.z)


@inline
def conjugate(q: Quat) -> Quat:
    return q * Quat(1.0, -1.0, -1.0, -1.0)


@inline
def normalised(q: Quat) -> Quat:
    p = q * q
    return q * (1.0 / math.sqrt(p.w + p.x + p.y + p.z))


@inline
def renormalised(q: Quat) -> Quat:
    """`normalised`, for a quaternion that only rounding has moved off unit length."""
    p = q * q
    return q * (1.5 - 0.5 * (p.w + p.x + p.y + p.z))


@inline
def rotate(q: Quat, v: Vec3) -> Vec3:
    u = vector_part(q)
    t = cross(u, v + v)
    return v + t * q.w + cross(u, t)


@inline
def inverse(frame: Frame) -> Frame:
    q = conjugate(frame.orientation)
    return Frame(-rotate(q, frame.position), q)


@inline
def axes_of(q: Quat) -> Mat3:
    """The turned x, y and z axes as rows, so that `v @ axes_of(q)` is `rotate(q, v)`."""
    # R' = (2 w^2 - 1) I + 2 u u' - 2 w [u]x, written with s = 2 u.
    u = vector_part(q)
    s = u + u
    c, t = 2.0 * q.w * q.w - 1.0, s * q.w
    return Mat3(
        s * u.x + Vec3(c, t.z, t.y) * Vec3(1.0, 1.0, -1.0),
        s * u.y + Vec3(t.z, c, t.x) * Vec3(-1.0, 1.0, 1.0),
        s * u.z + Vec3(t.y, t.x, c) * Vec3(1.0, -1.0, 1.0),
    )


@inline
def tensor(axes: Mat3, principal: Vec3) -> Mat3:
    """The symmetric matrix that has these principal values along the rows of `axes`."""
    return transpose(axes) @ scale_rows(principal, axes)


@inline
def exponential(turn: Vec3) -> Quat:
    """The rotation by the length of `turn` about its direction."""
    square = dot(turn, turn)
    # Taylor series of cos(a / 2) in w and of sin(a / 2) / a in x, y and z, side by side.
    s, s2 = square, square * square
    low = _term(1.0, 1 / 2) + _term(-1 / 8, -1 / 48) * s
    middle = _term(1 / 384, 1 / 3840) + _term(-1 / 46080, -1 / 645120) * s
    high = _term(1 / 10321920, 1 / 185794560) + _term(-1 / 3715891200, -1 / 81749606400) * s
    factors = low + (middle + (high + _term(1 / 1961990553600, 0.0) * s2) * s2) * s2
    if not everywhere(square < SERIES_REACH):
        angle = math.sqrt(square)
        exact = _term(math.cos(angle / 2), math.sin(angle / 2) / angle)
        factors = select(square < SERIES_REACH, factors, exact)
    return factors * Quat(1.0, turn.x, turn.y, turn.z)


@inline
def _term(scalar: float, vector: float) -> Quat:
    return Quat(scalar, vector, vector, vector)


@kernel
def logarithm(q: Quat) -> Vec3:
    """The shortest rotation vector of `q`."""
    u = vector_part(q) * math.copysign(1.0, q.w)
    size = max(norm(u), TINY)
    return u * (2.0 * math.atan2(size, abs(q.w)) / size)


@kernel
def displaced(frame: Frame, twist: Twist, time: float) -> Frame:
    """Where a frame gets to at a constant velocity and spin, both in its outer axes."""
    turn = exponential(twist.angular * time)
    return Frame(frame.position + twist.linear * time, turn @ frame.orientation)


@kernel
def carried(outer: Track, inner: Track) -> Track:
    """The motion of a frame that moves as `inner` within one that moves as `outer`."""
    q, (velocity, spin) = outer.frame.orientation, outer.twist
    swept = cross(spin, rotate(q, inner.frame.position))
    linear = velocity + swept + rotate(q, inner.twist.linear)
    return Track(outer.frame @ inner.frame, Twist(linear, spin + rotate(q, inner.twist.angular)))


@kernel
def orientation_of(axes: Mat3) -> Quat:
    """The quaternion that turns x, y and z into the rows of `axes`."""
    x, y, z = axes.x, axes.y, axes.z
    if x.x + y.y + z.z > 0.0:
        q = Quat(1.0 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x)
    elif x.x >= y.y and x.x >= z.z:
        q = Quat(y.z - z.y, 1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z)
    elif y.y >= z.z:
        q = Quat(z.x - x.z, x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y)
    else:
        q = Quat(x.y - y.x, z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z)
    return normalised(q)


@inline
def nearest_turn(angle: float, near: float) -> float:
    """`angle` plus the whole turns that bring it closest to `near`."""
    return angle + math.tau * math.floor((near - angle) / math.tau + 0.5)
