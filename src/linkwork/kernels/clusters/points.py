"""A cluster's contact points in the two halves of a substep (after Breuling, Capobianco, Eugster
and Leine 2024).

The first impulse keeps the gaps from closing past zero during the drift. The laws then hold again
for the sum of both impulses and the final velocities. So the second can take back what the first
spent on undoing an overlap, and no speed is left from that.
"""

import math

from linkwork.kernels.algebra.rotations import Twist
from linkwork.kernels.algebra.vectors import ZERO, Vec3, X, cross, dot, norm
from linkwork.kernels.clusters.parties import add_blow, deal_blows, place_parties, time_parties
from linkwork.kernels.contacts.cones import onto_cone
from linkwork.kernels.contacts.points import (
    BLOW,
    CLOSED,
    CREEP,
    ESCAPE,
    Cores,
    Levers,
    axes_about,
    cores_at,
    curving,
    gap_of,
    levers_of,
    normal_at,
    normal_spin,
    relative_velocity,
)
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.cluster import Cluster, Pair, Point
from linkwork.kernels.records.cones import Cone
from linkwork.kernels.records.island import Mode
from linkwork.kernels.records.shape import Carrier

WILD_SWING = 1.0  # rad in a substep: no second order foresees where a core that turns so far ends
SLOWEST_BOUNCE = 2.0  # times the speed that a substep adds


@kernel
def forget_strands(cluster: Cluster) -> None:
    cluster.cones.strand_count = 0
    for point in cluster.points:
        point.stranded = False


@kernel
def locate_points(cluster: Cluster) -> None:
    place_parties(cluster)
    for pair in cluster.pairs:
        manifold, a, b = pair.manifold, cluster.parties[pair.a].pose, cluster.parties[pair.b].pose
        normal = normal_at(cluster.world, manifold, a, b)
        pair.axes = axes_about(normal)
        for index in range(pair.first, pair.last):
            point, found = cluster.points[index], manifold.points[index - pair.first]
            cores = cores_at(found.first, found.second, a, b)
            point.core_a, point.core_b, point.apart = cores
            point.lever_a, point.lever_b = levers_of(manifold, normal, cores)
            point.gap = gap_of(manifold, normal, cores)
    forget_strands(cluster)


@inline
def _levers(point: Point) -> Levers:
    return Levers(point.lever_a, point.lever_b)


@kernel
def note_approaches(cluster: Cluster) -> None:
    """Between two substeps."""
    time_parties(cluster, False)
    for point in cluster.points:
        pair = cluster.pairs[point.pair]
        a, b = cluster.parties[pair.a].twist, cluster.parties[pair.b].twist
        point.approach = -dot(pair.axes.x, relative_velocity(a, b, _levers(point)))


@inline
def _measure_pair(cluster: Cluster, pair: Pair, ahead: float) -> None:
    """The bend is quadratic in the spins, so it is not taken from wild ones on the way."""
    a, b = cluster.parties[pair.a], cluster.parties[pair.b]
    for index in range(pair.first, pair.last):
        point = cluster.points[index]
        if not point.open:
            rate = relative_velocity(a.twist, b.twist, _levers(point))
            if ahead > 0.0:
                if _swing(cluster, point) * cluster.h**2 <= WILD_SWING**2:
                    cores = Cores(point.core_a, point.core_b, point.apart)
                    turning = normal_spin(cluster.world, pair.manifold, a.twist, b.twist, cores)
                    point.bend = curving(a.twist, b.twist, cores, pair.axes.x, turning)
                    point.bend += relative_velocity(a.bend, b.bend, _levers(point))
                rate += point.bend * ahead
            point.rate = pair.axes @ rate


@kernel
def measure_points(cluster: Cluster) -> None:
    """Their rates. Before a drift these are the means over it, to second order."""
    drifting = cluster.mode == Mode.POSITION
    time_parties(cluster, drifting)
    for pair in cluster.pairs:
        _measure_pair(cluster, pair, cluster.h / 2 if drifting else 0.0)
    if cluster.first_look:
        cluster.first_look = False
        for index in range(len(cluster.points)):
            if cluster.pairs[cluster.points[index].pair].manifold.restitution > 0.0:
                _foresee_impact(cluster.points[index], cluster.h)


@inline
def _foresee_impact(point: Point, h: float) -> None:
    """v^2 = v0^2 + 2 a gap. A speed that the substep cannot tell from resting does not bounce."""
    gaining = (-point.rate.x - point.approach) / (h / 2)
    square = point.approach**2 + 2.0 * gaining * max(0.0, point.gap)
    bounces = point.approach > 0.0 and square > (SLOWEST_BOUNCE * max(0.0, gaining) * h) ** 2
    point.impact = math.sqrt(square) if bounces else 0.0


@inline
def rate_to_meet(cluster: Cluster, point: Point, cone: Cone) -> Vec3:
    """Its rate less its goal. It gives way a little to an impulse beyond the first guess."""
    goal = point.goal
    if cluster.mode == Mode.POSITION and goal > 0.0:
        goal *= 0.0 if cluster.wedged else point.freedom
    return point.rate - X * goal + (cone.applied - point.guess) * cluster.cones.give


@kernel
def aim_points(cluster: Cluster) -> None:
    """Set the goals of the first half, and apply the forces that were held for its length."""
    h = cluster.h
    for index in range(len(cluster.points)):
        point, cone = cluster.points[index], cluster.cones.cones[index]
        pair = cluster.pairs[point.pair]
        point.goal, point.open = min(-point.gap / h, ESCAPE * pair.size), False
        cone.impulse = point.bend = ZERO
        if dot(point.held, point.held) > 0.0:
            cone.impulse = onto_cone(pair.axes @ point.held * (h / 2), cone.friction)
            add_blow(cluster, point, cone.impulse @ pair.axes)
        cone.applied = point.guess = cone.impulse
    cluster.first_look, cluster.wedged = True, False
    deal_blows(cluster)


@inline
def resting_speed(cluster: Cluster) -> float:
    return norm(cluster.world.gravity) * cluster.h + CREEP * cluster.size / max(cluster.h, 1e-3)


@kernel
def note_first_impulses(cluster: Cluster) -> None:
    """After the drift, and before the points are located again."""
    cluster.impact, cluster.bearing = 0.0, False
    for index in range(len(cluster.points)):
        point, first = cluster.points[index], cluster.cones.cones[index].impulse
        point.first, point.first_in_world = first, first @ cluster.pairs[point.pair].axes
        if first.x > 0.0:
            cluster.impact, cluster.bearing = max(cluster.impact, point.approach), True


@kernel
def fit_points(cluster: Cluster) -> None:
    """Set the goals of the second half, and apply its first guess. Where the first half could not
    meet its goals, as in a wedge, its impulses are no guide."""
    h = cluster.h
    guided = cluster.exact or (
        cluster.impact > BLOW * resting_speed(cluster) and not cluster.jammed
    )
    for index in range(len(cluster.points)):
        point, cone = cluster.points[index], cluster.cones.cones[index]
        pair = cluster.pairs[point.pair]
        point.open = point.first.x == 0.0 and point.gap > CLOSED * pair.size
        point.goal = pair.manifold.restitution * point.impact
        cone.impulse = ZERO
        if not point.open:
            first = point.first = pair.axes @ point.first_in_world
            held = pair.axes @ point.held * h
            cone.impulse = onto_cone(first + held * 0.5 if guided else held, cone.friction)
            add_blow(cluster, point, (cone.impulse - first) @ pair.axes)
        cone.applied = point.guess = cone.impulse
    deal_blows(cluster)


@kernel
def keep_impulses(cluster: Cluster) -> float:
    """After a substep. Gives the share of its mean forces that the estimates are to take on: all,
    unless they are those of an impact or a jam."""
    share = min(1.0, BLOW * resting_speed(cluster) / max(cluster.impact, 1e-300))
    share = 0.0 if cluster.jammed else share
    for index in range(len(cluster.points)):
        point, cone = cluster.points[index], cluster.cones.cones[index]
        impulse = cone.impulse @ cluster.pairs[point.pair].axes
        point.total += impulse
        point.held += (impulse / cluster.h - point.held) * share
        if cone.impulse.x == 0.0 or point.goal > 0.0:
            point.held = ZERO
    return share


@inline
def _core_swing(twist: Twist, core: Vec3, size: float) -> float:
    swept = cross(twist.angular, core)
    return dot(swept, swept) / max(dot(core, core), size * size)


@inline
def _swing(cluster: Cluster, point: Point) -> float:
    """The square of the rate at which its cores turn about their mass centres, or its normal."""
    pair = cluster.pairs[point.pair]
    a, b = cluster.parties[pair.a].twist, cluster.parties[pair.b].twist
    cores = max(_core_swing(a, point.core_a, pair.size), _core_swing(b, point.core_b, pair.size))
    if pair.manifold.carrier == Carrier.NEITHER:
        return cores
    return max(
        cores, _core_swing(a if pair.manifold.carrier == Carrier.FIRST else b, pair.axes.x, 1.0)
    )


@kernel
def fastest_swing(cluster: Cluster) -> float:
    """In rad/s, as the parties were last timed."""
    square = 0.0
    for point in cluster.points:
        square = max(square, _swing(cluster, point))
    return math.sqrt(square)


@kernel
def fastest_closing(cluster: Cluster) -> float:
    """Of the gaps that close in what is left of the step, in sizes a second."""
    fastest, left = 0.0, cluster.dt - cluster.elapsed
    for point in cluster.points:
        if point.approach * left > point.gap:
            fastest = max(fastest, point.approach / cluster.pairs[point.pair].size)
    return fastest


@kernel
def next_bounce(cluster: Cluster) -> float:
    """The time until a gap with restitution closes at its present speed."""
    soonest = math.inf
    for point in cluster.points:
        pair = cluster.pairs[point.pair]
        if pair.manifold.restitution > 0.0 and point.approach > 0.0 and point.gap > 0.0:
            soonest = min(soonest, point.gap / point.approach)
    return soonest
