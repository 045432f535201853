"""Balls, struts, hinges and welds, as many at once as the processor has lanes.

With K = J M^-1 J' = [A B'; B D] over the linear and the angular rows, the angular ones are
eliminated first. A joint is then solved whole, however long its arms are.
"""

from linkwork.kernels.algebra.rotations import TINY, Frame, rotate
from linkwork.kernels.algebra.vectors import (
    IDENTITY,
    ONES,
    ZERO,
    Mat3,
    Vec3,
    X,
    Z,
    cross,
    cross_rows,
    dot,
    norm,
    outer,
    scale_rows,
    transpose,
    with_diagonal,
)
from linkwork.kernels.jit.declare import Table, gather, inline, kernel, part
from linkwork.kernels.jit.target import LANES
from linkwork.kernels.joints.blocks import point_gap
from linkwork.kernels.joints.charts import direction, hinge_gradient, relative, swing, twist
from linkwork.kernels.records.island import OPEN, Block, Island, Node, Rows
from linkwork.kernels.records.mesh import Bundle, Strand, Sweep, Weave
from linkwork.kernels.sparse.factor import divide, pivot_of

LINEAR, ANGULAR = 0, 1


@inline
def strands(bundle: Bundle) -> int:
    return 2 if bundle.weave >= Weave.HINGE else 1


@inline
def strand_of(bundle: Bundle, which: int) -> Strand:
    return bundle.linear if which == LINEAR else bundle.angular


@inline
def _half(indices: Table[int], which: int) -> Table[int]:
    return part(indices, which * LANES, which * LANES + LANES)


@inline
def blocks_of(island: Island, bundle: Bundle, which: int) -> Block:
    return gather(island.blocks, _half(bundle.blocks, which))


@inline
def rows_of(island: Island, bundle: Bundle, which: int) -> Rows:
    return gather(island.rows, _half(bundle.slots, which))


@kernel
def mount_bundle(island: Island, bundle: Bundle) -> None:
    """Take the masses and the frames from the island's nodes and blocks."""
    bundle.inverse_mass_a = gather(island.nodes, bundle.a).inverse_mass
    bundle.inverse_mass_b = gather(island.nodes, bundle.b).inverse_mass
    linear, last = blocks_of(island, bundle, LINEAR), blocks_of(island, bundle, strands(bundle) - 1)
    bundle.mount_a = Frame(linear.mount_a.position, last.mount_a.orientation)
    bundle.mount_b = Frame(linear.mount_b.position, last.mount_b.orientation)
    if bundle.weave == Weave.STRUT:
        bundle.length = rows_of(island, bundle, LINEAR).held.x


@inline
def _inverse(m: Mat3) -> Mat3:
    return divide(pivot_of(m), IDENTITY)


@kernel
def _locate_angles(bundle: Bundle, a: Node, b: Node, h: float) -> None:
    parent = Frame(ZERO, a.pose.orientation @ bundle.mount_a.orientation)
    child = Frame(ZERO, b.pose.orientation @ bundle.mount_b.orientation)
    q = bundle.relative = relative(parent, child)
    rows, used = hinge_gradient(parent, child), ONES - Z
    bundle.angular.gap = swing(q)
    bundle.turned += dot(rows.z, b.spin - a.spin) * h
    if bundle.weave == Weave.WELD:
        bundle.angular.gap += Z * twist(q, 0.0)
        used = ONES
    rows = bundle.rows = scale_rows(used, rows)
    mobility = rows @ (a.mobility + b.mobility) @ transpose(rows)
    bundle.angular.inverse = _inverse(with_diagonal(mobility, (ONES - used) * OPEN))


@kernel
def locate_bundle(island: Island, bundle: Bundle) -> None:
    """Measure the joints at the nodes' poses, and invert their K."""
    a, b = gather(island.nodes, bundle.a), gather(island.nodes, bundle.b)
    pose_a, pose_b, strand = a.pose, b.pose, bundle.linear
    lever_a = rotate(pose_a.orientation, bundle.mount_a.position)
    lever_b = rotate(pose_b.orientation, bundle.mount_b.position)
    offset = strand.gap = point_gap(pose_a, pose_b, lever_a, lever_b)
    meeting = offset * (0.0 if bundle.weave == Weave.STRUT else island.mesh.meeting)
    lever_a = bundle.lever_a = lever_a + meeting
    lever_b = bundle.lever_b = lever_b - meeting
    # A torque t moves a point at the rate -t @ turn, and A = 1 / m + [r]' W [r].
    turn_a, turn_b = cross_rows(lever_a, a.mobility), cross_rows(lever_b, b.mobility)
    mobility = cross_rows(lever_a, transpose(turn_a)) + cross_rows(lever_b, transpose(turn_b))
    mobility = with_diagonal(mobility, ONES * (bundle.inverse_mass_a + bundle.inverse_mass_b))
    if bundle.weave == Weave.STRUT:
        along = bundle.direction = direction(offset, rotate(pose_a.orientation, Z))
        strand.gap = X * (norm(offset) - bundle.length)
        strand.inverse = outer(X, X / dot(along @ mobility, along))
        return
    if bundle.weave >= Weave.HINGE:
        _locate_angles(bundle, a, b, island.h)
        shared = -(bundle.rows @ (turn_a + turn_b))
        bundle.yielding = transpose(shared) @ bundle.angular.inverse
        mobility -= bundle.yielding @ shared
    strand.inverse = _inverse(mobility)


@inline
def _force(bundle: Bundle, impulse: Vec3) -> Vec3:
    """The impulse of the linear rows, in world axes."""
    return bundle.direction * impulse.x if bundle.weave == Weave.STRUT else impulse


@kernel
def _push(island: Island, bundle: Bundle, linear: Vec3, angular: Vec3) -> None:
    a, b = gather(island.nodes, bundle.a), gather(island.nodes, bundle.b)
    p = _force(bundle, linear)
    on_a, on_b = cross(p, bundle.lever_a), cross(bundle.lever_b, p)
    if bundle.weave >= Weave.HINGE:
        torque = angular @ bundle.rows
        on_a, on_b = on_a - torque, on_b + torque
    a.velocity -= p * bundle.inverse_mass_a
    a.spin += on_a @ a.mobility
    b.velocity += p * bundle.inverse_mass_b
    b.spin += on_b @ b.mobility


@inline
def warm_bundle(island: Island, bundle: Bundle) -> None:
    """Apply the last impulses again."""
    _push(island, bundle, bundle.linear.impulse, bundle.angular.impulse)


@kernel
def strain_knots(island: Island, bundle: Bundle) -> None:
    a, b = gather(island.mesh.knots, bundle.a), gather(island.mesh.knots, bundle.b)
    size = norm(bundle.linear.impulse)
    a.tension += size
    b.tension += size
    if bundle.weave >= Weave.HINGE:
        size = norm(bundle.angular.impulse)
        a.torsion += size
        b.torsion += size


@inline
def _carried(spin: Vec3, lever: Vec3, time: float) -> Vec3:
    """The mean velocity of a lever's end over this time, to second order."""
    return cross(spin, lever + cross(spin, lever) * (time / 2))


@inline
def _error(strand: Strand, rate: Vec3, sweep: Sweep) -> Vec3:
    return -(rate + strand.bias + strand.gap * sweep.closing)


@kernel
def solve_bundle(island: Island, bundle: Bundle, sweep: Sweep) -> None:
    a, b = gather(island.nodes, bundle.a), gather(island.nodes, bundle.b)
    spin_a, spin_b, linear, angular = a.spin, b.spin, bundle.linear, bundle.angular
    rate = b.velocity - a.velocity + _carried(spin_b, bundle.lever_b, sweep.ahead)
    rate -= _carried(spin_a, bundle.lever_a, sweep.ahead)
    if bundle.weave == Weave.STRUT:
        along = dot(rate, bundle.direction)
        curve = (dot(rate, rate) - along * along) * sweep.ahead / (2.0 * bundle.length + TINY)
        rate = X * (along + curve)
    error = turn = _error(linear, rate, sweep)
    worst = dot(error, error)
    if bundle.weave >= Weave.HINGE:
        twisted = _error(angular, bundle.rows @ (spin_b - spin_a), sweep)
        worst += dot(twisted, twisted) * island.size**2
        change = (error - bundle.yielding @ twisted) @ linear.inverse
        turn = twisted @ angular.inverse - change @ bundle.yielding
        turn = turn * sweep.pull - angular.impulse * sweep.leak
        angular.impulse += turn
        angular.total += angular.impulse @ bundle.rows
    else:
        change = error @ linear.inverse
    change = change * sweep.pull - linear.impulse * sweep.leak
    linear.impulse += change
    linear.total += _force(bundle, linear.impulse)
    island.mesh.errors = max(island.mesh.errors, worst)
    _push(island, bundle, change, turn)
