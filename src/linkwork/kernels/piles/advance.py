"""The stage that takes all piles through one step.

A step is cut into stretches, over each of which the levers and inertias stay as they are. So the
warm start of a substep is just what the one before added to each twist.
"""

import math

from linkwork.kernels.algebra.rotations import (
    ORIGIN,
    STILL,
    Frame,
    Twist,
    axes_of,
    conjugate,
    exponential,
    normalised,
    rotate,
    tensor,
)
from linkwork.kernels.algebra.vectors import ZERO, dot, norm
from linkwork.kernels.islands.flight import applied_load
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.piles.batches import load_batch, unload_batch
from linkwork.kernels.piles.layout import lay_out_piles
from linkwork.kernels.piles.sweeps import (
    aim_batch,
    end_bounces,
    fit_batch,
    part_batch,
    softness_of,
    start_bounces,
    start_escapes,
)
from linkwork.kernels.realtime.advance import whole
from linkwork.kernels.records.pile import UNEVEN, Ballast, Grain, Piles

LEAST_RATE, MOST_RATE = 240.0, 3840.0  # substeps a second
FALLS = 40.0  # substeps in the time sqrt(size / g), which keeps the depths a part of the size
STRETCH_RATE = 60.0  # stretches a second, at least
FREQUENCY, DAMPING_RATIO = 1.5, 5.0  # of a point's spring; the first is in rad a substep
BOUNCE_SWEEPS, ESCAPE_SWEEPS = 6, 2
SLIVER = 0.1  # of the substep that the stiffness is for: a shorter one tells little of the forces


@kernel
def _start_stretch(piles: Piles, h: float) -> None:
    world = piles.world
    for index in range(len(piles.grains)):
        ballast = piles.ballasts[index]
        piles.grains[index].moved, ballast.gain = ORIGIN, STILL
        if ballast.inverse_mass > 0.0:
            q = ballast.pose.orientation
            mobility = ballast.mobility = tensor(axes_of(q), ballast.inverse_moments)
            force, torque = applied_load(world, world.bodies[ballast.body], q, world.gravity)
            ballast.gain = Twist(force * (ballast.inverse_mass * h), torque @ mobility * h)
    for batch in piles.batches:
        load_batch(piles, batch, h)


@kernel
def _kick(piles: Piles, first: bool) -> None:
    for index in range(len(piles.grains)):
        grain, ballast = piles.grains[index], piles.ballasts[index]
        now, gain = grain.twist, ballast.gain
        if not first:
            gain = Twist(now.linear - ballast.start.linear, now.angular - ballast.start.angular)
        ballast.start, grain.twist = (
            now,
            Twist(now.linear + gain.linear, now.angular + gain.angular),
        )


@kernel
def _drift(piles: Piles, h: float) -> None:
    for grain in piles.grains:
        (position, orientation), (velocity, spin) = grain.moved, grain.twist
        grain.moved = Frame(position + velocity * h, exponential(spin * h) @ orientation)


@inline
def _arrive(grain: Grain, ballast: Ballast) -> None:
    """The spin keeps its momentum as the inertia turns, as far as that adds no energy."""
    before, inverse, spin = ballast.pose.orientation, ballast.inverse_moments, grain.twist.angular
    after = normalised(grain.moved.orientation @ before)
    ballast.pose = Frame(ballast.pose.position + grain.moved.position, after)
    if inverse.x != inverse.y or inverse.y != inverse.z:
        momentum = rotate(before, rotate(conjugate(before), spin) / inverse)
        turned = rotate(after, rotate(conjugate(after), momentum) * inverse)
        energy, gained = dot(momentum, spin), dot(momentum, turned)
        kept = math.sqrt(energy / gained) if gained > energy else 1.0
        grain.twist = Twist(grain.twist.linear, turned * kept)


@kernel
def _bounce(piles: Piles) -> None:
    for sweep in range(BOUNCE_SWEEPS):
        for batch in piles.batches:
            if batch.bouncy:
                if sweep == 0:
                    start_bounces(batch)
                part_batch(piles, batch)
                if sweep == BOUNCE_SWEEPS - 1:
                    end_bounces(batch)


@kernel
def _escape(piles: Piles, time: float) -> None:
    """Move overlapping bodies apart with twists of their own, which are then dropped."""
    needed = False
    for batch in piles.batches:
        if batch.overlapping:
            start_escapes(batch, time)
            needed = True
    if not needed:
        return
    for index in range(len(piles.grains)):
        piles.ballasts[index].start, piles.grains[index].twist = piles.grains[index].twist, STILL
    for _ in range(ESCAPE_SWEEPS):
        for batch in piles.batches:
            if batch.overlapping:
                part_batch(piles, batch)
    _drift(piles, time)
    for index in range(len(piles.grains)):
        piles.grains[index].twist = piles.ballasts[index].start


@kernel
def _take_stretch(piles: Piles, count: int, h: float) -> None:
    _start_stretch(piles, h)
    for taken in range(count):
        _kick(piles, taken == 0)
        for batch in piles.batches:
            aim_batch(piles, batch, h)
        _drift(piles, h)
        for batch in piles.batches:
            fit_batch(piles, batch, h)
    _bounce(piles)
    _escape(piles, count * h)
    for index in range(len(piles.grains)):
        grain, ballast = piles.grains[index], piles.ballasts[index]
        _arrive(grain, ballast)
        if dot(grain.twist.linear + grain.twist.angular + ballast.pose.position, ZERO) != 0.0:
            piles.culprit = ballast.body


@kernel
def advance_piles(piles: Piles) -> None:
    smallest, dt, given = lay_out_piles(piles), piles.dt, piles.world.substeps
    rate = FALLS * math.sqrt(norm(piles.world.gravity) / smallest)
    rate = max(LEAST_RATE, rate) * math.sqrt(max(1.0, piles.ratio / UNEVEN))
    rate = given / dt if given > 0 else min(MOST_RATE, rate)
    stretches = whole(min(dt * STRETCH_RATE, dt * rate))
    count = whole(dt * rate / stretches)
    h = dt / (stretches * count)
    piles.substeps, piles.culprit, piles.trust = stretches * count, 0, min(1.0, h * rate / SLIVER)
    piles.softness = softness_of(FREQUENCY * rate, DAMPING_RATIO, h)
    for stretch in range(stretches):
        _take_stretch(piles, count, h)
        for batch in piles.batches:
            unload_batch(piles, batch, h, stretch == 0)
