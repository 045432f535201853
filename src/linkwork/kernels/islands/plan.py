"""The stage that gathers bodies and joints into islands. It leaves living islands alone."""

from linkwork.kernels.islands.layout import lay_out_island
from linkwork.kernels.jit.arena import integers
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.joints.mounts import acts
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.world import BodyKind, Radial, World


@kernel
def _root(roots: Table[int], member: int) -> int:
    while roots[member] != member:
        roots[member] = roots[roots[member]]
        member = roots[member]
    return member


@kernel
def _unite(roots: Table[int], i: int, j: int) -> None:
    i, j = _root(roots, i), _root(roots, j)
    roots[max(i, j)] = min(i, j)


@kernel
def _wake_couplings(machine: Machine) -> None:
    """A coupling that acts again ties together two islands that no edit has named."""
    joints = machine.world.joints
    for joint in joints:
        if joint.island == 0 and joint.radial == Radial.COUPLING and acts(machine.world, joint):
            machine.islands[joints[joint.leader.joint].island].alive = False
            machine.islands[joints[joint.follower.joint].island].alive = False


@kernel
def _find_homeless(machine: Machine, members: Table[int]) -> Table[int]:
    """The dynamic bodies and acting joints without an island. Joints count on from the bodies."""
    world, count = machine.world, 0
    machine.kinematic_count = 0
    for index in range(len(world.bodies)):
        body = world.bodies[index]
        if not machine.islands[body.island].alive:
            body.island = 0
            if body.kind == BodyKind.DYNAMIC:
                members[count] = index
                count += 1
        if body.kind == BodyKind.KINEMATIC:
            if machine.kinematic_count < len(machine.kinematic):
                machine.kinematic[machine.kinematic_count] = index
            machine.kinematic_count += 1
    if machine.kinematic_count > len(machine.kinematic):
        raise MemoryError
    for index in range(len(world.joints)):
        joint = world.joints[index]
        if not machine.islands[joint.island].alive:
            joint.island = 0
            if acts(world, joint):
                members[count] = len(world.bodies) + index
                count += 1
    return part(members, 0, count)


@inline
def _unite_joint(world: World, roots: Table[int], member: int) -> None:
    first_joint = len(world.bodies)
    joint = world.joints[member - first_joint]
    if joint.radial == Radial.COUPLING:
        _unite(roots, member, first_joint + joint.leader.joint)
        _unite(roots, member, first_joint + joint.follower.joint)
    for read in world.signals[joint.signal].reads:
        _unite(roots, member, first_joint + world.signals[read.signal].joint)
    for end in (joint.parent, joint.child):
        if world.bodies[end].kind == BodyKind.DYNAMIC:
            _unite(roots, member, end)


@kernel
def _vacancies(machine: Machine, wanted: int) -> None:
    """Make sure that `wanted` islands below `island_count` are not alive."""
    machine.island_count = max(1, machine.island_count)
    for island in part(machine.islands, 1, machine.island_count):
        wanted -= 0 if island.alive else 1
    machine.island_count += max(0, wanted)
    if machine.island_count > len(machine.islands):
        raise MemoryError


@kernel
def plan(machine: Machine) -> None:
    """Raises MemoryError when a table is too small, with the size it needs in its count."""
    world, scratch = machine.world, machine.scratch
    scratch.used, first_joint = 0, len(world.bodies)
    total = first_joint + len(world.joints)
    _wake_couplings(machine)
    members = _find_homeless(machine, integers(scratch, total))
    roots, stops, count = integers(scratch, total), integers(scratch, total), 0
    for member in members:
        roots[member] = member
    for member in members:
        if member >= first_joint:
            _unite_joint(world, roots, member)
        elif world.bodies[member].tree != 0:
            _unite(roots, member, world.trees[world.bodies[member].tree].links[1].body)

    # Sort the members by island, keeping their order: an island's layout depends on nothing else.
    for member in members:
        stops[_root(roots, member)] += 1
    filled = 0
    for member in members:
        if roots[member] == member:
            stops[member], filled = filled, filled + stops[member]
            count += 1
    grouped = integers(scratch, len(members))
    for member in members:
        root = _root(roots, member)
        grouped[stops[root]] = member
        stops[root] += 1

    _vacancies(machine, count)
    nodes = integers(scratch, first_joint)
    mark, start, index = scratch.used, 0, 1
    for member in members:
        if roots[member] == member:
            while machine.islands[index].alive:
                index += 1
            lay_out_island(machine, index, part(grouped, start, stops[member]), nodes)
            start, scratch.used = stops[member], mark
