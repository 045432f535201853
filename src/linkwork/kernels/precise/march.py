"""The stage that steps a world with the precise stepper.

Every stride becomes the world's state at once, so a failure leaves it at the last good one. The
stage returns after any stride that has news, and goes on with the same step when called again.
"""

import math

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.precise.breaks import (
    break_overloaded,
    first_overload,
    is_brittle,
    observe_brittle,
)
from linkwork.kernels.precise.samples import is_sample_due, take_samples
from linkwork.kernels.precise.together import (
    NO_SHORTER,
    WORK,
    has_room,
    pass_stride,
    restore,
    save,
    store_stride,
    try_stride,
)
from linkwork.kernels.precise.touching import approach, is_too_bold, keep_contacts
from linkwork.kernels.realtime.recording import count_towards_row
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.march import March

ROUNDING = 1e-9  # of a stride
SHORTEST = 1e-13  # of the time: error control gives up below this
SHORTEST_FIXED = 2.0**-20  # of a fixed step, which is halved where it does not converge
FASTEST = 2.0**-24  # of a step or a second: a body that needs shorter strides turns too fast
PATIENCE = 8  # cuts of one stride, after which each is at least a halving


@kernel
def _begin_step(march: March) -> None:
    world = march.machine.world
    march.begun, march.shaken, march.brittle, march.elapsed = True, True, False, 0.0
    march.start_time, march.start_time_error = world.time, world.time_error
    world.left, march.strides = march.dt, 0
    for joint in world.joints:
        joint.impulse = Wrench(ZERO, ZERO)
        march.brittle |= is_brittle(joint) and world.left > 0.0


@kernel
def _end_step(march: March) -> None:
    machine = march.machine
    march.begun, machine.steps, machine.substeps = False, machine.steps - 1, march.strides
    if march.dt == 0.0:
        return
    machine.world.steps += 1
    machine.world.revision += 1
    for body in machine.world.bodies:
        body.applied = Wrench(ZERO, ZERO)
    count_towards_row(machine, march.news)


@inline
def _shortest(march: March) -> float:
    machine, method = march.machine, march.method
    if machine.failure == Failure.TOO_FAST:
        return FASTEST * min(march.dt, method.longest, 1.0)
    if method.tolerance == 0.0:
        return SHORTEST_FIXED * min(march.dt, method.longest)
    return SHORTEST * (abs(machine.world.time) + min(march.dt, 1.0))


@inline
def _plan(march: March) -> float:
    """What is left of the step, in equal strides."""
    world = march.machine.world
    most = min(world.stride if world.stride > 0.0 else math.inf, march.method.longest)
    return world.left / max(1.0, math.ceil(min(world.left / most, 1e18) - ROUNDING))


@kernel
def _keep_stride(march: March) -> float:
    """Store an attempt that has passed. Gives 1; or else takes it back, and gives the share of it
    after which a joint breaks."""
    world, h = march.machine.world, march.h
    elapsed = march.dt if h == world.left else min(march.elapsed + h, march.dt)
    march.sampling, march.sampled_from = is_sample_due(march, elapsed), march.elapsed
    march.sampled_near = march.near
    if march.brittle or march.sampling:
        save(march, march.before)
    march.news = store_stride(march)
    if h > 0.0:
        pass_stride(march, elapsed)
        keep_contacts(march)
    if march.brittle:
        cut = first_overload(march)
        if cut < 1.0:
            restore(march, march.before)
            march.sampling = march.news = False
            return cut
        march.news |= break_overloaded(march)
    march.elapsed = elapsed
    return 1.0


@kernel
def _take_stride(march: March) -> bool:
    """The longest that passes, up to the next thing that happens."""
    world = march.machine.world
    h, cuts, failed, planned = _plan(march), 0, False, world.stride
    if march.brittle:  # the loads at the start, and any impact, are looked at first
        h = 0.0 if march.shaken else h
        observe_brittle(march)
    march.work.fresh, h = march.elapsed == 0.0, approach(march, h)
    while True:
        if not try_stride(march, h):
            if march.growth == NO_SHORTER or not h * march.growth >= _shortest(march):
                return False
            h = planned = h * march.growth
            failed = True
            continue
        if is_too_bold(march):
            planned = h / 4 if march.near else planned
            h = approach(march, h / 4)
            continue
        growth = min(march.growth, 1.0) if failed else march.growth
        if cuts == 0 and h > 0.0:  # a stride that the step's end made short says less
            planned = h * growth if growth < 1.0 else max(planned, h * growth)
        cut = march.cut if march.cut < 1.0 else _keep_stride(march)
        if cut == 1.0:
            break
        h, cuts = h * (cut if cuts < PATIENCE else min(cut, 0.5)), cuts + 1
    world.stride = min(planned, march.method.longest)
    march.shaken = march.news or cuts > 0
    march.strides += h > 0.0
    if march.sampling:
        save(march, march.after)
    return True


@kernel
def march(state: March) -> None:
    machine, work = state.machine, 0
    machine.attention, machine.failure, state.work.resting = False, Failure.NONE, False
    while machine.steps > 0 and work < WORK and not machine.attention:
        if not state.begun:
            if machine.world.steered and state.dt > 0.0:
                run(machine.steer, machine.world)
            _begin_step(state)
        if not has_room(state, state.brittle or state.samples > 0):
            return
        if not state.sampling and not _take_stride(state):
            machine.attention = True
            return
        cost = 1 + state.wanted_variables
        if state.sampling:
            work += cost * take_samples(state, 1 + WORK // cost)
            if state.sampling:
                return
        work, machine.attention = work + cost, state.news
        if machine.world.left == 0.0:
            _end_step(state)
