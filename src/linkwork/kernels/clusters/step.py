"""The stage that finds a step's contacts, and advances the islands that have any.

Loose bodies in great numbers are piles. All other groups are clusters, which are solved exactly.
"""

from linkwork.kernels.clusters.foresight import find_manifolds
from linkwork.kernels.clusters.groups import group_of, root_of, start_groups, tie
from linkwork.kernels.clusters.layout import can_act, lay_out_cluster
from linkwork.kernels.clusters.touches import check_room
from linkwork.kernels.jit.arena import carve, integers
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.records.contacts import Group
from linkwork.kernels.records.crew import Shift
from linkwork.kernels.records.island import Failure, Role
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.pile import CROWD, UNEVEN
from linkwork.kernels.records.shape import NEW_PAIR, NEW_POINT
from linkwork.kernels.records.world import Solver


@inline
def _is_pile(solver: int, group: Group, crowded: bool) -> bool:
    if group.jointed or solver != Solver.AUTO:
        return solver == Solver.ITERATED and not group.jointed
    return crowded and (group.bodies > CROWD or group.heaviest <= UNEVEN * group.lightest)


@kernel
def _is_crowded(machine: Machine) -> bool:
    loose = 0
    for group in machine.contacts.groups:
        loose += 0 if group.jointed else group.bodies
    return loose > CROWD


@kernel
def _sort_manifolds(machine: Machine, crowded: bool) -> int:
    """List those of the groups that are awake, the piles' first. Gives how many the piles have."""
    world, contacts = machine.world, machine.contacts
    found = part(machine.collision.found, 0, machine.collision.found_count)
    owners, piled = integers(contacts.arena, len(found)), 0
    for index in range(len(found)):
        manifold = found[index]
        if can_act(world, manifold):
            tie(machine, manifold)
            owners[index] = group_of(machine, manifold).root
        else:
            manifold.memory = NEW_PAIR
            for place in range(manifold.count):
                manifold.points[place].memory = NEW_POINT
    for owner in owners:
        group = root_of(contacts.groups, owner)
        if group.awake:
            group.piled, group.stop = _is_pile(world.solver, group, crowded), group.stop + 1
            piled += group.piled
    filled, contacts.piles.ratio = piled, 1.0
    for group in contacts.groups:
        if group.piled:
            contacts.piles.ratio = max(contacts.piles.ratio, group.heaviest / group.lightest)
        else:
            group.start, group.stop, filled = filled, filled, filled + group.stop
    contacts.order, piled = integers(contacts.arena, filled), 0
    for index in range(len(found)):
        group = root_of(contacts.groups, owners[index])
        if group.piled:
            contacts.order[piled], piled = index, piled + 1
        elif group.awake:
            contacts.order[group.stop], group.stop = index, group.stop + 1
    return piled


@kernel
def _advance_piles(machine: Machine, count: int) -> None:
    contacts, piles = machine.contacts, machine.contacts.piles
    piles.grains, piles.ballasts = part(piles.grains, 0, 0), part(piles.ballasts, 0, 0)
    if count > 0:
        piles.world, piles.arena, piles.dt = machine.world, contacts.arena, machine.dt
        piles.found, piles.places = machine.collision.found, contacts.places
        piles.chosen = part(contacts.order, 0, count)
        run(contacts.advance_piles, piles)
        contacts.work += piles.substeps * count
        machine.substeps = max(machine.substeps, piles.substeps)
        if piles.culprit != 0:
            machine.failure, machine.culprit = Failure.NOT_FINITE, -piles.culprit


@inline
def is_cluster(group: Group) -> bool:
    return group.start < group.stop and not group.piled


@kernel
def advance_group(machine: Machine, group: Group) -> None:
    contacts, cluster = machine.contacts, machine.contacts.cluster
    mark, cluster.dt = contacts.arena.used, machine.dt
    lay_out_cluster(machine, part(contacts.order, group.start, group.stop), group.islands)
    run(contacts.advance_cluster, cluster)
    contacts.arena.used = mark
    contacts.work += cluster.substeps * 4 * (group.bodies + len(cluster.points))
    machine.substeps = max(machine.substeps, cluster.substeps)
    if not cluster.converged:
        island = cluster.members[cluster.culprit].island
        machine.failure, machine.culprit = island.failure, island.culprit


@kernel
def _give_roles(machine: Machine) -> None:
    groups = machine.contacts.groups
    for index in range(1, len(groups)):
        island, root = machine.islands[index], root_of(groups, index)
        island.role = Role.CLUSTERED if root.start < root.stop else Role.ALONE
        if root.piled or (root.bodies > 0 and not root.awake):
            island.role = Role.ASIDE


@kernel
def advance_contacts(machine: Machine) -> None:
    """If it raises MemoryError, it can be run again with more room."""
    world, contacts, collision = machine.world, machine.contacts, machine.collision
    if world.sleep and contacts.checked != world.revision:
        run(machine.rouse, machine)
    arena = contacts.arena
    arena.used = contacts.summed = contacts.work = collision.found_count = 0
    start_groups(machine)
    crowded = _is_crowded(machine)
    if collision.active:
        find_manifolds(machine)
    contacts.touch_room = contacts.touch_count + world.manifold_count + collision.found_count
    if contacts.touch_room > len(contacts.touches):
        raise MemoryError
    contacts.places = integers(arena, len(world.bodies))
    contacts.formers = carve(arena, contacts.formers, len(world.bodies))
    for row in range(len(world.bodies)):
        contacts.formers[row] = world.bodies[row].twist
    _advance_piles(machine, _sort_manifolds(machine, crowded))
    check_room(machine)
    for group in contacts.groups:
        if (
            is_cluster(group)
            and machine.failure == Failure.NONE
            and machine.crew.shift == Shift.NONE
        ):
            advance_group(machine, group)
    _give_roles(machine)
