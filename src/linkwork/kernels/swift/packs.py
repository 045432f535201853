"""The stage that steps packs of worlds, until none is left to claim."""

from linkwork.kernels.jit.declare import (
    Lanes,
    T,
    Table,
    anywhere,
    claim,
    inline,
    kernel,
    part,
    run,
    select,
)
from linkwork.kernels.records.fleet import Pack, Packs, Shift
from linkwork.kernels.records.swift import Swift
from linkwork.kernels.records.tree import Turning
from linkwork.kernels.trees.kinematics import carried
from linkwork.kernels.trees.state import put_quaternion, quaternion_at, read_state


@inline
def share(packs: Packs, table: Table[T], index: int) -> Table[T]:
    """One pack's part of a table."""
    count = len(table) // len(packs.packs)
    return part(table, index * count, index * count + count)


@kernel
def _load(swift: Lanes[Swift], packs: Packs, index: int) -> None:
    pack, tree, kept = packs.packs[index], swift.tree, share(packs, packs.kept, index)
    swift.tempo, swift.axes = pack.tempo, share(packs, packs.axes, index)
    swift.pushes, swift.grips = share(packs, packs.pushes, index), share(packs, packs.grips, index)
    swift.size, swift.mass, swift.tolerance = pack.size, pack.mass, pack.tolerance
    swift.placed = swift.tuned = False
    tree.q, tree.qd, per_length = (
        share(packs, packs.q, index),
        share(packs, packs.qd, index),
        1.0 / pack.size,
    )
    read_state(tree, tree.q, tree.qd)
    for k in range(len(kept)):
        dof = tree.dofs[k]
        dof.memory, dof.known_mobility, dof.floor = kept[k].memory, kept[k].mobility, kept[k].floor
        swift.rules[k].per_length = 1.0 if dof.slides else per_length
    hefts = share(packs, packs.hefts, index)
    for k in range(len(hefts)):
        segment, heft = tree.segments[k], hefts[k]
        segment.mass, segment.own_center, segment.own_inertia = heft.mass, heft.center, heft.inertia


@inline
def _pass_time(pack: Pack, dt: float, stepped: bool) -> None:
    """A compensated sum, as a world's."""
    owed = dt + pack.time_error
    time = pack.time + owed
    pack.time_error = select(stepped, owed - (time - pack.time), pack.time_error)
    pack.time = select(stepped, time, pack.time)


@inline
def _store(swift: Lanes[Swift], packs: Packs, index: int, stepped: bool) -> None:
    tree, kept = swift.tree, share(packs, packs.kept, index)
    for segment in carried(tree):
        turns = segment.middle if segment.turning == Turning.BALL else segment.last
        for dof in part(tree.dofs, segment.first, turns):
            tree.q[dof.slot] = select(stepped, dof.q, tree.q[dof.slot])
        if turns < segment.last:
            slot = tree.dofs[turns].slot
            put_quaternion(tree.q, slot, select(stepped, segment.turn, quaternion_at(tree.q, slot)))
    for k in range(len(kept)):
        tree.qd[k] = select(stepped, tree.dofs[k].qd, tree.qd[k])
        kept[k].memory = select(stepped, tree.dofs[k].memory, kept[k].memory)


@kernel
def step_packs(shift: Shift) -> None:
    """A world that fails keeps the state that it had before that step."""
    packs, swift = shift.packs, shift.swift
    swift.dt = shift.dt
    while True:
        index = claim(shift.claimed)
        if index >= len(packs.packs):
            return
        pack = packs.packs[index]
        _load(swift, packs, index)
        for _ in range(shift.steps):
            live = pack.failed == 0.0
            if not anywhere(live):
                break
            swift.live = select(live, 1.0, 0.0)
            run(shift.cover_pack, swift)
            pack.failed, pack.substeps = select(live, swift.failure, pack.failed), swift.substeps
            _store(swift, packs, index, pack.failed == 0.0)
            _pass_time(pack, shift.dt, pack.failed == 0.0)
