"""One substep of a cluster: that of each island, with the contacts in both solves."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.clusters.parties import tree_of
from linkwork.kernels.clusters.points import (
    keep_impulses,
    locate_points,
    note_approaches,
    note_first_impulses,
)
from linkwork.kernels.clusters.strides import tell_mesh
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.realtime.substep import arrive, begin_drift, end_substep, undo_drift
from linkwork.kernels.records.cluster import NO_STAND, Cluster, Member
from linkwork.kernels.records.island import Mode
from linkwork.kernels.records.mesh import Stride
from linkwork.kernels.trees.spatial import NO_WRENCH


@inline
def _resolve(cluster: Cluster, mode: int, sweep: int) -> None:
    cluster.mode, cluster.sweep = mode, sweep
    run(cluster.resolve_cluster, cluster)


@kernel
def _arrive(member: Member) -> None:
    """A row's force is to be the mean of the substep, as a contact's is."""
    island = member.island
    for slot in range(len(island.rows)):
        member.forces[slot] = island.rows[slot].force
    arrive(island)
    for rows in island.rows:
        rows.force = rows.impulse * (1.0 / island.h)


@kernel
def _end(member: Member, share: float) -> None:
    """An impact says nothing of the forces to come, and would have them overshoot."""
    island = member.island
    island.sliver |= share < 1.0
    end_substep(island, island.h)
    if share < 1.0:
        for slot in range(len(island.rows)):
            rows, before = island.rows[slot], member.forces[slot]
            rows.force = before + (rows.force - before) * share


@inline
def _tell_links(cluster: Cluster) -> None:
    for party in cluster.parties:
        if party.stand != NO_STAND:
            link = tree_of(cluster, party).links[party.node]
            force, torque = party.taken
            link.struck = Wrench(link.struck.force + force, link.struck.torque + torque)


@kernel
def substep(cluster: Cluster, h: float) -> bool:
    """Advance by `h`, or say that this did not converge. All but meshes are then as they were."""
    cluster.h = h
    for party in cluster.parties:
        party.taken = NO_WRENCH
    for member in cluster.members:
        if member.island.iterated:
            tell_mesh(cluster, member, Stride.KICK)
        else:
            begin_drift(member.island, h)
    _resolve(cluster, Mode.POSITION, 0)
    if not cluster.converged:
        for member in cluster.members:
            if not member.island.iterated:
                undo_drift(member.island)
        return False
    note_first_impulses(cluster)
    cluster.elapsed += h
    for member in cluster.members:
        if member.island.iterated:
            tell_mesh(cluster, member, Stride.DRIFT)
        else:
            _arrive(member)
    locate_points(cluster)
    _resolve(cluster, Mode.VELOCITY, 0)
    twice = False
    for member in cluster.members:
        twice |= member.island.sweeps == 2 and not member.island.iterated
    if twice:
        _resolve(cluster, Mode.VELOCITY, 1)
    share = keep_impulses(cluster)
    for member in cluster.members:
        if not member.island.iterated:
            _end(member, share)
    _tell_links(cluster)
    note_approaches(cluster)
    return True
