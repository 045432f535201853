"""The broad phase: the stage that places every collider and lists the pairs that may meet.

The list holds every pair whose swept bounds overlap, in order, and some more. Its user tests those
bounds, so what is found depends on the world alone and not on when the list was made.
"""

from linkwork.kernels.algebra.rotations import axes_of
from linkwork.kernels.algebra.vectors import ZERO, Vec3, norm
from linkwork.kernels.collision.bounds import (
    EVERYWHERE,
    FAR,
    around,
    contains,
    joined,
    next_leaf,
    refit,
    turned_half,
)
from linkwork.kernels.collision.filters import index_rules, may_collide
from linkwork.kernels.jit.arena import carve, integers
from linkwork.kernels.jit.declare import Table, inline, kernel, part, run
from linkwork.kernels.records.collision import Collision, Leaf, Pair, Placed
from linkwork.kernels.records.meeting import SKIN
from linkwork.kernels.records.shape import Bounds, Collider, ShapeKind
from linkwork.kernels.records.world import Body, BodyKind

FEW = 32  # colliders: up to here it is cheaper to list all pairs once
SLACK = 0.15  # of a shape's reach: how much larger its loose bounds are
STEPS_AHEAD = 3.0  # that loose bounds stretch along the travel


@kernel
def _lay_out(collision: Collision) -> None:
    arena, colliders, planting = collision.arena, collision.world.colliders, collision.planting
    rows, used = len(colliders), 0
    for collider in colliders:
        used += collider.kind != ShapeKind.VACANT
    arena.used = collision.pair_count = 0
    index_rules(collision)
    collision.placed = carve(arena, collision.placed, rows)
    collision.swept = carve(arena, collision.swept, rows)
    collision.loose = planting.bounds = carve(arena, collision.loose, rows)
    collision.escaped = part(carve(arena, collision.escaped, rows), 0, rows)
    collision.tallies = integers(arena, rows + 1)
    collision.pairs = carve(arena, collision.pairs, collision.pair_room)
    collision.spare_pairs = carve(arena, collision.pairs, collision.pair_room)
    planting.leaves = carve(arena, planting.leaves, used)
    planting.branches = carve(arena, planting.branches, max(0, 2 * used - 1))


@inline
def _place(placed: Placed, collider: Collider, body: Body, dt: float, fall: float) -> None:
    frame = body.pose @ collider.frame
    placed.position, placed.axes = frame.position, axes_of(frame.orientation)
    placed.travel = body.twist.linear * dt
    placed.distance, placed.turn = norm(placed.travel), norm(body.twist.angular) * dt
    placed.stray = min(placed.turn, 2.0) * collider.lever
    placed.awake = placed.distance + placed.turn > 0.0
    if body.kind == BodyKind.DYNAMIC:
        placed.awake = not body.asleep
        # One that is fast enough to pass through a wall may be turned toward any wall in reach.
        placed.stray += fall + body.surge * dt + max(0.0, placed.distance - collider.girth)


@inline
def _swept(placed: Placed, collider: Collider) -> Bounds:
    if collider.kind == ShapeKind.PLANE:
        up = placed.axes.z
        if placed.turn == 0.0 and up.x == 0.0 and up.y == 1.0 and up.z == 0.0:
            return Bounds(EVERYWHERE.lower, Vec3(FAR, placed.position.y + placed.distance, FAR))
        if placed.turn > 0.0 or up.x != 0.0 or up.y != 0.0 or up.z < 0.0:
            return EVERYWHERE
        return Bounds(EVERYWHERE.lower, Vec3(FAR, FAR, placed.position.z + placed.distance))
    skin = SKIN * collider.girth if collider.kind != ShapeKind.MESH else 0.0
    half = turned_half(collider.half, placed.axes) + (collider.radius + placed.stray + skin)
    return around(placed.position, half, placed.travel)


@inline
def _loosened(swept: Bounds, placed: Placed, collider: Collider) -> Bounds:
    if not placed.awake or collider.kind == ShapeKind.PLANE:
        return swept
    slack = around(ZERO, ZERO + SLACK * collider.reach, placed.travel * STEPS_AHEAD)
    return joined(swept, Bounds(swept.lower + slack.lower, swept.upper + slack.upper))


@kernel
def _place_all(collision: Collision) -> int:
    """Gives how many left their loose bounds."""
    world, dt, escapes = collision.world, collision.dt, 0
    fall, few = 0.5 * norm(world.gravity) * dt * dt, len(world.colliders) <= FEW
    for row in range(1, len(world.colliders)):
        collider, placed = world.colliders[row], collision.placed[row]
        if collider.kind != ShapeKind.VACANT:
            body = world.bodies[collider.body]
            _place(placed, collider, body, dt, fall)
            placed.awake |= body.kind != BodyKind.DYNAMIC and body.moved >= world.tick
            collision.swept[row] = swept = _swept(placed, collider)
            collision.escaped[row] = collision.stale or not contains(collision.loose[row], swept)
            if collision.escaped[row]:
                collision.loose[row] = EVERYWHERE if few else _loosened(swept, placed, collider)
                escapes += 1
    return escapes


@kernel
def _update_tree(collision: Collision) -> None:
    planting, colliders = collision.planting, collision.world.colliders
    if not collision.stale and collision.escapes < len(planting.leaves):
        for branch in planting.branches:
            if branch.item >= 0:
                branch.bounds = collision.loose[branch.item]
        refit(planting.branches)
        return
    count = collision.escapes = 0
    for row in range(len(colliders)):
        if colliders[row].kind != ShapeKind.VACANT:
            planting.leaves[count] = Leaf(collision.placed[row].position, row)
            count += 1
    run(collision.plant, planting)


@kernel
def _sort_by(given: Table[Pair], into: Table[Pair], tallies: Table[int], first: bool) -> None:
    """A stable counting sort by one of the two rows."""
    for row in range(len(tallies)):
        tallies[row] = 0
    for pair in given:
        tallies[(pair.first if first else pair.second) + 1] += 1
    for row in range(1, len(tallies)):
        tallies[row] += tallies[row - 1]
    for pair in given:
        row = pair.first if first else pair.second
        into[tallies[row]] = pair
        tallies[row] += 1


@kernel
def _update_pairs(collision: Collision) -> None:
    pairs, escaped, branches = collision.pairs, collision.escaped, collision.planting.branches
    count = 0
    for pair in part(pairs, 0, collision.pair_count):
        if not (escaped[pair.first] or escaped[pair.second]):
            pairs[count] = pair
            count += 1
    for own in range(len(branches)):
        row = branches[own].item
        if row < 0 or not escaped[row]:
            continue
        bounds, index = branches[own].bounds, -1
        while True:
            index = next_leaf(branches, index + 1, bounds)
            if index == len(branches):
                break
            other = branches[index].item
            if (index > own or not escaped[other]) and may_collide(collision, row, other):
                if count < len(pairs):
                    pairs[count] = Pair(min(row, other), max(row, other))
                count += 1
    collision.pair_count = count
    if count > len(pairs):
        collision.stale = True
        raise MemoryError
    _sort_by(part(pairs, 0, count), collision.spare_pairs, collision.tallies, False)
    _sort_by(part(collision.spare_pairs, 0, count), pairs, collision.tallies, True)


@kernel
def survey(collision: Collision) -> None:
    if collision.stale:
        _lay_out(collision)
    escapes = _place_all(collision)
    if escapes > 0:
        collision.escapes += escapes
        _update_tree(collision)
        _update_pairs(collision)
    collision.stale = False
