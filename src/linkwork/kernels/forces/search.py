"""Newton's method on the force of a formula, a round at a time, inside the solve for the rows.

The unknown of its row is a rate in a drift, and an acceleration in a stage of `Precise`. A tangent
that would leap past a value that is known to be too far, as across smoothed friction, gives way to
the chord to that value.
"""

import math

from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.joints.laws import pose_row
from linkwork.kernels.joints.terms import duration, passive_line
from linkwork.kernels.records.formula import Effort, Trial
from linkwork.kernels.records.island import Island, Law, Line, Piece


@inline
def through(island: Island, trial: Trial, slope: float) -> Line:
    """For this solve, a force that falls by `slope` from this trial on."""
    return Line((trial.force + slope * trial.rate) * duration(island), slope * duration(island))


@inline
def begin(effort: Effort) -> None:
    effort.owed, effort.trials, effort.bracketed = 0.0, 0, False


@inline
def _change(island: Island, effort: Effort, slope: float) -> float:
    """Of the row's unknown, if what is owed were applied with a line of this slope."""
    return abs(effort.owed) * duration(island) * effort.mobility / (1.0 + slope * effort.mobility)


@inline
def judge(island: Island, law: Law, effort: Effort, trial: Trial) -> float:
    """Note what a trial leaves owed, and give about how far off that leaves the row's unknown."""
    effort.owed = trial.force - (law.line.offset - law.line.slope * trial.rate) / duration(island)
    return _change(island, effort, law.line.slope)


@kernel
def move_on(island: Island, law: Law, effort: Effort, trial: Trial, tangent: float) -> None:
    """Stand the row on a new line through the trial that was judged last."""
    if effort.trials > 0 and effort.side * effort.owed < 0.0:
        effort.opposite, effort.bracketed = effort.last, True
    effort.last, effort.side = trial, math.copysign(1.0, effort.owed)
    effort.trials += 1
    slope, room = tangent, effort.opposite.rate - trial.rate
    leap = _change(island, effort, tangent * duration(island))
    if effort.bracketed and 0.0 < abs(room) < 2.0 * leap:
        slope = max(slope, (trial.force - effort.opposite.force) / room)
    before, law.line = law.line, through(island, trial, slope)
    wall, low, high, at, offset, falling = law.curve.piece
    if not wall:
        passive = passive_line(island, law, island.world.axes[law.axis])[1]
        offset, falling = offset - before.offset + law.line.offset, falling - before.slope
        law.curve.piece = Piece(wall, low, high, at, offset, max(passive, falling))
        pose_row(island, law)
        island.changes += 1
