"""An island: bodies that joints tie together, laid out for solving.

It is a working copy. A step loads it from the world's tables, advances it, and stores it only
when every island has succeeded.
"""

import math
from enum import IntEnum
from typing import Annotated, NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Quat, Twist, Wrench
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Inline, Opaque, Ref, Stage, Table
from linkwork.kernels.records.formula import Evaluation
from linkwork.kernels.records.mesh import Mesh
from linkwork.kernels.records.system import System
from linkwork.kernels.records.tree import Dof
from linkwork.kernels.records.world import Pace, World

OPEN = 1e60  # the compliance of a row that holds nothing
NO_HUB = NO_BLOCK = -1
BALANCED = 1e-6  # rad in a substep: a tree whose velocities move less keeps its velocity terms

# Joints that cannot close give way as springs, each of which would carry the island's mass at
# this frequency, with a damping of LAG times their stiffness.
SOFT_FREQUENCY = 30.0 * math.tau
LAG = 1 / 60


class Top(IntEnum):
    """How many of a body's moments differ from the middle one."""

    ROUND = 0
    SYMMETRIC = 1
    GENERAL = 2


class Node:
    """A body in its principal frame. One that is not dynamic has no inverse mass.

    A tree's link is a node only if a block acts on it. The tree then moves it, and the rows'
    impulses wait in its `load` for the tree's answer.
    """

    body: int
    link: int
    first_end: int  # its part of `Island.ends`
    last_end: int
    hub: int  # for a body with very many joints, its two unknowns' place in `Island.hubs`
    arm: float  # to its farthest joint
    loaded: bool  # it has loads that change as it turns
    inverse_mass: float
    inverse_moments: Vec3
    top: int
    round_rate: float  # the inverse of the middle moment
    inner: Vec3  # what the inverse of each other moment exceeds that by, along its axis
    outer: Vec3
    pose: Frame
    velocity: Vec3
    momentum: Vec3  # angular, in world axes
    spin: Vec3
    mobility: Mat3  # the inverse of the inertia tensor, in world axes
    load: Wrench  # all that is applied, gravity too
    start: Frame  # the state at the start of the substep
    start_velocity: Vec3
    start_momentum: Vec3
    mode: Twist
    acceleration: Twist


class Chart(IntEnum):
    """Ways to measure a child's frame from its parent's in up to three coordinates."""

    POINT = 0  # the offset in world axes
    SLIDE = 1  # the offset in the parent's axes
    LENGTH = 2
    THRUST = 3  # only a rate: the two points' relative velocity, in the parent's axes
    GLIDE = 4  # only rates: those of SLIDE, in axes that are swung to point at the child
    TWIST = 5  # swing and twist; this and the later ones are angular
    CARDAN = 6
    CONE = 7
    SPIN = 8  # the small turn since the last substep, in the parent's axes
    EVEN = 9  # the swing, and 2 q.z: zero where the twist is, but smooth through a half turn
    ROLL = 10  # only rates: those of SPIN, in the axes of GLIDE


class Group(IntEnum):
    """Which of its joint's directions a block covers. A coupling has a block on either side."""

    LINEAR = 0
    ANGULAR = 1
    RADIAL = 2
    LEADER = 3
    FOLLOWER = 4


class Block:
    """Up to three coordinates between two nodes, and their gradient.

    Linear charts change at the rate `rows @ (v_b + w_b x lever_b - v_a - w_a x lever_a)`, and
    angular ones at `rows @ (w_b - w_a)`.
    """

    joint: int
    source: int  # the joint whose frames it measures: its own, except in a coupling
    group: int
    chart: int
    a: int  # the parent's node
    b: int
    slot: int  # its `Rows`
    line: int  # and their line of the system
    plain_hinge: bool  # a TWIST whose third row is not used
    flat: bool  # as `World.flat`
    pin: bool  # a POINT that is all of a hinge in the plane, and so has to count its turns
    turn: float  # a pin's angle when its nodes last had the orientation `relative`
    closed: bool  # this step began by closing it
    lane: int  # in a coupling: the first row is `factor` times this coordinate
    factor: float
    mount_a: Frame  # in the nodes' frames
    mount_b: Frame
    fixed: Vec3  # 1 for each coordinate that is fixed, rigidly or softly
    used: Vec3  # 1 for each coordinate that is solved for
    coordinates: Vec3
    relative: Quat  # the child's orientation in the parent's, for SPIN
    rows: Mat3
    lever_a: Vec3
    lever_b: Vec3
    impulse: Vec3  # linear or angular, on the child, in world axes, over this step


class Rows:
    """Three equations: rate - goal + compliance * (impulse - rest) = 0.

    "Rate" and "impulse" are a displacement and its multiplier while assembling, and an
    acceleration and a force while reading reactions.
    """

    scale: float  # the length that stands for one unit of these coordinates
    line: int
    added: float  # to the diagonal, to regularise it
    held: Vec3  # where the rigid rows are held
    rigid: Vec3  # 1 for each row that is fixed and has no law
    gap: Vec3  # the coordinates, less where a rigid row is held
    bias: Vec3  # the part of the rate that no body's motion explains
    kept_bias: Vec3  # while another question is being solved
    rate: Vec3
    impulse: Vec3
    correction: Vec3  # the last that `impulse` got
    goal: Vec3
    rest: Vec3
    compliance: Vec3
    response: Vec3  # the diagonal of J M^-1 J'
    weight: Vec3  # how far a residual moves the rate, in lengths
    force: Vec3  # the best estimate now, which starts the next solve


class Secant:
    """What an iteration on a loop remembers of the one before, for one `Rows`."""

    residual: Vec3
    plain: Vec3  # the correction before it was extrapolated


class Part(IntEnum):
    """The parts of a direction's force."""

    LIMIT = 0
    FRICTION = 1
    DRIVE = 2
    PASSIVE = 3


class Term(NamedTuple):
    """An impulse that falls with the rate u: `most` up to `left`, `least` from `right` on, and
    `offset - slope * u` between. A rigid term has `left == right`."""

    part: int
    left: float
    right: float
    most: float
    least: float
    offset: float
    slope: float


class Piece(NamedTuple):
    """A straight piece of the sum of terms, through the point (`at`, `offset`).

    On a wall the rate is `at` and the impulse lies between `low` and `high`. On any other piece
    the rate lies between them.
    """

    wall: bool
    low: float
    high: float
    at: float
    offset: float
    slope: float


class Gains(NamedTuple):
    stiffness: float
    damping: float


class Line(NamedTuple):
    """The impulse `offset - slope * u`."""

    offset: float
    slope: float


class Outlook(NamedTuple):
    """Makes a law implicit in its acceleration a: its force is then that at the position
    `position + shift + reach * a` and the rate `velocity + slip + span * a`. Whether it is at a
    stop, and which way it slides, stay as the step began: `travel` and `gain` ago."""

    shift: float
    slip: float
    reach: float
    span: float
    travel: float
    gain: float


MOST_TERMS = 7


class Curve:
    terms: Annotated[Table[Term], Inline(MOST_TERMS)]
    count: int
    piece: Piece


class Law:
    """The force along one direction that has an `Axis`."""

    axis: int
    block: int  # NO_BLOCK on a reduced joint, where it acts on `dof`
    lane: int
    rows: Ref[Rows]
    dof: Ref[Dof]
    scale: float  # as in `Rows`
    lowest: float  # that the coordinate can be; a stop there does nothing
    hardening: float
    rate: float  # these two are the dof's own, and copies of the row's
    impulse: float
    slope: float  # what the present piece adds to the dof's inertia
    fixed: bool  # its spring is the softness of a fixed direction
    spring: Gains
    servo: Gains
    stop: Gains
    force: float  # of its formula, if it has one
    slopes: Gains  # by which that falls with the row's position and rate
    line: Line  # what it adds to this solve
    frequency: float  # of its springs, in rad/s
    damping_rate: float  # of its dampers, per second
    bounded: bool  # those two are about the most that they can be
    smooth: bool  # between its stops and caps, its curve is one straight piece
    sketched: bool  # only that piece was built
    position: float
    velocity: float  # at the start of the stage
    guess: float  # of the velocity at the end of the substep
    expected: float  # that velocity, if the trend of the first half holds
    lead: float  # the part of `velocity` that the substep resolves
    at_limit: bool
    closed: bool  # as on a `Block`
    arrived: bool  # it came to a stop during this step
    outlook: Outlook  # all zero, unless the island is `staged`
    curve: Curve


class Mode(IntEnum):
    """What the stage `resolve` solves for."""

    POSITION = 0  # the impulses before a drift, so that it ends on the joints
    VELOCITY = 1
    ASSEMBLY = 2
    ACCELERATION = 3
    PROBE = 4  # as VELOCITY, with every row left as it stands


class Task(IntEnum):
    """What the stage `laws` does."""

    GAINS = 0  # once a step
    SHAPE = 1  # before a solve
    REVISE = 2  # during it
    NOTE = 3  # after it


class TreeTask(IntEnum):
    """What the stage `trees` does."""

    LOAD = 0
    LOCATE = 1
    MOVE = 2  # rates from qd
    WEIGH = 3
    FACTOR = 4
    COUPLE = 5
    RELAX = 6
    FILTER = 7

    BEGIN = 8  # a substep
    TRY_DRIFT = 9
    UNDO = 10
    DRIFT = 11
    KICK = 12
    END = 13
    GAUGE = 14
    GAUGE_START = 15
    STORE = 16

    PARK = 17
    UNPARK = 18
    ACCELERATE = 19  # parks
    ACCELERATED = 20  # unparks
    EXTENT = 21  # raise `extent` to the largest part of the mode
    SEED = 22
    STIFFEN = 23  # over a step of `amount`
    ENERGY = 24  # add to `extent`
    KEEP_MODE = 25  # `extent` of the old one and `amount` of qd
    OBSERVE = 26
    EVEN_OUT = 27
    MARK = 28  # the joints that carry more than `amount`
    ADVANCE = 29  # along qd by `amount`
    YIELD = 30  # move the nodes as if each joint gave way by its reaction


class Stand:
    """A tree in its island."""

    tree: int
    first_node: int
    last_node: int
    first_law: int
    last_law: int
    loaded: bool  # something besides gravity is applied to it
    centre: Vec3  # of a floating tree's mass, from its root
    momentum: Wrench  # about that, as the substep has it so far


class Failure(IntEnum):
    NONE = 0
    NOT_FINITE = 1
    TOO_FAST = 2  # more substeps are needed than are allowed
    NO_CONVERGENCE = 3
    TOLERANCE = 4
    FORMULA = 5  # a motion has no finite value
    MOTION_PAST_LIMIT = 6
    MOTIONS_CONTRADICT = 7
    LAW = 8  # the formula of a force has no finite value
    OPEN_JOINT = 9  # joints cannot close, and may not give way
    LOCKED = 10  # a motion asks for a pose that the joints do not allow
    RUNAWAY = 11  # there is no equilibrium
    TAUT = 12  # a loop is pulled dead straight, and may not give way


class End(NamedTuple):
    """A block as one of its dynamic nodes sees it."""

    block: int
    sign: float  # +1 on the child, -1 on the parent


class Jacobian(NamedTuple):
    linear: Mat3
    angular: Mat3


class Verdict(IntEnum):
    """How a round of a solve ended."""

    GOING = 0
    LAST = 1  # it made the last correction
    MET = 2  # it found nothing to correct
    LOST = 3


class Progress:
    """How far a solve has got."""

    rounds: int  # in which laws moved to other pieces
    corrections: int  # since the last of those
    passes: int  # how many corrections there have to be
    fewest: int  # laws that moved in any round
    patience: int
    linear: bool  # the next round does not look at where the drift would end
    clinging: bool  # no law may leave a wall
    frozen: bool  # no law may move at all
    rough: bool  # the last correction did not, so the rates do not yet tell where the laws stand
    fresh: bool  # no earlier correction can be compared with the next


class Role(IntEnum):
    """Who takes an island through this step."""

    ALONE = 0
    CLUSTERED = 1  # it has been advanced, and waits to be stored
    ASIDE = 2  # it sleeps, or is a body in a pile


class Stages:
    resolve: "Stage[Island]"
    laws: "Stage[Island]"
    exert: "Stage[Island]"
    trees: "Stage[Island]"
    settle: "Stage[Island]"
    accelerate: "Stage[Island]"
    load: "Stage[Island]"
    locate: "Stage[Island]"
    advance: "Stage[Island]"
    iterate: "Stage[Island]"
    relax: "Stage[Island]"
    sweep_joints: "Stage[Island]"
    advance_swiftly: Stage[Opaque]
    store_swiftly: Stage[Opaque]
    evaluate: Stage[Evaluation]
    evaluation: Evaluation


class Island:
    alive: bool
    world: Ref[World]
    stages: Ref[Stages]

    nodes: Table[Node]  # loose dynamic bodies, then links, then bodies that do not answer
    dynamic: int  # how many are loose
    movable: int  # and how many are loose or links
    keeper: int  # a body that keeps the island's pace, if it has any
    stands: Table[Stand]
    joints: Table[int]
    blocks: Table[Block]  # joint by joint
    rows: Table[Rows]
    secants: Table[Secant]
    laws: Table[Law]
    ends: Table[End]  # node by node, by rising slot
    places: Table[int]  # the entry for each pair of ends on a node, in the order of assembly
    hubs: Table[int]
    jacobians: Table[Jacobian]  # room for the ends of one node
    system: System
    iterated: bool  # it has a `mesh`, and its `system` ties only the rows of each joint
    mesh: Mesh
    swift: bool  # it has a `solo`, with which the swift stepper may take its steps
    swiftly: bool  # and that took this one
    solo: Ref[Opaque]
    thin: bool  # a body has next to no inertia about some axis
    thickened: bool  # its reduced balls are given some, while the frequency is estimated
    looped: bool  # rows may be redundant
    formulas: bool  # some law's force is given by one

    size: float  # the longest joint arm
    mass: float
    tolerance: float  # for gaps, as a length
    shaped: bool  # masses, mounts and charts are those of the world
    located: bool  # the blocks were measured at the nodes' poses, which are the world's
    factored: bool  # and the system is factored for them and for the rows' compliance
    unsettled: bool  # an edit may have violated joints
    restless: bool  # a frame or a kinematic body moves during this step
    viscous: bool  # some law has a damper or an implicit spring
    scripted: int  # a joint that has a motion, if any has
    strain_energy: float  # of joints that give way, as last observed
    observed: int  # the revision whose reactions were read
    constraints: int  # how many rows are fixed
    redundancy: int  # and how many of them repeat others

    dt: float
    elapsed: float
    h: float
    mode: int
    task: int
    tree_task: int
    amount: float  # see `TreeTask`
    extent: float
    linear: bool  # this iteration does not look at where the drift would end
    imbalance: float  # rad in this substep, by which the trees' velocity terms are out of date
    contraction: float  # of that from one iteration to the next
    gyroscopic: bool  # a tree has a rotor whose own spin is not followed
    tree_spin: float
    tree_activity: float  # grows with the trees' speeds and accelerations
    staged: bool  # `Precise` is within a step, and its states are only tried
    sliver: bool  # this substep is too short to learn anything from
    sweeps: int  # how often the velocity stage is solved: dampers and stiff springs may need two
    sweep: int
    pace: Pace
    given: int  # substeps in a step, or 0 to choose them
    wish: float  # the substep rate that the laws ask for
    role: int
    stall: float  # the force that stops a motor without a cap, or 0 if none does
    factorings: int  # counts them
    progress: Progress
    converged: bool
    work: float  # of the first correction on its residual
    straining: bool  # the load rests on rows that are all but redundant
    changes: int  # rows that the last revision moved to another piece, or would have
    careful: bool  # revise only the first of them
    slack: float  # the speed by which a row may be off its piece
    give: float  # the compliance of a rigid linear row
    allowance: int  # iterations for `settle`
    attempt: int  # at this step
    was_soft: bool
    substeps: int  # taken in this step
    failure: int
    culprit: int  # a joint; or minus a body
