"""The stage that copies the world's tables aside, or back.

It sees them as plain words, which is why it is a stage: no compiler looks through that.
"""

from typing import Any

from linkwork.kernels.jit.declare import Table, inline, item_words, kernel, part, recast
from linkwork.kernels.records.march import March


@kernel
def _copy(march: March, words: Table[int], at: int) -> int:
    room = march.copy
    if at + len(words) <= len(room):
        if march.restoring:
            for index in range(len(words)):
                words[index] = room[at + index]
        else:
            for index in range(len(words)):
                room[at + index] = words[index]
    return at + len(words)


@inline
def _keep(march: March, table: Table[Any], at: int) -> int:
    return _copy(march, recast(table, march.copy), at)


@kernel
def keep(march: March) -> None:
    """The joints come first. Also sets `wanted_words`; what finds no room is only counted."""
    world = march.machine.world
    at = _keep(march, world.joints, 0)
    at = _keep(march, world.bodies, at)
    at = _keep(march, world.axes, at)
    for tree in world.trees:
        if tree.alive:
            at = _keep(march, tree.dofs, _keep(march, tree.q, _keep(march, tree.qd, at)))
    _keep(march, part(world.manifolds, 0, world.manifold_count), at)
    most = max(len(world.manifolds), len(march.machine.collision.found))
    march.wanted_words = at + most * item_words(world.manifolds)
