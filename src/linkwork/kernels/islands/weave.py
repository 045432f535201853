"""Lays out an island for iterating: which joints share the lanes, and which go one at a time."""

from linkwork.kernels.jit.arena import Arena, carve, integers
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.jit.target import LANES
from linkwork.kernels.joints.pins import is_pin
from linkwork.kernels.records.island import Block, Island
from linkwork.kernels.records.mesh import Bundle, Weave
from linkwork.kernels.records.world import BodyKind, Direction, Joint, Radial, World

# Only the last few bundles take more joints. A sweep then follows the order of the joints, and
# meets a body again while it is still in the processor's cache.
OPEN_BUNDLES = 32
POINT, ANGLES = 0b111, 0b111000  # bits of `Joint.fixed`


@kernel
def _weave_of(world: World, joint: Joint) -> int:
    for axis in joint.axes:
        if axis != 0:
            return Weave.SINGLE
    parent, child = world.bodies[joint.parent], world.bodies[joint.child]
    if joint.cardan or (parent.kind != BodyKind.DYNAMIC and child.kind != BodyKind.DYNAMIC):
        return Weave.SINGLE
    if joint.radial == Radial.LENGTH and joint.fixed == 1 << Direction.RADIAL:
        return Weave.STRUT
    if joint.radial == Radial.COUPLING:
        return Weave.SINGLE
    if is_pin(world, joint):
        return Weave.BALL
    swing = (1 << joint.first_axis | 1 << joint.second_axis) << Direction.AX
    if joint.fixed == POINT | swing:
        return Weave.HINGE
    if joint.fixed == POINT | ANGLES:
        return Weave.WELD
    return Weave.BALL if joint.fixed == POINT else Weave.SINGLE


@kernel
def put_singles_first(island: Island, scratch: Arena) -> None:
    """Reorder the island's joints, before its blocks are listed."""
    world, later, singles, others = island.world, integers(scratch, len(island.joints)), 0, 0
    for index in island.joints:
        if _weave_of(world, world.joints[index]) == Weave.SINGLE:
            island.joints[singles] = index
            singles += 1
        else:
            later[others] = index
            others += 1
    for i in range(others):
        island.joints[singles + i] = later[i]


@inline
def _block_weave(island: Island, block: Block) -> int:
    return _weave_of(island.world, island.world.joints[block.joint])


@inline
def _starts_joint(island: Island, index: int) -> bool:
    return index == 0 or island.blocks[index - 1].joint != island.blocks[index].joint


@kernel
def _list_singles(island: Island, arena: Arena) -> int:
    """Gives how many blocks they have."""
    mesh, blocks, count = island.mesh, 0, 0
    while (
        blocks < len(island.blocks) and _block_weave(island, island.blocks[blocks]) == Weave.SINGLE
    ):
        count += _starts_joint(island, blocks)
        blocks += 1
    mesh.singles, count, law = carve(arena, mesh.singles, count), 0, 0
    for index in range(blocks):
        block, starts = island.blocks[index], _starts_joint(island, index)
        count += starts
        single = mesh.singles[count - 1]
        if starts:
            single.first_block, single.first_slot, single.first_law = index, block.slot, law
        while law < len(island.laws) and island.laws[law].block == index:
            law += 1
        single.last_block, single.last_slot, single.last_law = index + 1, block.slot + 1, law
        block.line = island.rows[block.slot].line = block.slot
    return blocks


@kernel
def _lay_out_lines(island: Island, arena: Arena) -> None:
    """The system ties together only the rows of one joint."""
    system, lines, entries = island.system, 0, 0
    for single in island.mesh.singles:
        slots = single.last_slot - single.first_slot
        lines, entries = lines + slots, entries + slots * (slots - 1) // 2
    system.lines = carve(arena, system.lines, lines)
    system.entries, entries = carve(arena, system.entries, entries), 0
    for single in island.mesh.singles:
        for slot in range(single.first_slot, single.last_slot):
            system.lines[slot].start = entries
            for other in range(slot + 1, single.last_slot):
                system.entries[entries].other = other
                entries += 1
            system.lines[slot].stop = entries


@kernel
def _fits(island: Island, block: Block, members: Table[int]) -> bool:
    for index in members:
        other = island.blocks[index]
        for end in (block.a, block.b):
            if end < island.dynamic and (end == other.a or end == other.b):
                return False
    return True


@kernel
def _fill(island: Island, bundle: Bundle, members: Table[int]) -> None:
    bundle.weave = _block_weave(island, island.blocks[members[0]])
    for lane in range(LANES):
        index = members[lane if lane < len(members) else 0]
        bundle.a[lane], bundle.b[lane] = island.blocks[index].a, island.blocks[index].b
        for strand in range(2 if bundle.weave >= Weave.HINGE else 1):
            bundle.blocks[strand * LANES + lane] = index + strand
            bundle.slots[strand * LANES + lane] = island.blocks[index + strand].slot


@kernel
def _list_bundles(island: Island, arena: Arena, scratch: Arena, first_block: int) -> None:
    """Each joint joins the first open bundle of its kind in which neither of its bodies is."""
    most, count = len(island.joints), 0
    members = integers(scratch, LANES * most)
    sizes, weaves = integers(scratch, most), integers(scratch, most)
    for index in range(first_block, len(island.blocks)):
        if _starts_joint(island, index):
            block = island.blocks[index]
            weave, at = _block_weave(island, block), max(0, count - OPEN_BUNDLES)
            while at < count and not (
                sizes[at] < LANES
                and weaves[at] == weave
                and _fits(island, block, part(members, at * LANES, at * LANES + sizes[at]))
            ):
                at += 1
            members[at * LANES + sizes[at]], weaves[at] = index, weave
            sizes[at], count = sizes[at] + 1, max(count, at + 1)
    bundles = island.mesh.bundles = carve(arena, island.mesh.bundles, count)
    for at in range(count):
        _fill(island, bundles[at], part(members, at * LANES, at * LANES + sizes[at]))


@kernel
def _list_waits(island: Island, scratch: Arena) -> None:
    bundles, last = island.mesh.bundles, integers(scratch, len(island.nodes))
    for index in range(len(bundles) - 1, -1, -1):
        bundle = bundles[index]
        bundle.awaits = index
        for lane in range(LANES):
            for end in (bundle.a[lane], bundle.b[lane]):
                if end < island.dynamic:
                    last[end] = max(last[end], index)
                    bundle.awaits = max(bundle.awaits, last[end])


@kernel
def lay_out_mesh(island: Island, arena: Arena, scratch: Arena) -> None:
    mesh = island.mesh
    first_block = _list_singles(island, arena)
    _lay_out_lines(island, arena)
    _list_bundles(island, arena, scratch, first_block)
    _list_waits(island, scratch)
    mesh.knots = carve(arena, mesh.knots, len(island.nodes))
    mesh.kept = carve(arena, mesh.kept, len(island.rows))
