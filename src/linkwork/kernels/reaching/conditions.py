"""What loops, couplings and the limits of balls ask of a search."""

from linkwork.kernels.algebra.rotations import Frame, Wrench
from linkwork.kernels.algebra.vectors import ZERO, Vec3, basis
from linkwork.kernels.jit.declare import kernel, part
from linkwork.kernels.joints.charts import coordinates, gradient, is_angular
from linkwork.kernels.joints.mounts import chart_of, is_fixed, lane_of, last_angles, mounts
from linkwork.kernels.records.search import Search
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import Direction, Radial, Tap, World
from linkwork.kernels.trees.kinematics import link_pose, on_ball
from linkwork.kernels.trees.spatial import NO_WRENCH, along, plus_wrench


@kernel
def _link_of(tree: Tree, world: World, row: int) -> int:
    """A body's link, or 0 for one that the tree does not carry."""
    body = world.bodies[row]
    return body.link if body.tree == world.bodies[tree.links[1].body].tree else 0


@kernel
def _pose_of(search: Search, tree: Tree, world: World, row: int) -> Frame:
    link, pose = _link_of(tree, world, row), world.bodies[row].pose
    if link:
        return link_pose(tree, tree.links[link])
    return Frame(pose.position - search.origin, pose.orientation)


@kernel
def _add_gradient(search: Search, tree: Tree, link: int, push: Wrench, at: Vec3) -> None:
    """Add to the row in hand what a wrench on a link does to each unknown."""
    segment = tree.segments[tree.links[link].segment]
    while segment.last:
        wrench = plus_wrench(NO_WRENCH, push, at - segment.position)
        for k in range(segment.first, segment.last):
            if search.columns[k] >= 0:
                search.row[search.columns[k]] += along(tree.dofs[k], wrench)
        segment = tree.segments[segment.parent]


@kernel
def _coordinate(search: Search, tree: Tree, world: World, tap: Tap, factor: float) -> float:
    """A direction's position. Adds `factor` times its gradient to the row in hand."""
    joint = world.joints[tap.joint]
    parent, child = _link_of(tree, world, joint.parent), _link_of(tree, world, joint.child)
    if joint.reduced:  # its own coordinate counts the turns that the search takes
        segment = tree.segments[tree.links[max(parent, child)].segment]
        for k in range(segment.first, segment.last):
            dof = tree.dofs[k]
            if dof.joint == tap.joint and dof.direction == tap.direction and not on_ball(tree, dof):
                if search.columns[k] >= 0:
                    search.row[search.columns[k]] += factor
                return dof.q
    chart, lane = chart_of(joint, tap.direction), lane_of(joint, tap.direction)
    frames = mounts(world, joint, chart, 0.0, 0.0)
    a = _pose_of(search, tree, world, joint.parent) @ frames.a.frame
    b = _pose_of(search, tree, world, joint.child) @ frames.b.frame
    line = (basis(lane) @ gradient(chart, a, b)) * factor
    push = Wrench(ZERO, line) if is_angular(chart) else Wrench(line, ZERO)
    _add_gradient(search, tree, child, push, b.position)
    _add_gradient(search, tree, parent, Wrench(-push.force, -push.torque), b.position)
    return coordinates(chart, a, b, last_angles(joint))[lane]


@kernel
def measure_conditions(search: Search, tree: Tree, world: World) -> None:
    n = len(search.unknowns)
    for i in range(search.conditions):
        equation = search.equations[i]
        joint, tap = world.joints[equation.joint], Tap(equation.joint, equation.direction)
        search.row = part(search.jacobian, i * n, (i + 1) * n)
        for c in range(n):
            search.row[c] = 0.0
        axis = world.axes[joint.axes[tap.direction]]
        lower, upper, position = axis.lower, axis.upper, 0.0
        if is_fixed(joint, tap.direction):
            lower = upper = joint.radial_value if tap.direction == Direction.RADIAL else 0.0
        if joint.radial == Radial.COUPLING:
            position = -joint.ratio * _coordinate(search, tree, world, joint.leader, -joint.ratio)
            tap = joint.follower
        position += _coordinate(search, tree, world, tap, 1.0)
        angular = is_angular(chart_of(world.joints[tap.joint], tap.direction))
        scale = 1.0 if angular else 1.0 / search.size
        for c in range(n):
            search.row[c] *= scale * search.unknowns[c].unit
        equation.least, equation.most = (lower - position) * scale, (upper - position) * scale
        search.violation = max(search.violation, equation.least, -equation.most)
