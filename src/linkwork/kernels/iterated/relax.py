"""The stage that answers an iterated island's questions between steps, in place of `resolve`."""

import math

from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.iterated.bundles import rows_of, strand_of, strands
from linkwork.kernels.iterated.sweep import pass_over
from linkwork.kernels.jit.declare import everywhere, kernel, part
from linkwork.kernels.joints.blocks import update_spins
from linkwork.kernels.joints.gains import inertia
from linkwork.kernels.joints.tasks import tell_laws
from linkwork.kernels.records.island import Island, Mode, Task
from linkwork.kernels.records.mesh import Duty, Sweep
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
def _snap_speeds(island: Island) -> None:
    """Sweeps leave small errors in the speeds. One that the row's force would take away within a
    substep does not count as sliding, or as leaving a stop."""
    for law in island.laws:
        axis, block = island.world.axes[law.axis], island.blocks[law.block]
        slip = abs(island.rows[block.slot].force[law.lane]) / inertia(island, law, False)
        if island.pace.rate > 0.0:
            for speed in (0.0, axis.target_velocity, axis.max_velocity, -axis.max_velocity):
                if abs(law.velocity - speed) * island.pace.rate < slip:
                    law.velocity = speed


@kernel
def _pose_rows(island: Island) -> None:
    mesh, mode = island.mesh, island.mode
    for slot in range(len(island.rows)):
        rows = island.rows[slot]
        rows.goal = (mesh.kept[slot] - rows.gap) * rows.rigid if mode == Mode.ASSEMBLY else ZERO
        rows.rest, rows.impulse = ZERO, rows.force if mode == Mode.ACCELERATION else ZERO
    if mode == Mode.ACCELERATION:
        _snap_speeds(island)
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
    pass_over(island, Duty.MOUNT)
    pass_over(island, Duty.LOCATE)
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
