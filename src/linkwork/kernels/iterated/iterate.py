"""The stage that takes an iterated island through one step, and chooses its substeps.

`Pace.rate` sets the rows' stiffness. It never exceeds the rate of the substeps, and rises slowly.
`Pace.peak` is the rate that the loads ask for, and `Pace.tension` the widest strain of late.
"""

import math

from linkwork.kernels.iterated.nodes import measure_spreads
from linkwork.kernels.iterated.rates import (
    rate_for_gaps,
    rate_for_loads,
    rate_for_tension,
    weigh_island,
    widest_gap,
)
from linkwork.kernels.iterated.starts import close_joints
from linkwork.kernels.iterated.substeps import take_substeps
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.joints.mounts import sweeps_in
from linkwork.kernels.realtime.advance import (
    COUNTABLE_TURN,
    MOST_SUBSTEPS,
    ROUNDING,
    blame,
    whole,
)
from linkwork.kernels.realtime.harden import block_excess, stiffen_laws
from linkwork.kernels.realtime.pace import fastest_spin
from linkwork.kernels.records.island import Failure, Island, TreeTask
from linkwork.kernels.records.world import Pace

STRICT_RATE = 240_000.0  # the most substeps a second that a tolerance gets
TURN = 0.5  # the largest h * spin
STIFFENING_TIME, EASING_TIME = 0.25, 20.0  # for the rate to rise, and to fall, by a factor of e
SURPRISE = 1.5  # a step that needed this many times its substeps is taken again
SOFT_ATTEMPTS = 3  # at meeting a tolerance by hardening alone


@kernel
def _load(island: Island) -> None:
    """The lanes do not keep the blocks located, so whatever else reads them locates them anew."""
    mesh, world = island.mesh, island.world
    island.located &= len(island.laws) == 0 and not island.restless
    run(island.stages.load, island)
    if not mesh.mounted:
        mesh.swept = mesh.strict = False
        for index in island.joints:
            joint = world.joints[index]
            mesh.swept |= sweeps_in(joint, world.steps)
            mesh.strict |= min(joint.tolerance, joint.angle_tolerance) < math.inf
        measure_spreads(island)
        weigh_island(island)
    island.located = False


@kernel
def plan_substeps(island: Island) -> None:
    """Choose their `count` and the stiffness, which is at once that of `need`."""
    dt, given, pace, mesh = island.dt, island.given, island.pace, island.mesh
    spin = fastest_spin(island, TreeTask.GAUGE)
    peak = max(pace.peak, mesh.need, rate_for_loads(island))
    steady = float(given) if given > 0 else max(peak, island.wish) * dt
    wanted = max(spin * dt / (COUNTABLE_TURN if given > 0 else TURN), steady)
    if not wanted <= max(MOST_SUBSTEPS, given):
        blame(island, Failure.TOO_FAST if math.isfinite(wanted) else Failure.NOT_FINITE)
        return
    rate = whole(steady) / dt
    if pace.rate > 0.0:
        rate = min(rate, max(mesh.need, pace.rate * (1.0 + dt / STIFFENING_TIME)))
    if given == 0:
        wanted = max(wanted, rate_for_tension(rate, pace.tension) * dt, mesh.least)
    mesh.count = whole(wanted)
    island.pace = Pace(rate, peak, 0.0, pace.tension, 0, 0, pace.soft)


@kernel
def _review_substeps(island: Island) -> None:
    """If they proved too few for the tension, ask for another attempt with more."""
    dt, pace, mesh = island.dt, island.pace, island.mesh
    finite, strain = math.isfinite(fastest_spin(island, TreeTask.GAUGE)), widest_gap(island)
    needed = rate_for_tension(pace.rate, strain if finite else math.inf) * dt
    if island.given == 0 and needed > SURPRISE * mesh.count:
        mesh.least, mesh.again = 2 * mesh.count, True
    elif not finite:
        blame(island, Failure.NOT_FINITE)
    peak = max(pace.peak / (1.0 + dt / EASING_TIME), rate_for_gaps(island, strain))
    tension = max(strain, pace.tension / (1.0 + dt / STIFFENING_TIME))
    island.pace = Pace(pace.rate, peak, 0.0, tension, 0, 0, mesh.open)


@kernel
def _tighten(island: Island) -> float:
    """Harden the soft joints that exceed their tolerance. Gives the factor by which the rate has
    to rise for the others, or 0 if all tolerances are met."""
    factor, worst, singles, at = 0.0, 1.0, island.mesh.singles, 0
    for index in range(len(island.blocks)):
        block = island.blocks[index]
        at += at < len(singles) and index == singles[at].last_block
        excess, hardened = block_excess(island, block), False
        if excess > 1.0:
            if at < len(singles):
                laws = part(island.laws, singles[at].first_law, singles[at].last_law)
                hardened = stiffen_laws(island, laws, block.joint, excess)
            patient = hardened and island.attempt < SOFT_ATTEMPTS
            factor = max(factor, 1.0 if patient else max(1.5, math.sqrt(2.0 * excess)))
        if excess > worst:
            worst, island.culprit = excess, block.joint
    return factor


@inline
def _set_soft(island: Island, soft: bool) -> None:
    island.pace = Pace(island.pace.rate, island.pace.peak, 0.0, island.pace.tension, 0, 0, soft)


@kernel
def open_attempt(island: Island) -> None:
    """`Pace.soft` only records that the joints could not close: these rows always give way."""
    mesh = island.mesh
    _load(island)
    mesh.open = island.was_soft = island.pace.soft
    mesh.again = False
    _set_soft(island, False)
    if island.unsettled:
        mesh.open = not close_joints(island)
        if mesh.open and island.scripted != 0:
            island.failure, island.culprit = Failure.MOTIONS_CONTRADICT, island.scripted


@kernel
def review_attempt(island: Island) -> None:
    """After the last substep: set `again`, with what another attempt needs, or fail."""
    mesh, given = island.mesh, island.world.substeps
    _review_substeps(island)
    if mesh.again or island.failure != Failure.NONE or not mesh.strict:
        return
    factor = _tighten(island)
    if factor == 0.0 or island.failure != Failure.NONE:
        return
    most = given / island.dt if given > 0 else max(STRICT_RATE, 1.0 / island.dt)
    if factor > 1.0 and island.pace.rate >= most * (1.0 - ROUNDING):
        island.failure = Failure.TOLERANCE
    mesh.need, mesh.again = min(most, island.pace.rate * factor), True
    island.attempt += 1


@kernel
def iterate(island: Island) -> None:
    mesh = island.mesh
    island.attempt = island.substeps = mesh.least = 0
    mesh.need, mesh.again = 0.0, True
    while mesh.again:
        open_attempt(island)
        if island.dt == 0.0:
            _set_soft(island, mesh.open)
            return
        if island.failure == Failure.NONE:
            plan_substeps(island)
        if island.failure == Failure.NONE:
            take_substeps(island)
        if island.failure == Failure.NONE:
            review_attempt(island)
        if island.failure != Failure.NONE:
            return
