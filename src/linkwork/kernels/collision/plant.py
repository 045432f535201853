"""The stage that shapes a tree of boxes, by halving its leaves along their longest spread."""

from linkwork.kernels.collision.bounds import joined, refit
from linkwork.kernels.collision.solids import largest_at
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.collision import Leaf, Planting
from linkwork.kernels.records.shape import Bounds


@inline
def _longest_axis(leaves: Table[Leaf]) -> int:
    bounds = Bounds(leaves[0].centre, leaves[0].centre)
    for leaf in leaves:
        bounds = joined(bounds, Bounds(leaf.centre, leaf.centre))
    return largest_at(bounds.upper - bounds.lower)


@inline
def _halve(leaves: Table[Leaf], axis: int) -> None:
    """Hoare's selection: no leaf of the first half ends up beyond one of the second."""
    low, high, middle = 0, len(leaves) - 1, len(leaves) // 2
    while low < high:
        pivot, i, j = leaves[middle].centre[axis], low, high
        while i <= j:
            while leaves[i].centre[axis] < pivot:
                i += 1
            while pivot < leaves[j].centre[axis]:
                j -= 1
            if i <= j:
                leaves[i], leaves[j] = leaves[j], leaves[i]
                i, j = i + 1, j - 1
        if j < middle:
            low = i
        if middle < i:
            high = j


@kernel
def plant(planting: Planting) -> None:
    """Takes the bounds of each item from `planting.bounds`."""
    branches, done = planting.branches, 0
    if len(branches) == 0:
        return
    branches[0].end = len(branches)
    for index in range(len(branches)):
        branch = branches[index]
        count = (branch.end - index + 1) // 2
        if count == 1:
            branch.item = planting.leaves[done].item
            branch.bounds = planting.bounds[branch.item]
            done += 1
        else:
            leaves = part(planting.leaves, done, done + count)
            _halve(leaves, _longest_axis(leaves))
            right = index + 2 * (count // 2)
            branch.item, branches[index + 1].end, branches[right].end = -1, right, branch.end
    refit(branches)
