"""The stage that reads a body, a joint, the world, or a row of all the recorder's columns."""

from linkwork.kernels.algebra.vectors import ZERO, dot
from linkwork.kernels.jit.declare import Table, floats, kernel, part
from linkwork.kernels.reads.bodies import read_body
from linkwork.kernels.reads.burdens import observe_with_contacts, sum_burdens
from linkwork.kernels.reads.joints import read_joint
from linkwork.kernels.reads.signals import read_signal
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.readings import Source
from linkwork.kernels.records.world import BodyKind


@kernel
def _observe(machine: Machine, index: int) -> None:
    if index != 0:
        observe_with_contacts(machine, machine.islands[index])


@kernel
def _read_energy(machine: Machine) -> None:
    """Of the dynamic bodies, the armatures, and every spring but the drives. Needs the islands."""
    world, kinetic, potential = machine.world, 0.0, 0.0
    for body in world.bodies:
        if body.kind == BodyKind.DYNAMIC:
            read_body(body, machine.body_reading)
            kinetic += machine.body_reading.kinetic_energy
            potential -= body.mass * dot(world.gravity, body.pose.position)
    for island in part(machine.islands, 0, machine.island_count):
        if island.alive and island.keeper != 0:
            if len(island.laws) > 0 or world.bodies[island.keeper].pace.soft:
                observe_with_contacts(machine, island)
                potential += island.strain_energy
            for law in island.laws:
                kinetic += world.axes[law.axis].kinetic_energy
                potential += world.axes[law.axis].potential_energy
    out = machine.world_reading
    out.kinetic_energy, out.potential_energy, out.energy = kinetic, potential, kinetic + potential


@kernel
def _read_one(machine: Machine, source: int, subject: int, solved: bool) -> Table[float]:
    world = machine.world
    if source == Source.BODY:
        if solved:
            _observe(machine, world.bodies[subject].island)
        read_body(world.bodies[subject], machine.body_reading)
        out = machine.body_reading
        out.contact_force = out.contact_torque = ZERO
        if solved and sum_burdens(machine):
            out.contact_force, out.contact_torque = machine.contacts.burdens[subject].mean
        return floats(out)
    if source == Source.JOINT:
        joint = world.joints[subject]
        if solved:
            _observe(machine, joint.island)
            _observe(machine, world.bodies[joint.parent].island)
            _observe(machine, world.bodies[joint.child].island)
        read_joint(world, joint, machine.joint_reading, solved)
        return floats(machine.joint_reading)
    if source == Source.SIGNAL:
        read_signal(machine, world.signals[subject])
        return floats(machine.signal_reading)
    if source == Source.WORLD:
        _read_energy(machine)
    machine.world_reading.time = world.time
    return floats(machine.world_reading)


@kernel
def _record(machine: Machine) -> None:
    recorder = machine.recorder
    at, source, subject = recorder.rows * len(recorder.columns), -1, -1
    if at + len(recorder.columns) > len(recorder.values):
        return
    reading = floats(machine.world_reading)
    for column in recorder.columns:
        if column.source != source or column.subject != subject:
            source, subject = column.source, column.subject
            reading = _read_one(machine, source, subject, recorder.forces)
        recorder.values[at] = reading[column.word]
        at += 1
    recorder.rows += 1


@kernel
def read(machine: Machine) -> None:
    if machine.source == Source.ROW:
        _record(machine)
    else:
        _read_one(machine, machine.source, machine.subject, machine.forces)
