"""The stage that takes an iterated island through its step one part at a time, for a cluster."""

from linkwork.kernels.iterated.iterate import open_attempt, plan_substeps, review_attempt
from linkwork.kernels.iterated.nodes import repeat_kicks
from linkwork.kernels.iterated.substeps import (
    aim_joints,
    begin_substeps,
    drift_nodes,
    end_substeps,
    fit_joints,
)
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.island import Failure, Island
from linkwork.kernels.records.mesh import Stride


@kernel
def pace_mesh(island: Island) -> None:
    mesh, task = island.mesh, island.mesh.stride
    if task == Stride.START or task == Stride.RESTART:
        if task == Stride.START:
            mesh.need, mesh.least = 0.0, 0
        open_attempt(island)
        if island.failure == Failure.NONE:
            plan_substeps(island)
    elif task == Stride.BEGIN:
        begin_substeps(island)
    elif task == Stride.KICK:
        if island.elapsed > 0.0:
            repeat_kicks(island)
    elif task == Stride.AIM:
        aim_joints(island)
    elif task == Stride.DRIFT:
        drift_nodes(island)
    elif task == Stride.FIT:
        fit_joints(island)
    else:
        end_substeps(island)
        review_attempt(island)
