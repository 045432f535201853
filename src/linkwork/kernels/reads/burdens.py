"""Lets reactions and accelerations be found with the forces that the contacts hold."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.records.contacts import Burden
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.world import Body


@inline
def sum_burdens(machine: Machine) -> bool:
    """Gives whether there are any."""
    world = machine.world
    if world.manifold_count > 0 and machine.contacts.summed != world.revision:
        run(machine.sum_contacts, machine)
    return world.manifold_count > 0


@inline
def _lend(body: Body, burden: Burden, lent: bool) -> None:
    if lent:
        force, torque = burden.applied = body.applied
        body.applied = Wrench(force + burden.held.force, torque + burden.held.torque)
    else:
        body.applied = burden.applied


@kernel
def _lend_all(machine: Machine, island: Island, lent: bool) -> None:
    world, burdens = machine.world, machine.contacts.burdens
    for node in part(island.nodes, 0, island.dynamic):
        _lend(world.bodies[node.body], burdens[node.body], lent)
    for stand in island.stands:
        links = world.trees[stand.tree].links
        for link in part(links, 1, len(links)):
            _lend(world.bodies[link.body], burdens[link.body], lent)


@kernel
def observe_with_contacts(machine: Machine, island: Island) -> None:
    """Meanwhile they count among the applied loads."""
    if island.observed != machine.world.revision and sum_burdens(machine):
        _lend_all(machine, island, True)
        run(machine.observe, island)
        _lend_all(machine, island, False)
    else:
        run(machine.observe, island)
