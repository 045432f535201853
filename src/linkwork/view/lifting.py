"""What a 2D world holds, as the solids and the vectors that are drawn."""

from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np

from linkwork.kernels.algebra.plane import Z_TO_Y, turn_by
from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.model.bodies.outlines import Circle, Polygon
from linkwork.model.bodies.shapes import Box, Capsule, ConvexHull, Cylinder, Plane, Shape
from linkwork.model.pose import Array, Pose

THICKNESS = 0.1  # of a shape's size
_UPRIGHT = Frame(ZERO, Z_TO_Y @ turn_by(-np.pi / 2))  # x stays, and z becomes y


def vector(values: Array) -> Array:
    """With three parts."""
    return values if len(values) == 3 else np.append(values, 0.0)


def spin(values: Any) -> Any:
    """With three parts."""
    return (0.0, 0.0, values) if isinstance(values, float) else values


def poses(rows: Array) -> Array:
    """From rows (x, y, angle)."""
    x, y, angle = rows.T
    return np.column_stack((x, y, 0 * x, np.cos(angle / 2), 0 * x, 0 * x, np.sin(angle / 2)))


def plate(moment: float) -> Array:
    """The inertia of a thin square that has this moment about z."""
    return np.diag((moment / 2, moment / 2, moment))


@lru_cache(maxsize=1024)
def solid(shape: Shape) -> Shape:
    """One that looks the same from above."""
    looks = {field.name: getattr(shape, field.name) for field in fields(Shape)}
    frame = shape.pose._frame
    looks["pose"] = Pose._of(frame @ _UPRIGHT if isinstance(shape, Capsule | Plane) else frame)
    if isinstance(shape, Circle):
        return Cylinder(shape.radius, 2 * THICKNESS * shape.radius, **looks)
    if isinstance(shape, Box):
        x, y = np.array(shape.size)[:2]
        return Box((x, y, THICKNESS * min(x, y)), **looks)
    if isinstance(shape, Polygon):
        half = THICKNESS * np.ptp(shape._ring, axis=0).min() / 2
        return ConvexHull([(x, y, z) for x, y in shape._ring for z in (-half, half)], **looks)
    if isinstance(shape, Capsule):
        return Capsule(shape.radius, shape.length, **looks)
    return Plane(**looks)
