"""The motion of a node on its own: kicks by what is applied, and free flight."""

from linkwork.kernels.algebra.rotations import (
    Frame,
    Quat,
    Wrench,
    conjugate,
    exponential,
    rotate,
)
from linkwork.kernels.algebra.vectors import ZERO, Vec3, basis, cross
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.island import Node, Top
from linkwork.kernels.records.world import Body, World

ALIKE = 1e-12  # moments that differ by less than this are equal


@kernel
def set_inertia(node: Node, moments: Vec3) -> None:
    """Split the energy of rotation: L^2 / 2 I_mid, and a part for each of the other two axes."""
    inverse = node.inverse_moments = Vec3(1.0 / moments.x, 1.0 / moments.y, 1.0 / moments.z)
    middle = max(min(inverse.x, inverse.y), min(max(inverse.x, inverse.y), inverse.z))
    node.round_rate, node.inner, node.outer, node.top = middle, ZERO, ZERO, Top.ROUND
    largest = 0.0
    for axis in range(3):
        excess = inverse[axis] - middle
        if abs(excess) > ALIKE * middle:
            node.top += 1
            if abs(excess) > largest:
                node.outer, node.inner, largest = node.inner, basis(axis) * excess, abs(excess)
            else:
                node.outer = basis(axis) * excess


@inline
def _turn_about(axis: Vec3, momentum: Vec3, time: float) -> Quat:
    return exponential(momentum * axis * time)


@inline
def drift(node: Node, h: float) -> None:
    """Fly from `start` at constant momentum. Each part of the energy is an exact rotation, so the
    flight is exact when two moments are equal, and symplectic and of second order otherwise."""
    q = node.start.orientation
    if node.top != Top.ROUND:
        momentum = rotate(conjugate(q), node.momentum)
        if node.top == Top.SYMMETRIC:
            q = q @ _turn_about(node.inner, momentum, h)
        else:
            first = _turn_about(node.outer, momentum, h / 2)
            momentum = rotate(conjugate(first), momentum)
            second = _turn_about(node.inner, momentum, h)
            momentum = rotate(conjugate(second), momentum)
            q = q @ first @ second @ _turn_about(node.outer, momentum, h / 2)
    turn = exponential(node.momentum * (node.round_rate * h))
    node.pose = Frame(node.start.position + node.velocity * h, turn @ q)


@inline
def kick(node: Node, time: float) -> None:
    node.velocity += node.load.force * (node.inverse_mass * time)
    node.momentum += node.load.torque * time


@inline
def remember(node: Node) -> None:
    node.start_velocity, node.start_momentum = node.velocity, node.momentum


@inline
def recall(node: Node) -> None:
    node.velocity, node.momentum = node.start_velocity, node.start_momentum


@kernel
def applied_load(world: World, body: Body, orientation: Quat, gravity: Vec3) -> Wrench:
    """All that is applied to a body whose principal axes have this orientation."""
    force, torque = body.applied.force + gravity * body.mass, body.applied.torque
    index = body.first_load
    while index != 0:
        load = world.loads[index]
        if load.enabled:
            q = orientation @ conjugate(body.principal.orientation)
            push, turn = load.wrench
            if load.local:
                push, turn = rotate(q, push), rotate(q, turn)
            force += push
            torque += turn + cross(rotate(q, load.point - body.principal.position), push)
        index = load.next
    return Wrench(force, torque)
