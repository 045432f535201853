"""The stage that moves worlds between their lanes and a world of their own."""

from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.jit.declare import inline, is_lane, kernel, on_lane, part, select
from linkwork.kernels.jit.target import LANES
from linkwork.kernels.joints.actuate import set_axes
from linkwork.kernels.joints.terms import NEAR
from linkwork.kernels.records.collision import adopt_manifolds
from linkwork.kernels.records.fleet import Errand, Loan
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.world import Axis, Pace
from linkwork.kernels.swift.manifolds import write_manifolds
from linkwork.kernels.swift.packs import share
from linkwork.kernels.swift.solo import take_up
from linkwork.kernels.trees.kinematics import move, place
from linkwork.kernels.trees.shape import shape
from linkwork.kernels.trees.state import commit, recall, write_positions


@inline
def _lend_axis(axis: Axis, wide: Axis, lane: int) -> None:
    """The options that can differ between lanes."""
    axis.servo, axis.max_force = on_lane(wide.servo, lane), on_lane(wide.max_force, lane)
    axis.target, axis.effort = on_lane(wide.target, lane), on_lane(wide.effort, lane)
    axis.target_velocity = on_lane(wide.target_velocity, lane)
    axis.damping, axis.armature = on_lane(wide.damping, lane), on_lane(wide.armature, lane)
    axis.friction, axis.max_effort = on_lane(wide.friction, lane), on_lane(wide.max_effort, lane)


@kernel
def _lend_masses(loan: Loan, index: int, lane: int) -> None:
    world, tree = loan.solo.island.world, loan.solo.swift.tree
    weights = share(loan.packs, loan.packs.weights, index)
    for k in range(1, len(weights)):
        body = world.bodies[tree.links[k].body]
        weight = on_lane(weights[k], lane)
        body.mass, body.moments = weight.mass, weight.moments
    shape(tree, world)


@kernel
def _lend(loan: Loan, index: int, lane: int, edited: bool) -> None:
    """All of a lane but its masses and its contacts."""
    packs, island, tree = loan.packs, loan.solo.island, loan.solo.swift.tree
    world, pack, axes = island.world, packs.packs[index], share(packs, packs.axes, index)
    q, qd = share(packs, packs.q, index), share(packs, packs.qd, index)
    for slot in range(len(q)):
        tree.q[slot] = on_lane(q[slot], lane)
    for k in range(len(qd)):
        dof, kept = tree.dofs[k], share(packs, packs.kept, index)[k]
        tree.qd[k], dof.kept = on_lane(qd[k], lane), on_lane(kept.memory, lane)
        dof.kept_mobility = on_lane(kept.mobility, lane)
        if dof.options != 0:
            axis, position = world.axes[dof.options], tree.q[dof.slot]
            _lend_axis(axis, axes[dof.options], lane)
            reach = NEAR * on_lane(pack.tolerance / (1.0 if dof.slides else pack.size), lane)
            axis.at_limit = min(position - axis.lower, axis.upper - position) < reach
    for push in share(packs, packs.pushes, index):
        if not push.local:
            world.loads[push.load].wrench = on_lane(push.wrench, lane)
    recall(tree, world)
    place(tree)
    move(tree)
    commit(tree, world)
    world.tick, world.revision, tree.primed = world.tick + 1, world.revision + 1, False
    world.bodies[island.keeper].moved = world.tick if edited else 0
    world.time, world.time_error = on_lane(pack.time, lane), on_lane(pack.time_error, lane)
    tempo = pack.tempo
    rate, peak, held = (
        on_lane(tempo.rate, lane),
        on_lane(tempo.peak, lane),
        on_lane(tempo.held, lane),
    )
    tension, unprobed = on_lane(tempo.tension, lane), int(on_lane(tempo.unprobed, lane))
    world.bodies[island.keeper].pace = Pace(rate, peak, held, tension, unprobed, 0, False)


@kernel
def _lend_contacts(loan: Loan, index: int, lane: int) -> None:
    solo, grips = loan.solo, share(loan.packs, loan.packs.grips, index)
    for k in range(len(grips)):
        grip = solo.swift.grips[k]
        grip.held, grip.force = on_lane(grips[k].held, lane), on_lane(grips[k].force, lane)
        grip.touched = grips[k].touched
    write_manifolds(solo)
    adopt_manifolds(solo.machine.collision)


@kernel
def _take_back(loan: Loan, index: int, own: bool) -> None:
    """What settling has changed, from the working copy."""
    packs, swift, tree = loan.packs, loan.solo.swift, loan.solo.swift.tree
    pack, q, qd = packs.packs[index], share(packs, packs.q, index), share(packs, packs.qd, index)
    write_positions(tree, tree.q)
    for slot in range(len(q)):
        q[slot] = select(own, tree.q[slot], q[slot])
    for k in range(len(qd)):
        dof, kept = tree.dofs[k], share(packs, packs.kept, index)[k]
        qd[k], kept.memory = select(own, dof.qd, qd[k]), select(own, dof.memory, kept.memory)
        kept.mobility = select(own, dof.known_mobility, kept.mobility)
        kept.floor = select(own, dof.floor, kept.floor)
    hefts = share(packs, packs.hefts, index)
    for k in range(len(hefts)):
        segment, heft = tree.segments[k], hefts[k]
        heft.mass = select(own, segment.mass, heft.mass)
        heft.center = select(own, segment.own_center, heft.center)
        heft.inertia = select(own, segment.own_inertia, heft.inertia)
    for grip in share(packs, packs.grips, index):
        if grip.touched:
            grip.held = select(own, ZERO, grip.held)
    pack.size, pack.mass = select(own, swift.size, pack.size), select(own, swift.mass, pack.mass)
    pack.tolerance = select(own, swift.tolerance, pack.tolerance)
    new, tempo = swift.tempo, pack.tempo
    tempo.rate, tempo.peak = select(own, new.rate, tempo.rate), select(own, new.peak, tempo.peak)
    tempo.tension = select(own, new.tension, tempo.tension)
    tempo.unprobed = select(own, new.unprobed, tempo.unprobed)


@kernel
def _settle(loan: Loan, index: int, lane: int) -> None:
    pack = loan.packs.packs[index]
    if on_lane(pack.failed, lane) != 0.0:
        return
    if len(loan.packs.weights) > 0:
        _lend_masses(loan, index, lane)
    _lend(loan, index, lane, True)
    if take_up(loan.solo):
        _take_back(loan, index, is_lane(lane))
    else:
        pack.failed = select(is_lane(lane), Failure.NO_CONVERGENCE, pack.failed)


@kernel
def run_errand(loan: Loan) -> None:
    packs = loan.packs
    if loan.errand == Errand.REVIEW:
        loan.fit = take_up(loan.solo)
    elif loan.errand == Errand.SETTLE:
        for world in loan.worlds:
            _settle(loan, world // LANES, world % LANES)
    elif loan.errand == Errand.LEND:
        for world in part(loan.worlds, 0, 1):
            _lend(loan, world // LANES, world % LANES, loan.edited)
            if loan.solo.machine.sole != 0:
                _lend_contacts(loan, world // LANES, world % LANES)
    else:
        for index in range(len(packs.packs)):
            controls = share(packs, packs.controls, index)
            set_axes(loan.wiring, controls, share(packs, packs.axes, index))
