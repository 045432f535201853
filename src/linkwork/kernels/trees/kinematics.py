"""Where a tree's segments are and how they move, from the working coordinates."""

from linkwork.kernels.algebra.rotations import (
    STILL,
    UNTURNED,
    Frame,
    Twist,
    axes_of,
    conjugate,
    exponential,
    normalised,
    rotate,
)
from linkwork.kernels.algebra.vectors import ZERO, Vec3, transpose
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.tree import Dof, Link, Segment, Tree, Turning
from linkwork.kernels.trees.spatial import plus_motion, twist_at
from linkwork.kernels.trees.turns import half_angle, hinged


@inline
def dofs_of(tree: Tree, segment: Segment) -> Table[Dof]:
    return part(tree.dofs, segment.first, segment.last)


@inline
def carried(tree: Tree) -> Table[Segment]:
    """Every segment but the base."""
    return part(tree.segments, 1, len(tree.segments))


@inline
def on_ball(tree: Tree, dof: Dof) -> bool:
    return tree.segments[dof.segment].turning == Turning.BALL and not dof.slides


@inline
def set_base(tree: Tree, pose: Frame, twist: Twist) -> None:
    """Put the base's principal frame somewhere, moving steadily."""
    base = tree.segments[0]
    base.position, base.orientation = pose
    base.axes, base.twist, base.acceleration = axes_of(pose.orientation), twist, STILL


@kernel
def _cross_joint(tree: Tree, segment: Segment, parent: Segment) -> None:
    """The orientation, the dofs' axes and the slides of any joint."""
    dofs, turn = tree.dofs, UNTURNED
    if segment.turning == Turning.BALL:
        turn = segment.turn
    else:
        for dof in part(dofs, segment.middle, segment.last):
            turn = turn @ hinged(dof.own_axis, dof.q)
    inner = parent.orientation @ segment.mount.orientation
    outer = inner @ (conjugate(turn) if segment.reverse else turn)
    sign = -1.0 if segment.reverse else 1.0
    parent_axes = axes_of(outer if segment.reverse else inner) * sign
    slide = ZERO
    for dof in dofs_of(tree, segment):
        dof.axis = dof.own_axis @ parent_axes
        if dof.slides:
            slide += dof.axis * dof.q
    if segment.turning == Turning.CARDAN:
        dof = dofs[segment.last - 1]
        dof.axis = rotate(inner if segment.reverse else outer, dof.own_axis) * sign
    segment.orientation, segment.axes = outer, axes_of(outer)
    if segment.reverse:
        segment.origin = slide
    else:
        segment.offset += slide


@inline
def turn_hinge(tree: Tree, segment: Segment) -> None:
    """A lone hinge's `orientation` in its parent's frame, for `locate_segment` to go on from."""
    cosine, sine = half_angle(tree.dofs[segment.first].q)
    segment.orientation = segment.mount.orientation * cosine + segment.half_turn * sine


@inline
def locate_segment(tree: Tree, segment: Segment) -> None:
    """Its pose and its dofs' axes, after `turn_hinge` and once its parent has them."""
    parent = tree.segments[segment.parent]
    segment.offset = parent.origin + segment.mount.position @ parent.axes
    if segment.turning == Turning.HINGE and segment.first == segment.middle:
        dof, turn = tree.dofs[segment.first], parent.orientation @ segment.orientation
        axes = axes_of(turn)
        axis = dof.own_axis @ axes
        segment.orientation, segment.axes = turn, axes
        dof.axis = -axis if segment.reverse else axis
    else:
        _cross_joint(tree, segment, parent)
    segment.position = parent.position + segment.offset


@kernel
def place(tree: Tree) -> None:
    """Forward kinematics: poses, dof axes, and inertias in world axes."""
    # The processor overlaps the turns of a short loop, but not those of one long one.
    for segment in carried(tree):
        turn_hinge(tree, segment)
    for segment in carried(tree):
        locate_segment(tree, segment)
    for segment in carried(tree):
        if segment.massive:
            axes = segment.axes
            segment.center = segment.origin + segment.own_center @ axes
            segment.inertia = transpose(axes) @ (segment.own_inertia @ axes)


@kernel
def move(tree: Tree) -> None:
    """The twists of a placed tree, from qd."""
    for segment in carried(tree):
        twist = twist_at(tree.segments[segment.parent].twist, segment.offset)
        for dof in dofs_of(tree, segment):
            twist = plus_motion(twist, dof, dof.qd)
        segment.twist = twist


@inline
def ball_rates(tree: Tree, segment: Segment) -> Vec3:
    x, y, z = tree.dofs[segment.middle], tree.dofs[segment.middle + 1], tree.dofs[segment.last - 1]
    return Vec3(x.qd, y.qd, z.qd)


@kernel
def advance(tree: Tree, h: float) -> None:
    """Move the coordinates at constant qd for a time `h`."""
    for dof in tree.dofs:
        dof.q += h * dof.qd
    if len(tree.q) > len(tree.qd):
        for segment in carried(tree):
            if segment.turning == Turning.BALL:
                segment.turn = normalised(exponential(ball_rates(tree, segment) * h) @ segment.turn)


@inline
def reach(segment: Segment, point: Vec3) -> Vec3:
    """From a segment's point to one that is given in its frame."""
    return segment.origin + point @ segment.axes


@inline
def link_lever(tree: Tree, link: Link) -> Vec3:
    """From the point of a link's segment to the link's mass centre."""
    return reach(tree.segments[link.segment], link.mount.position)


@inline
def link_pose(tree: Tree, link: Link) -> Frame:
    """A link's principal frame in the world."""
    segment = tree.segments[link.segment]
    position = segment.position + link_lever(tree, link)
    return Frame(position, segment.orientation @ link.mount.orientation)


@inline
def link_twist(tree: Tree, link: Link) -> Twist:
    """The twist of a link's mass centre."""
    return twist_at(tree.segments[link.segment].twist, link_lever(tree, link))


@inline
def body_lever(tree: Tree, link: Link, point: Vec3) -> Vec3:
    """From the point of a link's segment to one that is given in its body's axes."""
    own = link.frame.position + rotate(link.frame.orientation, point)
    return reach(tree.segments[link.segment], own)


@inline
def column(dof: Dof, lever: Vec3) -> Twist:
    """The twist, `lever` from the dof's point, that qd = 1 gives."""
    return twist_at(plus_motion(STILL, dof, 1.0), lever)
