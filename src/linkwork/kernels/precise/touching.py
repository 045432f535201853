"""Strides while shapes may collide.

Islands that are clear of all shapes take ordinary strides. Those that are close to one take the
clusters' steps, which are of second order and implicit in contacts and friction. These are kept
short enough for the tolerance, and ever shorter on the way to an impact, which so gets its time.
"""

import math

from linkwork.kernels.algebra.rotations import Twist
from linkwork.kernels.algebra.vectors import dot, largest, norm
from linkwork.kernels.clusters.layout import can_act
from linkwork.kernels.contacts.points import (
    TOUCHING,
    cores_at,
    gap_of,
    levers_of,
    normal_at,
    pair_size,
    relative_velocity,
)
from linkwork.kernels.jit.arena import carve
from linkwork.kernels.jit.declare import Table, inline, kernel, part, run
from linkwork.kernels.realtime.advance import blame
from linkwork.kernels.records.island import Failure, Island, Role
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.march import March
from linkwork.kernels.records.shape import MOST_POINTS, Manifold, PairMemory, ShapeKind
from linkwork.kernels.records.world import Body, BodyKind, World
from linkwork.kernels.trees.kinematics import link_twist, move

PHASE = 2.0  # times the cube root of the tolerance: the rad that anything turns in a stride
RESTING_PHASE = 0.25  # and on the way to an equilibrium
LIVELIEST = 120.0  # rad/s: faster springs are left to the clusters' own substeps
BLOW = 1e-4  # of a stride in contact: the length of the one that takes an impact
SHORT = 0.9  # of the time to an impact, which accelerations may bring on sooner
GLANCING = 1e-2  # of the fastest speed: a point that closes more slowly may only be sliding
ROUNDING = 1e-9
CLOSED = 1e-7  # of the smaller shape's size: shapes that bear no load begin to touch within this
MARGIN = 0.01  # of a shape's size: the unforeseen travel that finding manifolds allows for
CAUTION = 4.0  # times the speed that a body gains in a stride, for what its shapes may


@inline
def _any_acts(world: World, manifolds: Table[Manifold]) -> bool:
    for manifold in manifolds:
        if can_act(world, manifold):
            return True
    return False


@kernel
def _find(machine: Machine, h: float) -> Table[Manifold]:
    collision = machine.collision
    collision.dt = h
    run(collision.collide, collision)
    return part(collision.found, 0, collision.found_count)


@kernel
def _smallest_size(world: World) -> float:
    size = math.inf
    for collider in world.colliders:
        if (
            collider.kind != ShapeKind.VACANT
            and world.bodies[collider.body].kind == BodyKind.DYNAMIC
        ):
            size = min(size, collider.reach)
    return size


@kernel
def _quickness(world: World, size: float) -> float:
    """In rad/s: how fast a shape can topple, turn, or pass its own size, or a spring vibrate."""
    fastest = math.sqrt(norm(world.gravity) / size)
    for body in world.bodies:
        fastest = max(fastest, norm(body.twist.angular), norm(body.twist.linear) / size)
    for axis in world.axes:
        spring = axis.spring if axis.spring.stiffness > 0.0 else axis.servo
        child = world.bodies[world.joints[axis.joint].child]
        inertia = 1.0 if spring.per_inertia else min(child.mass, largest(child.moments))
        if spring.stiffness > 0.0 and child.kind == BodyKind.DYNAMIC:
            fastest = max(fastest, min(LIVELIEST, math.sqrt(spring.stiffness / inertia)))
    return fastest


@kernel
def _time_to_impact(world: World, manifold: Manifold, slowest: float) -> float:
    """Of the points that close faster than `slowest`, and are not long past touching."""
    a, b = world.bodies[manifold.first_body], world.bodies[manifold.second_body]
    normal, soonest = normal_at(world, manifold, a.pose, b.pose), math.inf
    for point in part(manifold.points, 0, manifold.count):
        cores = cores_at(point.first, point.second, a.pose, b.pose)
        gap, levers = gap_of(manifold, normal, cores), levers_of(manifold, normal, cores)
        closing = -dot(normal, relative_velocity(a.twist, b.twist, levers))
        if closing > slowest and gap > -TOUCHING * pair_size(world, manifold):
            arriving = math.sqrt(closing * closing + 2.0 * norm(world.gravity) * max(gap, 0.0))
            soonest = min(soonest, 2.0 * gap / (closing + arriving))
    return soonest


@inline
def _phase(march: March) -> float:
    return float(PHASE * march.method.tolerance ** (1 / 3))


@inline
def _contact_stride(march: March, quickness: float) -> float:
    if march.work.resting:
        return RESTING_PHASE / max(quickness, math.sqrt(march.search.pull))
    if march.method.tolerance == 0.0:
        return min(march.method.longest, march.dt)
    return min(march.blow_time, _phase(march) / quickness)


@kernel
def approach(march: March, h: float) -> float:
    """The longest stride up to `h` that the shapes allow. Sets whether it is one `near` them."""
    machine, world = march.machine, march.machine.world
    march.near = False
    if not machine.collision.active or h == 0.0:
        return h
    for body in world.bodies:
        body.surge = 0.0
    size = _smallest_size(world)
    quickness = _quickness(world, size)
    short = _contact_stride(march, quickness)
    if not _any_acts(world, part(world.manifolds, 0, world.manifold_count)):
        while h > short and _any_acts(world, _find(machine, h)):
            h = max(h / 4, short)
        if h > short:
            return h
    march.near, h = True, h / max(1, math.ceil(h / short - ROUNDING)) if h < 4.0 * short else short
    if march.work.resting:
        return h
    slowest = norm(world.gravity) * short + size * quickness * min(quickness * short, GLANCING)
    soonest = math.inf
    for manifold in _find(machine, h):
        if can_act(world, manifold):
            soonest = min(soonest, _time_to_impact(world, manifold, slowest))
    return min(h, max(SHORT * soonest, BLOW * short))


@inline
def _note_surge(body: Body, end: Twist, island: Island, h: float) -> None:
    gained = end.linear - body.twist.linear - island.world.gravity * h
    body.surge = CAUTION * (norm(gained) + norm(end.angular - body.twist.angular) * island.size)


@kernel
def is_too_bold(march: March) -> bool:
    """Of a stride that has passed, now that it is known how much speed the bodies gain in it:
    whether shapes may have met unseen, or among contacts whether that speed is too much."""
    machine, world = march.machine, march.machine.world
    if not machine.collision.active or march.h == 0.0:
        return False
    for island in part(machine.islands, 0, machine.island_count):
        if island.alive:
            for node in part(island.nodes, 0, island.dynamic):
                end = Twist(node.velocity, node.spin)
                _note_surge(world.bodies[node.body], end, island, march.h)
            for stand in island.stands:
                tree = world.trees[stand.tree]
                move(tree)
                for link in part(tree.links, 1, len(tree.links)):
                    _note_surge(world.bodies[link.body], link_twist(tree, link), island, march.h)
    if not march.near:
        return _any_acts(world, _find(machine, march.h))
    surge, allowed = 0.0, RESTING_PHASE if march.work.resting else MARGIN
    if march.method.tolerance > 0.0:
        allowed = min(MARGIN, (CAUTION * _phase(march)) ** 2)
    for collider in world.colliders:
        if collider.kind != ShapeKind.VACANT:
            surge = max(surge, world.bodies[collider.body].surge / collider.reach)
    return surge * march.h > CAUTION * allowed


@kernel
def advance_clusters(march: March) -> bool:
    """Take the islands that have contacts through the stride, and give all islands their roles."""
    machine, contacts = march.machine, march.machine.contacts
    machine.dt, machine.failure = march.h, Failure.NONE
    run(machine.advance_contacts, machine)
    if march.brittle:  # reading the reactions will need this room, when it is too late to ask
        mark = contacts.arena.used
        carve(contacts.arena, contacts.burdens, len(machine.world.bodies))
        carve(contacts.arena, contacts.readings, MOST_POINTS * machine.collision.found_count)
        contacts.arena.used = mark
    for island in part(machine.islands, 0, machine.island_count):
        if machine.failure == Failure.NONE and is_clustered(march, island) and island.pace.soft:
            blame(island, Failure.NO_CONVERGENCE)
            machine.failure, machine.culprit = Failure.OPEN_JOINT, island.culprit
    if machine.failure == Failure.MOTIONS_CONTRADICT:
        machine.failure = Failure.LOCKED
    return machine.failure == Failure.NONE


@inline
def is_clustered(march: March, island: Island) -> bool:
    return march.near and island.alive and island.role == Role.CLUSTERED


@kernel
def keep_contacts(march: March) -> None:
    """Once the stride is stored and its time has passed. Touching begins with the impact."""
    machine, world = march.machine, march.machine.world
    if not march.near:
        return
    for manifold in part(machine.collision.found, 0, machine.collision.found_count):
        touching = manifold.previous >= 0 and world.manifolds[manifold.previous].memory.touching
        for point in part(manifold.points, 0, manifold.count):
            touching |= norm(point.memory.force) > 0.0
            touching |= point.separation < CLOSED * pair_size(world, manifold)
        manifold.memory = PairMemory(manifold.memory.touching and touching, 0)
    machine.dt = march.h
    run(machine.keep_contacts, machine)
