"""What the precise stepper works with. None of it outlasts a step of the world.

A step of the world is covered by *strides*, which all islands take together.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Inline, Ref, Stage, Table
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.machine import Machine

STAGES = 8


class Tracking(IntEnum):
    """Where a law's springs and dampers take their coordinate from."""

    INTEGRATED = 0  # from its own variable, so that they are linear however the bodies turn
    RATE_ONLY = 1  # the same, on a chart that has no position to compare that with
    MEASURED = 2  # from the bodies, and explicitly


class Variable:
    """Up to three coordinates of second order: a body's position or its orientation, a tree's dof
    or ball, or the coordinate of a law."""

    turning: bool  # `shift` is a rotation vector, and all vectors are in the axes that turn
    scale: float  # the length that stands for one unit
    tracking: int
    start: Frame
    start_velocity: Vec3
    start_acceleration: Vec3
    lag: Vec3

    shift: Vec3  # from the start, in the state that is being tried
    velocity: Vec3
    nudge: Vec3  # a further shift, onto the joints
    closing: Vec3  # and what they add to the velocity
    acceleration: Vec3
    passing: Vec3  # a rate on its way to or from the island
    base_shift: Vec3  # of an implicit stage, if its acceleration were zero
    base_velocity: Vec3


class History:
    """Of a variable in a Runge-Kutta stride. It is kept apart, so that other passes stay short."""

    rates: Annotated[Table[Vec3], Inline(STAGES)]  # of `shift`, stage by stage
    accelerations: Annotated[Table[Vec3], Inline(STAGES)]


class Weights:
    """Of the stages' rates and accelerations."""

    rates: Annotated[Table[float], Inline(STAGES)]
    accelerations: Annotated[Table[float], Inline(STAGES)]


class Tableau:
    """An additive Runge-Kutta method, with its products written out."""

    diagonal: float
    times: Annotated[Table[float], Inline(STAGES)]
    explicit: Annotated[Table[Weights], Inline(STAGES)]  # `rates` is the row of the tableau
    implicit: Annotated[Table[Weights], Inline(STAGES)]  # `accelerations` that of its square
    result: Weights  # `accelerations` takes the explicit shift to the implicit one
    error: Weights


class Method:
    tolerance: float  # 0 at a fixed step
    longest: float  # stride
    alpha_m: float  # of generalized-alpha
    alpha_f: float
    tableau: Tableau


class Stride:
    """One island's attempt at a stride, and the verdict on it."""

    method: Ref[Method]
    island: Ref[Island]
    variables: Table[Variable]  # two for each loose body, one for each dof, one for each law
    histories: Table[History]  # one for each of them, and maybe more
    h: float  # 0 only to close the joints
    fresh: bool  # it begins a step of the world
    resting: bool  # the time stands still
    storing: bool  # make the attempt the world's state
    clustered: bool  # which was its cluster's

    redundant: bool  # rigid rows may repeat each other
    speed: float  # the largest at the start, of any variable
    urge: float  # the largest acceleration of a body at the start of any attempt, over its size
    accepted: bool
    hopeless: bool  # no shorter stride would do
    growth: float  # the next stride should be this times as long
    cut: float  # the share of `h` after which something happens, or 1


class Search:
    """For an equilibrium. A *run* goes from one dead stop to the next."""

    pull: float  # the scale of the loads, in island sizes per second squared
    h: float
    strides: int
    energy: float  # about twice the kinetic
    run_time: float
    run_length: float  # in the tolerances of islands
    balanced: bool  # the run has gained no speed worth the name
    shortest: float  # of the runs so far
    calms: int  # runs in a row that got nowhere
    travel: float  # in all, in island sizes
    turns: float  # in all, in rad
    fastest: int  # a body
    over: bool


class Clock(NamedTuple):
    """The like-named fields of the `World`: all of its own that a stride changes."""

    time: float
    time_error: float
    dt: float
    left: float
    stride: float
    last_stride: float
    tick: int
    manifold_count: int


class Copy:
    """Of the world's state."""

    clock: Clock
    words: Table[int]


class March:
    machine: Ref[Machine]
    method: Method
    work: Stride
    search: Search
    variables: Table[Variable]  # of all islands in turn
    before: Copy  # a stride
    after: Copy
    stride: Stage[Stride]
    keep: "Stage[March]"
    copy: Table[int]  # the one of the two that `keep` works on
    restoring: bool
    wanted_variables: int  # Python makes this much room
    wanted_words: int

    dt: float  # of the world's step
    strides: int  # taken in it
    begun: bool  # a step of the world is under way
    start_time: float  # the world's clock when it began
    start_time_error: float
    elapsed: float
    blow_time: float  # over which an impact counts against a breaking load
    brittle: bool  # some joint can break
    shaken: bool  # an edit or an impact may be waiting

    h: float  # of the last attempt
    near: bool  # its islands that have contacts are advanced as clusters
    growth: float
    cut: float

    interval: float  # between two rows that are recorded within a step
    sample: int  # the next row is due after this many intervals
    samples: int  # and none after this many
    sampling: bool  # rows of the last stride are still due, which went from `before` to `after`
    sampled_near: bool
    sampled_from: float  # `elapsed` at its start
    news: bool  # of that stride
