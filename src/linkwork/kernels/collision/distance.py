"""The distance between two convex cores that are apart, by Gilbert, Johnson and Keerthi.

The differences second - first fill a convex set. A simplex of them walks to the point of that set
which is nearest to the origin.
"""

import math
from typing import NamedTuple

from linkwork.kernels.algebra.vectors import Vec3, Z, cross, dot, norm
from linkwork.kernels.collision.depth import PRECISION, difference, extreme, find_depth
from linkwork.kernels.collision.patches import core_clearance
from linkwork.kernels.collision.solids import TINY, unit
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.meeting import Gap, Meeting, Polytope, Touch
from linkwork.kernels.records.shape import ShapeKind

TOUCHING = 1e-7  # of the sizes: so short a distance gives no good direction
MOST_ROUNDS = 64


class Nearest(NamedTuple):
    """The point (1 - u - v) w + u p_i + v p_j of a simplex p whose newest vertex is w."""

    point: Vec3
    i: int
    j: int
    u: float
    v: float


@inline
def _closer(a: Nearest, b: Nearest) -> Nearest:
    return b if dot(b.point, b.point) < dot(a.point, a.point) else a


@inline
def _on_edge(w: Vec3, p: Vec3, i: int) -> Nearest:
    edge = p - w
    u = max(0.0, min(1.0, -dot(w, edge) / max(dot(edge, edge), TINY)))
    return Nearest(w + edge * u, i, i, u, 0.0)


@inline
def _nearest(simplex: Table[Touch], w: Vec3) -> Nearest:
    """Over the edges and the triangles that join `w` to the older vertices."""
    best = Nearest(w, 0, 0, 0.0, 0.0)
    for i in range(len(simplex)):
        p = difference(simplex[i])
        best = _closer(best, _on_edge(w, p, i))
        for j in range(i):
            e, f = p - w, difference(simplex[j]) - w
            normal = cross(e, f)
            scale = 1.0 / max(dot(normal, normal), TINY)
            u, v = dot(cross(f, w), normal) * scale, dot(cross(w, e), normal) * scale
            if u > 0.0 and v > 0.0 and u + v < 1.0:
                best = _closer(best, Nearest(normal * (dot(w, normal) * scale), i, j, u, v))
    return best


@inline
def _encloses(simplex: Table[Touch], w: Vec3) -> bool:
    """Whether the origin is in the tetrahedron of a triangle and `w`."""
    a, b, c = difference(simplex[0]), difference(simplex[1]), difference(simplex[2])
    p, q, r = dot(cross(a, b), w), dot(cross(b, c), w), dot(cross(c, a), w)
    s = -dot(cross(a, b), c)
    return min(p, q, r, s) > 0.0 or max(p, q, r, s) < 0.0


@inline
def _shrink(polytope: Polytope, newest: Touch, nearest: Nearest) -> Touch:
    """Keep the vertices that the nearest point needs, and give that point on each core."""
    simplex, u, v = polytope.vertices, nearest.u, nearest.v
    p, q = simplex[nearest.i], simplex[nearest.j]
    simplex[0], simplex[1], simplex[2] = newest, p, q
    polytope.count = 1 if u == 0.0 else 2 if v == 0.0 else 3
    return Touch(
        newest.first + (p.first - newest.first) * u + (q.first - newest.first) * v,
        newest.second + (p.second - newest.second) * u + (q.second - newest.second) * v,
    )


@kernel
def measure(meeting: Meeting) -> None:
    """The stage that finds `meeting.gap`. It is infinite if they cannot meet in this step."""
    a, b, polytope = meeting.first, meeting.second, meeting.polytope
    triangle = b.kind == ShapeKind.TRIANGLE
    size = a.collider.reach + (norm(b.corners[0] - a.position) if triangle else b.collider.reach)
    toward = (b.corners[0] if triangle else b.position) - a.position
    touch = extreme(meeting, -toward if norm(toward) > 0.0 else Z)
    polytope.vertices[0], polytope.count = touch, 1
    point = difference(touch)
    for _ in range(MOST_ROUNDS):
        distance, normal = norm(point), unit(point)
        if distance <= TOUCHING * size:
            break
        newest = extreme(meeting, -normal)
        w, simplex = difference(newest), part(polytope.vertices, 0, polytope.count)
        bound = dot(w, normal)
        if bound > core_clearance(meeting, normal):
            meeting.gap = Gap(math.inf, normal, touch)
            return
        if bound <= 0.0 and polytope.count == 3 and _encloses(simplex, w):
            break
        nearest = _nearest(simplex, w)
        if distance - bound <= PRECISION * size or norm(nearest.point) >= distance:
            if bound <= 0.0 or distance - bound > TOUCHING * size:
                break
            meeting.gap = Gap(distance, normal, touch)
            return
        point, touch = nearest.point, _shrink(polytope, newest, nearest)
    find_depth(meeting, size)
