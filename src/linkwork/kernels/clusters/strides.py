"""Hands an iterated island its part of a cluster's substep."""

from linkwork.kernels.jit.declare import inline, run
from linkwork.kernels.records.cluster import Cluster, Member


@inline
def tell_mesh(cluster: Cluster, member: Member, task: int) -> None:
    member.island.mesh.stride = task
    run(cluster.pace_mesh, member.island)
