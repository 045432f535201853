"""Piles: loose bodies in great numbers, whose contacts are iterated on lanes. A working copy."""

from typing import Annotated, NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Twist
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.arena import Arena
from linkwork.kernels.jit.declare import Inline, Lanes, Ref, Table
from linkwork.kernels.records.mesh import Indices
from linkwork.kernels.records.shape import MOST_POINTS, Manifold
from linkwork.kernels.records.world import World

CROWD = 32  # a world with more loose bodies than this has piles
UNEVEN = 30.0  # a group with a larger mass ratio is a pile only if it is itself a crowd


class Softness(NamedTuple):
    """load -= pull * mass * (rate + closing * gap) + leak * load."""

    closing: float
    pull: float
    leak: float


class Grain:
    """A body. One that is not dynamic has no inverse mass and no mobility."""

    twist: Twist
    moved: Frame  # how far it has gone and turned since its contacts were measured


class Ballast:
    """The rest of a grain, which the sweeps do not need."""

    body: int
    pose: Frame  # when its contacts were measured
    inverse_mass: float
    inverse_moments: Vec3
    mobility: Mat3
    start: Twist  # of the substep
    gain: Twist  # what the loads and the held forces add to the twist in a substep


class Seat:
    """A manifold and one of its points, on their way to or from a lane."""

    normal: Vec3
    size: float
    core_a: Vec3
    core_b: Vec3
    lever_a: Vec3
    lever_b: Vec3
    gap: float
    force: Vec3
    held: Vec3
    present: float  # 1, or 0 where the manifold has fewer points than others in its batch


class Spot:
    """A contact point."""

    lever_a: Vec3
    lever_b: Vec3
    core_a: Vec3
    core_b: Vec3
    first_gap: float  # at the start of the stretch
    gap: float
    mass: float  # along the normal
    sliding_mass: float  # the least along the surface
    drag: Vec3  # the rate along the surface that a unit impulse along the normal gives
    load: float  # the impulse of a substep along the normal
    grip: Vec3  # and along the surface
    total: Vec3  # over the step
    overlap: float  # the part of its depth that no load explains, which the spring does not see
    parting: float  # the speed of a bounce if it strikes, or of undoing that overlap
    thrust: float  # the impulse that this takes


class Batch:
    """Manifolds that share no dynamic body, one on each lane. Spare lanes repeat the first."""

    manifolds: Indices
    a: Indices  # their grains
    b: Indices
    count: int  # of points
    bouncy: bool
    overlapping: bool
    normal: Lanes[Vec3]
    friction: Lanes[float]
    size: Lanes[float]
    inverse_mass_a: Lanes[float]
    inverse_mass_b: Lanes[float]
    mobility_a: Lanes[Mat3]
    mobility_b: Lanes[Mat3]
    spots: Annotated[Table[Lanes[Spot]], Inline(MOST_POINTS)]


class Piles:
    world: Ref[World]
    arena: Ref[Arena]
    found: Table[Manifold]
    chosen: Table[int]  # the manifolds of all piles
    places: Table[int]  # for each body, one more than its grain
    grains: Table[Grain]
    ballasts: Table[Ballast]
    batches: Table[Batch]
    seats: Table[Seat]  # one for each lane
    lanes: Table[int]  # 0, 1, 2 and so on
    softness: Softness
    trust: float  # the share of the last substep's forces that the held ones take on
    dt: float
    ratio: float  # the largest of two masses in one pile
    substeps: int
    culprit: int  # a body whose motion is not finite, or 0
