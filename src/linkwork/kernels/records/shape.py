"""The shapes that collide, and the manifolds where they meet. Both are world state."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.kernels.jit.declare import Inline, Table

MOST_POINTS = 4


class ShapeKind(IntEnum):
    VACANT = 0
    SPHERE = 1
    CAPSULE = 2
    BOX = 3
    CYLINDER = 4
    HULL = 5
    PLANE = 6
    MESH = 7
    TRIANGLE = 8  # one of a mesh's, while it is being met


class Bounds(NamedTuple):
    """A box along the axes."""

    lower: Vec3
    upper: Vec3


class Branch:
    """A node of a tree of boxes. The nodes under it follow it, up to `end`."""

    bounds: Bounds
    end: int
    item: int  # what a leaf holds; -1 on any other node


class Facet:
    """A face of a hull: the points x with normal . x = offset."""

    normal: Vec3
    offset: float
    start: int  # its corners, anticlockwise from outside, are `Collider.rings[start:stop]`
    stop: int


class Wedge(NamedTuple):
    """One of the triangles around a vertex of a hull: its other two corners, and its face."""

    ahead: int
    behind: int
    facet: int


class Triangle:
    """Anticlockwise about its normal. Edge i runs from corner i to the next."""

    corners: Annotated[Table[int], Inline(3)]
    beyond: Annotated[Table[int], Inline(3)]  # the far corner of the neighbour there, or -1


class Collider:
    """One shape of one body."""

    kind: int
    body: int
    age: int  # rises in the order of adding, which reused rows do not tell
    flat: bool  # an outline in the xy plane. A hull is then a ring, with a facet after each vertex
    frame: Frame  # in the body's principal frame
    half: Vec3  # half the extents of the box about that frame's origin that holds its core
    radius: float  # of the ball that is swept over its core: a sphere's point, a capsule's axis
    girth: float  # the radius of a ball inside it; infinite for a plane or a mesh
    reach: float  # that of a ball around it
    lever: float  # no point of its core is farther from the mass centre

    friction: float
    restitution: float
    group: int
    mask: int
    condim: int  # 0 unless it follows MuJoCo's rules
    priority: int

    vertices: Table[Vec3]  # of a hull or a mesh
    facets: Table[Facet]
    rings: Table[int]  # vertices: around each face of a hull, or next to each vertex of a mesh
    fans: Table[int]  # from fans[i] to fans[i + 1]: a hull's wedges at vertex i; a mesh's rings
    wedges: Table[Wedge]
    poles: Annotated[Table[int], Inline(8)]  # a hull's farthest vertex toward each octant
    triangles: Table[Triangle]
    branches: Table[Branch]  # over the triangles


class PairRule:
    """Two bodies that never collide, or two shapes that do whatever the filters say."""

    first: int
    second: int  # a row is vacant if these are equal
    forced: bool  # they are colliders and not bodies
    friction: float


class PointMemory(NamedTuple):
    """What the solver keeps on a point from one step to the next."""

    force: Vec3  # on the second body, in world axes: the mean over the step
    held: Vec3  # and that at its end, but for impacts


class PairMemory(NamedTuple):
    """What the solver keeps on a manifold from one step to the next."""

    touching: bool
    edits: int  # the sum of its bodies' `moved`, while they sleep


NEW_POINT = PointMemory(ZERO, ZERO)
NEW_PAIR = PairMemory(False, 0)


class ContactPoint:
    """A point of each shape's core, in the principal frame of its body.

    With a and b these two in the world, the surfaces are at a + r1 n and b - r2 n, and the
    separation is n . (b - a) - r1 - r2. That stays true while a round shape rolls.
    """

    first: Vec3
    second: Vec3
    separation: float  # when it was found; negative in an overlap
    memory: PointMemory


class Carrier(IntEnum):
    """Which body a manifold's normal turns with, since it is that of a face."""

    NEITHER = 0
    FIRST = 1
    SECOND = 2


class Manifold:
    """Where two shapes touch, or may within a step.

    A table of them is sorted by `first_shape` and then `second_shape`, which is the larger. A
    pair can have several: one for each normal of a mesh, and more for a ball inside a fast shape.
    """

    first_shape: int
    second_shape: int
    age: int  # that of the younger shape
    first_body: int
    second_body: int
    previous: int  # its index among the world's manifolds of the step before, or -1
    friction: float
    restitution: float

    normal: Vec3  # from the first shape to the second, in world axes
    carrier: int
    first_radius: float
    second_radius: float
    count: int  # at least 1
    points: Annotated[Table[ContactPoint], Inline(MOST_POINTS)]
    memory: PairMemory

    # It is used again for as long as the bodies stay in nearly the same relative pose.
    relative: Frame  # the second body in the first, when the points were found
    own_normal: Vec3  # in the carrier, or else in the first body
    cleared: float  # the shapes had no other point closer than this
