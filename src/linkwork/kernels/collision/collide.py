"""The stage that finds a step's manifolds. It changes nothing in the world."""

import math

from linkwork.kernels.algebra.rotations import conjugate, rotate
from linkwork.kernels.algebra.vectors import ZERO, norm
from linkwork.kernels.collision.arrange import Entrant, arrange
from linkwork.kernels.collision.bounds import overlapping
from linkwork.kernels.collision.caps import bearing_of, may_tip
from linkwork.kernels.collision.filters import friction_of
from linkwork.kernels.collision.manifolds import (
    carry_over,
    drift,
    heir,
    inherit,
    relative_pose,
    write,
)
from linkwork.kernels.jit.declare import Table, inline, kernel, part, run
from linkwork.kernels.records.collision import Collision, Pair
from linkwork.kernels.records.meeting import SKIN
from linkwork.kernels.records.shape import Carrier, Collider, Manifold, ShapeKind
from linkwork.kernels.records.world import BodyKind

STILL = 0.25 * SKIN  # of the girth: shapes that moved less on each other keep their points


@inline
def _append(collision: Collision, pair: Pair, a: Collider, b: Collider) -> Manifold:
    collision.found_count += 1
    if collision.found_count > len(collision.found):
        raise MemoryError
    manifold = collision.found[collision.found_count - 1]
    manifold.first_shape, manifold.second_shape = pair.first, pair.second
    manifold.first_body, manifold.second_body, manifold.age = a.body, b.body, max(a.age, b.age)
    manifold.restitution = max(a.restitution, b.restitution)
    return manifold


@inline
def _is_cheap(a: Collider, b: Collider) -> bool:
    """Whether finding its points costs no more than keeping them."""
    first, second = min(a.kind, b.kind), max(a.kind, b.kind)
    if second == ShapeKind.PLANE:
        return first <= ShapeKind.CAPSULE
    return second <= ShapeKind.CAPSULE or (first == ShapeKind.SPHERE and second < ShapeKind.HULL)


@inline
def _stray(collision: Collision, pair: Pair, a: Collider, b: Collider) -> float:
    at_a, at_b = collision.placed[pair.first], collision.placed[pair.second]
    stray = at_a.stray + at_b.stray
    if a.kind == ShapeKind.PLANE or b.kind == ShapeKind.PLANE:
        turn = at_a.turn if a.kind == ShapeKind.PLANE else at_b.turn
        if turn > 0.0:
            stray += turn * (norm(at_b.position - at_a.position) + min(a.reach, b.reach))
    return stray


@inline
def _keep(collision: Collision, pair: Pair, olds: Table[Manifold], start: int) -> bool:
    """Use a pair's old manifolds again, if they are still good."""
    world, old = collision.world, olds[0]
    a, b = world.colliders[pair.first], world.colliders[pair.second]
    at_a, at_b = collision.placed[pair.first], collision.placed[pair.second]
    awake, still = at_a.awake or at_b.awake, STILL * min(a.girth, b.girth)
    if (
        awake
        and _stray(collision, pair, a, b) + at_a.distance + at_b.distance + still > old.cleared
    ):
        return False
    pose = world.bodies[a.body].pose
    relative = relative_pose(pose, world.bodies[b.body].pose)
    lever_a = math.inf if a.kind == ShapeKind.PLANE else a.lever
    lever_b = math.inf if b.kind == ShapeKind.PLANE else b.lever
    if awake and not drift(old, relative, lever_a, lever_b) < still:
        return False
    if awake and (may_tip(collision, pair.first, olds) or may_tip(collision, pair.second, olds)):
        return False
    for index in range(len(olds)):
        manifold = _append(collision, pair, a, b)
        carry_over(manifold, olds[index], pose, relative)
        manifold.friction, manifold.previous = old.friction, start + index
    return True


@inline
def _is_bullet(collision: Collision, row: int) -> bool:
    """Whether a shape that is not a ball may get farther than its own thickness in this step."""
    collider = collision.world.colliders[row]
    body = collision.world.bodies[collider.body]
    far = collision.placed[row].distance + body.surge * collision.dt > 2.0 * collider.girth
    return far and body.kind == BodyKind.DYNAMIC and collider.kind != ShapeKind.SPHERE


@inline
def _entrant(collision: Collision, row: int, olds: Table[Manifold], guarding: bool) -> Entrant:
    collider = collision.world.colliders[row]
    bearing = bearing_of(collision, row, olds) if collider.kind == ShapeKind.CYLINDER else ZERO
    return Entrant(
        collider, collision.placed[row], bearing, guarding and _is_bullet(collision, row)
    )


@kernel
def _meet(collision: Collision, pair: Pair, olds: Table[Manifold], guarding: bool) -> None:
    world, meeting = collision.world, collision.meeting
    first = _entrant(collision, pair.first, olds, guarding)
    second = _entrant(collision, pair.second, olds, guarding)
    a, b = first.collider, second.collider
    swapped = arrange(meeting, first, second)
    meeting.stray = _stray(collision, pair, a, b) + SKIN * meeting.girth
    run(collision.meet, meeting)
    pose_a, pose_b = world.bodies[a.body].pose, world.bodies[b.body].pose
    for patch in part(meeting.patches, 0, meeting.patch_count):
        manifold = _append(collision, pair, a, b)
        write(manifold, meeting, patch, swapped)
        manifold.friction = friction_of(collision, pair.first, pair.second)
        carrier = pose_b if manifold.carrier == Carrier.SECOND else pose_a
        manifold.own_normal = rotate(conjugate(carrier.orientation), manifold.normal)
        manifold.relative = relative_pose(pose_a, pose_b)
        manifold.cleared = -1.0 if meeting.advanced or _is_cheap(a, b) else meeting.stray


@kernel
def _find(collision: Collision, pair: Pair, olds: Table[Manifold], start: int) -> None:
    before = collision.found_count
    _meet(collision, pair, olds, False)
    if collision.found_count == before:
        return
    # A bullet that is set spinning turns its points away, but no turn moves a ball inside it.
    if _is_bullet(collision, pair.first) or _is_bullet(collision, pair.second):
        _meet(collision, pair, olds, True)
    found = part(collision.found, before, collision.found_count)
    for index in range(len(olds)):
        chosen = heir(found, olds[index])
        if chosen >= 0:
            found[chosen].previous = start + index
            inherit(found[chosen], olds[index], collision.meeting.reach)


@inline
def _is_before(manifold: Manifold, first: int, second: int) -> bool:
    return manifold.first_shape < first or (
        manifold.first_shape == first and manifold.second_shape < second
    )


@kernel
def collide(collision: Collision) -> None:
    run(collision.survey, collision)
    world, swept = collision.world, collision.swept
    before = part(world.manifolds, 0, world.manifold_count)
    stop = collision.found_count = 0
    for pair in part(collision.pairs, 0, collision.pair_count):
        first, second = pair.first, pair.second
        if not overlapping(swept[first], swept[second]):
            continue
        while stop < len(before) and _is_before(before[stop], first, second):
            stop += 1
        start = stop
        while stop < len(before) and _is_before(before[stop], first, second + 1):
            stop += 1
        age = max(world.colliders[first].age, world.colliders[second].age)
        olds = part(before, start, stop if stop > start and before[start].age == age else start)
        if len(olds) > 0 and _keep(collision, pair, olds, start):
            continue
        if collision.placed[first].awake or collision.placed[second].awake:
            _find(collision, pair, olds, start)
