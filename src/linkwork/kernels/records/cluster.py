"""A cluster: islands that contacts tie together for one step. All of it is a working copy."""

from linkwork.kernels.algebra.rotations import Frame, Twist, Wrench
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Ref, Stage, Table
from linkwork.kernels.records.cones import Cones
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.shape import Manifold
from linkwork.kernels.records.world import World

NO_MEMBER = NO_STAND = -1


class Member:
    """An island in its cluster."""

    island: Ref[Island]
    points: int
    coarse: bool  # its contacts see its bodies alone, and take turns with its joints
    first_row_mode: int
    factorings: int  # the island's count of them when the strands were made
    forces: Table[Vec3]  # of its rows, before this substep
    soft: bool  # in this attempt its joints give way
    spin: float
    verdict: int  # of its last round
    struck: bool  # the contacts' last change of impulse reaches it


class Party:
    """A body that has contacts in the cluster."""

    body: int
    member: int  # NO_MEMBER if nothing can push it
    stand: int  # of its tree, or NO_STAND
    node: int  # or its link, in a tree
    first_mode: int  # its own two, or its tree's
    pose: Frame
    twist: Twist
    bend: Twist  # the acceleration of a link while no dof accelerates
    blow: Wrench  # an impulse that it is about to get
    hit: bool
    taken: Wrench  # on a link: the impulses of this substep


class Pair:
    """A manifold."""

    manifold: Ref[Manifold]
    a: int  # its parties
    b: int
    first: int  # its points, and their cones
    last: int
    size: float  # of the smaller shape
    axes: Mat3  # the normal, and two directions along the surface


class Point:
    pair: int
    core_a: Vec3  # from the mass centres
    core_b: Vec3
    apart: Vec3
    lever_a: Vec3
    lever_b: Vec3
    gap: float
    bend: Vec3  # the relative acceleration that the bodies' turning gives it
    rate: Vec3  # in its pair's axes, as are `guess` and `first`
    guess: Vec3  # the impulse that this solve began with
    held: Vec3  # the best estimate of the force, which starts the next solve; in world axes
    total: Vec3  # the impulse over the step, in world axes
    first: Vec3  # that of the substep's first half
    first_in_world: Vec3
    approach: float  # the speed of closing, at the start of the substep
    impact: float  # what that will have grown to when the gap is closed
    goal: float  # the least speed of parting
    freedom: float  # 1, or less if it can hardly be moved along its normal
    mobility: float  # of its two bodies alone, roughly
    open: bool  # it takes no part in this solve
    stranded: bool  # its cone has its strands


class Column:
    """One mode's part of the strands that are being made: a row for each of its three numbers."""

    rows: Mat3
    marked: bool


class Cluster:
    world: Ref[World]
    resolve_cluster: "Stage[Cluster]"
    solve_cones: Stage[Cones]
    pace_mesh: Stage[Island]

    members: Table[Member]
    parties: Table[Party]
    pairs: Table[Pair]
    points: Table[Point]
    columns: Table[Column]
    choices: Table[int]  # room for `Cones.chosen`
    cones: Cones
    member_count: int  # while they are being listed
    party_count: int
    meshed: bool  # a member is iterated
    mass: float
    size: float  # of the smallest shape

    dt: float
    elapsed: float
    h: float
    mode: int
    sweep: int
    first_look: bool  # no rate has been measured in this substep
    jammed: bool  # some point asks for a motion that is not allowed
    haste: float  # the fastest swing that a drift of this step had to be undone for
    wedged: bool  # its overlaps cannot all be undone, so this substep undoes none
    solves: int  # of the contacts, in this half of the substep
    converged: bool
    exact: bool  # the cones of the last solve were met closely
    bearing: bool  # some point had an impulse in this substep
    impact: float  # the fastest that a gap closed in this substep
    culprit: int  # the member that did not converge
    substeps: int  # taken in this step
    again: bool  # the step needs another attempt
    least: int  # with a mesh: the substeps that it is to take at least
    doublings: int  # of that number
