"""Brings manifolds onto the lanes, and their forces back."""

import math

from linkwork.kernels.algebra.rotations import TINY, Twist
from linkwork.kernels.algebra.vectors import ZERO, Mat3, Vec3, cross, dot
from linkwork.kernels.contacts.points import (
    TOUCHING,
    Levers,
    axes_about,
    cores_at,
    gap_of,
    levers_of,
    normal_at,
    pair_size,
    relative_velocity,
)
from linkwork.kernels.jit.declare import everywhere, gather, inline, kernel, select
from linkwork.kernels.jit.target import LANES
from linkwork.kernels.records.pile import Batch, Piles, Spot
from linkwork.kernels.records.shape import PairMemory, PointMemory

SLOWEST_BOUNCE = 2.0  # times the speed that gravity adds in a substep
SLOP = 2e-3  # of the size: how much deeper than its load explains a spring may be pressed


@inline
def levers(spot: Spot) -> Levers:
    return Levers(spot.lever_a, spot.lever_b)


@inline
def pushed(batch: Batch, spot: Spot, a: Twist, b: Twist, impulse: Vec3) -> tuple[Twist, Twist]:
    """The two twists after an impulse on the second body."""
    turn_a = cross(spot.lever_a, impulse) @ batch.mobility_a
    turn_b = cross(spot.lever_b, impulse) @ batch.mobility_b
    return (
        Twist(a.linear - impulse * batch.inverse_mass_a, a.angular - turn_a),
        Twist(b.linear + impulse * batch.inverse_mass_b, b.angular + turn_b),
    )


@kernel
def _seat_manifolds(piles: Piles, batch: Batch) -> None:
    for lane in range(LANES):
        manifold, seat = piles.found[batch.manifolds[lane]], piles.seats[lane]
        a, b = piles.ballasts[batch.a[lane]].pose, piles.ballasts[batch.b[lane]].pose
        seat.normal = normal_at(piles.world, manifold, a, b)
        seat.size = pair_size(piles.world, manifold)


@kernel
def _seat_points(piles: Piles, batch: Batch, place: int) -> None:
    for lane in range(LANES):
        manifold, seat = piles.found[batch.manifolds[lane]], piles.seats[lane]
        point = manifold.points[min(place, manifold.count - 1)]
        a, b = piles.ballasts[batch.a[lane]].pose, piles.ballasts[batch.b[lane]].pose
        cores = cores_at(point.first, point.second, a, b)
        seat.core_a, seat.core_b, seat.gap = cores.a, cores.b, gap_of(manifold, seat.normal, cores)
        seat.lever_a, seat.lever_b = levers_of(manifold, seat.normal, cores)
        seat.held, seat.present = point.memory.held, 1.0 if place < manifold.count else 0.0


@inline
def _rate_for(batch: Batch, spot: Spot, impulse: Vec3) -> Vec3:
    turn_a = cross(spot.lever_a, impulse) @ batch.mobility_a
    turn_b = cross(spot.lever_b, impulse) @ batch.mobility_b
    swept = cross(turn_a, spot.lever_a) + cross(turn_b, spot.lever_b)
    return impulse * (batch.inverse_mass_a + batch.inverse_mass_b) + swept


@kernel
def _weigh(batch: Batch, spot: Spot, axes: Mat3, present: float) -> None:
    pressed, along = _rate_for(batch, spot, axes.x), _rate_for(batch, spot, axes.y)
    normal, first = dot(pressed, axes.x), dot(along, axes.y)
    second, shared = dot(_rate_for(batch, spot, axes.z), axes.z), dot(along, axes.z)
    half = (first - second) * 0.5
    spot.mass, spot.drag = present / normal, pressed - axes.x * normal
    spot.sliding_mass = present / (
        (first + second) * 0.5 + math.sqrt(half * half + shared * shared)
    )


@kernel
def _foresee_bounce(piles: Piles, batch: Batch, spot: Spot, h: float) -> None:
    """At the speed that falling through the gap ends with."""
    a, b = gather(piles.grains, batch.a).twist, gather(piles.grains, batch.b).twist
    approach = -dot(batch.normal, relative_velocity(a, b, levers(spot)))
    falls = select(batch.inverse_mass_a > 0.0, 1.0, 0.0) - select(
        batch.inverse_mass_b > 0.0, 1.0, 0.0
    )
    gravity = piles.world.gravity
    square = approach * approach + 2.0 * falls * dot(batch.normal, gravity) * max(spot.gap, 0.0)
    bounces = (approach > 0.0) & (square > dot(gravity, gravity) * (SLOWEST_BOUNCE * h) ** 2)
    speed = gather(piles.found, batch.manifolds).restitution * math.sqrt(abs(square))
    spot.parting = select(bounces, speed, 0.0)


@inline
def _find_overlap(piles: Piles, batch: Batch, spot: Spot) -> None:
    """At rest a spring has leak * load = pull * mass * closing * depth."""
    soft = piles.softness
    pressed = spot.load * (soft.leak / (soft.pull * soft.closing)) / (spot.mass + TINY)
    spot.overlap = max(0.0, -spot.gap - pressed - SLOP * batch.size)
    batch.overlapping |= not everywhere(spot.overlap == 0.0)


@kernel
def load_batch(piles: Piles, batch: Batch, h: float) -> None:
    """Measure its points, and add the impulses that they held to their grains' gains."""
    a, b = gather(piles.ballasts, batch.a), gather(piles.ballasts, batch.b)
    seats = gather(piles.seats, piles.lanes)
    _seat_manifolds(piles, batch)
    normal = batch.normal = seats.normal
    batch.size, batch.friction = seats.size, gather(piles.found, batch.manifolds).friction
    batch.overlapping = False
    batch.inverse_mass_a, batch.inverse_mass_b = a.inverse_mass, b.inverse_mass
    batch.mobility_a, batch.mobility_b = a.mobility, b.mobility
    axes, gain_a, gain_b = axes_about(normal), a.gain, b.gain
    for place in range(batch.count):
        spot = batch.spots[place]
        _seat_points(piles, batch, place)
        spot.lever_a, spot.lever_b = seats.lever_a, seats.lever_b
        spot.core_a, spot.core_b = seats.core_a, seats.core_b
        spot.gap = spot.first_gap = seats.gap
        _weigh(batch, spot, axes, seats.present)
        impulse = seats.held * (seats.present * h)
        load = dot(impulse, normal)
        spot.load, spot.grip, spot.total = max(load, 0.0), impulse - normal * load, ZERO
        gain_a, gain_b = pushed(batch, spot, gain_a, gain_b, normal * spot.load + spot.grip)
        _find_overlap(piles, batch, spot)
        if batch.bouncy:
            _foresee_bounce(piles, batch, spot, h)
    a.gain, b.gain = gain_a, gain_b


@kernel
def unload_batch(piles: Piles, batch: Batch, h: float, first: bool) -> None:
    """Into the manifolds' memories. Unless it is the `first` stretch, the forces add up."""
    seats, trust = gather(piles.seats, piles.lanes), piles.trust
    for place in range(batch.count):
        spot = batch.spots[place]
        seats.held = (batch.normal * spot.load + spot.grip) * (1.0 / h)
        seats.force, seats.gap = spot.total * (1.0 / piles.dt), spot.gap
        for lane in range(LANES):
            manifold, seat = piles.found[batch.manifolds[lane]], piles.seats[lane]
            if place < manifold.count and (
                lane == 0 or batch.manifolds[lane] != batch.manifolds[0]
            ):
                point = manifold.points[place]
                force, held = point.memory
                force = seat.force if first else force + seat.force
                point.memory = PointMemory(force, held + (seat.held - held) * trust)
                if place == 0:
                    reach = TOUCHING * pair_size(piles.world, manifold)
                    seat.size = 2.0 * reach if manifold.memory.touching else reach
                touching = seat.gap < seat.size or dot(force, force) > 0.0
                manifold.memory = PairMemory(
                    touching or (place > 0 and manifold.memory.touching), 0
                )
