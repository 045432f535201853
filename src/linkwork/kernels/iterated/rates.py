"""How many substeps a second an iterated island needs, and how stiff its rows are.

Stiffening a stretched row adds energy, so a stiffness that followed the gaps would pump every
vibration. It is chosen from the masses and the loads instead, which change seldom.
"""

import math

from linkwork.kernels.algebra.vectors import ONES, ZERO, dot, largest, norm
from linkwork.kernels.iterated.substeps import STIFFNESS, single_rows
from linkwork.kernels.jit.declare import floats, inline, kernel, part
from linkwork.kernels.joints.charts import is_angular
from linkwork.kernels.realtime.harden import block_excess
from linkwork.kernels.records.island import Group, Island, Node

LEAST_RATE = 240.0
MOST_RATE = 16 * LEAST_RATE  # unless a tolerance, a spring or a spin asks for more
STRAIN = 0.2  # of the island's size, or in rad: the gap that loads at rest may open
TAUT = 0.3  # the strain up to which substeps at the rate of the stiffness are stable
BENDING = 0.02  # rad: the same for a joint that fixes all three angles


@inline
def _turning(node: Node) -> float:
    inverse = node.inverse_moments
    return min(inverse.x, inverse.y, inverse.z)


@kernel
def weigh_island(island: Island) -> None:
    """Find what its rate depends on, apart from the loads."""
    mesh, nodes = island.mesh, island.nodes
    mesh.anchors, mesh.stretching, mesh.bending = 0, 0.0, 0.0
    for block in island.blocks:
        a, b, rigid = nodes[block.a], nodes[block.b], island.rows[block.slot].rigid
        if not is_angular(block.chart) and block.group < Group.LEADER:
            mesh.anchors += max(block.a, block.b) >= island.dynamic
            mesh.stretching = max(mesh.stretching, a.inverse_mass + b.inverse_mass)
        elif block.group == Group.ANGULAR and largest(rigid) > 0.0:
            allowed = BENDING if block.flat or dot(rigid, ONES) == 3.0 else STRAIN
            mesh.bending = max(mesh.bending, (_turning(a) + _turning(b)) / allowed)


@kernel
def rate_for_loads(island: Island) -> float:
    """A joint may have to carry the largest load on any body, or an anchor's share of them all."""
    mesh, gravity = island.mesh, island.world.gravity
    falling = gravity if mesh.anchors == 0 else ZERO
    total = heaviest = 0.0
    for node in part(island.nodes, 0, island.dynamic):
        load = norm(node.load.force - falling / node.inverse_mass)
        total, heaviest = total + load, max(heaviest, load)
    force = max(heaviest, total / mesh.anchors) if mesh.anchors > 0 else heaviest
    lever = island.size * island.dynamic / max(1, mesh.anchors)
    need = max(mesh.stretching / (STRAIN * island.size), mesh.bending * lever)
    return min(MOST_RATE, max(LEAST_RATE, math.sqrt(force * need / STIFFNESS)))


@kernel
def widest_gap(island: Island) -> float:
    """Of the rigid rows after the last substep, over the island's size."""
    widest = 0.0
    for rows in single_rows(island):
        widest = max(widest, largest(rows.gap * rows.rigid) * rows.scale)
    for gap in floats(island.mesh.widest):
        widest = max(widest, gap)
    return widest / island.size


@inline
def rate_for_tension(rate: float, strain: float) -> float:
    """Tension makes a mesh as stiff as a string, and the substeps are explicit in that stiffness.
    Rows of the stiffness `rate` tell their tension by their `strain`."""
    return min(MOST_RATE * 4, rate * math.sqrt(strain / TAUT))


@kernel
def rate_for_gaps(island: Island, strain: float) -> float:
    """The rate that would keep the rigid rows from coming apart, and at half their tolerances."""
    tightest = 0.0
    if island.mesh.strict:
        for block in island.blocks:
            if largest(block.used - island.rows[block.slot].rigid) == 0.0:
                tightest = max(tightest, 2.0 * block_excess(island, block))
    rate = island.pace.rate
    return max(min(MOST_RATE, rate * math.sqrt(strain)), rate * math.sqrt(tightest))
