"""Two shapes in the plane. Each core is a ring of corners, anticlockwise: a circle has one corner
and no edge, and a capsule two of each."""

import math

from linkwork.kernels.algebra.plane import XY
from linkwork.kernels.algebra.vectors import Vec3, Y, Z, cross, dot, norm
from linkwork.kernels.collision.boxes import STEADY
from linkwork.kernels.collision.convex import ALIKE
from linkwork.kernels.collision.patches import BRIM, DISTINCT, add, begin, core_clearance
from linkwork.kernels.collision.simple import COINCIDENT
from linkwork.kernels.collision.solids import farthest, placed, unit
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.meeting import Meeting, Solid, Touch
from linkwork.kernels.records.shape import Carrier, ShapeKind


@inline
def _count(solid: Solid) -> int:
    if solid.kind == ShapeKind.HULL:
        return len(solid.collider.vertices)
    return 1 if solid.kind == ShapeKind.SPHERE else 2


@inline
def _next(solid: Solid, index: int) -> int:
    return index + 1 if index + 1 < _count(solid) else 0


@inline
def _corner(solid: Solid, index: int) -> Vec3:
    if solid.kind == ShapeKind.HULL:
        return placed(solid, solid.collider.vertices[index])
    return solid.position + solid.axes.z * XY * (solid.half.z * (2 * index - 1))


@inline
def _outward(solid: Solid, index: int) -> Vec3:
    """The normal of the edge from a corner to the next."""
    if solid.kind == ShapeKind.HULL:
        return solid.collider.facets[index].normal @ solid.axes
    return cross(solid.axes.z, Z) * (1.0 - 2.0 * index)


@inline
def _summit(solid: Solid, direction: Vec3) -> int:
    """The corner that is farthest along `direction`."""
    if solid.kind == ShapeKind.HULL:
        return farthest(solid.collider.vertices, solid.axes @ direction)
    return 1 if solid.kind == ShapeKind.CAPSULE and dot(solid.axes.z, direction) > 0.0 else 0


@kernel
def _best_edge(solid: Solid, other: Solid) -> tuple[int, float]:
    """The edge that the other core is farthest beyond, and how far."""
    chosen, best = 0, -math.inf
    for index in range(0 if solid.kind == ShapeKind.SPHERE else _count(solid)):
        normal = _outward(solid, index)
        beyond = dot(normal, _corner(other, _summit(other, -normal)) - _corner(solid, index))
        if beyond > best:
            chosen, best = index, beyond
    return chosen, best


@inline
def _facing_edge(solid: Solid, direction: Vec3) -> tuple[Vec3, Vec3]:
    """The ends of the edge that looks most along `direction`."""
    top = _summit(solid, direction)
    before = (top if top > 0 else _count(solid)) - 1
    ahead = dot(_outward(solid, top), direction) >= dot(_outward(solid, before), direction)
    return _corner(solid, top), _corner(solid, _next(solid, top) if ahead else before)


@kernel
def _clip(meeting: Meeting, edge: int, on_first: bool) -> None:
    """Add the ends of the part of the other core's facing edge that lies over this one."""
    owner = meeting.first if on_first else meeting.second
    up, start = _outward(owner, edge), _corner(owner, edge)
    along, brim = cross(Z, up), BRIM * meeting.reach
    length = dot(along, _corner(owner, _next(owner, edge)) - start)
    p, q = _facing_edge(meeting.second if on_first else meeting.first, -up)
    s, t = dot(along, p - start), dot(along, q - start)
    if max(s, t) < -brim or min(s, t) > length + brim:
        return
    near, far = max(-brim, min(length + brim, s)), max(-brim, min(length + brim, t))
    for end in range(2 if abs(far - near) > DISTINCT * meeting.girth else 1):
        point = p + (q - p) * (((far if end else near) - s) / (t - s)) if t != s else p
        foot = point - up * dot(up, point - start)
        add(meeting, Touch(foot, point) if on_first else Touch(point, foot))


@kernel
def _nearest_corners(a: Solid, b: Solid) -> Touch:
    touch, best = Touch(a.position, b.position), math.inf
    for i in range(_count(a)):
        for j in range(_count(b)):
            p, q = _corner(a, i), _corner(b, j)
            if dot(q - p, q - p) < best:
                touch, best = Touch(p, q), dot(q - p, q - p)
    return touch


@kernel
def meet_outlines(meeting: Meeting) -> None:
    """Two convex rings are nearest at a corner and the edge that parts them best, or else at two
    corners."""
    a, b, patch = meeting.first, meeting.second, meeting.patch
    normal, distance = Y, -math.inf
    if b.kind != ShapeKind.SPHERE:
        edge_a, beyond_a = _best_edge(a, b)
        edge_b, beyond_b = _best_edge(b, a)
        on_first = beyond_a > beyond_b + STEADY * meeting.girth
        normal = _outward(a, edge_a) if on_first else -_outward(b, edge_b)
        distance = beyond_a if on_first else beyond_b
        begin(patch, normal, Carrier.FIRST if on_first else Carrier.SECOND)
        if distance > core_clearance(meeting, normal):
            return
        _clip(meeting, edge_a if on_first else edge_b, on_first)
        if patch.nearest + a.radius + b.radius <= distance + ALIKE * meeting.girth:
            return
    touch = _nearest_corners(a, b)
    between = touch.second - touch.first
    if norm(between) > COINCIDENT * meeting.reach:
        aim = unit(between)
        if dot(aim, _corner(b, _summit(b, -aim)) - _corner(a, _summit(a, aim))) > distance:
            begin(patch, aim, Carrier.NEITHER)
            add(meeting, touch)
            return
    if b.kind == ShapeKind.SPHERE:
        begin(patch, normal, Carrier.NEITHER)
    if patch.count == 0:
        add(meeting, touch)


@kernel
def meet_line(meeting: Meeting) -> None:
    """The second solid is a half-plane."""
    solid, origin, down = meeting.first, meeting.second.position, -meeting.second.axes.z * XY
    begin(meeting.patch, down, Carrier.SECOND)
    for index in range(_count(solid)):
        corner = _corner(solid, index)
        add(meeting, Touch(corner, corner + down * dot(down, origin - corner)))
