"""Sets up a meeting of two placed colliders."""

from typing import NamedTuple

from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.kernels.jit.declare import inline
from linkwork.kernels.records.collision import Placed
from linkwork.kernels.records.meeting import Meeting, Solid
from linkwork.kernels.records.shape import Collider, ShapeKind

INNER = 0.9  # of the girth: the radius of a ball that touches nothing before its shape does


class Entrant(NamedTuple):
    collider: Collider
    placed: Placed
    bearing: Vec3
    as_ball: bool  # a ball inside it takes its place


@inline
def _kind(entrant: Entrant) -> int:
    return ShapeKind.SPHERE if entrant.as_ball else entrant.collider.kind


@inline
def _fill(solid: Solid, entrant: Entrant, origin: Vec3) -> None:
    collider, placed = entrant.collider, entrant.placed
    solid.collider, solid.kind = collider, _kind(entrant)
    solid.bearing = entrant.bearing
    solid.half = ZERO if entrant.as_ball else collider.half
    solid.radius = INNER * collider.girth if entrant.as_ball else collider.radius
    solid.position, solid.axes, solid.travel = placed.position - origin, placed.axes, placed.travel


@inline
def arrange(meeting: Meeting, a: Entrant, b: Entrant) -> bool:
    """Gives whether `b` became the first solid. The origin is that of the first."""
    swapped = _kind(a) > _kind(b)
    origin = b.placed.position if swapped else a.placed.position
    _fill(meeting.second if swapped else meeting.first, a, origin)
    _fill(meeting.first if swapped else meeting.second, b, origin)
    meeting.girth = min(a.collider.girth, b.collider.girth)
    meeting.reach = min(a.collider.reach, b.collider.reach)
    return swapped
