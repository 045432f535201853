"""Reduced balls about one of whose axes next to nothing turns, as on a rope of point masses.

Such a twist takes no energy, yet turns the axes in which the joints beyond it move. An estimate of
the frequency would mistake that for a very stiff mode, so it gives the twist some inertia.
"""

from linkwork.kernels.algebra.vectors import Vec3, largest
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.tree import Segment, Tree, Turning

SLENDER = 3e-3  # of the largest inertia about a ball


@inline
def _lack(tree: Tree, segment: Segment) -> float:
    """The inertia to add about each axis, going by the last factor."""
    if segment.turning != Turning.BALL:
        return 0.0
    dofs, first = tree.dofs, segment.middle
    pivots = Vec3(dofs[first].pivot, dofs[first + 1].pivot, dofs[first + 2].pivot)
    return max(0.0, SLENDER * largest(pivots) - min(pivots.x, pivots.y, pivots.z))


@kernel
def has_slender_balls(island: Island) -> bool:
    for stand in island.stands:
        tree = island.world.trees[stand.tree]
        for segment in part(tree.segments, 1, len(tree.segments)):
            if _lack(tree, segment) > 0.0:
                return True
    return False


@kernel
def thicken_balls(tree: Tree) -> None:
    for segment in part(tree.segments, 1, len(tree.segments)):
        lack = _lack(tree, segment)
        for dof in part(tree.dofs, segment.middle, segment.last):
            dof.extra += lack
