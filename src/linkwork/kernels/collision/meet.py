"""The narrow phase: the stage that finds where two shapes meet, or may within the step."""

from linkwork.kernels.algebra.vectors import ZERO, Vec3, dot, norm, transpose
from linkwork.kernels.collision.bounds import around, next_leaf, turned_half
from linkwork.kernels.collision.boxes import meet_boxes
from linkwork.kernels.collision.convex import meet_convex
from linkwork.kernels.collision.patches import add, begin, thin
from linkwork.kernels.collision.simple import (
    meet_capsule_on_box,
    meet_plane,
    meet_rounds,
    meet_sphere,
)
from linkwork.kernels.collision.solids import placed
from linkwork.kernels.collision.triangles import meet_triangle, smooth
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.meeting import MOST_TOUCHES, Meeting, Patch, Touch
from linkwork.kernels.records.shape import MOST_POINTS, ShapeKind

OVERSHOOT = 1e-3  # of the girth: how far past touching the first solid is moved
MOST_ADVANCES = 12
SAME_NORMAL = 0.99995  # the cosine from which on two triangles share a patch


@kernel
def _meet_here(meeting: Meeting) -> None:
    a, b = meeting.first.kind, meeting.second.kind
    if b == ShapeKind.TRIANGLE:
        meet_triangle(meeting)
    elif b <= ShapeKind.CAPSULE:
        meet_rounds(meeting)
    elif a == ShapeKind.SPHERE and b != ShapeKind.HULL:
        meet_sphere(meeting)
    elif a == ShapeKind.BOX and b == ShapeKind.BOX:
        meet_boxes(meeting)
    elif not (b == ShapeKind.BOX and meet_capsule_on_box(meeting)):
        meet_convex(meeting)


@kernel
def _meet_ahead(meeting: Meeting) -> Vec3:
    """Move the first solid along the relative travel until it touches, and give that move.

    A patch holds two solids apart by a plane. The one between them now could stop a solid that
    would fly past, and has the wrong normal for a glancing blow. This is Newton's method on the
    distance, which is convex in the time.
    """
    first, patch = meeting.first, meeting.patch
    travel, start, time = first.travel - meeting.second.travel, first.position, 0.0
    overshoot = OVERSHOOT * meeting.girth
    _meet_here(meeting)
    for _ in range(MOST_ADVANCES):
        closing = dot(patch.normal, travel)
        if time > 0.0 and closing <= 0.0:
            patch.count = 0
        if patch.count == 0 or not 0.0 < patch.nearest < closing * (1.0 - time):
            break
        if norm(travel) < 2.0 * overshoot:
            break
        time = min(1.0, time + (patch.nearest + overshoot) / closing)
        first.position, meeting.advanced = start + travel * time, True
        _meet_here(meeting)
    return travel * time


@inline
def _move_back(meeting: Meeting, move: Vec3) -> None:
    patch = meeting.patch
    meeting.first.position = ZERO
    if dot(move, move) > 0.0:
        touches = part(patch.touches, 0, patch.count)
        begin(patch, patch.normal, patch.carrier)
        for touch in touches:
            add(meeting, Touch(touch.first - move, touch.second))


@inline
def _new_patch(meeting: Meeting) -> Patch:
    meeting.patch_count += 1
    if meeting.patch_count > len(meeting.patches):
        raise MemoryError
    patch = meeting.patches[meeting.patch_count - 1]
    begin(patch, meeting.patch.normal, meeting.patch.carrier)
    return patch


@kernel
def _merge(meeting: Meeting) -> None:
    """Put the patch in hand into the answer."""
    found, index = meeting.patch, 0
    while index < meeting.patch_count:
        if dot(meeting.patches[index].normal, found.normal) >= SAME_NORMAL:
            break
        index += 1
    patch = meeting.patches[index] if index < meeting.patch_count else _new_patch(meeting)
    if found.nearest < patch.nearest:
        patch.normal, patch.carrier, patch.nearest = found.normal, found.carrier, found.nearest
    for touch in part(found.touches, 0, found.count):
        if patch.count == MOST_TOUCHES:
            thin(meeting, patch)
        patch.touches[patch.count] = touch
        patch.count += 1


@kernel
def _meet_mesh(meeting: Meeting) -> None:
    first, second, mesh = meeting.first, meeting.second, meeting.second.collider
    half = turned_half(first.half, first.axes @ transpose(second.axes))
    half += first.radius + meeting.stray + norm(second.travel)
    bounds = around(second.axes @ -second.position, half, second.axes @ first.travel)
    second.kind, index = ShapeKind.TRIANGLE, -1
    while (index := next_leaf(mesh.branches, index + 1, bounds)) < len(mesh.branches):
        triangle = mesh.triangles[mesh.branches[index].item]
        for corner in range(3):
            second.corners[corner] = placed(second, mesh.vertices[triangle.corners[corner]])
        move = _meet_ahead(meeting)
        if meeting.patch.count > 0:
            smooth(meeting, triangle)
        _move_back(meeting, move)
        if meeting.patch.count > 0:
            _merge(meeting)
    second.kind = ShapeKind.MESH
    for patch in part(meeting.patches, 0, meeting.patch_count):
        thin(meeting, patch)


@kernel
def meet(meeting: Meeting) -> None:
    """The first solid is at the origin."""
    meeting.patch_count, meeting.advanced = 0, False
    if meeting.second.kind == ShapeKind.MESH:
        _meet_mesh(meeting)
        return
    if meeting.second.kind == ShapeKind.PLANE:
        meet_plane(meeting)
    else:
        _move_back(meeting, _meet_ahead(meeting))
    if meeting.patch.count > MOST_POINTS:
        thin(meeting, meeting.patch)
    if meeting.patch.count > 0:
        _merge(meeting)
