"""The stage that takes one `Shift` of a step. Islands and clusters do not depend on one another
while they advance, so it cannot matter to the result which thread takes which."""

from linkwork.kernels.clusters.groups import root_of
from linkwork.kernels.clusters.step import advance_group, is_cluster
from linkwork.kernels.jit.arena import ALIGNMENT, integers
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.realtime.step import advance_island, finish_step, is_met
from linkwork.kernels.records.crew import Shift
from linkwork.kernels.records.island import Failure, Island, Role
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.world import DriveKind

CLUSTERED = 4  # how much more an island costs in a cluster


@inline
def _role(machine: Machine, island: Island) -> int:
    if not island.alive:
        return Role.ASIDE
    return island.role if is_met(machine) else Role.ALONE


@kernel
def _evaluates(island: Island) -> bool:
    """Formulas share one record to work in, so the first thread takes them all."""
    found = island.formulas
    for law in island.laws:
        found |= island.world.axes[law.axis].drive == DriveKind.MOTION
    return found


@kernel
def _deal(machine: Machine) -> None:
    """Give each island, or cluster, to the thread that has least to do so far."""
    islands, scratch = part(machine.islands, 0, machine.island_count), machine.scratch
    scratch.used = 0
    costs, loads = integers(scratch, len(islands)), integers(scratch, machine.crew.hands)
    owners = machine.crew.owners = integers(scratch, len(islands))
    for index in range(len(islands)):
        owners[index], islands[index].swiftly = -1, False
    for index in range(len(islands)):
        island, root = islands[index], index
        role = _role(machine, island)
        if role != Role.ASIDE:
            cost = max(1, island.substeps) * (len(island.nodes) + len(island.joints) + 1)
            if role == Role.CLUSTERED:
                root, cost = root_of(machine.contacts.groups, index).root, CLUSTERED * cost
            costs[root] += cost
            if _evaluates(island):
                owners[root] = 0
    for index in range(len(islands)):
        loads[0] += costs[index] * (owners[index] == 0)
    for index in range(len(islands)):
        if owners[index] < 0 and costs[index] > 0:
            least = 0
            for hand in range(len(loads)):
                least = hand if loads[hand] < loads[least] else least
            owners[index], loads[least] = least, loads[least] + costs[index]


@kernel
def _advance_clusters(machine: Machine) -> None:
    """In this thread's part of what is left of the arena."""
    contacts, crew, arena = machine.contacts, machine.crew, machine.contacts.arena
    size = (len(arena.words) - arena.used) // (crew.hands * ALIGNMENT) * ALIGNMENT
    start = arena.used + crew.hand * size
    arena.words, arena.used, contacts.work = part(arena.words, start, start + size), 0, 0
    contacts.places = integers(arena, len(machine.world.bodies))
    for index in range(len(contacts.groups)):
        group = contacts.groups[index]
        if is_cluster(group) and crew.owners[index] == crew.hand:
            advance_group(machine, group)
            crew.work, crew.failed = contacts.work, index
            if machine.failure != Failure.NONE:
                return


@kernel
def _work(machine: Machine) -> None:
    crew = machine.crew
    crew.work = 0
    if is_met(machine):
        _advance_clusters(machine)
    for index in range(machine.island_count):
        if machine.failure != Failure.NONE:
            return
        island = machine.islands[index]
        if crew.owners[index] == crew.hand and _role(machine, island) == Role.ALONE:
            crew.work += advance_island(machine, island)
            crew.failed = machine.island_count + index


@kernel
def share_step(machine: Machine) -> None:
    """If dealing or working raises MemoryError, the step can be begun again with more room."""
    if machine.crew.shift == Shift.DEAL:
        machine.failure, machine.substeps, machine.contacts.touch_count = Failure.NONE, 0, 0
        if machine.world.steered:
            run(machine.steer, machine.world)
        if is_met(machine):
            run(machine.advance_contacts, machine)
        _deal(machine)
    elif machine.crew.shift == Shift.WORK:
        _work(machine)
    else:
        machine.attention = machine.failure != Failure.NONE
        if not machine.attention:
            finish_step(machine)
