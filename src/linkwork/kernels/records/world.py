"""The world's tables: all that a simulation's future depends on. Everything else is a cache.

Row 0 of the bodies is the ground. Row 0 of every other table is never used, so 0 means "none".
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Twist, Wrench
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Inline, Table
from linkwork.kernels.records.formula import Instruction, Signal
from linkwork.kernels.records.shape import Collider, Manifold, PairRule
from linkwork.kernels.records.tree import Tree


class BodyKind(IntEnum):
    VACANT = 0
    DYNAMIC = 1
    STATIC = 2
    KINEMATIC = 3


class Pace(NamedTuple):
    """How an island chooses its substeps. Its bodies keep this."""

    rate: float  # substeps a second
    peak: float  # the largest rate that was needed lately
    held: float  # how long `peak` has been watched, in units of the hold time
    tension: float  # a measure of the joints' loads when the frequency was last estimated
    unprobed: int  # counts substeps, to space those estimates; negative while none is due
    strained: int  # substeps in which a loop was dead straight, less those in which it was not
    soft: bool  # the island's joints cannot close, and give way


class Body:
    kind: int
    mass: float
    moments: Vec3  # principal, about the mass centre, in any order
    principal: Frame  # the mass centre and the principal axes, in body axes

    pose: Frame  # of the principal frame in the world
    twist: Twist  # of the mass centre, in world axes
    applied: Wrench  # about the mass centre; the next step uses it up
    first_load: int
    tree: int  # the one that carries it, or 0; a fixed base is in none
    link: int
    asleep: bool
    calm: float  # how long it has been all but still
    seal: float  # on an island's keeper: a checksum of all that acted on it when it fell asleep
    jolt: float  # by how much the last step changed the speed of its points, if it has joints
    surge: float  # a speed that its points may gain within a step, beyond what gravity gives

    island: int
    moved: int  # the tick of the last edit that the joints have to catch up with
    pace: Pace
    mode: Twist  # this body's part of its island's stiffest motion, as last estimated
    lag: Twist  # what generalized-alpha's own acceleration exceeds the true one by
    acceleration: Twist  # a reading


class Direction(IntEnum):
    DX = 0
    DY = 1
    DZ = 2
    AX = 3
    AY = 4
    AZ = 5
    RADIAL = 6  # one more coordinate; `Joint.radial` says which


DIRECTIONS = 7
OUT_OF_PLANE = 1 << Direction.DZ | 1 << Direction.AX | 1 << Direction.AY  # as in `Joint.fixed`


class Radial(IntEnum):
    NONE = 0
    LENGTH = 1  # the distance between the two joint points
    CONE = 2  # the angle between the two z axes
    COUPLING = 3  # follower - ratio * leader


class JointState(IntEnum):
    VACANT = 0
    ACTIVE = 1
    DISABLED = 2
    BROKEN = 3


class News(IntEnum):
    """Bits of `Joint.news`."""

    BREAK = 1
    LIMIT = 2
    ASSEMBLED = 4
    SOFTENED = 8


class Tap(NamedTuple):
    """One direction of a joint, as a coupling names it."""

    joint: int
    direction: int


class Joint:
    """Two frames and what holds between them. Springs and bushings are joints that fix nothing.

    A fixed direction is rigid unless its `Axis` has a spring, which then holds it instead.
    """

    state: int
    age: int  # rises in the order of adding, which reused rows do not tell
    parent: int
    child: int
    parent_frame: Frame  # in body axes
    child_frame: Frame
    fixed: int  # bit d is set when direction d is fixed
    axes: Annotated[Table[int], Inline(DIRECTIONS)]  # the `Axis` of each direction that has one

    # Angles are a swing about `first_axis` and `second_axis` (0, 1 or 2) after a twist about the
    # third, which counts turns; so a lone free angle must be the third. With `cardan` they are
    # a turn about the parent's first axis and one about the child's second, and both count turns.
    first_axis: int
    second_axis: int
    cardan: bool

    shields: bool  # its parent and child do not collide
    reduced: bool  # a tree holds its fixed directions
    kinematic: bool  # and no force changes its velocities

    radial: int
    radial_value: float  # where a fixed RADIAL is held: a strut's length, a coupling's offset
    leader: Tap  # a coupling's `parent` and `child` are the children of these two joints
    follower: Tap
    ratio: float

    signal: int  # by which formulas read its one `Axis`, or push along it
    rates_only: bool  # its directions are those of the charts THRUST and SPIN
    facing: bool  # or those of GLIDE and ROLL

    break_force: float
    break_torque: float
    tolerance: float  # infinite when none is stated
    angle_tolerance: float
    hardening: float  # times the stiffness of its softness, raised to meet a tolerance

    angles: Vec3  # first, second and third, with their turns, as of the last step
    warm: Annotated[Table[Vec3], Inline(3)]  # row forces of the linear, angular and radial block
    impulse: Wrench  # on the child over the last step, at its joint point

    island: int
    moved: int  # as `Body.moved`
    placed: int  # `World.steps` when a frame was last assigned
    sweeping: bool  # during that step the frames move from `parent_start` and `child_start`
    parent_start: Frame
    child_start: Frame

    news: int  # set by a step, cleared by whoever reads it
    reaction: Wrench  # a reading, as are the rest
    bearing_torque: Vec3  # the part of the reaction's torque that the fixed angles carry
    radial_force: float
    redundant: bool


class Spring(NamedTuple):
    """Gains: force = stiffness * error + damping * its rate, times an inertia if `per_inertia`."""

    stiffness: float
    damping: float
    per_inertia: bool


class DriveKind(IntEnum):
    NONE = 0
    MOTOR = 1
    SERVO = 2
    MOTION = 3


class Axis:
    """The options of one direction of a joint. Caps and limits are infinite when there is none."""

    joint: int
    lower: float
    upper: float
    stop: Spring  # all zero for rigid stops

    drive: int
    servo: Spring
    target: float
    shortest: bool  # a new target is moved by whole turns to the nearest such angle
    target_velocity: float
    max_force: float
    program: Table[Instruction]  # a MOTION's position, as a function of the world's time

    effort: float
    max_effort: float
    max_velocity: float
    friction: float
    damping: float
    armature: float

    spring: Spring  # the softness of a fixed direction, or a spring along a free one
    rest: float  # where that spring is slack; on a fixed direction, where it is held
    lively: bool  # a force element: its vibration is worth many substeps

    at_limit: bool  # as of the last step
    lag: float  # as on a `Body`
    drive_force: float  # a reading, as are the rest
    limit_force: float
    friction_force: float
    passive_force: float  # of the spring, the damping and the armature
    potential_energy: float
    kinetic_energy: float


class Load:
    """A constant force at a point of a body, or a constant torque. Each body has a list."""

    next: int
    enabled: bool
    local: bool  # the force and torque are in body axes and turn with the body
    wrench: Wrench
    point: Vec3  # in body axes


class Solver(IntEnum):
    AUTO = 0
    DIRECT = 1
    ITERATED = 2


class World:
    bodies: Table[Body]
    joints: Table[Joint]
    axes: Table[Axis]
    loads: Table[Load]
    signals: Table[Signal]
    trees: Table[Tree]
    colliders: Table[Collider]
    pair_rules: Table[PairRule]
    manifolds: Table[Manifold]  # of the last step, from row 0 up to `manifold_count`
    manifold_count: int
    collider_age: int  # that of the youngest
    steered: bool  # some tree has task targets
    flat: bool  # all lies in the xy plane, and no row has to keep it there
    gravity: Vec3
    substeps: int  # in each step, or 0 to choose them
    solver: int
    sleep: bool

    time: float
    time_error: float  # what rounding has dropped from `time`
    steps: int  # how many were taken
    dt: float  # the length of the last
    precise: bool  # the stepper is `Precise`
    stride: float  # the length that `Precise` plans for its next inner step, or 0
    last_stride: float  # and that of its last
    left: float  # of a step that `Precise` is in the middle of
    tick: int  # rises whenever the joints have caught up with all edits
    revision: int  # rises with every edit and step; readings are good for one revision
