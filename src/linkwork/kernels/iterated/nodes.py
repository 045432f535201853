"""The bodies of an iterated island. Their state is a velocity and a spin, which sweeps change."""

import math

from linkwork.kernels.algebra.rotations import (
    Frame,
    Twist,
    axes_of,
    conjugate,
    renormalised,
    rotate,
    tensor,
)
from linkwork.kernels.algebra.vectors import IDENTITY, ONES, ZERO, Vec3, largest
from linkwork.kernels.islands.flight import applied_load, drift
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.island import Island, Node, Top
from linkwork.kernels.records.mesh import Knot

# A force f at r from an axis turns the body back with the stiffness f r. Against impulses the body
# has at least BALLAST h^2 f r of inertia, so that it swings no faster than the substeps can follow.
BALLAST = 0.5
FLOOR = 1e-3  # times m r^2: what a point mass or a slender rod has before there is any force


@inline
def _larger(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z))


@inline
def _distances(point: Vec3) -> Vec3:
    """From each of the three axes."""
    p = point * point
    return Vec3(math.sqrt(p.y + p.z), math.sqrt(p.z + p.x), math.sqrt(p.x + p.y))


@kernel
def measure_spreads(island: Island) -> None:
    knots = island.mesh.knots
    for knot in knots:
        knot.spread = ZERO
    for block in island.blocks:
        a, b = knots[block.a], knots[block.b]
        a.spread = _larger(a.spread, _distances(block.mount_a.position))
        b.spread = _larger(b.spread, _distances(block.mount_b.position))
    for index in range(island.dynamic):
        node = island.nodes[index]
        knots[index].least = ONES * (FLOOR * node.arm**2 / node.inverse_mass)


@inline
def _fly(node: Node, h: float) -> None:
    q = renormalised(node.pose.orientation)
    node.start = Frame(node.pose.position, q)
    if node.top == Top.ROUND:
        node.momentum = node.spin / node.round_rate
        drift(node, h)
    else:
        node.momentum = rotate(q, rotate(conjugate(q), node.spin) / node.inverse_moments)
        drift(node, h)
        q = node.pose.orientation
        node.spin = rotate(q, rotate(conjugate(q), node.momentum) * node.inverse_moments)


@inline
def _weigh(node: Node, knot: Knot, h: float, flying: bool) -> None:
    """Ballast that is taken on slows the spin, and ballast that is shed between steps does not
    speed it up. Neither adds energy."""
    least = knot.least + (knot.spread * knot.tension + knot.torsion) * (2.0 * BALLAST * h)
    held = node.start_momentum if flying else node.inverse_moments
    axes, inverse = axes_of(node.pose.orientation), held
    if largest(least * held) > 1.0:
        inverse = held / _larger(ONES, least * held)
        if flying:
            node.spin = (axes @ node.spin * inverse / held) @ axes
    node.start_momentum, knot.tension, knot.torsion = inverse, 0.0, 0.0
    if inverse.x == inverse.y and inverse.y == inverse.z:
        node.mobility = IDENTITY * inverse.x
    else:
        node.mobility = tensor(axes, inverse)


@inline
def _kick(node: Node, knot: Knot, time: float) -> None:
    knot.start = Twist(node.velocity, node.spin)
    node.velocity += node.load.force * (node.inverse_mass * time)
    node.spin += node.load.torque @ node.mobility * time


@kernel
def move_nodes(island: Island, flying: bool) -> None:
    """Drift through a substep if `flying`, and give half a kick."""
    world, h = island.world, island.h
    for index in range(island.dynamic):
        node, knot = island.nodes[index], island.mesh.knots[index]
        if flying:
            _fly(node, h)
            if node.loaded:
                body = world.bodies[node.body]
                node.load = applied_load(world, body, node.pose.orientation, world.gravity)
        _weigh(node, knot, h, flying)
        _kick(node, knot, h / 2)


@kernel
def repeat_kicks(island: Island) -> None:
    """The poses are as they were, so the last half of a substep is the next one's warm start."""
    for index in range(island.dynamic):
        node, start = island.nodes[index], island.mesh.knots[index].start
        node.velocity += node.velocity - start.linear
        node.spin += node.spin - start.angular
