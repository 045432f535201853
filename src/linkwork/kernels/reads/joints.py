"""Reads a joint, from the world's tables alone."""

from typing import NamedTuple

from linkwork.kernels.algebra.rotations import (
    STILL,
    Frame,
    Track,
    axes_of,
    carried,
    nearest_turn,
)
from linkwork.kernels.algebra.vectors import (
    ONES,
    ZERO,
    Mat3,
    Vec3,
    X,
    cross,
    norm,
    transpose,
    with_diagonal,
    with_part,
)
from linkwork.kernels.jit.declare import floats, inline, kernel
from linkwork.kernels.joints.charts import coordinates, is_angular, rates
from linkwork.kernels.joints.gaps import violation
from linkwork.kernels.joints.mounts import (
    NO_DIRECTION,
    Pair,
    acts,
    chart_of,
    curvature,
    direction_of,
    is_fixed,
    lane_of,
    last_angles,
    present_mounts,
)
from linkwork.kernels.records.island import OPEN, Chart, Group
from linkwork.kernels.records.readings import JointReading
from linkwork.kernels.records.world import (
    DIRECTIONS,
    Body,
    BodyKind,
    Direction,
    Joint,
    JointState,
    Radial,
    Tap,
    World,
)
from linkwork.kernels.sparse.factor import divide_vector, pivot_of

AT_LIMIT = 1e-9  # of a limit's size or of 1 rad or m: a direction that is closer is at it
PARALLEL = 1e-14  # keeps FreeDyn's rows solvable where they fall in line


class Motion(NamedTuple):
    position: Vec3
    velocity: Vec3
    acceleration: Vec3


@inline
def _accelerating(body: Body, origin: Vec3, mount: Track) -> Track:
    acceleration = body.acceleration if body.kind == BodyKind.DYNAMIC else STILL
    pose = Frame(body.pose.position - origin, body.pose.orientation)
    return carried(Track(pose, acceleration), Track(mount.frame, STILL))


@kernel
def _motion(world: World, joint: Joint, chart: int, solved: bool) -> Motion:
    parent, child = world.bodies[joint.parent], world.bodies[joint.child]
    frames, origin = present_mounts(world, joint, chart), parent.pose.position
    bodies = Pair(
        Track(Frame(ZERO, parent.pose.orientation), parent.twist),
        Track(Frame(child.pose.position - origin, child.pose.orientation), child.twist),
    )
    a, b = carried(bodies.a, frames.a), carried(bodies.b, frames.b)
    position, acceleration = coordinates(chart, a.frame, b.frame, last_angles(joint)), ZERO
    if solved:
        pushed = _accelerating(parent, origin, frames.a), _accelerating(child, origin, frames.b)
        acceleration = rates(chart, pushed[0], pushed[1]) + curvature(chart, bodies, frames)
    return Motion(position, rates(chart, a, b), acceleration)


@kernel
def _tapped(world: World, tap: Tap, solved: bool) -> Vec3:
    """The position, velocity and acceleration of one direction."""
    joint = world.joints[tap.joint]
    motion = _motion(world, joint, chart_of(joint, tap.direction), solved)
    lane = lane_of(joint, tap.direction)
    return Vec3(motion.position[lane], motion.velocity[lane], motion.acceleration[lane])


@kernel
def _group_motion(world: World, joint: Joint, group: int, solved: bool) -> Motion:
    if joint.radial == Radial.COUPLING:
        leader = _tapped(world, joint.leader, solved)
        slip = _tapped(world, joint.follower, solved) - leader * joint.ratio
        return Motion(X * slip.x, X * slip.y, X * slip.z)
    chart = chart_of(joint, direction_of(joint, group, 0))
    position, velocity, acceleration = _motion(world, joint, chart, solved)
    if chart == Chart.TWIST and not _counts_turns(joint):
        position = with_part(position, 2, nearest_turn(position.z, 0.0))
    if group == Group.ANGULAR and (joint.second_axis - joint.first_axis) % 3 == 2:
        mirror = Vec3(1.0, 1.0, -1.0)  # first x second points against the third axis
        return Motion(position * mirror, velocity * mirror, acceleration * mirror)
    return Motion(position, velocity, acceleration)


@inline
def _counts_turns(joint: Joint) -> bool:
    """A twist does if it is the only free angle, or if an option acts on it."""
    first, second = direction_of(joint, Group.ANGULAR, 0), direction_of(joint, Group.ANGULAR, 1)
    lone = is_fixed(joint, first) and is_fixed(joint, second)
    return lone or joint.axes[direction_of(joint, Group.ANGULAR, 2)] != 0


@kernel
def _read_group(world: World, joint: Joint, group: int, out: JointReading, solved: bool) -> None:
    motion = _group_motion(world, joint, group, solved)
    for lane in range(3):
        direction = direction_of(joint, group, lane)
        if direction != NO_DIRECTION:
            read, axis = out.directions[direction], world.axes[joint.axes[direction]]
            position = read.position = motion.position[lane]
            read.velocity, read.acceleration = motion.velocity[lane], motion.acceleration[lane]
            near = AT_LIMIT * (max(1.0, abs(position)) if group == Group.ANGULAR else abs(position))
            stopped = axis.at_limit and joint.moved != world.tick
            read.at_limit = stopped or min(position - axis.lower, axis.upper - position) <= near
    gap = norm(violation(world, joint, group, motion.position))
    measured = Tap(0, direction_of(joint, group, 0))
    if joint.radial == Radial.COUPLING:
        joint, measured = world.joints[joint.follower.joint], joint.follower
    if is_angular(chart_of(joint, measured.direction)):
        out.angle_gap = max(out.angle_gap, gap)
    else:
        out.gap = max(out.gap, gap)


@kernel
def _read_multipliers(joint: Joint, a: Frame, b: Frame, out: JointReading) -> None:
    """FreeDyn holds y_b . z_a, x_b . z_a and x_b . y_a at zero, and its loads are -J' lambda.
    Against the ground it measures the offset in the parent's axes, else the other way round."""
    parent, child = axes_of(a.orientation), axes_of(b.orientation)
    force, torque = joint.reaction.force, joint.bearing_torque
    linear = -(parent @ force)
    if joint.parent != 0:
        linear, torque = child @ force, torque + cross(b.position - a.position, force)
    rows = Mat3(cross(child.y, parent.z), cross(child.x, parent.z), cross(child.x, parent.y))
    free = ONES
    for axis in range(3):
        free = with_part(free, axis, 0.0 if is_fixed(joint, Direction.AX + axis) else 1.0)
    gram = with_diagonal(rows @ transpose(rows), free * OPEN + PARALLEL)
    angular = -divide_vector(pivot_of(gram), rows @ torque)
    for axis in range(3):
        out.directions[Direction.DX + axis].multiplier = linear[axis]
        out.directions[Direction.AX + axis].multiplier = angular[axis]
    out.directions[Direction.RADIAL].multiplier = -joint.radial_force


@kernel
def _read_forces(world: World, joint: Joint, out: JointReading) -> None:
    measured = world.joints[joint.follower.joint] if joint.radial == Radial.COUPLING else joint
    frames = present_mounts(world, measured, Chart.SLIDE)
    a = world.bodies[measured.parent].pose @ frames.a.frame
    b = world.bodies[measured.child].pose @ frames.b.frame
    out.force, out.torque = joint.reaction
    axes = axes_of(b.orientation)
    out.local_force, out.local_torque = axes @ out.force, axes @ out.torque
    out.tension = -joint.radial_force
    _read_multipliers(joint, a, b, out)
    for direction in range(DIRECTIONS):
        read, axis = out.directions[direction], world.axes[joint.axes[direction]]
        read.drive_force, read.limit_force = axis.drive_force, axis.limit_force
        read.friction_force, read.passive_force = axis.friction_force, axis.passive_force


@kernel
def read_joint(world: World, joint: Joint, out: JointReading, solved: bool) -> None:
    """With `solved`, the islands of the joint and of its bodies must have been observed."""
    words = floats(out)
    for word in range(len(words)):
        words[word] = 0.0
    if joint.radial != Radial.COUPLING:
        _read_group(world, joint, Group.LINEAR, out, solved)
        _read_group(world, joint, Group.ANGULAR, out, solved)
    if joint.radial != Radial.NONE:
        _read_group(world, joint, Group.RADIAL, out, solved)
    if joint.state == JointState.ACTIVE and not acts(world, joint):
        out.gap = out.angle_gap = 0.0
    elif joint.state == JointState.ACTIVE:
        out.impulse = joint.impulse.force
        if solved and joint.island != 0:
            _read_forces(world, joint, out)
