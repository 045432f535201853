"""A block of rows between two nodes: what it measures, how fast that changes, how it pushes."""

from typing import NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Wrench, conjugate, logarithm, rotate
from linkwork.kernels.algebra.vectors import (
    NULL,
    ZERO,
    Mat3,
    Vec3,
    X,
    basis,
    cross,
    cross_rows,
    outer,
    scale_rows,
    transpose,
)
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.joints.charts import (
    coordinates,
    faces,
    facing,
    gradient,
    is_angular,
    reach,
    relative,
    swing,
)
from linkwork.kernels.records.island import Block, Chart, Group, Island, Jacobian, Node

MEETING = 0.5  # a ball pushes both bodies in the middle of its gap, which keeps angular momentum


class Gradient(NamedTuple):
    """The like-named fields of a `Block`."""

    rows: Mat3
    lever_a: Vec3
    lever_b: Vec3


@inline
def is_coupling(block: Block) -> bool:
    return block.group >= Group.LEADER


@inline
def solved_part(block: Block, values: Vec3) -> Vec3:
    """What the block's rows see of a change in its coordinates."""
    return X * (block.factor * values[block.lane]) if is_coupling(block) else values * block.used


@inline
def solved_rows(block: Block, rows: Mat3) -> Mat3:
    if is_coupling(block):
        return outer(X * block.factor, basis(block.lane) @ rows)
    return scale_rows(block.used, rows)


@inline
def point_gap(a: Frame, b: Frame, lever_a: Vec3, lever_b: Vec3) -> Vec3:
    """The chart POINT, summed so that it loses nothing far from the origin."""
    return (b.position - a.position) + (lever_b - lever_a)


@inline
def meeting(island: Island) -> float:
    """`Precise` tries states with wide gaps, where a bent lever would spin a thin rod up."""
    return 0.0 if island.world.precise else MEETING


@inline
def meet(block: Block, share: float) -> None:
    """Let each lever of a POINT reach for the other, by this share of the gap."""
    block.lever_a += block.coordinates * share
    block.lever_b -= block.coordinates * share


@inline
def joint_frames(block: Block, a: Frame, b: Frame) -> tuple[Frame, Frame]:
    """The two frames for nodes at these poses, measured from the centre of node `a`."""
    parent = Frame(ZERO, a.orientation) @ block.mount_a
    return parent, Frame(b.position - a.position, b.orientation) @ block.mount_b


@inline
def travel(block: Block, a: Frame, b: Frame) -> Vec3:
    """How far the rows would move if the nodes went from where they were located to these poses."""
    if block.chart == Chart.POINT:
        lever_a = rotate(a.orientation, block.mount_a.position)
        lever_b = rotate(b.orientation, block.mount_b.position)
        return point_gap(a, b, lever_a, lever_b) - block.coordinates
    if block.plain_hinge:
        turn_a = a.orientation @ block.mount_a.orientation
        q = conjugate(turn_a) @ (b.orientation @ block.mount_b.orientation)
        return (swing(q) - block.coordinates) * block.used
    return _any_travel(block, a, b)


@kernel
def _any_travel(block: Block, a: Frame, b: Frame) -> Vec3:
    parent, child = joint_frames(block, a, b)
    if block.chart == Chart.SPIN:
        return solved_part(block, logarithm(relative(parent, child) @ conjugate(block.relative)))
    now = coordinates(block.chart, parent, child, block.coordinates)
    if faces(block.chart):  # in its axes halfway, for second order
        moved = now - block.coordinates
        if block.chart == Chart.ROLL:
            moved = logarithm(relative(parent, child) @ conjugate(block.relative))
        return solved_part(block, facing(now + block.coordinates) @ moved)
    if block.chart == Chart.THRUST:  # along the mean of its axes, for second order
        rows = block.rows + solved_rows(block, gradient(block.chart, parent, child))
        return rows @ (now - block.coordinates) * 0.5
    return solved_part(block, now - block.coordinates)


@inline
def gradient_at(block: Block, a: Frame, b: Frame) -> Gradient:
    parent, child = joint_frames(block, a, b)
    rows = gradient(block.chart, parent, child)
    if block.flat and block.chart == Chart.LENGTH and rows.x.z != 0.0:  # its two points coincide
        rows = Mat3(rotate(parent.orientation, X), ZERO, ZERO)
    return Gradient(
        solved_rows(block, rows),
        parent.position + reach(block.chart, parent, child),
        rotate(b.orientation, block.mount_b.position),
    )


@inline
def push_on(node: Node, wrench: Wrench) -> None:
    node.velocity += wrench.force * node.inverse_mass
    node.momentum += wrench.torque


@inline
def push(block: Block, gradient: Gradient, impulse: Vec3, a: Node, b: Node) -> None:
    """Add J' impulse to the momenta. That of a node that is not dynamic is never read."""
    p = impulse @ gradient.rows
    if is_angular(block.chart):
        a.momentum -= p
        b.momentum += p
    else:
        push_on(a, Wrench(-p, cross(p, gradient.lever_a)))
        push_on(b, Wrench(p, cross(gradient.lever_b, p)))


@inline
def located(block: Block) -> Gradient:
    return Gradient(block.rows, block.lever_a, block.lever_b)


@inline
def jacobian(block: Block, sign: float) -> Jacobian:
    """The block's rows over the velocity and the spin of its child (+1) or its parent (-1)."""
    rows = block.rows * sign
    if is_angular(block.chart):
        return Jacobian(NULL, rows)
    return Jacobian(rows, cross_rows(block.lever_b if sign > 0.0 else block.lever_a, rows))


@inline
def response(node: Node, j: Jacobian) -> Jacobian:
    """M^-1 J': the node's velocity and spin for a unit impulse on each row, as columns."""
    return Jacobian(transpose(j.linear) * node.inverse_mass, node.mobility @ transpose(j.angular))


@inline
def product(j: Jacobian, columns: Jacobian) -> Mat3:
    return j.linear @ columns.linear + j.angular @ columns.angular


@kernel
def update_spins(island: Island) -> None:
    for node in part(island.nodes, 0, island.dynamic):
        node.spin = node.momentum @ node.mobility


@inline
def block_rate(block: Block, a: Node, b: Node) -> Vec3:
    """J v."""
    if is_angular(block.chart):
        motion = b.spin - a.spin
    else:
        swept = cross(b.spin, block.lever_b) - cross(a.spin, block.lever_a)
        motion = b.velocity - a.velocity + swept
    return block.rows @ motion


@kernel
def measure_rates(island: Island) -> None:
    """rate = J v + bias, from the nodes' velocities and spins."""
    nodes, rate = island.nodes, ZERO
    for block in island.blocks:
        a, b, rows = nodes[block.a], nodes[block.b], island.rows[block.slot]
        rate = block_rate(block, a, b) + (rate if block.group == Group.FOLLOWER else rows.bias)
        rows.rate = rate


@kernel
def gather_impulses(island: Island) -> None:
    """Add the impulses of the last solve to the step's."""
    for block in island.blocks:
        block.impulse += island.rows[block.slot].impulse @ block.rows
