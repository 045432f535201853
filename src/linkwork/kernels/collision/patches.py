"""Collects the points of a patch, clips faces to each other, and keeps the four that matter."""

import math

from linkwork.kernels.algebra.vectors import Vec3, cross, dot, norm
from linkwork.kernels.collision.solids import placed, unit
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.meeting import MOST_TOUCHES, Meeting, Outline, Patch, Touch
from linkwork.kernels.records.shape import ShapeKind

BRIM = 1e-9  # of the reach: a corner that is this far outside a face still counts as on it
LEVEL = 1e-6  # of the girth: separations that differ by less count as the same
LOW = 0.01  # of the girth: a point that is this much farther off counts half as much
DISTINCT = 1e-3  # of the girth: points that are closer, to a point or to a line, add nothing
IN_LINE = 0.1  # how much lengthening a line of points counts, against widening it
ABREAST = 0.05  # of the girth: how far to its side an edge still bears on another
PARALLEL = 0.1  # the sine up to which two edges touch along a length


@inline
def clearance(meeting: Meeting, normal: Vec3) -> float:
    """How far the surfaces can close in along a normal. Either solid may be stopped on its way."""
    forward, back = dot(normal, meeting.first.travel), dot(normal, meeting.second.travel)
    return meeting.stray + max(0.0, forward) + max(0.0, -back)


@inline
def core_clearance(meeting: Meeting, normal: Vec3) -> float:
    return clearance(meeting, normal) + meeting.first.radius + meeting.second.radius


@inline
def begin(patch: Patch, normal: Vec3, carrier: int) -> None:
    patch.normal, patch.carrier, patch.count, patch.nearest = normal, carrier, 0, math.inf


@inline
def separation(meeting: Meeting, normal: Vec3, touch: Touch) -> float:
    return dot(normal, touch.second - touch.first) - meeting.first.radius - meeting.second.radius


@kernel
def add(meeting: Meeting, touch: Touch) -> None:
    """Put a touch into the patch in hand, unless the surfaces cannot meet there in this step."""
    patch = meeting.patch
    apart = separation(meeting, patch.normal, touch)
    if apart <= clearance(meeting, patch.normal):
        if patch.count == MOST_TOUCHES:
            thin(meeting, patch)
        patch.touches[patch.count] = touch
        patch.count, patch.nearest = patch.count + 1, min(patch.nearest, apart)


@inline
def _weight(meeting: Meeting, patch: Patch, touch: Touch) -> float:
    higher = max(0.0, separation(meeting, patch.normal, touch) - patch.nearest)
    return 1.0 / (LOW * meeting.girth + higher)


@inline
def _keep(patch: Patch, index: int) -> None:
    touches = patch.touches
    touches[patch.count], touches[index] = touches[index], touches[patch.count]
    patch.count += 1


@kernel
def thin(meeting: Meeting, patch: Patch) -> None:
    """Keep the deepest touch, and then up to three that each widen the patch most.

    Those that are nearly as deep are preferred, since they will bear the load.
    """
    touches, normal = part(patch.touches, 0, patch.count), patch.normal
    deepest, outermost, least = 0, -1.0, DISTINCT * meeting.girth
    for index in range(len(touches)):
        if separation(meeting, normal, touches[index]) <= patch.nearest + LEVEL * meeting.girth:
            out = norm(touches[index].first - touches[0].first)
            if out > outermost * (1.0 + LEVEL):
                deepest, outermost = index, out
    patch.count = 0
    _keep(patch, deepest)
    while patch.count < 4:
        kept, chosen, best = patch.count, -1, 0.0
        if kept == 3:  # put them anticlockwise
            a = touches[0].first
            if dot(cross(touches[1].first - a, touches[2].first - a), normal) < 0.0:
                touches[1], touches[2] = touches[2], touches[1]
        for index in range(kept, len(touches)):
            point = touches[index].first
            # Its distance from the first point, or twice the area that it adds outside an edge.
            gain, needed = norm(cross(point - touches[0].first, normal)), least
            if kept > 1:
                gain, needed = 0.0, least * meeting.girth
                for edge in range(kept):
                    a, b = touches[edge].first, touches[edge + 1 if edge + 1 < kept else 0].first
                    gain = max(gain, dot(cross(point - a, b - a), normal))
                    if kept == 2:
                        gain = max(gain, IN_LINE * dot(point - b, b - a))
            score = gain * _weight(meeting, patch, touches[index])
            if gain > needed and score > best * (1.0 + LEVEL):
                chosen, best = index, score
        if chosen < 0:
            return
        _keep(patch, chosen)


@inline
def _cut(given: Outline, kept: Outline, outward: Vec3, offset: float) -> None:
    """The part of an outline where outward . x <= offset."""
    count, before = 0, given.corners[given.count - 1]
    was = dot(outward, before) - offset
    for index in range(given.count):
        corner = given.corners[index]
        now = dot(outward, corner) - offset
        if (was > 0.0) != (now > 0.0) and (given.count > 2 or index == 1) and count < MOST_TOUCHES:
            kept.corners[count] = before + (corner - before) * (was / (was - now))
            count += 1
        if now <= 0.0 and count < MOST_TOUCHES:
            kept.corners[count] = corner
            count += 1
        before, was = corner, now
    kept.count = count


@inline
def _add_over(meeting: Meeting, face: Outline, point: Vec3, on_first: bool) -> None:
    normal = meeting.patch.normal
    foot = point - normal * (dot(face.normal, point - face.corners[0]) / dot(face.normal, normal))
    add(meeting, Touch(foot, point) if on_first else Touch(point, foot))


@kernel
def _add_vertices(meeting: Meeting, face: Outline, on_first: bool) -> None:
    """Those of a hull that are near a face and over it: its flat side may be many small faces."""
    hull = meeting.second if on_first else meeting.first
    up = meeting.patch.normal if on_first else -meeting.patch.normal
    d, corners = hull.axes @ face.normal, part(face.corners, 0, face.count)
    highest = core_clearance(meeting, meeting.patch.normal) * dot(up, face.normal)
    highest += dot(face.normal, corners[0] - hull.position)
    for vertex in hull.collider.vertices:
        if dot(vertex, d) <= highest:
            point, before, over = placed(hull, vertex), corners[face.count - 1], True
            for corner in corners:
                over &= dot(cross(corner - before, up), point - corner) <= 0.0
                before = corner
            if over:
                _add_over(meeting, face, point, on_first)


@kernel
def clip(meeting: Meeting, on_first: bool) -> None:
    """Add the corners of the part of one outline that lies over the other, which is a face.

    `on_first` says whose face that is. The other outline is used up.
    """
    face = meeting.first_outline if on_first else meeting.second_outline
    given = meeting.second_outline if on_first else meeting.first_outline
    up = meeting.patch.normal if on_first else -meeting.patch.normal
    kept, before = meeting.clipped, face.corners[face.count - 1]
    for corner in part(face.corners, 0, face.count):
        if given.count == 0:
            break
        outward = unit(cross(corner - before, up))
        _cut(given, kept, outward, dot(outward, corner) + BRIM * meeting.reach)
        given, kept, before = kept, given, corner
    for corner in part(given.corners, 0, given.count):
        _add_over(meeting, face, corner, on_first)
    if (meeting.second if on_first else meeting.first).kind == ShapeKind.HULL:
        _add_vertices(meeting, face, on_first)
        if meeting.patch.count > 1:
            thin(meeting, meeting.patch)


@kernel
def clip_edges(meeting: Meeting) -> None:
    """If the two outlines are edges side by side, add the ends of the length that they share."""
    a, b = meeting.first_outline.corners, meeting.second_outline.corners
    u, v = a[1] - a[0], b[1] - b[0]
    skew = cross(u, v)
    if dot(skew, skew) >= PARALLEL**2 * dot(u, u) * dot(v, v):
        return
    p, q = dot(b[0] - a[0], u) / dot(u, u), dot(b[1] - a[0], u) / dot(u, u)
    low, high = max(0.0, min(p, q)), min(1.0, max(p, q))
    if high > low:
        for share in (low, high):
            touch = Touch(a[0] + u * share, b[0] + v * ((share - p) / (q - p)))
            aside = norm(cross(touch.second - touch.first, meeting.patch.normal))
            if aside <= ABREAST * meeting.girth:
                add(meeting, touch)
