"""The layout of an island whose joints are iterated."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Quat, Twist
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Inline, Lanes, Table
from linkwork.kernels.jit.target import LANES

MOST_SLOTS = 3  # of one joint: linear, angular and radial

Indices = Annotated[Table[int], Inline(LANES)]


class Weave(IntEnum):
    """The joints that run on lanes: rigid ones with no options. All others are `SINGLE`."""

    SINGLE = 0
    BALL = 1
    STRUT = 2
    HINGE = 3  # this and the next have angular rows too
    WELD = 4


class Strand:
    """One block of rows of a bundle."""

    gap: Vec3
    bias: Vec3  # what is added to the rate
    inverse: Mat3  # of J M^-1 J'; for the linear rows, while the angular ones hold
    impulse: Vec3  # in this half of the substep
    total: Vec3  # over the step, in world axes


class Bundle:
    """Like joints that share no dynamic body, one on each lane. Spare lanes repeat the first."""

    weave: int
    awaits: int  # the last bundle that shares a dynamic body with it
    a: Indices  # the parents' nodes
    b: Indices
    blocks: Annotated[Table[int], Inline(2 * LANES)]  # the linear ones, then the angular ones
    slots: Annotated[Table[int], Inline(2 * LANES)]
    inverse_mass_a: Lanes[float]
    inverse_mass_b: Lanes[float]
    lever_a: Lanes[Vec3]
    lever_b: Lanes[Vec3]
    linear: Lanes[Strand]
    mount_a: Lanes[Frame]  # the linear block's point, and the angular block's axes
    mount_b: Lanes[Frame]
    length: Lanes[float]  # of a strut
    direction: Lanes[Vec3]
    angular: Lanes[Strand]
    relative: Lanes[Quat]  # the child's joint frame in the parent's
    turned: Lanes[float]  # a hinge's angle, closely enough to count its turns
    rows: Lanes[Mat3]  # of the angular block
    yielding: Lanes[Mat3]  # the angular impulses that a unit linear one takes away, as rows


class Single:
    """A joint that is solved on its own, with all its rows at once. Slot i is on line i."""

    first_block: int
    last_block: int
    first_slot: int
    last_slot: int
    first_law: int
    last_law: int
    mobility: Annotated[Table[Mat3], Inline(MOST_SLOTS**2)]  # J_i M^-1 J_j' for slots i <= j
    shifts: Annotated[Table[Vec3], Inline(MOST_SLOTS)]  # what is added to each slot's rate
    gives: Annotated[Table[Vec3], Inline(MOST_SLOTS)]  # the part of that which makes it soft


class Knot:
    """What iterating keeps for each node."""

    tension: float  # the sum of the sizes of its joints' linear impulses
    torsion: float  # and of the angular ones
    least: Vec3  # the principal moments that it has at least, against impulses
    spread: Vec3  # how far from each principal axis a joint is, at most
    start: Twist  # before the last half kick


class Sweep(NamedTuple):
    """What one pass over the joints asks of a rigid row with the impulse p:

    p += pull * (J M^-1 J')^-1 (-closing * gap - rate) - leak * p.
    """

    pull: float
    closing: float
    leak: float
    ahead: float  # the length of the drift that follows, whose curve is part of the rate


class Duty(IntEnum):
    """Bits that say what the stage `sweep_joints` does to each joint, in this order."""

    MOUNT = 1
    LOCATE = 2  # and apply its last impulse again
    SOLVE = 4
    REVISIT = 8  # solve only the singles
    STRAIN = 16  # add to the tension of its knots


class Stride(IntEnum):
    """What the stage `pace_mesh` does, for an iterated island that steps in time with others."""

    START = 0  # load it, and set `count` to the substeps that it needs
    RESTART = 1  # the same for another attempt
    BEGIN = 2  # the step, in `count` substeps
    KICK = 3
    AIM = 4  # sweep the joints before the drift
    DRIFT = 5
    FIT = 6  # sweep them after it
    FINISH = 7  # the step, and set `again`


class Peak:
    """The largest value that each lane has seen."""

    value: float


class Mesh:
    bundles: Table[Bundle]
    singles: Table[Single]  # their blocks and rows come first in the island's tables
    knots: Table[Knot]
    kept: Table[Vec3]  # for each slot, the stretch that assembling leaves in it
    duty: int
    stride: int
    count: int  # substeps in this step
    least: int  # the fewest that this attempt at it may take
    need: float  # and the least stiffness, as a rate
    open: bool  # its joints could not be closed
    again: bool  # it needs another attempt
    sweep: Sweep
    meeting: float  # the part of a ball's gap by which each lever reaches for the other
    mounted: bool  # the bundles and knots have the masses and frames that the island has
    anchors: int  # joints that tie a point to a body that is not dynamic
    stretching: float  # the largest sum of inverse masses across a joint
    bending: float  # the same of inverse inertias, across one that fixes all angles
    swept: bool  # a frame moves during this step
    strict: bool  # a joint has a tolerance
    widest: Lanes[Peak]  # of the bundles' linear gaps, after the last step
    errors: Lanes[float]  # the largest squared error of a rate in the last sweep
