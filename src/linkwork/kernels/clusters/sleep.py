"""Lets islands sleep that have been still for a while, with all that touches them.

A sleeper keeps a checksum of all that acts on it. So any edit wakes it, by whatever way it was
made, and assigning a value that it already has does not.
"""

import math

from linkwork.kernels.algebra.rotations import STILL
from linkwork.kernels.algebra.vectors import Vec3, largest, norm
from linkwork.kernels.clusters.groups import old_manifolds, root_of, start_groups, tie
from linkwork.kernels.contacts.points import is_current
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.shape import Manifold, PairMemory
from linkwork.kernels.records.world import Axis, Body, BodyKind, DriveKind, World

CALM_SPEED = 0.02  # sizes a second, below which a body counts as still
CALM_TIME = 0.5  # s that it has to stay so, at least
CALM_FALLS = 4.0  # and so many times sqrt(size / g), lest it sleep at the end of a slow swing


@inline
def _with(seal: float, value: float) -> float:
    bounded = value / (1.0 + abs(value)) if math.isfinite(value) else math.copysign(1.0, value)
    return bounded - 0.999 * seal


@kernel
def _with_vector(seal: float, value: Vec3) -> float:
    return _with(_with(_with(seal, value.x), value.y), value.z)


@inline
def _with_count(seal: float, count: int) -> float:
    return _with(seal, count * 0.6180339887498949 % 1.0)


@kernel
def _with_body(seal: float, world: World, body: Body) -> float:
    seal = _with_vector(_with_vector(seal, body.applied.force), body.applied.torque)
    index = body.first_load
    while index != 0:
        load = world.loads[index]
        seal = _with_vector(_with_vector(seal, load.wrench.force), load.wrench.torque)
        seal = _with_vector(_with_count(seal, 2 * load.enabled + load.local), load.point)
        index = load.next
    return _with_count(seal, body.moved)


@kernel
def _with_axis(seal: float, axis: Axis) -> float:
    seal = _with_vector(seal, Vec3(axis.target, axis.target_velocity, axis.effort))
    seal = _with_vector(seal, Vec3(axis.max_force, axis.max_effort, axis.max_velocity))
    seal = _with_vector(seal, Vec3(axis.servo.stiffness, axis.servo.damping, axis.friction))
    seal = _with_vector(seal, Vec3(axis.spring.stiffness, axis.spring.damping, axis.rest))
    return _with_vector(seal, Vec3(axis.damping, axis.armature, 0.0))


@kernel
def _seal_of(world: World, island: Island) -> float:
    seal = _with_vector(0.0, world.gravity)
    for node in island.nodes:
        seal = _with_body(seal, world, world.bodies[node.body])
    for stand in island.stands:
        tree = world.trees[stand.tree]
        seal = _with_count(seal, 2 * len(tree.steering) + tree.gravity_compensation)
        for link in tree.links:
            seal = _with_body(seal, world, world.bodies[link.body])
    for index in island.joints:
        joint = world.joints[index]
        seal = _with_count(_with_count(seal, joint.moved), joint.placed)
        seal = _with(_with(seal, joint.break_force), joint.break_torque)
        for axis in joint.axes:
            if axis != 0:
                seal = _with_axis(seal, world.axes[axis])
    return seal


@inline
def _edits(world: World, manifold: Manifold) -> int:
    return world.bodies[manifold.first_body].moved + world.bodies[manifold.second_body].moved


@kernel
def rouse(machine: Machine) -> None:
    """Wake what edits have reached since the last step, and all that touches it."""
    world, contacts = machine.world, machine.contacts
    contacts.arena.used = contacts.summed = 0
    start_groups(machine)
    groups = contacts.groups
    for index in range(1, len(groups)):
        island = machine.islands[index]
        if island.alive and island.keeper != 0 and not groups[index].awake:
            groups[index].awake = _seal_of(world, island) != world.bodies[island.keeper].seal
    for manifold in old_manifolds(machine):
        current = is_current(world, manifold)
        if not current or manifold.memory.edits != _edits(world, manifold):
            for row in (manifold.first_body, manifold.second_body):
                root_of(groups, world.bodies[row].island).awake = True
        if current:
            tie(machine, manifold)
    for body in world.bodies:
        if body.asleep and root_of(groups, body.island).awake:
            body.asleep, body.calm = False, 0.0
    contacts.checked = world.revision


@kernel
def _is_driven(world: World, island: Island) -> bool:
    """Whether it may start to move by itself, or is to move however slowly."""
    driven = island.restless or island.scripted != 0 or island.formulas
    for stand in island.stands:
        driven |= len(world.trees[stand.tree].steering) > 0
    for law in island.laws:
        axis = world.axes[law.axis]
        driven |= axis.drive == DriveKind.MOTOR and axis.target_velocity != 0.0
    return driven


@inline
def _is_drowsy(machine: Machine, body: Body) -> bool:
    """Also counts the time for which it has been still."""
    size, gravity = math.sqrt(largest(body.moments) / body.mass), norm(machine.world.gravity)
    if machine.contacts.groups[body.island].jointed or not size > 0.0:
        size = machine.islands[body.island].size
    speed = norm(body.twist.linear) + norm(body.twist.angular) * size
    body.calm = body.calm + machine.dt if speed <= CALM_SPEED * size else 0.0
    falling = math.sqrt(size / gravity) if gravity > 0.0 else 0.0
    return body.calm >= max(CALM_TIME, CALM_FALLS * falling)


@kernel
def _put_to_sleep(world: World, island: Island) -> None:
    world.bodies[island.keeper].seal = _seal_of(world, island)
    for stand in island.stands:
        tree = world.trees[stand.tree]
        tree.primed = False
        for k in range(len(tree.qd)):
            tree.qd[k] = 0.0


@kernel
def lull(machine: Machine) -> None:
    """After a step: wake the groups that took it, and put those to sleep that are still."""
    world, groups = machine.world, machine.contacts.groups
    for body in world.bodies:
        if body.kind == BodyKind.DYNAMIC and root_of(groups, body.island).awake:
            if body.asleep:
                body.asleep, body.calm = False, 0.0
            if not _is_drowsy(machine, body):
                root_of(groups, body.island).restless = True
    for index in range(1, len(groups)):
        root, island = root_of(groups, index), machine.islands[index]
        if root.awake and not root.restless and groups[index].jointed:
            root.restless = _is_driven(world, island)
    for body in world.bodies:
        root = root_of(groups, body.island)
        if body.kind == BodyKind.DYNAMIC and root.awake and not root.restless:
            body.asleep, body.twist, body.jolt = True, STILL, 0.0
    for index in range(1, len(groups)):
        root, island = root_of(groups, index), machine.islands[index]
        if island.alive and island.keeper != 0 and root.awake and not root.restless:
            _put_to_sleep(world, island)
    for manifold in part(world.manifolds, 0, world.manifold_count):
        manifold.memory = PairMemory(manifold.memory.touching, _edits(world, manifold))
    machine.contacts.checked = world.revision
