"""Vectors and 3x3 matrices.

`v @ m` costs three multiply-adds, and `m @ v` about twice that: hot code stores each matrix the
way round that lets it use the first.
"""

import math
from typing import NamedTuple

from linkwork.kernels.jit.declare import inline


class Vec3(NamedTuple):
    """`+ - * /` act part by part, with another vector or with a number."""

    x: float
    y: float
    z: float

    def __add__(self, b: "Vec3 | float") -> "Vec3":  # type: ignore[override]
        if isinstance(b, tuple):
            return Vec3(self.x + b.x, self.y + b.y, self.z + b.z)
        return Vec3(self.x + b, self.y + b, self.z + b)

    def __sub__(self, b: "Vec3 | float") -> "Vec3":
        if isinstance(b, tuple):
            return Vec3(self.x - b.x, self.y - b.y, self.z - b.z)
        return Vec3(self.x - b, self.y - b, self.z - b)

    def __neg__(self) -> "Vec3":
        return Vec3(-self.x, -self.y, -self.z)

    def __abs__(self) -> "Vec3":
        return Vec3(abs(self.x), abs(self.y), abs(self.z))

    def __mul__(self, b: "Vec3 | float") -> "Vec3":  # type: ignore[override]
        if isinstance(b, Vec3):
            return Vec3(self.x * b.x, self.y * b.y, self.z * b.z)
        return Vec3(self.x * b, self.y * b, self.z * b)

    def __truediv__(self, b: "Vec3 | float") -> "Vec3":
        if isinstance(b, Vec3):
            return Vec3(self.x / b.x, self.y / b.y, self.z / b.z)
        return Vec3(self.x / b, self.y / b, self.z / b)

    def __matmul__(self, m: "Mat3") -> "Vec3":
        return m.x * self.x + m.y * self.y + m.z * self.z

    def __rmatmul__(self, m: "Mat3") -> "Vec3":
        return row_sums(scale_columns(m, self))


class Mat3(NamedTuple):
    """Three rows."""

    x: Vec3
    y: Vec3
    z: Vec3

    def __add__(self, b: "Mat3") -> "Mat3":  # type: ignore[override]
        return Mat3(self.x + b.x, self.y + b.y, self.z + b.z)

    def __sub__(self, b: "Mat3") -> "Mat3":
        return Mat3(self.x - b.x, self.y - b.y, self.z - b.z)

    def __neg__(self) -> "Mat3":
        return Mat3(-self.x, -self.y, -self.z)

    def __mul__(self, b: float) -> "Mat3":  # type: ignore[override]
        return Mat3(self.x * b, self.y * b, self.z * b)

    def __matmul__(self, b: "Mat3") -> "Mat3":
        return Mat3(self.x @ b, self.y @ b, self.z @ b)


ZERO, ONES = Vec3(0.0, 0.0, 0.0), Vec3(1.0, 1.0, 1.0)
X, Y, Z = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0)
IDENTITY, NULL = Mat3(X, Y, Z), Mat3(ZERO, ZERO, ZERO)


@inline
def dot(a: Vec3, b: Vec3) -> float:
    p = a * b
    return p.x + p.y + p.z


@inline
def cross(a: Vec3, b: Vec3) -> Vec3:
    c = a * Vec3(b.y, b.z, b.x) - Vec3(a.y, a.z, a.x) * b
    return Vec3(c.y, c.z, c.x)


@inline
def norm(a: Vec3) -> float:
    return math.sqrt(dot(a, a))


@inline
def largest(a: Vec3) -> float:
    """The largest magnitude among the parts."""
    b = abs(a)
    return max(b.x, b.y, b.z)


@inline
def basis(index: int) -> Vec3:
    """The unit vector along axis 0, 1 or 2."""
    return X if index == 0 else Y if index == 1 else Z


@inline
def with_part(a: Vec3, index: int, value: float) -> Vec3:
    """`a` with one part replaced."""
    return Vec3(
        value if index == 0 else a.x, value if index == 1 else a.y, value if index == 2 else a.z
    )


@inline
def transpose(m: Mat3) -> Mat3:
    return Mat3(Vec3(m.x.x, m.y.x, m.z.x), Vec3(m.x.y, m.y.y, m.z.y), Vec3(m.x.z, m.y.z, m.z.z))


@inline
def outer(a: Vec3, b: Vec3) -> Mat3:
    return Mat3(b * a.x, b * a.y, b * a.z)


@inline
def diagonal(m: Mat3) -> Vec3:
    return Vec3(m.x.x, m.y.y, m.z.z)


@inline
def with_diagonal(m: Mat3, added: Vec3) -> Mat3:
    """m + diag(added)."""
    return m + scale_columns(IDENTITY, added)


@inline
def scale_rows(s: Vec3, m: Mat3) -> Mat3:
    """diag(s) @ m."""
    return Mat3(m.x * s.x, m.y * s.y, m.z * s.z)


@inline
def scale_columns(m: Mat3, s: Vec3) -> Mat3:
    """m @ diag(s)."""
    return Mat3(m.x * s, m.y * s, m.z * s)


@inline
def row_sums(m: Mat3) -> Vec3:
    t = transpose(m)
    return t.x + t.y + t.z


@inline
def cross_rows(a: Vec3, m: Mat3) -> Mat3:
    """The cross product of `a` with each row."""
    return Mat3(cross(a, m.x), cross(a, m.y), cross(a, m.z))
