"""One pass over a batch, in the manner of Catto's soft step.

Before a drift each point is a stiff, strongly damped spring. After it a rigid pass takes away the
speed that the spring has given, so that it throws nothing.
"""

import math

from linkwork.kernels.algebra.rotations import TINY, Twist, rotate
from linkwork.kernels.algebra.vectors import dot
from linkwork.kernels.contacts.points import ESCAPE, relative_velocity
from linkwork.kernels.jit.declare import gather, inline, kernel, select
from linkwork.kernels.piles.batches import levers, pushed
from linkwork.kernels.records.pile import Batch, Piles, Softness, Spot

NEVER = 1e30  # a speed of closing that a point is allowed, when it is to do nothing


@inline
def softness_of(frequency: float, damping_ratio: float, h: float) -> Softness:
    lag = 2.0 * damping_ratio + h * frequency
    leak = 1.0 / (1.0 + h * frequency * lag)
    return Softness(frequency / lag, 1.0 - leak, leak)


@inline
def _solve(batch: Batch, spot: Spot, a: Twist, b: Twist, law: Softness) -> tuple[Twist, Twist]:
    """`law.closing` is here the speed that is added to the rate."""
    normal, rate = batch.normal, relative_velocity(a, b, levers(spot))
    parting = dot(rate, normal)
    load = max(
        0.0, spot.load - law.pull * spot.mass * (parting + law.closing) - law.leak * spot.load
    )
    pressed = load - spot.load
    grip = spot.grip - (rate - normal * parting + spot.drag * pressed) * spot.sliding_mass
    grip = grip * min(1.0, batch.friction * load / math.sqrt(dot(grip, grip) + TINY * TINY))
    impulse = normal * pressed + (grip - spot.grip)
    spot.load, spot.grip = load, grip
    return pushed(batch, spot, a, b, impulse)


@kernel
def aim_batch(piles: Piles, batch: Batch, h: float) -> None:
    """Before the drift. A gap may close within it, and no more."""
    grains_a, grains_b = gather(piles.grains, batch.a), gather(piles.grains, batch.b)
    a, b, soft = grains_a.twist, grains_b.twist, piles.softness
    for place in range(batch.count):
        spot = batch.spots[place]
        gap = spot.gap + spot.overlap
        apart = gap > 0.0
        closing = gap * select(apart, 1.0 / h, soft.closing)
        law = Softness(closing, select(apart, 1.0, soft.pull), select(apart, 0.0, soft.leak))
        a, b = _solve(batch, spot, a, b, law)
    grains_a.twist, grains_b.twist = a, b


@kernel
def fit_batch(piles: Piles, batch: Batch, h: float) -> None:
    """After the drift."""
    grains_a, grains_b = gather(piles.grains, batch.a), gather(piles.grains, batch.b)
    a, b, moved_a, moved_b = grains_a.twist, grains_b.twist, grains_a.moved, grains_b.moved
    shift = moved_b.position - moved_a.position
    for place in range(batch.count):
        spot = batch.spots[place]
        swept_a = rotate(moved_a.orientation, spot.core_a) - spot.core_a
        swept_b = rotate(moved_b.orientation, spot.core_b) - spot.core_b
        spot.gap = spot.first_gap + dot(batch.normal, shift + (swept_b - swept_a))
        gap = spot.gap + spot.overlap
        closing = select((gap > 0.0) & (spot.load == 0.0), NEVER, max(gap, 0.0) * (1.0 / h))
        a, b = _solve(batch, spot, a, b, Softness(closing, 1.0, 0.0))
        spot.total += batch.normal * spot.load + spot.grip
    grains_a.twist, grains_b.twist = a, b


@kernel
def part_batch(piles: Piles, batch: Batch) -> None:
    """Push each point until it parts at least at its speed of `parting`."""
    grains_a, grains_b = gather(piles.grains, batch.a), gather(piles.grains, batch.b)
    a, b = grains_a.twist, grains_b.twist
    for place in range(batch.count):
        spot = batch.spots[place]
        lack = spot.parting - dot(relative_velocity(a, b, levers(spot)), batch.normal)
        thrust = max(0.0, spot.thrust + spot.mass * lack)
        a, b = pushed(batch, spot, a, b, batch.normal * (thrust - spot.thrust))
        spot.thrust = thrust
    grains_a.twist, grains_b.twist = a, b


@kernel
def start_bounces(batch: Batch) -> None:
    for place in range(batch.count):
        spot = batch.spots[place]
        struck = (spot.parting > 0.0) & (dot(spot.total, batch.normal) > 0.0)
        spot.parting, spot.thrust = select(struck, spot.parting, -NEVER), 0.0


@kernel
def end_bounces(batch: Batch) -> None:
    for place in range(batch.count):
        spot = batch.spots[place]
        spot.total += batch.normal * spot.thrust
        kept = select(spot.thrust > 0.0, 0.0, 1.0)
        spot.load, spot.grip = spot.load * kept, spot.grip * kept


@kernel
def start_escapes(batch: Batch, time: float) -> None:
    """The speeds that would undo the overlaps in this time, or as much of them as is gentle."""
    for place in range(batch.count):
        spot = batch.spots[place]
        overlap = min(spot.overlap, -spot.gap)
        spot.parting, spot.thrust = min(overlap * (1.0 / time), ESCAPE * batch.size), 0.0
