"""Stiffens soft joints until they meet their tolerances."""

import math

from linkwork.kernels.algebra.vectors import largest, norm
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.joints.gaps import beyond_limits, violation
from linkwork.kernels.records.island import NO_BLOCK, Block, Failure, Group, Island, Law
from linkwork.kernels.records.world import Joint

MOST_HARDENING = 1e12


@inline
def _allowed(joint: Joint, angular: bool) -> float:
    return joint.angle_tolerance if angular else joint.tolerance


@inline
def block_excess(island: Island, block: Block) -> float:
    """The block's gap over its joint's tolerance."""
    joint, rows = island.world.joints[block.joint], island.rows[block.slot]
    allowed = _allowed(joint, is_angular(block.chart))
    if allowed == math.inf or block.group == Group.LEADER or largest(block.used) == 0.0:
        return 0.0
    return norm(violation(island.world, joint, block.group, rows.gap + rows.held)) / allowed


@inline
def _dof_excess(island: Island, law: Law) -> float:
    axis = island.world.axes[law.axis]
    gap = beyond_limits(axis, law.dof.q)
    return gap / _allowed(island.world.joints[axis.joint], not law.dof.slides) if gap > 0 else 0.0


@kernel
def stiffen_laws(island: Island, laws: Table[Law], joint: int, excess: float) -> bool:
    """Stiffen those that are this joint's, and say if that can help."""
    helped = False
    for law in laws:
        if island.world.axes[law.axis].joint == joint:
            law.hardening *= max(2.0, 1.1 * excess)
            soft = law.stop.stiffness + (law.spring.stiffness if law.fixed else 0.0) > 0.0
            helped |= soft and law.hardening <= MOST_HARDENING
    return helped


@kernel
def _stiffen(island: Island, joint: int, excess: float) -> None:
    """A joint that has nothing soft, or is as hard as can be, fails."""
    if not stiffen_laws(island, island.laws, joint, excess):
        island.failure, island.culprit = Failure.TOLERANCE, joint


@inline
def harden(island: Island) -> bool:
    """Say whether any joint ends the step beyond its tolerance, and stiffen those that do."""
    last = 0
    for block in island.blocks:
        excess = block_excess(island, block)
        if excess > 1.0 and block.joint != last:
            last = block.joint
            _stiffen(island, last, excess)
    for law in island.laws:
        excess = _dof_excess(island, law) if law.block == NO_BLOCK else 0.0
        if excess > 1.0:
            last = law.dof.joint
            _stiffen(island, last, excess)
    return last != 0
