"""Brings a world to rest in an equilibrium."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from linkwork.errors import SimulationError
from linkwork.kernels.engine.statics import find_rest
from linkwork.kernels.records.island import Failure
from linkwork.model import reports

if TYPE_CHECKING:
    from linkwork.model.world import World


def solve_statics(world: World) -> None:
    world._stepper.check_idle()
    given = {
        tree: np.where(tree._shown(tree._memory().dofs["kinematic"]), tree.qd, 0.0)
        for tree in world.articulations.values()
    }
    report = find_rest(world._engine)
    if report.failure != Failure.NONE:
        reason = reports.reason(world, report)
        raise SimulationError(f"There is no equilibrium at t = {world.time:.9g} s: {reason}")
    for tree, velocities in given.items():
        if velocities.any():
            tree.qd = velocities
    events: list[reports.Event] = []
    world._events = events
    reports.deliver(world, report, events)
