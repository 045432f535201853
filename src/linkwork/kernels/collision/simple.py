"""The pairs that have a closed form: those with a plane, a sphere, or two capsules."""

import math

from linkwork.kernels.algebra.vectors import Vec3, X, Z, cross, dot, norm
from linkwork.kernels.collision.patches import (
    LEVEL,
    add,
    begin,
    clip_edges,
    core_clearance,
    separation,
)
from linkwork.kernels.collision.solids import (
    TINY,
    across,
    main_axis,
    nearest_in_box,
    placed,
    summit,
    trace,
    unit,
)
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.meeting import Meeting, Touch
from linkwork.kernels.records.shape import Carrier, ShapeKind

COINCIDENT = 1e-9  # of the reach: cores that are closer than this give no direction


@inline
def _drop(meeting: Meeting, point: Vec3, origin: Vec3) -> None:
    """Add a point of the first core, with its foot on the second's face through `origin`."""
    normal = meeting.patch.normal
    add(meeting, Touch(point, point + normal * dot(normal, origin - point)))


@kernel
def meet_plane(meeting: Meeting) -> None:
    solid, origin, down = meeting.first, meeting.second.position, -meeting.second.axes.z
    begin(meeting.patch, down, Carrier.SECOND)
    d = solid.axes @ down
    height = dot(down, origin - solid.position) - core_clearance(meeting, down)
    if height > dot(abs(d), solid.half):
        return
    if solid.kind == ShapeKind.HULL:
        vertices = solid.collider.vertices
        if dot(vertices[summit(solid.collider, d)], d) < height:
            return
        for vertex in vertices:
            if dot(vertex, d) >= height:
                _drop(meeting, placed(solid, vertex), origin)
        return
    outline = meeting.first_outline
    trace(solid, down, outline)
    for corner in part(outline.corners, 0, outline.count):
        _drop(meeting, corner, origin)


@inline
def _clamped(value: float, bound: float) -> float:
    return max(-bound, min(bound, value))


@inline
def nearest_on_segments(p: Vec3, u: Vec3, a: float, q: Vec3, v: Vec3, b: float) -> Touch:
    """Between p + s u and q + t v, for unit vectors u and v, |s| <= a and |t| <= b."""
    skew, cosine, offset = cross(u, v), dot(u, v), q - p
    s = _clamped(dot(cross(offset, v), skew) / max(dot(skew, skew), TINY), a)
    t = _clamped(s * cosine - dot(offset, v), b)
    return Touch(p + u * _clamped(t * cosine + dot(offset, u), a), q + v * t)


@kernel
def meet_rounds(meeting: Meeting) -> None:
    """Spheres and capsules."""
    a, b, patch = meeting.first, meeting.second, meeting.patch
    touch = nearest_on_segments(a.position, a.axes.z, a.half.z, b.position, b.axes.z, b.half.z)
    between = touch.second - touch.first
    if norm(between) <= COINCIDENT * meeting.reach:
        between = cross(a.axes.z, b.axes.z)
        if norm(between) <= COINCIDENT:
            between = across(b.axes.z) if b.kind == ShapeKind.CAPSULE else Z
    normal = unit(between)
    begin(patch, normal, Carrier.NEITHER)
    if a.kind == ShapeKind.CAPSULE:
        if dot(normal, touch.second - touch.first) > core_clearance(meeting, normal):
            return
        trace(a, normal, meeting.first_outline)
        trace(b, -normal, meeting.second_outline)
        clip_edges(meeting)
    if patch.nearest > separation(meeting, normal, touch) + LEVEL * meeting.girth:
        add(meeting, touch)


@inline
def _nearest_in_cylinder(point: Vec3, half: Vec3) -> tuple[Vec3, Vec3]:
    """As in the rectangle that a plane through its axis cuts from it."""
    flat = Vec3(point.x, point.y, 0.0)
    out = unit(flat) if norm(flat) > COINCIDENT * half.x else X
    on, normal = nearest_in_box(Vec3(norm(flat), 0.0, point.z), Vec3(half.x, 2.0 * half.x, half.z))
    return out * on.x + Z * on.z, out * normal.x + Z * normal.z


@kernel
def meet_sphere(meeting: Meeting) -> None:
    """With a box or a cylinder."""
    centre, solid = meeting.first.position, meeting.second
    point, box = solid.axes @ (centre - solid.position), solid.kind == ShapeKind.BOX
    on, normal = (
        nearest_in_box(point, solid.half) if box else _nearest_in_cylinder(point, solid.half)
    )
    flat = abs(normal[main_axis(normal) if box else 2]) == 1.0
    begin(meeting.patch, -(normal @ solid.axes), Carrier.SECOND if flat else Carrier.NEITHER)
    add(meeting, Touch(centre, placed(solid, on)))


@kernel
def meet_capsule_on_box(meeting: Meeting) -> bool:
    """Gives whether the whole capsule is over one face, which is the only case that it settles."""
    capsule, box = meeting.first, meeting.second
    end = capsule.axes.z * capsule.half.z
    centre, reach = box.axes @ (capsule.position - box.position), abs(box.axes @ end)
    on, normal = nearest_in_box(centre, box.half)
    axis = main_axis(normal)
    beyond = abs(centre) + reach - box.half
    if max(beyond[(axis + 1) % 3], beyond[(axis + 2) % 3]) > 0.0:
        return False
    if math.fabs(centre[axis]) - reach[axis] < box.half[axis]:
        return False
    begin(meeting.patch, -(normal @ box.axes), Carrier.SECOND)
    _drop(meeting, capsule.position + end, placed(box, on))
    _drop(meeting, capsule.position - end, placed(box, on))
    return True
