"""Rays, and what a shape overlaps."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model import checks
from linkwork.model.bodies.body import Body, checked_bodies
from linkwork.model.bodies.shapes import ALL_GROUPS, Shape, checked_shapes
from linkwork.model.collision.table import put_placing
from linkwork.model.pose import Array, Pose, Vector

if TYPE_CHECKING:
    from linkwork.model.world import World


@dataclass(frozen=True, eq=False, slots=True)
class RayHit:
    """Where a ray enters `shape` of `body`: at `point` in the world [m], `distance` [m] from its
    origin. The unit vector `normal` points out of the shape there."""

    body: Body
    shape: Shape
    point: Array
    normal: Array
    distance: float


def _filters(who: str, world: World, mask: Any, ignore: Any) -> tuple[int, list[int]]:
    rows = [body._row for body in checked_bodies(who, "ignore", ignore, world)]
    return checks.whole(who, "mask", mask, 0, ALL_GROUPS), rows


def raycast(
    world: World,
    origin: Vector,
    direction: Vector,
    max_distance: float,
    mask: int,
    ignore: Body | Iterable[Body],
) -> RayHit | None:
    space = world._space
    start = space.vector("raycast", "origin", origin)
    along = space.unit("raycast", "direction", direction)
    length = checks.cap("raycast", "max_distance", max_distance)
    bits, ignored = _filters("raycast", world, mask, ignore)

    def fill(probe: Any) -> None:
        ray, probe.is_ray, probe.mask = probe.ray, True, bits
        ray.origin[:], ray.direction[:], ray.length = start, along, length

    rows, probe = world._engine.probe(fill, ignored)
    if not rows:
        return None
    entry, ray = world._colliders.entries[rows[0]], probe.ray
    point: Vec3 = start + along * ray.length
    return RayHit(
        entry.body, entry.shape, space.show(point), space.read(ray.normal), ray.length + 0.0
    )


def overlap(
    world: World, shape: Shape, pose: Pose | None, mask: int, ignore: Body | Iterable[Body]
) -> list[Body]:
    if not isinstance(shape, Shape):
        raise checks.refusal("overlap", "shape", "a shape, such as Sphere(0.1)", shape)
    space = world._space
    checked_shapes("overlap", shape, space.flat)
    frame = shape.pose._frame
    if pose is not None:
        frame = space.frame("overlap", "pose", pose) @ frame
    bits, ignored = _filters("overlap", world, mask, ignore)
    core = shape._outline if space.flat else shape._core_on(static=False)

    def fill(probe: Any) -> None:
        probe.is_ray, probe.mask, probe.shape = False, bits, core.record
        put_placing(probe.shape, core, frame)

    rows, _ = world._engine.probe(fill, ignored)
    bodies = {world._colliders.entries[row].body for row in rows}
    return sorted(bodies, key=lambda body: body._row)
