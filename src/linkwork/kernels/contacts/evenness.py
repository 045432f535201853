"""Shares a manifold's load evenly, where its points are more than are needed to carry it."""

from linkwork.kernels.algebra.rotations import Frame, axes_of
from linkwork.kernels.algebra.vectors import NULL, ONES, ZERO, Vec3, cross, dot, with_diagonal
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.shape import Carrier, Manifold, PointMemory
from linkwork.kernels.sparse.factor import divide_vector, pivot_of
from linkwork.kernels.trees.spatial import point_inertia

IN_LINE = 1e-12  # of the points' spread, added so that they may lie in a line


@inline
def _is_in_cone(force: Vec3, normal: Vec3, friction: float) -> bool:
    load = dot(force, normal)
    return load >= 0.0 and dot(force, force) <= (1.0 + friction * friction) * load * load


@kernel
def even_out(manifold: Manifold, normal: Vec3, a: Frame, b: Frame, held: bool) -> None:
    """Replace its points' `held` or mean forces by the least ones with the same sum and torque,
    f = F / n + a x r, if their cones allow these."""
    points, on_second = part(manifold.points, 0, manifold.count), manifold.carrier != Carrier.SECOND
    axes = axes_of(b.orientation if on_second else a.orientation)
    centre = mean = torque = ZERO
    for point in points:
        centre += (point.second if on_second else point.first) @ axes / len(points)
        mean += (point.memory.held if held else point.memory.force) / len(points)
    spread = NULL
    for point in points:
        arm = (point.second if on_second else point.first) @ axes - centre
        torque += cross(arm, point.memory.held if held else point.memory.force)
        spread += point_inertia(1.0, arm)
    trace = spread.x.x + spread.y.y + spread.z.z
    if not trace > 0.0:
        return
    tilt = divide_vector(pivot_of(with_diagonal(spread, ONES * (IN_LINE * trace))), torque)
    for writing in (False, True):
        for point in points:
            force = mean + cross(tilt, (point.second if on_second else point.first) @ axes - centre)
            if writing:
                mean_force, held_force = point.memory
                point.memory = PointMemory(
                    mean_force if held else force, force if held else held_force
                )
            elif not _is_in_cone(force, normal, manifold.friction):
                return
