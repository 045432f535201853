"""Moves states between an island and the variables that the integrators work on."""

from linkwork.kernels.algebra.plane import XY
from linkwork.kernels.algebra.rotations import (
    STILL,
    UNTURNED,
    Frame,
    Quat,
    Twist,
    axes_of,
    conjugate,
    exponential,
    renormalised,
    rotate,
)
from linkwork.kernels.algebra.vectors import ZERO, Vec3, X, Z, largest, with_part
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.island import NO_BLOCK, Island, Law
from linkwork.kernels.records.march import Stride, Variable
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import Direction
from linkwork.kernels.trees.kinematics import on_ball


@inline
def count_variables(island: Island) -> int:
    count = 2 * island.dynamic + len(island.laws)
    for stand in island.stands:
        count += len(island.world.trees[stand.tree].dofs)
    return count


@inline
def of_bodies(stride: Stride) -> Table[Variable]:
    """The variables of the loose bodies and of the trees."""
    return part(stride.variables, 0, len(stride.variables) - len(stride.island.laws))


@inline
def of_laws(stride: Stride) -> Table[Variable]:
    count = len(stride.variables)
    return part(stride.variables, count - len(stride.island.laws), count)


@kernel
def flatten_shifts(stride: Stride) -> None:
    """Drop what would lead out of the xy plane."""
    island, first = stride.island, 2 * stride.island.dynamic
    for variable in of_bodies(stride):
        variable.shift *= Z if variable.turning else XY
    for stand in island.stands:
        for dof in island.world.trees[stand.tree].dofs:
            if dof.direction == Direction.DZ:
                stride.variables[first].shift = ZERO
            first += 1


@inline
def position_of(law: Law) -> float:
    """As its island was last located."""
    return law.dof.q if law.block == NO_BLOCK else law.rows.gap[law.lane]


@inline
def rate_of(law: Law) -> float:
    """As its island's rates were last measured."""
    return law.dof.qd if law.block == NO_BLOCK else law.rows.rate[law.lane]


@inline
def _lane(tree: Tree, index: int) -> int:
    """A ball's three dofs share the variable of the first, and leave the other two idle."""
    dof = tree.dofs[index]
    return index - tree.segments[dof.segment].middle if on_ball(tree, dof) else 0


@inline
def _own(orientation: Quat, vector: Vec3) -> Vec3:
    """In a body's own axes its spin changes least, and not at all with an error in its pose."""
    return rotate(conjugate(orientation), vector)


@inline
def _begin(variable: Variable, start: Frame, velocity: Vec3, lag: Vec3) -> None:
    variable.start, variable.start_velocity, variable.lag = start, velocity, lag
    variable.shift = variable.nudge = variable.acceleration = variable.passing = ZERO


@kernel
def _take_tree(tree: Tree, variables: Table[Variable], size: float) -> None:
    for index in range(len(tree.dofs)):
        dof, own, lane = tree.dofs[index], variables[index], _lane(tree, index)
        _begin(own, Frame(X * dof.q, tree.segments[dof.segment].turn), ZERO, ZERO)
        own.turning, own.scale = on_ball(tree, dof) and lane == 0, 1.0 if dof.slides else size
        shared = variables[index - lane]
        shared.start_velocity = with_part(shared.start_velocity, lane, dof.qd)
        shared.lag = with_part(shared.lag, lane, dof.alpha_lag)
        if lane == 2:
            shared.start_velocity = _own(shared.start.orientation, shared.start_velocity)


@kernel
def take_state(stride: Stride) -> None:
    """Start the variables from a located island whose rates are measured."""
    island, variables, at = stride.island, stride.variables, 0
    for node in part(island.nodes, 0, island.dynamic):
        moving, turning, lag = variables[at], variables[at + 1], island.world.bodies[node.body].lag
        _begin(moving, node.pose, node.velocity, lag.linear)
        _begin(turning, node.pose, _own(node.pose.orientation, node.spin), lag.angular)
        moving.turning, moving.scale, turning.turning, turning.scale = False, 1.0, True, island.size
        at += 2
    for stand in island.stands:
        tree = island.world.trees[stand.tree]
        _take_tree(tree, part(variables, at, at + len(tree.dofs)), island.size)
        at += len(tree.dofs)
    for law in island.laws:
        start, own = Frame(X * position_of(law), UNTURNED), variables[at]
        _begin(own, start, X * rate_of(law), X * island.world.axes[law.axis].lag)
        own.turning, own.scale = False, law.scale
        at += 1
    stride.speed = 0.0
    for variable in variables:
        variable.velocity = variable.start_velocity
        stride.speed = max(stride.speed, largest(variable.velocity) * variable.scale)


@inline
def _orientation(variable: Variable) -> Quat:
    turned = variable.start.orientation @ exponential(variable.shift)
    if largest(variable.nudge) > 0.0:
        turned = turned @ exponential(variable.nudge)
    return renormalised(turned)


@inline
def _position(variable: Variable) -> Vec3:
    return variable.start.position + (variable.shift + variable.nudge)


@kernel
def put_poses(stride: Stride) -> None:
    """The island has to be located afterwards."""
    island, variables, at = stride.island, stride.variables, 0
    for node in part(island.nodes, 0, island.dynamic):
        node.pose = Frame(_position(variables[at]), _orientation(variables[at + 1]))
        at += 2
    for stand in island.stands:
        tree = island.world.trees[stand.tree]
        for dof in tree.dofs:
            if variables[at].turning:
                tree.segments[dof.segment].turn = _orientation(variables[at])
            else:
                dof.q = _position(variables[at]).x
            at += 1


@kernel
def put_rates(stride: Stride) -> None:
    """Give the bodies the variables' `passing` as their velocities."""
    island, variables, at = stride.island, stride.variables, 0
    for node in part(island.nodes, 0, island.dynamic):
        spin, axes = variables[at + 1].passing, axes_of(node.pose.orientation)
        node.velocity, node.spin = variables[at].passing, spin @ axes
        node.momentum = (spin / node.inverse_moments) @ axes
        at += 2
    for stand in island.stands:
        tree = island.world.trees[stand.tree]
        for index in range(len(tree.dofs)):
            dof, lane = tree.dofs[index], _lane(tree, index)
            rate = variables[at + index - lane].passing
            if variables[at + index - lane].turning:
                rate = rotate(tree.segments[dof.segment].turn, rate)
            dof.qd = rate[lane]
        at += len(tree.dofs)


@kernel
def take_rates(stride: Stride, accelerations: bool) -> None:
    """Put the bodies' velocities, or else their accelerations, into the variables' `passing`."""
    island, variables, at = stride.island, stride.variables, 0
    for node in part(island.nodes, 0, island.dynamic):
        twist = node.acceleration if accelerations else Twist(node.velocity, node.spin)
        variables[at].passing = twist.linear
        variables[at + 1].passing = _own(node.pose.orientation, twist.angular)
        at += 2
    for stand in island.stands:
        tree = island.world.trees[stand.tree]
        for index in range(len(tree.dofs)):
            dof, lane = tree.dofs[index], _lane(tree, index)
            shared = variables[at + index - lane]
            variables[at + index].passing = ZERO
            shared.passing = with_part(shared.passing, lane, dof.qdd if accelerations else dof.qd)
            if lane == 2:
                shared.passing = _own(tree.segments[dof.segment].turn, shared.passing)
        at += len(tree.dofs)


@kernel
def set_guides_going(island: Island, going: bool) -> None:
    """Give the bodies that do not answer their velocities, or hold them still."""
    for node in part(island.nodes, island.movable, len(island.nodes)):
        node.velocity, node.spin = island.world.bodies[node.body].twist if going else STILL


@kernel
def store_lags(stride: Stride) -> None:
    island, variables, at = stride.island, stride.variables, 0
    for node in part(island.nodes, 0, island.dynamic):
        island.world.bodies[node.body].lag = Twist(variables[at].lag, variables[at + 1].lag)
        at += 2
    for stand in island.stands:
        tree = island.world.trees[stand.tree]
        for index in range(len(tree.dofs)):
            lane = _lane(tree, index)
            tree.dofs[index].alpha_lag = variables[at + index - lane].lag[lane]
        at += len(tree.dofs)
    for law in island.laws:
        island.world.axes[law.axis].lag = variables[at].lag.x
        at += 1
