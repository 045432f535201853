"""The narrow phase: the stage that finds where two shapes meet, or may within the step."""

import math

from linkwork.kernels.algebra.vectors import ZERO, Vec3, dot, norm, transpose
from linkwork.kernels.collision.bounds import around, next_leaf, turned_half
from linkwork.kernels.collision.boxes import meet_boxes
from linkwork.kernels.collision.convex import meet_convex, meet_flat_side
from linkwork.kernels.collision.outlines import meet_line, meet_outlines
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
from linkwork.kernels.records.meeting import MOST_TOUCHES, SKIN, Meeting, Patch, Solid, Touch
from linkwork.kernels.records.shape import MOST_POINTS, ShapeKind, Triangle

OVERSHOOT = 1e-3  # of the girth: how far past touching the first solid is moved
GRAZING = 1e-4  # the angle between the travel and a plane up to which it runs along that
MOST_ADVANCES = 16
SAME_NORMAL = 0.99995  # the cosine from which on two triangles share a patch


@kernel
def _meet_here(meeting: Meeting) -> None:
    a, b = meeting.first.kind, meeting.second.kind
    if meeting.first.collider.flat:
        meet_outlines(meeting)
    elif b == ShapeKind.TRIANGLE:
        meet_triangle(meeting)
    elif b <= ShapeKind.CAPSULE:
        meet_rounds(meeting)
    elif a == ShapeKind.SPHERE and b != ShapeKind.HULL:
        meet_sphere(meeting)
    elif a == ShapeKind.BOX and b == ShapeKind.BOX:
        meet_boxes(meeting)
    elif not (b == ShapeKind.BOX and meet_capsule_on_box(meeting)) and not meet_flat_side(meeting):
        meet_convex(meeting)


@inline
def _is_crossed(meeting: Meeting, closing: float) -> bool:
    """Whether the solids, not overlapping yet, get past the patch's plane by closing in so far."""
    nearest = meeting.patch.nearest
    return nearest > -0.5 * OVERSHOOT * meeting.girth and closing > max(nearest, 0.0)


@kernel
def _meet_ahead(meeting: Meeting) -> Vec3:
    """Move the first solid along the relative travel until it touches, and give that move.

    A patch holds two solids apart by a plane. The one between them now could stop a solid that
    would fly past, and has the wrong normal for a glancing blow. Newton's method on the distance,
    which is convex in the time, finds the blow; past the nearest point, the secant method finds
    that instead, where the plane is along the travel.
    """
    first, patch = meeting.first, meeting.patch
    travel, overshoot = first.travel - meeting.second.travel, OVERSHOOT * meeting.girth
    _meet_here(meeting)
    if patch.count == 0 or dot(travel, travel) < overshoot * overshoot:
        return ZERO
    time, grazing, closing = 0.0, GRAZING * norm(travel), dot(patch.normal, travel)
    early, early_closing, late, late_closing = 0.0, closing, 1.0, 0.0
    if not _is_crossed(meeting, closing - grazing):
        return ZERO
    for _ in range(MOST_ADVANCES):
        if late_closing < 0.0:
            time = early + (late - early) * early_closing / (early_closing - late_closing)
        else:
            time = min(1.0, time + (patch.nearest + overshoot) / closing)
        first.position, meeting.advanced = travel * time, True
        _meet_here(meeting)
        closing = dot(patch.normal, travel)
        if patch.count == 0:
            break
        if closing < -grazing:
            late, late_closing = time, closing
        elif _is_crossed(meeting, closing * (1.0 - time) - grazing):
            early, early_closing = time, closing
        else:
            break
    if closing < -grazing:
        patch.count = 0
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


@inline
def _take_triangle(solid: Solid, item: int) -> Triangle:
    triangle = solid.collider.triangles[item]
    for corner in range(3):
        solid.corners[corner] = placed(solid, solid.collider.vertices[triangle.corners[corner]])
    return triangle


@kernel
def _meet_mesh(meeting: Meeting) -> None:
    first, second, mesh = meeting.first, meeting.second, meeting.second.collider
    half = turned_half(first.half, first.axes @ transpose(second.axes))
    half += first.radius + meeting.stray + norm(second.travel)
    bounds = around(second.axes @ -second.position, half, second.axes @ first.travel)
    second.kind, patch, index = ShapeKind.TRIANGLE, meeting.patch, -1
    nearest, nearest_item, kept = SKIN * meeting.girth, -1, math.inf
    while True:
        index = next_leaf(mesh.branches, index + 1, bounds)
        if index == len(mesh.branches):
            break
        triangle = _take_triangle(second, mesh.branches[index].item)
        move = _meet_ahead(meeting)
        if meeting.patch.count > 0:
            if patch.nearest < nearest and dot(move, move) == 0.0:
                nearest, nearest_item = patch.nearest, mesh.branches[index].item
            smooth(meeting, triangle)
        _move_back(meeting, move)
        if meeting.patch.count > 0:
            kept = min(kept, patch.nearest)
            _merge(meeting)
    # At a saddle, each triangle's normal can be covered by another's.
    if nearest_item >= 0 and nearest < kept - SKIN * meeting.girth:
        _take_triangle(second, nearest_item)
        _meet_here(meeting)
        _merge(meeting)
    second.kind = ShapeKind.MESH
    for merged in part(meeting.patches, 0, meeting.patch_count):
        thin(meeting, merged)


@kernel
def meet(meeting: Meeting) -> None:
    """The first solid is at the origin."""
    meeting.patch_count, meeting.advanced = 0, False
    if meeting.second.kind == ShapeKind.MESH:
        _meet_mesh(meeting)
        return
    if meeting.second.kind != ShapeKind.PLANE:
        _move_back(meeting, _meet_ahead(meeting))
    elif meeting.first.collider.flat:
        meet_line(meeting)
    else:
        meet_plane(meeting)
    if meeting.patch.count > MOST_POINTS:
        thin(meeting, meeting.patch)
    if meeting.patch.count > 0:
        _merge(meeting)
