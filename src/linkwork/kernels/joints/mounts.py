"""Where a joint's frames sit on its bodies, and which direction each coordinate stands for."""

from typing import NamedTuple

from linkwork.kernels.algebra.rotations import (
    STILL,
    Frame,
    Track,
    Twist,
    carried,
    conjugate,
    displaced,
    inverse,
    logarithm,
    orientation_of,
)
from linkwork.kernels.algebra.vectors import ZERO, Mat3, Vec3, basis, cross, norm
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.joints.charts import is_angular, rates
from linkwork.kernels.records.island import Chart, Group, Island
from linkwork.kernels.records.world import Direction, Joint, JointState, Radial, World

NO_DIRECTION = -1
NUDGE = 1e-5  # rad: the central difference of `curvature` is then good to about 1e-10


class Pair(NamedTuple):
    """Something of the parent's and of the child's."""

    a: Track
    b: Track


@kernel
def direction_of(joint: Joint, group: int, lane: int) -> int:
    """The direction that one coordinate of a block stands for."""
    if group == Group.LINEAR:
        return Direction.DX + lane
    if group != Group.ANGULAR:
        return Direction.RADIAL if lane == 0 and group != Group.LEADER else NO_DIRECTION
    if lane == 2:
        return Direction.AX + 3 - joint.first_axis - joint.second_axis
    return Direction.AX + (joint.first_axis if lane == 0 else joint.second_axis)


@kernel
def lane_of(joint: Joint, direction: int) -> int:
    """The inverse of `direction_of`."""
    if direction < Direction.AX or direction == Direction.RADIAL:
        return direction % 3
    axis = direction - Direction.AX
    return 0 if axis == joint.first_axis else 1 if axis == joint.second_axis else 2


@inline
def is_fixed(joint: Joint, direction: int) -> bool:
    return direction != NO_DIRECTION and (joint.fixed >> direction) & 1 != 0


@kernel
def fixed_lanes(joint: Joint, group: int) -> Vec3:
    """1 for each coordinate that is fixed."""
    lanes = ZERO
    for lane in range(3):
        if is_fixed(joint, direction_of(joint, group, lane)):
            lanes += basis(lane)
    return lanes


@kernel
def chart_of(joint: Joint, direction: int) -> int:
    """The chart that defines a direction's position."""
    if joint.facing and direction < Direction.RADIAL:
        return Chart.GLIDE if direction < Direction.AX else Chart.ROLL
    if joint.rates_only and direction < Direction.RADIAL:
        return Chart.THRUST if direction < Direction.AX else Chart.SPIN
    if direction < Direction.AX:
        return Chart.SLIDE
    if direction < Direction.RADIAL:
        return Chart.CARDAN if joint.cardan else Chart.TWIST
    return Chart.CONE if joint.radial == Radial.CONE else Chart.LENGTH


@kernel
def last_angles(joint: Joint) -> Vec3:
    """What angles are unwrapped towards. A fixed one never counts turns."""
    return joint.angles - joint.angles * fixed_lanes(joint, Group.ANGULAR)


@kernel
def sweep(start: Frame, end: Frame, dt: float, ahead: float) -> Track:
    """A frame that gets from `start` to `end` in `dt`, when it has `ahead` to go."""
    turn = logarithm(end.orientation @ conjugate(start.orientation))
    twist = Twist((end.position - start.position) / dt, turn / dt)
    return Track(displaced(end, twist, -ahead), twist)


@kernel
def mounts(world: World, joint: Joint, chart: int, dt: float, ahead: float) -> Pair:
    """The joint's frames in its bodies' principal frames, turned so that the chart's axes come
    in order. With `dt` > 0 they are in the middle of a sweep that takes that long."""
    order = Frame(ZERO, orientation_of(chart_axes(joint, chart)))
    from_a = inverse(world.bodies[joint.parent].principal)
    from_b = inverse(world.bodies[joint.child].principal)
    a, b = from_a @ joint.parent_frame @ order, from_b @ joint.child_frame @ order
    if dt > 0.0:
        start_a, start_b = from_a @ joint.parent_start @ order, from_b @ joint.child_start @ order
        return Pair(sweep(start_a, a, dt, ahead), sweep(start_b, b, dt, ahead))
    return Pair(Track(a, STILL), Track(b, STILL))


@inline
def chart_axes(joint: Joint, chart: int) -> Mat3:
    ordered = is_angular(chart) and chart != Chart.CONE
    x, y = basis(joint.first_axis if ordered else 0), basis(joint.second_axis if ordered else 1)
    return Mat3(x, y, cross(x, y))


@inline
def sweep_time(island: Island) -> float:
    """From the loaded state to where sweeping frames arrive. `Precise` takes a step in parts."""
    return max(island.dt, island.world.left)


@inline
def sweeps_in(joint: Joint, step: int) -> bool:
    """Whether the joint's frames move during the step with this number."""
    return joint.sweeping and joint.placed == step


@kernel
def present_mounts(world: World, joint: Joint, chart: int) -> Pair:
    """`mounts` between steps: a frame that swept during the last one still has its speed."""
    return mounts(world, joint, chart, world.dt if sweeps_in(joint, world.steps - 1) else 0.0, 0.0)


@kernel
def _later(body: Track, mount: Track, time: float) -> Track:
    return carried(
        Track(displaced(body.frame, body.twist, time), body.twist),
        Track(displaced(mount.frame, mount.twist, time), mount.twist),
    )


@kernel
def curvature(chart: int, bodies: Pair, frames: Pair) -> Vec3:
    """The coordinates' acceleration when neither body accelerates."""
    # Seen from the parent's centre, so that a far or fast island loses no digits.
    a, b = bodies
    offset, drift = b.frame.position - a.frame.position, b.twist.linear - a.twist.linear
    a = Track(Frame(ZERO, a.frame.orientation), Twist(ZERO, a.twist.angular))
    b = Track(Frame(offset, b.frame.orientation), Twist(drift, b.twist.angular))
    pace = norm(a.twist.angular) + norm(b.twist.angular)
    pace += norm(frames.a.twist.angular) + norm(frames.b.twist.angular)
    if chart == Chart.LENGTH:
        start, end = _later(a, frames.a, 0.0), _later(b, frames.b, 0.0)
        length = norm(end.frame.position - start.frame.position)
        pace += norm(end.twist.linear - start.twist.linear) / length if length > 0.0 else 0.0
    if pace == 0.0:
        return ZERO
    time = NUDGE / pace
    after = rates(chart, _later(a, frames.a, time), _later(b, frames.b, time))
    before = rates(chart, _later(a, frames.a, -time), _later(b, frames.b, -time))
    return (after - before) / (2.0 * time)


@kernel
def acts(world: World, joint: Joint) -> bool:
    """A coupling is idle while a joint that it taps is."""
    if joint.state != JointState.ACTIVE or joint.radial != Radial.COUPLING:
        return joint.state == JointState.ACTIVE
    leader, follower = world.joints[joint.leader.joint], world.joints[joint.follower.joint]
    return leader.state == JointState.ACTIVE and follower.state == JointState.ACTIVE
