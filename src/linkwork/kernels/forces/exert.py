"""The stage that stands in for `laws` on an island with forces that formulas give.

A substep of `Realtime` takes a force S(t, x, u) as it takes a spring and a damper (see
`joints.terms`): both half kicks see the rates u of the drift, and a stiff one is taken where the
drift ends. The slopes only speed up the search for u. What is left unmet of S in the first half is
made up in the second, so the scheme is of second order whatever they are.

A stage of `Precise` takes the force along its slopes. Only where that is far from the formula's own
value does it search further.
"""

import math

from linkwork.kernels.forces.search import begin, judge, move_on, through
from linkwork.kernels.forces.sensing import View, force_at, measure
from linkwork.kernels.forces.slopes import signal_of
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.gains import substep_wish
from linkwork.kernels.joints.terms import is_implicit, outlook_line
from linkwork.kernels.records.formula import Signal, Trial
from linkwork.kernels.records.island import NO_BLOCK, Island, Law, Line, Mode, Task

# Of the change of its rate in a drift: how much more a force's formula may still ask for.
MET = 1e-4
# The same for a stage, of the acceleration: beyond the first it searches, and on to the second.
FAR, NEAR = 1e-2, 1e-7
MOST_TRIALS = 16  # in a stage; the stepper then sees the error, and shortens its stride
OVERRUN = 2.0  # times the substep that a force asks for where the drift ends; a longer is retaken
STABLE = 1.0  # rad of an explicit force's vibration in a substep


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


@kernel
def _shape_drift(island: Island, law: Law, signal: Signal) -> None:
    effort = signal.effort
    law.frequency, law.damping_rate = _frequency(law, signal), _damping_rate(law, signal)
    ahead = _lead_time(island, law)
    measure(island, law, signal, View.START, ahead)
    effort.ahead = law.slopes.stiffness * ahead
    begin(effort)
    law.line = through(island, Trial(law.velocity, law.force), law.slopes.damping + effort.ahead)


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
    law.line = through(island, Trial(law.guess, force), slope)


@inline
def _shape(island: Island, law: Law, signal: Signal) -> None:
    law.line = Line(0.0, 0.0)
    if island.mode == Mode.POSITION:
        _shape_drift(island, law, signal)
    elif island.mode == Mode.VELOCITY and island.h > 0.0:
        _shape_kick(island, law, signal)
    elif island.mode == Mode.ACCELERATION and law.outlook.span > 0.0:
        measure(island, law, signal, View.START, 0.0)
        offset, slope = outlook_line(law, law.force, law.slopes)
        law.line = Line(offset, slope)
        begin(signal.effort)
    elif island.mode == Mode.ACCELERATION:
        law.line = Line(force_at(island, signal, View.START, 0.0), 0.0)


@kernel
def _revise_drift(island: Island, law: Law, signal: Signal) -> None:
    effort, ahead = signal.effort, _lead_time(island, law)
    trial = Trial(law.rate, force_at(island, signal, View.DRIFT, ahead))
    allowed = MET * abs(law.rate - law.velocity) + island.slack / law.scale
    if judge(island, law, effort, trial) > allowed:
        measure(island, law, signal, View.DRIFT, ahead)
        effort.ahead = law.slopes.stiffness * ahead
        move_on(island, law, effort, trial, law.slopes.damping + effort.ahead)


@kernel
def _revise_stage(island: Island, law: Law, signal: Signal) -> None:
    effort = signal.effort
    if len(signal.reads) == 0 or effort.trials >= MOST_TRIALS:
        return
    trial = Trial(law.rate, force_at(island, signal, View.OUTLOOK, 0.0))
    size = abs(law.rate) + abs(trial.force) * effort.mobility / (
        1.0 + law.line.slope * effort.mobility
    )
    allowed = (NEAR if effort.trials > 0 else FAR) * size + island.slack / law.scale
    if judge(island, law, effort, trial) > allowed:
        measure(island, law, signal, View.OUTLOOK, 0.0)
        move_on(island, law, effort, trial, outlook_line(law, 0.0, law.slopes)[1])


@kernel
def _end_drift(island: Island, law: Law, signal: Signal) -> None:
    """Measure the force where the drift ends, and reject a drift that ran into a steep part."""
    effort, h = signal.effort, island.h
    start = force_at(island, signal, View.DRIFT, 0.0) if is_implicit(island, law) else 0.0
    measure(island, law, signal, View.DRIFT, h)
    effort.lag = start - law.force
    wish = _ask_for_substeps(island, law, signal)
    unstable = _frequency(law, signal) * h > STABLE and not is_implicit(island, law)
    if unstable or (wish if island.given == 0 else effort.stray_wish / 2) * h > OVERRUN:
        island.converged = False


@kernel
def _for_each(island: Island) -> None:
    for law in island.laws:
        signal = signal_of(island, law)
        if len(signal.program) == 0:
            continue
        if island.task == Task.GAINS:
            law.line = Line(0.0, 0.0)
            measure(island, law, signal, View.START, 0.0)
            _ask_for_substeps(island, law, signal)
        elif island.task == Task.SHAPE:
            _shape(island, law, signal)
        elif island.task == Task.NOTE:
            _end_drift(island, law, signal)
        elif island.mode == Mode.POSITION:
            _revise_drift(island, law, signal)
        elif island.mode == Mode.ACCELERATION and law.outlook.span > 0.0:
            _revise_stage(island, law, signal)


@kernel
def exert(island: Island) -> None:
    task, drifted = island.task, island.task == Task.NOTE and island.mode == Mode.POSITION
    if task == Task.GAINS:
        for index in range(len(island.laws)):
            law = island.laws[index]
            if law.block != NO_BLOCK and signal_of(island, law).joint != 0:
                signal_of(island, law).law = index
    if task == Task.SHAPE or drifted:
        _for_each(island)
        if drifted and not island.converged:
            return
    run(island.stages.laws, island)
    if task == Task.GAINS or (task == Task.REVISE and island.changes == 0):
        _for_each(island)
