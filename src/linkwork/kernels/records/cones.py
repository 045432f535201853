"""A problem of frictional contact: impulses p in their cones, and rates u = u0 + W p that fit them.

Each vector's first part is along the normal, and the other two along the surface. W is kept as a
sum over *modes* of three numbers each, such as a body's velocity, three dofs of a tree, or the
impulses of three joint rows. So it takes no more room than the bodies and joints do.
"""

from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Table
from linkwork.kernels.records.system import Pivot


class Strand:
    """How one cone and one mode act on each other."""

    mode: int
    push: Mat3  # mode += impulse @ push
    rows: Mat3  # rate += mode @ rows


class Cone:
    friction: float
    rate: Vec3  # less its goal, with `applied` acting
    applied: Vec3
    impulse: Vec3  # the first guess, and then the answer
    first: int  # its strands
    last: int
    own: Mat3  # its block of W, with `give`
    pivot: Pivot
    mobility: float  # the largest along the surface


class Trial:
    """A cone in Newton's method."""

    cone: int
    stiffness: float
    anchor: Vec3  # the impulse that holds while the rate is zero
    impulse: Vec3
    rate: Vec3
    best: Vec3
    axes: Mat3  # the normal, the way that friction acts, and across that
    compliance: Vec3  # along those
    pivot: Pivot
    step: Vec3
    step_rate: Vec3


class Cones:
    cones: Table[Cone]
    chosen: Table[int]  # those that take part
    strands: Table[Strand]  # what follows `strand_count` is room for Newton's method
    strand_count: int
    modes: Table[Vec3]  # what the change from `applied` to `impulse` does
    trials: Table[Trial]
    blocks: Table[Mat3]
    give: float  # added to W's diagonal, so that rates which cannot all be met need finite impulses
    speed: float  # the scale that errors in the rates are measured by
    error: float  # the largest that is left
    met: bool  # that is small, and the impulses were not just growing against each other
