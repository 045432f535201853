"""The stage that takes one island through one step: rigidly if it can, else giving way."""

import math

from linkwork.kernels.algebra.vectors import ZERO, largest, norm
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.gaps import violation
from linkwork.kernels.realtime.pace import fastest_spin, keep_pace, start_pace
from linkwork.kernels.realtime.substep import substep
from linkwork.kernels.records.island import Block, Failure, Group, Island, TreeTask
from linkwork.kernels.records.world import Pace

MOST_SUBSTEPS = 2**20  # in one step
MOST_HALVINGS = 8  # of a substep that does not converge
TAUT_SUBSTEPS, TAUT_RATE = 1024, 1e5  # a loop that needs more than both is pulled dead straight
COUNTABLE_TURN = 1.0  # rad in a substep, even when their number is given, so that turns are counted
FIRST_ALLOWANCE, RETURN_ALLOWANCE = 200, 5  # iterations to assemble; to stop giving way
MOST_HARDENING = 1e12
ROUNDING = 1e-9


@inline
def _set_soft(island: Island, soft: bool) -> None:
    pace = island.pace
    island.pace = Pace(pace.rate, pace.peak, pace.held, pace.tension, pace.unprobed, soft)


@kernel
def _cover(island: Island) -> int:
    """Take the substeps of one step, and give the failure if there is one."""
    dt, given = island.dt, island.given
    most = MOST_SUBSTEPS / dt
    if island.looped and not island.pace.soft:
        most = max(TAUT_SUBSTEPS / dt, TAUT_RATE)
    spin, retry, planned, left, h = fastest_spin(island, TreeTask.GAUGE), 0.0, -1.0, 0, 0.0
    while left > 0 or planned < 0.0:
        if not math.isfinite(spin):
            return Failure.NOT_FINITE
        need = max(island.pace.rate, island.wish)
        if given > 0:
            need = max(given / dt, spin / COUNTABLE_TURN)
        rate = max(need, retry)
        if not rate <= max(most, given / dt):
            return Failure.TOO_FAST
        if retry > max(need, 1.0 / dt) * 2**MOST_HALVINGS:
            return Failure.NO_CONVERGENCE
        if rate != planned:
            count = max(1, math.ceil((dt - island.elapsed) * rate - ROUNDING))
            if count != left:
                left, h = count, (dt - island.elapsed) / count
            planned = rate
        if substep(island, h):
            spin, left = fastest_spin(island, TreeTask.GAUGE), left - 1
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
def _reload(island: Island) -> None:
    island.located = False
    island.attempt += 1
    run(island.stages.load, island)
    island.located = False
    for block in island.blocks:
        block.closed = False
    for law in island.laws:
        law.closed = False


@kernel
def _attempt(island: Island, soft: bool) -> int:
    """From the loaded state to the end of the step."""
    was_soft = island.pace.soft
    _set_soft(island, soft)
    if not soft and (island.unsettled or was_soft):
        island.allowance = FIRST_ALLOWANCE if island.unsettled else RETURN_ALLOWANCE
        run(island.stages.settle, island)
        if island.failure != Failure.NONE or not island.converged:
            return Failure.NO_CONVERGENCE if island.failure == Failure.NONE else island.failure
        start_pace(island)
    elif soft and not was_soft:
        for rows in island.rows:
            rows.force = ZERO
    return _cover(island) if island.dt > 0.0 else Failure.NONE


@inline
def _excess(island: Island, block: Block) -> float:
    """The block's gap over its joint's tolerance."""
    joint, rows = island.world.joints[block.joint], island.rows[block.slot]
    allowed = joint.angle_tolerance if is_angular(block.chart) else joint.tolerance
    if allowed == math.inf or block.group == Group.LEADER or largest(block.used) == 0.0:
        return 0.0
    return norm(violation(island.world, joint, block.group, rows.gap + rows.held)) / allowed


@kernel
def _harden(island: Island) -> bool:
    """Stiffen the soft joints that exceed their tolerance, and say if there were any."""
    hardened = False
    for block in island.blocks:
        excess = _excess(island, block)
        if excess > 1.0:
            hardened, hardening = True, block.hardening * max(2.0, 1.1 * excess)
            lawless = largest(block.used - island.rows[block.slot].rigid) == 0.0
            if lawless or hardening > MOST_HARDENING:
                island.failure, island.culprit = Failure.TOLERANCE, block.joint
            for other in island.blocks:
                if other.joint == block.joint:
                    other.hardening = hardening
    return hardened


@kernel
def _blame(island: Island, failure: int) -> None:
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
        failure = _attempt(island, soft)
        if island.failure != Failure.NONE:
            return
        if failure == Failure.NONE:
            if island.dt == 0.0 or not _harden(island) or island.failure != Failure.NONE:
                return
        elif island.scripted != 0 and failure == Failure.NO_CONVERGENCE:
            island.failure, island.culprit = Failure.MOTIONS_CONTRADICT, island.scripted
            return
        elif soft or len(island.blocks) == 0 or not _may_give_way(island, failure):
            _blame(island, failure)
            return
        else:
            soft = True
        _reload(island)


@inline
def _may_give_way(island: Island, failure: int) -> bool:
    """Only around a loop can joints ask for the impossible."""
    return island.looped and failure != Failure.NOT_FINITE and island.scripted == 0
