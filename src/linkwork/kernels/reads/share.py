"""Shares the load of redundant joints between a tree and the rows that close loops over it.

The solver leaves a tree all that it can carry. Adding a self-stress moves nothing, so take the one
that gives the least sum of squares of all reactions, by conjugate gradients among self-stresses.
"""

from linkwork.kernels.algebra.vectors import ZERO, dot
from linkwork.kernels.islands.matrix import factor_geometry, keep_self_stress, push_impulses
from linkwork.kernels.islands.resolve import REGULARISATION
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.joints.blocks import measure_rates
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Island, TreeTask

ITERATIONS = 50
PURE = 0.99  # what shrinks more in a pass is no self-stress, but a load near a singular pose
SETTLED = 1e-22  # of the squares of the slopes


@kernel
def _find_slopes(island: Island) -> None:
    """Put into each row's `rate` how half the sum of squares changes with its force."""
    push_impulses(island)
    for node in island.nodes:
        node.velocity = node.spin = ZERO
    tell_trees(island, TreeTask.YIELD)
    for rows in island.rows:
        rows.bias = rows.impulse / (rows.scale * rows.scale)
    measure_rates(island)


@kernel
def _project(island: Island) -> float:
    """Leave in the lines the self-stress nearest to the slopes, and give its product with them."""
    lines, product, before = island.system.lines, 0.0, 0.0
    for rows in island.rows:
        lines[rows.line].x = rows.goal * rows.rigid / rows.added
    for passes in (3, 1):
        keep_self_stress(island, passes)
        before, product = product, 0.0
        for rows in island.rows:
            product += dot(rows.goal, lines[rows.line].x)
    return product if product > PURE * before else 0.0


@kernel
def _descend(island: Island, product: float) -> None:
    """Go along the rows' `correction` to where the sum is least. Their `goal` holds the slopes."""
    curvature = 0.0
    for rows in island.rows:
        rows.impulse += rows.correction
    _find_slopes(island)
    for rows in island.rows:
        curvature += dot(rows.correction, rows.rate - rows.goal)
    length = product / curvature if curvature > 0.0 else 0.0
    for rows in island.rows:
        rows.impulse += rows.correction * (length - 1.0)
        rows.goal += (rows.rate - rows.goal) * length


@kernel
def share_load(island: Island) -> None:
    """Change the rows' forces, which `accelerate` has found."""
    factor_geometry(island, REGULARISATION)
    _find_slopes(island)
    lines, scale, before, weight = island.system.lines, 0.0, 0.0, 0.0
    for rows in island.rows:
        rows.goal, rows.correction = rows.rate, ZERO
        scale += dot(rows.rate * rows.rigid, rows.rate) / rows.added
        weight = max(weight, rows.added * rows.scale * rows.scale)
    for _ in range(ITERATIONS):
        product = _project(island)
        if not product > SETTLED * scale:
            return
        kept, before = product / before if before > 0.0 else 0.0, product
        for rows in island.rows:
            rows.correction = rows.correction * kept - lines[rows.line].x * weight
        _descend(island, product * weight)
