"""The stage that passes once over all joints of an iterated island."""

from linkwork.kernels.iterated.bundles import (
    locate_bundle,
    mount_bundle,
    solve_bundle,
    strain_knots,
    warm_bundle,
)
from linkwork.kernels.iterated.singles import solve_single, strain_single, warm_single, weigh_single
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.mesh import Duty


@inline
def pass_over(island: Island, duty: int) -> None:
    island.mesh.duty = duty
    run(island.stages.sweep_joints, island)


@inline
def _pass_over_bundles(island: Island, duty: int) -> None:
    """A bundle is solved as soon as its neighbours are warmed, while it is still in the cache."""
    bundles, solved = island.mesh.bundles, 0
    for index in range(len(bundles)):
        if duty & Duty.MOUNT:
            mount_bundle(island, bundles[index])
        if duty & Duty.LOCATE:
            locate_bundle(island, bundles[index])
            warm_bundle(island, bundles[index])
        while solved <= index and bundles[solved].awaits <= index:
            if duty & Duty.SOLVE:
                solve_bundle(island, bundles[solved], island.mesh.sweep)
            if duty & Duty.STRAIN:
                strain_knots(island, bundles[solved])
            solved += 1


@kernel
def sweep_joints(island: Island) -> None:
    """Singles are solved last, so that limits, drives and friction have the last word."""
    mesh, duty = island.mesh, island.mesh.duty
    if duty & Duty.LOCATE:
        for single in mesh.singles:
            weigh_single(island, single)
            warm_single(island, single)
    if duty != Duty.REVISIT:
        _pass_over_bundles(island, duty)
    for single in mesh.singles:
        if duty & (Duty.SOLVE | Duty.REVISIT):
            solve_single(island, single, mesh.sweep)
        if duty & Duty.STRAIN:
            strain_single(island, single)
