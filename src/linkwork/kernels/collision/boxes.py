"""Two boxes, by the fifteen axes that can separate them."""

import math

from linkwork.kernels.algebra.vectors import Vec3, basis, cross, dot, norm, transpose, with_part
from linkwork.kernels.collision.bounds import turned_half
from linkwork.kernels.collision.convex import meet_convex, spread
from linkwork.kernels.collision.patches import begin, clearance, clip
from linkwork.kernels.collision.simple import nearest_on_segments
from linkwork.kernels.collision.solids import largest_at, row_of, signs, trace
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.meeting import Gap, Meeting, Solid
from linkwork.kernels.records.shape import Carrier

PREFERRED = 1e-3  # of the girth: by how much a pair of edges has to beat the faces
STEADY = 1e-6  # and by how much the second box's face has to beat the first's
SKEW = 1e-6  # the least sine between two edges that gives an axis


@inline
def _edge_middle(box: Solid, axis: int, direction: Vec3) -> Vec3:
    return box.position + with_part(signs(box.axes @ direction) * box.half, axis, 0.0) @ box.axes


@inline
def _meet_edges(meeting: Meeting, i: int, j: int, normal: Vec3, distance: float) -> bool:
    """Gives whether the two edges are what is nearest."""
    a, b = meeting.first, meeting.second
    p, q = _edge_middle(a, i, normal), _edge_middle(b, j, -normal)
    touch = nearest_on_segments(p, row_of(a.axes, i), a.half[i], q, row_of(b.axes, j), b.half[j])
    if norm(touch.second - touch.first - normal * distance) > PREFERRED * meeting.girth:
        return False
    spread(meeting, Gap(distance, normal, touch))
    return True


@kernel
def meet_boxes(meeting: Meeting) -> None:
    a, b, patch = meeting.first, meeting.second, meeting.patch
    between = b.position - a.position
    seen = b.axes @ transpose(a.axes)  # the second box's axes, in the first's
    from_a, from_b = a.axes @ between, b.axes @ between
    gaps_a = abs(from_a) - a.half - turned_half(b.half, seen)
    gaps_b = abs(from_b) - b.half - turned_half(a.half, transpose(seen))
    i, j = largest_at(gaps_a), largest_at(gaps_b)
    on_first = gaps_a[i] + STEADY * meeting.girth >= gaps_b[j]
    distance = gaps_a[i] if on_first else gaps_b[j]
    normal = row_of(a.axes, i) if on_first else row_of(b.axes, j)
    normal *= math.copysign(1.0, dot(normal, between))
    begin(patch, normal, Carrier.FIRST if on_first else Carrier.SECOND)
    if distance > clearance(meeting, normal):
        return

    slack = PREFERRED * meeting.girth
    best, best_axis, best_i, best_j = distance + slack, normal, -1, -1
    for j in range(3):
        for i in range(3):
            axis = cross(basis(i), row_of(seen, j))
            along, size = dot(axis, from_a), norm(axis)
            gap = abs(along) - dot(abs(axis), a.half) - dot(abs(seen @ axis), b.half)
            if size > SKEW and gap > best * size:
                best, best_i, best_j = gap / size, i, j
                best_axis = axis @ a.axes * math.copysign(1.0 / size, along)
    if best_i >= 0:
        if best > clearance(meeting, best_axis):
            return
        if _meet_edges(meeting, best_i, best_j, best_axis, best):
            return
    else:
        trace(a, normal, meeting.first_outline)
        trace(b, -normal, meeting.second_outline)
        clip(meeting, on_first)
        if patch.nearest <= distance + slack:
            return
    meet_convex(meeting)  # a corner is nearest to a corner or an edge
