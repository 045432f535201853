"""How deep two convex cores overlap, by van den Bergen's expanding polytope.

The polytope grows inside the set of differences second - first, until its side with the least
offset is on that set's surface. It need not hold the origin, so cores that only just touch get
the normal of a whole side, which rounding cannot upset.
"""

import math

from linkwork.kernels.algebra.vectors import Vec3, X, cross, dot, norm
from linkwork.kernels.collision.solids import TINY, across, support, unit
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.meeting import (
    MOST_VERTICES,
    Edge,
    Gap,
    Meeting,
    Polytope,
    Side,
    Touch,
)

PRECISION = 1e-11  # of the sizes
FLAT = 1e-9  # of the sizes: a set that is thinner has no inside


@inline
def difference(touch: Touch) -> Vec3:
    return touch.second - touch.first


@kernel
def extreme(meeting: Meeting, direction: Vec3) -> Touch:
    """The difference that is farthest along a direction."""
    return Touch(support(meeting.first, -direction), support(meeting.second, direction))


@kernel
def _widen(meeting: Meeting, direction: Vec3, least: float) -> bool:
    """Add the vertex that is farthest from the first, either way along a direction, if any is."""
    polytope = meeting.polytope
    forth, back = extreme(meeting, direction), extreme(meeting, -direction)
    start = difference(polytope.vertices[0])
    ahead = dot(difference(forth) - start, direction)
    behind = dot(start - difference(back), direction)
    if max(ahead, behind) <= least:
        return False
    polytope.vertices[polytope.count] = forth if ahead >= behind else back
    polytope.count += 1
    return True


@inline
def _corner(polytope: Polytope, index: int) -> Vec3:
    return difference(polytope.vertices[index])


@kernel
def _add_side(polytope: Polytope, i: int, j: int, k: int) -> None:
    side, a = polytope.sides[polytope.side_count], _corner(polytope, i)
    side.corners[0], side.corners[1], side.corners[2] = i, j, k
    side.normal = unit(cross(_corner(polytope, j) - a, _corner(polytope, k) - a))
    side.offset = dot(side.normal, a) if norm(side.normal) > 0.5 else math.inf
    polytope.side_count += 1


@kernel
def _start(meeting: Meeting, least: float) -> bool:
    """Make a tetrahedron of the simplex. If the set is flat, make one side and give False."""
    polytope = meeting.polytope
    polytope.side_count, start = 0, _corner(polytope, 0)
    if polytope.count == 3:
        edge = unit(_corner(polytope, 1) - start)
        polytope.count -= norm(cross(edge, _corner(polytope, 2) - start)) <= least
    if polytope.count > 1 and norm(_corner(polytope, 1) - start) <= least:
        polytope.count = 1
    if polytope.count == 1 and not _widen(meeting, X, least):
        _widen(meeting, across(X), -1.0)
    edge = unit(_corner(polytope, 1) - start)
    if polytope.count == 2 and not _widen(meeting, across(edge), least):
        _widen(meeting, cross(edge, across(edge)), -1.0)
    _add_side(polytope, 0, 1, 2)
    normal = polytope.sides[0].normal
    if not _widen(meeting, normal, least):
        return False
    i, j = (2, 1) if dot(_corner(polytope, 3) - start, normal) > 0.0 else (1, 2)
    polytope.side_count = 0
    _add_side(polytope, 0, i, j)
    _add_side(polytope, i, 0, 3)
    _add_side(polytope, j, i, 3)
    _add_side(polytope, 0, j, 3)
    return True


@inline
def _toggle(polytope: Polytope, count: int, edge: Edge) -> int:
    """Enter an edge in the horizon, or strike out its reverse. Gives the new count."""
    horizon = polytope.horizon
    for index in range(count):
        if horizon[index].start == edge.stop and horizon[index].stop == edge.start:
            horizon[index] = horizon[count - 1]
            return count - 1
    horizon[count] = edge
    return count + 1


@kernel
def _expand(polytope: Polytope, vertex: Touch, slack: float) -> bool:
    """Replace the sides that see a new vertex. Gives False if there is no room to."""
    point, edges, seen = difference(vertex), 0, 0
    sides = part(polytope.sides, 0, polytope.side_count)
    for side in sides:
        if dot(side.normal, point) - side.offset > slack:
            seen += 1
            for i in range(3):
                edges = _toggle(polytope, edges, Edge(side.corners[i], side.corners[(i + 1) % 3]))
    # Unless the horizon is one loop, rounding has spoilt the polytope.
    if polytope.count == MOST_VERTICES or edges < 3 or edges > seen + 2:
        return False
    polytope.side_count = 0
    for side in sides:
        if not dot(side.normal, point) - side.offset > slack:
            kept = sides[polytope.side_count]
            kept.normal, kept.offset = side.normal, side.offset
            for i in range(3):
                kept.corners[i] = side.corners[i]
            polytope.side_count += 1
    polytope.vertices[polytope.count] = vertex
    for edge in part(polytope.horizon, 0, edges):
        _add_side(polytope, edge.start, edge.stop, polytope.count)
    polytope.count += 1
    return True


@inline
def _shares(polytope: Polytope, side: Side) -> Vec3:
    """The barycentric coordinates of the origin's foot on a side."""
    a, b = _corner(polytope, side.corners[0]), _corner(polytope, side.corners[1])
    c, normal = _corner(polytope, side.corners[2]), side.normal
    areas = Vec3(dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal))
    return areas / max(areas.x + areas.y + areas.z, TINY)


@kernel
def _deepest(polytope: Polytope, lowest: Side, slack: float) -> Touch:
    """Where the origin's foot is, among the sides that lie in the plane of the lowest."""
    chosen, best = lowest, -math.inf
    for side in part(polytope.sides, 0, polytope.side_count):
        if side.offset <= lowest.offset + slack and dot(side.normal, lowest.normal) > 0.99:
            shares = _shares(polytope, side)
            inside = min(shares.x, shares.y, shares.z)
            if inside > best:
                chosen, best = side, inside
    shares = _shares(polytope, chosen)
    shares += abs(shares) + TINY
    shares /= shares.x + shares.y + shares.z
    a, b = polytope.vertices[chosen.corners[0]], polytope.vertices[chosen.corners[1]]
    c = polytope.vertices[chosen.corners[2]]
    return Touch(
        a.first * shares.x + b.first * shares.y + c.first * shares.z,
        a.second * shares.x + b.second * shares.y + c.second * shares.z,
    )


@kernel
def find_depth(meeting: Meeting, size: float) -> None:
    """Set `meeting.gap`, starting from the simplex that is in the polytope."""
    polytope = meeting.polytope
    solid = _start(meeting, FLAT * size)
    lowest = polytope.sides[0]
    depth, outward = math.inf if solid else 0.0, lowest.normal
    while solid:
        lowest = polytope.sides[0]
        for side in part(polytope.sides, 0, polytope.side_count):
            if side.offset < lowest.offset:
                lowest = side
        vertex = extreme(meeting, lowest.normal)
        height = dot(difference(vertex), lowest.normal)
        if height < depth:
            depth, outward = height, lowest.normal
        if not depth - lowest.offset > PRECISION * size:
            break
        if not _expand(polytope, vertex, 0.01 * PRECISION * size):
            break
    meeting.gap = Gap(-depth, -outward, _deepest(polytope, lowest, FLAT * size))
