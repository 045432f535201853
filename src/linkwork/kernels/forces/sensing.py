"""Evaluates a force's formula at a state of its island."""

import math
from enum import IntEnum

from linkwork.kernels.forces.slopes import law_of, linearise, value_at
from linkwork.kernels.formulas.jets import constant
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.formula import Signal
from linkwork.kernels.records.island import Failure, Island, Law, Mode, Task


class View(IntEnum):
    """Which state of its laws a formula is given."""

    START = 0  # the one from which the solve set out
    DRIFT = 1  # the same positions, with the rates that the rows have come to
    OUTLOOK = 2  # where the accelerations that the rows have come to take it


@kernel
def _sense(island: Island, signal: Signal, view: int, ahead: float) -> float:
    """Fill in what a formula reads, as it is after moving on for `ahead`. Gives that time."""
    for read in signal.reads:
        law, source = law_of(island, read), island.world.signals[read.signal]
        position, found = law.rows.gap[law.lane], law.rows.rate[law.lane]
        rate = found if view == View.DRIFT else law.velocity
        if view == View.OUTLOOK:
            position += law.outlook.shift + law.outlook.reach * found
            rate += law.outlook.slip + law.outlook.span * found
        source.position, source.rate = constant(position + ahead * rate), constant(rate)
    return island.world.time + island.elapsed + ahead


@inline
def _finite(island: Island, signal: Signal, force: float) -> float:
    """Only a step fails, since a pose that is merely read may yet be assembled."""
    if math.isfinite(force):
        return force
    if island.staged or (island.task != Task.GAINS and island.mode != Mode.ACCELERATION):
        island.failure, island.culprit = Failure.LAW, signal.joint
    return 0.0


@kernel
def force_at(island: Island, signal: Signal, view: int, ahead: float) -> float:
    return _finite(island, signal, value_at(island, signal, _sense(island, signal, view, ahead)))


@kernel
def measure(island: Island, law: Law, signal: Signal, view: int, ahead: float) -> None:
    """Set the law's `force` and `slopes`."""
    linearise(island, law, signal, _sense(island, signal, view, ahead))
    law.force = _finite(island, signal, law.force)
