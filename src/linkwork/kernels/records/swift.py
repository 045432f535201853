"""What the swift stepper works on: one small tree, its dofs' laws, and the rows that act on it.

A `Swift` serves one world on floats, or a pack of worlds on lanes. Lanes share every integer and
flag, so whatever may differ between worlds is a float here, counts and truth values too.
"""

from enum import IntEnum
from typing import NamedTuple

from linkwork.kernels.algebra.rotations import Twist, Wrench
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Ref, Stage, Table
from linkwork.kernels.records.cones import Cone
from linkwork.kernels.records.island import Gains, Line
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import Axis

QUAD = 4
NO_SLOT = NO_DOF = -1.0


class Quad(NamedTuple):
    """Four neighbours in a row of the mass matrix."""

    a: float
    b: float
    c: float
    d: float

    def __sub__(self, other: "Quad") -> "Quad":
        return Quad(self.a - other.a, self.b - other.b, self.c - other.c, self.d - other.d)

    def __mul__(self, factor: float) -> "Quad":  # type: ignore[override]
        return Quad(self.a * factor, self.b * factor, self.c * factor, self.d * factor)


class Row:
    """A dof's row of the mass matrix: an entry for each dof that carries it, and then its own."""

    start: int  # a multiple of QUAD
    depth: int  # how many dofs carry it
    end: int  # the dofs from this one up to here are those that it moves
    column: Twist  # the motion of qd = 1, at the point from which `span` counts
    extra: float  # what its law adds to the diagonal
    pivot: float  # D, without `extra`
    mobility: float  # 1 / D


class Stretch(NamedTuple):
    """A `Piece`. `wall` is 1 or 0."""

    wall: float
    low: float
    high: float
    at: float
    offset: float
    slope: float


class Rule:
    """A dof's law: passive line + clamp(drive line) + friction, for a rate between two stops."""

    lawful: bool  # else it is a free dof, and all but the velocities is zero
    rotor: bool  # it spins a balanced leaf, whose angle changes nothing
    sprung: bool  # on some lane it has a spring or damping
    per_length: float  # how much of its coordinate stands for one unit of length
    servo: Gains
    spring: Gains  # with the direction's damping
    square: float  # of its springs' frequency
    damping_rate: float
    stopped: float  # it is at a stop
    arrived: float  # it came to one during this step

    velocity: float  # at the start of this half of the substep
    rate: float  # the answer so far
    guess: float  # of the velocity at the end of the substep
    lead: float  # the part of `velocity` that the substep resolves
    pending: float  # the impulse of gravity, loads and velocity terms
    impulse: float  # the law's own, on a wall

    lowest: float  # of the rates that need no infinite impulse
    highest: float
    left: float  # the drive gives `most` up to here
    right: float  # and `least` from here on
    most: float
    least: float
    friction: float
    drive: Line
    passive: Line
    piece: Stretch


class Push:
    """A constant load on a segment."""

    load: int  # its row in the world, or 0 if it is a body's `applied`
    segment: int
    local: bool  # the wrench is in the segment's axes
    point: Vec3  # in the segment's frame
    wrench: Wrench


class Tie:
    """A coupling between two dofs: follower = ratio * leader + offset."""

    joint: int
    leader: int
    follower: int
    ratio: float
    offset: float
    on_leader: Vec3  # its impulses over this step, along the dofs' axes
    on_follower: Vec3


class Core:
    """A shape: a plane, or all that is within `radius` of a segment of a line or of a box."""

    paired: bool  # it may meet a shape that is no plane
    segment: int  # 0 if nothing can move it. Its frame is then the world's
    last: float  # the last dof of that segment, or NO_DOF
    radius: float
    half: float  # half the length of a capsule's axis
    reach: float
    own_centre: Vec3
    own_axis: Vec3  # of a capsule, or a plane's normal
    centre: Vec3
    axis: Vec3


class Site:
    """Where two shapes may touch: at one point of the second on a plane, or where they are nearest.

    Sites are listed in the order of their colliders' pairs.
    """

    first: int  # cores
    second: int
    on_plane: bool
    corner: int  # which point of the second that is
    friction: float
    size: float  # of the smaller shape
    own_point: Vec3  # on a plane: the point of the second core, in its segment's frame

    gap: float
    normal: Vec3  # from the first to the second
    a: Vec3  # the two cores' points in the world
    b: Vec3
    near: float  # it may close within this substep
    slot: float  # or NO_SLOT
    pushed: Vec3  # the impulse of the substep's first half


class Grip:
    """What a site keeps. Forces are on the second shape, in world axes."""

    touched: bool  # on some lane it had a slot during the last step
    held: Vec3  # the best estimate of the force, which starts the next solve
    force: Vec3  # the mean over the last step


class Slot:
    """Three rows: those of a site, which may be another on each lane, or those of the ties."""

    fresh: bool  # it has no Jacobian yet
    stale: bool  # nor answers to the present factor
    length: int  # of its path: the dofs that its impulse reaches
    first: float  # the `Core.last` of its two shapes
    second: float
    point: Vec3
    axes: Mat3  # the normal, and two directions along the surface
    bias: Vec3  # what the curving of paths adds to its rate, less its goal
    escape: float  # the part of that goal that undoes an overlap
    coasting: Vec3  # its rate at the dofs' `velocity`
    cone: Cone


class RowTask(IntEnum):
    """What the stage `rows` does."""

    OPEN = 0  # before a solve
    SOLVE = 1  # between the two passes of each round
    ADMIT = 2  # after them, before a drift
    CLOSE = 3


class Tempo:
    """A `Pace`."""

    rate: float
    peak: float
    held: float
    tension: float
    unprobed: float


class Swift:
    tree: Ref[Tree]
    axes: Table[Axis]
    meet_rows: "Stage[Swift]"
    flat: bool  # as `World.flat`
    gravity: Vec3
    given: int  # substeps in a step, or 0 to choose them
    size: float  # as on an `Island`
    mass: float
    tolerance: float
    tempo: Ref[Tempo]
    rules: Table[Rule]
    pushes: Table[Push]
    tuned: bool  # the rules' gains are those of the axes
    gyroscopic: bool  # some dof is a rotor's
    wish: float  # the substep rate that the laws and the shapes ask for

    rows: Table[Row]
    above: Table[int]  # for each entry: the dof of its column
    starts: Table[int]  # and the first quad of that dof's row
    matrix: Table[Quad]
    reduced: Table[Quad]  # while it is being factored
    lower: Table[float]  # M + extra = L' D L
    passed: Table[float]  # for each dof: the impulse that reaches it, but for its law's
    change: Table[float]  # and the change of its velocity
    placed: bool  # the tree, its loads and the matrix are those of the dofs' q
    factored: bool
    load: Wrench  # of the pushes, about the root's point
    momentum: Wrench  # a floating tree's, about its mass centre
    centre: Vec3  # that, from the root's point

    ties: Table[Tie]  # three at most, in slot 0
    cores: Table[Core]
    sites: Table[Site]
    grips: Table[Grip]  # one for each site
    near: Table[int]  # the sites that may close on some lane
    near_count: int
    girth: float  # of the thinnest shape that can move
    lever: float  # no such shape reaches farther from its segment's point
    smallest: float  # of the sites' sizes
    slots: Table[Slot]
    slot_count: int  # on the lane that has most
    filled: float  # and on each
    jacobians: Table[Vec3]  # for each slot and dof
    reaches: Table[Vec3]  # L'^-1 times those
    paths: Table[int]
    blocks: Table[Mat3]  # J M^-1 J', for each pair of slots
    task: int
    struck: Wrench  # the first half's impulse of the slots, about the root's point
    impact: float  # the fastest that a gap closed in this substep
    rough: float  # that was a blow
    blur: float  # the speed by which the slots' impulses may be off
    admitted: float  # a site got a slot after the last round
    crowded: float  # one found no room

    dt: float
    h: float
    slack: float  # the speed by which a dof may be off its piece
    drifting: bool  # this is the first half of a substep
    sweep: int
    contraction: float  # of the velocity terms' error from one round to the next
    live: float  # 1 on the lanes that are to take a step, or that a task is for
    substeps: float
    failure: float
