"""A tree of bodies in joint coordinates.

Each body is a `Link`. Links that are welded together move as one `Segment`, and the dynamics run
on segments alone. Link 0 and segment 0 are the base, which the tree cannot push: a static or
kinematic body, or the ground under a floating root. A floating root hangs from the ground by
three slides and a ball at its origin.

Vectors are in world axes. A segment's are taken at its *point*: where its joint's child point is
now. Every hinge axis passes through that point, so a `Dof` is a pure turn or a pure slide.
"""

from enum import IntEnum
from typing import NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Quat, Twist, Wrench
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Table
from linkwork.kernels.records.search import Search

LOCKED = 1e60  # on a dof's diagonal, this keeps its velocity from changing


class Link:
    body: int
    joint: int  # toward the base; 0 for the base and for a floating root
    parent: int
    segment: int
    reverse: bool  # the link is its joint's parent

    frame: Frame  # the body's own frame, in the segment's
    mount: Frame  # its principal frame, in the segment's
    anchor: Vec3  # its end of its joint, in the segment's frame
    mass: float
    moments: Vec3

    load: Wrench  # about the mass centre
    wrench: Wrench  # what the parent link applies to it, about the mass centre
    yielded: Twist  # see `TreeTask.YIELD`
    struck: Wrench  # the impulse of its contacts over the step, about the mass centre
    middle: Vec3  # where its mass centre was halfway through the step
    pivot: Vec3  # where its joint was at the start


class Turning(IntEnum):
    """What follows a joint's slides. The value is the number of dofs."""

    NONE = 0
    HINGE = 1
    CARDAN = 2
    BALL = 3


class Inertia(NamedTuple):
    """torque = angular w + coupling v, and force = coupling' w + linear v."""

    angular: Mat3
    coupling: Mat3
    linear: Mat3


class Composite(NamedTuple):
    """A rigid body's mass, with its first moment and its inertia about some point."""

    mass: float
    moment: Vec3
    inertia: Mat3


class Burden(NamedTuple):
    """The scale of what a segment carries."""

    mass: float  # its own too
    near: float  # the inertia that its children bring by themselves
    whole: float  # that of all it carries, if that sat at its children's joints


class Segment:
    """A rigid piece and the joint that carries it. Its frame is its own end of that joint."""

    parent: int
    link: int  # the one whose joint this is
    first: int  # its dofs: slides from `first`, turns from `middle`, up to `last`
    middle: int
    last: int
    end: int  # the dofs from `last` up to here are those of the segments that it carries
    turning: int
    reverse: bool

    mount: Frame  # the other end of the joint, in the parent's frame
    half_turn: Quat  # a lone hinge's `mount.orientation` after half a turn
    massive: bool
    mass: float
    own_center: Vec3  # in its frame
    own_inertia: Mat3  # about the mass centre
    burden: Burden

    turn: Quat  # a ball's coordinates: the joint's child frame in its parent frame
    start_turn: Quat

    position: Vec3  # of the point
    offset: Vec3  # from the parent's point to this one
    origin: Vec3  # from the point to the frame's origin: zero but for slides in reverse
    orientation: Quat
    axes: Mat3
    center: Vec3  # from the point to the mass centre
    inertia: Mat3  # about the mass centre

    twist: Twist  # of the segment's material at the point
    acceleration: Twist
    load: Wrench  # the sum of its links'
    wrench: Wrench  # what the parent applies to it
    composite: Composite  # with all that it carries, for the mass matrix
    span: Vec3  # for that too: from the point of the segment that the base carries
    articulated: Inertia
    impulse: Wrench  # what `respond` is to answer
    change: Twist  # and its answer


class Memory(NamedTuple):
    """What the stepper carries over from one substep to the next, for one dof."""

    trend: float  # its acceleration
    lag: float  # on a floating root: half the impulse that kept the momentum, over (h / 2)^3
    mode: float  # its part of the island's stiffest motion


class Dof:
    """One velocity of a joint. A ball's three are its spin about the parent's joint axes."""

    joint: int  # 0 on a floating root
    direction: int
    options: int  # the direction's `Axis`; row 0 holds the defaults
    segment: int
    slot: int  # its place in `Tree.q`; for a ball, that of the quaternion
    slides: bool
    kinematic: bool
    own_axis: Vec3  # in the joint's frames
    floor: float  # a trace of inertia, where a point mass or a thin rod could spin without any

    q: float  # not used by a ball
    qd: float
    qdd: float
    axis: Vec3  # how the segment turns or slides on its parent at qd = 1
    force: float  # what `balance` finds
    weight: float  # what `weigh` finds

    extra: float  # what `factor` adds to the mass matrix's diagonal, such as armature
    mobility: float  # 1 / D, with D the articulated inertia along the axis
    reaction: Wrench  # U / D, with U the articulated inertia times the axis
    pivot: float  # D without `extra`
    impulse: float  # what `respond` is to answer
    change: float  # and its answer
    passed: float  # on the way there: the impulse that reached it from the links
    carried: float  # and what the parent's change took off its own

    kept: Memory  # state, like q and qd
    alpha_lag: float  # state too, as `Body.lag`
    kept_inertia: float  # along the axis, as of the last edit
    kept_mobility: float  # and its diagonal of M^-1, or 0 if the tree is too large to find that
    memory: Memory  # the stepper's working copy, as are the rest
    known_inertia: float
    known_mobility: float
    start_q: float
    start_qd: float
    tried: float  # the velocity at which `bias` was taken
    bias: float
    pending: float  # an impulse that waits for an answer


class Tree:
    """`q` and `qd` are the state. What kernels compute in the other tables is a working copy."""

    alive: bool
    floating: bool  # link 1 is a free root
    links: Table[Link]  # parents first, as are the segments
    segments: Table[Segment]
    dofs: Table[Dof]
    q: Table[float]
    qd: Table[float]
    steering: Table[Search]  # one if the tree has task targets

    substeps: int  # in each step, or 0 to choose them
    gravity_compensation: bool
    self_collision: bool
    primed: bool  # a step left the working copy at the state; every other use clears this
