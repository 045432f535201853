"""Turns a world's colliders into the cores and sites of its one tree."""

import math

from linkwork.kernels.algebra.plane import XY
from linkwork.kernels.algebra.rotations import Frame, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3, Z, norm
from linkwork.kernels.collision.filters import friction_of, index_rules, may_collide
from linkwork.kernels.jit.arena import carve, integers
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.collision import Collision
from linkwork.kernels.records.shape import Collider, ShapeKind
from linkwork.kernels.records.solo import Solo
from linkwork.kernels.records.swift import NO_DOF, Swift
from linkwork.kernels.records.world import World

MOST_COLLIDERS = 64  # all pairs of them are looked at in each substep
MOST_CORNERS = 8  # of a polygon
UNFIT = -1


@inline
def _segment_of(world: World, collider: Collider) -> int:
    body = world.bodies[collider.body]
    return world.trees[body.tree].links[body.link].segment if body.tree != 0 else 0


@kernel
def _site_count(world: World, a: Collider, b: Collider) -> int:
    """How many sites two shapes need, or UNFIT.

    Two capsules get one, which rocks when they lie side by side. Only a tree's own limbs may.
    """
    first, second = min(a.kind, b.kind), max(a.kind, b.kind)
    if max(a.restitution, b.restitution) > 0.0:
        return UNFIT
    if second == ShapeKind.PLANE:
        corners, ring = 8 if first == ShapeKind.BOX else UNFIT, len(a.vertices) + len(b.vertices)
        if world.flat and ring <= MOST_CORNERS:
            corners = ring
        return 1 if first == ShapeKind.SPHERE else 2 if first == ShapeKind.CAPSULE else corners
    limbs = min(_segment_of(world, a), _segment_of(world, b)) > 0
    return 1 if second <= ShapeKind.CAPSULE and (limbs or first == ShapeKind.SPHERE) else UNFIT


@kernel
def _visit_pairs(collision: Collision, swift: Swift) -> int:
    """Count the sites, or give UNFIT. Fills them in if there is room."""
    world, count = collision.world, 0
    for first in range(1, len(world.colliders)):
        for second in range(first + 1, len(world.colliders)):
            a, b = world.colliders[first], world.colliders[second]
            if min(a.kind, b.kind) == ShapeKind.VACANT or not may_collide(collision, first, second):
                continue
            own = _site_count(world, a, b)
            if own == UNFIT:
                return UNFIT
            for corner in range(own if len(swift.sites) > 0 else 0):
                site = swift.sites[count + corner]
                site.on_plane, site.corner = max(a.kind, b.kind) == ShapeKind.PLANE, corner
                site.first = second if b.kind == ShapeKind.PLANE else first
                site.second = first + second - site.first
                site.friction = friction_of(collision, first, second)
                site.size = min(a.reach, b.reach)
            count += own
    return count


@kernel
def list_sites(swift: Swift, collision: Collision) -> bool:
    """Gives whether all shapes that may meet can do so on sites. Each collider has a core."""
    arena, colliders = collision.arena, collision.world.colliders
    if len(colliders) > MOST_COLLIDERS:
        return False
    index_rules(collision)
    count = _visit_pairs(collision, swift)
    if count == UNFIT:
        return False
    swift.cores = carve(arena, swift.cores, len(colliders))
    swift.sites, swift.grips = carve(arena, swift.sites, count), carve(arena, swift.grips, count)
    swift.near = integers(arena, count)
    _visit_pairs(collision, swift)
    return True


@inline
def _corner(collider: Collider, index: int) -> Vec3:
    """Of a box or a polygon, or an end of a capsule's axis, or a sphere's centre."""
    if collider.kind == ShapeKind.HULL:
        return collider.vertices[index]
    x, y, z = (index >> 2) * 2.0 - 1.0, (index >> 1 & 1) * 2.0 - 1.0, (index & 1) * 2.0 - 1.0
    return collider.half * Vec3(x, y, z)


@inline
def _frame_in_segment(world: World, collider: Collider) -> Frame:
    body = world.bodies[collider.body]
    return world.trees[body.tree].links[body.link].mount @ collider.frame


@inline
def _turned(collider: Collider, frame: Frame, vector: Vec3) -> Vec3:
    """Rounding must not lift an outline off its plane."""
    turned = rotate(frame.orientation, vector)
    return turned * XY if collider.flat else turned


@kernel
def shape_cores(solo: Solo) -> None:
    swift, world = solo.swift, solo.island.world
    swift.girth, swift.smallest, swift.lever = math.inf, math.inf, 0.0
    for row in range(len(swift.cores)):
        core, collider = swift.cores[row], world.colliders[row]
        core.segment, core.last = _segment_of(world, collider), NO_DOF
        core.radius, core.half, core.reach = collider.radius, collider.half.z, collider.reach
        if core.segment != 0:
            frame = _frame_in_segment(world, collider)
            core.own_centre, core.own_axis = frame.position, _turned(collider, frame, Z)
            core.last = swift.tree.segments[core.segment].last - 1
            swift.girth = min(swift.girth, collider.girth)
            swift.lever = max(swift.lever, norm(frame.position) + norm(collider.half))
    for site in swift.sites:
        swift.smallest, site.own_point = min(swift.smallest, site.size), ZERO
        if site.on_plane:
            collider = world.colliders[site.second]
            frame = _frame_in_segment(world, collider)
            site.own_point = frame.position + _turned(
                collider, frame, _corner(collider, site.corner)
            )
        else:
            swift.cores[site.first].paired = swift.cores[site.second].paired = True


@kernel
def place_fixed_cores(solo: Solo) -> None:
    world, cores = solo.island.world, solo.swift.cores
    for row in range(1, len(cores)):
        if cores[row].segment == 0:
            frame = world.bodies[world.colliders[row].body].pose @ world.colliders[row].frame
            cores[row].centre, cores[row].axis = (
                frame.position,
                _turned(world.colliders[row], frame, Z),
            )
