"""Boxes along the axes, and trees of them."""

from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.records.shape import Bounds, Branch

FAR = 1e300
EVERYWHERE = Bounds(Vec3(-FAR, -FAR, -FAR), Vec3(FAR, FAR, FAR))


@inline
def joined(a: Bounds, b: Bounds) -> Bounds:
    p, q, r, s = a.lower, b.lower, a.upper, b.upper
    return Bounds(
        Vec3(min(p.x, q.x), min(p.y, q.y), min(p.z, q.z)),
        Vec3(max(r.x, s.x), max(r.y, s.y), max(r.z, s.z)),
    )


@inline
def _ordered(a: Vec3, b: Vec3) -> bool:
    return (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z)


@inline
def overlapping(a: Bounds, b: Bounds) -> bool:
    return _ordered(a.lower, b.upper) & _ordered(b.lower, a.upper)


@inline
def contains(outer: Bounds, inner: Bounds) -> bool:
    return _ordered(outer.lower, inner.lower) & _ordered(inner.upper, outer.upper)


@inline
def around(centre: Vec3, half: Vec3, travel: Vec3) -> Bounds:
    """Of a box along the axes, as it moves by `travel`."""
    middle, extent = centre + travel * 0.5, half + abs(travel) * 0.5
    return Bounds(middle - extent, middle + extent)


@inline
def turned_half(half: Vec3, axes: Mat3) -> Vec3:
    """The half extents of the box along the outer axes that holds a turned one."""
    return half @ Mat3(abs(axes.x), abs(axes.y), abs(axes.z))


@kernel
def refit(branches: Table[Branch]) -> None:
    """Make each branch hold the leaves under it."""
    for index in range(len(branches) - 1, -1, -1):
        if branches[index].item < 0:
            left = branches[index + 1]
            branches[index].bounds = joined(left.bounds, branches[left.end].bounds)


@inline
def next_leaf(branches: Table[Branch], start: int, bounds: Bounds) -> int:
    """The first leaf from `start` on that overlaps `bounds`, or else the number of branches."""
    index = start
    while index < len(branches):
        branch = branches[index]
        if not overlapping(branch.bounds, bounds):
            index = branch.end
        elif branch.item < 0:
            index += 1
        else:
            break
    return index
