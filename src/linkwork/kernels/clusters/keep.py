"""The stage that makes a step's contacts the world's, once all islands are stored."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO, norm
from linkwork.kernels.clusters.sleep import lull
from linkwork.kernels.clusters.touches import log_touches
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.collision import adopt_manifolds
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.world import BodyKind


@kernel
def _store_piles(machine: Machine) -> None:
    piles = machine.contacts.piles
    for index in range(len(piles.grains)):
        ballast = piles.ballasts[index]
        body = machine.world.bodies[ballast.body]
        if body.kind == BodyKind.DYNAMIC and ballast.inverse_mass > 0.0:
            body.pose, body.twist = ballast.pose, piles.grains[index].twist
            body.applied, machine.islands[body.island].shaped = Wrench(ZERO, ZERO), False


@kernel
def _note_jolts(machine: Machine) -> None:
    """Free fall is none: the search for manifolds allows for that."""
    world, contacts = machine.world, machine.contacts
    for row in range(len(world.bodies)):
        body, (linear, angular) = world.bodies[row], contacts.formers[row]
        island, body.jolt = machine.islands[body.island], 0.0
        if body.kind == BodyKind.DYNAMIC and len(island.joints) > 0:
            gained = body.twist.linear - linear
            body.jolt = min(norm(gained), norm(gained - world.gravity * machine.dt))
            spin = body.twist.angular  # a stop may pass all of it on
            body.jolt += max(norm(spin - angular), norm(spin) / 2) * island.size


@kernel
def keep_contacts(machine: Machine) -> None:
    swiftly = machine.islands[machine.sole].swiftly
    if not swiftly:
        _store_piles(machine)
    if machine.collision.active:
        if not swiftly:
            _note_jolts(machine)
        adopt_manifolds(machine.collision)
        log_touches(machine)
    if machine.world.sleep:
        lull(machine)
