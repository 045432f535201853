"""The stage that stands in for `laws` on an island with forces that formulas give.

A substep takes a force S(t, x, u) as it takes a spring and a damper (see `joints.terms`): both
half kicks see the rates u of the drift, and a stiff one is taken where the drift ends. The slopes
only speed up the search for u. What is left unmet of S in the first half is made up in the second,
so the scheme is of second order whatever they are.
"""

import math

from linkwork.kernels.forces.slopes import law_of, linearise, signal_of, value_at
from linkwork.kernels.formulas.jets import constant
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.gains import substep_wish
from linkwork.kernels.joints.laws import pose_row
from linkwork.kernels.joints.terms import is_implicit, outlook_line, passive_line
from linkwork.kernels.records.formula import Signal, Trial
from linkwork.kernels.records.island import (
    NO_BLOCK,
    Failure,
    Island,
    Law,
    Line,
    Mode,
    Piece,
    Task,
)

# Of the change of its rate in a drift: how much more a force's formula may still ask for.
MET, MET_IF_STIFF = 1e-2, 1e-4
OVERRUN = 2.0  # times the substep that a force asks for where the drift ends; a longer is retaken
STABLE = 1.0  # rad of an explicit force's vibration in a substep


@inline
def _now(island: Island) -> float:
    return island.world.time + island.elapsed


@kernel
def _sense(island: Island, signal: Signal, ahead: float, drifting: bool) -> None:
    """Fill in what a formula reads, as it is after moving on for `ahead`."""
    for read in signal.reads:
        law, source = law_of(island, read), island.world.signals[read.signal]
        rate = law.rows.rate[law.lane] if drifting else law.velocity
        position = law.position if island.task == Task.EXERT else law.rows.gap[law.lane]
        source.position, source.rate = constant(position + ahead * rate), constant(rate)


@inline
def _finite(island: Island, signal: Signal, force: float) -> float:
    """Only a step fails, since a pose that is merely read may yet be assembled."""
    if math.isfinite(force):
        return force
    stepping = island.task != Task.GAINS and island.mode != Mode.ACCELERATION
    if stepping or island.staged or island.task == Task.EXERT:
        island.failure, island.culprit = Failure.LAW, signal.joint
    return 0.0


@kernel
def _measure(island: Island, law: Law, signal: Signal, ahead: float, drifting: bool) -> None:
    _sense(island, signal, ahead, drifting)
    linearise(island, law, signal, _now(island) + ahead)
    law.force = _finite(island, signal, law.force)


@kernel
def _force(island: Island, signal: Signal, ahead: float, drifting: bool) -> float:
    _sense(island, signal, ahead, drifting)
    return _finite(island, signal, value_at(island, signal, _now(island) + ahead))


@inline
def _frequency(law: Law, signal: Signal) -> float:
    return math.sqrt((signal.effort.stiffness + law.spring.stiffness) * signal.effort.mobility)


@inline
def _damping_rate(law: Law, signal: Signal) -> float:
    return (signal.effort.damping + law.spring.damping) * signal.effort.mobility


@kernel
def _ask_for_substeps(island: Island, law: Law, signal: Signal) -> float:
    """Keep the slopes that were last found for the next drift, and give the rate they ask for."""
    signal.effort.stiffness, signal.effort.damping = law.slopes
    frequency = _frequency(law, signal)
    wish = substep_wish(law, frequency, _damping_rate(law, signal), frequency)
    wish = max(wish, signal.effort.stray_wish)
    island.wish, island.viscous = max(island.wish, wish), island.viscous or wish > 0.0
    return wish


@inline
def _lead_time(island: Island, law: Law) -> float:
    return island.h if is_implicit(island, law) else 0.0


@inline
def _through(island: Island, trial: Trial, slope: float) -> Line:
    """The impulse over half a substep of a force that falls by `slope` from this trial on."""
    return Line((trial.force + slope * trial.rate) * island.h / 2, slope * island.h / 2)


@kernel
def _shape_drift(island: Island, law: Law, signal: Signal) -> None:
    effort = signal.effort
    law.frequency, law.damping_rate = _frequency(law, signal), _damping_rate(law, signal)
    ahead = _lead_time(island, law)
    _measure(island, law, signal, ahead, False)
    effort.ahead, effort.owed = law.slopes.stiffness * ahead, 0.0
    effort.side, effort.bracketed = 0.0, False
    law.line = _through(island, Trial(law.velocity, law.force), law.slopes.damping + effort.ahead)


@kernel
def _shape_kick(island: Island, law: Law, signal: Signal) -> None:
    """An implicit drift took the force at its end, and left `lag` out. Of that, only what the
    substep resolves is made up: exactly so along the row, and by an estimate for the rest."""
    effort, h = signal.effort, island.h
    force, slope = law.force + effort.owed, law.slopes.damping
    if is_implicit(island, law):
        resolved = 1.0 / (1.0 + (law.damping_rate + law.frequency**2 * h) * h / 2)
        lag = effort.ahead * law.lead + (effort.lag - effort.ahead * law.velocity) * resolved
        force, slope = force + lag * (2 - island.sweep), slope + law.slopes.stiffness * h
    law.line = _through(island, Trial(law.guess, force), slope)


@inline
def _shape(island: Island, law: Law, signal: Signal) -> None:
    law.line = Line(0.0, 0.0)
    if island.mode == Mode.POSITION:
        _shape_drift(island, law, signal)
    elif island.mode == Mode.VELOCITY and island.h > 0.0:
        _shape_kick(island, law, signal)
    elif island.mode == Mode.ACCELERATION and law.outlook.span > 0.0:
        _measure(island, law, signal, 0.0, False)
        offset, slope = outlook_line(law, law.force, law.slopes)
        law.line = Line(offset, slope)
    elif island.mode == Mode.ACCELERATION:
        law.line = Line(_force(island, signal, 0.0, False), 0.0)


@inline
def _change(island: Island, signal: Signal, slope: float) -> float:
    """Of the row's rate, if what is owed were applied with a line of this slope."""
    mobility = signal.effort.mobility
    return abs(signal.effort.owed) * island.h / 2 * mobility / (1.0 + slope * mobility)


@kernel
def _revise(island: Island, law: Law, signal: Signal) -> None:
    """Newton's method on the force of the drift. A tangent that would leap past a rate that is
    known to be too far, as across smoothed friction, gives way to the chord to that rate."""
    effort, ahead, rate = signal.effort, _lead_time(island, law), law.rate
    trial = Trial(rate, _force(island, signal, ahead, True))
    effort.owed = trial.force - (law.line.offset - law.line.slope * rate) / (island.h / 2)
    share = MET_IF_STIFF if law.line.slope * effort.mobility > 1.0 else MET
    allowed = share * abs(rate - law.velocity) + island.slack / law.scale
    if not _change(island, signal, law.line.slope) > allowed:
        return
    if effort.side * effort.owed < 0.0:
        effort.opposite, effort.bracketed = effort.last, True
    effort.last, effort.side = trial, math.copysign(1.0, effort.owed)
    _measure(island, law, signal, ahead, True)
    effort.ahead = law.slopes.stiffness * ahead
    slope, room = law.slopes.damping + effort.ahead, effort.opposite.rate - rate
    if effort.bracketed and 0.0 < abs(room) < 2.0 * _change(island, signal, slope * island.h / 2):
        slope = max(slope, (trial.force - effort.opposite.force) / room)
    offset, drag = law.line
    law.line = _through(island, trial, slope)
    wall, low, high, at, before, falling = law.curve.piece
    if not wall:
        after = before + law.line.offset - offset
        falling = max(passive_line(island, law, island.world.axes[law.axis])[1], falling - drag)
        law.curve.piece = Piece(wall, low, high, at, after, falling)
        pose_row(island, law)
        island.changes += 1


@kernel
def _end_drift(island: Island, law: Law, signal: Signal) -> None:
    """Measure the force where the drift ends, and reject a drift that ran into a steep part."""
    effort, h = signal.effort, island.h
    start = _force(island, signal, 0.0, True) if is_implicit(island, law) else 0.0
    _measure(island, law, signal, h, True)
    effort.lag = start - law.force
    wish = _ask_for_substeps(island, law, signal)
    unstable = _frequency(law, signal) * h > STABLE and not is_implicit(island, law)
    if unstable or (wish if island.given == 0 else effort.stray_wish / 2) * h > OVERRUN:
        island.converged = False


@kernel
def _for_each(island: Island) -> None:
    task, time = island.task, island.stages.evaluation.time
    for law in island.laws:
        signal = signal_of(island, law)
        if len(signal.program) == 0:
            continue
        if task == Task.EXERT:
            _sense(island, signal, 0.0, False)
            linearise(island, law, signal, time)
            law.force = _finite(island, signal, law.force)
        elif task == Task.GAINS:
            law.line = Line(0.0, 0.0)
            _measure(island, law, signal, 0.0, False)
            _ask_for_substeps(island, law, signal)
        elif task == Task.SHAPE:
            _shape(island, law, signal)
        elif task == Task.REVISE:
            _revise(island, law, signal)
        else:
            _end_drift(island, law, signal)


@kernel
def exert(island: Island) -> None:
    task, drifting = island.task, island.mode == Mode.POSITION
    if task == Task.GAINS or task == Task.EXERT:
        for index in range(len(island.laws)):
            law = island.laws[index]
            if law.block != NO_BLOCK and signal_of(island, law).joint != 0:
                signal_of(island, law).law = index
    if task == Task.EXERT or task == Task.SHAPE or (task == Task.NOTE and drifting):
        _for_each(island)
        if task == Task.EXERT or (task == Task.NOTE and not island.converged):
            return
    run(island.stages.laws, island)
    if task == Task.GAINS or (task == Task.REVISE and drifting and island.changes == 0):
        _for_each(island)
