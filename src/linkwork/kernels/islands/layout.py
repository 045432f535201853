"""Cuts the tables of one island from the arena: its nodes, blocks, laws and sparse system."""

import math

from linkwork.kernels.islands.tree_layout import (
    WANTED,
    list_dof_laws,
    list_stands,
    needs_angles,
    number_links,
)
from linkwork.kernels.islands.weave import lay_out_mesh, put_singles_first
from linkwork.kernels.jit.arena import Arena, carve, integers
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.mounts import NO_DIRECTION, chart_of, direction_of, is_fixed, lane_of
from linkwork.kernels.joints.pins import is_pin
from linkwork.kernels.records.island import NO_HUB, Block, End, Group, Island, Node
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.system import Graph
from linkwork.kernels.records.world import Direction, Joint, Radial, Solver, World
from linkwork.kernels.sparse import ordering

HUB_ENDS = 20  # beyond this many blocks on a body, keeping its velocity as an unknown is cheaper
NO_PLACE = -1

# The block products that factoring may take before an island counts as a mesh: so many in all, so
# many more for each block, and so many times what the blocks on each body need among themselves.
FREE_FILL, BLOCK_FILL, BODY_FILL = 20_000.0, 60.0, 2.0


@kernel
def _has_block(world: World, joint: Joint, group: int) -> bool:
    if joint.reduced and group < Group.RADIAL:
        return group == Group.ANGULAR and not joint.kinematic and needs_angles(world, joint)
    if (group >= Group.LEADER) != (joint.radial == Radial.COUPLING):
        return False
    if is_pin(world, joint):
        return group == Group.LINEAR
    for lane in range(3):
        direction = direction_of(joint, Group.FOLLOWER if group == Group.LEADER else group, lane)
        if is_fixed(joint, direction) or (direction != NO_DIRECTION and joint.axes[direction] != 0):
            return True
    return False


@kernel
def _list_blocks(island: Island, arena: Arena) -> None:
    world, count, slots = island.world, 0, 0
    for index in island.joints:
        for group in range(Group.FOLLOWER + 1):
            count += _has_block(world, world.joints[index], group)
    island.blocks, count = carve(arena, island.blocks, count), 0
    for index in island.joints:
        joint = world.joints[index]
        for group in range(Group.FOLLOWER + 1):
            if _has_block(world, joint, group):
                block = island.blocks[count]
                block.joint, block.source, block.group = index, index, group
                if group >= Group.LEADER:
                    tap = joint.leader if group == Group.LEADER else joint.follower
                    block.source = tap.joint
                    block.lane = lane_of(world.joints[tap.joint], tap.direction)
                slots += group != Group.FOLLOWER
                block.slot = slots - 1
                count += 1
    island.rows = carve(arena, island.rows, slots)


@kernel
def _list_nodes(island: Island, arena: Arena, bodies: Table[int], nodes: Table[int]) -> None:
    """`nodes` gives one more than each body's node. It is all zero before and after."""
    world, count = island.world, 0
    for block in island.blocks:
        joint = world.joints[block.source]
        nodes[joint.parent] = nodes[joint.child] = WANTED
    for body in bodies:
        if world.bodies[body].tree == 0:
            count += 1
            nodes[body] = count
    island.dynamic = count
    count = island.movable = number_links(island, nodes, count)
    for block in island.blocks:
        joint = world.joints[block.source]
        for end in (joint.parent, joint.child):
            if nodes[end] == WANTED:
                count += 1
                nodes[end] = count
        block.a, block.b = nodes[joint.parent] - 1, nodes[joint.child] - 1
    island.nodes = carve(arena, island.nodes, count)
    for body in bodies:
        if nodes[body] > 0:
            island.nodes[nodes[body] - 1].body = body
    for block in island.blocks:
        joint = island.world.joints[block.source]
        island.nodes[block.a].body, island.nodes[block.b].body = joint.parent, joint.child
    for node in island.nodes:
        nodes[node.body], node.hub, node.link = 0, NO_HUB, world.bodies[node.body].link


@inline
def _axis_of(island: Island, block: Block, lane: int) -> int:
    """The `Axis` of one of the block's rows. Between two bodies that cannot move, none acts."""
    joint = island.world.joints[block.joint]
    direction = direction_of(joint, block.group, lane)
    idle = min(block.a, block.b) >= island.movable and block.group != Group.FOLLOWER
    idle &= joint.signal == 0  # a formula may read it
    return 0 if direction == NO_DIRECTION or idle else joint.axes[direction]


@kernel
def _list_laws(island: Island, arena: Arena) -> None:
    count = 0
    for block in island.blocks:
        for lane in range(3):
            count += _axis_of(island, block, lane) != 0
    island.laws, count = carve(arena, island.laws, list_dof_laws(island, count, False)), 0
    for index in range(len(island.blocks)):
        for lane in range(3):
            axis = _axis_of(island, island.blocks[index], lane)
            if axis != 0:
                law = island.laws[count]
                law.axis, law.block, law.lane = axis, index, lane
                law.rows = island.rows[island.blocks[index].slot]
                count += 1
    list_dof_laws(island, count, True)


@inline
def ends_of(island: Island, node: Node) -> Table[End]:
    return part(island.ends, node.first_end, node.last_end)


@kernel
def _list_ends(island: Island, arena: Arena) -> None:
    for block in island.blocks:
        for end in (block.a, block.b):
            island.nodes[end].last_end += end < island.movable
    count = hubs = 0
    for node in part(island.nodes, 0, island.movable):
        if node.last_end > HUB_ENDS and node.link == 0:
            node.hub = hubs
            hubs += 2
        node.first_end, count = count, count + node.last_end
        node.last_end = node.first_end
    island.ends, island.hubs = carve(arena, island.ends, count), integers(arena, hubs)
    for index in range(len(island.blocks)):
        block = island.blocks[index]
        for end, sign in ((block.a, -1.0), (block.b, 1.0)):
            if end < island.movable:
                node = island.nodes[end]
                island.ends[node.last_end] = End(index, sign)
                node.last_end += 1


@kernel
def _may_repeat(world: World, island: Island) -> bool:
    """Whether rows can be redundant: around a loop, within a joint, or without their hub."""
    joints, last = 0, 0
    for block in island.blocks:
        if block.joint == last and block.group == Group.RADIAL:
            angular = is_angular(chart_of(world.joints[last], Direction.RADIAL))
            if _has_block(world, world.joints[last], Group.ANGULAR if angular else Group.LINEAR):
                return True
        joints += block.joint != last
        last = block.joint
    if len(island.stands) > 0:
        return len(island.blocks) > 0
    anchored = len(island.nodes) > island.dynamic
    return joints >= island.dynamic + anchored or len(island.hubs) > 0


@kernel
def _connect_all(island: Island, graph: Graph, scratch: Arena, ends: Table[End]) -> None:
    for j in range(len(ends)):
        slot = island.blocks[ends[j].block].slot
        for end in part(ends, 0, j):
            ordering.connect(graph, scratch, slot, island.blocks[end.block].slot)


@kernel
def _connect(island: Island, graph: Graph, scratch: Arena) -> None:
    """The blocks on a body or on a tree are all coupled; those on a hub only to its unknowns."""
    slots = len(island.rows)
    ordering.begin(graph, scratch, slots + len(island.hubs))
    for node in part(island.nodes, 0, island.dynamic):
        if node.hub == NO_HUB:
            _connect_all(island, graph, scratch, ends_of(island, node))
            continue
        for end in ends_of(island, node):
            ordering.connect(graph, scratch, island.blocks[end.block].slot, slots + node.hub)
            ordering.connect(graph, scratch, island.blocks[end.block].slot, slots + node.hub + 1)
    for stand in island.stands:
        if stand.first_node < stand.last_node:
            first, last = island.nodes[stand.first_node], island.nodes[stand.last_node - 1]
            _connect_all(island, graph, scratch, part(island.ends, first.first_end, last.last_end))


@inline
def _line(island: Island, end: End) -> int:
    return island.blocks[end.block].line


@kernel
def _sort_ends(island: Island, ends: Table[End]) -> None:
    for j in range(1, len(ends)):
        end, at = ends[j], j
        while at > 0 and _line(island, ends[at - 1]) > _line(island, end):
            ends[at] = ends[at - 1]
            at -= 1
        ends[at] = end


@kernel
def _list_places(island: Island, arena: Arena) -> None:
    count = most = 0
    for node in part(island.nodes, 0, island.dynamic):
        ends = ends_of(island, node)
        if node.hub == NO_HUB:
            _sort_ends(island, ends)
            count, most = count + len(ends) * (len(ends) - 1) // 2, max(most, len(ends))
        else:
            count += 2 * len(ends)
    island.places, count = integers(arena, count), 0
    island.jacobians = carve(arena, island.jacobians, most)
    for node in part(island.nodes, 0, island.dynamic):
        ends = ends_of(island, node)
        for j in range(len(ends)):
            line = _line(island, ends[j])
            for i in range(j if node.hub == NO_HUB else 2):
                other = _line(island, ends[i]) if node.hub == NO_HUB else island.hubs[node.hub + i]
                same = other == line
                island.places[count] = (
                    NO_PLACE if same else ordering.place(island.system, other, line)
                )
                count += 1


@kernel
def _budget(world: World, island: Island) -> float:
    """The most that the island may cost and still be solved directly."""
    empty = island.dynamic == 0 or len(island.blocks) == 0
    if world.solver == Solver.DIRECT or empty or len(island.stands) > 0 or island.formulas:
        return math.inf
    if world.solver == Solver.ITERATED:
        return -1.0
    if not island.looped:
        return math.inf
    for index in island.joints:
        if min(world.joints[index].tolerance, world.joints[index].angle_tolerance) < math.inf:
            return math.inf
    budget = FREE_FILL + BLOCK_FILL * len(island.rows)
    for node in part(island.nodes, 0, island.dynamic):
        budget += BODY_FILL * min(len(ends_of(island, node)), HUB_ENDS) ** 3 / 6
    return budget


@kernel
def _lay_out_system(machine: Machine, island: Island) -> bool:
    """Gives False, and takes nothing from the arena, if the island is to be iterated."""
    graph, budget = machine.graph, _budget(machine.world, island)
    if budget < 0.0:
        return False
    _connect(island, graph, machine.scratch)
    if not ordering.order(graph, machine.scratch, budget):
        return False
    ordering.lay_out(island.system, machine.arena, graph)
    for block in island.blocks:
        block.line = island.rows[block.slot].line = graph.vertices[block.slot].line
    for hub in range(len(island.hubs)):
        island.hubs[hub] = graph.vertices[len(island.rows) + hub].line
    _list_places(island, machine.arena)
    island.secants = carve(machine.arena, island.secants, len(island.rows) * island.looped)
    return True


@kernel
def _list_parts(island: Island, arena: Arena, bodies: Table[int], nodes: Table[int]) -> None:
    _list_blocks(island, arena)
    _list_nodes(island, arena, bodies, nodes)
    _list_laws(island, arena)
    _list_ends(island, arena)
    island.looped, island.formulas = _may_repeat(island.world, island), False
    for index in island.joints:
        island.formulas |= len(island.world.signals[island.world.joints[index].signal].program) > 0


@kernel
def lay_out_island(machine: Machine, index: int, members: Table[int], nodes: Table[int]) -> None:
    """`members` are the island's bodies, and then its joints counted on from the world's bodies."""
    world, arena, island = machine.world, machine.arena, machine.islands[index]
    island.world, island.stages, dynamic = world, machine.stages, 0
    while dynamic < len(members) and members[dynamic] < len(world.bodies):
        world.bodies[members[dynamic]].island = index
        dynamic += 1
    island.joints = integers(arena, len(members) - dynamic)
    for i in range(len(island.joints)):
        island.joints[i] = members[dynamic + i] - len(world.bodies)
        world.joints[island.joints[i]].island = index
    island.keeper = members[0] if dynamic > 0 else 0
    list_stands(island, arena, part(members, 0, dynamic))
    bodies, mark = part(members, 0, dynamic), arena.used
    _list_parts(island, arena, bodies, nodes)
    island.iterated = not _lay_out_system(machine, island)
    if island.iterated:
        arena.used = mark
        put_singles_first(island, machine.scratch)
        _list_parts(island, arena, bodies, nodes)
        lay_out_mesh(island, arena, machine.scratch)
        machine.meshed = True
    island.shaped, island.observed, island.alive = False, 0, True
