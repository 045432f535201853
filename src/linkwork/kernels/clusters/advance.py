"""The stage that takes one cluster through one step, as `advance` takes an island."""

import math

from linkwork.kernels.algebra.vectors import ZERO, largest, norm
from linkwork.kernels.clusters.points import (
    WILD_SWING,
    fastest_closing,
    fastest_swing,
    locate_points,
    next_bounce,
    note_approaches,
)
from linkwork.kernels.clusters.strides import tell_mesh
from linkwork.kernels.clusters.substep import substep
from linkwork.kernels.contacts.evenness import even_out
from linkwork.kernels.contacts.newton import MOST_TRIALS
from linkwork.kernels.contacts.points import TOPPLE, TOUCHING
from linkwork.kernels.islands.motions import most_loaded_motion
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.realtime.advance import (
    MOST_HALVINGS,
    blame,
    highest_rate,
    is_taut,
    may_give_way,
    needed_rate,
    reload,
    start_attempt,
    whole,
)
from linkwork.kernels.realtime.harden import harden
from linkwork.kernels.realtime.pace import fastest_spin, hasten_pace, keep_pace
from linkwork.kernels.records.cluster import Cluster, Member
from linkwork.kernels.records.island import Failure, TreeTask
from linkwork.kernels.records.mesh import Stride
from linkwork.kernels.records.shape import PairMemory, PointMemory

SWING = 0.25  # rad in a substep, by which a point's core may turn
CROWDED_RATE = 240.0  # substeps a second, where the loaded points are too many for Newton's method
CLOSING, IMPACT_STEPS = 0.1, 8  # sizes in a substep that an impact may close, in so many at most
BOUNCE_STEPS = 16  # a substep is cut short for a bounce, down to this part of its length
SPIN_ALLOWANCE, HOLD_TIME = 2.0, 0.1  # in place of an island's own turn, and hold time in s
STALL = 1e4  # per second squared: a motor with no cap stalls at this times mass times size


@inline
def _fail(cluster: Cluster, index: int, failure: int) -> int:
    cluster.culprit = index
    return failure


@kernel
def _gauge(cluster: Cluster) -> int:
    """Find each island's spin. Gives the failure if there is one."""
    for index in range(len(cluster.members)):
        member = cluster.members[index]
        if member.island.failure != Failure.NONE:
            return _fail(cluster, index, member.island.failure)
        if not member.island.iterated:
            member.spin = fastest_spin(member.island, TreeTask.GAUGE)
            if not math.isfinite(member.spin):
                return _fail(cluster, index, Failure.NOT_FINITE)
    return Failure.NONE


@kernel
def _needed_rate(cluster: Cluster, given: int) -> float:
    """Also names the member that needs the most."""
    need, cluster.culprit = 0.0, 0
    for index in range(len(cluster.members)):
        member = cluster.members[index]
        own = member.island.mesh.count / cluster.dt
        if not member.island.iterated:
            own = needed_rate(member.island, member.spin, given)
        if own > need:
            need, cluster.culprit = own, index
    need = max(need, 2.0 * cluster.haste / WILD_SWING)
    if given > 0:
        return max(need, fastest_swing(cluster) / WILD_SWING)
    toppling = math.sqrt(norm(cluster.world.gravity) / cluster.size) / TOPPLE
    loaded = 0
    for point in cluster.points:
        loaded += largest(point.held) > 0.0
    crowded = CROWDED_RATE if loaded > MOST_TRIALS else 0.0
    need = max(need, min(fastest_closing(cluster) / CLOSING, IMPACT_STEPS / cluster.dt))
    return max(need, fastest_swing(cluster) / SWING, max(toppling, crowded))


@inline
def _keep_pace(cluster: Cluster, member: Member, troubled: bool) -> None:
    """While contacts bear on an island, they take more energy than a coarser or changing substep
    does. So it may turn further in each, and the rate that an impact called for is soon dropped."""
    island, spin = member.island, member.spin
    keep_pace(island, cluster.h, spin / SPIN_ALLOWANCE if cluster.bearing else spin, troubled)
    if cluster.bearing:
        hasten_pace(island, cluster.h / HOLD_TIME)


@kernel
def _keep_paces(cluster: Cluster, given: int, troubled: bool) -> int:
    failure = _gauge(cluster)
    if failure != Failure.NONE:
        return failure
    for index in range(len(cluster.members)):
        member = cluster.members[index]
        island = member.island
        if not island.iterated:
            if is_taut(island):
                return _fail(cluster, index, Failure.NO_CONVERGENCE)
            if given == 0:
                _keep_pace(cluster, member, troubled or island.pace.soft)
    return Failure.NONE


@kernel
def _cover(cluster: Cluster, given: int) -> int:
    """Take the substeps of one step, and give the failure if there is one."""
    dt, retry, planned, left, h, failure = cluster.dt, 0.0, -1.0, 0, 0.0, _gauge(cluster)
    while (left > 0 or planned < 0.0) and failure == Failure.NONE:
        need = _needed_rate(cluster, given)
        rate, lowest = max(need, retry), max(need, 1.0 / dt)
        if not rate <= highest_rate(cluster.members[cluster.culprit].island, given):
            return Failure.TOO_FAST
        if rate != planned:
            count = whole((dt - cluster.elapsed) * rate)
            if count != left or planned == 0.0:
                left, h = count, (dt - cluster.elapsed) / count
            planned = rate
        length = h if given > 0 else max(next_bounce(cluster), h / BOUNCE_STEPS)
        cut = length < h - h / BOUNCE_STEPS
        cluster.substeps += 1
        if substep(cluster, length if cut else h):
            failure = _keep_paces(cluster, given, retry > need)
            left, planned, retry = left - (not cut), 0.0 if cut else planned, retry / 1.5
        elif 2.0 / h > lowest * 2**MOST_HALVINGS:
            return Failure.NO_CONVERGENCE
        else:
            retry, failure = 2.0 / h, _gauge(cluster)
    return failure


@kernel
def _cover_with_meshes(cluster: Cluster, given: int) -> int:
    """A mesh can neither undo a substep nor change their length within a step."""
    failure = _gauge(cluster)
    if failure != Failure.NONE:
        return failure
    rate = max(_needed_rate(cluster, given), cluster.least / cluster.dt)
    if not rate <= highest_rate(cluster.members[cluster.culprit].island, given):
        return Failure.TOO_FAST
    count = whole(rate * cluster.dt)
    for member in cluster.members:
        if member.island.iterated:
            member.island.mesh.count = count
            tell_mesh(cluster, member, Stride.BEGIN)
    locate_points(cluster)
    cluster.least = count
    for _ in range(count):
        cluster.substeps += 1
        if not substep(cluster, cluster.dt / count):
            cluster.least, cluster.doublings = 2 * count, cluster.doublings + 1
            cluster.again = cluster.doublings <= MOST_HALVINGS
            return Failure.NONE if cluster.again else Failure.NO_CONVERGENCE
        failure = _keep_paces(cluster, given, False)
        if failure != Failure.NONE:
            return failure
    return Failure.NONE


@kernel
def _load(cluster: Cluster, member: Member, first: bool) -> None:
    island = member.island
    if first:
        island.dt, island.attempt, island.substeps = cluster.dt, 0, 0
    if island.iterated:
        tell_mesh(cluster, member, Stride.START if first else Stride.RESTART)
    elif first:
        run(island.stages.load, island)
        island.located, island.was_soft = False, island.pace.soft
    else:
        reload(island)


@kernel
def _attempt(cluster: Cluster, first: bool) -> int:
    """From the world's state to the end of the step."""
    given, cluster.mass, cluster.elapsed, cluster.again = 0, 0.0, 0.0, False
    for index in range(len(cluster.members)):
        member = cluster.members[index]
        island = member.island
        _load(cluster, member, first)
        failure = island.failure if island.iterated else start_attempt(island, member.soft)
        if failure != Failure.NONE:
            return _fail(cluster, index, failure)
        given, cluster.mass = max(given, island.given), cluster.mass + island.mass
    for member in cluster.members:
        member.island.stall = STALL * cluster.mass * member.island.size
    for pair in cluster.pairs:
        for index in range(pair.first, pair.last):
            point = cluster.points[index]
            point.held, point.total = pair.manifold.points[index - pair.first].memory.held, ZERO
            point.freedom = 1.0
    locate_points(cluster)
    note_approaches(cluster)
    return _cover_with_meshes(cluster, given) if cluster.meshed else _cover(cluster, given)


@kernel
def _review(cluster: Cluster) -> int:
    """After the last substep: ask for another attempt if a tolerance or a mesh needs one."""
    for index in range(len(cluster.members)):
        member = cluster.members[index]
        if member.island.iterated:
            tell_mesh(cluster, member, Stride.FINISH)
            cluster.again |= member.island.mesh.again
        else:
            cluster.again |= harden(member.island)
        if member.island.failure != Failure.NONE:
            return _fail(cluster, index, member.island.failure)
    return Failure.NONE


@kernel
def _give_way(cluster: Cluster, failure: int) -> bool:
    """Let the culprit's joints give way if they may, or else have it report the failure."""
    member = cluster.members[cluster.culprit]
    island = member.island
    if island.failure != Failure.NONE:
        return False
    if island.scripted != 0 and failure == Failure.NO_CONVERGENCE:
        island.failure, island.culprit = Failure.MOTIONS_CONTRADICT, most_loaded_motion(island)
    elif member.soft or island.iterated or not may_give_way(island, failure):
        blame(island, failure)
    else:
        member.soft = True
    return island.failure == Failure.NONE


@kernel
def _remember(cluster: Cluster) -> None:
    for pair in cluster.pairs:
        manifold, touching = pair.manifold, False
        reach = TOUCHING * pair.size * (2.0 if manifold.memory.touching else 1.0)
        for index in range(pair.first, pair.last):
            point = cluster.points[index]
            force = point.total / cluster.dt
            manifold.points[index - pair.first].memory = PointMemory(force, point.held)
            touching |= point.gap < reach or norm(force) > 0.0
        manifold.memory = PairMemory(touching, 0)
        if touching and manifold.count > 2:
            a, b = cluster.parties[pair.a].pose, cluster.parties[pair.b].pose
            even_out(manifold, pair.axes.x, a, b, True)
            even_out(manifold, pair.axes.x, a, b, False)


@kernel
def advance_cluster(cluster: Cluster) -> None:
    """If it fails, the island of the member `culprit` says why."""
    first, cluster.substeps, cluster.least, cluster.doublings = True, 0, 0, 0
    cluster.haste = 0.0
    while True:
        failure = _attempt(cluster, first)
        if failure == Failure.NONE and not cluster.again:
            failure = _review(cluster)
        if failure == Failure.NONE and not cluster.again:
            _remember(cluster)
            cluster.converged = True
            return
        if failure != Failure.NONE and not _give_way(cluster, failure):
            cluster.converged = False
            return
        first = False
