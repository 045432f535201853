"""The stage that answers an iterated island's questions between steps, in place of `resolve`."""

import math

from linkwork.kernels.algebra.vectors import ZERO, with_part
from linkwork.kernels.iterated.bundles import rows_of, strand_of, strands
from linkwork.kernels.iterated.substeps import TOUCHING, cap_springs
from linkwork.kernels.iterated.sweep import pass_over
from linkwork.kernels.jit.declare import everywhere, kernel, part
from linkwork.kernels.joints.blocks import update_spins
from linkwork.kernels.joints.gains import inertia
from linkwork.kernels.joints.tasks import tell_laws
from linkwork.kernels.joints.terms import NEAR
from linkwork.kernels.records.island import Island, Mode, Task
from linkwork.kernels.records.mesh import Duty, Sweep
from linkwork.kernels.records.world import DriveKind
from linkwork.kernels.sparse.factor import divide_vector, pivot_of

# The over-relaxation that suits a mesh nears 2 as it grows. Rising towards 2 passes through it.
RAMP = 16.0  # sweeps until it is 1.5
CROSSINGS = 16  # sweeps for each joint along the side of a square mesh, when starting from nothing
VISITS = 20_000  # to blocks, which any question may take
FEWEST, MOST = 8, 2000  # sweeps that those come to
EXACTNESS = 0.1  # of `Island.slack`: smaller errors end the sweeps


@kernel
def _allowance(island: Island) -> int:
    """A running island knows its forces, and needs few sweeps to read them."""
    blocks = max(1, len(island.blocks))
    sweeps = min(MOST, max(FEWEST, VISITS // blocks))
    if island.mode != Mode.ACCELERATION:
        return FEWEST * 4 + int(CROSSINGS / 4 * math.sqrt(blocks))
    running = island.pace.rate > 0.0 or island.dt > 0.0
    return sweeps + (0 if running else int(CROSSINGS * math.sqrt(blocks)))


@kernel
def _snap_laws(island: Island) -> None:
    """Sweeps leave small errors. A speed that the row's force would take away within a substep
    does not count as sliding, nor does a small distance count as having left a stop."""
    for law in island.laws:
        axis = island.world.axes[law.axis]
        slip = abs(law.rows.force[law.lane]) / inertia(island, law, False)
        position = law.rows.gap[law.lane]
        for limit in (axis.lower, axis.upper):
            near = abs(position - limit) * law.scale < NEAR * TOUCHING * island.size
            if axis.at_limit and near and axis.lower < position < axis.upper:
                law.rows.gap = with_part(law.rows.gap, law.lane, limit)
        rest = 0.0 if axis.friction > 0.0 or axis.at_limit else math.inf
        target = axis.target_velocity if axis.drive == DriveKind.MOTOR else math.inf
        for speed in (rest, target, axis.max_velocity, -axis.max_velocity):
            if abs(law.velocity - speed) * island.pace.rate < slip:
                law.velocity = speed


@kernel
def _pose_rows(island: Island) -> None:
    mesh, mode = island.mesh, island.mode
    for slot in range(len(island.rows)):
        rows = island.rows[slot]
        rows.goal = (mesh.kept[slot] - rows.gap) * rows.rigid if mode == Mode.ASSEMBLY else ZERO
        rows.rest, rows.impulse = ZERO, rows.force if mode == Mode.ACCELERATION else ZERO
    if mode == Mode.ACCELERATION and island.pace.rate > 0.0:
        cap_springs(island)
        _snap_laws(island)
    tell_laws(island, Task.SHAPE)
    for bundle in mesh.bundles:
        for which in range(strands(bundle)):
            rows_now, strand = rows_of(island, bundle, which), strand_of(bundle, which)
            strand.bias, strand.impulse = rows_now.bias - rows_now.goal, rows_now.impulse


@kernel
def relax(island: Island) -> None:
    """Change the nodes' momenta by the impulses that meet the rows, as far as the sweeps get."""
    mesh, sweeps, enough = island.mesh, _allowance(island), (EXACTNESS * island.slack) ** 2
    update_spins(island)
    _pose_rows(island)
    mesh.meeting = 0.0
    pass_over(island, Duty.MOUNT | Duty.LOCATE)
    for count in range(sweeps):
        pull = 1.0 if count >= sweeps - FEWEST // 2 else 2.0 - RAMP / (RAMP + count)
        mesh.sweep, mesh.errors = Sweep(pull, 0.0, 0.0, 0.0), 0.0
        pass_over(island, Duty.SOLVE)
        if everywhere(mesh.errors <= enough):
            break
    for bundle in mesh.bundles:
        for which in range(strands(bundle)):
            rows_of(island, bundle, which).impulse = strand_of(bundle, which).impulse
    for node in part(island.nodes, 0, island.dynamic):
        node.momentum = divide_vector(pivot_of(node.mobility), node.spin)
    island.converged = True
    tell_laws(island, Task.NOTE)
