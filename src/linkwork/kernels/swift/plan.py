"""The stage that finds the islands which the swift stepper can take, and lays them out for it.

What depends on options that can change between two steps is left to `solo`.
"""

from linkwork.kernels.jit.arena import Arena, carve, integers, reserve
from linkwork.kernels.jit.declare import Table, inline, kernel, part, recast
from linkwork.kernels.records.island import Group, Island
from linkwork.kernels.records.solo import MOST_PUSHES, Solo, Solos
from linkwork.kernels.records.swift import QUAD, Swift
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import Joint, JointState, Radial, Tap, World
from linkwork.kernels.swift.shapes import list_sites
from linkwork.kernels.trees.kinematics import on_ball

# Beyond these the mass matrix costs more than the articulated-body algorithm, and loses digits.
MOST_DOFS, DEEPEST = 64, 24
MOST_TIES = 3
MOST_SLOTS = 48


@inline
def _carrier(tree: Tree, k: int) -> int:
    """The nearest dof that carries dof `k`, or -1."""
    segment = tree.segments[tree.dofs[k].segment]
    return k - 1 if k > segment.first else tree.segments[segment.parent].last - 1


@kernel
def _depth(tree: Tree, k: int) -> int:
    depth = 0
    while _carrier(tree, k) >= 0:
        depth, k = depth + 1, _carrier(tree, k)
    return depth


@kernel
def _tapped(tree: Tree, tap: Tap) -> int:
    """The dof whose coordinate a coupling reads, or -1."""
    for k in range(len(tree.dofs)):
        dof = tree.dofs[k]
        if dof.joint == tap.joint and dof.direction == tap.direction:
            return -1 if dof.kinematic or on_ball(tree, dof) else k
    return -1


@inline
def _is_tie(tree: Tree, joint: Joint) -> bool:
    plain = joint.radial == Radial.COUPLING and joint.fixed != 0 and joint.signal == 0
    for axis in joint.axes:
        plain &= axis == 0
    return plain and min(_tapped(tree, joint.leader), _tapped(tree, joint.follower)) >= 0


@kernel
def _fits(world: World, island: Island) -> bool:
    """Whether the island is one small tree, with nothing on it but a few couplings."""
    if len(island.stands) != 1 or island.dynamic > 0 or island.iterated:
        return False
    tree = world.trees[island.stands[0].tree]
    fits = 0 < len(tree.dofs) <= MOST_DOFS and len(island.blocks) <= 2 * MOST_TIES
    for block in island.blocks:
        fits &= block.group >= Group.LEADER and _is_tie(tree, world.joints[block.joint])
    for index in island.joints:
        fits &= world.joints[index].state == JointState.ACTIVE
    for k in range(len(tree.dofs) if fits else 0):
        fits &= _depth(tree, k) < DEEPEST
    return fits


@kernel
def _list_ties(swift: Swift, island: Island, arena: Arena) -> bool:
    """Gives whether each has a follower of its own, so that none repeats the others."""
    swift.ties, count = carve(arena, swift.ties, len(island.blocks) // 2), 0
    for block in island.blocks:
        if block.group == Group.FOLLOWER:
            tie, joint = swift.ties[count], island.world.joints[block.joint]
            tie.joint, count = block.joint, count + 1
            tie.leader = _tapped(swift.tree, joint.leader)
            tie.follower = _tapped(swift.tree, joint.follower)
    distinct = True
    for tie in swift.ties:
        for other in swift.ties:
            shared = other.follower == tie.follower and other.joint != tie.joint
            distinct &= not shared and other.leader != tie.follower
    return distinct


@kernel
def _list_rows(swift: Swift, arena: Arena) -> None:
    tree, n, used = swift.tree, len(swift.tree.dofs), 0
    swift.rows, swift.rules = carve(arena, swift.rows, n), carve(arena, swift.rules, n)
    for k in range(n):
        row = swift.rows[k]
        row.start, row.depth, row.end = (
            used,
            _depth(tree, k),
            tree.segments[tree.dofs[k].segment].end,
        )
        used += (row.depth // QUAD + 1) * QUAD
    swift.above, swift.starts = integers(arena, used), integers(arena, used)
    for k in range(n):
        row, column = swift.rows[k], k
        for entry in range(row.start + row.depth, row.start - 1, -1):
            swift.above[entry], swift.starts[entry] = column, swift.rows[column].start // QUAD
            column = _carrier(tree, column)
    swift.matrix = carve(arena, swift.matrix, used // QUAD)
    swift.reduced = carve(arena, swift.reduced, used // QUAD)
    swift.lower = carve(arena, swift.lower, used)
    swift.passed, swift.change = carve(arena, swift.passed, n), carve(arena, swift.change, n)


@kernel
def _make_room_for_slots(swift: Swift, arena: Arena) -> None:
    n, count = len(swift.rows), min(len(swift.sites), MOST_SLOTS) + min(len(swift.ties), 1)
    swift.slots, swift.paths = carve(arena, swift.slots, count), integers(arena, count * n)
    swift.jacobians = reserve(arena, swift.jacobians, count * n)
    swift.reaches = reserve(arena, swift.reaches, count * n)
    swift.blocks = reserve(arena, swift.blocks, count * count)


@kernel
def _lay_out(solos: Solos, solo: Solo, island: Island) -> bool:
    swift, arena = solo.swift, solos.filters.arena
    solo.machine, solo.island, solo.cover = solos.machine, island, solos.cover_one
    swift.tree, swift.tempo = solos.machine.world.trees[island.stands[0].tree], solo.tempo
    swift.meet_rows, solo.revision, solo.tick = solos.meet_rows_one, -1, -1
    solo.pushes = carve(arena, solo.pushes, MOST_PUSHES)
    _list_rows(swift, arena)
    return _list_ties(swift, island, arena)


@inline
def _is_alone(solos: Solos) -> bool:
    machine, count = solos.machine, 0
    for island in part(machine.islands, 0, machine.island_count):
        count += island.alive
    return count == 1 and machine.kinematic_count == 0 and not machine.world.sleep


@kernel
def plan_solos(solos: Solos) -> None:
    """Raises MemoryError if the arena is too small."""
    machine, arena = solos.machine, solos.filters.arena
    arena.used = machine.sole = solos.count = 0
    solos.rowed = False
    for index in range(machine.island_count):
        island = machine.islands[index]
        island.swift = island.swiftly = False
        if not (island.alive and _fits(machine.world, island)):
            continue
        one: Table[Solo] = carve(arena, solos.like, 1)
        swift = one[0].swift
        if _lay_out(solos, one[0], island):
            island.solo, solos.count = recast(one, solos.opaque)[0], solos.count + 1
            if machine.collision.active and _is_alone(solos) and list_sites(swift, solos.filters):
                machine.sole = index
            island.swift = machine.sole != index
            _make_room_for_slots(swift, arena)
            solos.rowed |= len(swift.slots) > 0
