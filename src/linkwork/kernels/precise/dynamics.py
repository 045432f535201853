"""The accelerations at a state that is being tried, implicit in every law.

A law's spring and damper act on a variable of its own, whose acceleration is that of its row. They
are then linear in the unknowns, so one solve is exact at any stiffness, and a spring that grows
stiffer turns smoothly into a rigid row. The end of a stride brings the bodies to those variables.
"""

import math

from linkwork.kernels.algebra.vectors import ZERO, X, dot
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.blocks import is_coupling, measure_rates
from linkwork.kernels.joints.charts import is_rate_only
from linkwork.kernels.joints.terms import reach
from linkwork.kernels.precise.project import close_positions, close_velocities, place, set_going
from linkwork.kernels.precise.variables import of_bodies, of_laws, position_of, rate_of, take_rates
from linkwork.kernels.records.island import NO_BLOCK, Chart, Failure, Island, Law, Outlook
from linkwork.kernels.records.march import Stride, Tracking, Variable
from linkwork.kernels.records.world import DriveKind

NO_OUTLOOK = Outlook(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
SOFT = 0.3  # the stride times a law's frequency or rate of decay, up to which it may be explicit
CLEAR = 4.0  # times what a length or a cone's angle may change by in a stride


@inline
def quickness(law: Law) -> float:
    """The frequency of its springs or the rate of decay of its dampers, whichever is higher."""
    mobility = 0.0 if law.block == NO_BLOCK else law.rows.response[law.lane]
    frequency = max(law.frequency, math.sqrt(law.slopes.stiffness * mobility))
    return max(frequency, law.damping_rate, law.slopes.damping * mobility)


@inline
def is_stiff(law: Law, h: float) -> bool:
    return quickness(law) * h > SOFT


@inline
def _may_hold(island: Island, law: Law, position: float) -> bool:
    """Whether a stop or a rigid term may fix its rate."""
    axis = island.world.axes[law.axis]
    near = min(
        position - axis.lower if axis.lower > law.lowest else math.inf, axis.upper - position
    )
    driven = axis.drive == DriveKind.MOTOR or axis.drive == DriveKind.MOTION
    return (
        driven or axis.friction > 0.0 or axis.max_velocity < math.inf or near < reach(island, law)
    )


@kernel
def choose_tracking(stride: Stride) -> None:
    """Once the accelerations at the start are known. A length or a cone's angle has a kink at
    zero, which no integrator of its acceleration would get past."""
    island, variables, h = stride.island, of_laws(stride), stride.h
    for index in range(len(variables)):
        law, variable = island.laws[index], variables[index]
        variable.tracking = Tracking.INTEGRATED
        if law.block == NO_BLOCK:
            continue
        block = island.blocks[law.block]
        chart, leader = block.chart, island.blocks[law.block - is_coupling(block)]
        if is_rate_only(chart) or is_rate_only(leader.chart):
            variable.tracking = Tracking.RATE_ONLY
        elif chart == Chart.LENGTH or chart == Chart.CONE:
            position = variable.start.position.x
            change = h * abs(variable.velocity.x) + CLEAR * h * h * abs(variable.acceleration.x)
            near = abs(position) <= CLEAR * change
            if near and not is_stiff(law, h) and not _may_hold(island, law, position):
                variable.tracking = Tracking.MEASURED


@inline
def _outlook(law: Law, variable: Variable, reach: float, span: float) -> Outlook:
    travel = position_of(law) - variable.start.position.x
    gain = law.velocity - variable.start_velocity.x
    if variable.tracking == Tracking.MEASURED:
        return Outlook(0.0, 0.0, 0.0, 0.0, travel, gain)
    seen = variable.shift.x if variable.tracking == Tracking.RATE_ONLY else travel
    slip = variable.base_velocity.x - law.velocity
    return Outlook(variable.base_shift.x - seen, slip, reach, span, travel, gain)


@kernel
def find_accelerations(stride: Stride, reach: float, span: float) -> bool:
    """Of a located, moving island, into the variables' `passing`. Each law's variable is at
    `base_shift + reach * a` and `base_velocity + span * a`; with no `span`, at the start."""
    island, variables = stride.island, of_laws(stride)
    for index in range(len(variables)):
        law = island.laws[index]
        law.velocity = rate_of(law)
        if span > 0.0:
            law.outlook = _outlook(law, variables[index], reach, span)
    run(island.stages.accelerate, island)
    take_rates(stride, True)
    for index in range(len(variables)):
        law, piece = island.laws[index], island.laws[index].curve.piece
        found = law.dof.qdd if law.block == NO_BLOCK else law.rows.rate[law.lane]
        variables[index].passing, law.outlook = X * (piece.at if piece.wall else found), NO_OUTLOOK
    check = 0.0
    for variable in of_bodies(stride):
        check += dot(variable.passing, ZERO)
    if check != 0.0 and island.failure == Failure.NONE:
        island.failure, island.culprit = Failure.NOT_FINITE, -island.keeper
    return island.converged and island.failure == Failure.NONE


@kernel
def try_state(stride: Stride, reach: float, span: float) -> bool:
    """`find_accelerations` where the variables are. Rows are redundant only on the joints, and
    next to them would lock a loop, so there the state is projected first."""
    island = stride.island
    if stride.redundant:
        if not (close_positions(stride, False) and close_velocities(stride, False)):
            return False
    else:
        place(stride)
        set_going(stride)
        if len(island.laws) > 0:
            measure_rates(island)
    return find_accelerations(stride, reach, span)


@inline
def add_impulses(island: Island, time: float) -> None:
    """Count the rows' forces of the last solve as acting for this long."""
    for block in island.blocks:
        block.impulse += (island.rows[block.slot].impulse @ block.rows) * time
