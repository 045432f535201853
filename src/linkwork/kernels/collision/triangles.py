"""A convex solid and one triangle of a mesh, which may be met from either side.

A triangle's edge or corner gives a normal only where the mesh has an edge or a corner that faces
that way. Any other is one that the triangle's neighbours cover, and would snag what slides by.
"""

from linkwork.kernels.algebra.vectors import Vec3, cross, dot
from linkwork.kernels.collision.convex import meet_convex
from linkwork.kernels.collision.patches import add, begin, clearance, clip, separation
from linkwork.kernels.collision.solids import farthest, support, trace, triangle_normal, unit
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.meeting import SKIN, Meeting, Touch
from linkwork.kernels.records.shape import Carrier, Triangle

RISING = 1e-4  # the slope from which on a neighbour covers a normal
LEVEL_EDGE = 1e-3  # the slope up to which a whole edge is touched, and not one of its ends
FLUSH = 0.9995  # the cosine from which on a solid lies flat on a triangle


@inline
def _toward(meeting: Meeting) -> Vec3:
    """The triangle's normal that points away from the solid's centre."""
    corners = meeting.second.corners
    normal = triangle_normal(corners)
    return normal if dot(normal, corners[0] - meeting.first.position) >= 0.0 else -normal


@inline
def _is_over(corners: Table[Vec3], point: Vec3) -> bool:
    a, b, c = corners[0] - point, corners[1] - point, corners[2] - point
    normal = cross(b - a, c - a)
    return min(dot(cross(a, b), normal), dot(cross(b, c), normal), dot(cross(c, a), normal)) >= 0.0


@inline
def _foot(meeting: Meeting, normal: Vec3, point: Vec3) -> Touch:
    return Touch(point, point + normal * dot(normal, meeting.second.corners[0] - point))


@kernel
def _meet_face(meeting: Meeting, normal: Vec3, whole: bool) -> None:
    """Along the triangle's own normal. Unless `whole`, only the solid's own corners count."""
    outline = meeting.first_outline
    begin(meeting.patch, normal, Carrier.SECOND)
    trace(meeting.first, normal, outline)
    if whole:
        trace(meeting.second, -normal, meeting.second_outline)
        clip(meeting, False)
    else:
        for corner in part(outline.corners, 0, outline.count):
            if _is_over(meeting.second.corners, corner):
                add(meeting, _foot(meeting, normal, corner))


@kernel
def meet_triangle(meeting: Meeting) -> None:
    normal = _toward(meeting)
    lowest = _foot(meeting, normal, support(meeting.first, normal))
    height = separation(meeting, normal, lowest)
    if height > clearance(meeting, normal):
        begin(meeting.patch, normal, Carrier.SECOND)
    elif height > -SKIN * meeting.girth and _is_over(meeting.second.corners, lowest.first):
        _meet_face(meeting, normal, True)
        if meeting.patch.nearest > height + RISING * meeting.girth:
            add(meeting, lowest)
    else:
        meet_convex(meeting)


@kernel
def _is_covered(meeting: Meeting, triangle: Triangle) -> bool:
    """Whether the mesh rises toward the solid, next to where the triangle is nearest to it."""
    solid, mesh = meeting.second, meeting.second.collider
    top = farthest(solid.corners, -meeting.patch.normal)
    up, after, before = solid.axes @ -meeting.patch.normal, (top + 1) % 3, (top + 2) % 3
    vertex = triangle.corners[top]
    peak = mesh.vertices[vertex]
    forth = unit(mesh.vertices[triangle.corners[after]] - peak)
    back = unit(mesh.vertices[triangle.corners[before]] - peak)
    if max(dot(forth, up), dot(back, up)) > -LEVEL_EDGE:
        ahead = dot(forth, up) >= dot(back, up)
        edge, far = forth if ahead else back, triangle.beyond[top if ahead else before]
        if far < 0:
            return False
        arm = mesh.vertices[far] - peak
        return dot(unit(arm - edge * dot(arm, edge)), up) > RISING
    for other in part(mesh.rings, mesh.fans[vertex], mesh.fans[vertex + 1]):
        if dot(unit(mesh.vertices[other] - peak), up) > RISING:
            return True
    return False


@kernel
def smooth(meeting: Meeting, triangle: Triangle) -> None:
    """Replace a patch whose normal is covered by one along the triangle's own normal."""
    patch = meeting.patch
    if patch.carrier == Carrier.SECOND or not _is_covered(meeting, triangle):
        return
    normal, nearest = _toward(meeting), patch.nearest
    _meet_face(meeting, normal, dot(normal, patch.normal) > FLUSH)
    if patch.nearest < min(nearest, 0.0) - SKIN * meeting.girth:
        patch.count = 0  # the solid reaches past the triangle's plane beside it, not through it
