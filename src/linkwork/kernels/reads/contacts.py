"""The stage that lists the contacts of the last step, and sums what they apply to each body."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO, norm
from linkwork.kernels.contacts.points import (
    TOUCHING,
    cores_at,
    gap_of,
    is_current,
    levers_of,
    normal_at,
    pair_size,
)
from linkwork.kernels.jit.arena import carve
from linkwork.kernels.jit.declare import kernel, part
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.shape import Manifold
from linkwork.kernels.trees.spatial import plus_wrench

LEFT = 0.05  # of the smaller shape's size: a point that an edit has moved so far holds nothing


@kernel
def _add(machine: Machine, manifold: Manifold) -> None:
    world, contacts = machine.world, machine.contacts
    a, b = world.bodies[manifold.first_body].pose, world.bodies[manifold.second_body].pose
    on_a, on_b = contacts.burdens[manifold.first_body], contacts.burdens[manifold.second_body]
    normal, size = normal_at(world, manifold, a, b), pair_size(world, manifold)
    for point in part(manifold.points, 0, manifold.count):
        cores, (force, held) = cores_at(point.first, point.second, a, b), point.memory
        gap, levers = gap_of(manifold, normal, cores), levers_of(manifold, normal, cores)
        on_a.mean = plus_wrench(on_a.mean, Wrench(-force, ZERO), levers.a)
        on_b.mean = plus_wrench(on_b.mean, Wrench(force, ZERO), levers.b)
        if gap < LEFT * size:
            on_a.held = plus_wrench(on_a.held, Wrench(-held, ZERO), levers.a)
            on_b.held = plus_wrench(on_b.held, Wrench(held, ZERO), levers.b)
        if gap < 2.0 * TOUCHING * size or norm(force) > 0.0:
            out = contacts.readings[contacts.reading_count]
            out.first, out.second = manifold.first_body, manifold.second_body
            out.point = ((a.position + levers.a) + (b.position + levers.b)) * 0.5
            out.normal, out.force, out.gap = normal, force, gap
            contacts.reading_count += 1


@kernel
def sum_contacts(machine: Machine) -> None:
    """Raises MemoryError if the arena is too small."""
    world, contacts, points = machine.world, machine.contacts, 0
    manifolds = part(world.manifolds, 0, world.manifold_count)
    for manifold in manifolds:
        points += manifold.count if manifold.memory.touching else 0
    contacts.arena.used = contacts.reading_count = 0
    contacts.burdens = carve(contacts.arena, contacts.burdens, len(world.bodies))
    contacts.readings = carve(contacts.arena, contacts.readings, points)
    for manifold in manifolds:
        if manifold.memory.touching and is_current(world, manifold):
            _add(machine, manifold)
    contacts.summed = world.revision
