"""What every convex core can tell: its farthest point in a direction, and its face there."""

import math

from linkwork.kernels.algebra.vectors import Mat3, Vec3, X, Y, basis, cross, dot, norm
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.meeting import MOST_CORNERS, Outline, Solid
from linkwork.kernels.records.shape import Collider, Facet, ShapeKind

TINY = 1e-150
DIAGONAL = math.sqrt(0.5)
UPRIGHT = 1e-6  # a cylinder that leans less than this is level
OFF_CENTRE = 0.5  # of its radius: any square in its cap supports a load that is closer to its axis
CAP_CORNERS = 8
FEW_VERTICES = 24
EDGE_FIRST = 100.0  # how much more a level edge counts than a level face, in choosing a face


@inline
def unit(v: Vec3) -> Vec3:
    return v * (1.0 / max(norm(v), TINY))


@inline
def across(v: Vec3) -> Vec3:
    """Some unit vector that is normal to `v`."""
    return unit(cross(v, X if abs(v.x) < abs(v.y) else Y))


@inline
def signs(v: Vec3) -> Vec3:
    return Vec3(math.copysign(1.0, v.x), math.copysign(1.0, v.y), math.copysign(1.0, v.z))


@inline
def largest_at(v: Vec3) -> int:
    return 2 if v.z >= max(v.x, v.y) else 0 if v.x >= v.y else 1


@inline
def main_axis(v: Vec3) -> int:
    return largest_at(abs(v))


@inline
def row_of(m: Mat3, index: int) -> Vec3:
    return m.x if index == 0 else m.y if index == 1 else m.z


@inline
def placed(solid: Solid, point: Vec3) -> Vec3:
    return solid.position + point @ solid.axes


@kernel
def farthest(points: Table[Vec3], direction: Vec3) -> int:
    best, height = 0, -math.inf
    for index in range(len(points)):
        found = dot(points[index], direction)
        if found > height:
            best, height = index, found
    return best


@kernel
def summit(hull: Collider, d: Vec3) -> int:
    """The vertex of a hull that is farthest along `d`. On a large one, climb along the edges."""
    vertices = hull.vertices
    if len(vertices) <= FEW_VERTICES:
        return farthest(vertices, d)
    top, best = -1, hull.poles[4 * (d.x > 0.0) + 2 * (d.y > 0.0) + (d.z > 0.0)]
    height = dot(vertices[best], d)
    while best != top:
        top = best
        for wedge in part(hull.wedges, hull.fans[top], hull.fans[top + 1]):
            found = dot(vertices[wedge.ahead], d)
            if found > height:
                best, height = wedge.ahead, found
    return top


@kernel
def support(solid: Solid, direction: Vec3) -> Vec3:
    """The point of the core that is farthest along `direction`."""
    if solid.kind == ShapeKind.TRIANGLE:
        return solid.corners[farthest(solid.corners, direction)]
    d = solid.axes @ direction
    if solid.kind == ShapeKind.HULL:
        return placed(solid, solid.collider.vertices[summit(solid.collider, d)])
    if solid.kind == ShapeKind.CYLINDER:
        rim = unit(Vec3(d.x, d.y, 0.0))
        return placed(solid, Vec3(rim.x, rim.y, math.copysign(1.0, d.z)) * solid.half)
    return placed(solid, signs(d) * solid.half)


@inline
def _box_outline(solid: Solid, d: Vec3, outline: Outline) -> None:
    i = main_axis(d)
    j, k, sign = (i + 1) % 3, (i + 2) % 3, math.copysign(1.0, d[i])
    outline.normal, outline.count = row_of(solid.axes, i) * sign, 4
    centre = solid.position + outline.normal * solid.half[i]
    u, v = row_of(solid.axes, j) * solid.half[j], row_of(solid.axes, k) * (solid.half[k] * sign)
    corners = outline.corners
    corners[0], corners[1] = centre + u + v, centre - u + v
    corners[2], corners[3] = centre - u - v, centre + u - v


@inline
def _cylinder_outline(solid: Solid, d: Vec3, outline: Outline) -> None:
    """A line of its side, or a polygon in its cap. That has a corner at the lowest point, or on a
    level cap, where it would tip."""
    lean = Vec3(d.x, d.y, 0.0)
    if norm(lean) <= UPRIGHT:
        lean = (solid.axes @ solid.bearing) * Vec3(1.0, 1.0, 0.0)
        lean = lean if norm(lean) > OFF_CENTRE * solid.half.x else X
    out = unit(lean) @ solid.axes * solid.half.x
    outline.normal = solid.axes.z * math.copysign(1.0, d.z)
    end = outline.normal * solid.half.z
    if abs(d.z) < DIAGONAL:
        outline.count = 2
        outline.corners[0] = solid.position + out + end
        outline.corners[1] = solid.position + out - end
        return
    outline.count = CAP_CORNERS
    for index in range(CAP_CORNERS):
        outline.corners[index] = solid.position + end + out
        out = (out + cross(outline.normal, out)) * DIAGONAL


@kernel
def _facet_at(hull: Collider, top: int, d: Vec3) -> Facet:
    """Of the faces at a vertex: one with the most level edge there, and of those the most level."""
    chosen, best, vertices = hull.facets[0], -math.inf, hull.vertices
    for wedge in part(hull.wedges, hull.fans[top], hull.fans[top + 1]):
        ahead = dot(unit(vertices[wedge.ahead] - vertices[top]), d)
        behind = dot(unit(vertices[wedge.behind] - vertices[top]), d)
        score = dot(hull.facets[wedge.facet].normal, d) + EDGE_FIRST * max(ahead, behind)
        if score > best:
            chosen, best = hull.facets[wedge.facet], score
    return chosen


@inline
def _hull_outline(solid: Solid, d: Vec3, outline: Outline) -> None:
    hull = solid.collider
    facet = _facet_at(hull, summit(hull, d), d)
    size = facet.stop - facet.start
    outline.normal, outline.count = facet.normal @ solid.axes, min(size, MOST_CORNERS)
    for index in range(outline.count):
        vertex = hull.rings[facet.start + index * size // outline.count]
        outline.corners[index] = placed(solid, hull.vertices[vertex])


@inline
def triangle_normal(corners: Table[Vec3]) -> Vec3:
    return unit(cross(corners[1] - corners[0], corners[2] - corners[0]))


@kernel
def trace(solid: Solid, direction: Vec3, outline: Outline) -> None:
    """The face, edge or point of the core that looks most along a unit direction."""
    d, corners = solid.axes @ direction, outline.corners
    if solid.kind == ShapeKind.BOX:
        _box_outline(solid, d, outline)
    elif solid.kind == ShapeKind.CYLINDER:
        _cylinder_outline(solid, d, outline)
    elif solid.kind == ShapeKind.HULL:
        _hull_outline(solid, d, outline)
    elif solid.kind == ShapeKind.TRIANGLE:
        normal = triangle_normal(solid.corners)
        front = dot(normal, direction) >= 0.0
        outline.normal, outline.count = normal if front else -normal, 3
        for index in range(3):
            corners[index] = solid.corners[index if front else 2 - index]
    else:
        end = solid.axes.z * solid.half.z
        outline.count = 1 if solid.kind == ShapeKind.SPHERE else 2
        corners[0], corners[1] = solid.position + end, solid.position - end


@inline
def nearest_in_box(point: Vec3, half: Vec3) -> tuple[Vec3, Vec3]:
    """The point of a box's surface that is nearest to `point`, and the normal there."""
    beyond = abs(point) - half
    outside = (beyond + abs(beyond)) * 0.5 * signs(point)
    if dot(outside, outside) > 0.0:
        return point - outside, unit(outside)
    axis = largest_at(beyond)
    normal = basis(axis) * signs(point)
    return point - normal * beyond[axis], normal
