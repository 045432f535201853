"""Turns a direction's springs into forces per unit, and finds how fast they can vibrate."""

import math

from linkwork.kernels.algebra.vectors import ONES, Mat3, Vec3, basis, transpose, with_diagonal
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.joints.blocks import is_coupling, jacobian, product, response
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.records.island import NO_BLOCK, OPEN, Block, Gains, Group, Island, Law
from linkwork.kernels.records.world import DriveKind, Spring
from linkwork.kernels.sparse.factor import divide, divide_vector, pivot_of

PHASE = 0.25  # rad of a spring's vibration in one substep, at most
STIFF_RATE = 480.0  # substeps a second: what is faster than this is left to the implicit rows
LIVELY_RATE = 64 * STIFF_RATE  # the same for force elements, whose vibration is their purpose
SHARED = 4  # how many blocks on one body the margin in PHASE allows for


@kernel
def _mobility(island: Island, i: Block, j: Block) -> Mat3:
    """J_i M^-1 J_j', for two blocks of one joint."""
    a, b = island.nodes[i.a], island.nodes[i.b]
    on_parent = product(jacobian(i, -1.0), response(a, jacobian(j, -1.0)))
    return on_parent + product(jacobian(i, 1.0), response(b, jacobian(j, 1.0)))


@inline
def _holding(mobility: Mat3, held: Vec3) -> Mat3:
    return with_diagonal(mobility, (ONES - held) * OPEN)


@inline
def _held(island: Island, block: Block, soft_too: bool) -> Vec3:
    return block.fixed if soft_too else island.rows[block.slot].rigid


@kernel
def inertia(island: Island, law: Law, soft_too: bool) -> float:
    """What the joint's two bodies oppose to this direction, while its fixed ones are held."""
    if law.block == NO_BLOCK:
        return law.dof.known_inertia - island.world.axes[law.axis].armature
    block, unit = island.blocks[law.block], basis(law.lane)
    own = _mobility(island, block, block)
    if is_coupling(block):
        leader = island.blocks[law.block - 1]
        return 1.0 / (own.x.x + _mobility(island, leader, leader).x.x)
    for index in range(max(0, law.block - 2), min(len(island.blocks), law.block + 2)):
        other = island.blocks[index]
        opposite = is_angular(other.chart) != is_angular(block.chart)
        if other.joint == block.joint and opposite and other.group != Group.RADIAL:
            held = _holding(_mobility(island, other, other), _held(island, other, soft_too))
            shared = _mobility(island, other, block)
            own -= transpose(shared) @ divide(pivot_of(held), shared)
    lanes = _held(island, block, soft_too) * (ONES - unit) + unit
    return divide_vector(pivot_of(_holding(own, lanes)), unit)[law.lane]


@kernel
def _carried(island: Island, law: Law) -> float:
    """The inertia that gains are given per. A point that is held softly gets the bodies' reduced
    mass, so that it is equally stiff in all directions and poses."""
    if law.fixed:
        block = island.blocks[law.block]
        if not is_angular(block.chart) and not is_coupling(block):
            return 1.0 / (island.nodes[block.a].inverse_mass + island.nodes[block.b].inverse_mass)
    return inertia(island, law, True) + island.world.axes[law.axis].armature


@inline
def _gains(island: Island, law: Law, spring: Spring, hardening: float) -> Gains:
    scale = _carried(island, law) if spring.per_inertia else 1.0
    return Gains(
        spring.stiffness * scale * hardening, spring.damping * scale * math.sqrt(hardening)
    )


@inline
def _is_loose(island: Island, block: Block) -> bool:
    """Whether neither of the block's bodies is a link, whose tree may make it more mobile."""
    return island.nodes[block.a].link == 0 and island.nodes[block.b].link == 0


@inline
def substep_wish(law: Law, frequency: float, damping_rate: float, lively: float) -> float:
    """Substeps a second. `lively` is the frequency of a force element."""
    phase = PHASE if law.bounded else PHASE / 2  # implicit springs lag more
    wish = min(STIFF_RATE, max(frequency, damping_rate / 2) / phase)
    return max(wish, lively / phase) if lively / phase < LIVELY_RATE else wish


@kernel
def set_gains(island: Island, law: Law) -> None:
    """Set a law's gains and frequency for one step, and raise the island's wish for substeps."""
    axis, hardening, crowd = island.world.axes[law.axis], law.hardening, 1.0
    if law.block != NO_BLOCK:
        block = island.blocks[law.block]
        a, b = island.nodes[block.a], island.nodes[block.b]
        law.bounded = _is_loose(island, block)
        crowd = max(1.0, max(a.last_end - a.first_end, b.last_end - b.first_end) / SHARED)
    law.spring = _gains(island, law, axis.spring, hardening if law.fixed else 1.0)
    law.stop = _gains(island, law, axis.stop, hardening)
    law.servo = Gains(0.0, 0.0)
    if axis.drive == DriveKind.SERVO:
        law.servo = _gains(island, law, axis.servo, 1.0)
    stiffness = law.spring.stiffness + law.servo.stiffness
    damping = law.spring.damping + law.servo.damping + axis.damping
    law.frequency = law.damping_rate = 0.0
    if stiffness + damping + law.stop.stiffness + law.stop.damping == 0.0:
        return
    island.viscous = True
    if law.block == NO_BLOCK:
        mobility, law.bounded = law.dof.known_mobility, law.dof.known_mobility > 0.0
        mobility = mobility if law.bounded else 1.0 / law.dof.known_inertia
    else:
        mobility = crowd / (inertia(island, law, False) + axis.armature)
    law.frequency, law.damping_rate = math.sqrt(stiffness * mobility), damping * mobility
    frequency = law.frequency
    if axis.at_limit:
        frequency = math.sqrt((stiffness + law.stop.stiffness) * mobility)
    lively = law.frequency if axis.lively else 0.0
    island.wish = max(island.wish, substep_wish(law, frequency, law.damping_rate, lively))
