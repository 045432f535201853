"""The stage that tries one stride on one island, and later stores it."""

import math

from linkwork.kernels.algebra.vectors import ZERO, Vec3, dot, largest
from linkwork.kernels.forces.slopes import has_leapt
from linkwork.kernels.islands.motions import most_loaded_motion
from linkwork.kernels.islands.settle import forget_closing
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.blocks import measure_rates
from linkwork.kernels.joints.mounts import sweeps_in
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.precise.additive import additive_stride
from linkwork.kernels.precise.alpha import alpha_stride, euler_stride, is_snapping
from linkwork.kernels.precise.dynamics import choose_tracking, find_accelerations
from linkwork.kernels.precise.project import close_positions, close_velocities, place
from linkwork.kernels.precise.switches import (
    first_switch,
    follow_motions,
    is_struck,
    note_stops,
)
from linkwork.kernels.precise.variables import flatten_shifts, of_bodies, store_lags, take_state
from linkwork.kernels.realtime.harden import harden
from linkwork.kernels.realtime.store import store_state
from linkwork.kernels.records.island import Failure, Island, TreeTask
from linkwork.kernels.records.march import Stride
from linkwork.kernels.records.world import Pace
from linkwork.kernels.trees.kinematics import move

ASSEMBLY_ITERATIONS = 200
SAG, UNEVEN = 0.03, Vec3(0.8191725134, 0.6710436067, 0.5497004779)  # of the island's size
STRAIN, MOST_STRAINED = (
    8,
    256,
)  # a strained stride counts for this many others, as it comes and goes
TAUT_FALL = 0.05  # twice the sizes that a body would have fallen meanwhile
TURN = 1.0  # rad in a stride: it is planned for this at most, and given up at half as much again
SAFETY, MOST_GROWTH, LEAST_GROWTH = 0.85, 5.0, 0.1
EASY = 0.15  # an iteration that contracts by this much would also converge on twice the stride


@kernel
def _blame(island: Island, failure: int, of_gaps: bool) -> None:
    """Name the joint that is furthest from closed or most loaded. If there are motions, it is the
    most loaded of those that locks the mechanism."""
    island.failure, island.culprit, most = failure, -island.keeper, -1.0
    for block in island.blocks:
        rows = island.rows[block.slot]
        load = largest(rows.impulse) / rows.scale
        amount = largest(rows.gap * rows.rigid) * rows.scale if of_gaps else load
        if not amount <= most:
            island.culprit, most = block.joint, amount
    driven = most_loaded_motion(island)
    if driven != 0:
        island.failure, island.culprit = Failure.LOCKED, driven


@inline
def _set_strain(island: Island, strides: int, time: float) -> None:
    island.pace = Pace(0.0, 0.0, time, 0.0, 0, strides, False)


@kernel
def _is_taut(stride: Stride) -> bool:
    """Whether the load has rested on all but redundant rows for longer than passing a singular
    pose takes. The forces are then set by rounding, and would be infinite without."""
    island, pace = stride.island, stride.island.pace
    strides = max(0, pace.strained + (STRAIN if island.straining else -1))
    time = pace.held + stride.h if strides > 0 else 0.0
    _set_strain(island, strides, time)
    pull = largest(island.world.gravity)
    for variable in of_bodies(stride):
        pull = max(pull, largest(variable.start_acceleration) * variable.scale)
    return strides > MOST_STRAINED and pull * time * time > TAUT_FALL * island.size


@kernel
def _sag(stride: Stride) -> None:
    """Move the bodies a little as they would fall, and unevenly. Joints that lie dead straight
    could shorten only by buckling, and need to be shown which way."""
    island, variables = stride.island, of_bodies(stride)
    take_state(stride)
    fall = 0.0
    if find_accelerations(stride, 0.0, 0.0):
        for variable in variables:
            fall = max(fall, largest(variable.passing) * variable.scale)
    for index in range(len(variables)):
        variable, phases = variables[index], UNEVEN * (index * index + 1.0)
        uneven = Vec3(phases.x % 1.0, phases.y % 1.0, phases.z % 1.0) - 0.5
        variable.shift = uneven * (SAG * SAG * island.size / variable.scale)
        if fall > 0.0:
            variable.shift += variable.passing * (SAG * island.size / fall)
    if island.world.flat:
        flatten_shifts(stride)
    place(stride)


@inline
def _is_sweeping(island: Island) -> bool:
    """Whether a frame moves in this step, at another speed than in the last."""
    if island.restless:
        for index in island.joints:
            if sweeps_in(island.world.joints[index], island.world.steps):
                return True
    return False


@kernel
def _start(stride: Stride, sagging: bool) -> bool:
    """Load the island, close its joints and let it take the impacts that are due. Says if that was
    a jump, after which the integrator's memory is of no use."""
    island = stride.island
    run(island.stages.load, island)
    island.located, island.was_soft, island.staged = False, False, True
    forget_closing(island)
    soft = island.pace.soft
    if island.unsettled or soft:
        _set_strain(island, 0, 0.0)
    struck = is_struck(island)
    if not (island.unsettled or soft or struck or (stride.fresh and _is_sweeping(island))):
        return False
    island.allowance = ASSEMBLY_ITERATIONS
    if sagging:
        _sag(stride)
    run(island.stages.settle, island)
    if not island.converged and island.failure == Failure.NONE:
        _blame(island, Failure.OPEN_JOINT, True)
    stride.hopeless = island.failure != Failure.NONE
    tell_trees(island, TreeTask.MOVE)
    measure_rates(island)
    for block in island.blocks:
        struck |= block.closed
    return struck


@kernel
def _fastest_turn(stride: Stride) -> float:
    """A tree counts the turns of its hinges itself, but rows on its links do not."""
    island, square = stride.island, 0.0
    for node in island.nodes:
        square = max(square, dot(node.spin, node.spin))
    for variable in of_bodies(stride):
        if variable.turning:
            square = max(square, dot(variable.velocity, variable.velocity))
    return math.sqrt(square)


@inline
def _has_rigid_rows(island: Island) -> bool:
    for rows in island.rows:
        if largest(rows.rigid) > 0.0:
            return True
    return False


@kernel
def _integrate(stride: Stride, jumped: bool) -> bool:
    """Take the variables to the end, judge their error, and propose the next stride."""
    island, method, world = stride.island, stride.method, stride.island.world
    for variable in stride.variables:
        variable.start_acceleration = variable.acceleration = variable.passing
    choose_tracking(stride)
    if method.tolerance == 0.0:
        memory = 0.0 if jumped or world.last_stride == 0.0 else stride.h / world.last_stride
        contraction = (
            euler_stride(stride)
            if stride.resting or is_snapping(stride)
            else alpha_stride(stride, min(1.0, memory))
        )
        if island.formulas and not stride.resting and has_leapt(island, stride.h):
            contraction = -1.0
        follow_motions(stride)
        stride.growth = 0.5 if contraction < 0.0 else 2.0 if contraction < EASY else 1.0
        return contraction >= 0.0
    error = additive_stride(stride)
    if error < 0.0:
        stride.growth = 0.25
        return False
    error = max(error, follow_motions(stride) / island.size) / method.tolerance
    growth = SAFETY * error**-0.2 if error > 0.0 else MOST_GROWTH
    stride.growth = min(MOST_GROWTH, growth) if growth > LEAST_GROWTH else LEAST_GROWTH
    return error <= 1.0


@kernel
def _attempt(stride: Stride) -> bool:
    island, jumped = stride.island, _start(stride, False)
    if stride.hopeless and not island.converged:
        _start(stride, True)
    if stride.hopeless:
        return False
    take_state(stride)
    if stride.h == 0.0:
        if stride.resting and find_accelerations(stride, 0.0, 0.0):
            for variable in of_bodies(stride):
                urge = largest(variable.passing) * variable.scale / island.size
                stride.urge = max(stride.urge, urge)
        for variable in stride.variables:
            variable.lag = ZERO if jumped else variable.lag
        return True
    turn = _fastest_turn(stride) * stride.h
    if not turn <= 1.5 * TURN:
        island.failure, island.culprit = Failure.TOO_FAST, -island.keeper
        stride.growth = TURN / turn if turn < math.inf else LEAST_GROWTH
        return False
    stride.redundant = island.looped and _has_rigid_rows(island)
    if not find_accelerations(stride, 0.0, 0.0):
        stride.hopeless = True
        return False
    if not _integrate(stride, jumped) or island.failure != Failure.NONE:
        stride.growth = min(stride.growth, 0.25 if island.failure != Failure.NONE else SAFETY)
        return False
    if not (close_positions(stride, True) and close_velocities(stride, True)):
        stride.growth = 0.5
        return False
    if stride.redundant and _is_taut(stride):
        _blame(island, Failure.TAUT, False)
        stride.hopeless = True
        return False
    if turn > 0.0:
        stride.growth = min(stride.growth, TURN / turn)
    stride.cut = first_switch(stride)
    return True


@kernel
def _try(stride: Stride) -> None:
    island = stride.island
    island.dt, island.attempt, stride.hopeless = 0.0, 0, False
    while True:
        stride.growth, stride.cut = math.inf, 1.0
        stride.accepted = _attempt(stride)
        if not stride.accepted or stride.h == 0.0 or stride.cut < 1.0 or not harden(island):
            break
        if island.failure != Failure.NONE:
            stride.accepted, stride.hopeless = False, True
            break
        island.attempt += 1
    if not stride.accepted and island.failure == Failure.NONE:
        _blame(island, Failure.NO_CONVERGENCE, False)
    island.staged = False


@inline
def _store(stride: Stride) -> None:
    island = stride.island
    island.dt, island.staged = stride.h, True
    if stride.clustered:
        take_state(stride)
        for variable in stride.variables:
            variable.lag = ZERO
    elif stride.h > 0.0:
        note_stops(island)
    for stand in island.stands:
        move(island.world.trees[stand.tree])
    store_state(island)
    store_lags(stride)
    island.staged, island.located = False, True


@kernel
def stride(work: Stride) -> None:
    if work.storing:
        _store(work)
    elif work.clustered:
        work.accepted, work.growth, work.cut = True, 1.5, 1.0
    else:
        _try(work)
