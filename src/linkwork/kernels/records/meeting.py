"""What the narrow phase works on: two shapes, and the patches where they meet.

Vectors are in world axes, from an origin near the shapes.
"""

from typing import Annotated, NamedTuple

from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Inline, Ref, Stage, Table
from linkwork.kernels.records.shape import Collider

SKIN = 0.02  # of the girth: shapes that are this close have points, however still they are
MOST_CORNERS = 32  # of a face; one that has more is thinned
MOST_TOUCHES = 2 * MOST_CORNERS + 8  # two faces that are clipped to each other, and a few more
MOST_VERTICES = 96  # of the polytope that finds a depth


class Solid:
    """A convex core, with a ball of `radius` swept over it."""

    collider: Ref[Collider]
    kind: int
    position: Vec3
    axes: Mat3
    half: Vec3
    radius: float
    travel: Vec3  # it may get anywhere along this within the step
    bearing: Vec3  # from its centre to where it is likely to bear its load, or zero
    corners: Annotated[Table[Vec3], Inline(3)]  # of a triangle, already placed


class Touch(NamedTuple):
    """A point of each core."""

    first: Vec3
    second: Vec3


class Gap(NamedTuple):
    """The signed distance from the first core to the second, and where it is."""

    distance: float
    normal: Vec3
    touch: Touch


class Patch:
    """Touches that share a normal, which points from the first solid to the second."""

    normal: Vec3
    carrier: int
    nearest: float  # the least separation of the surfaces among them
    count: int
    touches: Annotated[Table[Touch], Inline(MOST_TOUCHES)]


class Outline:
    """A face, anticlockwise about `normal`; with fewer than three corners, an edge or a point."""

    normal: Vec3
    count: int
    corners: Annotated[Table[Vec3], Inline(MOST_TOUCHES)]


class Side:
    """A triangle of the polytope: the points x with normal . x = offset."""

    normal: Vec3
    offset: float
    corners: Annotated[Table[int], Inline(3)]


class Edge(NamedTuple):
    start: int
    stop: int


class Polytope:
    """Grows inside the set of all differences second - first, from a simplex."""

    vertices: Annotated[Table[Touch], Inline(MOST_VERTICES)]
    count: int
    sides: Annotated[Table[Side], Inline(2 * MOST_VERTICES)]
    side_count: int
    horizon: Annotated[Table[Edge], Inline(6 * MOST_VERTICES)]


class Meeting:
    first: Solid  # its kind is not after the second's, and it is neither a plane nor a mesh
    second: Solid
    stray: float  # how far they may close in besides their travels
    girth: float  # of the thinner one, which sets the scale of tolerances
    reach: float  # of the smaller one

    patches: Table[Patch]  # the answer: each has 1 to 4 touches. Only a mesh gives several
    patch_count: int
    advanced: bool  # they were found ahead, where the solids are going to meet

    measure: "Stage[Meeting]"  # finds `gap`
    gap: Gap
    patch: Patch  # the one being worked on
    first_outline: Outline
    second_outline: Outline
    clipped: Outline
    polytope: Polytope
