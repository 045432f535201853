"""Which of a batch's inputs an action sets, and within what bounds."""

from typing import Any, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.records.tree import Turning
from linkwork.kernels.records.world import DriveKind
from linkwork.model import checks
from linkwork.model.batch.batch import Batch
from linkwork.model.pose import Array

KINDS = {"controls": "actuators", "targets": "Drives", "effort": "reduced joints"}


class Inputs(NamedTuple):
    array: str
    columns: list[int]
    limits: Array  # a row (lo, hi) for each


def _inputs(batch: Batch, array: str) -> Inputs:
    if array == "controls":
        return Inputs(array, [*range(len(batch.actuator_names))], batch.control_limits)
    columns: list[int] = []
    limits = [np.zeros((0, 2))]
    for part in batch._columns.parts:
        if part.articulated:
            arm = batch._model.articulations[part.name]
            dofs, segments = arm._memory().dofs, arm._memory().segments
            if array == "targets":
                on_ball = (segments["turning"][dofs["segment"]] == Turning.BALL) & ~dofs["slides"]
                chosen = (arm._options("drive") == DriveKind.SERVO) & ~on_ball
                columns += (part.columns["q"].start + dofs["slot"][chosen]).tolist()
                limits.append(arm.limits[chosen])
            else:
                chosen = (dofs["joint"] != 0) & ~dofs["kinematic"]
                columns += (part.columns["qd"].start + np.flatnonzero(chosen)).tolist()
                limits.append(np.outer(arm._options("max_effort")[chosen], (-1.0, 1.0)))
    if array == "effort" and not columns:
        columns = [*range(batch._columns.width(array))]
        limits.append(np.tile((-np.inf, np.inf), (len(columns), 1)))
    return Inputs(array, columns, np.concatenate(limits))


def choose_inputs(who: str, batch: Batch, action: Any) -> Inputs:
    """Those that `action` names; or, for None, the first kind that the model has."""
    if action is not None:
        checks.choice(who, "action", action, KINDS)
    for array in KINDS if action is None else [action]:
        if (inputs := _inputs(batch, array)).columns:
            return inputs
    raise ModelError(f"{who}: the model has no {KINDS[array]}, so an action would do nothing.")
