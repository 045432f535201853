"""The stage that casts a ray, or finds what a shape overlaps."""

from linkwork.kernels.algebra.rotations import axes_of
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.collision.arrange import Entrant, arrange
from linkwork.kernels.collision.bounds import EVERYWHERE, around, next_leaf, turned_half
from linkwork.kernels.collision.filters import seen_as
from linkwork.kernels.collision.rays import hit, next_on_ray
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.records.probe import Probe
from linkwork.kernels.records.shape import Collider, ShapeKind


@inline
def _is_wanted(request: Probe, collider: Collider) -> bool:
    for body in request.ignored:
        if body == collider.body:
            return False
    return seen_as(collider) & request.mask != 0


@inline
def _cast(request: Probe) -> None:
    collision, ray, local, index = request.collision, request.ray, request.local, -1
    branches = collision.planting.branches
    while True:
        index = next_on_ray(branches, index + 1, ray)
        if index == len(branches):
            break
        row = branches[index].item
        collider, placed = collision.world.colliders[row], collision.placed[row]
        local.origin = placed.axes @ (ray.origin - placed.position)
        local.direction, local.length = placed.axes @ ray.direction, ray.length
        if not (_is_wanted(request, collider) and hit(local, collider)):
            continue
        # A tie goes to the first row, whatever the shape of the tree.
        if request.hit_count == 0 or local.length < ray.length or row < request.hits[0]:
            ray.length, ray.normal = local.length, local.normal @ placed.axes
            request.hits[0], request.hit_count = row, 1


@inline
def _overlap(request: Probe) -> None:
    collision, shape, own, index = request.collision, request.shape, request.placed, -1
    branches, meeting = collision.planting.branches, collision.meeting
    own.position, own.axes = shape.frame.position, axes_of(shape.frame.orientation)
    bounds = around(own.position, turned_half(shape.half, own.axes) + shape.radius, ZERO)
    if shape.kind == ShapeKind.PLANE:
        bounds = EVERYWHERE
    while True:
        index = next_leaf(branches, index + 1, bounds)
        if index == len(branches):
            break
        row = branches[index].item
        collider = collision.world.colliders[row]
        if min(collider.kind, shape.kind) < ShapeKind.PLANE and _is_wanted(request, collider):
            other = Entrant(collider, collision.placed[row], ZERO, False)
            arrange(meeting, Entrant(shape, own, ZERO, False), other)
            meeting.stray = 0.0
            run(collision.meet, meeting)
            if meeting.patch_count > 0:
                request.hits[request.hit_count] = row
                request.hit_count += 1


@kernel
def probe(request: Probe) -> None:
    collision = request.collision
    if collision.stale or collision.dt != 0.0 or request.surveyed != collision.world.revision:
        collision.dt = 0.0
        run(collision.survey, collision)
        request.surveyed = collision.world.revision
    request.hit_count = 0
    if request.is_ray:
        _cast(request)
    else:
        _overlap(request)
