"""The value of a force's formula, and how stiff it is along its own row.

A formula may read any coordinates. Its gradient over the bodies' motion, G = sum s_j J_j, is split
in the metric M^-1 into -k J along its own row, which a stepper can take implicitly, and a stray
rest R. Whatever the joints allow, R gives no eigenvalue above |R| |J|.
"""

import math

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import basis, dot
from linkwork.kernels.jit.declare import Table, inline, kernel, part, run
from linkwork.kernels.joints.blocks import is_coupling, jacobian
from linkwork.kernels.joints.gains import PHASE
from linkwork.kernels.records.formula import Jet, Read, Signal
from linkwork.kernels.records.island import Block, Gains, Island, Law

LEAP = 0.25  # rad in a stride, of the vibration on what a stiffness gains or loses in it
ROUNDING = 1e-13  # of |G|^2: a smaller rest is none


@inline
def signal_of(island: Island, law: Law) -> Signal:
    """Row 0, which has no formula, on an ordinary law."""
    world = island.world
    return world.signals[world.joints[world.axes[law.axis].joint].signal]


@inline
def law_of(island: Island, read: Read) -> Law:
    return island.laws[island.world.signals[read.signal].law]


@inline
def _blocks(island: Island, law: Law) -> Table[Block]:
    first = law.block - 1 if is_coupling(island.blocks[law.block]) else law.block
    return part(island.blocks, first, law.block + 1)


@kernel
def _push_on(island: Island, law: Law, node: int) -> Wrench:
    """What a unit force along a law's row applies to a node."""
    unit = basis(law.lane)
    force = torque = unit * 0.0
    for block in _blocks(island, law):
        for end, sign in ((block.a, -1.0), (block.b, 1.0)):
            if end == node:
                rows = jacobian(block, sign)
                force, torque = force + unit @ rows.linear, torque + unit @ rows.angular
    return Wrench(force, torque)


@kernel
def _mobility(island: Island, one: Law, other: Law) -> float:
    """J M^-1 J' between two rows."""
    total, unit = 0.0, basis(one.lane)
    for block in _blocks(island, one):
        for end, sign in ((block.a, -1.0), (block.b, 1.0)):
            if end < island.movable:
                node, rows = island.nodes[end], jacobian(block, sign)
                force, torque = _push_on(island, other, end)
                total += dot(unit @ rows.linear, force) * node.inverse_mass
                total += dot(unit @ rows.angular, torque @ node.mobility)
    return total


@kernel
def _split(island: Island, law: Law, signal: Signal, of_rate: bool) -> tuple[float, float]:
    """k and |R| |J|, for the slopes over positions or over rates. k is never negative."""
    own, along, square = signal.effort.mobility, 0.0, 0.0
    for read in signal.reads:
        if read.of_rate == of_rate and read.slope != 0.0:
            row = law_of(island, read)
            along += read.slope * _mobility(island, row, law)
            for other in signal.reads:
                if other.of_rate == of_rate and other.slope != 0.0:
                    shared = _mobility(island, row, law_of(island, other))
                    square += read.slope * other.slope * shared
    k = max(0.0, -along / own) if own > 0.0 else 0.0
    rest = square * (1.0 - ROUNDING) - k * k * own
    return k, math.sqrt(max(0.0, rest) * own)


@kernel
def value_at(island: Island, signal: Signal, time: float) -> float:
    """Of a formula whose signals are filled in."""
    formula = island.stages.evaluation
    formula.program, formula.time, formula.frozen = signal.program, time, True
    run(island.stages.evaluate, formula)
    formula.frozen = False
    return formula.value


@inline
def _seed(signal: Signal, of_rate: bool, rate: float) -> None:
    if of_rate:
        signal.rate = Jet(signal.rate.value, rate, 0.0)
    else:
        signal.position = Jet(signal.position.value, rate, 0.0)


@kernel
def linearise(island: Island, law: Law, signal: Signal, time: float) -> None:
    """Set the law's `force` and `slopes` from a formula whose signals are filled in."""
    formula, effort = island.stages.evaluation, signal.effort
    if len(signal.reads) == 0:
        law.force = value_at(island, signal, time)
    for read in signal.reads:
        source = island.world.signals[read.signal]
        _seed(source, read.of_rate, 1.0)
        law.force = value_at(island, signal, time)
        read.slope = formula.rate if math.isfinite(formula.rate) else 0.0
        _seed(source, read.of_rate, 0.0)
    effort.mobility = _mobility(island, law, law)
    stiffness, stray_square = _split(island, law, signal, False)
    damping, stray_rate = _split(island, law, signal, True)
    law.slopes = Gains(stiffness, damping)
    effort.stray_wish = max(math.sqrt(stray_square), stray_rate / 2) / PHASE


@kernel
def has_leapt(island: Island, h: float) -> bool:
    """Whether a stiffness has doubled or halved since the island was loaded, as at an impact, and
    by more than a stride of `h` resolves. A fixed stride would then make up energy."""
    for law in island.laws:
        effort = signal_of(island, law).effort
        change = abs(law.slopes.stiffness - effort.stiffness)
        sudden = change > min(law.slopes.stiffness, effort.stiffness)
        if sudden and change * effort.mobility * h * h > LEAP * LEAP:
            return True
    return False
