"""The substeps of an iterated island: those of RATTLE, with one sweep in place of each solve.

Before a drift, a rigid row closes a part of its gap and lets go of LEAK of its impulse. At rest the
two balance, and the row is a spring of STIFFNESS m / h^2, for the mass m that its own two bodies
oppose to it. After the drift a second sweep takes the speed of closing away again.

Each of the two sweeps passes a load on by one joint, and so can hold 2 m / h^2. Stiffer rows would
lag behind the slow motions of a long chain, and from about 6 m / h^2 on feed energy into them.
"""

import math

from linkwork.kernels.algebra.vectors import ZERO, Z, largest
from linkwork.kernels.islands.guides import move_guides
from linkwork.kernels.iterated.bundles import (
    ANGULAR,
    blocks_of,
    rows_of,
    strand_of,
    strands,
)
from linkwork.kernels.iterated.nodes import move_nodes, repeat_kicks
from linkwork.kernels.iterated.sweep import pass_over
from linkwork.kernels.jit.declare import Table, inline, kernel, part, run
from linkwork.kernels.joints.blocks import MEETING, gather_impulses, meet
from linkwork.kernels.joints.charts import swing, twist
from linkwork.kernels.joints.curves import allowed
from linkwork.kernels.joints.gains import inertia
from linkwork.kernels.joints.pins import count_turns
from linkwork.kernels.joints.tasks import tell_laws
from linkwork.kernels.records.island import (
    Block,
    Chart,
    Failure,
    Gains,
    Group,
    Island,
    Mode,
    Rows,
    Task,
)
from linkwork.kernels.records.mesh import Duty, Sweep, Weave
from linkwork.kernels.records.world import DriveKind

STIFFNESS, LEAK = 4.0, 0.15
SPRING_STIFFNESS = 2.0  # the most for a spring or a drive, in the same units
SPRING_LAG = 1.0  # substeps: the least damping of a spring that is held to that, over its stiffness
SLIGHT = 0.01  # strain: beyond it, pushing in the middle of gaps would make a wide net flutter
TOUCHING = 2.5e-5  # of the island's size: the tolerance by which a direction is at a stop
SLIVER = 0.25  # of the substep that the stiffness was chosen for


@inline
def _single_blocks(island: Island) -> Table[Block]:
    singles = island.mesh.singles
    return part(island.blocks, 0, singles[len(singles) - 1].last_block if len(singles) > 0 else 0)


@inline
def single_rows(island: Island) -> Table[Rows]:
    return part(island.rows, 0, len(island.system.lines))


@kernel
def _locate_singles(island: Island, moving: bool) -> None:
    """Run `locate` on the blocks that the lanes do not measure, and on no node's mobility."""
    blocks, rows, movable = island.blocks, island.rows, island.movable
    if not island.mesh.swept:
        island.blocks, island.rows = _single_blocks(island), single_rows(island)
    if moving and island.restless:
        move_guides(island, island.elapsed)
    island.movable = 0
    run(island.stages.locate, island)
    island.blocks, island.rows, island.movable = blocks, rows, movable
    for block in _single_blocks(island):
        if block.chart == Chart.POINT:
            meet(block, island.mesh.meeting)


@kernel
def _take_biases(island: Island) -> None:
    for bundle in island.mesh.bundles:
        for which in range(strands(bundle)):
            strand_of(bundle, which).bias = rows_of(island, bundle, which).bias


@inline
def _capped(gains: Gains, most: float, lag: float) -> Gains:
    if gains.stiffness <= most:
        return gains
    return Gains(most, max(gains.damping * math.sqrt(most / gains.stiffness), most * lag))


@kernel
def cap_springs(island: Island) -> None:
    """No spring can be stiffer than the sweeps can hold."""
    for law in island.laws:
        stiffness = law.spring.stiffness + law.servo.stiffness
        if stiffness + law.stop.stiffness > 0.0:
            mass = inertia(island, law, False) + island.world.axes[law.axis].armature
            most = SPRING_STIFFNESS * mass * island.pace.rate**2
            lag = SPRING_LAG / island.pace.rate
            law.spring, law.servo = _capped(law.spring, most, lag), _capped(law.servo, most, lag)
            law.stop = _capped(law.stop, most, lag)


@kernel
def _begin(island: Island) -> None:
    """Bring the forces of the last step onto the lanes, and apply them for half a substep."""
    mesh, half = island.mesh, island.h / 2
    cap_springs(island)
    mesh.meeting = MEETING if island.pace.tension < SLIGHT else 0.0
    _locate_singles(island, False)
    if island.scripted != 0:
        island.mode = Mode.VELOCITY
        tell_laws(island, Task.SHAPE)
        for law in island.laws:
            if island.world.axes[law.axis].drive == DriveKind.MOTION:
                law.velocity = allowed(law.curve, 0.0)
    for knot in mesh.knots:
        knot.tension = knot.torsion = 0.0
    for rows in single_rows(island):
        rows.impulse, rows.goal, rows.rest = rows.force * half, ZERO, ZERO
    for bundle in mesh.bundles:
        for which in range(strands(bundle)):
            strand = strand_of(bundle, which)
            strand.impulse = rows_of(island, bundle, which).force * half
            strand.bias = strand.total = ZERO
    if mesh.swept:
        _take_biases(island)
    pass_over(island, Duty.STRAIN | (0 if mesh.mounted else Duty.MOUNT))
    mesh.mounted = True
    move_nodes(island, False)
    pass_over(island, Duty.LOCATE)
    for bundle in mesh.bundles:
        if bundle.weave >= Weave.HINGE:
            bundle.turned = blocks_of(island, bundle, ANGULAR).coordinates.z


@kernel
def _solve(island: Island, mode: int, duty: int) -> None:
    island.mode = mode
    tell_laws(island, Task.SHAPE)
    pass_over(island, duty)
    tell_laws(island, Task.NOTE)


@kernel
def _add_impulses(island: Island) -> None:
    blocks, island.blocks = island.blocks, _single_blocks(island)
    gather_impulses(island)
    island.blocks = blocks


@inline
def aim_joints(island: Island) -> None:
    """The sweep before a drift."""
    h = island.h
    closing = STIFFNESS / 2 * LEAK / (1.0 - LEAK) * h * island.pace.rate**2
    island.mesh.sweep = Sweep(1.0 - LEAK, closing, LEAK, h)
    _solve(island, Mode.POSITION, Duty.SOLVE | Duty.STRAIN)
    _add_impulses(island)


@inline
def drift_nodes(island: Island) -> None:
    island.elapsed += island.h
    move_nodes(island, True)
    _locate_singles(island, True)
    if island.world.flat:
        count_turns(island)
    if island.mesh.swept:
        _take_biases(island)


@inline
def fit_joints(island: Island) -> None:
    """The sweep after a drift."""
    mesh = island.mesh
    for rows in single_rows(island):
        rows.goal = ZERO
    mesh.sweep = Sweep(1.0, 0.0, 0.0, 0.0)
    _solve(island, Mode.VELOCITY, (Duty.MOUNT if mesh.swept else 0) | Duty.LOCATE | Duty.SOLVE)
    if island.viscous:
        island.sweep = 1
        _solve(island, Mode.VELOCITY, Duty.REVISIT)
        island.sweep = 0
    _add_impulses(island)
    for rows in single_rows(island):
        rows.force = rows.impulse * (2.0 / island.h)
    for law in island.laws:
        law.velocity = law.guess


@kernel
def _finish(island: Island) -> None:
    """Leave in the rows and blocks of the bundles what `store` reads."""
    mesh = island.mesh
    mesh.widest.value = 0.0
    for bundle in mesh.bundles:
        mesh.widest.value = max(mesh.widest.value, largest(bundle.linear.gap))
        for which in range(strands(bundle)):
            strand, rows = strand_of(bundle, which), rows_of(island, bundle, which)
            rows.force = strand.impulse * (2.0 / island.h)
            if mesh.strict:
                rows.gap = strand.gap
            blocks_of(island, bundle, which).impulse += strand.total
        if bundle.weave >= Weave.HINGE:
            q = bundle.relative
            blocks_of(island, bundle, ANGULAR).coordinates = swing(q) + Z * twist(q, bundle.turned)


@kernel
def _temper_forces(island: Island, trust: float) -> None:
    """Over a sliver of time, the impulse that mends a speed is no measure of a force."""
    for block in island.blocks:
        if block.group != Group.LEADER:
            rows = island.rows[block.slot]
            before = island.world.joints[block.joint].warm[min(block.group, Group.RADIAL)]
            rows.force = before + (rows.force - before) * trust


@inline
def begin_substeps(island: Island) -> None:
    island.h = island.dt / island.mesh.count
    island.slack = island.tolerance / island.h
    island.tolerance = max(island.tolerance, TOUCHING * island.size)
    _begin(island)


@inline
def end_substeps(island: Island) -> None:
    _finish(island)
    if island.h * island.pace.rate < SLIVER:
        _temper_forces(island, island.h * island.pace.rate / SLIVER)


@kernel
def take_substeps(island: Island) -> None:
    """From the loaded state to the end of the step."""
    begin_substeps(island)
    for taken in range(island.mesh.count):
        if taken > 0:
            repeat_kicks(island)
        aim_joints(island)
        drift_nodes(island)
        fit_joints(island)
        island.substeps += 1
        if island.failure != Failure.NONE:
            return
    end_substeps(island)
