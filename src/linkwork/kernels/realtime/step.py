"""The stage that steps a world. Every island takes a step, or none does."""

from linkwork.kernels.algebra.rotations import Frame, displaced, renormalised
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.realtime.recording import count_towards_row
from linkwork.kernels.realtime.store import store
from linkwork.kernels.records.island import Failure, Island, Role
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.world import World

WORK = 50_000  # substeps times nodes, after which Python gets its turn


@inline
def _pass_time(world: World, dt: float) -> None:
    """A compensated sum, so that sixty steps of 1/60 s end at 1 s."""
    owed = dt + world.time_error
    time = world.time + owed
    world.time, world.time_error = time, owed - (time - world.time)


@inline
def is_met(machine: Machine) -> bool:
    """Whether this step looks at contacts and sleep, and so gives each island its `Role`."""
    return machine.contacts.active and machine.dt > 0.0


@inline
def _advance_swiftly(machine: Machine, island: Island) -> bool:
    """Gives whether the swift stepper has taken the step."""
    island.dt, island.swiftly = machine.dt, False
    if machine.dt > 0.0:
        run(machine.stages.advance_swiftly, island.solo)
    return island.swiftly


@inline
def advance_island(machine: Machine, island: Island) -> int:
    """One that touches nothing. Gives the work done."""
    island.dt = machine.dt
    if not (island.swift and _advance_swiftly(machine, island)):
        run(machine.stages.iterate if island.iterated else machine.stages.advance, island)
    if island.failure != Failure.NONE:
        machine.failure, machine.culprit = island.failure, island.culprit
    machine.substeps = max(machine.substeps, island.substeps)
    return island.substeps * (len(island.nodes) + len(island.joints))


@inline
def _advance_islands(machine: Machine) -> int:
    """Gives the work done."""
    sole = machine.islands[machine.sole]
    if machine.sole != 0 and _advance_swiftly(machine, sole):
        machine.substeps = sole.substeps
        return sole.substeps * len(sole.joints) + 1
    work, machine.substeps, met = 1, 0, is_met(machine)
    if met:
        run(machine.advance_contacts, machine)
        if machine.failure != Failure.NONE:
            machine.attention = True
            return work
        work += machine.contacts.work
    for island in part(machine.islands, 0, machine.island_count):
        island.swiftly = False
        if island.alive and not (met and island.role != Role.ALONE):
            work += advance_island(machine, island)
            if machine.failure != Failure.NONE:
                machine.attention = True
                break
    machine.crew.work = work
    return work


@inline
def _commit(machine: Machine) -> None:
    world, dt, met = machine.world, machine.dt, is_met(machine)
    for island in part(machine.islands, 0, machine.island_count):
        if island.swiftly:
            run(machine.stages.store_swiftly, island.solo)
        elif island.alive and not (met and island.role == Role.ASIDE):
            machine.attention |= store(island)
    world.tick += 1
    world.revision += 1
    if dt > 0.0:
        for index in part(machine.kinematic, 0, machine.kinematic_count):
            body = world.bodies[index]
            pose = displaced(body.pose, body.twist, dt)
            body.pose = Frame(pose.position, renormalised(pose.orientation))
        _pass_time(world, dt)
        world.steps, world.dt = world.steps + 1, dt
    if met:
        run(machine.keep_contacts, machine)


@inline
def finish_step(machine: Machine) -> None:
    """Once every island has advanced."""
    _commit(machine)
    machine.steps -= 1
    if machine.dt > 0.0:
        count_towards_row(machine, machine.attention)


@kernel
def step(machine: Machine) -> None:
    work = 0
    machine.attention, machine.failure = False, Failure.NONE
    if not machine.contacts.resumed:
        machine.contacts.touch_count = 0
    machine.contacts.resumed = False
    while machine.steps > 0 and work < WORK and not machine.attention:
        if machine.world.steered and machine.dt > 0.0:
            run(machine.steer, machine.world)
        work += _advance_islands(machine)
        if machine.failure != Failure.NONE:
            return
        finish_step(machine)
