"""Where a ray enters a shape, in that shape's frame. One that starts inside does not."""

import math
from typing import NamedTuple

from linkwork.kernels.algebra.vectors import ZERO, Vec3, Z, basis, cross, dot
from linkwork.kernels.collision.solids import unit
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.records.probe import Ray
from linkwork.kernels.records.shape import Bounds, Branch, Collider, ShapeKind

SEAM = 1e-12  # triangles are this much wider, so that no ray slips between two


class Span(NamedTuple):
    """The part of a line that is inside a convex set. It is empty if it leaves before it enters."""

    enters: float
    leaves: float
    normal: Vec3  # where it enters


WHOLE, EMPTY = Span(-math.inf, math.inf, ZERO), Span(math.inf, -math.inf, ZERO)


@kernel
def _below(span: Span, ray: Ray, normal: Vec3, offset: float) -> Span:
    """The part of a span where normal . x <= offset."""
    height, rate = dot(normal, ray.origin) - offset, dot(normal, ray.direction)
    if rate == 0.0:
        return span if height <= 0.0 else EMPTY
    crossing = -height / rate
    if rate > 0.0:
        return Span(span.enters, min(span.leaves, crossing), span.normal)
    return Span(crossing, span.leaves, normal) if crossing > span.enters else span


@kernel
def _within(origin: Vec3, direction: Vec3, radius: float) -> Span:
    """Where |origin + t direction| <= radius."""
    square = dot(direction, direction)
    if square == 0.0:
        return WHOLE if dot(origin, origin) <= radius * radius else EMPTY
    middle = -dot(origin, direction) / square
    nearest = origin + direction * middle
    left = radius * radius - dot(nearest, nearest)
    if left < 0.0:
        return EMPTY
    half = math.sqrt(left / square)
    return Span(middle - half, middle + half, unit(nearest - direction * half))


@inline
def _in_cylinder(ray: Ray, radius: float, half: float) -> Span:
    flat = Vec3(1.0, 1.0, 0.0)
    span = _within(ray.origin * flat, ray.direction * flat, radius)
    return _below(_below(span, ray, Z, half), ray, -Z, half)


@inline
def _in_bounds(ray: Ray, bounds: Bounds) -> Span:
    span = WHOLE
    for axis in range(3):
        span = _below(span, ray, basis(axis), bounds.upper[axis])
        span = _below(span, ray, -basis(axis), -bounds.lower[axis])
    return span


@inline
def _earlier(a: Span, b: Span) -> Span:
    return b if b.enters <= b.leaves and (b.enters < a.enters or a.enters > a.leaves) else a


@inline
def _in_convex(ray: Ray, shape: Collider) -> Span:
    if shape.kind == ShapeKind.PLANE:
        return _below(WHOLE, ray, Z, 0.0)
    if shape.kind == ShapeKind.BOX:
        return _in_bounds(ray, Bounds(-shape.half, shape.half))
    if shape.kind == ShapeKind.CYLINDER:
        return _in_cylinder(ray, shape.half.x, shape.half.z)
    if shape.kind == ShapeKind.HULL:
        span = WHOLE
        for facet in shape.facets:
            span = _below(span, ray, facet.normal, facet.offset)
        return span
    span = _within(ray.origin - shape.half, ray.direction, shape.radius)
    if shape.kind == ShapeKind.CAPSULE:
        span = _earlier(span, _within(ray.origin + shape.half, ray.direction, shape.radius))
        span = _earlier(span, _in_cylinder(ray, shape.radius, shape.half.z))
    return span


@kernel
def next_on_ray(branches: Table[Branch], start: int, ray: Ray) -> int:
    """The first leaf from `start` on that the ray passes through, or the number of branches."""
    index = start
    while index < len(branches):
        branch = branches[index]
        span = _in_bounds(ray, branch.bounds)
        if not max(span.enters, 0.0) <= min(span.leaves, ray.length) * (1.0 + SEAM):
            index = branch.end
        elif branch.item < 0:
            index += 1
        else:
            break
    return index


@inline
def _hit_mesh(ray: Ray, mesh: Collider) -> bool:
    hit, index = False, -1
    while True:
        index = next_on_ray(mesh.branches, index + 1, ray)
        if index == len(mesh.branches):
            break
        corners = mesh.triangles[mesh.branches[index].item].corners
        a = mesh.vertices[corners[0]]
        e, f, arm = mesh.vertices[corners[1]] - a, mesh.vertices[corners[2]] - a, ray.origin - a
        # arm + t direction = u e + v f, by Cramer's rule
        normal, swing = cross(e, f), cross(arm, ray.direction)
        rate = dot(normal, ray.direction)
        t, u, v = -dot(normal, arm) / rate, -dot(f, swing) / rate, dot(e, swing) / rate
        if min(u, v, 1.0 - u - v) >= -SEAM and 0.0 <= t <= ray.length:
            hit, ray.length, ray.normal = True, t, unit(normal) * -math.copysign(1.0, rate)
    return hit


@kernel
def hit(ray: Ray, shape: Collider) -> bool:
    """If the ray enters the shape, end it there and set its normal."""
    if shape.kind == ShapeKind.MESH:
        return _hit_mesh(ray, shape)
    span = _in_convex(ray, shape)
    if not 0.0 <= span.enters <= min(span.leaves, ray.length):
        return False
    ray.length, ray.normal = span.enters, span.normal
    return True
