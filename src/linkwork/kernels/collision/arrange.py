"""Sets up a meeting of two placed colliders."""

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import inline
from linkwork.kernels.records.collision import Placed
from linkwork.kernels.records.meeting import Meeting, Solid
from linkwork.kernels.records.shape import Collider


@inline
def _fill(solid: Solid, collider: Collider, placed: Placed, origin: Vec3) -> None:
    solid.collider, solid.kind = collider, collider.kind
    solid.half, solid.radius = collider.half, collider.radius
    solid.position, solid.axes, solid.travel = placed.position - origin, placed.axes, placed.travel


@inline
def arrange(meeting: Meeting, a: Collider, at_a: Placed, b: Collider, at_b: Placed) -> bool:
    """Gives whether `b` became the first solid. The origin is that of the first."""
    swapped = a.kind > b.kind
    origin = at_b.position if swapped else at_a.position
    _fill(meeting.second if swapped else meeting.first, a, at_a, origin)
    _fill(meeting.first if swapped else meeting.second, b, at_b, origin)
    meeting.girth, meeting.reach = min(a.girth, b.girth), min(a.reach, b.reach)
    return swapped
