"""Between a tree's sites and the world's manifolds, which are where their forces are kept."""

import math

from linkwork.kernels.algebra.rotations import Frame, Wrench, conjugate, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3, dot, norm
from linkwork.kernels.contacts.points import TOUCHING, is_current
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.shape import MOST_POINTS, Carrier, Manifold, PairMemory, PointMemory
from linkwork.kernels.records.solo import Solo
from linkwork.kernels.records.swift import Site, Swift
from linkwork.kernels.records.world import World
from linkwork.kernels.swift.sites import measure, place_cores


@inline
def _is_of(manifold: Manifold, site: Site) -> bool:
    first, second = min(site.first, site.second), max(site.first, site.second)
    return manifold.first_shape == first and manifold.second_shape == second


@inline
def _in_body(pose: Frame, point: Vec3) -> Vec3:
    return rotate(conjugate(pose.orientation), point - pose.position)


@kernel
def _site_at(solo: Solo, manifold: Manifold, place: int) -> int:
    """The site that is nearest to a point of a manifold, or -1."""
    swift, world, point = solo.swift, solo.island.world, manifold.points[place]
    chosen, least = -1, math.inf
    for index in range(len(swift.sites)):
        site = swift.sites[index]
        if _is_of(manifold, site):
            apart = 0.0
            if site.on_plane:
                mount = swift.tree.links[world.bodies[world.colliders[site.second].body].link].mount
                own = point.second if site.second == manifold.second_shape else point.first
                apart = norm(own - _in_body(mount, site.own_point))
            if apart < least:
                chosen, least = index, apart
    return chosen


@kernel
def read_manifolds(solo: Solo, forget: bool) -> None:
    """Take up the forces that are held, unless an edit has made them no guide."""
    swift, world = solo.swift, solo.island.world
    for grip in swift.grips:
        grip.touched, grip.held, grip.force = False, ZERO, ZERO
    for manifold in part(world.manifolds, 0, 0 if forget else world.manifold_count):
        for place in range(manifold.count if is_current(world, manifold) else 0):
            index = _site_at(solo, manifold, place)
            if index >= 0:
                sign = 1.0 if swift.sites[index].first == manifold.first_shape else -1.0
                grip, (force, held) = swift.grips[index], manifold.points[place].memory
                grip.touched, grip.force, grip.held = True, force * sign, grip.held + held * sign


@kernel
def count_touched(swift: Swift) -> int:
    """There will be no more manifolds than this."""
    count = 0
    for grip in swift.grips:
        count += grip.touched
    return count


@inline
def _previous(olds: Table[Manifold], site: Site, start: int) -> int:
    """Where the site's pair is, or would be, among the manifolds of the step before."""
    first, second, index = min(site.first, site.second), max(site.first, site.second), start
    while index < len(olds) and (
        olds[index].first_shape < first
        or (olds[index].first_shape == first and olds[index].second_shape < second)
    ):
        index += 1
    return index


@inline
def _begin(manifold: Manifold, world: World, site: Site) -> None:
    swapped = site.first > site.second
    first, second = (site.second, site.first) if swapped else (site.first, site.second)
    a, b = world.colliders[first], world.colliders[second]
    manifold.first_shape, manifold.second_shape, manifold.age = first, second, max(a.age, b.age)
    manifold.first_body, manifold.second_body, manifold.count = a.body, b.body, 0
    manifold.first_radius, manifold.second_radius = a.radius, b.radius
    manifold.friction, manifold.restitution, manifold.cleared = site.friction, 0.0, -1.0
    manifold.normal, manifold.carrier = -site.normal if swapped else site.normal, Carrier.NEITHER
    if site.on_plane:
        manifold.carrier = Carrier.SECOND if swapped else Carrier.FIRST
    carrier = world.bodies[world.colliders[site.first].body].pose
    manifold.own_normal = rotate(conjugate(carrier.orientation), manifold.normal)
    manifold.relative, manifold.memory = carrier, PairMemory(False, 0)


@inline
def _add_point(solo: Solo, manifold: Manifold, index: int, was_touching: bool) -> None:
    site, grip, world = solo.swift.sites[index], solo.swift.grips[index], solo.island.world
    first, second = world.bodies[manifold.first_body], world.bodies[manifold.second_body]
    point, swapped = manifold.points[manifold.count], site.first > site.second
    force, held = (-grip.force, -grip.held) if swapped else (grip.force, grip.held)
    point.first = _in_body(first.pose, site.b if swapped else site.a)
    point.second = _in_body(second.pose, site.a if swapped else site.b)
    point.separation, point.memory = site.gap, PointMemory(force, held)
    manifold.count += 1
    if site.gap < TOUCHING * site.size * (2.0 if was_touching else 1.0) or dot(force, force) > 0.0:
        manifold.memory = PairMemory(True, 0)
    links, impulse = solo.swift.tree.links, force * solo.island.dt
    links[first.link].wrench = Wrench(links[first.link].wrench.force + impulse, ZERO)
    links[second.link].wrench = Wrench(links[second.link].wrench.force - impulse, ZERO)


@kernel
def write_manifolds(solo: Solo) -> None:
    """Make the touched sites what collision detection has found, for a tree that is committed.
    Their impulses are taken off the links' `wrench`."""
    swift, world, collision = solo.swift, solo.island.world, solo.machine.collision
    olds, found, count, at = part(world.manifolds, 0, world.manifold_count), collision.found, 0, 0
    was_touching = False
    place_cores(swift)
    for index in range(len(swift.sites)):
        if not swift.grips[index].touched:
            continue
        site = swift.sites[index]
        measure(swift, site)
        if (
            count == 0
            or not _is_of(found[count - 1], site)
            or found[count - 1].count == MOST_POINTS
        ):
            manifold, count, at = found[count], count + 1, _previous(olds, site, at)
            _begin(manifold, world, site)
            manifold.previous, was_touching = -1, False
            if at < len(olds) and _is_of(olds[at], site) and olds[at].age == manifold.age:
                manifold.previous, was_touching, at = at, olds[at].memory.touching, at + 1
        _add_point(solo, found[count - 1], index, was_touching)
    collision.found_count = count
