"""Signorini's and Coulomb's laws at one point. Vectors have the normal's part first.

The impulse p and the rate u obey 0 <= p.x, 0 <= u.x and p.x u.x = 0. Along the surface
|p| <= mu p.x, and a point that slides has p = -mu p.x u / |u|.
"""

import math

from linkwork.kernels.algebra.vectors import ONES, ZERO, Mat3, Vec3, X, dot, largest, with_diagonal
from linkwork.kernels.jit.declare import everywhere, inline, kernel, select
from linkwork.kernels.records.cones import Cone
from linkwork.kernels.sparse.factor import divide_vector, pivot_of

SURFACE = Vec3(0.0, 1.0, 1.0)


@inline
def sideways(v: Vec3) -> float:
    """The size of the part along the surface."""
    return math.sqrt(v.y * v.y + v.z * v.z)


@inline
def within(v: Vec3, cap: float) -> Vec3:
    """The part along the surface, shortened to `cap` if it is longer."""
    size = sideways(v)
    return v * SURFACE * select(size > cap, cap / size, 1.0)


@inline
def onto_cone(v: Vec3, friction: float) -> Vec3:
    """An impulse that the cone allows, with the normal's part kept if it can be."""
    load = max(v.x, 0.0)
    return X * load + within(v, friction * load)


@inline
def misfit(impulse: Vec3, rate: Vec3, friction: float, mobility: float) -> float:
    """A speed that is zero just where both laws hold (Alart and Curnier 1991)."""
    scaled = impulse * mobility
    return largest(scaled - onto_cone(scaled - rate, friction))


@inline
def cone_mobility(cone: Cone) -> float:
    return max(cone.own.x.x, cone.mobility)


@kernel
def set_response(cone: Cone, block: Mat3, give: float) -> None:
    own = cone.own = with_diagonal(block, ONES * give)
    mean, half_difference = (own.y.y + own.z.z) / 2, (own.y.y - own.z.z) / 2
    cone.pivot = pivot_of(own)
    cone.mobility = mean + math.sqrt(half_difference * half_difference + own.y.z * own.y.z)


@inline
def improved(cone: Cone, rate: Vec3) -> Vec3:
    """The impulse for this point while all others keep theirs: exact if it opens or sticks, and a
    step towards it if it slides."""
    own, friction = cone.own, cone.friction
    free = rate - cone.impulse @ own
    opens = free.x >= 0.0
    if everywhere(opens):
        return ZERO
    stuck = cone.impulse - divide_vector(cone.pivot, rate)
    hold = friction * stuck.x
    settled = opens | ((stuck.x > 0.0) & (stuck.y * stuck.y + stuck.z * stuck.z <= hold * hold))
    exact = select(opens, ZERO, stuck)
    if everywhere(settled):
        return exact
    load = max(0.0, cone.impulse.x - rate.x / own.x.x)
    grip = (cone.impulse - (rate + own.x * (load - cone.impulse.x)) / cone.mobility) * SURFACE
    size = sideways(grip)
    edge = X + grip * (friction / size)
    slope = dot(own.x, edge)
    slid = edge * max(0.0, load - (free.x + slope * load) / max(slope, own.x.x))
    return select(settled, exact, select(size <= friction * load, X * load + grip, slid))
