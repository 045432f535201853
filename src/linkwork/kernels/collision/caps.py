"""Where a cylinder's cap bears its load. Four points span its whole rim in only one direction."""

from linkwork.kernels.algebra.rotations import rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3, cross, dot, norm
from linkwork.kernels.collision.solids import OFF_CENTRE, TINY, unit
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.collision import Collision
from linkwork.kernels.records.shape import Manifold, ShapeKind

DOWNHILL = 10.0  # times a cylinder's reach


@kernel
def bearing_of(collision: Collision, row: int, olds: Table[Manifold]) -> Vec3:
    """Of a cylinder: the centre of pressure of the last step, or at first a point far downhill."""
    world, collider = collision.world, collision.world.colliders[row]
    if len(olds) == 0:
        return unit(world.gravity) * (DOWNHILL * collider.reach)
    old, total, moment = olds[0], 0.0, ZERO
    for point in part(old.points, 0, old.count):
        load = abs(dot(point.memory.force, old.normal))
        core = point.first if row == old.first_shape else point.second
        total, moment = total + load, moment + (core - collider.frame.position) * load
    return rotate(world.bodies[collider.body].pose.orientation, moment / max(total, TINY))


@inline
def may_tip(collision: Collision, row: int, olds: Table[Manifold]) -> bool:
    """Whether it is a cylinder whose load has moved toward the rim of its cap."""
    collider = collision.world.colliders[row]
    if collider.kind != ShapeKind.CYLINDER or olds[0].count < 3:
        return False
    out = norm(cross(bearing_of(collision, row, olds), collision.placed[row].axes.z))
    return out > OFF_CENTRE * collider.half.x
