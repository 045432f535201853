"""Writes manifolds: from a patch, or from the one of the step before."""

import math

from linkwork.kernels.algebra.plane import XY
from linkwork.kernels.algebra.rotations import Frame, conjugate, rotate, vector_part
from linkwork.kernels.algebra.vectors import ONES, Vec3, cross, dot, norm
from linkwork.kernels.collision.patches import LOW, separation
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.meeting import Meeting, Patch, Solid
from linkwork.kernels.records.shape import (
    NEW_PAIR,
    NEW_POINT,
    Carrier,
    ContactPoint,
    Manifold,
    ShapeKind,
)

ROLLING = 0.2  # the sine between a normal and a cylinder's axis from which on it can roll
ON_AXIS = 0.05  # of its radius: how far from the axis the centre of such a ball may be found
SAME_POINT = 0.25  # of the reach: how far a point may move on both bodies and keep its memory
SAME_FACE = 0.9  # the cosine by which a mesh's manifolds are told apart


@inline
def relative_pose(first: Frame, second: Frame) -> Frame:
    back = conjugate(first.orientation)
    return Frame(rotate(back, second.position - first.position), back @ second.orientation)


@inline
def drift(manifold: Manifold, relative: Frame, first_lever: float, second_lever: float) -> float:
    """A bound on how far the shorter of the two shapes has moved, as the other body sees it."""
    was = manifold.relative
    turn = 2.0 * norm(vector_part(conjugate(was.orientation) @ relative.orientation))
    if second_lever <= first_lever:
        return norm(relative.position - was.position) + turn * second_lever
    now = rotate(conjugate(relative.orientation), relative.position)
    return norm(now - rotate(conjugate(was.orientation), was.position)) + turn * first_lever


@inline
def _rolling_radius(solid: Solid, normal: Vec3) -> float:
    """Of the ball on a cylinder's axis that touches where it does, and so rolls as it does."""
    if solid.kind != ShapeKind.CYLINDER:
        return 0.0
    sine = norm(cross(solid.axes.z, normal))
    return solid.half.x / sine if sine > ROLLING else 0.0


@inline
def _on_axis(solid: Solid, point: Vec3, lever: Vec3) -> tuple[Vec3, bool]:
    """The centre of the ball that touches at a point, and whether that rolls with the solid."""
    centre = point - lever
    if dot(lever, lever) == 0.0:
        return centre, True
    foot = solid.position + solid.axes.z * dot(solid.axes.z, centre - solid.position)
    near = norm(centre - foot) <= ON_AXIS * solid.half.x
    return foot if near else centre, near


@inline
def _in_body(solid: Solid, point: Vec3) -> Vec3:
    frame = solid.collider.frame
    point = frame.position + rotate(frame.orientation, solid.axes @ (point - solid.position))
    return point * XY if solid.collider.flat else point


@inline
def write(manifold: Manifold, meeting: Meeting, patch: Patch, swapped: bool) -> None:
    """Fill in the normal and the points. With `swapped`, the first shape is the second solid."""
    a, b = (meeting.second, meeting.first) if swapped else (meeting.first, meeting.second)
    manifold.normal = normal = -patch.normal if swapped else patch.normal
    manifold.carrier, manifold.count = patch.carrier, 0
    if swapped and patch.carrier != Carrier.NEITHER:
        manifold.carrier = Carrier.FIRST if patch.carrier == Carrier.SECOND else Carrier.SECOND
    roll_a, roll_b = _rolling_radius(a, normal), _rolling_radius(b, normal)
    manifold.first_radius, manifold.second_radius = a.radius + roll_a, b.radius + roll_b
    for touch in part(patch.touches, 0, patch.count):
        on_a, on_b = (touch.second, touch.first) if swapped else (touch.first, touch.second)
        if roll_a + roll_b > 0.0:
            deepest = (
                separation(meeting, patch.normal, touch) <= patch.nearest + LOW * meeting.girth
            )
            on_a, lowest_a = _on_axis(a, on_a, normal * roll_a)
            on_b, lowest_b = _on_axis(b, on_b, -normal * roll_b)
            if not (deepest or (lowest_a and lowest_b)):
                continue
        point = manifold.points[manifold.count]
        point.first, point.second, point.memory = _in_body(a, on_a), _in_body(b, on_b), NEW_POINT
        point.separation = dot(normal, on_b - on_a) - manifold.first_radius - manifold.second_radius
        manifold.count += 1
    manifold.memory, manifold.previous = NEW_PAIR, -1


@inline
def _apart(a: ContactPoint, b: ContactPoint) -> float:
    """The square of how far a point has moved, on the body where it moved less."""
    first, second = a.first - b.first, a.second - b.second
    return min(dot(first, first), dot(second, second))


@inline
def inherit(manifold: Manifold, old: Manifold, reach: float) -> None:
    """Hand each old point's memory to the new point that is nearest to it."""
    manifold.memory, taken = old.memory, 0
    limit = math.inf if old.count + manifold.count == 2 else (SAME_POINT * reach) ** 2
    for was in part(old.points, 0, old.count):
        chosen, best = -1, limit
        for index in range(manifold.count):
            apart = _apart(was, manifold.points[index])
            if not taken >> index & 1 and apart < best:
                chosen, best = index, apart
        if chosen >= 0:
            manifold.points[chosen].memory = was.memory
            taken |= 1 << chosen


@kernel
def heir(found: Table[Manifold], old: Manifold) -> int:
    """Which of a pair's new manifolds continues an old one, or -1."""
    chosen, best = -1, SAME_FACE if len(found) > 1 else -math.inf
    for index in range(len(found)):
        alike = dot(found[index].normal, old.normal)
        if found[index].previous < 0 and alike > best:
            chosen, best = index, alike
    return chosen


@inline
def carry_over(manifold: Manifold, old: Manifold, first: Frame, relative: Frame) -> None:
    """Copy the normal and the points, and measure them at the present poses."""
    own = old.own_normal
    if old.carrier == Carrier.SECOND:
        own = rotate(relative.orientation, own)
    manifold.normal, manifold.own_normal = rotate(first.orientation, own), old.own_normal
    manifold.carrier, manifold.count, manifold.memory = old.carrier, old.count, old.memory
    manifold.first_radius, manifold.second_radius = old.first_radius, old.second_radius
    manifold.relative, manifold.cleared = old.relative, old.cleared
    in_second = rotate(conjugate(relative.orientation), own)
    offset = dot(own, relative.position) - old.first_radius - old.second_radius
    for index in range(old.count):
        point, was = manifold.points[index], old.points[index]
        point.first, point.second, point.memory = was.first, was.second, was.memory
        point.separation = offset + dot(in_second * was.second - own * was.first, ONES)
