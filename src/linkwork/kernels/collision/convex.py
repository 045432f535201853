"""Any two convex solids: find the normal, and clip the faces that look at each other along it."""

import math

from linkwork.kernels.algebra.vectors import Vec3, dot
from linkwork.kernels.collision.patches import (
    add,
    begin,
    clearance,
    clip,
    clip_edges,
    core_clearance,
)
from linkwork.kernels.collision.solids import largest_at, row_of, support, trace
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.records.meeting import Gap, Meeting, Outline, Solid, Touch
from linkwork.kernels.records.shape import Carrier, ShapeKind

SHALLOW = 1e-4  # of the girth: up to this depth along a face's normal, no better one is sought
ALIKE = 1e-5  # of the girth: a face's normal is taken if it separates nearly as well as the best
ALIGNED = 0.9999  # the cosine from which on that is tried
STEEP = 0.3  # the cosine below which a face is too steep to clip to


@inline
def distance_along(meeting: Meeting, normal: Vec3) -> float:
    return dot(normal, support(meeting.second, -normal) - support(meeting.first, normal))


@inline
def _facing(outline: Outline, direction: Vec3) -> float:
    return dot(outline.normal, direction) if outline.count > 2 else 0.0


@kernel
def spread(meeting: Meeting, gap: Gap) -> None:
    """Make the patch around the nearest or deepest point."""
    first, second, patch = meeting.first_outline, meeting.second_outline, meeting.patch
    trace(meeting.first, gap.normal, first)
    trace(meeting.second, -gap.normal, second)
    on_first = _facing(first, gap.normal) > _facing(second, -gap.normal)
    normal = first.normal if on_first else -second.normal
    facing = max(_facing(first, gap.normal), _facing(second, -gap.normal))
    slack = ALIKE * meeting.girth
    if facing > ALIGNED and distance_along(meeting, normal) >= gap.distance - slack:
        begin(patch, normal, Carrier.FIRST if on_first else Carrier.SECOND)
        other = meeting.second if on_first else meeting.first
        if other.kind == ShapeKind.CYLINDER:  # whose outline follows the normal
            trace(other, -normal if on_first else normal, second if on_first else first)
    else:
        begin(patch, gap.normal, Carrier.NEITHER)
    if first.count == 2 and second.count == 2:
        clip_edges(meeting)
    elif facing > STEEP and first.count > 1:
        clip(meeting, on_first)
    if patch.nearest + meeting.first.radius + meeting.second.radius > gap.distance + slack:
        short = gap.distance - dot(gap.normal, gap.touch.second - gap.touch.first)
        add(meeting, Touch(gap.touch.first, gap.touch.second + gap.normal * short))


@inline
def _flat_side(solid: Solid, point: Vec3) -> Vec3:
    """The normal of the cylinder's cap, or of the box's face, that a point is farthest beyond."""
    local = solid.axes @ (point - solid.position)
    axis = largest_at(abs(local) - solid.half) if solid.kind == ShapeKind.BOX else 2
    return row_of(solid.axes, axis) * math.copysign(1.0, local[axis])


@kernel
def meet_flat_side(meeting: Meeting) -> bool:
    """Try the likeliest face of a box or a cylinder. Gives whether that settles it."""
    a, b, patch = meeting.first, meeting.second, meeting.patch
    on_first = a.kind == ShapeKind.BOX or b.kind == ShapeKind.HULL
    if on_first and a.kind != ShapeKind.BOX and a.kind != ShapeKind.CYLINDER:
        return False
    normal = _flat_side(a, b.position) if on_first else -_flat_side(b, a.position)
    apart = distance_along(meeting, normal) - a.radius
    begin(patch, normal, Carrier.FIRST if on_first else Carrier.SECOND)
    if apart > clearance(meeting, normal):
        return True
    if apart < -SHALLOW * meeting.girth:
        return False
    trace(a, normal, meeting.first_outline)
    trace(b, -normal, meeting.second_outline)
    clip(meeting, on_first)
    return patch.nearest <= apart + ALIKE * meeting.girth


@kernel
def meet_convex(meeting: Meeting) -> None:
    run(meeting.measure, meeting)
    gap = meeting.gap
    begin(meeting.patch, gap.normal, Carrier.NEITHER)
    if gap.distance <= core_clearance(meeting, gap.normal):
        spread(meeting, gap)
