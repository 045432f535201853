"""Twists, wrenches and inertias in world axes, taken from one point to another."""

from linkwork.kernels.algebra.rotations import Twist, Wrench
from linkwork.kernels.algebra.vectors import (
    IDENTITY,
    ZERO,
    Mat3,
    Vec3,
    cross,
    cross_rows,
    dot,
    outer,
    transpose,
)
from linkwork.kernels.jit.declare import inline
from linkwork.kernels.records.tree import Dof, Inertia

NO_WRENCH = Wrench(ZERO, ZERO)


@inline
def twist_at(twist: Twist, r: Vec3) -> Twist:
    """The same motion, at a point `r` further on."""
    return Twist(twist.linear + cross(twist.angular, r), twist.angular)


@inline
def acceleration_at(acceleration: Twist, spin: Vec3, r: Vec3) -> Twist:
    """The acceleration of the same rigid body, at a point `r` further on."""
    a, alpha = acceleration
    return Twist(a + cross(alpha, r) + cross(spin, cross(spin, r)), alpha)


@inline
def plus_wrench(total: Wrench, wrench: Wrench, r: Vec3) -> Wrench:
    """`total` and a wrench that acts `r` from its point."""
    return Wrench(total.force + wrench.force, total.torque + wrench.torque + cross(r, wrench.force))


@inline
def plus_motion(twist: Twist, dof: Dof, rate: float) -> Twist:
    """`twist` and a motion along a dof."""
    if dof.slides:
        return Twist(twist.linear + dof.axis * rate, twist.angular)
    return Twist(twist.linear, twist.angular + dof.axis * rate)


@inline
def along(dof: Dof, wrench: Wrench) -> float:
    """The part of a wrench, about the dof's point, that acts on the dof."""
    return dot(dof.axis, wrench.force if dof.slides else wrench.torque)


@inline
def momentum(inertia: Inertia, dof: Dof) -> Wrench:
    """The momentum of a unit motion along a dof."""
    if dof.slides:
        return Wrench(dof.axis @ inertia.linear, inertia.coupling @ dof.axis)
    return Wrench(dof.axis @ inertia.coupling, dof.axis @ inertia.angular)


@inline
def cross_columns(r: Vec3, m: Mat3) -> Mat3:
    """[r]x @ m."""
    return Mat3(m.z * r.y - m.y * r.z, m.x * r.z - m.z * r.x, m.y * r.x - m.x * r.y)


@inline
def point_inertia(mass: float, r: Vec3) -> Mat3:
    """m (r.r 1 - r r'), the inertia of a point mass at `r`."""
    h = r * mass
    return IDENTITY * dot(h, r) - outer(h, r)


@inline
def rigid_inertia(mass: float, center: Vec3, inertia: Mat3) -> Inertia:
    """Of a rigid body whose mass centre is `center` from the point."""
    h = center * mass
    coupling = Mat3(Vec3(0.0, -h.z, h.y), Vec3(h.z, 0.0, -h.x), Vec3(-h.y, h.x, 0.0))
    return Inertia(inertia - cross_columns(center, coupling), coupling, IDENTITY * mass)


@inline
def plus_inertia(total: Inertia, inertia: Inertia, r: Vec3) -> Inertia:
    """`total` and an inertia that is taken `r` from its point."""
    # With R = [r]x:  M' = M,  B' = B + R M,  A' = A + R B^T - B' R.
    a, b, m = inertia
    coupling = b + cross_columns(r, m)
    angular = a + cross_columns(r, transpose(b)) + cross_rows(r, coupling)
    return Inertia(total.angular + angular, total.coupling + coupling, total.linear + m)
