"""One pass over a batch, in the manner of Catto's soft step.

Before a drift each point is a stiff, strongly damped spring. After it a rigid pass takes away the
speed that the spring has given, so an overlap is undone and throws nothing.
"""

import math
from typing import NamedTuple

from linkwork.kernels.algebra.rotations import TINY, Twist, rotate
from linkwork.kernels.algebra.vectors import dot
from linkwork.kernels.contacts.points import relative_velocity
from linkwork.kernels.jit.declare import gather, inline, kernel, select
from linkwork.kernels.piles.batches import levers, pushed
from linkwork.kernels.records.pile import Batch, Piles, Spot

NEVER = 1e30  # a speed of closing that a point is allowed, when it is to do nothing


class Softness(NamedTuple):
    """load -= pull * mass * (rate + closing * gap) + leak * load."""

    closing: float
    pull: float
    leak: float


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
def aim_batch(piles: Piles, batch: Batch, soft: Softness, h: float) -> None:
    """Before the drift. A gap may close within it, and no more."""
    grains_a, grains_b = gather(piles.grains, batch.a), gather(piles.grains, batch.b)
    a, b = grains_a.twist, grains_b.twist
    for place in range(batch.count):
        spot = batch.spots[place]
        apart = spot.gap > 0.0
        closing = select(apart, spot.gap * (1.0 / h), max(spot.gap * soft.closing, -batch.escape))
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
        gap = spot.gap = spot.first_gap + dot(batch.normal, shift + (swept_b - swept_a))
        closing = select((gap > 0.0) & (spot.load == 0.0), NEVER, max(gap, 0.0) * (1.0 / h))
        a, b = _solve(batch, spot, a, b, Softness(closing, 1.0, 0.0))
        spot.total += batch.normal * spot.load + spot.grip
    grains_a.twist, grains_b.twist = a, b


@kernel
def bounce_batch(piles: Piles, batch: Batch) -> None:
    """Let the points that struck part at their speed of bouncing."""
    grains_a, grains_b = gather(piles.grains, batch.a), gather(piles.grains, batch.b)
    a, b = grains_a.twist, grains_b.twist
    for place in range(batch.count):
        spot = batch.spots[place]
        parting = dot(relative_velocity(a, b, levers(spot)), batch.normal)
        struck = (spot.bounce > 0.0) & (dot(spot.total, batch.normal) > 0.0)
        rebound = select(struck, max(0.0, spot.rebound + spot.mass * (spot.bounce - parting)), 0.0)
        impulse = batch.normal * (rebound - spot.rebound)
        spot.rebound, spot.total = rebound, spot.total + impulse
        a, b = pushed(batch, spot, a, b, impulse)
    grains_a.twist, grains_b.twist = a, b
