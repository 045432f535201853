"""What all islands do together: try a stride, make it the world's state, and take it back."""

import math

from linkwork.kernels.algebra.rotations import Frame, displaced, renormalised
from linkwork.kernels.jit.declare import Table, inline, kernel, part, run
from linkwork.kernels.joints.mounts import sweep, sweeps_in
from linkwork.kernels.precise.touching import advance_clusters, is_clustered
from linkwork.kernels.precise.variables import count_variables
from linkwork.kernels.records.collision import adopt_manifolds
from linkwork.kernels.records.island import Failure, Island
from linkwork.kernels.records.march import Clock, Copy, March

WORK = 5000  # strides times variables, after which Python gets its turn
NO_SHORTER = -1.0  # as `March.growth`: the attempt failed, and so would any other


@inline
def islands(march: March) -> Table[Island]:
    return part(march.machine.islands, 0, march.machine.island_count)


@kernel
def has_room(march: March, copies: bool) -> bool:
    """Whether Python has made enough. If not, the march says how much it wants."""
    march.wanted_variables = march.wanted_words = 0
    for island in islands(march):
        if island.alive:
            march.wanted_variables += count_variables(island)
    if copies:
        march.copy, march.restoring = part(march.before.words, 0, 0), False
        run(march.keep, march)
    fits = march.wanted_variables <= len(march.variables)
    return fits and march.wanted_words <= len(march.before.words)


@inline
def _hand_over(march: March, island: Island, at: int) -> int:
    work, end = march.work, at + count_variables(island)
    work.island, work.variables = island, part(march.variables, at, end)
    work.clustered = is_clustered(march, island)
    run(march.stride, work)
    return end


@kernel
def try_stride(march: March, h: float) -> bool:
    """Leaves the verdict in `growth` and `cut`, and after a failure its cause in the machine."""
    machine, work, at = march.machine, march.work, 0
    work.method, work.h, work.storing = march.method, h, False
    march.h, march.growth, march.cut = h, math.inf, 1.0
    if march.near and not advance_clusters(march):
        march.growth = NO_SHORTER
        return False
    for island in islands(march):
        if island.alive:
            at = _hand_over(march, island, at)
            if not work.accepted:
                machine.failure, machine.culprit = island.failure, island.culprit
                march.growth = NO_SHORTER if work.hopeless else work.growth
                return False
            march.growth, march.cut = min(march.growth, work.growth), min(march.cut, work.cut)
    machine.failure = Failure.NONE
    return True


@kernel
def store_stride(march: March) -> bool:
    """Of the last attempt, without passing the time. Gives whether any joint has news."""
    world, at, news = march.machine.world, 0, 0
    march.work.storing = True
    for island in islands(march):
        if island.alive:
            at = _hand_over(march, island, at)
            for index in island.joints:
                news |= world.joints[index].news
    world.tick += 1
    world.revision += 1
    world.last_stride = march.h if march.h > 0.0 else world.last_stride
    return news != 0


@kernel
def pass_stride(march: March, elapsed: float) -> None:
    """Move the clock, the kinematic bodies and the sweeping frames to the end of the stride that
    was stored, which lies this far into the step."""
    machine, h = march.machine, march.h
    world, left = machine.world, march.dt - elapsed
    for index in part(machine.kinematic, 0, machine.kinematic_count):
        body = world.bodies[index]
        pose = displaced(body.pose, body.twist, h)
        body.pose = Frame(pose.position, renormalised(pose.orientation))
    for island in islands(march):
        if island.alive and island.restless and left > 0.0:
            for index in island.joints:
                joint = world.joints[index]
                if sweeps_in(joint, world.steps):
                    parent = sweep(joint.parent_start, joint.parent_frame, world.left, left)
                    child = sweep(joint.child_start, joint.child_frame, world.left, left)
                    joint.parent_start, joint.child_start = parent.frame, child.frame
    owed = elapsed + march.start_time_error
    world.time = march.start_time + owed
    world.time_error = owed - (world.time - march.start_time)
    world.dt, world.left = world.left, left


@kernel
def save(march: March, copy: Copy) -> None:
    w = march.machine.world
    copy.clock = Clock(
        w.time, w.time_error, w.dt, w.left, w.stride, w.last_stride, w.tick, w.manifold_count
    )
    march.copy, march.restoring = copy.words, False
    run(march.keep, march)


@kernel
def restore(march: March, copy: Copy) -> None:
    w = march.machine.world
    if copy.clock.manifold_count > len(w.manifolds):  # the table that held them is the other one
        adopt_manifolds(march.machine.collision)
    w.time, w.time_error, w.dt, w.left, w.stride, w.last_stride, w.tick, w.manifold_count = (
        copy.clock
    )
    march.copy, march.restoring = copy.words, True
    run(march.keep, march)
    w.revision += 1
    for island in islands(march):
        island.located = False
