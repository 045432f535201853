"""Many copies of one world, in packs of one world to a lane.

A pack keeps only what its worlds' futures depend on. It is stepped in a working copy, of which
each thread has one, so memory and time are linear in the worlds.
"""

from enum import IntEnum
from typing import NamedTuple

from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Lanes, Ref, Stage, Table
from linkwork.kernels.records.solo import Solo
from linkwork.kernels.records.swift import Grip, Push, Swift, Tempo
from linkwork.kernels.records.tree import Memory
from linkwork.kernels.records.wiring import Wiring
from linkwork.kernels.records.world import Axis


class Pack:
    tempo: Tempo
    size: float  # as on a `Swift`
    mass: float
    tolerance: float
    time: float
    time_error: float
    failed: float  # a `Failure`. Lanes beyond the last world have failed from the start
    substeps: float  # in the last step


class Kept:
    """What a dof has besides its coordinates."""

    memory: Memory
    mobility: float
    floor: float


class Heft:
    """A segment's mass properties."""

    mass: float
    center: Vec3
    inertia: Mat3


class Weight(NamedTuple):
    """A link's."""

    mass: float
    moments: Vec3


class Packs:
    """Each table has the items of the first pack, then those of the second, and so on."""

    packs: Table[Lanes[Pack]]
    q: Table[Lanes[float]]
    qd: Table[Lanes[float]]
    kept: Table[Lanes[Kept]]
    axes: Table[Lanes[Axis]]
    pushes: Table[Lanes[Push]]
    grips: Table[Lanes[Grip]]
    controls: Table[Lanes[float]]
    hefts: Table[Lanes[Heft]]  # these two are empty while all worlds have the same masses
    weights: Table[Lanes[Weight]]


class Shift:
    """One thread's part in stepping the packs."""

    packs: Ref[Packs]
    swift: Ref[Lanes[Swift]]
    cover_pack: Stage[Lanes[Swift]]
    claimed: Table[int]  # one count, shared by the threads, of the packs that are taken
    dt: float
    steps: int


class Errand(IntEnum):
    """What the stage `run_errand` does."""

    REVIEW = 0  # find out whether the world's next step would be a swift one
    SETTLE = 1  # close the joints of some lanes, in the world
    LEND = 2  # make the world a copy of one lane
    ACTUATE = 3  # apply the controls of all lanes


class Loan:
    """A world that stands in for lanes, one at a time."""

    packs: Ref[Packs]
    solo: Ref[Solo]
    wiring: Ref[Wiring]
    errand: int
    worlds: Table[int]
    edited: bool  # the lane to lend has edits that are not settled
    fit: bool  # the answer of a review
