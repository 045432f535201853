"""The stage that takes one island through one step: rigidly if it can, else giving way."""

import math

from linkwork.kernels.algebra.vectors import ZERO, largest, norm
from linkwork.kernels.islands.motions import most_loaded_motion
from linkwork.kernels.islands.settle import forget_closing
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.realtime.harden import harden
from linkwork.kernels.realtime.pace import fastest_spin, keep_pace, start_pace
from linkwork.kernels.realtime.substep import substep
from linkwork.kernels.records.island import Failure, Island, TreeTask
from linkwork.kernels.records.world import Pace

MOST_SUBSTEPS = 2**20  # in one step
MOST_HALVINGS = 8  # of a substep that does not converge
TAUT_SUBSTEPS, TAUT_RATE = 1024, 1e5  # a loop that needs more than both is pulled dead straight
MOST_STRAINED = 32  # and so is one that strains this long; passing a singular pose is quicker
COUNTABLE_TURN = 1.0  # rad in a substep, even when their number is given, so that turns are counted
FIRST_ALLOWANCE, RETURN_ALLOWANCE = 200, 5  # iterations to assemble; to stop giving way
ROUNDING = 1e-9


@inline
def _set_strain(island: Island, strained: int, soft: bool) -> None:
    rate, peak, held, tension, unprobed, _, _ = island.pace
    island.pace = Pace(rate, peak, held, tension, unprobed, strained, soft)


@inline
def needed_rate(island: Island, spin: float, given: int) -> float:
    if given > 0:
        return max(given / island.dt, spin / COUNTABLE_TURN)
    return max(island.pace.rate, island.wish)


@inline
def highest_rate(island: Island, given: int) -> float:
    dt = island.dt
    most = MOST_SUBSTEPS / dt
    if island.looped and not island.pace.soft:
        most = max(TAUT_SUBSTEPS / dt, TAUT_RATE)
    return max(most, given / dt, min(4.0 * island.wish, MOST_SUBSTEPS / dt))


@inline
def is_taut(island: Island) -> bool:
    """After a substep: whether a loop has strained for too long."""
    if island.looped and not island.pace.soft:
        strained = max(0, island.pace.strained + (1 if island.straining else -1))
        _set_strain(island, strained, False)
        return strained > MOST_STRAINED
    return False


@inline
def whole(count: float) -> int:
    """How many substeps it takes to have at least so many."""
    return max(1, math.ceil(count - ROUNDING))


@kernel
def _cover(island: Island) -> int:
    """Take the substeps of one step, and give the failure if there is one."""
    dt, given = island.dt, island.given
    spin, retry, planned, left, h = fastest_spin(island, TreeTask.GAUGE), 0.0, -1.0, 0, 0.0
    while left > 0 or planned < 0.0:
        if not math.isfinite(spin):
            return Failure.NOT_FINITE
        need = needed_rate(island, spin, given)
        rate = max(need, retry)
        if not rate <= highest_rate(island, given):
            return Failure.TOO_FAST
        if retry > max(need, 1.0 / dt) * 2**MOST_HALVINGS:
            return Failure.NO_CONVERGENCE
        if rate != planned:
            count = whole((dt - island.elapsed) * rate)
            if count != left:
                left, h = count, (dt - island.elapsed) / count
            planned = rate
        if substep(island, h):
            spin, left = fastest_spin(island, TreeTask.GAUGE), left - 1
            if is_taut(island):
                return Failure.NO_CONVERGENCE
            if given == 0 and math.isfinite(spin):
                keep_pace(island, h, spin, retry > need or island.pace.soft)
            retry /= 1.5
        else:
            retry = 2.0 / h
        island.substeps += 1
        if island.failure != Failure.NONE:
            return island.failure
    return Failure.NONE if math.isfinite(spin) else Failure.NOT_FINITE


@kernel
def reload(island: Island) -> None:
    island.located = False
    island.attempt += 1
    run(island.stages.load, island)
    island.located = False
    forget_closing(island)


@kernel
def start_attempt(island: Island, soft: bool) -> int:
    """Close a loaded island's joints if they need it, and give the failure if there is one."""
    was_soft = island.pace.soft
    _set_strain(island, 0 if soft else island.pace.strained, soft)
    if not soft and (island.unsettled or was_soft):
        island.allowance = FIRST_ALLOWANCE if island.unsettled else RETURN_ALLOWANCE
        run(island.stages.settle, island)
        if island.failure != Failure.NONE or not island.converged:
            return Failure.NO_CONVERGENCE if island.failure == Failure.NONE else island.failure
        start_pace(island)
    elif soft and not was_soft:
        for rows in island.rows:
            rows.force = ZERO
    return Failure.NONE


@kernel
def blame(island: Island, failure: int) -> None:
    """Name the joint with the largest load, or the body that is fastest or not finite."""
    island.failure, island.culprit, most = failure, -island.keeper, -1.0
    if failure == Failure.NO_CONVERGENCE:
        for block in island.blocks:
            load = largest(island.rows[block.slot].force)
            if not load <= most:
                island.culprit, most = block.joint, load
        return
    for node in part(island.nodes, 0, island.dynamic):
        speed = norm(node.spin) * island.size + norm(node.velocity) + 0.0 * norm(node.pose.position)
        if not speed <= most and math.isfinite(most):
            island.culprit, most = -node.body, speed


@kernel
def advance(island: Island) -> None:
    island.attempt = island.substeps = 0
    run(island.stages.load, island)
    island.located, island.was_soft, soft = False, island.pace.soft, False
    while True:
        failure = start_attempt(island, soft)
        if failure == Failure.NONE and island.dt > 0.0:
            failure = _cover(island)
        if island.failure != Failure.NONE:
            return
        if failure == Failure.NONE:
            if island.dt == 0.0 or not harden(island) or island.failure != Failure.NONE:
                return
        elif island.scripted != 0 and failure == Failure.NO_CONVERGENCE:
            island.failure, island.culprit = Failure.MOTIONS_CONTRADICT, most_loaded_motion(island)
            return
        elif island.scripted != 0 and island.looped and failure == Failure.TOO_FAST:
            island.failure, island.culprit = Failure.LOCKED, most_loaded_motion(island)
            return
        elif soft or len(island.blocks) == 0 or not may_give_way(island, failure):
            blame(island, failure)
            return
        else:
            soft = True
        reload(island)


@inline
def may_give_way(island: Island, failure: int) -> bool:
    """Only around a loop can joints ask for the impossible."""
    return island.looped and failure != Failure.NOT_FINITE and island.scripted == 0
