"""The stage that lets a world come to rest while its time stands still.

It moves by strides of backward Euler, as long as they converge, and is stopped dead whenever
its kinetic energy has peaked (kinetic damping). So it finds a stable equilibrium, as near as the
stops and dry friction let it, and where springs rule it converges as Newton's method does.
"""

import math

from linkwork.kernels.algebra.rotations import STILL
from linkwork.kernels.algebra.vectors import dot, largest
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.precise.together import (
    NO_SHORTER,
    WORK,
    has_room,
    islands,
    store_stride,
    try_stride,
)
from linkwork.kernels.precise.touching import approach, is_too_bold, keep_contacts
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.march import March
from linkwork.kernels.records.world import BodyKind

FIRST, SHORTEST, LONGEST = 1e-2, 1e-12, 1e3  # strides, in times that the loads need for one size
BALANCED = 1e-13  # of the loads' acceleration: a smaller one is rounding
NEAR = 0.1  # of an island's tolerance: a run between two stops that is shorter has arrived
CALMS = 3  # such runs in a row
NOISE, STALLS = 1e3, 60  # or so many below this many tolerances, with none half as long
FARTHEST, MOST_TURNS = 1e9, 1e4  # sizes and rad, beyond which a body is running away
MOST_STRIDES = 1_000_000


@kernel
def _stop(march: March) -> None:
    world, search = march.machine.world, march.search
    for body in world.bodies:
        if body.kind == BodyKind.DYNAMIC:
            body.twist = STILL
    for tree in world.trees:
        if tree.alive:
            for index in range(len(tree.qd)):
                tree.qd[index] = 0.0
    search.energy = search.run_time = search.run_length = 0.0
    world.revision += 1


@kernel
def _gauge(march: March) -> None:
    """Find the scale of the loads: gravity, or without that the accelerations at the start."""
    machine, search = march.machine, march.search
    for island in islands(march):
        if island.alive and island.keeper != 0:
            search.pull = max(search.pull, largest(machine.world.gravity) / island.size)
    search.pull = search.pull if search.pull > 0.0 else march.work.urge


@kernel
def _follow(march: March) -> bool:
    """Note what the stored stride did, and say whether the kinetic energy is still rising."""
    machine, search, h = march.machine, march.search, march.h
    energy, fastest, turn, step = 0.0, 0.0, 0.0, 0.0
    for index in range(len(machine.world.bodies)):
        body = machine.world.bodies[index]
        if body.kind == BodyKind.DYNAMIC:
            island, (velocity, spin) = machine.islands[body.island], body.twist
            energy += body.mass * dot(velocity, velocity) + largest(body.moments) * dot(spin, spin)
            rate = max(largest(velocity) / island.size, largest(spin))
            if rate > fastest:
                fastest, search.fastest = rate, index
            turn, step = max(turn, largest(spin)), max(step, rate * island.size / island.tolerance)
    search.strides += 1
    search.run_time, search.run_length = search.run_time + h, search.run_length + step * h
    search.travel, search.turns = search.travel + fastest * h, search.turns + turn * h
    search.balanced = fastest <= BALANCED * search.pull * search.run_time
    rising, search.energy = energy > search.energy, energy
    return rising and not search.balanced


@inline
def _judge_run(march: March) -> None:
    """It has arrived when runs get nowhere, or stay as short as rounding and contacts allow."""
    search, length = march.search, march.search.run_length
    if march.near or search.run_time >= search.h / 4:
        if search.balanced or length <= NEAR:
            search.calms += STALLS // CALMS
        elif length <= NOISE and length > search.shortest / 2:
            search.calms += 1
        else:
            search.calms, search.shortest = 0, length
    search.over = search.calms >= STALLS


@inline
def _take_stride(march: March) -> bool:
    search = march.search
    unit = 1.0 / math.sqrt(search.pull)
    h = search.h = min(search.h, LONGEST * unit) if search.h > 0.0 else FIRST * unit
    h = approach(march, h)
    while not try_stride(march, h) or march.cut < 1.0 or is_too_bold(march):
        if march.machine.failure == Failure.NONE:
            h = h * march.cut if march.cut < 1.0 else approach(march, h / 4)
        elif march.growth == NO_SHORTER or h < SHORTEST * unit:
            return False
        else:
            h = search.h = h * march.growth
    if h == search.h:
        search.h *= min(march.growth, 2.0)
    store_stride(march)
    keep_contacts(march)
    return True


@kernel
def rest(march: March) -> None:
    """Returns now and then. It has finished when the search is `over`."""
    machine, search, work = march.machine, march.search, 0
    march.work.resting, march.work.fresh, machine.failure = True, False, Failure.NONE
    if not has_room(march, False):
        return
    if search.pull == 0.0:
        _stop(march)
        march.near, search.shortest = False, math.inf
        search.over = not try_stride(march, 0.0)
        _gauge(march)
        search.over |= search.pull == 0.0
    while not search.over and work < WORK:
        work += 1 + march.wanted_variables
        if not _take_stride(march):
            search.over = True
        elif not _follow(march):
            _judge_run(march)
            _stop(march)
        if search.travel > FARTHEST or search.turns > MOST_TURNS or search.strides > MOST_STRIDES:
            search.over, machine.failure, machine.culprit = True, Failure.RUNAWAY, -search.fastest
