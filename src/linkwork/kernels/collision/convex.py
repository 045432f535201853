"""Any two convex solids: find the normal, and clip the faces that look at each other along it."""

from linkwork.kernels.algebra.vectors import Vec3, dot
from linkwork.kernels.collision.patches import add, begin, clip, clip_edges, core_clearance
from linkwork.kernels.collision.solids import support, trace
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.records.meeting import Gap, Meeting, Outline, Touch
from linkwork.kernels.records.shape import Carrier, ShapeKind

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


@kernel
def meet_convex(meeting: Meeting) -> None:
    run(meeting.measure, meeting)
    gap = meeting.gap
    begin(meeting.patch, gap.normal, Carrier.NEITHER)
    if gap.distance <= core_clearance(meeting, gap.normal):
        spread(meeting, gap)
